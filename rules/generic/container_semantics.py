"""Semantics that tensors and memrefs share: slices, reshapes and updates."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from eggfold.engine import (
    DYNAMIC,
    Integer,
    MemrefValue,
    OpContext,
    Point,
    Shaped,
    Type,
    UndefinedBehavior,
    is_compatible_shape,
)
from eggfold.rules.generic.alignment import check_alignment

Container = Shaped | MemrefValue


def write_container(base: Container, changes: Iterable[tuple[Sequence[int], Any]]) -> Shaped | None:
    """Apply `changes` to `base`: in place for a memref, and to a returned copy for a tensor."""
    if isinstance(base, Shaped):
        return base.updated(changes)
    base.write_elements(changes)
    return None


def load_element(op: OpContext, base: Container, *indices: Integer) -> Any:
    check_alignment(op, base, indices)
    return base[op.resolve_indices(indices, base.shape)]


def store_element(op: OpContext, value: Any, base: Container, *indices: Integer) -> Shaped | None:
    check_alignment(op, base, indices)
    return write_container(base, [(op.resolve_indices(indices, base.shape), value)])


def evaluate_dim(op: OpContext, base: Container, position: Integer) -> Integer:
    return op.make_index(base.shape[op.resolve_indices([position], [len(base.shape)])[0]])


def evaluate_rank(op: OpContext, base: Container) -> Integer:
    return op.make_index(len(base.shape))


def require_result_shape(op: OpContext, shape: Sequence[int]) -> Point:
    """Return `shape`, and require that it is compatible with the op's result type."""
    op.require(is_compatible_shape(shape, op.type), "the shape does not fit the result's type")
    return tuple(shape)


def compute_collapsed_shape(op: OpContext, shape: Point) -> Point:
    return require_result_shape(
        op, [math.prod(shape[d] for d in group) for group in op.attrs["reassociation"]]
    )


def compute_expanded_shape(op: OpContext, shape: Point, dynamic: Sequence[Integer]) -> Point:
    sizes = op.get_mixed_values("static_output_shape", dynamic)
    for group, source_size in zip(op.attrs["reassociation"], shape, strict=True):
        for d in group if source_size else ():
            op.require(sizes[d].ult(source_size + 1), "an output size is larger than its source dimension")
        op.require(
            math.prod(op.resolve_size(sizes[d]) for d in group) == source_size,
            "the product of the output sizes differs from their source dimension",
        )
    return require_result_shape(op, list(map(op.resolve_size, sizes)))


class ConcreteSlice(NamedTuple):
    offsets: Point
    sizes: Point
    strides: Point

    def map_to_source(self, point: Sequence[int]) -> list[int]:
        return [
            offset + i * stride for offset, i, stride in zip(self.offsets, point, self.strides, strict=True)
        ]


def get_slice_operands(op: OpContext, operands: Sequence[Any]) -> list[list[Integer]]:
    """Return the offsets, sizes and strides, whose dynamic values are the op's last three operand groups."""
    names = ("static_offsets", "static_sizes", "static_strides")
    return [
        op.get_mixed_values(name, group)
        for name, group in zip(names, op.head.group_operands(operands)[-3:], strict=True)
    ]


def resolve_slice(op: OpContext, base: Container, operands: Sequence[Any]) -> ConcreteSlice:
    """Return the op's slice, and require that all its elements are in bounds of `base`.

    An offset or stride that addresses no element is kept only for a memref.
    """
    dimensions = []
    for offset, size, stride, extent in zip(*get_slice_operands(op, operands), base.shape, strict=True):
        op.require(size.ult(extent + 1) | stride.eq(0), "the slice is larger than its source")
        count = op.resolve_size(size)
        if count:
            double_width = 2 * offset.width
            last = offset.sext(double_width) + stride.sext(double_width) * (count - 1)
            op.require(offset.ult(extent) & last.ult(extent), "the slice is out of bounds")
        is_view = isinstance(base, MemrefValue)
        start = op.number(offset) if count or is_view else 0
        dimensions.append((start, count, op.number(stride) if count > 1 or is_view else 1))
    return ConcreteSlice(*(tuple(dimension[field] for dimension in dimensions) for field in range(3)))


def find_kept_dimensions(op: OpContext, reduced: Type, strides: Sequence[int] = ()) -> Point:
    """Return the slice dimensions that `reduced` keeps. `strides` disambiguates a memref's unit sizes."""
    static = [None if size == DYNAMIC else size for size in op.attrs["static_sizes"]]
    candidates = [
        kept
        for kept in itertools.combinations(range(len(static)), reduced.rank)
        if all(size == 1 for d, size in enumerate(static) if d not in kept)
        and tuple(static[d] for d in kept) == reduced.shape
    ]
    if not candidates:
        raise UndefinedBehavior(f"{op.name}: the slice does not have the type {reduced}")
    expected_strides = reduced.strided.strides if reduced.strided else ()
    return min(
        candidates,
        key=lambda kept: sum(
            s not in (None, strides[d]) for d, s in zip(kept, expected_strides, strict=False)
        ),
    )
