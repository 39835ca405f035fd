"""Axis maps of the ops that only permute axes or add new ones. They are valid at any size and any vscale."""

import math
from collections.abc import Mapping

from eggfold.engine import Term, Type, Value
from eggfold.rules.dialects import vector

AxisMap = Mapping[int, int]
"""Maps each non-unit axis of a source to an axis of the result. Lanes repeat along the other result axes."""


def get_axis_extent(type: Type, axis: int) -> tuple[int, bool]:
    return type.sizes[axis], type.scalable[axis]


def list_non_unit_axes(type: Type) -> list[int]:
    """Return the axes that may have more than one lane, which include a scalable `[1]`."""
    return [axis for axis in range(type.rank) if get_axis_extent(type, axis) != (1, False)]


def has_same_lane_count(first: Type, second: Type) -> bool:
    """Return whether `first` and `second` are vectors with equal lane counts at every vscale."""
    lane_counts = {(math.prod(type.sizes), sum(type.scalable)) for type in (first, second)}
    return first.is_shaped and second.is_shaped and len(lane_counts) == 1


def compute_axis_map(value: Value) -> AxisMap | None:
    """Return the axis map of a broadcast, transpose or shape_cast, or None if it splits or merges axes."""
    source, result = value.head.operand_types[0], value.type
    if value.op in vector.broadcast:
        return {axis: axis + result.rank - source.rank for axis in list_non_unit_axes(source)}
    if value.op in vector.transpose:
        return {axis: value.attrs["permutation"].index(axis) for axis in list_non_unit_axes(source)}
    old, new = list_non_unit_axes(source), list_non_unit_axes(result)
    has_same_extents = [get_axis_extent(source, axis) for axis in old] == [
        get_axis_extent(result, axis) for axis in new
    ]
    return dict(zip(old, new, strict=True)) if has_same_extents else None


def _complete_permutation(axes: AxisMap, rank: int) -> tuple[int, ...]:
    """Return the permutation that applies `axes` and preserves the order of the unit axes."""
    source_axes = {new: old for old, new in axes.items()}
    unit_axes = (axis for axis in range(rank) if axis not in axes)
    return tuple(source_axes[axis] if axis in source_axes else next(unit_axes) for axis in range(rank))


def apply_axis_map(v: Value, axes: AxisMap, type: Type) -> Term | None:
    """Build at most one op that maps the axes of `v` to `type` as `axes` specifies, or return None."""
    source, targets = v.type, [axes[axis] for axis in sorted(axes)]
    has_all_lanes = has_same_lane_count(source, type)
    if has_all_lanes and targets == sorted(targets):
        return v if source == type else vector.shape_cast(v, type=type)
    added_rank = type.rank - source.rank
    if added_rank >= 0 and all(new == old + added_rank for old, new in axes.items()):
        return vector.broadcast(v, type=type)
    if has_all_lanes and not added_rank:
        return vector.transpose(v, permutation=_complete_permutation(axes, type.rank), type=type)
    return None


def apply_axis_map_in_two_ops(v: Value, axes: AxisMap, type: Type) -> Term | None:
    """Apply `axes` as `apply_axis_map` does, but fall back to a broadcast followed by a transpose."""
    added_rank = type.rank - v.type.rank
    if (single_op := apply_axis_map(v, axes, type)) is not None or added_rank < 0:
        return single_op
    order = _complete_permutation({old + added_rank: new for old, new in axes.items()}, type.rank)
    inverse_order = [order.index(axis) for axis in range(type.rank)]
    broadcast_type = type.with_shape(
        [type.shape[i] for i in inverse_order], [type.scalable[i] for i in inverse_order]
    )
    return vector.transpose(vector.broadcast(v, type=broadcast_type), permutation=order, type=type)
