from contextlib import suppress
from fractions import Fraction

import pytest
import z3

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.types import integer
from eggfold.engine.verification.rules.symbolic_execution import ConcretizationError, SymbolicExecutor

I3 = integer(3)


@pytest.mark.parametrize(
    "function",
    [
        lambda c, d: c.signed + d.unsigned > 7,
        lambda c, d: c.signed * d.signed >= 16 or 3 - c.unsigned <= -d.signed,
        lambda c, d: (c.signed % 4 == 3, d.signed // 2 < -1, c.signed >> 9 != 0),
        lambda c, d: (c.signed << 70 ^ ~d.signed | 2) & -3 < 5,
        lambda c, d: max(abs(c.signed), 2) == d.unsigned,
        lambda c, d: (c.equals(-1), d.signed in range(2), bool(c.unsigned), d.integers == (3,)),
        lambda c, d: (c == d, c == Constant.of(5, I3), Constant.of(1, I3) != d),
    ],
)
def test_each_input_selects_one_path_matching_concrete_result(function):
    executor = SymbolicExecutor()
    paths = list(
        executor.explore_paths(
            lambda: function(
                executor.make_symbolic_constant("c", I3), executor.make_symbolic_constant("d", I3)
            )
        )
    )
    conditions = [(z3.And(executor.get_constraints(path)), result) for path, result in paths]
    for c, d in (divmod(index, 8) for index in range(64)):
        values = [(z3.BitVec(name, 3), z3.BitVecVal(value, 3)) for name, value in (("c", c), ("d", d))]
        feasible_results = [
            result
            for condition, result in conditions
            if z3.is_true(z3.simplify(z3.substitute(condition, values)))
        ]
        assert feasible_results == [function(Constant.of(c, I3), Constant.of(d, I3))]


def to_int_suppressing_errors(n):
    with suppress(BaseException):
        return int(n)


@pytest.mark.parametrize(
    "function",
    [
        *(hash, str, float, range, Fraction, to_int_suppressing_errors),
        lambda n: f"{n}",
        lambda n: isinstance(n, int),
        lambda n: n.bit_length(),
        lambda n: n == 1.0,
        lambda n: n % 3,
        lambda n: 1 << n,
        lambda n: n in range(1000, 1 << 20),
    ],
)
def test_unsupported_operation_raises_concretization_error(function):
    executor = SymbolicExecutor()
    with pytest.raises(ConcretizationError):
        list(
            executor.explore_paths(lambda: function(executor.make_symbolic_constant("c", integer(32)).signed))
        )
