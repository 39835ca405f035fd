"""Run `.mlir` files with `// RUN:` lines as pytest tests. One line in a `conftest.py` is enough:

from eggfold.testing import pytest_collect_file  # noqa: F401

And one line in a test file checks each rule of a rule file: `test_rules = rule_tests("rules.py")`.
"""

from eggfold.testing.plugin import check_run_line, pytest_collect_file, require_runner, rule_tests, run_lines

__all__ = ["check_run_line", "pytest_collect_file", "require_runner", "rule_tests", "run_lines"]
