"""Ops with one affine map: its normal form, and composition with the producers of its operands.

A product that overflows is poison and divisors are positive, so all of these are refinements.
"""

from collections.abc import Sequence
from contextlib import suppress

from eggfold.engine import ANY, AffineMap, Expr, Replacement, Value, poison, refine, variables
from eggfold.rules.affine.traits import compute_map_size
from eggfold.rules.analysis.affine_forms import (
    MAX_MAP_SIZE,
    AffineScope,
    build_affine_apply,
    count_factored_sums,
    find_used_operands,
    select_extremum_candidates,
)
from eggfold.rules.analysis.index_bases import compute_digits, get_basis
from eggfold.rules.analysis.loop_ranges import build_without_overflow, compute_induction_range
from eggfold.rules.analysis.polynomials import UNKNOWN_RANGE, Polynomial, Range
from eggfold.rules.dialects import affine

RULE_SET = "folds"

inner, k = variables("inner k")

MAP_OPS = affine("apply min max load store vector_load vector_store prefetch")
MIN_MAX_OPS = affine("min max")


def _has_map(root: Value) -> bool:
    """Return whether the map of `root` was parsed. A map that is too deep to parse remains text."""
    return isinstance(root.attrs.get("map"), AffineMap)


def _have_maps(root: Value, inner: Value) -> bool:
    return (
        _has_map(root)
        and _has_map(inner)
        and inner in find_used_operands(root.attrs["map"], _get_map_operands(root))
    )


def _get_map_operands(op: Value) -> list[Value]:
    """Return the operands of the map, which are the last operands of `op`."""
    operands, map = op.operands, op.attrs["map"]
    return operands[len(operands) - map.dims - map.symbols :]


def _evaluate_results(
    op: Value, scope: AffineScope, substitutions: dict[Value, Polynomial] | None = None
) -> list[Polynomial]:
    return scope.apply_map(
        op.attrs["map"], [(substitutions or {}).get(value, value) for value in _get_map_operands(op)]
    )


def _get_map_size(op: Value) -> int:
    return compute_map_size(op.attrs["map"])


def _get_extremum_sign(op: Value) -> int:
    return 1 if op.op in affine.min else -1


def _has_division(expr: Expr) -> bool:
    return expr.kind in ("floordiv", "ceildiv", "mod") or any(map(_has_division, expr.operands))


def _rebuild_with_results(
    root: Value, scope: AffineScope, results: Sequence[Polynomial], max_size: int
) -> Replacement:
    """Rebuild `root` with `results`. Return None if nothing changes, or the map size exceeds `max_size`."""
    map, operands = scope.build_map(
        select_extremum_candidates(results, _get_extremum_sign(root)) if root.op in MIN_MAX_OPS else results
    )
    old = _get_map_operands(root)
    is_same = map == root.attrs["map"] and operands == old
    if compute_map_size(map) > max_size:
        return None
    if len(map.results) == 1 and root.op in affine.apply | MIN_MAX_OPS:
        is_same &= root.op in affine.apply and bool(map.results[0].operands)
        return None if is_same else build_affine_apply(map, operands)
    others = root.operands[: len(root.operands) - len(old)]
    return None if is_same else root.rebuild(*others, *operands, map=map)


@refine(MAP_OPS(*ANY), when=_has_map, eager=True)
def affine_normal_form(root: Value) -> Replacement:
    """A map absorbs its constants, drops unused and repeated operands, and simplifies. `x / 0` is poison."""

    def normalize_map(scope: AffineScope) -> Replacement:
        try:
            return _rebuild_with_results(root, scope, _evaluate_results(root, scope), _get_map_size(root))
        except ZeroDivisionError:
            return poison(root.type) if root.op in affine.apply else None

    return build_without_overflow(normalize_map, allow_duplicates=True)


