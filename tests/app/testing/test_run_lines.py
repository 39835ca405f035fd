import shlex
import subprocess
import sys

import pytest

from eggfold.testing import check_run_line, require_runner, run_lines, shell
from eggfold.testing.plugin import REQUIRE_TOOLS_VARIABLE
from eggfold.testing.shell import run_line


def test_run_lines_are_joined_and_numbered():
    text = "// RUN: a \\\r\n// RUN: | b\r\n// not a RUN: line\n  //RUN: c\n"
    assert list(run_lines(text)) == [(1, "a  | b"), (4, "c")]


@pytest.mark.parametrize(
    ("line", "status", "stdout"),
    [
        ("echo 'a | b' | tr a c", 0, b"c | b\n"),
        ("false | cat", 1, b""),
        ("not false && echo yes", 0, b"yes\n"),
        ("not true && echo yes", 1, b""),
        ("not no-such-program", 127, b""),
        ("sh -c 'echo x >&2' 2>&1 | cat", 0, b"x\n"),
    ],
)
def test_shell(line, status, stdout):
    result = run_line(line)
    assert (result.status, result.stdout) == (status, stdout)


def test_redirection(tmp_path):
    file = shlex.quote(str(tmp_path / "a b"))
    assert run_line(f"echo one > {file} && tr o O < {file}").stdout == b"One\n"


def test_internal_error_fails_even_when_redirected(monkeypatch):
    monkeypatch.setattr(
        shell, "main", lambda argv: print("warning: internal: restored", file=sys.stderr) or 0
    )
    with pytest.raises(pytest.fail.Exception, match="internal error"):
        check_run_line("eggfold opt 2>&1 | cat")


@pytest.mark.parametrize(("required", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_missing_tools(required, outcome, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(REQUIRE_TOOLS_VARIABLE, required)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="mlir-22-tools") as raised:
        require_runner()
    assert raised.type is outcome.Exception


@pytest.mark.slow
def test_plugin_needs_one_import_in_another_repository(tmp_path):
    (tmp_path / "conftest.py").write_text("from eggfold.testing import pytest_collect_file\n")
    run_header = "// RUN: cat %s > %t\n// RUN: grep -v // %t | FileCheck %s\nmodule {}\n"
    (tmp_path / "good one.mlir").write_text(run_header + "// CHECK: module\n")
    (tmp_path / "bad.mlir").write_text(run_header + "// CHECK: func\n")
    (tmp_path / "data.mlir").write_text("module {}\n")
    result = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in result.stdout
    assert "bad.mlir:2: grep" in result.stdout
