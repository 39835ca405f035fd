"""The cost model selects among equivalent terms."""

import re

from eggfold import optimize
from eggfold.engine import CostModel, Dialect, rewrite, variables
from tests.engine.arith_programs import make_function

arith = Dialect("arith")
x, y, z = variables("x y z")


def test_cost_model_selects_side_of_rewrite():
    double = rewrite(arith.muli(x, 2), arith.addi(x, x), name="double")
    text = make_function(["%two = arith.constant 2 : i32", "%r = arith.muli %a, %two : i32"])

    class ExpensiveAdditionCost(CostModel):
        def op(self, head):
            return 100 if head.name == "arith.addi" else 1

    assert "arith.addi" in optimize(text, rules=[double]).program
    assert "arith.muli" in optimize(text, rules=[double], cost=ExpensiveAdditionCost()).program


def test_competing_rewrite_does_not_block_cheaper_term():
    shift = rewrite(arith.muli(x, 2), arith.shli(x, 1), name="shift")
    cancel = rewrite(arith.subi(arith.muli(x, 2), x), x, name="cancel")
    lines = [
        "%two = arith.constant 2 : i32",
        "%p = arith.muli %a, %two : i32",
        "%r = arith.subi %p, %a : i32",
    ]
    assert "arith." not in optimize(make_function(lines), rules=[shift, cancel]).program


def test_shared_value_is_counted_once():
    factor = rewrite(
        arith.addi(arith.muli(x, y), arith.muli(x, z)), arith.muli(x, arith.addi(y, z)), name="f"
    )
    lines = ["%p = arith.muli %a, %b : i32", "%q = arith.muli %a, %c : i32", "%r = arith.addi %p, %q : i32"]
    assert optimize(make_function(lines), rules=[factor]).program.count("arith.muli") == 1
    shared = optimize(
        make_function([*lines, "vector.print %p : i32", "vector.print %q : i32"]), rules=[factor]
    )
    assert shared.program.count("arith.muli") == 2


def test_extraction_does_not_reverse_refinement():
    """Even if constants are expensive, `a - a`, which may be poison, must not replace the constant 0."""

    class ExpensiveConstantCost(CostModel):
        def op(self, head):
            return 1000 if head.constant else 0

    lines = ["%r = arith.constant 0 : i32", "%p = arith.subi %a, %a : i32", "vector.print %p : i32"]
    program = optimize(make_function(lines), cost=ExpensiveConstantCost()).program
    assert re.search(r"return %c0", program)