@refine(MAP_OPS(*ANY, inner @ affine.apply(*ANY), *ANY), when=_have_maps, eager=True)
def affine_compose(root: Value, inner: Value) -> Replacement:
    """f(apply g(x)) = (f . g)(x), while the map stays small and gains no overflow."""

    def compose_maps(scope: AffineScope) -> Replacement:
        for value in _get_map_operands(root):  # so that operands with equal sort keys keep their order
            for operand in inner.operands if value == inner else [value]:
                scope.to_polynomial(operand)
        results = _evaluate_results(root, scope, {inner: _evaluate_results(inner, scope)[0]})
        return _rebuild_with_results(root, scope, results, max(MAX_MAP_SIZE, _get_map_size(root)))

    return build_without_overflow(compose_maps, allow_duplicates=True)


@refine(MAP_OPS(*ANY), when=_has_map, eager=True)
def affine_within_loop_bounds(root: Value) -> Replacement:
    """A map simplifies by the ranges and steps of induction variables, which also exclude overflows."""
    exprs, inputs = root.attrs["map"].results, _get_map_operands(root)
    sum_count = sum(map(count_factored_sums, exprs))
    if not (root.op in MIN_MAX_OPS or sum_count or any(map(_has_division, exprs))):
        return None
    ranges = {value: compute_induction_range(value) for value in inputs}
    if set(ranges.values()) <= {UNKNOWN_RANGE}:
        return None
    scope = AffineScope(ranges.__getitem__)
    with suppress(ArithmeticError):
        results = _evaluate_results(root, scope)
        is_expanded = (
            sum_count and sum(map(count_factored_sums, scope.build_map(results)[0].results)) < sum_count
        )
        return _rebuild_with_results(
            root, scope, results, _get_map_size(root) if is_expanded else _get_map_size(root) - 1
        )
    return None


@refine(affine("min max")(*ANY, inner @ MIN_MAX_OPS(*ANY), *ANY), when=_have_maps, eager=True)
def affine_nested_extremes(root: Value, inner: Value) -> Replacement:
    """min(a, b + c * min(x, y)) = min(a, b + c * x, b + c * y) for c > 0, if no new result can overflow.

    A negative c swaps min and max in the inner op.
    """

    def merge_results(scope: AffineScope) -> Replacement:
        results, inner_results = [], _evaluate_results(inner, scope)
        lows, highs = zip(*map(scope.arithmetic.compute_bounds, inner_results), strict=True)
        select_bound = min if inner.op in affine.min else max
        nested = scope.to_polynomial(inner, Range(select_bound(lows), select_bound(highs)))
        if not nested.terms:
            return _rebuild_with_results(
                root, scope, _evaluate_results(root, scope, {inner: nested}), MAX_MAP_SIZE
            )
        for result in _evaluate_results(root, scope, {inner: nested}):
            scale, remainder = result.split_by_divisor(nested)
            is_monotone = (
                scale.constant is not None
                and scale.constant * _get_extremum_sign(root) * _get_extremum_sign(inner) >= 0
            )
            if not is_monotone or scope.variable_indices[inner] in remainder.iter_variables():
                return None
            results += [remainder + inner_result * scale for inner_result in inner_results]
        return _rebuild_with_results(root, scope, results, MAX_MAP_SIZE)

    return build_without_overflow(merge_results)


@refine(MAP_OPS(*ANY, inner @ affine.delinearize_index(*ANY).result(k), *ANY), when=_has_map, eager=True)
def affine_map_of_digits(root: Value, inner: Value) -> Replacement:
    """A sum that recombines the results of a `delinearize_index` is the original index."""
    scope = AffineScope()
    with suppress(ArithmeticError):
        digit_values = compute_digits(
            scope.to_polynomial(inner.operands[0]),
            [scope.to_polynomial(size) for size in get_basis(inner)[1:]],
        )
        siblings = [value for value in _get_map_operands(root) if value.head is inner.head]
        substitutions = {
            value: digit_values[value.position] for value in siblings if value.operands == inner.operands
        }
        return (
            _rebuild_with_results(
                root, scope, _evaluate_results(root, scope, substitutions), _get_map_size(root) - 1
            )
            if substitutions
            else None
        )
    return None
