"""Smoke tests of the benchmarks. Each benchmark checks its own results, and no test depends on timing."""

import runpy
import subprocess
import sys
import tomllib

import pytest

from tests.paths import BENCHMARKS_DIRECTORY

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("script", "row_names", "row_count"),
    [
        ("runtime.py", ["mixed_chain", "tiled_stages"], 4),
        ("speed.py", ["sums", "matmuls"], 3),
        ("scaling.py", ["resources"], 1),
    ],
)
def test_quick_run_prints_table(script, row_names, row_count, runner):
    command = [sys.executable, BENCHMARKS_DIRECTORY / script, "--quick", "--only", *row_names]
    completed = subprocess.run(command, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr
    assert completed.stdout.count("|\n") == 2 + row_count and "Measured on" in completed.stdout


def test_surviving_mutant_keys_are_in_sample():
    mutants = runpy.run_path(str(BENCHMARKS_DIRECTORY / "rule_mutations.py"))["get_sampled_mutants"]()
    arguments = tomllib.loads((BENCHMARKS_DIRECTORY / "surviving_mutants.toml").read_text())
    assert not arguments.keys() - mutants.keys()


def test_checker_mutants_classifies_unsound_and_sound_mutants():
    path = BENCHMARKS_DIRECTORY / "checker_mutants.py"
    patterns = ["store_of_stored/*", "tensor_extract_past_insert/*", "known_extent/*"]
    command = [sys.executable, path, "--jobs", "1", "--only", *patterns]
    completed = subprocess.run(command, capture_output=True, text=True)
    assert completed.returncode == 0, completed.stderr
    assert (
        "| refuted | 2 |" in completed.stdout and "| passed, and argued to be right | 1 |" in completed.stdout
    )
