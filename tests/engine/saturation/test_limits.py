"""Saturation stops at its limits, reports why, and still finds the profitable rewrites."""

import re

import pytest

from eggfold import optimize
from eggfold.engine import CostModel, Dialect, rewrite, variables
from eggfold.engine.egraph.database import Database
from eggfold.engine.saturation.limits import MATCHES_PER_NODE
from tests.engine.arith_programs import make_function

arith = Dialect("arith")
x, y, z = variables("x y z")


def make_long_sum(term_count):
    lines = [f"%s{i} = arith.addi %s{i - 1}, %a{i} : i32" for i in range(1, term_count)]
    return ", ".join(["%s0: i32", *(f"%a{i}: i32" for i in range(1, term_count))]), lines


def test_match_explosion_does_not_starve_other_component():
    arguments, lines = make_long_sum(300)
    lines += [
        "%xx = arith.muli %x, %x : i32",
        "%p = arith.muli %a, %xx : i32",
        "%q = arith.muli %b, %x : i32",
    ]
    lines += ["%r = arith.addi %p, %q : i32", "vector.print %s299 : i32"]
    program, report = optimize(make_function(lines, arguments + ", %a: i32, %b: i32, %x: i32"))
    assert report.stop_reason == "node limit"
    assert program.count("arith.muli") == 2


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"node_limit": 3}, "node limit"),
        ({"iteration_limit": 1}, "iteration limit"),
        ({"time_limit": 0}, "time limit"),
    ],
)
def test_limit_is_reported_and_preserves_all_addends(limit, reason):
    arguments, lines = make_long_sum(6)
    program, report = optimize(make_function(lines, arguments, "%s5"), **limit)
    assert report.stop_reason == reason
    assert sorted(re.findall(r"%arg\d(?!:)", program)) == [f"%arg{i}" for i in range(6)]
    assert any("time limit" in line for line in report.notices()) == (reason == "time limit")


def test_non_terminating_rule_is_reported():
    grow = rewrite(arith.addi(x, y), arith.addi(arith.addi(x, 1), arith.subi(y, 1)), name="grow")
    program, report = optimize(make_function(["%r = arith.addi %a, %b : i32"]), rules=[grow])
    assert report.to_blame == "grow"
    assert program.count("arith.") == 1


def test_looping_eager_rule_stops_at_limit():
    flip = rewrite(
        arith.subi(x, y), arith.subi(arith.xori(y, -1), arith.xori(x, -1)), eager=True, name="flip"
    )

    class ZeroCost(CostModel):
        def op(self, head):
            return 0

    report = optimize(
        make_function(["%r = arith.subi %a, %b : i32"]), rules=[flip], cost=ZeroCost(), node_limit=50
    ).report
    assert report.stop_reason != "saturated"


@pytest.mark.slow
def test_search_match_count_is_near_match_limit(monkeypatch):
    """Sums and products of i1 values fall into few e-classes, with millions of pairs of e-nodes."""
    lines = ["u addi one a", "v addi b b", "w muli u v", "r muli w u"]
    body = "".join("%{} = arith.{} %{}, %{} : i1\n".format(*line.split()) for line in lines)
    text = f"func.func @f(%a: i1, %b: i1) -> i1 {{\n%one = arith.constant true\n{body}return %r : i1 }}"
    search, match_counts = Database.search_matches, []

    def count_matches(*arguments):
        match_counts.append(len(matches := search(*arguments)))
        return matches

    monkeypatch.setattr(Database, "search_matches", count_matches)
    node_limit = 2000
    assert optimize(text, node_limit=node_limit).report.stop_reason == "node limit"
    match_limit = MATCHES_PER_NODE * node_limit
    assert match_limit / 4 < max(match_counts) < match_limit * 4


def test_non_terminating_saturation_stops_early_but_long_sum_saturates():
    def optimize_ops(*ops):
        parameters = ", ".join(f"%{name}: i32" for name in "abcdefg")
        body = "".join("%{} = arith.{} %{}, %{} : i32\n".format(*op.split()) for op in ops)
        return optimize(f"func.func @f({parameters}) -> i32 {{\n{body}return %r : i32 }}").report

    product_report = optimize_ops("s addi a b", "t subi a b", "r muli s t")
    sum_report = optimize_ops(
        "s addi a b", "t addi s c", "u addi t d", "v addi u e", "w addi v f", "r addi w g"
    )
    # One addition for each unordered pair of disjoint, nonempty subsets of the 7 terms.
    addition_count = (3**7 - 2 * 2**7 + 1) // 2
    assert sum_report.stop_reason == "saturated" and sum_report.nodes > addition_count
    assert product_report.stop_reason == "node limit" and product_report.nodes < sum_report.nodes / 2


@pytest.mark.parametrize("degree", [2, 3, 5, 6])
def test_early_stop_still_reaches_horner_form(degree):
    parameters = ", ".join(f"%c{k}: i32" for k in range(1, degree + 1))
    powers = "".join(f"%x{k} = arith.muli %x{k - 1}, %x1 : i32\n" for k in range(2, degree + 1))
    terms = "".join(
        f"%t{k} = arith.muli %c{k}, %x{k} : i32\n%s{k} = arith.addi %s{k - 1}, %t{k} : i32\n"
        for k in range(1, degree + 1)
    )
    text = (
        f"func.func @f(%x1: i32, %s0: i32, {parameters}) -> i32 {{\n{powers}{terms}return %s{degree} : i32 }}"
    )
    assert optimize(text).program.count("arith.muli") == degree
