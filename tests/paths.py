"""The directories of the repository that tests read."""

from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[1]
BENCHMARKS_DIRECTORY = REPOSITORY_ROOT / "benchmarks"
DOCS_DIRECTORY = REPOSITORY_ROOT / "docs"
EXAMPLES_DIRECTORY = REPOSITORY_ROOT / "examples"
RULES_DIRECTORY = REPOSITORY_ROOT / "rules"
CASES_DIRECTORY = REPOSITORY_ROOT / "tests/integration/cases"
TRAPS_DIRECTORY = REPOSITORY_ROOT / "tests/integration/traps"
