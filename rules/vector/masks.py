"""Folds of create_mask and constant_mask, of comparisons with vector.step, and of vector.mask."""

import operator
from collections.abc import Sequence

from eggfold.engine import (
    ANY,
    Editor,
    Op,
    Replacement,
    Term,
    Type,
    Value,
    constant,
    constants,
    refine,
    restructure,
    rewrite,
    types,
    variables,
)
from eggfold.rules.analysis.slices import MixedEntry, get_static_value
from eggfold.rules.dialects import arith, vector
from eggfold.rules.generic.region_edits import is_empty
from eggfold.rules.vector.axes import compute_axis_map, list_non_unit_axes
from eggfold.rules.vector.lanes import MAX_TRACED_LANES, get_mixed_position

RULE_SET = "folds"

mask = variables("mask")
c = constants("c")
_MASK_OPS = vector("create_mask constant_mask")

_COMPARISONS = [operator.eq, operator.ne, *[operator.lt, operator.le, operator.gt, operator.ge] * 2]
"""Indexed by the predicate of cmpi."""
_FIRST_UNSIGNED_PREDICATE = 6


def _get_bounds(mask: Value) -> list[MixedEntry]:
    return mask.operands or list(mask.attrs["mask_dim_sizes"])


def _is_axis_all_true(mask: Value, axis: int) -> bool:
    """Return whether the bound on `axis` enables every lane.

    A constant_mask enables either all lanes of a scalable axis or none.
    """
    bound = get_static_value(_get_bounds(mask)[axis])
    is_comparable = mask.op in vector.constant_mask or not mask.type.scalable[axis]
    return is_comparable and bound is not None and bound >= mask.type.sizes[axis]


def _is_all_false(bounds: Sequence[MixedEntry]) -> bool:
    return any((n := get_static_value(bound)) is not None and n <= 0 for bound in bounds)


def _build_mask(original: Value, bounds: Sequence[MixedEntry], type: Type) -> Term:
    """Build a mask with `bounds` that uses the same op as `original`, or a constant if it is trivial."""
    if _is_all_false(bounds) or not bounds:
        return constant(int(not bounds), type)
    if original.op in vector.create_mask:
        return vector.create_mask(*bounds)
    return vector.constant_mask(mask_dim_sizes=tuple(map(min, bounds, type.sizes, strict=False)))


@rewrite(_MASK_OPS(*ANY))
def vector_mask_of_all_or_none(root: Value) -> Replacement:
    """A mask is all false if some bound is not positive, and all true if every bound covers its axis."""
    bounds = _get_bounds(root)
    if _is_all_false(bounds):
        return constant(0, root.type)
    is_full = None not in map(get_static_value, bounds) and all(
        _is_axis_all_true(root, i) for i in range(root.type.rank)
    )
    return constant(1, root.type) if is_full else None


@rewrite(vector.create_mask(*c), eager=True)
def vector_create_mask_of_constants(c: list[Value], root: Value) -> Replacement:
    """create_mask of constants is a constant_mask, if no axis is scalable."""
    if root.type.is_scalable or not root.type.rank or _is_all_false(c):
        return None
    sizes = (min(bound.integer or 0, size) for bound, size in zip(c, root.type.sizes, strict=True))
    return vector.constant_mask(mask_dim_sizes=tuple(sizes))


def _get_vscale_multiplier(bound: Value) -> int:
    """Return k if `bound` is k * vscale, and otherwise 0."""
    factors = bound.operands if bound.op in arith.muli else [bound]
    other_factors = [factor for factor in factors if factor.op not in vector.vscale]
    return (
        0 if len(other_factors) == len(factors) else (other_factors[0].integer or 0) if other_factors else 1
    )


@refine(vector.create_mask(*ANY, (arith.muli | vector.vscale)(*ANY), *ANY), eager=True)
def vector_create_mask_of_vscale(root: Value) -> Replacement:
    """create_mask is a constant_mask, if each scalable axis [n] has a bound k * vscale with k >= n.

    The other bounds must be positive constants.
    """
    sizes = []
    for bound, size, scalable in zip(root.operands, root.type.sizes, root.type.scalable, strict=False):
        n = _get_vscale_multiplier(bound) if scalable else bound.integer or 0
        if n < (size if scalable else 1) or (scalable and n > 1 << 16):  # the product must not wrap
            return None
        sizes.append(min(n, size))
    return vector.constant_mask(mask_dim_sizes=tuple(sizes)) if sizes else None


