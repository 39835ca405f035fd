"""The mapping from the indices of a memref view to its source, and the extent of accesses per dimension."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eggfold.engine import INDEX, Term, Type, Value
from eggfold.rules.analysis.buffers import has_unit_inner_stride
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.analysis.slices import Slice, get_static_value, merge_mixed_list, split_mixed_list
from eggfold.rules.dialects import affine, memref

VIEW_OPS = memref("subview expand_shape collapse_shape transpose cast")


class Axis(NamedTuple):
    """The source dimension along which a dimension of the view runs."""

    position: int
    has_unit_stride: bool = True  # a step of 1 in the view is a step of 1 in the source
    has_full_extent: bool = True  # the two dimensions begin and end at the same elements


@dataclass(frozen=True)
class ViewMapping:
    """An op in `VIEW_OPS`. Its methods read only that op's attributes and operands."""

    op: Value

    @property
    def source(self) -> Value:
        return self.op.operands[0]

    @property
    def has_indexable_source(self) -> bool:
        """Whether the view's elements can be indexed in the source."""
        return self.source.type.is_ranked and 0 not in self.source.type.shape

    @property
    def axes(self) -> list[Axis | None]:
        """The axis of each dimension, or None if it runs along no single dimension of the source."""
        op, shape = self.op, self.source.type.shape
        if op.op in memref.subview:
            window = Slice.from_op(op).fold_constants()
            steps, starts, sizes = window.strides, window.offsets, window.sizes
            return [
                Axis(d, steps[d] == 1, (starts[d], sizes[d], steps[d]) == (0, shape[d], 1))
                for d in window.kept
            ]
        if op.op in memref.expand_shape:
            axes: list[Axis | None] = [None] * op.type.rank
            for position, group in enumerate(op.attrs["reassociation"]):
                non_unit_dims = [d for d in group if op.type.shape[d] != 1] or group[-1:]
                axes[non_unit_dims[-1]] = Axis(position, has_full_extent=len(non_unit_dims) == 1)
            return axes
        if op.op in memref.collapse_shape:
            return [Axis(group[0]) if len(group) == 1 else None for group in self._get_collapsed_groups()]
        return [Axis(position) for position in self._get_permutation()]

    def preserves_trailing_dims(self, vector_type: Type) -> bool:
        """Return whether a vector in the view's trailing dimensions also lies in those of the source."""
        source = self.source.type
        if not has_unit_inner_stride(source):
            return False
        if vector_type == source.element:
            return True
        trailing_dims = zip(
            vector_type.shape[::-1], vector_type.scalable[::-1], self.axes[::-1], strict=False
        )
        return vector_type.rank <= source.rank and all(
            (size == 1 and not is_scalable)
            or (axis and axis.has_unit_stride and axis.position == source.rank - distance_from_end)
            for distance_from_end, (size, is_scalable, axis) in enumerate(trailing_dims, 1)
        )

    def _get_permutation(self) -> list[int]:
        permutation = self.op.attrs.get("permutation")
        return list(permutation.positions if permutation else range(self.op.type.rank))

    def _get_collapsed_groups(self) -> list[list[int]]:
        """Return the source dimensions of each collapsed dimension, omitting those of size 1."""
        shape = self.source.type.shape
        return [
            [d for d in group if shape[d] != 1] or [group[-1]] for group in self.op.attrs["reassociation"]
        ]

    def _build_source_size(self, position: int) -> Term:
        return self.source.type.shape[position] or memref.dim(self.source, position)

    def map_to_source(self, indices: Sequence[Index]) -> list[Index] | None:
        """Return the source indices for `indices`, or None if they need a division by a dynamic size."""
        op, shape = self.op, self.source.type.shape
        if op.op in memref.subview:
            return Slice.from_op(op).map_to_source(indices)
        source_indices = [Index.from_value(0)] * len(shape)
        if op.op in memref.expand_shape:
            sizes = merge_mixed_list(op.attrs["static_output_shape"], op.operands[1:])
            for position, group in enumerate(op.attrs["reassociation"]):
                for d in group:
                    if get_static_value(sizes[d]) != 1:
                        source_indices[position] = (
                            source_indices[position] * Index.from_value(sizes[d]) + indices[d]
                        )
        elif op.op in memref.collapse_shape:
            for index, (outer, *inner) in zip(indices, self._get_collapsed_groups(), strict=True):
                for d in reversed(inner):
                    if (size := shape[d]) is None:
                        return None
                    index, source_indices[d] = index // size, index % size
                source_indices[outer] = index
        else:
            for index, position in zip(indices, self._get_permutation(), strict=True):
                source_indices[position] = index
        return source_indices

    def build_source_indices(self, indices: Sequence[Value]) -> list[Term]:
        """Build the source indices for `indices`, as operand terms."""
        if self.op.op not in memref.collapse_shape:
            # An element of the view is in bounds of the source, so its indices there do not overflow.
            return [
                index.to_term(is_exact=True)
                for index in self.map_to_source([Index.from_value(i) for i in indices]) or ()
            ]
        source_indices: dict[int, Term] = {}
        for index, group in zip(indices, self._get_collapsed_groups(), strict=True):
            static, dynamic = split_mixed_list([self._build_source_size(d) for d in group[1:]])
            call = affine.delinearize_index(index, *dynamic, static_basis=static, type=[INDEX] * len(group))
            source_indices.update(zip(group, call.results(len(group)) if static else [index], strict=True))
        return [source_indices.get(d, 0) for d in range(self.source.type.rank)]
