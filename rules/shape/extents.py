"""Static information about a value that represents a shape: a `!shape.shape`, or a tensor of extents."""

from collections.abc import Sequence
from itertools import zip_longest

from eggfold.engine import (
    INDEX,
    MAX_CONSTANT_ELEMENTS,
    Constant,
    Extent,
    Ssa,
    Term,
    Type,
    Value,
    constant,
    types,
)
from eggfold.rules.dialects import shape, tensor
from eggfold.rules.shape.traits import SHAPE, SIZE

_CAST_OPS = tensor.cast | shape("from_extent_tensor to_extent_tensor")
_MAX_CAST_DEPTH = 4
"""The most casts that `infer_extents` looks through. The folds of the casts shorten longer chains."""


def _get_definition[Either: (Value, Ssa)](value: Either) -> tuple[str | None, Sequence[Either]]:
    if isinstance(value, Value):
        return value.op, value.operands
    return (value.definer.name, value.definer.operands) if value.definer else (None, ())


def _to_extent(value: int | None) -> Extent:
    """Convert `value` to an extent. A negative value in a constant shape denotes an unknown extent."""
    return None if value is None or value < 0 else value


def infer_extents[Either: (Value, Ssa)](value: Either) -> list[Extent] | None:
    """Return the extents of the shape `value` (None for an unknown one), or None if its rank is unknown."""
    rank = None
    for _ in range(_MAX_CAST_DEPTH):
        if value.constant and not value.constant.is_poison:
            numbers = (
                value.constant.integers if value.type.is_shaped else _decode_shape_constant(value.constant)
            )
            return [_to_extent(number) for number in numbers]
        if value.type.is_shaped and value.type.rank == 1 and rank is None:
            rank = value.type.count
        name, operands = _get_definition(value)
        if name in shape.shape_of and operands[0].type.is_shaped and operands[0].type.is_ranked:
            source = operands[0].type
            return [None if s else n for n, s in zip_longest(source.shape, source.scalable)]
        if name in shape.from_extents | tensor.from_elements:
            return [_to_extent(operand.integer) for operand in operands]
        if name not in _CAST_OPS:
            break
        value = operands[0]
    return None if rank is None or rank > MAX_CONSTANT_ELEMENTS else [None] * rank


def _decode_shape_constant(value: Constant) -> tuple[int, ...]:
    return Constant(types.tensor([len(value.bits)], INDEX), value.bits).integers


def to_static_extents(extents: Sequence[Extent] | None) -> list[int] | None:
    """Return `extents` if all are known, and otherwise None."""
    return None if extents is None or None in extents else [size for size in extents if size is not None]


def broadcast_extents(shapes: Sequence[Sequence[Extent] | None]) -> list[Extent] | None:
    """Return the broadcast of `shapes`, or None unless it is valid for all values of the unknown extents."""
    if any(sizes is None for sizes in shapes):
        return None
    result: list[Extent] = []
    for column in zip_longest(*(reversed(sizes or ()) for sizes in shapes), fillvalue=1):
        non_unit = [size for size in column if size != 1]
        if len(non_unit) > 1 and (None in non_unit or len(set(non_unit)) > 1):
            return None
        result.append(non_unit[0] if non_unit else 1)
    return result[::-1]


def deduplicate_shapes[Either: (Value, Ssa)](shapes: Sequence[Either]) -> list[Either]:
    """Return the `shapes` that affect a broadcast: no duplicates, none of rank 0, and no casts to `?`."""
    sources = []
    for value in shapes:
        name, operands = _get_definition(value)
        is_widened = name in tensor.cast and not value.type.is_static and operands[0].type.is_ranked
        sources.append(operands[0] if is_widened else value)
    return [value for value in dict.fromkeys(sources) if infer_extents(value) != []]


def are_broadcastable[Either: (Value, Ssa)](shapes: Sequence[Either]) -> bool:
    """Return whether `shapes` are known to be broadcastable."""
    kept = deduplicate_shapes(shapes)
    return len(kept) < 2 or broadcast_extents([infer_extents(value) for value in kept]) is not None


def are_equal[Either: (Value, Ssa)](shapes: Sequence[Either]) -> bool | None:
    """Return whether all `shapes` are equal, or None if that is unknown."""
    if len(set(shapes)) < 2:
        return True
    known = [sizes for sizes in map(infer_extents, shapes) if sizes is not None]
    if len({len(sizes) for sizes in known}) > 1:
        return False
    if any(len(set(column) - {None}) > 1 for column in zip(*known, strict=True)):
        return False
    return True if len(known) == len(shapes) and all(None not in sizes for sizes in known) else None


def convert_shape(term: Term, source_type: Type, target_type: Type) -> Term | None:
    """Convert the shape `term` from `source_type` to `target_type`, or return None if they conflict."""
    if source_type == target_type:
        return term
    if SHAPE in (source_type, target_type):
        return (shape.from_extent_tensor if target_type == SHAPE else shape.to_extent_tensor)(
            term, type=target_type
        )
    if (
        source_type.element != target_type.element
        or source_type.rank != target_type.rank
        or (source_type.is_static and target_type.is_static)
    ):
        return None
    return tensor.cast(term, type=target_type)


def build_shape_constant(extents: Sequence[Extent] | None, type: Type) -> Term | None:
    """Build a constant of `type` from `extents`, or return None if an extent is unknown."""
    sizes = to_static_extents(extents)
    if sizes is None:
        return None
    constant_type = SHAPE if type == SHAPE else types.tensor([len(sizes)], INDEX)
    return convert_shape(constant(sizes, constant_type), constant_type, type)


def have_builtin_types(*values: Value | Ssa) -> bool:
    """Return whether all `values` have builtin types, which cannot hold an error."""
    return not any(value.type in (SHAPE, SIZE) for value in values)
