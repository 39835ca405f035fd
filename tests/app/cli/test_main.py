import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from eggfold.cli import COMMANDS, progress
from eggfold.testing.shell import run_command

PROGRAM = """func.func @f(%a: i32) -> i32 {
  %dead = arith.muli %a, %a : i32
  %0 = arith.subi %a, %a : i32
  %1 = "my.op"(%a) : (i32) -> i32
  return %1 : i32
}
"""
OPTIMIZED = b"""module {
  func.func @f(%arg0: i32) -> i32 {
    %0 = "my.op"(%arg0) : (i32) -> i32
    return %0 : i32
  }
}

"""
RULES = '''from eggfold.engine import rewrite, variables
from eggfold.rules.dialects import arith

x = variables("x")


@rewrite(arith.negf(arith.negf(x)))
def my_rule(x):
    """a | b <script>"""
    return x
'''
EGGFOLD_COMMAND = [sys.executable, "-m", "eggfold"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(PROGRAM)


def run_eggfold(*argv, stdin=PROGRAM):
    return run_command(["eggfold", *argv], stdin.encode() if isinstance(stdin, str) else stdin)


@pytest.mark.parametrize("argv", [[], ["-"], ["in.mlir"], ["-allow-unregistered-dialect", "-o", "-"]])
def test_stdout_contains_only_program(argv):
    result = run_eggfold("opt", *argv)
    assert (result.status, result.stdout, result.stderr) == (0, OPTIMIZED, "")


def test_stats_go_to_stderr():
    result = run_eggfold("opt", "--stats")
    assert result.stdout == OPTIMIZED and "ops: 4 -> 2" in result.stderr


def test_keep_unused():
    assert b"arith.muli" in run_eggfold("opt", "--keep-unused").stdout


@pytest.mark.parametrize("dashes", ["-", "--"])
@pytest.mark.parametrize(
    ("flag", "marker"),
    [
        ("mlir-print-op-generic", b'"func.return"'),
        ("mlir-print-debuginfo", b'loc("in.mlir":4:8)'),
        ("emit-bytecode", b"ML\xefR"),
    ],
)
def test_output_formats_round_trip(dashes, flag, marker):
    output = run_eggfold("opt", "in.mlir", dashes + flag).stdout
    assert marker in output
    assert run_eggfold("opt", stdin=output).stdout == OPTIMIZED


def test_failed_chunk_has_empty_output():
    result = run_eggfold("opt", "-split-input-file", stdin=f"{PROGRAM}// -----\n  oops\n// -----\n{PROGRAM}")
    assert (result.status, result.stdout) == (1, OPTIMIZED + b"// -----\n// -----\n" + OPTIMIZED)
    assert result.stderr.startswith("<stdin>:8:3: error: ")


def test_syntax_upgrade_is_reported_once():
    legacy_text = PROGRAM.replace("func.func", "func").replace("arith.", "")
    result = run_eggfold("opt", "--split-input-file", stdin=f"{legacy_text}// -----\n{legacy_text}")
    assert result.stdout == OPTIMIZED + b"// -----\n" + OPTIMIZED
    assert "upgraded" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["missing.mlir"], "missing.mlir: error: cannot read: No such file"),
        (["."], ".: error: cannot read: Is a directory"),
        (["-o", "no/out.mlir"], "no/out.mlir: error: cannot write: No such file"),
        (["-o", "."], ".: error: cannot write: Is a directory"),
        (["--node-limit=-1"], "node_limit"),
        (["--rules", "folds,nothing"], "no rule set called nothing"),
        (["--bindings", "nowhere"], "cannot import the MLIR bindings nowhere"),
    ],
)
def test_bad_arguments(argv, message):
    result = run_eggfold("opt", *argv)
    assert (result.status, result.stdout) == (1, b"") and message in result.stderr


@pytest.mark.parametrize("flags", [[], ["--split-input-file"]])
def test_output_survives_bad_input(flags):
    assert run_eggfold("opt", "-o", "in.mlir", *flags, stdin=f"{PROGRAM}// -----\noops").status == 1
    assert Path("in.mlir").read_text() == PROGRAM


def test_output_keeps_links_and_permissions():
    Path("in.mlir").chmod(0o640)
    Path("link").symlink_to("in.mlir")
    assert run_eggfold("opt", "link", "-o", "link").status == 0
    assert Path("link").is_symlink() and Path("in.mlir").read_bytes() == OPTIMIZED
    assert Path("in.mlir").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["in.mlir", "link"]


def test_output_can_be_named_pipe():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert run_eggfold("opt", "-o", "pipe").status == 0
        assert pipe.read() == OPTIMIZED


def test_output_survives_partial_write_failure():
    result = subprocess.run(
        [*EGGFOLD_COMMAND, "opt", "in.mlir", "-o", "in.mlir"],
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (result.returncode, result.stderr) == (1, b"in.mlir: error: cannot write: File too large\n")
    assert Path("in.mlir").read_text() == PROGRAM and os.listdir() == ["in.mlir"]


def test_closed_pipe_prints_no_error():
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    result = subprocess.run([*EGGFOLD_COMMAND, "opt", "in.mlir"], stdout=write_fd, stderr=subprocess.PIPE)
    os.close(write_fd)
    assert (result.returncode, result.stderr) == (141, b"")


def test_sigint_prints_no_error():
    os.mkfifo("pipe")
    process = subprocess.Popen(
        [*EGGFOLD_COMMAND, "opt", "pipe", "-o", "in.mlir"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open("pipe", "w"):  # This returns once the command is reading.
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == -signal.SIGINT and Path("in.mlir").read_text() == PROGRAM


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_only_on_terminal(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DISPLAY_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with progress.ProgressBar("op") as bar:
        bar(3, 10)
    assert ("3/10" in capsys.readouterr().err) == is_terminal


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert command.encode() in run_eggfold("--help").stdout
    assert run_eggfold(command, "--help").stdout.startswith(f"usage: eggfold {command}".encode())


def test_version_and_usage_errors():
    assert run_eggfold("--version").stdout.startswith(b"eggfold 0.")
    assert [run_eggfold(*argv).status for argv in ([], ["nothing"], ["opt", "--inline"])] == [2, 2, 2]


def test_rules_are_listed_with_location():
    Path("mine.py").write_text(RULES)
    listing = run_eggfold("rules", "MY_*le", "--add-rules", "mine.py").stdout.decode()
    assert listing.startswith("my_rule  (equality, mine.py)") and listing.endswith(
        "mine.py:7\n    a | b <script>\n"
    )
    markdown = run_eggfold("rules", "--markdown", "--rules", "mine.py").stdout.decode()
    assert "| `my_rule` | equality | `a \\| b <script>` |" in markdown and os.getcwd() not in markdown
    assert run_eggfold("rules", "no_such_rule").status == 1
