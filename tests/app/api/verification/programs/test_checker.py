import json
from pathlib import Path

import pytest

from eggfold import equiv, optimize
from eggfold.cli import main
from eggfold.engine.semantics.prover import DEFAULT_PROOF_TIMEOUT_SECONDS
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.printer import write_bytecode
from tests.paths import CASES_DIRECTORY, EXAMPLES_DIRECTORY

ADD = "func.func @f(%x: i8, %y: i8) -> i8 {\n  %r = arith.addi %x, %y : i8\n  return %r : i8\n}\n"
SUB = ADD.replace("addi", "subi")
COMMUTED_ADD = ADD.replace("@f", "@g").replace("%x, %y", "%y, %x")


@pytest.fixture
def equiv_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_equiv(first, second, *flags):
        files = {name: text for name, text in (("a.mlir", first), ("b.mlir", second)) if text is not None}
        for name, text in files.items():
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["equiv", "--solver-time-limit", str(DEFAULT_PROOF_TIMEOUT_SECONDS), *files, *flags])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run_equiv


@pytest.mark.slow
@pytest.mark.parametrize("case", sorted(CASES_DIRECTORY.glob("*.mlir")), ids=lambda case: case.stem)
def test_opt_output_refines_input(case, equiv_command):
    flags = ["--split-input-file", *(["--lower", "shape"] if "lowering" in case.stem else [])]
    assert main(["opt", str(case), "-o", "out.mlir", *flags]) == 0
    status, text = equiv_command(case.read_text(), Path("out.mlir").read_text(), "--explain", *flags)
    assert status == 0
    assert "by the rule" in text
    assert "NOT REPLAYED" not in text


def test_counterexample_shows_inputs_and_both_results(equiv_command):
    status, text = equiv_command(ADD, SUB, "--json")
    result = json.loads(text)
    counterexample = result["functions"][0]["counterexample"]
    x, y = (int(counterexample["inputs"][name]) for name in ("%x", "%y"))
    assert (status, result["status"], result["verdict"], result["version"]) == (1, 1, "differs", 1)
    assert (counterexample["first"], counterexample["second"]) == ([f"returns {x + y}"], [f"returns {x - y}"])


def test_differing_signatures_are_shown(equiv_command):
    status, text = equiv_command(ADD, ADD.replace("i8", "i16"))
    assert status == 1
    assert "A: (i8, i8) -> i8\n  B: (i16, i16) -> i16" in text


def test_unknown_verdict_shows_first_mismatch(equiv_command):
    first, second = (ADD.replace("arith.addi %x, %y : i8", f'"my.{op}"(%x) : (i8) -> i8') for op in "pq")
    status, text = equiv_command(first, second)
    assert status == 3
    assert 'A: %r = "my.p"(%x)' in text
    assert 'B: %r = "my.q"(%x)' in text


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (ADD + COMMUTED_ADD, ADD, 1),
        (ADD, ADD + COMMUTED_ADD, 0),
        (ADD + COMMUTED_ADD.replace("func @g", "func private @g"), ADD, 0),
        (ADD + COMMUTED_ADD, SUB + COMMUTED_ADD, 1),
        (ADD + COMMUTED_ADD, COMMUTED_ADD + ADD, 0),
        (f"module @m {{ {ADD} }} {ADD}", f"module @m {{ {SUB} }} {ADD}", 1),
        (ADD, f'{ADD} "my.directive"() : () -> ()', 3),
        (ADD, f"module attributes {{my.target = 1}} {{ {ADD} }}", 3),
        (f"%c = arith.constant 1 : i8\n{ADD}", ADD, 0),
        (ADD, "", 1),
        ("", "", 0),
    ],
)
def test_module_members_are_compared(equiv_command, first, second, status):
    assert equiv_command(first, second)[0] == status


def test_two_named_functions(equiv_command):
    assert equiv_command(ADD + COMMUTED_ADD, None, "--functions", "f", "@g") == (
        0,
        "@f and @g: equal, by their structure\n",
    )
    assert equiv_command(f"module @m {{ {SUB} }} {ADD}", COMMUTED_ADD, "--functions", "m::f", "g")[0] == 1


def test_equiv_reads_bytecode_legacy_syntax_bom_and_crlf(equiv_command):
    module = source.parse_source(ADD, "a", source.create_context(source.load_bindings())).module
    legacy_text = ADD.replace("func.func", "func").replace("arith.", "")
    assert equiv_command(write_bytecode(module), "\ufeff" + legacy_text.replace("\n", "\r\n"))[0] == 0


def test_equiv_does_not_modify_live_module():
    text = ADD.replace("addi %x, %y", "subi %x, %x")
    module = source.parse_source(text, "a", source.create_context(source.load_bindings())).module
    before = str(module)
    assert equiv(module, optimize(text).program)
    assert str(module) == before


def test_output_of_earlier_phase_is_proved_by_rules():
    text = (EXAMPLES_DIRECTORY / "folds/subview.mlir").read_text()
    assert equiv(text, optimize(text, rules="folds").program).functions[0].method == "rules"


@pytest.mark.parametrize(
    ("first", "second", "flags", "message"),
    [
        (ADD, "func.func @f(", [], "b.mlir:1:"),
        (ADD, None, ["missing.mlir"], "missing.mlir: error: cannot read"),
        (ADD, None, [], "specify a second file"),
        (ADD, COMMUTED_ADD, [], "--functions @f @g"),
        (ADD, ADD, ["--functions", "f", "h"], "b.mlir: error: there is no function @h"),
        (ADD, ADD, ["--solver-time-limit", "-1"], "solver_time_limit"),
        (ADD, ADD, ["--rules", "nothing"], "no rule set called nothing"),
        (ADD, f"{ADD}// -----\n{ADD}", ["--split-input-file"], "b.mlir into 2"),
        (f"{ADD}// -----\n{ADD}", f"{ADD}// -----\n}}", ["--split-input-file"], "b.mlir:6:"),
    ],
)
def test_equiv_rejects_bad_input(equiv_command, first, second, flags, message):
    status, text = equiv_command(first, second, *flags)
    assert status == 2
    assert message in text
