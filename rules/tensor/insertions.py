"""insert_slice and parallel_insert_slice."""

from dataclasses import replace

from eggfold.engine import ANY, Editor, Op, Replacement, Value, refine, restructure, variables
from eggfold.rules.analysis.slices import Slice, merge_mixed_list
from eggfold.rules.analysis.tensors import (
    are_scalars_equal,
    build_dim_size,
    cast_if_needed,
    get_invariant_yield,
    get_splat_scalar,
    has_negative_padding,
    is_size_erasing_cast,
)
from eggfold.rules.analysis.windows import (
    are_slices_disjoint,
    are_slices_equal,
    can_insert,
    compose_insertion_slices,
    covers_tensor,
    refine_insertion_slice,
)
from eggfold.rules.dialects import scf, tensor

RULE_SET = "folds"

t, x, inner, rest = variables("t x inner rest")

MAX_SCANNED_INSERTIONS = 16
"""The maximum number of earlier insertions that a rule skips, which bounds its work."""


def _rebuild_insertion(root: Value, source: Value, window: Slice | None, destination: Value) -> Replacement:
    """Rebuild `root` with `source`, `window` and `destination`, or return None if that would not verify."""
    if window is None or not can_insert(source.type, window, destination.type):
        return None
    return cast_if_needed(
        root.rebuild(source, destination, *window.operands, type=destination.type, **window.attrs),
        destination.type,
        root.type,
    )


@refine(tensor.insert_slice(x, t, *ANY), eager=True)
def tensor_insert_all_or_nothing(x: Value, t: Value, root: Value) -> Replacement:
    """An insertion over a whole tensor is its source; one that changes no element is its destination."""
    if 0 in x.type.shape or are_scalars_equal(get_splat_scalar(x), get_splat_scalar(t)):
        return t
    is_compatible = x.type.rank == t.type.rank and x.type.annotation == t.type.annotation
    return (
        cast_if_needed(x, x.type, t.type) if is_compatible and covers_tensor(Slice.from_op(root), t) else None
    )


@refine(tensor.insert_slice(x, t, ANY, *ANY), eager=True)
def tensor_insert_static(x: Value, t: Value, root: Value) -> Replacement:
    """Constant offsets and strides become attributes. A size does so only once the source's type has it."""
    window = Slice.from_op(root)
    static = replace(window.fold_constants(), sizes=window.sizes)
    return None if static == window else _rebuild_insertion(root, x, static, t)


@refine(tensor.insert_slice(inner @ tensor.cast(x), t, *ANY), eager=True)
def tensor_insert_of_cast(x: Value, t: Value, inner: Value, root: Value) -> Replacement:
    """An insertion absorbs a cast of its source that only erases static sizes."""
    return (
        _rebuild_insertion(root, x, refine_insertion_slice(Slice.from_op(root), x.type), t)
        if is_size_erasing_cast(x.type, inner.type)
        else None
    )


@refine(tensor.insert_slice(x, inner @ tensor.cast(t), *ANY), eager=True)
def tensor_insert_slice_into_cast(x: Value, t: Value, inner: Value, root: Value) -> Replacement:
    """A cast of the destination that only erases static sizes moves after the insertion."""
    return (
        _rebuild_insertion(root, x, Slice.from_op(root), t)
        if is_size_erasing_cast(t.type, inner.type)
        else None
    )


@refine(tensor.insert_slice(inner, t, *ANY))
def tensor_insert_of_own_slice(t: Value, inner: Value, root: Value) -> Replacement:
    """insert_slice(extract_slice(t, s), t, s) = t."""
    if inner.op not in tensor.extract_slice or inner.operands[0] != t:
        return None
    return t if are_slices_equal(Slice.from_op(inner), Slice.from_op(root)) else None


@refine(tensor.insert_slice(x, inner, *rest), eager=True)
def tensor_insert_over_slice(x: Value, inner: Value, rest: list[Value], root: Value) -> Replacement:
    """The later of two insertions at the same slice overwrites the earlier."""
    if inner.op not in tensor.insert_slice:
        return None
    t = inner.operands[1]
    return root.rebuild(x, t, *rest) if are_slices_equal(Slice.from_op(inner), Slice.from_op(root)) else None


@refine(tensor.insert_slice(inner, t, *ANY), eager=True)
def tensor_insert_of_insert(t: Value, inner: Value, root: Value) -> Replacement:
    """An intermediate tensor that is completely overwritten and then inserted is bypassed."""
    if inner.op not in tensor.insert_slice:
        return None
    x = inner.operands[0]
    return _rebuild_insertion(root, x, compose_insertion_slices(Slice.from_op(inner), Slice.from_op(root)), t)


@restructure(scf["forall.in_parallel"]())
def tensor_parallel_insertions(op: Op, editor: Editor) -> None:
    """A parallel insertion absorbs a size-erasing cast, and bypasses a completely overwritten tensor."""
    for insertion in list(op.body):
        producer = insertion.operands[0].definer if insertion.name in tensor.parallel_insert_slice else None
        if producer is None or producer.name not in tensor("cast insert_slice"):
            continue
        source, destination = producer.operands[0], insertion.operands[1]
        if producer.name in tensor.insert_slice:
            window = compose_insertion_slices(Slice.from_op(producer), Slice.from_op(insertion))
        else:
            only_erases_sizes = is_size_erasing_cast(source.type, producer.results[0].type)
            window = (
                refine_insertion_slice(Slice.from_op(insertion), source.type) if only_erases_sizes else None
            )
        if window and can_insert(source.type, window, destination.type):
            editor.rebuild(insertion, [source, destination, *window.operands], **window.attrs)


@refine(tensor.insert_slice(inner, t, *ANY))
def tensor_insert_of_pad(t: Value, inner: Value, root: Value) -> Replacement:
    """The pad of an inserted tensor is dropped if the destination already contains the padding value."""
    if inner.op not in tensor.pad:
        return None
    x = inner.operands[0]
    window, base = Slice.from_op(root), t
    for _ in range(MAX_SCANNED_INSERTIONS):
        if base.op in tensor.insert_slice and are_slices_disjoint(Slice.from_op(base), window):
            base = base.operands[1]
    low = merge_mixed_list(inner.attrs["static_low"], inner.groups[1])
    if (
        "nofold" in inner.attrs
        or has_negative_padding(inner)
        or not are_scalars_equal(get_invariant_yield(inner), get_splat_scalar(base))
    ):
        return None
    if not all(isinstance(stride, int) and stride for stride in window.fold_constants().strides):
        return None  # With a stride of zero, the padding overwrites the data.
    offsets = tuple(offset.to_mixed_entry() for offset in window.map_to_source(low))
    sizes = tuple(window.expand_to_source_rank([build_dim_size(x, k) for k in range(x.type.rank)], 1))
    return _rebuild_insertion(root, x, replace(window, offsets=offsets, sizes=sizes), t)
