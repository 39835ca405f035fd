"""Analyses of memrefs: the casts that their types allow, and bounded scans of the surrounding ops."""

from collections.abc import Iterator

from eggfold.engine import Extent, Op, Term, Type
from eggfold.rules.analysis.tensors import are_extents_compatible
from eggfold.rules.dialects import memref

MAX_SCAN_DISTANCE = 64
"""The maximum number of ops that a rule scans in a block, so that its cost does not grow with the program."""


def get_strided_metadata(type: Type) -> tuple[Extent, ...]:
    """Return the offset, sizes and strides, ordered as in extract_strided_metadata; empty if not strided."""
    layout = type.strided
    return (layout.offset, *type.shape, *layout.strides) if layout else ()


def is_castable(source: Type, target: Type) -> bool:
    """Return whether memref.cast accepts the types `source` and `target`."""
    if (source.element, source.annotation) != (target.element, target.annotation):
        return False
    if not (source.is_ranked and target.is_ranked):
        return source.is_ranked or target.is_ranked
    if source.rank != target.rank or not are_extents_compatible(source.shape, target.shape):
        return False
    is_strided = source.strided and target.strided
    return source.layout == target.layout or bool(
        is_strided and are_extents_compatible(get_strided_metadata(source), get_strided_metadata(target))
    )


def is_erasing_memref_cast(source: Type, target: Type) -> bool:
    """Return whether a cast between strided types adds no static information to that of `source`."""
    if not (source.strided and target.strided and is_castable(source, target)):
        return False
    if target.layout is None and source.layout is not None and None in get_strided_metadata(target):
        return False  # the identity layout ties strides to sizes, even where both are dynamic
    return all(
        b is None or a == b
        for a, b in zip(get_strided_metadata(source), get_strided_metadata(target), strict=True)
    )


def try_cast_memref(term: Term, source: Type, target: Type) -> Term | None:
    """Cast `term` from type `source` to type `target`. Return None if memref.cast does not accept them."""
    if source == target:
        return term
    return memref.cast(term, type=target) if is_castable(source, target) else None


def has_unit_inner_stride(type: Type) -> bool:
    """Return whether adjacent elements of the last dimension are known to be adjacent in memory."""
    return type.strided is not None and type.strided.strides[-1:] in ((), (1,))


def iter_following_ops(op: Op) -> Iterator[Op]:
    """Yield up to `MAX_SCAN_DISTANCE` ops that follow `op` in its block."""
    for _ in range(MAX_SCAN_DISTANCE):
        if op.next is None:
            return
        op = op.next
        yield op


def iter_preceding_ops(op: Op) -> Iterator[Op]:
    """Yield up to `MAX_SCAN_DISTANCE` ops that precede `op` in its block, nearest first."""
    for _ in range(MAX_SCAN_DISTANCE):
        if op.previous is None:
            return
        op = op.previous
        yield op