@refine(vector.extract(mask @ _MASK_OPS(*ANY), *ANY), eager=True)
def vector_extract_of_mask(mask: Value, root: Value) -> Replacement:
    """mask[p] is false if p is outside the leading bounds, and the mask of the remaining bounds if inside."""
    bounds, indices = _get_bounds(mask), get_mixed_position(root)
    is_inside = mask.type.rank > 0
    for axis, index in enumerate(map(get_static_value, indices)):
        bound = get_static_value(bounds[axis])
        if not _is_axis_all_true(mask, axis):
            if index is not None and bound is not None and index >= bound:
                return constant(0, root.type)
            is_inside &= index is not None and bound is not None
    return _build_mask(mask, bounds[len(indices) :], root.type) if is_inside else None


@rewrite(vector.extract_strided_slice(mask @ _MASK_OPS(*ANY)), eager=True)
def vector_slice_of_mask(mask: Value, root: Value) -> Replacement:
    """A slice of a mask is a mask whose bounds are reduced by the offsets."""
    bounds = _get_bounds(mask)
    for axis, offset in enumerate(root.attrs["offsets"]):
        if offset and (bound := get_static_value(bounds[axis])) is None:
            return None  # the subtraction could wrap
        if offset:
            bounds[axis] = max((bound or 0) - offset, 0)
    return _build_mask(mask, bounds, root.type)


@rewrite(vector("transpose shape_cast")(mask @ _MASK_OPS(*ANY)), eager=True)
def vector_arrangement_of_mask(mask: Value, root: Value) -> Replacement:
    """A mask's bounds are permuted with its axes. Unit axes with positive bounds can be added or dropped."""
    axes, bounds = compute_axis_map(root), _get_bounds(mask)
    if root.op in vector.transpose and root.type.rank:
        return _build_mask(mask, [bounds[axis] for axis in root.attrs["permutation"]], root.type)
    unit_axes = set(range(mask.type.rank)) - set(list_non_unit_axes(mask.type))
    if axes is None or not mask.type.rank or not all(_is_axis_all_true(mask, axis) for axis in unit_axes):
        return None
    new_bounds = {new: bounds[old] for old, new in axes.items()}
    return _build_mask(mask, [new_bounds.get(axis, 1) for axis in range(root.type.rank)], root.type)


def _fold_step_comparison(root: Value) -> Replacement:
    count, limits = root.type.count, [operand.integer for operand in root.operands]
    if count is None or count > MAX_TRACED_LANES or limits == [None, None]:
        return None
    predicate = root.attrs["predicate"]
    if predicate >= _FIRST_UNSIGNED_PREDICATE:
        limits = [n and n % (1 << types.INDEX_WIDTH) for n in limits]
    compare = _COMPARISONS[predicate]
    return constant([compare(*[i if n is None else n for n in limits]) for i in range(count)], root.type)


@rewrite(arith.cmpi(vector.step(), c))
def vector_compare_step_with_splat(root: Value) -> Replacement:
    """cmpi(step, splat) is a constant, computed lane by lane, if the step has a fixed length."""
    return _fold_step_comparison(root)


@rewrite(arith.cmpi(c, vector.step()))
def vector_compare_splat_with_step(root: Value) -> Replacement:
    """cmpi(splat, step) is a constant, computed lane by lane, if the step has a fixed length."""
    return _fold_step_comparison(root)


@refine(vector.extract(vector.step(), *ANY))
def vector_extract_of_step(root: Value) -> Replacement:
    """Lane i of a step is i."""
    return next(iter(get_mixed_position(root)), None)


@restructure(vector.mask(*ANY))
def vector_mask_needless(op: Op, editor: Editor) -> None:
    """An op under an all-true mask needs no mask. An empty vector.mask is its yielded value or a select."""
    condition, *passthru = op.operands
    has_empty_body = is_empty(op.regions[0])
    if condition.integer == -1 or (has_empty_body and not passthru):
        editor.replace(op, editor.inline(op.body, [], op))
    elif has_empty_body and op.results[0].type.with_element(condition.type.element) == condition.type:
        editor.replace(op, arith.select(condition, op.body.terminator.operands[0], passthru[0]))
