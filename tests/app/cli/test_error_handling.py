"""How the command line handles unusual encodings, invalid input and non-terminating rules."""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from eggfold.frontends.mlir import source
from eggfold.testing.shell import run_command

PROGRAM = """// Größe, 大小
func.func @"größe"(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %a, %zero : i32
  %1 = arith.addi %0, %b : i32
  return %1 : i32
}
"""
INVALID_INPUTS = {
    "truncated": PROGRAM.encode()[:120],
    "binary": bytes(range(256)),
    "truncated bytecode": b"ML\xefR\x0d",
    "too deep": b"module {" * 20_000,
    "newer": b"%0 = arith.future 1 : i32",
}
INPUT_COMMANDS = ["opt", "explain", "explore", "export", "equiv"]
EGGFOLD_COMMAND = [sys.executable, "-m", "eggfold"]
HEADER = """from eggfold.engine import constants, restructure, rewrite, variables
from eggfold.rules.dialects import arith

x, y, z, w = variables("x y z w")
c = constants("c")
add, sub = arith.addi, arith.subi
"""
NON_TERMINATING_RULES = {
    "grows": "expand = rewrite(add(x, y), add(add(x, 1), sub(y, 1)))",
    "joins": "grow = rewrite(add(x, y), add(add(x, 1), add(y, -1)), name='expand_grow')\n"
    "expand = rewrite(add(add(add(x, y), z), add(w, c)), add(add(add(w, z), y), add(x, c)))",
    "restructures": """@restructure(add(x, y))
def expand(op, editor):
    a, b = op.operands
    editor.replace(op, [add(add(a, 1), add(b, -1))])
""",
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(PROGRAM)
    Path("out").write_text("previous output")


def run_eggfold(*argv):
    return run_command(["eggfold", *argv], b"")


@pytest.mark.parametrize("input_format", ["windows", "--mlir-print-op-generic", "--emit-bytecode"])
def test_input_format_does_not_change_output(input_format):
    if input_format == "windows":
        Path("größe 1.mlir").write_bytes(PROGRAM.replace("\n", "\r\n").encode("utf-8-sig"))
    else:
        assert run_eggfold("opt", "in.mlir", "--disable", "*", input_format, "-o", "größe 1.mlir").status == 0
    expected = run_eggfold("opt", "in.mlir").stdout
    assert expected.count(b"arith.") == 1 and run_eggfold("opt", "größe 1.mlir").stdout == expected


def test_locale_does_not_change_output():
    c_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = subprocess.run(
        [*EGGFOLD_COMMAND, "opt", "in.mlir"], capture_output=True, env=os.environ | c_locale
    )
    assert (result.stdout, result.stderr) == (run_eggfold("opt", "in.mlir").stdout, b"")


@pytest.mark.parametrize("command", INPUT_COMMANDS)
@pytest.mark.parametrize("kind", [*INVALID_INPUTS, "missing"])
def test_invalid_input_is_reported_and_output_is_preserved(command, kind):
    if kind in INVALID_INPUTS:
        Path("bad").write_bytes(INVALID_INPUTS[kind])
    extra_arguments = {"opt": ["-o", "out"], "export": ["-o", "out"], "equiv": ["in.mlir"]}.get(command, [])
    result = run_eggfold(command, "bad", *extra_arguments)
    assert result.status and not result.stdout and re.match(r"bad(:\d+:\d+)?: error: ", result.stderr)
    assert Path("out").read_text() == "previous output"


@pytest.mark.parametrize("command", ["opt", "explain", "export"])
def test_empty_file_is_accepted(command):
    Path("empty").touch()
    result = run_eggfold(command, "empty")
    assert (result.status, result.stderr) == (0, "")


def run_with_limit(kind, limit, *argv, **streams):
    return subprocess.run(
        [*EGGFOLD_COMMAND, *argv],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
        **streams,
    )


def test_stdout_write_failure_is_reported():
    with open("out", "wb") as output_file:
        output_file.seek(1 << 20)
        result = run_with_limit(resource.RLIMIT_FSIZE, 1 << 20, "opt", "in.mlir", stdout=output_file)
    assert (result.returncode, result.stderr) == (1, "<stdout>: error: cannot write: File too large\n")


@pytest.mark.slow
@pytest.mark.parametrize("max_file_bytes", [0, 8])
def test_temporary_file_write_failure_is_reported(max_file_bytes):
    result = run_with_limit(resource.RLIMIT_FSIZE, max_file_bytes, "opt", "in.mlir", "-o", "out")
    assert result.returncode == 1 and re.fullmatch(r".*: error: .*\n", result.stderr)
    assert tempfile.gettempdir() in result.stderr and Path("out").read_text() == "previous output"


def evaluate_program(program, a, b):
    values = {"%arg0": a, "%arg1": b}
    for name, op, operands in re.findall(r"(%\S+) = arith\.(\w+) (.*) :", program):
        if op == "constant":
            values[name] = int(operands)
        else:
            lhs, rhs = (values[operand] for operand in operands.split(", "))
            values[name] = {"addi": lhs + rhs, "subi": lhs - rhs}[op]
    return values[re.search(r"return (\S+)", program)[1]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "flag"), [*((kind, "--rules") for kind in NON_TERMINATING_RULES), ("grows", "--add-rules")]
)
def test_non_terminating_rules_are_stopped_and_named(kind, flag):
    Path("mine.py").write_text(HEADER + NON_TERMINATING_RULES[kind])
    result = run_with_limit(resource.RLIMIT_DATA, 2 << 30, "opt", "in.mlir", flag, "mine.py", "-o", "out")
    assert result.returncode == 0 and re.fullmatch(
        r"warning: stopped at the .* rule expand.*\n", result.stderr
    )
    assert evaluate_program(Path("out").read_text(), 1000, 234) == 1234


