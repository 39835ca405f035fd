"""The offsets, sizes and strides of memref.subview, tensor.extract_slice and tensor.insert_slice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from eggfold.engine import DYNAMIC, INDEX, Extent, Op, Ssa, Strided, Type, Value
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.dialects import arith

type MixedEntry = Any
"""An entry of a mixed list: a static int, or a dynamic value or term."""

_STATIC_ATTRIBUTES = ("static_offsets", "static_sizes", "static_strides")


def merge_mixed_list(static: Iterable[int], dynamic: Iterable[MixedEntry]) -> list[MixedEntry]:
    """Merge a `static` array and the `dynamic` operands for its `DYNAMIC` entries into a mixed list."""
    operands = iter(dynamic)
    return [next(operands) if entry == DYNAMIC else entry for entry in static]


def split_mixed_list(entries: Sequence[MixedEntry]) -> tuple[tuple[int, ...], list[MixedEntry]]:
    """Split a mixed list into its static array and its dynamic operands."""
    static = tuple(entry if isinstance(entry, int) else DYNAMIC for entry in entries)
    return static, [entry for entry in entries if not isinstance(entry, int)]


def get_static_value(entry: MixedEntry) -> int | None:
    """Return the integer value of `entry` if it is static or a constant, and None otherwise."""
    return entry if isinstance(entry, int) else entry.integer if isinstance(entry, Value | Ssa) else None


def fold_constant_entries(entries: Iterable[MixedEntry], minimum: int = 0) -> tuple[MixedEntry, ...]:
    """Fold constant `entries` to ints. One below `minimum` would not verify, so it stays an operand."""
    return tuple(entry if (n := get_static_value(entry)) is None or n < minimum else n for entry in entries)


def to_extents(entries: Iterable[MixedEntry]) -> tuple[Extent, ...]:
    """Convert `entries` to the extents of a type: None for each dynamic entry."""
    return tuple(entry if isinstance(entry, int) else None for entry in entries)


def multiply_extents(a: Extent, b: Extent) -> Extent:
    """Return `a * b` as MLIR's type inference computes it: zero times a dynamic extent is zero."""
    return 0 if 0 in (a, b) else None if a is None or b is None else a * b


def _multiply_add(a: MixedEntry, b: MixedEntry, addend: MixedEntry, is_bounded: bool) -> MixedEntry:
    """Build `a * b + addend`. An affine product is poison on overflow, so an unbounded one uses arith."""
    factors = {get_static_value(a), get_static_value(b)}
    if is_bounded or None not in factors or factors & {0, 1}:
        return (Index.from_value(addend) + Index.from_value(a) * Index.from_value(b)).to_mixed_entry()
    product = arith.muli(a, b, type=INDEX)
    return product if get_static_value(addend) == 0 else arith.addi(product, addend, type=INDEX)


def _find_kept_dims(reduced: Sequence[Any], full: Sequence[Any], sizes: Sequence[Extent]) -> list[int] | None:
    """Return the first positions at which `full` contains `reduced`, if all other positions have size 1."""
    kept: list[int] = []
    for position, item in enumerate(full):
        if len(kept) < len(reduced) and item == reduced[len(kept)]:
            kept.append(position)
        elif sizes[position] != 1:
            return None
    return kept if len(kept) == len(reduced) else None


