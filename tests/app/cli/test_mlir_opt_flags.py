"""The flags of mlir-opt, and those that all commands share."""

import re

import pytest

from eggfold.cli import COMMANDS
from eggfold.testing.shell import run_command
from tests.paths import DOCS_DIRECTORY

PROGRAM = b"""func.func @f(%a: index) -> (index, index) {
  %0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%a)
  %1 = arith.subi %a, %a : index
  %2 = arith.subi %a, %a : index
  %3 = arith.addi %1, %2 : index
  return %0, %3 : index, index
}
"""


def run_opt(*arguments, stdin=PROGRAM):
    return run_command(["eggfold", "opt", *arguments], stdin)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-canonicalize", "-"],
        ["--cse", "--canonicalize=top-down=false region-simplify=aggressive", "--mlir-disable-threading"],
        ["-pass-pipeline", "builtin.module(func.func(cse, canonicalize{disable-patterns={a,b} top-down}))"],
        ["--pass-pipeline=any(canonicalize)", "-split-input-file", "-"],
    ],
)
def test_canonicalize_equals_default_pipeline(arguments):
    assert run_opt(*arguments) == run_opt()
    assert b"arith.subi" not in run_opt().stdout


@pytest.mark.parametrize("argument", ["-cse", "--pass-pipeline=builtin.module(cse)"])
def test_cse_alone_applies_no_rule(argument):
    assert run_opt(argument).stdout.count(b"arith.subi") == 1


@pytest.mark.parametrize(
    ("argument", "status", "message"),
    [
        ("--pass-pipeline=builtin.module(cse,func.func(lower-affine))", 1, "the pass lower-affine"),
        ("--pass-pipeline=builtin.module(cse", 1, "malformed"),
        ("--canonicalize=topdown=true", 1, "no option topdown"),
        ("--lower-affine", 2, "--lower-affine"),
        ("-one-shot-bufferize", 2, "-one-shot-bufferize"),
    ],
)
def test_unsupported_pass_is_named_in_error(argument, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_opt(argument)
    assert (result.status, result.stdout) == (status, b"") and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_local_scope_prints_no_alias():
    assert b"#map" in run_opt().stdout
    assert b"affine.apply affine_map<" in run_opt("-mlir-print-local-scope").stdout


def test_split_marker_can_be_chosen():
    result = run_opt("--split-input-file=// (*)", stdin=PROGRAM + b"// (*)\n" + PROGRAM)
    assert result.stdout == b"// -----\n".join([run_opt().stdout] * 2)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_accepts_the_shared_flags(command):
    section = (DOCS_DIRECTORY / "command-line.md").read_text().partition("## Shared flags")[2]
    flags = re.findall(r"(?m)^\| `(--[\w-]+)", section.partition("\n## ")[0])
    usage = run_command(["eggfold", command, "--help"], b"").stdout.decode()
    assert "--jobs" in flags and not set(flags) - set(re.findall(r"--[\w-]+", usage))


def test_flag_without_effect_is_reported():
    result = run_command(["eggfold", "rules", "constant_fold", "--cost", "count"], b"")
    assert (result.status, result.stderr) == (0, "warning: --cost has no effect on this command\n")
