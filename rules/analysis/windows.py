"""Comparison of tensor slices, and construction of slice ops that pass the verifier."""

from dataclasses import replace

from eggfold.engine import Term, Type, Value
from eggfold.rules.analysis.slices import MixedEntry, Slice, fold_constant_entries, get_static_value
from eggfold.rules.analysis.tensors import (
    are_extents_compatible,
    are_shapes_compatible,
    cast_if_needed,
    is_size_of,
)
from eggfold.rules.dialects import tensor


def are_slices_equal(first: Slice, second: Slice) -> bool:
    return replace(first.fold_constants(), kept=()) == replace(second.fold_constants(), kept=())


def _compute_index_range(offset: MixedEntry, size: MixedEntry, stride: MixedEntry) -> tuple[int, int] | None:
    start, count, step = get_static_value(offset), get_static_value(size), get_static_value(stride)
    if start is None or count is None or step is None or step <= 0:
        return None
    return start, start + (count - 1) * step


def are_slices_disjoint(first: Slice, second: Slice) -> bool:
    """Return whether one slice is known to end before the other starts in some dimension."""
    spans = [
        map(_compute_index_range, window.offsets, window.sizes, window.strides, strict=False)
        for window in (first, second)
    ]
    return any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in zip(*spans, strict=True))


def covers_tensor(window: Slice, source: Value) -> bool:
    """Return whether `window` is known to cover all of `source`, in order."""
    is_identity = window.has_unit_strides and all(get_static_value(offset) == 0 for offset in window.offsets)
    return is_identity and all(is_size_of(size, source, k) for k, size in enumerate(window.sizes))


def refine_slice_sizes(window: Slice, type: Type) -> Slice:
    """Return `window` with the static sizes of `type`, which has the rank of the slice's result."""
    sizes = zip(window.sizes, window.expand_to_source_rank(type.shape, None), strict=True)
    return replace(window, sizes=tuple(old if new is None else new for old, new in sizes))


def build_extract_slice(source: Value, window: Slice, result_type: Type) -> Term | None:
    """Build `extract_slice(source)` at `window`, cast to `result_type`."""
    window = window.fold_constants()
    type = result_type.with_shape(window.shape)
    if not window.is_in_bounds(source.type.shape) or not are_shapes_compatible(type, result_type):
        return None
    return cast_if_needed(
        tensor.extract_slice(source, *window.operands, type=type, **window.attrs), type, result_type
    )


def refine_insertion_slice(window: Slice, source: Type) -> Slice | None:
    """Refine an insertion's `window` for the more static type `source`. Return None if their sizes differ."""
    return (
        refine_slice_sizes(window, source)
        if are_extents_compatible(window.fold_constants().shape, source.shape)
        else None
    )


def compose_insertion_slices(first: Slice, second: Slice) -> Slice | None:
    """Compose two chained insertions into one slice, if `first` overwrites all that `second` inserts."""
    if not first.has_unit_strides or fold_constant_entries(first.sizes) != fold_constant_entries(
        second.kept_sizes
    ):
        return None
    kept = tuple(second.kept[k] for k in first.kept)
    return replace(second, sizes=tuple(second.expand_to_source_rank(first.sizes, 1)), kept=kept)


def can_insert(source: Type, window: Slice, destination: Type) -> bool:
    """Return whether inserting `source` into `destination` at `window` passes the verifier."""
    return window.shape == source.shape and window.is_in_bounds(destination.shape)
