"""The wheel, built from a copy of the sources and run outside the source tree."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from eggfold.testing.shell import run_command
from tests.paths import EXAMPLES_DIRECTORY, REPOSITORY_ROOT

pytestmark = pytest.mark.slow


PACKAGE_BY_DIRECTORY = {
    "app": "eggfold",
    **{name: f"eggfold/{name}" for name in ("engine", "frontends", "rules")},
}
# An editable install would supply whatever the wheel lacks, so each module's origin is checked.
RUN_SCRIPT = """
import sys
sys.path.insert(0, sys.argv[1])
from eggfold.cli import main
assert main(["opt", sys.argv[2]]) == 0
files = [module.__file__ for name, module in sys.modules.items() if name.split(".")[0] == "eggfold"]
assert all(file.startswith(sys.argv[1]) for file in files)
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    copy = tmp_path_factory.mktemp("sources")
    for directory in PACKAGE_BY_DIRECTORY:
        shutil.copytree(
            REPOSITORY_ROOT / directory, copy / directory, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(REPOSITORY_ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(sources):
    """The wheel, built from a source distribution so that both are checked for completeness."""
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=sources, check=True)
    with zipfile.ZipFile(next(sources.glob("dist/*.whl"))) as archive:
        yield archive


def test_wheel_contains_each_source_file_once(sources, wheel):
    expected = {
        f"{package}/{path.relative_to(sources / directory).as_posix()}"
        for directory, package in PACKAGE_BY_DIRECTORY.items()
        for path in (sources / directory).rglob("*")
        if path.is_file()
    }
    assert {"eggfold/py.typed", "eggfold/rules/cf/folds.mlir", "eggfold/experiments/report.html"} <= expected
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_wheel_runs_opt(wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    example = str(EXAMPLES_DIRECTORY / "folds/subview.mlir")
    completed = subprocess.run(
        [sys.executable, "-c", RUN_SCRIPT, tmp_path / "site", example], cwd=tmp_path, capture_output=True
    )
    assert (completed.returncode, completed.stderr) == (0, b"")
    assert completed.stdout == run_command(["eggfold", "opt", example], b"").stdout
    assert b"memref.load" in completed.stdout and b"memref.subview" not in completed.stdout
