"""Chains of casts and views, and constant operands that move into their types."""

from collections import Counter
from dataclasses import replace

from eggfold.engine import (
    ANY,
    AffineMap,
    Replacement,
    Strided,
    Type,
    Value,
    constants,
    refine,
    rewrite,
    variables,
)
from eggfold.rules.analysis.buffers import get_strided_metadata, is_erasing_memref_cast, try_cast_memref
from eggfold.rules.analysis.slices import (
    Slice,
    fold_constant_entries,
    get_static_value,
    merge_mixed_list,
    split_mixed_list,
    to_extents,
)
from eggfold.rules.analysis.tensors import are_shapes_compatible, get_mixed_sizes
from eggfold.rules.dialects import affine, memref, vector

RULE_SET = "folds"

m, n, inner, shift, sizes, rest, position = variables("m n inner shift sizes rest position")
c = constants("c")

_CASTS = memref("cast memory_space_cast")
memref_cast_to_same = rewrite(_CASTS(m), m, when=lambda m, root: m.type == root.type)


@refine(memref.cast(memref.cast(m)), eager=True)
def memref_cast_of_cast(m: Value, root: Value) -> Replacement:
    """cast(cast(m)) = cast(m), if that single cast is valid."""
    return try_cast_memref(m, m.type, root.type)


memref_space_cast_of_space_cast = refine(
    memref.memory_space_cast(memref.memory_space_cast(m)), memref.memory_space_cast(m), eager=True
)
memref_alignment_known = rewrite(
    memref.assume_alignment(inner @ memref.assume_alignment(m)),
    inner,
    when=lambda root, inner: root.attrs["alignment"] <= inner.attrs["alignment"],
)


def _matches_verifier_dropped_dims(window: Slice, source: Type) -> bool:
    """Return whether MLIR's verifier drops the same dimensions as `window`.

    Among unit dimensions with equal strides, it drops the first.
    """
    unreduced_type = replace(window, kept=tuple(range(source.rank))).infer_type(source)
    dims = list(
        zip(
            unreduced_type.shape, get_strided_metadata(unreduced_type)[1 + unreduced_type.rank :], strict=True
        )
    )
    remaining_dims = list(dims)
    for d in window.dropped:
        remaining_dims.remove(dims[d])
    return len(window.dropped) == unreduced_type.shape.count(1) or remaining_dims == [
        dims[d] for d in window.kept
    ]


def _can_infer_dropped_dims(window: Slice, source: Type) -> bool:
    """Return whether mlir-opt 22 can infer which unit dimensions `window` drops. If not, lowering crashes.

    It looks for the strides of `source` that the result lacks, and ignores that the subview scales them.
    """
    unit_dims = [d for d, size in enumerate(to_extents(window.sizes)) if size == 1]
    if len(unit_dims) == len(window.dropped):
        return True
    strides, result = get_strided_metadata(source)[1 + source.rank :], window.infer_type(source)
    missing_strides = Counter(strides)
    missing_strides.subtract(get_strided_metadata(result)[1 + result.rank :])
    candidates = Counter(strides[d] for d in unit_dims)
    return all(missing_strides[s] >= 0 for s in candidates) and (candidates & missing_strides).total() == len(
        window.dropped
    )


def _build_subview(source: Value, window: Slice, target_type: Type) -> Replacement:
    """Build a subview of `source`, cast to `target_type` if the inferred type is more static."""
    if not source.type.strided or 0 in source.type.shape or not window.is_in_bounds(source.type.shape):
        return None
    if not _matches_verifier_dropped_dims(window, source.type) or not _can_infer_dropped_dims(
        window, source.type
    ):
        return None
    type = window.infer_type(source.type)
    type = (
        target_type
        if get_strided_metadata(type) == get_strided_metadata(target_type) and target_type.layout is not None
        else type
    )
    return try_cast_memref(
        memref.subview(source, *window.operands, **window.attrs, type=type), type, target_type
    )


@refine(memref.subview(m, *ANY))
def subview_of_all(m: Value, root: Value) -> Replacement:
    """A subview that covers its whole source is that source."""
    return try_cast_memref(m, m.type, root.type) if Slice.from_op(root).covers_shape(m.type.shape) else None


@refine(memref.subview(m, *rest, c, *ANY), eager=True)
def subview_static_operands(m: Value, root: Value) -> Replacement:
    """Constant offsets, sizes and strides become attributes."""
    window = Slice.from_op(root)
    return (
        None if window.fold_constants() == window else _build_subview(m, window.fold_constants(), root.type)
    )


@refine(memref.subview(inner @ memref.cast(m), *ANY), eager=True)
def subview_of_cast(m: Value, inner: Value, root: Value) -> Replacement:
    """A cast that only erases static information moves after a subview."""
    return (
        _build_subview(m, Slice.from_op(root), root.type)
        if is_erasing_memref_cast(m.type, inner.type)
        else None
    )


@refine(memref.subview(inner @ memref.subview(m, *ANY), *ANY), eager=True)
def subview_of_subview(m: Value, inner: Value, root: Value) -> Replacement:
    """Nested subviews compose: offsets add, after scaling, and strides multiply."""
    return _build_subview(m, Slice.from_op(inner).compose_with(Slice.from_op(root)), root.type)


@refine(memref.transpose(m), eager=True)
def memref_transpose_identity(m: Value, root: Value) -> Replacement:
    """A transpose by the identity permutation is its source."""
    return try_cast_memref(m, m.type, root.type) if root.attrs["permutation"].is_identity else None


@rewrite(memref.transpose(inner @ memref.transpose(m)), eager=True)
def memref_transpose_of_transpose(m: Value, inner: Value, root: Value) -> Replacement:
    """transpose(transpose(m, p), q) = transpose(m, p after q)."""
    first, second = (op.attrs["permutation"].positions for op in (inner, root))
    return root.rebuild(m, permutation=AffineMap.projection(len(first), [first[d] for d in second]))


