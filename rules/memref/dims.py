"""The sizes, rank and strides of memrefs."""

from eggfold.engine import (
    ANY,
    INDEX,
    Editor,
    Effect,
    Op,
    Replacement,
    Value,
    constants,
    refine,
    restructure,
    rewrite,
    variables,
)
from eggfold.rules.analysis.buffers import get_strided_metadata, iter_following_ops
from eggfold.rules.analysis.slices import Slice, merge_mixed_list
from eggfold.rules.analysis.tensors import get_mixed_sizes
from eggfold.rules.dialects import arith, bufferization, memref, tensor

RULE_SET = "folds"

m, t, i, made, sizes, position = variables("m t i made sizes position")
axis = constants("axis")


def _get_dynamic_dimension(axis: Value, source: Value) -> int | None:
    """Return `axis` as an integer, if it is a constant dimension of `source` whose size is dynamic."""
    k = axis.integer
    return k if k is not None and 0 <= k < source.type.rank and source.type.shape[k] is None else None


def _is_valid_dim(m: Value, i: Value) -> bool:
    """Return whether dim(m, i) would verify."""
    return not m.type.is_ranked or 0 <= (i.integer or 0) < m.type.rank


@rewrite(memref.rank(m))
def memref_rank_of_ranked(m: Value) -> Replacement:
    """rank(m) is a constant if m is ranked."""
    return m.type.rank if m.type.is_ranked else None


memref_rank_of_cast = refine(memref.rank(memref.cast(m)), memref.rank(m), eager=True)


@rewrite(memref.dim(m, axis))
def memref_dim_static(m: Value, axis: Value) -> Replacement:
    """dim(m, k) is a constant if that size is static in m's type."""
    return m.type.shape[axis.integer or 0] if m.type.is_ranked and _is_valid_dim(m, axis) else None


_SHAPE_PRESERVING_OPS = memref("cast memory_space_cast assume_alignment") | bufferization.clone
memref_dim_of_alike = refine(
    memref.dim(_SHAPE_PRESERVING_OPS(m), i), memref.dim(m, i), when=_is_valid_dim, eager=True
)
dim_of_to_tensor = rewrite(tensor.dim(bufferization.to_tensor(m), i), memref.dim(m, i), eager=True)
dim_of_to_buffer = rewrite(memref.dim(bufferization.to_buffer(t), i), tensor.dim(t, i), eager=True)


@refine(memref.dim(made @ memref("alloc alloca")(*sizes), axis))
def memref_dim_of_alloc(made: Value, sizes: list[Value], axis: Value) -> Replacement:
    """dim(alloc(sizes), k) = sizes[k]."""
    k = _get_dynamic_dimension(axis, made)
    return None if k is None else get_mixed_sizes(made.type, sizes)[k]


@refine(memref.dim(made @ memref("view realloc")(*sizes), axis))
def memref_dim_of_resized(made: Value, sizes: list[Value], axis: Value) -> Replacement:
    """dim(view(m, shift, sizes), k) = sizes[k], and likewise for realloc: the sizes are the last operands."""
    k = _get_dynamic_dimension(axis, made)
    return None if k is None else get_mixed_sizes(made.type, sizes[-made.type.shape.count(None) :])[k]


@refine(memref.dim(made @ memref("subview reinterpret_cast")(*ANY), axis))
def memref_dim_of_window(made: Value, axis: Value) -> Replacement:
    """dim(subview(m, offsets, sizes, strides), k) = the k-th size that is not dropped."""
    k = _get_dynamic_dimension(axis, made)
    return None if k is None else Slice.from_op(made).kept_sizes[k]


@refine(memref.dim(made @ memref.expand_shape(ANY, *sizes), axis))
def memref_dim_of_expand(made: Value, sizes: list[Value], axis: Value) -> Replacement:
    """dim(expand_shape(m, sizes), k) = sizes[k]."""
    k = _get_dynamic_dimension(axis, made)
    return None if k is None else merge_mixed_list(made.attrs["static_output_shape"], sizes)[k]


@refine(memref.dim(made @ memref.collapse_shape(m), axis), eager=True)
def memref_dim_of_collapse(made: Value, m: Value, axis: Value) -> Replacement:
    """A dimension that is collapsed only with unit dimensions keeps its size."""
    k = _get_dynamic_dimension(axis, made)
    group = [] if k is None else [d for d in made.attrs["reassociation"][k] if m.type.shape[d] != 1]
    return memref.dim(m, group[0]) if len(group) == 1 else None


@refine(memref.dim(made @ memref.transpose(m), axis), eager=True)
def memref_dim_of_transpose(made: Value, m: Value, axis: Value) -> Replacement:
    """dim(transpose(m, p), k) = dim(m, p[k])."""
    k = _get_dynamic_dimension(axis, made)
    return None if k is None else memref.dim(m, made.attrs["permutation"].positions[k])


@restructure(memref.dim(memref.reshape(ANY, ANY), ANY))
def memref_dim_of_reshape(op: Op, editor: Editor) -> None:
    """dim(reshape(m, shape), i) = shape[i], loaded at the reshape."""
    reshape, i = op.operands[0].definer, op.operands[1]
    if not reshape or reshape.name not in memref.reshape:
        return
    shape, following_ops = reshape.operands[1], list(iter_following_ops(reshape))
    if op not in following_ops:
        return  # the load could be out of bounds in an execution that never reaches the dim
    for other in following_ops[: following_ops.index(op)]:
        if Effect.UNKNOWN in editor.effects(other) or (other is i.definer and i.integer is None):
            return
    i = i if i.integer is None else editor.build(i.integer, INDEX, reshape)
    loaded = editor.create(memref.load, [shape, i], [shape.type.element], reshape).results[0]
    editor.replace(op, loaded if loaded.type == INDEX else arith.index_cast(loaded))


@rewrite(memref.extract_strided_metadata(m).result(position))
def memref_metadata_static(m: Value, position: int) -> Replacement:
    """An offset, size or stride is a constant if it is static in the type."""
    return get_strided_metadata(m.type)[position - 1] if position and m.type.strided else None


@refine(memref.extract_strided_metadata(made @ memref.cast(m)), eager=True)
def memref_metadata_of_cast(root: Value, made: Value, m: Value) -> Replacement:
    """A cast preserves the metadata; entries that are static in its type become constants."""
    if not (m.type.strided and made.type.strided):
        return None
    source_metadata = root.rebuild(m).results(len(root.types))
    return [
        source_entry if static_entry is None else static_entry
        for static_entry, source_entry in zip(
            (None, *get_strided_metadata(made.type)), source_metadata, strict=True
        )
    ]


_SAME_BASE = memref("subview cast reinterpret_cast expand_shape collapse_shape transpose assume_alignment")
memref_pointer_of_view = refine(
    memref.extract_aligned_pointer_as_index(_SAME_BASE(m, *ANY)),
    memref.extract_aligned_pointer_as_index(m),
    eager=True,
)
