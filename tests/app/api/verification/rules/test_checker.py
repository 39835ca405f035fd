import json

import pytest

import eggfold
from eggfold.cli import main
from eggfold.engine import Dialect, Effect, RuleSet, constants, declare, refine, rewrite, variables
from eggfold.engine.semantics.declarations import meaning
from eggfold.testing import rule_tests

arith, tensor, my = Dialect("arith"), Dialect("tensor"), Dialect("my")
x, y, inner = variables("x y inner")
c, d = constants("c d")
INTEGER_TYPES = ["i1", "i8", "i32", "i64", "index"]
HEADER = """
from eggfold.engine import *
arith, memref, x, y = Dialect("arith"), Dialect("memref"), *variables("x y")
"""

test_builtin_rules = rule_tests(only=["add_zero", "select_compared", "rank_of_shape_of", "store_over_store"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["compare_with_limit", "unsigned_remainder_of_product", "factor_shift_right"]
)
def test_builtin_rules_that_read_divide_or_shift_are_proved_at_every_width(name):
    assert set(INTEGER_TYPES) <= set(eggfold.check(only=name)[name].proved_for)


def check_rule(rule, *declarations):
    return eggfold.check(RuleSet("declared", (), declarations), rule).verdicts[0]


def test_unread_constants_are_symbolic():
    verdict = check_rule(rewrite(arith.subi(arith.addi(x, c), d), arith.addi(x, arith.subi(c, d))))
    assert (verdict.kind, verdict.proved_for) == ("proved", INTEGER_TYPES)


def test_concretized_constants_are_proved_only_at_enumerated_widths():
    @rewrite(arith.divui(x, c))
    def to_shift(x, c):
        n = c.constant.unsigned or 0
        return arith.shrui(x, n.bit_length() - 1) if n.bit_count() == 1 else None

    verdict = check_rule(to_shift)
    assert verdict.proved_for == ["i1", "i3", "i4", "i8"]
    assert {"i32", "i64", "index"} <= set(verdict.tested_for)


@pytest.mark.slow
def test_compared_constants_are_proved_on_every_path():
    def is_below(c, d):
        return None not in (c.integer, d.integer) and c.integer <= d.integer

    verdict = check_rule(refine(arith.maxsi(arith.minsi(x, c), d), d, when=is_below))
    assert set(INTEGER_TYPES) <= set(verdict.proved_for)


def test_rule_unsound_at_one_wide_constant_is_refuted():
    assert check_rule(refine(arith.addi(x, c), x, when=lambda c: c.integer in (0, 123456))).kind == "refuted"


def test_concretizing_guard_is_not_proved_at_wide_types():
    verdict = check_rule(refine(arith.addi(x, c), x, when=lambda c: str(c.integer) in ("0", "123456")))
    assert "i8" in verdict.proved_for and "i32" not in verdict.proved_for


def test_guard_query_at_one_wide_constant_explores_both_branches():
    def is_zero_or_wide_constant(x, c):
        return c.integer == 0 or (c.integer == 123456 and x.constant is not None)

    assert check_rule(refine(arith.addi(x, c), x, when=is_zero_or_wide_constant)).kind == "refuted"


def test_constant_is_truncated_to_32_bit_index_after_guard_reads_it():
    index = Dialect("index")
    rule = refine(index.minu(x, c), x, when=lambda c: c.integer % 2**64 == 2**64 - 1)
    assert check_rule(rule).proved_for == ["index"]
    rule = refine(index.maxu(index.minu(x, c), 99999), 99999, when=lambda c: 0 <= c.integer <= 99999)
    assert check_rule(rule).proved_for == ["index"]
    rule = refine(index.minu(c, 99999), 99999, when=lambda c: c.integer == 77 << 32)
    assert check_rule(rule).kind == "refuted"


def test_rule_unsound_at_one_shift_amount_is_refuted():
    lhs = arith.addi(arith.shli(x, y), arith.shli(x, y))
    rhs = arith.shli(arith.addi(x, x), arith.select(arith.cmpi(y, 45, predicate=0), arith.subi(y, 1), y))
    assert check_rule(refine(lhs, rhs)).kind == "refuted"


@pytest.mark.parametrize(
    "guard",
    [
        lambda y: y.integer in (0, 5),
        lambda x, y: y.integer == 0 or x == y,
        lambda y, root: y.integer == 0 or "overflowFlags" in root.attrs,
    ],
    ids=["a variable that is a constant", "two variables bound to one value", "a flag"],
)
def test_guard_queries_explore_both_branches(guard):
    assert check_rule(refine(arith.subi(x, y), x, when=guard)).kind == "refuted"


@pytest.mark.slow
def test_rule_that_reads_beyond_pattern_is_not_proved():
    verdict = check_rule(rewrite(arith.addi(x, 0), x, when=lambda x: x.op != "arith.muli"))
    assert verdict.kind == "tested" and "beyond its pattern" in verdict.reason


def test_rule_that_never_fires_is_unchecked():
    verdict = check_rule(rewrite(arith.addi(x, y), x, when=lambda x: x.type.kind == "memref"))
    assert verdict.kind == "unchecked" and "never fired" in verdict.reason


def test_example_makes_rule_fire():
    example = """func.func @f(%x: i999) -> i999 {
      %0 = arith.andi %x, %x : i999
      return %0 : i999
    }"""
    rule = rewrite(arith.andi(x, x), x, when=lambda x: x.type.width == 999, examples=[example])
    assert check_rule(rule).kind == "tested"


@pytest.mark.slow
def test_op_without_semantics_is_unchecked():
    example = 'func.func @f(%x: i8) -> i8 {\n%0 = "my.same"(%x) : (i8) -> i8\nreturn %0 : i8\n}'
    verdict = check_rule(rewrite(my.same(x), x, examples=[example]), declare(my.same, effect=Effect.PURE))
    assert (verdict.kind, verdict.reason) == ("unchecked", "my.same has no meaning")


def test_user_op_is_proved_from_its_semantics():
    dialect = declare(my.double, effect=Effect.PURE), meaning(my.double)(lambda op, x: x + x)
    assert check_rule(rewrite(my.double(x), arith.muli(x, 2)), *dialect).proved_for == ["i8", "i32", "i64"]
    assert check_rule(rewrite(my.double(x), arith.muli(x, 3)), *dialect).kind == "refuted"


def test_exception_refutes_rule_at_its_line():
    @rewrite(arith.addi(x, c))
    def divide_by_constant(x, c):
        return x if 1 // c.integer == 99 else None

    verdict = check_rule(divide_by_constant)
    assert verdict.kind == "refuted" and "ZeroDivisionError" in verdict.reason
    assert verdict.line == divide_by_constant.function.__code__.co_firstlineno + 2


@pytest.mark.slow
def test_redundant_rule_is_reported():
    verdict = check_rule(rewrite(arith.addi(arith.muli(x, 1), 0), x))
    assert {"add_zero", "mul_one"} <= set(verdict.follows_from)
    first = rewrite(arith.andi(arith.maxui(x, y), arith.ori(x, y)), arith.maxui(x, y), name="first")
    duplicate = rewrite(arith.andi(arith.ori(y, x), arith.maxui(x, y)), arith.maxui(y, x), name="duplicate")
    report = eggfold.check(first, duplicate)
    assert (report["first"].follows_from, report["duplicate"].follows_from) == ([], ["first"])


def run_eggfold(capfd, *argv):
    status = main([*map(str, argv)])
    return status, *capfd.readouterr()


def test_check_exit_status_follows_verdict(tmp_path, capfd):
    rules = tmp_path / "mine.py"
    rules.write_text(HEADER + "good = rewrite(arith.ori(x, x), x)\nbad = rewrite(arith.xori(x, x), x)\n")
    status, out, _ = run_eggfold(capfd, "check", rules)
    assert status == 1 and f"{rules}:5:1: error: rule bad is refuted" in out
    assert all(fragment in out for fragment in ("arith.xori %arg0, %arg0", "%arg0 = ", "returns 0"))
    status, out, _ = run_eggfold(capfd, "check", rules, "--only", "good", "--json")
    assert status == 0 and json.loads(out)["verdicts"][0]["proved_for"] == INTEGER_TYPES
    status, _, err = run_eggfold(capfd, "check", rules, "--only", "god")
    assert status == 2 and "did you mean good?" in err


def test_invalid_example_file_is_error_at_its_line(tmp_path, capfd):
    (tmp_path / "mine.py").write_text(HEADER + "good = rewrite(arith.ori(x, x), x)\n")
    (tmp_path / "mine.mlir").write_text("\n\nnonsense\n")
    status, _, err = run_eggfold(capfd, "check", tmp_path / "mine.py")
    assert status == 2 and "mine.mlir:3:" in err


@pytest.mark.slow
def test_parallel_verdicts_equal_serial_verdicts():
    only = ["and_*", "or_*", "shift_*", "xor_*"]
    assert eggfold.check(only=only, jobs=2) == eggfold.check(only=only, jobs=1)


def test_rule_tests_fails_on_unsound_rule():
    test = rule_tests("unsound_rules.py", only="select_to_and")
    (rule,) = test.pytestmark[0].args[1]
    with pytest.raises(pytest.fail.Exception, match="select_to_and is refuted"):
        test(rule)
