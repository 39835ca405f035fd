"""Trip counts and induction variable ranges, derived from the bounds of counted loops."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from math import gcd, inf

from eggfold.engine import AffineMap, Op, Ssa, Value
from eggfold.rules.analysis.affine_forms import AffineScope
from eggfold.rules.analysis.polynomials import UNKNOWN_RANGE, Polynomial, Range
from eggfold.rules.dialects import affine, scf

LoopBounds = tuple[list[Polynomial], list[Polynomial], int]
"""Lower bounds, upper bounds and step: a variable runs from max(lower) up to min(upper), exclusive."""


def _get_loop_bounds(loop: Op | Value, position: int, scope: AffineScope) -> LoopBounds | None:
    attrs, operands = loop.attrs, loop.operands
    name = loop.name if isinstance(loop, Op) else loop.op
    if name in scf.for_ and position == 0 and "unsignedCmp" not in attrs:
        step = operands[2].integer
        return (
            ([scope.to_polynomial(operands[0])], [scope.to_polynomial(operands[1])], step)
            if step and step > 0
            else None
        )
    if name in affine.for_ and position == 0:
        maps, step = (attrs["lowerBoundMap"], attrs["upperBoundMap"]), attrs["step"]
        result_slices = [slice(None), slice(None)]
    elif name in affine.parallel:
        maps, step = (attrs["lowerBoundsMap"], attrs["upperBoundsMap"]), attrs["steps"][position]
        groups = attrs["lowerBoundsGroups"].integers, attrs["upperBoundsGroups"].integers
        result_slices = [slice(sum(sizes[:position]), sum(sizes[: position + 1])) for sizes in groups]
    else:
        return None
    if not all(isinstance(map, AffineMap) for map in maps):
        return None
    lower_operand_count = maps[0].dims + maps[0].symbols
    with suppress(ArithmeticError):
        lower, upper = (
            scope.apply_map(maps[0], operands[:lower_operand_count]),
            scope.apply_map(maps[1], operands[lower_operand_count:]),
        )
        return (lower[result_slices[0]], upper[result_slices[1]], int(step)) if step > 0 else None
    return None


def compute_trip_count_range(loop: Op, position: int = 0) -> Range:
    """Return the range of the number of values that the induction variable at `position` takes."""
    bounds = _get_loop_bounds(loop, position, AffineScope())
    if bounds is None:
        return Range(0)
    lower, upper, step = bounds
    spans = [(end - start).range for start in lower for end in upper]
    limits = min(span.low for span in spans), min(span.high for span in spans)
    min_count, max_count = (max(0, limit if abs(limit) == inf else -(-limit // step)) for limit in limits)
    return Range(min_count, max_count)


def compute_induction_range(value: object) -> Range:
    """Return the range of `value` if it is an induction variable, and `UNKNOWN_RANGE` otherwise."""
    if not isinstance(value, Value | Ssa):
        return UNKNOWN_RANGE
    loop: Op | Value | None
    if isinstance(value, Value):
        loop = value.argument_of
    else:
        loop = value.block.parent if value.block and not value.definer else None
    scope = AffineScope()
    bounds = _get_loop_bounds(loop, value.position, scope) if loop else None
    if bounds is None:
        return UNKNOWN_RANGE
    lower, upper, step = bounds
    low = max(scope.arithmetic.compute_bounds(start)[0] for start in lower)
    high = min(scope.arithmetic.compute_bounds(end)[1] for end in upper) - 1
    if high < low:
        return UNKNOWN_RANGE
    multiple = reduce(gcd, (start.range.multiple for start in lower), step)
    high -= (high - low) % step if all(not start.terms for start in lower) else high % multiple
    return Range(low, high, multiple)


def build_without_overflow[T](build: Callable[[AffineScope], T], allow_duplicates: bool = False) -> T | None:
    """Return the result of `build`, or None if it raises an `ArithmeticError`.

    After an `OverflowError` it is retried with loop ranges, which are not read at first because that prevents
    the caching of a match. With `allow_duplicates`, the last attempt may repeat an operand.
    """
    first_scope = AffineScope()
    with suppress(ArithmeticError):
        with suppress(OverflowError):
            return build(first_scope)
        if any(compute_induction_range(value) != UNKNOWN_RANGE for value in first_scope.values):
            with suppress(OverflowError):
                return build(AffineScope(compute_induction_range))
        if allow_duplicates:
            return build(AffineScope(merges_duplicates=False))
    return None