@dataclass(frozen=True)
class Slice:
    """A window on a source, with an offset, a size and a stride for each of the source's dimensions.

    The slice's type has only the `kept` dimensions; the others have size 1. Where several dimensions of
    size 1 could be the dropped one, the choice does not change which elements an in-bounds access addresses.
    """

    offsets: tuple[MixedEntry, ...]
    sizes: tuple[MixedEntry, ...]
    strides: tuple[MixedEntry, ...]
    kept: tuple[int, ...]

    @staticmethod
    def from_op(op: Value | Op) -> Slice:
        """Return the slice of `op`, whose last three operand groups are offsets, sizes and strides."""
        groups: Sequence[Sequence[MixedEntry]] = op.groups
        offsets, sizes, strides = (
            tuple(merge_mixed_list(op.attrs[n], g))
            for n, g in zip(_STATIC_ATTRIBUTES, groups[-3:], strict=True)
        )
        full_rank = Slice(offsets, sizes, strides, tuple(range(len(sizes))))
        source = groups[0][0].type
        slice_type = (
            source if len(groups) == 5 else op.head.type
        )  # an insertion has a source and a destination
        if slice_type.rank == len(sizes):
            return full_rank
        shape, kept = to_extents(sizes), None
        if slice_type.strided and source.strided:
            steps = map(multiply_extents, source.strided.strides, to_extents(strides), strict=False)
            reduced = list(zip(slice_type.shape, slice_type.strided.strides, strict=True))
            kept = _find_kept_dims(reduced, list(zip(shape, steps, strict=True)), shape)
        return replace(full_rank, kept=tuple(kept or _find_kept_dims(slice_type.shape, shape, shape) or ()))

    @property
    def dropped(self) -> tuple[int, ...]:
        return tuple(d for d in range(len(self.sizes)) if d not in self.kept)

    @property
    def kept_sizes(self) -> list[MixedEntry]:
        return [self.sizes[d] for d in self.kept]

    @property
    def shape(self) -> tuple[Extent, ...]:
        """The shape of the slice's type."""
        return to_extents(self.kept_sizes)

    @property
    def has_unit_strides(self) -> bool:
        return all(get_static_value(stride) == 1 for stride in self.strides)

    @property
    def operands(self) -> list[list[MixedEntry]]:
        """The three groups of operands: `op.rebuild(source, *window.operands, **window.attrs)`."""
        return [split_mixed_list(entries)[1] for entries in (self.offsets, self.sizes, self.strides)]

    @property
    def attrs(self) -> dict[str, Any]:
        lists = (self.offsets, self.sizes, self.strides)
        return {
            name: split_mixed_list(entries)[0]
            for name, entries in zip(_STATIC_ATTRIBUTES, lists, strict=True)
        }

    def fold_constants(self) -> Slice:
        """Return the slice with constant operands as attributes. Check `is_in_bounds` before building it."""
        return Slice(
            fold_constant_entries(self.offsets),
            fold_constant_entries(self.sizes),
            fold_constant_entries(self.strides, DYNAMIC + 1),
            self.kept,
        )

    def is_in_bounds(self, shape: Sequence[Extent]) -> bool:
        """Return whether the verifier accepts the slice on `shape`: no static part is out of bounds."""
        lists = map(to_extents, (self.offsets, self.sizes, self.strides))
        for bound, offset, size, stride in zip(shape, *lists, strict=True):
            if offset is not None and (offset < 0 or (bound is not None and offset >= bound)):
                return False
            if bound is None or offset is None or size is None or stride is None:
                continue
            if not 0 <= offset + (size - 1) * stride < bound:
                return False
        return True

    def covers_shape(self, shape: Sequence[Extent]) -> bool:
        """Return whether the slice statically covers all of a source of `shape`, in order."""
        is_identity = self.has_unit_strides and all(get_static_value(offset) == 0 for offset in self.offsets)
        return is_identity and None not in shape and list(map(get_static_value, self.sizes)) == list(shape)

    def expand_to_source_rank(
        self, entries: Sequence[MixedEntry], fill_value: MixedEntry
    ) -> list[MixedEntry]:
        """Expand `entries` from one per kept dimension to one per source dimension, using `fill_value`."""
        entry_by_dim = dict(zip(self.kept, entries, strict=True))
        return [entry_by_dim.get(d, fill_value) for d in range(len(self.sizes))]

    def map_to_source(self, indices: Sequence[MixedEntry]) -> list[Index]:
        """Return the source indices of the slice's element at `indices`: `offset + index * stride`."""
        parts = zip(self.offsets, self.expand_to_source_rank(indices, 0), self.strides, strict=True)
        return [
            Index.from_value(offset) + Index.from_value(index) * Index.from_value(stride)
            for offset, index, stride in parts
        ]

    def compose_with(self, inner: Slice) -> Slice:
        """Return the slice `inner` of this slice, as a slice of the source."""
        sizes = self.expand_to_source_rank(inner.sizes, 1)
        inner_offsets, inner_strides = (
            self.expand_to_source_rank(inner.offsets, 0),
            self.expand_to_source_rank(inner.strides, 1),
        )
        offsets, strides = [], []
        for d, stride in enumerate(self.strides):
            # The bounds constrain the offset of `inner` only if it has one element, and the stride if two.
            size = get_static_value(sizes[d]) or 0
            offsets.append(_multiply_add(inner_offsets[d], stride, self.offsets[d], is_bounded=size > 0))
            strides.append(_multiply_add(inner_strides[d], stride, 0, is_bounded=size > 1))
        return Slice(tuple(offsets), tuple(sizes), tuple(strides), tuple(self.kept[d] for d in inner.kept))

    def infer_type(self, source: Type) -> Type:
        """Return the slice's type on `source`, which is a tensor or strided memref type."""
        layout = source.strided
        if layout is None:
            return source.with_shape(self.shape)
        offset_terms = [
            layout.offset,
            *map(multiply_extents, layout.strides, to_extents(self.offsets), strict=False),
        ]
        offset = None if None in offset_terms else sum(move or 0 for move in offset_terms)
        steps = list(map(multiply_extents, layout.strides, to_extents(self.strides), strict=False))
        return source.with_shape(self.shape).with_layout(Strided(tuple(steps[d] for d in self.kept), offset))
