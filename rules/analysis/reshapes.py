"""Reassociation of dimensions, as by expand_shape and collapse_shape on both tensors and memrefs."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from eggfold.engine import Dialect, Extent, Term, Type, Value
from eggfold.rules.analysis.slices import (
    fold_constant_entries,
    merge_mixed_list,
    split_mixed_list,
    to_extents,
)
from eggfold.rules.analysis.tensors import are_extents_compatible, are_shapes_compatible, cast_if_needed
from eggfold.rules.dialects import memref, tensor

Shape = Sequence[Extent]
Reassociation = Sequence[Sequence[int]]
"""For each dimension of the collapsed shape, the dimensions of the expanded shape that form it."""


def multiply_sizes(sizes: Shape) -> Extent:
    return None if None in sizes else math.prod(size for size in sizes if size is not None)


def select_extents(shape: Shape, group: Sequence[int]) -> list[Extent]:
    return [shape[position] for position in group]


def make_consecutive_groups(lengths: Sequence[int]) -> list[list[int]]:
    """Return groups of consecutive dimension indices with the given `lengths`."""
    return [list(range(start, end)) for start, end in pairwise([0, *accumulate(lengths)])]


def get_output_sizes(expand: Value) -> list[int | Value]:
    """Return the output sizes of an expand_shape, as ints where its type or a constant determines them."""
    sizes = fold_constant_entries(merge_mixed_list(expand.attrs["static_output_shape"], expand.operands[1:]))
    return [
        size if static_size is None else static_size
        for size, static_size in zip(sizes, expand.type.shape, strict=True)
    ]


def _find_prefix_length(fine: Shape, size: Extent, reserved_count: int) -> int | None:
    """Return how many leading dimensions of `fine` multiply to `size`, leaving at least `reserved_count`."""
    lengths = range(1, len(fine) - reserved_count + 1)
    return next((n for n in lengths if size and multiply_sizes(fine[:n]) == size), None)


def partition_dims(fine: Shape, coarse: Shape) -> list[int] | None:
    """Return how many dimensions of `fine` form each one of `coarse`, given equal element counts.

    Static sizes are matched from both ends. One dimension of `coarse` may remain, whose size is then implied.
    """
    left: list[int] = []
    right: list[int] = []
    while len(coarse) > 1:
        if length := _find_prefix_length(fine, coarse[0], len(coarse) - 1):
            left.append(length)
            fine, coarse = fine[length:], coarse[1:]
        elif length := _find_prefix_length(fine[::-1], coarse[-1], len(coarse) - 1):
            right.insert(0, length)
            fine, coarse = fine[:-length], coarse[:-1]
        else:
            return None
    if not coarse:
        return [] if multiply_sizes(fine) == 1 else None
    return [*left, len(fine), *right] if fine else None


def _get_dialect(type: Type) -> Dialect:
    return memref if type.kind == "memref" else tensor


def _try_cast(term: Term, type: Type, result_type: Type) -> Term | None:
    """Cast `term` from `type` to `result_type`. Return None if no cast accepts them."""
    if type == result_type:
        return term
    if not are_shapes_compatible(type, result_type) or type.annotation != result_type.annotation:
        return None
    if type.kind == "memref":
        source_layout, result_layout = type.strided, result_type.strided
        if not (
            source_layout
            and result_layout
            and are_extents_compatible(
                (source_layout.offset, *source_layout.strides), (result_layout.offset, *result_layout.strides)
            )
        ):
            return None
    return cast_if_needed(term, type, result_type)


def _has_default_layout(type: Type) -> bool:
    """Return whether the result type of a reshape of `type` follows from its shape alone."""
    return type.is_ranked and type.layout is None and (type.kind == "memref" or type.annotation is None)


def build_collapse_shape(source: Value, groups: Reassociation, result_type: Type) -> Term | None:
    """Build `collapse_shape(source)`, cast to `result_type`."""
    if len(groups) == source.type.rank:
        return _try_cast(source, source.type, result_type)
    if not _has_default_layout(source.type) or (not groups and multiply_sizes(source.type.shape) != 1):
        return None
    type = source.type.with_shape(
        multiply_sizes(select_extents(source.type.shape, group)) for group in groups
    )
    term = _get_dialect(type).collapse_shape(
        source, reassociation=[list(group) for group in groups], type=type
    )
    return _try_cast(term, type, result_type)


def build_expand_shape(
    source: Value, groups: Reassociation, sizes: Sequence[Term], result_type: Type
) -> Term | None:
    """Build `expand_shape(source)` to `sizes`, cast to `result_type`."""
    if len(sizes) == source.type.rank:
        return _try_cast(source, source.type, result_type)
    if not _has_default_layout(source.type):
        return None
    sizes = list(sizes)
    for source_size, group in zip(source.type.shape, groups, strict=True):
        # A static dimension must split into static ones, and a dynamic one must not.
        dynamic_dims = [position for position in group if not isinstance(sizes[position], int)]
        static_product = math.prod(
            size for size in select_extents(to_extents(sizes), group) if size is not None
        )
        if (
            source_size is not None
            and len(dynamic_dims) == 1
            and static_product
            and source_size % static_product == 0
        ):
            sizes[dynamic_dims[0]] = source_size // static_product
        if multiply_sizes(select_extents(to_extents(sizes), group)) != source_size:
            return None
    type = source.type.with_shape(to_extents(sizes))
    static, dynamic = split_mixed_list(sizes)
    reassociation = [list(group) for group in groups]
    term = _get_dialect(type).expand_shape(
        source, *dynamic, reassociation=reassociation, static_output_shape=static, type=type
    )
    return _try_cast(term, type, result_type)


def build_reassociative_reshape(
    source: Value, sizes: Sequence[Term], result_type: Type, segments: Sequence[tuple[int, int]] = ()
) -> Term | None:
    """Reshape `source` to `sizes` with at most one expand_shape or collapse_shape.

    Each of `segments` is a count of source dimensions and of result dimensions with equal element counts.
    """
    old, new = source.type.shape, to_extents(sizes)
    is_collapse = len(old) >= len(new)
    fine, coarse = (old, new) if is_collapse else (new, old)
    pairs = [pair if is_collapse else pair[::-1] for pair in segments]
    segment_dims = zip(
        make_consecutive_groups([a for a, _ in pairs]),
        make_consecutive_groups([b for _, b in pairs]),
        strict=True,
    )
    partitions = [partition_dims(select_extents(fine, a), select_extents(coarse, b)) for a, b in segment_dims]
    lengths = (
        [n for part in partitions for n in part or ()]
        if partitions and None not in partitions
        else partition_dims(fine, coarse)
    )
    if lengths is None:
        return None
    groups = make_consecutive_groups(lengths)
    return (
        build_collapse_shape(source, groups, result_type)
        if is_collapse
        else build_expand_shape(source, groups, sizes, result_type)
    )
