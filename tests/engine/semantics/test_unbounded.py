import operator
import random

import pytest
import z3

from eggfold.engine.semantics.unbounded import is_unsat_over_integers

BASE_OPERATIONS = [
    *(operator.add, operator.sub, operator.mul, operator.xor),
    lambda a, b: z3.If(a < b, a, b),
    lambda a, b: z3.If(z3.ULT(a, b), a, b),
    lambda a, b: z3.Extract(2, 0, z3.SignExt(3, a) * z3.SignExt(3, b)),
    lambda a, b: z3.Extract(2, 0, z3.ZeroExt(3, a) * z3.ZeroExt(3, b)),
    lambda a, b: z3.SignExt(2, z3.Extract(0, 0, a) ^ z3.Extract(0, 0, b)),
    *(z3.UDiv, z3.URem),
]


def is_unsat(*conditions):
    return is_unsat_over_integers(conditions, 600_000, 60_000)


@pytest.mark.parametrize("operations", [BASE_OPERATIONS, [*BASE_OPERATIONS, operator.truediv, z3.SRem]])
def test_satisfiable_conditions_are_not_reported_unsat(operations):
    rng, variables = random.Random(0), z3.BitVecs("x y", 3)
    for _ in range(80):
        terms = list(variables)
        for _ in range(4):
            terms.append(rng.choice(operations)(rng.choice(terms), rng.choice(terms)))
        values = [(term, z3.BitVecVal(rng.randrange(8), 3)) for term in variables]
        assert not is_unsat(*(term == z3.simplify(z3.substitute(term, values)) for term in terms))


def test_division_cancels_product_only_without_overflow():
    x, y = z3.BitVecs("x y", 64)
    negated_identity = y != 0, z3.UDiv(x * y, y) != x
    assert is_unsat(*negated_identity, z3.ZeroExt(64, x) * z3.ZeroExt(64, y) == z3.ZeroExt(64, x * y))
    assert not is_unsat(*negated_identity)
