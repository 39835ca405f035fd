"""The source of each lane of a vector, for the ops that only move lanes."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from eggfold.engine import DYNAMIC, MAX_CONSTANT_ELEMENTS, Call, Type, Value, analysis
from eggfold.rules.analysis.slices import MixedEntry, merge_mixed_list, split_mixed_list
from eggfold.rules.dialects import vector

Lane = tuple[Value, int] | None
"""A value and a row-major index into it, or None for poison. A scalar has one lane."""

LANE_MOVE_OPS = vector(
    "extract insert extract_strided_slice insert_strided_slice broadcast shape_cast transpose "
    "shuffle interleave from_elements"
)
POISON_INDEX = -1

MAX_TRACED_LANES = 256
"""The maximum lane count for tracing through a chain of ops, whose cost is incurred at every op."""


def get_mixed_position(op: Value) -> list[MixedEntry]:
    """Return the mixed static and dynamic position of an extract or an insert."""
    return merge_mixed_list(op.attrs["static_position"], op.operands[1 if op.op in vector.extract else 2 :])


def build_extract(v: Value, indices: Sequence[MixedEntry]) -> Call:
    static, dynamic = split_mixed_list(indices)
    return vector.extract(v, *dynamic, static_position=static)


def compute_lane_strides(type: Type) -> list[int]:
    return [math.prod(type.sizes[axis + 1 :]) for axis in range(type.rank)]


def delinearize_lane(lane: int, type: Type) -> list[int]:
    return [
        lane // stride % size for stride, size in zip(compute_lane_strides(type), type.sizes, strict=True)
    ]


def _list_strided_indices(start: int, sizes: Sequence[int], steps: Sequence[int]) -> list[int]:
    lanes = [start]
    for size, step in zip(sizes, steps, strict=True):
        lanes = [lane + i * step for lane in lanes for i in range(size)]
    return lanes


def _list_slice_indices(vector_type: Type, slice_type: Type, offsets: Sequence[int]) -> list[int]:
    steps = compute_lane_strides(vector_type)
    start = sum(offset * step for offset, step in zip(offsets, steps, strict=False))
    return _list_strided_indices(start, slice_type.sizes, steps[vector_type.rank - slice_type.rank :])


def compute_source_indices(
    op: str, attrs: Mapping[str, Any], types: Sequence[Type], result: Type
) -> Sequence[int]:
    """Return, for each lane of `result`, its index in the concatenated lanes of all operands."""
    first_type, lane_count = types[0], math.prod(result.sizes)
    offsets = attrs.get("static_position") or attrs.get("offsets", ())
    if POISON_INDEX in offsets:
        return [POISON_INDEX] * lane_count
    match op.removeprefix("vector."):
        case "extract" | "extract_strided_slice":
            return _list_slice_indices(first_type, result, offsets)
        case "insert" | "insert_strided_slice":
            window = {
                lane: index for index, lane in enumerate(_list_slice_indices(result, first_type, offsets))
            }
            return [window.get(lane, len(window) + lane) for lane in range(lane_count)]
        case "broadcast":
            steps = [
                step * (size > 1)
                for step, size in zip(compute_lane_strides(first_type), first_type.sizes, strict=True)
            ]
            return _list_strided_indices(0, result.sizes, [0] * (result.rank - first_type.rank) + steps)
        case "transpose":
            return _list_strided_indices(
                0, result.sizes, [compute_lane_strides(first_type)[axis] for axis in attrs["permutation"]]
            )
        case "shuffle":
            row_size = math.prod(result.sizes[1:])
            return [
                POISON_INDEX if i < 0 else i * row_size + j for i in attrs["mask"] for j in range(row_size)
            ]
        case "interleave":
            return _list_strided_indices(0, (lane_count // 2, 2), (1, lane_count // 2))
    return range(lane_count)


def is_traceable(value: Value, limit: int = MAX_CONSTANT_ELEMENTS) -> bool:
    """Return whether `value`'s op moves lanes between static positions, in types of at most `limit` lanes."""
    if value.op not in LANE_MOVE_OPS or DYNAMIC in value.attrs.get("static_position", ()):
        return False
    return all((type.count or math.inf) <= limit for type in (value.type, *value.head.operand_types))


def list_lanes(value: Value) -> Sequence[Lane]:
    return [(value, lane) for lane in range(math.prod(value.type.sizes))]


def compute_moved_lanes(
    value: Value, get_lanes: Callable[[Value], Sequence[Lane]] = list_lanes
) -> Sequence[Lane]:
    """Return the lanes of the traceable `value`, using `get_lanes` for those of its operands."""
    operand_lanes = [lane for operand in value.operands for lane in get_lanes(operand)]
    indices = compute_source_indices(value.head.name, value.attrs, value.head.operand_types, value.type)
    return [None if index == POISON_INDEX else operand_lanes[index] for index in indices]


@analysis
def trace_lane_origins(value: Value) -> Sequence[Lane]:
    """Return the lanes of `value`, traced back to scalars or to computed vectors."""
    return (
        compute_moved_lanes(value, trace_lane_origins)
        if value.type.rank and is_traceable(value, MAX_TRACED_LANES)
        else list_lanes(value)
    )


def trace_extracted_scalar(lane: Lane) -> Lane:
    """Return the origin of `lane` if it is a scalar extracted from a vector, and otherwise `lane`."""
    if lane is None or lane[0].type.rank:
        return lane
    scalar = lane[0]
    if scalar.op in vector.to_elements and (scalar.operands[0].type.count or math.inf) <= MAX_TRACED_LANES:
        return trace_lane_origins(scalar.operands[0])[scalar.position]
    return (
        compute_moved_lanes(scalar, trace_lane_origins)[0] if is_traceable(scalar, MAX_TRACED_LANES) else lane
    )
