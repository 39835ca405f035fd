"""Selection of the simplest op that produces a given list of lanes.

Candidate ops are always tried in the same order, so the selected op is selected again for its own lanes.
The eager rules that use this module therefore cannot undo each other.
"""

import math
from collections.abc import Iterator, Sequence

from eggfold.engine import Call, Constant, Term, Type, Value, poison, types
from eggfold.rules.dialects import vector
from eggfold.rules.vector.lanes import (
    POISON_INDEX,
    Lane,
    compute_lane_strides,
    compute_source_indices,
    delinearize_lane,
)


def collect_lane_sources(lanes: Sequence[Lane]) -> list[Value]:
    return list(dict.fromkeys(lane[0] for lane in lanes if lane))


def build_from_lanes(lanes: Sequence[Lane], type: Type) -> Term | None:
    """Build `lanes` as a constant, a value or one op on their sources. Return None if that needs more ops."""
    values = collect_lane_sources(lanes)
    defined_values = [value for value in values if not value.is_poison]
    if not defined_values:
        return poison(type)
    if all(value.constant for value in defined_values):
        return _build_constant(lanes, type)
    if len(defined_values) == 1 and defined_values[0].type == type:
        lanes_match = (index == lane[1] for index, lane in enumerate(lanes) if lane and not lane[0].is_poison)
        if all(lanes_match):
            return defined_values[0]
    defined_lanes = [lane for lane in lanes if lane]
    if len(defined_lanes) < len(lanes):
        return (
            build_from_lanes(defined_lanes[:1] * len(lanes), type) if len(set(defined_lanes)) == 1 else None
        )
    if len(values) == 1:
        indices = [index for _, index in defined_lanes]
        candidates = _iter_candidate_ops(values[0], indices, type)
        return next(
            (
                candidate
                for candidate in candidates
                if _compute_selected_lanes(candidate, [values[0].type], type) == indices
            ),
            None,
        )
    if all(not value.type.is_shaped for value in values):
        return vector.from_elements(*[value for value, _ in defined_lanes], type=type)
    return None


def _build_constant(lanes: Sequence[Lane], type: Type) -> Constant:
    """Build a constant from `lanes`. A poison lane copies a defined lane, so that a splat stays a splat."""
    bits = [
        constant.bits[0 if constant.is_splat else lane[1]]
        if lane and (constant := lane[0].constant)
        else None
        for lane in lanes
    ]
    fill_bits = next(pattern for pattern in bits if pattern is not None)
    return Constant(type, tuple(fill_bits if pattern is None else pattern for pattern in bits))


def _compute_selected_lanes(candidate: Call, operand_types: Sequence[Type], type: Type) -> list[int]:
    return list(compute_source_indices(candidate.ops.names[0], candidate.attrs, operand_types, type))


def _iter_candidate_ops(value: Value, indices: Sequence[int], type: Type) -> Iterator[Call]:
    """Yield the well-typed ops on `value` that might select the lanes at `indices`."""
    source, depth = value.type, value.type.rank - type.rank
    offsets = delinearize_lane(indices[0], source)
    if source.is_shaped and type.is_shaped and source.count == type.count:
        yield vector.shape_cast(value, type=type)
    if source.is_shaped and source.shape[depth:] == type.shape and (type.rank or not type.is_shaped):
        yield vector.extract(value, static_position=tuple(offsets[:depth]), type=type)
    if not type.is_shaped or depth > 0:
        return
    pairs = list(zip(source.sizes, type.sizes[-depth:], strict=True))
    if all(old in (1, new) for old, new in pairs):
        yield vector.broadcast(value, type=type)
    if depth or not type.rank:
        return
    if all(offset + new <= old for offset, (old, new) in zip(offsets, pairs, strict=True)):
        sizes, unit_strides = list(type.sizes), [1] * type.rank
        yield vector.extract_strided_slice(
            value, offsets=offsets, sizes=sizes, strides=unit_strides, type=type
        )
    if order := _find_permutation(source, indices, type):
        yield vector.transpose(value, permutation=order, type=type)


def _find_permutation(source: Type, indices: Sequence[int], type: Type) -> tuple[int, ...] | None:
    """Match each axis of `type` with an axis of `source` that has the same size and stride in `indices`."""
    unused = dict(enumerate(zip(source.sizes, compute_lane_strides(source), strict=True)))
    order = []
    for size, stride in zip(type.sizes, compute_lane_strides(type), strict=True):
        matching_axes = [
            axis for axis, (n, step) in unused.items() if n == size and (n == 1 or step == indices[stride])
        ]
        if not matching_axes:
            return None
        order.append(matching_axes[0])
        del unused[matching_axes[0]]
    return tuple(order)


def build_shuffle(lanes: Sequence[Lane], type: Type) -> Term | None:
    """Build an interleave or a shuffle, if `lanes` come from at most two vectors of rank 0 or 1."""
    values = collect_lane_sources(lanes)
    if type.rank != 1 or not 0 < len(values) <= 2:
        return None
    first, second = values[0], values[-1]
    if not first.type.is_shaped or not second.type.is_shaped or not first.type.rank == second.type.rank <= 1:
        return None
    count = math.prod(first.type.sizes)
    mask = [POISON_INDEX if lane is None else lane[1] + count * (lane[0] != first) for lane in lanes]
    interleaved = [lane for i in range(count) for lane in ((first, i), (second, i))]
    if first.type == second.type and list(lanes) == interleaved:
        return vector.interleave(first, second, type=type)
    return vector.shuffle(first, second, mask=tuple(mask), type=type)


def build_reshaped_extract(lanes: Sequence[Lane], type: Type) -> Term | None:
    """Build shape_cast(extract(v)), if `lanes` are exactly one subvector v[i, ...] of a vector v."""
    values = collect_lane_sources(lanes)
    if len(values) != 1 or lanes[0] is None:
        return None
    source = values[0].type
    for depth in range(1, source.rank):
        subvector_type = types.vector(source.shape[depth:], source.element)
        if subvector_type.count == type.count and isinstance(
            subvector := build_from_lanes(lanes, subvector_type), Call
        ):
            return vector.shape_cast(subvector, type=type) if "vector.extract" in subvector.ops else None
    return None


def build_scalars(lanes: Sequence[Lane], element: Type) -> list[Term]:
    """Build one scalar term per lane. Lanes of the same vector share one to_elements op."""
    to_elements_ops = {value: vector.to_elements(value) for value in collect_lane_sources(lanes)}
    scalars: list[Term] = []
    for lane in lanes:
        if lane and lane[0].type.count != 1 and not lane[0].constant and not lane[0].is_poison:
            scalars.append(to_elements_ops[lane[0]].result(lane[1]))
        else:
            scalar = build_from_lanes([lane], element)
            assert scalar is not None
            scalars.append(scalar)
    return scalars
