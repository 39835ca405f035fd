"""Broadcasts, transposes and casts, of vectors of any size, scalable ones included."""

import math

from eggfold.engine import ANY, Constant, Replacement, Value, constants, poison, refine, rewrite, variables
from eggfold.rules.dialects import ub, vector
from eggfold.rules.vector.axes import (
    apply_axis_map,
    compute_axis_map,
    has_same_lane_count,
    list_non_unit_axes,
)

RULE_SET = "folds"

v, x, inner = variables("v x inner")
c = constants("c")
_AXIS_MAP_OP_NAMES = "broadcast transpose shape_cast"
_LANE_SELECTION_OPS = vector(f"{_AXIS_MAP_OP_NAMES} extract extract_strided_slice scalable.extract")


@refine(vector.extract(vector.shape_cast(v), *ANY), eager=True)
def extract_of_shape_cast(v: Value, root: Value) -> Replacement:
    """extract(shape_cast(v)) = shape_cast(v), if the result has the lane count of v at every vscale."""
    if not has_same_lane_count(v.type, root.type):
        return None
    return v if v.type == root.type else vector.shape_cast(v)


vector_cast_to_same_type = rewrite(
    vector("shape_cast bitcast")(v), v, when=lambda v, root: v.type == root.type
)
vector_shape_cast_of_shape_cast = rewrite(
    vector.shape_cast(vector.shape_cast(v)), vector.shape_cast(v), eager=True
)
# A poison lane poisons every lane that shares its bits, so the left-hand side may have more poison lanes.
vector_bitcast_of_bitcast = refine(vector.bitcast(vector.bitcast(v)), vector.bitcast(v), eager=True)


@rewrite(vector("broadcast transpose")(v), eager=True)
def vector_order_is_kept(v: Value, root: Value) -> Replacement:
    """A broadcast or transpose that only adds or moves unit axes is a shape_cast."""
    targets = list((compute_axis_map(root) or {}).values())
    if not has_same_lane_count(v.type, root.type) or targets != sorted(targets):
        return None
    return v if v.type == root.type else vector.shape_cast(v)


@rewrite(vector(_AXIS_MAP_OP_NAMES)(inner @ vector(_AXIS_MAP_OP_NAMES)(v)), eager=True)
def vector_arrangements_compose(v: Value, inner: Value, root: Value) -> Replacement:
    """Two broadcasts, transposes or casts of unit axes compose, if a single op has the composed axis map."""
    first, second = compute_axis_map(inner), compute_axis_map(root)
    # The verifier accepts a broadcast of a scalable axis [1] to a fixed axis 1, which is a unit axis.
    if first is None or second is None or not second.keys() >= set(first.values()):
        return None
    return apply_axis_map(v, {axis: second[middle] for axis, middle in first.items()}, root.type)


@refine(_LANE_SELECTION_OPS(vector.broadcast(x), *ANY), eager=True)
def vector_move_of_splat(x: Value, root: Value) -> Replacement:
    """Any selection of lanes from broadcast(x), for a scalar x, is x or a broadcast of x."""
    if x.type.is_shaped:
        return None
    return vector.broadcast(x) if root.type.is_shaped else x


@rewrite(vector.shape_cast(inner @ vector.broadcast(v)), eager=True)
def vector_shape_cast_of_broadcast(v: Value, inner: Value, root: Value) -> Replacement:
    """shape_cast(broadcast(v)) = broadcast(v), if only the axes before v's non-unit axes change."""
    rank = v.type.rank - min(list_non_unit_axes(v.type), default=v.type.rank)
    trailing_shapes = {
        (t.shape[t.rank - rank :], t.scalable[t.rank - rank :]) for t in (inner.type, root.type)
    }
    return vector.broadcast(v) if v.type.rank <= root.type.rank and len(trailing_shapes) == 1 else None


@refine(vector.extract_strided_slice(inner @ vector.broadcast(v)), eager=True)
def vector_slice_of_broadcast(v: Value, inner: Value, root: Value) -> Replacement:
    """A slice of a broadcast is a smaller broadcast, if only broadcast axes are sliced."""
    source_axes = (compute_axis_map(inner) or {}).values()
    return (
        vector.broadcast(v) if all(root.type.shape[i] == inner.type.shape[i] for i in source_axes) else None
    )


@refine(_LANE_SELECTION_OPS(c, *ANY))
def vector_move_of_constant_splat(c: Value, root: Value) -> Replacement:
    """Any selection of lanes from a constant splat is a splat of the same value."""
    return Constant(root.type, c.constant.bits) if c.constant and c.constant.is_splat else None


@refine((_LANE_SELECTION_OPS | vector.bitcast)(ub.poison(), *ANY))
def vector_move_of_poison(root: Value) -> Replacement:
    """Lanes of poison are poison."""
    return poison(root.type)


@rewrite(vector.bitcast(c))
def vector_bitcast_of_splat(c: Value, root: Value) -> Replacement:
    """The bitcast of a splat is a splat, in either byte order, if its bits repeat in each new lane."""
    old, new = c.type.element, root.type.element
    is_supported = all(type.kind in ("integer", "float") and type.text != "tf32" for type in (old, new))
    if not is_supported or not c.constant or not c.constant.is_splat:
        return None
    period = math.gcd(old.width, new.width)
    period_bits = c.constant.bits[0] % (1 << period)
    old_bits, new_bits = (
        sum(period_bits << shift for shift in range(0, type.width, period)) for type in (old, new)
    )
    return Constant(root.type, (new_bits,)) if (old_bits,) == c.constant.bits else None
