"""Case selection, which `cf.switch` and `scf.index_switch` share."""

from collections.abc import Iterable

from eggfold.engine import Integer, OpContext


def find_matching_case(op: OpContext, x: Integer, cases: Iterable[int]) -> int:
    """Return the 1-based index of the case that matches `x`, or 0 for the default."""
    op.decide(Integer(1, 0, x.poison))
    return next((i + 1 for i, case in enumerate(cases) if op.decide(x.eq(case))), 0)
