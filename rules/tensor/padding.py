"""pad and concat, which embed a tensor in a larger one."""

from collections.abc import Sequence
from dataclasses import replace

from eggfold.engine import ANY, Replacement, Term, Type, Value, refine, variables
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.analysis.slices import (
    MixedEntry,
    Slice,
    fold_constant_entries,
    get_static_value,
    merge_mixed_list,
    split_mixed_list,
    to_extents,
)
from eggfold.rules.analysis.tensors import (
    are_extents_compatible,
    are_scalars_equal,
    build_dim_size,
    build_empty_tensor,
    cast_if_needed,
    get_invariant_yield,
    has_negative_padding,
    is_size_erasing_cast,
    is_size_of,
    merge_extents,
)
from eggfold.rules.analysis.windows import build_extract_slice
from eggfold.rules.dialects import linalg, tensor

RULE_SET = "folds"

t, x, inner, middle, before, after, parts = variables("t x inner middle before after parts")

MAX_CONCAT_OPERANDS = 8
"""The maximum operand count of a flattened concat. Longer chains have too many partial flattenings."""

PadAmounts = list[Sequence[MixedEntry]]
"""The low and the high padding of each dimension."""


def _get_pad_amounts(pad: Value) -> PadAmounts:
    names = ("static_low", "static_high")
    return [
        fold_constant_entries(merge_mixed_list(pad.attrs[name], group))
        for name, group in zip(names, pad.groups[1:], strict=True)
    ]


def _rebuild_pad(pad: Value, source: Term, type: Type, amounts: PadAmounts, target_type: Type) -> Replacement:
    """Rebuild `pad` with `amounts` around `source`, of type `type`, and cast it to `target_type`."""
    sums = [
        None if None in sizes else sum(filter(None, sizes))
        for sizes in zip(type.shape, *map(to_extents, amounts), strict=True)
    ]
    if not are_extents_compatible(sums, target_type.shape):
        return None
    (static_low, low), (static_high, high) = map(split_mixed_list, amounts)
    result = target_type.with_shape(merge_extents(sums, target_type.shape))
    return cast_if_needed(
        pad.rebuild(source, low, high, static_low=static_low, static_high=static_high, type=result),
        result,
        target_type,
    )


def _merge_pad_amounts(first: Value, second: Value) -> PadAmounts | None:
    """Return the summed amounts of two pads, if they have the same padding value and `first` is foldable."""
    if "nofold" in first.attrs or has_negative_padding(first) or has_negative_padding(second):
        return None
    sides = zip(_get_pad_amounts(first), _get_pad_amounts(second), strict=True)
    sums: PadAmounts = [
        [(Index.from_value(a) + b).to_mixed_entry() for a, b in zip(*side, strict=True)] for side in sides
    ]
    return sums if are_scalars_equal(get_invariant_yield(first), get_invariant_yield(second)) else None


@refine(tensor.pad(t, *ANY), eager=True)
def tensor_pad_nothing(t: Value, root: Value) -> Replacement:
    """A pad that adds no elements, according to its amounts or types, is its source, unless it is nofold."""
    sizes = zip(t.type.shape, root.type.shape, *_get_pad_amounts(root), strict=True)
    is_identity = all(low == high == 0 or (old == new and old is not None) for old, new, low, high in sizes)
    is_foldable = (
        "nofold" not in root.attrs
        and not has_negative_padding(root)
        and t.type.annotation == root.type.annotation
    )
    return (
        cast_if_needed(t, t.type, root.type)
        if is_identity and is_foldable and are_extents_compatible(t.type.shape, root.type.shape)
        else None
    )


@refine(tensor.pad(t, ANY, *ANY), eager=True)
def tensor_pad_static(t: Value, root: Value) -> Replacement:
    """Constant amounts become attributes."""
    has_constant_amount = any(amount.constant for amount in root.operands[1:]) and not has_negative_padding(
        root
    )
    return (
        None if not has_constant_amount else _rebuild_pad(root, t, t.type, _get_pad_amounts(root), root.type)
    )


@refine(tensor.pad(inner @ tensor.cast(t), *ANY), eager=True)
def tensor_pad_of_cast(t: Value, inner: Value, root: Value) -> Replacement:
    """A pad absorbs a cast that only erases static sizes."""
    is_absorbed = is_size_erasing_cast(t.type, inner.type) and not has_negative_padding(root)
    return _rebuild_pad(root, t, t.type, _get_pad_amounts(root), root.type) if is_absorbed else None


@refine(tensor.cast(inner @ tensor.pad(t, *ANY)))
def tensor_cast_of_pad(t: Value, inner: Value, root: Value) -> Replacement:
    """The sizes that a cast asserts move into the pad that it casts."""
    is_absorbed = is_size_erasing_cast(root.type, inner.type) and not has_negative_padding(inner)
    return _rebuild_pad(inner, t, t.type, _get_pad_amounts(inner), root.type) if is_absorbed else None


