"""The alias and overlap queries of the memory rules. Each returns "may" unless it proves the opposite."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from eggfold.engine import OPERAND_SEGMENT_SIZES, Effect, Op, Regions, Ssa, Type
from eggfold.rules.analysis.buffers import MAX_SCAN_DISTANCE
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.analysis.structured_ops import STRUCTURED_OPS


def _find_origin(buffer: Ssa) -> Ssa:
    """Return the underlying buffer of `buffer`, looking through at most `MAX_SCAN_DISTANCE` views."""
    for _ in range(MAX_SCAN_DISTANCE):
        op = buffer.definer
        if op is None or op.head.traits.views is None or buffer.position:
            break
        buffer = op.operands[op.head.traits.views]
    return buffer


def _is_allocation(origin: Ssa) -> bool:
    return origin.definer is not None and origin.definer.head.traits.allocates and not origin.position


def _is_function_argument(origin: Ssa) -> bool:
    block = None if origin.definer else origin.block
    if not (block and block.region and block.parent):
        return False
    return block.region.blocks[0] is block and block.parent.head.traits.regions is Regions.ISOLATED


def may_alias(first: Ssa, second: Ssa) -> bool:
    """Return whether two buffers may share memory. An allocation aliases no other one and no argument."""
    origins = _find_origin(first), _find_origin(second)
    is_identified = all(_is_allocation(origin) or _is_function_argument(origin) for origin in origins)
    return origins[0] is origins[1] or not (is_identified and any(map(_is_allocation, origins)))


def _list_written_buffers(op: Op) -> Sequence[Ssa] | None:
    """Return the buffers that `op` writes or frees, excluding its regions; None if it may write any."""
    if op.head.effect is Effect.WRITE:
        return [op.buffer] if op.buffer else None
    if op.head.effect is Effect.UNKNOWN:
        return op.groups[-1] if op.name in STRUCTURED_OPS and OPERAND_SEGMENT_SIZES in op.attrs else None
    return ()


def may_write(op: Op, buffer: Ssa) -> bool:
    """Return whether `op`, or an op in its regions, may write or free memory of `buffer`."""
    for inner in op.walk() if op.regions else (op,):
        written = _list_written_buffers(inner)
        if written is None or any(may_alias(target, buffer) for target in written):
            return True
    return False


def has_injective_layout(type: Type, spans: Sequence[float] | None = None) -> bool:
    """Return whether distinct indices at most `spans` apart, per dimension, have distinct addresses."""
    if type.kind != "memref" or (type.is_ranked and type.layout is None):
        return True
    sizes = [inf if size is None else size for size in type.shape]
    spans = [min(span, size - 1) for span, size in zip(spans or sizes, sizes, strict=True)]
    if type.strided is None:
        return type.is_ranked and not any(spans)
    # A dynamic stride may be zero.
    strides = [abs(stride or 0) for stride in type.strided.strides]
    covered_distance: float = 0
    for stride, span in sorted(zip(strides, spans, strict=True)):
        if span > 0:
            if stride <= covered_distance:
                return False
            covered_distance += stride * span
    return True


def convert_to_index(operand: Any) -> Index | int:
    """Convert `operand` to an `Index`, or to an int if it is a small constant.

    Unrolled code has such constants for indices, and they compare far faster as ints.
    """
    integer: int | None = operand.integer
    return integer if integer is not None and 0 <= integer < 1 << 30 else Index.from_value(operand)


def _compute_distance(start: Index | int, end: Index | int) -> int | None:
    if isinstance(start, int) and isinstance(end, int):
        return end - start
    return Index.from_value(start).compute_distance_to(Index.from_value(end))


@dataclass(frozen=True)
class Footprint:
    """A box of elements of a memref or tensor, which is a `Value` or an `Ssa`."""

    buffer: Any
    start: Sequence[Index | int]
    extents: Sequence[float]
    """The number of elements along each dimension; infinite where it is not known."""
    may_cross_rows: bool = False
    """Elements past the end of a dimension continue in memory, as those of a lowered `vector.load` do."""

    @property
    def may_overlap_itself(self) -> bool:
        """Whether two of its elements may have the same address."""
        return not has_injective_layout(self.buffer.type, [extent - 1 for extent in self.extents])

    def may_overlap(self, other: Footprint) -> bool:
        """Return whether an element of this footprint and one of `other` may have the same address."""
        if self.buffer != other.buffer:
            # In the e-graph, only buffers that may alias share a chain of memory tokens.
            return not isinstance(self.buffer, Ssa) or may_alias(self.buffer, other.buffer)
        is_separated, spans = False, list[float]()
        for start, other_start, extent, other_extent in zip(
            self.start, other.start, self.extents, other.extents, strict=True
        ):
            distance = _compute_distance(start, other_start)
            if distance is None:
                spans.append(inf)
            else:
                is_separated |= distance >= extent or -distance >= other_extent
                spans.append(max(distance + other_extent, extent - distance) - 1)
        if not is_separated or ((self.may_cross_rows or other.may_cross_rows) and any(spans[:-1])):
            return True
        return not has_injective_layout(self.buffer.type, spans)