_SAME_BASE = memref("subview cast reinterpret_cast expand_shape collapse_shape transpose")


@refine(memref.reinterpret_cast(_SAME_BASE(m, *ANY), *rest), eager=True)
def reinterpret_of_view(m: Value, rest: list[Value], root: Value) -> Replacement:
    """A reinterpret_cast is relative to the start of the allocation, so it bypasses a view of its source."""
    return root.rebuild(m, *rest)


@refine(memref.reinterpret_cast(memref.extract_strided_metadata(m).result(0), *rest), eager=True)
def reinterpret_of_base(m: Value, rest: list[Value], root: Value) -> Replacement:
    """A buffer has the same allocation as its base."""
    return root.rebuild(m, *rest)


def _get_reinterpret_metadata(op: Value) -> list[int | Value]:
    """Return the offset, sizes and strides that the reinterpret_cast `op` specifies."""
    lists = zip(("static_offsets", "static_sizes", "static_strides"), op.groups[1:], strict=True)
    return [entry for name, operands in lists for entry in merge_mixed_list(op.attrs[name], operands)]


@refine(memref.reinterpret_cast(m, *ANY), eager=True)
def reinterpret_as_itself(m: Value, root: Value) -> Replacement:
    """A reinterpret_cast to the offset, sizes and strides of its source is that source."""

    def matches_source(entry: int | Value, position: int, static_value: int | None) -> bool:
        if isinstance(entry, int) or entry.integer is not None:
            return get_static_value(entry) == static_value
        return entry.op in memref.extract_strided_metadata and (entry.position, entry.operands) == (
            position,
            [m],
        )

    metadata, source_metadata = _get_reinterpret_metadata(root), get_strided_metadata(m.type)
    is_same = len(metadata) == len(source_metadata) and all(
        map(matches_source, metadata, range(1, len(source_metadata) + 1), source_metadata, strict=False)
    )
    return try_cast_memref(m, m.type, root.type) if is_same else None


@refine(memref.reinterpret_cast(m, *rest, c, *ANY), eager=True)
def reinterpret_static_operands(m: Value, root: Value) -> Replacement:
    """A constant offset, size or stride becomes an attribute."""
    metadata, rank = _get_reinterpret_metadata(root), root.type.rank
    offset, *entries = fold_constant_entries(metadata)
    if [offset, *entries] == metadata:
        return None
    window = Slice((offset,), tuple(entries[:rank]), tuple(entries[rank:]), tuple(range(rank)))
    type = root.type.with_shape(window.shape).with_layout(
        Strided(to_extents(window.strides), *to_extents([offset]))
    )
    type = root.type if get_strided_metadata(type) == get_strided_metadata(root.type) else type
    return try_cast_memref(root.rebuild(m, *window.operands, **window.attrs, type=type), type, root.type)


@refine(memref.extract_strided_metadata(inner @ memref.reinterpret_cast(*ANY)).result(position))
def memref_metadata_of_reinterpret(inner: Value, position: int) -> Replacement:
    """The offset, sizes and strides of a reinterpret_cast are those that it specifies."""
    return _get_reinterpret_metadata(inner)[position - 1] if position else None


memref_view_of_all = refine(memref.view(m, 0), m, when=lambda m, root: m.type == root.type)


@refine(memref.view(memref.cast(m), *rest), eager=True)
def memref_view_of_cast(m: Value, rest: list[Value], root: Value) -> Replacement:
    """A view bypasses a cast, if the cast's source has rank 1 and the identity layout."""
    return root.rebuild(m, *rest) if m.type.rank == 1 and m.type.layout is None else None


@refine(memref.view(m, shift, *rest, c, *ANY), eager=True)
def memref_view_static_sizes(m: Value, shift: Value, root: Value) -> Replacement:
    """Constant sizes move into the type."""
    sizes = fold_constant_entries(get_mixed_sizes(root.type, root.operands[2:]))
    type = root.type.with_shape(to_extents(sizes))
    static_view = root.rebuild(m, shift, *split_mixed_list(sizes)[1], type=type)
    return try_cast_memref(static_view, type, root.type) if type != root.type else None


memref_copy_to_itself = refine(memref.copy(m, m), [])
memref_copy_of_nothing = refine(memref.copy(m, n), [], when=lambda m, n: 0 in m.type.shape + n.type.shape)


def _copy_without_cast(m: Value, n: Value) -> Replacement:
    """A copy bypasses a cast, if both operands are ranked and have compatible shapes."""
    is_compatible = m.type.is_ranked and n.type.is_ranked and are_shapes_compatible(m.type, n.type)
    return memref.copy(m, n) if is_compatible else None


memref_copy_from_cast = refine(memref.copy(memref.cast(m), n), eager=True)(_copy_without_cast)
memref_copy_to_cast = refine(memref.copy(m, memref.cast(n)), eager=True)(_copy_without_cast)
_INDIRECT_ACCESS_OPS = memref("dma_start dma_wait") | affine("dma_start dma_wait") | vector("gather scatter")


@refine(_INDIRECT_ACCESS_OPS(*rest, inner @ memref.cast(m), *ANY), eager=True)
def indirect_access_of_cast(m: Value, inner: Value, root: Value) -> Replacement:
    """A DMA, gather or scatter bypasses a cast that only erases static information."""
    operands = [m if operand == inner else operand for operand in root.operands]
    return root.rebuild(*operands) if is_erasing_memref_cast(m.type, inner.type) else None


memref_dealloc_of_cast = refine(memref.dealloc(memref.cast(m)), memref.dealloc(m), eager=True)