@refine(tensor.pad(inner, *ANY), eager=True)
def tensor_pad_of_pad(inner: Value, root: Value) -> Replacement:
    """Two pads with the same padding value merge, and their amounts add up."""
    if inner.op not in tensor.pad:
        return None
    t = inner.operands[0]
    amounts = _merge_pad_amounts(inner, root)
    return _rebuild_pad(root, t, t.type, amounts, root.type) if amounts else None


@refine(tensor.pad(middle, *ANY))
def tensor_pad_of_sliced_pad(middle: Value, root: Value) -> Replacement:
    """Two pads with the same padding value merge across a slice that covers the padded dimensions."""
    if middle.op not in tensor.extract_slice or (inner := middle.operands[0]).op not in tensor.pad:
        return None
    t, window = inner.operands[0], Slice.from_op(middle)
    amounts = None if window.dropped else _merge_pad_amounts(inner, root)
    padded = [k for k, sides in enumerate(zip(*_get_pad_amounts(inner), strict=True)) if sides != (0, 0)]
    if not amounts or not window.has_unit_strides:
        return None
    if not all(
        get_static_value(window.offsets[k]) == 0 and is_size_of(window.sizes[k], inner, k) for k in padded
    ):
        return None
    window = replace(
        window, sizes=tuple(build_dim_size(t, k) if k in padded else n for k, n in enumerate(window.sizes))
    )
    type = t.type.with_shape(window.fold_constants().shape)
    source = build_extract_slice(t, window, type)
    return source and _rebuild_pad(root, source, type, amounts, root.type)


@refine(tensor.pad(inner @ linalg.fill(x, t), *ANY))
def linalg_pad_of_fill(x: Value, t: Value, inner: Value, root: Value) -> Replacement:
    """pad(fill(x, t)) with the padding value x is a larger fill."""
    if (
        "nofold" in root.attrs
        or has_negative_padding(root)
        or not are_scalars_equal(get_invariant_yield(root), x)
    ):
        return None
    low, high = _get_pad_amounts(root)
    sums = [
        (Index.from_value(build_dim_size(t, k)) + low[k] + high[k]).to_mixed_entry()
        for k in range(t.type.rank)
    ]
    sizes = [total if size is None else size for size, total in zip(root.type.shape, sums, strict=True)]
    type = root.type.with_shape(to_extents(sizes))
    return cast_if_needed(inner.rebuild(x, build_empty_tensor(sizes, type), type=type), type, root.type)


def _rebuild_concat(root: Value, parts: Sequence[Value]) -> Replacement:
    """Concatenate `parts` along the dimension of `root`, and cast the result to the type of `root`."""
    axis, shape = root.attrs["dim"], []
    for k, sizes in enumerate(zip(*(part.type.shape for part in parts), strict=True)):
        static = [size for size in sizes if size is not None]
        candidate_sizes = {None if None in sizes else sum(static)} if k == axis else set(static)
        shape.append((candidate_sizes | {root.type.shape[k]}) - {None})
    if any(len(candidate_sizes) > 1 for candidate_sizes in shape):
        return None
    type = root.type.with_shape(next(iter(candidate_sizes), None) for candidate_sizes in shape)
    return cast_if_needed(root.rebuild(*parts, type=type), type, root.type)


@refine(tensor.concat(t), eager=True)
def tensor_concat_of_one(t: Value, root: Value) -> Replacement:
    """concat(t) = t."""
    return cast_if_needed(t, t.type, root.type) if t.type.annotation == root.type.annotation else None


@refine(tensor.concat(*parts), eager=True)
def tensor_concat_of_nothing(parts: list[Value], root: Value) -> Replacement:
    """An operand of size zero in the concatenated dimension is dropped."""
    nonempty_parts = [part for part in parts if part.type.shape[root.attrs["dim"]] != 0]
    return _rebuild_concat(root, nonempty_parts) if 0 < len(nonempty_parts) < len(parts) else None


@refine(tensor.concat(*before, inner @ tensor.cast(t), *after), eager=True)
def tensor_concat_of_cast(
    before: list[Value], t: Value, inner: Value, after: list[Value], root: Value
) -> Replacement:
    """A concatenation absorbs a cast that only erases static sizes."""
    return _rebuild_concat(root, [*before, t, *after]) if is_size_erasing_cast(t.type, inner.type) else None


@refine(tensor.concat(*before, inner @ tensor.concat(*parts), *after))
def tensor_concat_of_concat(
    before: list[Value], parts: list[Value], inner: Value, after: list[Value], root: Value
) -> Replacement:
    """Concatenation along one dimension is associative."""
    flattened = [*before, *parts, *after]
    return (
        _rebuild_concat(root, flattened)
        if inner.attrs["dim"] == root.attrs["dim"] and len(flattened) <= MAX_CONCAT_OPERANDS
        else None
    )
