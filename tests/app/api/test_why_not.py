import json
import sys

import pytest

from eggfold import (
    ANY,
    I64,
    Dialect,
    Effect,
    EggfoldError,
    constant,
    constants,
    declare,
    optimize,
    refine,
    restructure,
    rewrite,
    types,
    variables,
    why_not,
)
from eggfold.cli import main

arith, memref, my, scf = map(Dialect, ("arith", "memref", "my", "scf"))
x, y, z = variables("x y z")
c = constants("c")

PROGRAM = """\
func.func @f(%a: i32, %b: i32, %f: f32, %m: memref<i32>) -> (i32, i1, f32, i32, i32, !my.t) {
  %three = arith.constant 3 : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  %product = arith.muli %a, %three : i32
  %sum = arith.addi %b, %product : i32
  %less = arith.cmpi slt, %a, %b : i32
  %float = arith.addf %f, %zero : f32
  %same = arith.divsi %a, %one : i32
  %dead = arith.remui %a, %b : i32
  %four = arith.shli %one, %one : i32
  scf.if %less {
    memref.store %four, %m[] : memref<i32>
  }
  %read = memref.load %m[] : memref<i32>
  %own = "my.op"(%a) : (i32) -> !my.t
  return %sum, %less, %float, %same, %read, %own : i32, i1, f32, i32, i32, !my.t
}
"""
TRIPLE_SUM = arith.addi(x, arith.addi(x, x))


@rewrite(arith.muli(x, c))
def power_of_two(x, c):
    if c.integer < 0:
        return None
    if c.integer.bit_count() != 1:
        return None  # not a power
    return arith.shli(x, c.integer.bit_length() - 1)


@restructure(scf.if_(x))
def erase_constant_if(op, editor):
    if op.operands[0].integer is None:
        return  # unknown condition
    editor.erase(op)


@restructure(scf.if_(x))
def erase_any_if(op, editor):
    editor.erase(op)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "cause", "reason"),
    [
        (rewrite(arith.xori(x, y), x), "absent", "no arith.xori"),
        (rewrite(arith.muli(x, 4), x), "pattern", "%three is 3 : i32, where the pattern has 4"),
        (rewrite(arith.addi(arith.muli(x, 4), y), x), "pattern", "%three is 3"),
        (rewrite(arith.addi(x, arith.subi(y, z)), x), "pattern", "%product comes from arith.muli"),
        (rewrite(arith.addi(x, arith.muli(x, c)), x), "pattern", "x stands twice, but %b and %a are not"),
        (rewrite(arith.cmpi(x, c), 0), "pattern", "%b is not a constant"),
        (rewrite(arith.cmpi(x, y, predicate=0), 0), "pattern", "predicate = 2 : i64"),
        (rewrite(arith.cmpi(x, y, pred=2), 0), "pattern", "no attribute pred (it has predicate)"),
        (rewrite(arith.muli(x, y, type=I64), x), "pattern", "has type i32, where the pattern has i64"),
        (rewrite(arith.addf(x, 0), x), "pattern", "%zero is 0.0 : f32, where the pattern has 0; an int"),
        (rewrite(memref.load(x, y), y), "pattern", "memref.load has 1 operand"),
        (rewrite(memref.load(x, after=memref.store(y, x)), y), "pattern", "the state of memory is not known"),
        (rewrite(arith.muli(x, c), x, when=lambda c: c.integer == 1), "guard", "the guard gave False at"),
        (power_of_two, "function", "return None  # not a power"),
        (erase_constant_if, "function", "return  # unknown condition"),
        (
            rewrite(my.op(ANY), constant(0, types.scalar("!my.t"))),
            "function",
            "no op can materialize a constant",
        ),
        (rewrite(arith.muli(x, c), arith.muli(c, x)), "unchanged", "already in the e-class"),
        (rewrite(arith.remui(x, y), arith.remsi(x, y)), "unused", "--keep-unused"),
        (rewrite(arith.shli(x, x), arith.muli(x, x)), "folded", "rule constant_fold folded arith.shli"),
        (rewrite(arith.divsi(x, 1), arith.addi(x, 0)), "displaced", "costs 0; this rule's costs 1"),
        (rewrite(arith.muli(x, 3), arith.divsi(x, 5)), "cost", "with arith.muli in that place"),
        (refine(arith.muli(x, 3), arith.divsi(x, 5)), "cost", "with arith.muli in that place"),
        (rewrite(arith.muli(x, 3), TRIPLE_SUM), "fired", "extraction chose"),
        (refine(arith.muli(x, 3), TRIPLE_SUM), "fired", "extraction chose"),
        (
            rewrite(arith.muli(x, 3), arith.divsi(TRIPLE_SUM, 1)),
            "fired",
            "other rules rewrote its replacement",
        ),
        (rewrite(arith.muli(x, 3), x), "fired", "at once"),
        (erase_any_if, "fired", "edited"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_why_not_reports_cause_and_reason(rule, cause, reason):
    ops = declare(my.op, effect=Effect.PURE)
    diagnosis = why_not(rule, PROGRAM, rules=["folds", ops])
    assert diagnosis.cause == cause and reason in diagnosis.reason, str(diagnosis)
    assert sys.getprofile() is None
    changes_output = (
        optimize(PROGRAM, rules=["folds", ops, rule]).program != optimize(PROGRAM, rules=["folds", ops])[0]
    )
    assert changes_output == diagnosis.fired


def test_closest_partial_match_is_printed_as_mlir():
    diagnosis = why_not(rewrite(arith.addi(arith.muli(x, 4), y), x), PROGRAM)
    assert diagnosis.ops == ("%product = arith.muli %a, %three : i32", "%sum = arith.addi %b, %product : i32")
    assert diagnosis.place == "<input>:6:10 in @f"


def test_multi_result_operand_keeps_result_index():
    program = """func.func @f(%a: i8) -> i8 {
      %p:2 = arith.mului_extended %a, %a : i8
      %r = arith.subi %p#0, %p#1 : i8
      return %r : i8
    }"""
    assert why_not(rewrite(arith.subi(x, 7), x), program).ops == ("%r = arith.subi %p#0, %p#1 : i8",)


def test_costs_with_and_without_rule_are_reported():
    rule = rewrite(arith.muli(x, 3), arith.addi(x, TRIPLE_SUM))
    cost_with_rule, cost_without_rule = why_not(rule, PROGRAM, cost="count", rules="folds").costs
    assert cost_with_rule == cost_without_rule + 2


def test_node_limit_is_reported():
    diagnosis = why_not(rewrite(arith.muli(x, 3), TRIPLE_SUM), PROGRAM, node_limit=0)
    assert diagnosis.cause == "limit" and "node limit" in diagnosis.reason


def test_unknown_rule_gets_suggestion():
    with pytest.raises(EggfoldError, match="did you mean constant_fold"):
        why_not("constant_folds", PROGRAM)


def test_why_not_command_prints_json(tmp_path, capfd):
    (tmp_path / "in.mlir").write_text(PROGRAM)
    assert main(["why-not", "constant_fold", str(tmp_path / "in.mlir"), "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["cause"] == "fired"
