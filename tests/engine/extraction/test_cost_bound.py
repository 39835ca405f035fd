"""The default extractor never increases a function's cost, and a limit is never reported as saturation."""

import pytest

import eggfold
from eggfold import ANY, Dialect, refine, restructure, variables
from eggfold.engine.ir.attributes import UNIT
from tests.paths import CASES_DIRECTORY

arith, (x, y, z) = Dialect("arith"), variables("x y z")
SOUNDNESS_DIRECTORY = CASES_DIRECTORY / "soundness"
SHARED_PRODUCT = """func.func @f(%x: i32, %y: i32, %z: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %product = arith.muli %x, %y : i32
  %r = arith.xori %product, %z : i32
  %s = arith.addi %product, %zero : i32
  return %r, %s : i32, i32
}"""


def test_extraction_does_not_reuse_value_computed_later():
    """With the division the output is cheaper than the input, so only extraction can reject the term."""
    text = (SOUNDNESS_DIRECTORY / "cost_never_rises.mlir").read_text()
    cost_without_division = eggfold.optimize(text).report.cost_before
    division = "%one = arith.constant 1 : i32\n%same = arith.divsi %element, %one : i32\n"
    text = text.replace(
        "%next = arith.addi %partial, %element", division + "%next = arith.addi %partial, %same"
    )
    report = eggfold.optimize(text).report
    assert report.cost_after == cost_without_division < report.cost_before


fuse = refine(arith.xori(arith.muli(x, y), z), arith.muli(x, z), eager=True, name="fuse")


@restructure(arith.xori(*ANY), name="expand")
def expand(op, edit):
    edit.replace(op, arith.divui(*op.operands))


@pytest.mark.parametrize(("rule", "reverted"), [(fuse, []), (expand, ["expand"])])
def test_cost_increasing_rule_is_reverted_and_other_folds_remain(rule, reverted):
    result = eggfold.optimize(SHARED_PRODUCT, add_rules=[rule])
    assert result.report.cost_after == eggfold.optimize(SHARED_PRODUCT).report.cost_after
    assert result.report.cost_after < result.report.cost_before
    assert "arith.xori" in result.program and result.report.reverted == reverted
    assert eggfold.optimize(result.program, add_rules=[rule]).program == result.program


def test_cost_bound_applies_per_function():
    dead = "func.func @g(%x: i32) {\n%a = arith.divsi %x, %x : i32\n%b = arith.remsi %a, %x : i32\nreturn\n}"
    program = eggfold.optimize(f"{SHARED_PRODUCT}\n{dead}", add_rules=[expand]).program
    assert "arith.xori" in program and "arith.div" not in program


def test_cost_bound_skips_function_with_illegal_op():
    assert "arith.divui" in eggfold.optimize(SHARED_PRODUCT, add_rules=[expand], lower=["arith"]).program


def test_revert_restores_regions_and_branches():
    text = """func.func @f(%c: i1, %x: i32, %q: i32) -> i32 {
      %r = scf.execute_region -> i32 {
        cf.cond_br %c, ^a, ^b
      ^a:
        scf.yield %x : i32
      ^b:
        %y = arith.xori %x, %q : i32
        "my.use"(%y) : (i32) -> ()
        scf.yield %y : i32
      }
      return %r : i32
    }"""
    result = eggfold.optimize(text, add_rules=[expand])
    assert result.report.reverted == ["expand"] and not result.report.faults
    assert result.program == eggfold.optimize(text).program


@restructure(arith.xori(*ANY), name="toggle")
def toggle(op, edit):
    edit.rebuild(op, op.operands, **{"my.mark": None if "my.mark" in op.attrs else UNIT})


@restructure(arith.xori(*ANY), name="count_to_ten")
def count_to_ten(op, edit):
    if (count := op.attrs.get("my.count", 0)) < 10:
        edit.rebuild(op, op.operands, **{"my.count": count + 1})


def test_non_terminating_restructuring_is_reported():
    report = eggfold.optimize(SHARED_PRODUCT, add_rules=[toggle]).report
    assert (report.stop_reason, report.to_blame) == ("iteration limit", "toggle")
    assert report.notices() == ["warning: stopped at the iteration limit; rule toggle was still editing"]


def test_constant_cost_restructuring_reaches_fixpoint():
    result = eggfold.optimize(SHARED_PRODUCT, add_rules=[count_to_ten])
    assert "my.count = 10" in result.program and result.report.stop_reason == "saturated"