def test_terminating_rule_is_not_reported_as_cause_of_limit():
    sums = "".join(f"%s{n + 1} = arith.addi %s{n}, %a{n} : i32\n" for n in range(12))
    parameters = "".join(f", %a{n}: i32" for n in range(12))
    body = f"{sums}%r = arith.divui %s12, %s0 : i32\nreturn %r : i32"
    Path("in.mlir").write_text(f"func.func @f(%s0: i32{parameters}) -> i32 {{\n{body}\n}}")
    Path("mine.py").write_text(
        HEADER + "subtract_zero = rewrite(arith.divui(x, y), sub(arith.divui(x, y), 0))"
    )
    result = run_eggfold("opt", "in.mlir", "--add-rules", "mine.py", "--node-limit", "300", "--stats")
    assert result.stderr.startswith("stopped: node limit") and " subtract_zero\n" in result.stderr


FILE_CONTENTS = {
    "clean": PROGRAM.encode(),
    "windows": PROGRAM.replace("\n", "\r\n").encode("utf-8-sig"),
    "old": PROGRAM.replace("func.func", "func").replace("arith.", "").encode(),
    "zeroed": bytes(100),
    "hidden depth": b'// "0x\n' + b"module {" * 20_000 + b'"',
    **INVALID_INPUTS,
}


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--mlir-print-debuginfo"]])
@pytest.mark.parametrize("kind", FILE_CONTENTS)
def test_large_file_reader_matches_default_reader(kind, flags, monkeypatch):
    Path("in.mlir").write_bytes(FILE_CONTENTS[kind])
    expected = run_eggfold("opt", "in.mlir", *flags)
    monkeypatch.setattr(source, "LARGE_FILE_BYTES", 1)
    assert run_eggfold("opt", "in.mlir", *flags) == expected
    assert bool(source.parse_large_file("in.mlir", source.load_bindings())) == (kind == "clean")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--emit-bytecode"]])
def test_write_failure_during_printing_preserves_output(flags):
    Path("in.mlir").write_text(f'"my.op"() {{text = "{"x" * 100_000}"}} : () -> ()')
    result = run_with_limit(resource.RLIMIT_FSIZE, 20_000, "opt", "in.mlir", "-o", "out", *flags)
    assert (result.returncode, result.stderr) == (1, "out: error: cannot write: File too large\n")
    assert Path("out").read_text() == "previous output" and sorted(os.listdir()) == ["in.mlir", "out"]


@pytest.mark.parametrize(("pid_expression", "status"), [("os.getpid()", 1), ("os.getppid()", -9)])
def test_killing_worker_or_parent_terminates_all_processes(pid_expression, status):
    """A surviving worker would keep the pipes open, so `subprocess.run` would time out."""
    Path("in.mlir").write_text(PROGRAM + PROGRAM.replace("größe", "other"))
    rule = f"fatal = rewrite(add(x, y), x, when=lambda: IS_WORKER and os.kill({pid_expression}, 9))"
    Path("mine.py").write_text(
        f"{HEADER}import os, sys\nIS_WORKER = 'eggfold.cli' not in sys.modules\n{rule}"
    )
    script = (
        "from eggfold import cli; from eggfold.engine import pipeline\n"
        "pipeline.BATCH_OPS = 1; raise SystemExit(cli.main())"
    )
    command = [sys.executable, "-c", script, "opt", "in.mlir", "--rules", "mine.py", "-j", "2", "-o", "out"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == status and Path("out").read_text() == "previous output"
    assert re.fullmatch(r"eggfold: error: a worker was killed.*\n" if status == 1 else "", result.stderr)


@pytest.mark.slow
def test_hundreds_of_op_arities_fit_in_memory():
    """Each operand count has separate tables in egglog."""
    ops = [f"tensor.from_elements {', '.join(['%a'] * n)} : tensor<{n}xi32>" for n in range(1, 300)]
    body = "".join(f'%t{n} = {op}\n"my.use"(%t{n}) : ({op.split()[-1]}) -> ()\n' for n, op in enumerate(ops))
    Path("in.mlir").write_text(f"func.func @f(%a: i32) {{\n{body}return }}")
    result = run_with_limit(resource.RLIMIT_DATA, 2 << 30, "opt", "in.mlir", "-o", "out")
    assert (result.returncode, result.stderr) == (0, "") and Path("out").read_text().count("my.use") == len(
        ops
    )
