"""The elements of a tensor or memref that a vector transfer accesses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from eggfold.engine import AffineMap, Call, Term, Type, Value
from eggfold.rules.analysis.aliasing import Footprint, convert_to_index
from eggfold.rules.dialects import vector
from eggfold.rules.vector.axes import get_axis_extent

MAX_SCANNED_WRITES = 16
"""The maximum number of earlier writes that are scanned, which keeps the work per transfer constant."""


@dataclass(frozen=True)
class Transfer:
    """A transfer_read or a transfer_write, with named operands."""

    op: Value
    base: Value
    indices: list[Value]
    value_operand: Value  # the padding of a read, or the vector of a write
    mask: list[Value]
    type: Type  # of the vector

    @staticmethod
    def from_op(op: Value) -> Transfer:
        if op.op in vector.transfer_read:
            [base], indices, [padding], mask = op.groups
            return Transfer(op, base, indices, padding, mask, op.type)
        [value], [base], indices, mask = op.groups
        return Transfer(op, base, indices, value, mask, value.type)

    @property
    def is_read(self) -> bool:
        return self.op.op in vector.transfer_read

    @property
    def dimensions(self) -> tuple[int | None, ...]:
        """For each axis of the vector, the dimension of `base` that it indexes; None for a broadcast axis."""
        permutation: AffineMap = self.op.attrs["permutation_map"]
        return permutation.positions

    @property
    def in_bounds(self) -> list[bool]:
        return list(self.op.attrs["in_bounds"])

    @property
    def has_scalar_elements(self) -> bool:
        """Whether the elements of `base` are single lanes rather than vectors."""
        return self.base.type.element == self.type.element

    @property
    def extents(self) -> list[tuple[int, bool]]:
        """For each dimension of `base`, the number of accessed elements and whether vscale multiplies it."""
        extent_by_dimension = {
            dimension: get_axis_extent(self.type, axis) for axis, dimension in enumerate(self.dimensions)
        }
        return [extent_by_dimension.get(dimension, (1, False)) for dimension in range(len(self.indices))]

    @property
    def covers_base(self) -> bool:
        """Whether the transfer accesses exactly the elements of `base`."""
        base_extents = [(size, False) for size in self.base.type.shape]
        is_at_origin = all(index.integer == 0 for index in self.indices)
        return self.has_scalar_elements and not self.mask and is_at_origin and self.extents == base_extents

    def has_same_bounds(self, other: Transfer) -> bool:
        """Return whether this transfer and `other` span the same elements, ignoring masks."""
        is_comparable = self.has_scalar_elements and other.has_scalar_elements
        return is_comparable and self.indices == other.indices and self.extents == other.extents

    def has_same_lane_mapping(self, other: Transfer) -> bool:
        """Return whether each lane maps to the same element in this transfer and in `other`."""
        return (self.indices, self.type, self.dimensions) == (other.indices, other.type, other.dimensions)

    @property
    def footprint(self) -> Footprint:
        """The elements that the transfer may access under any mask."""
        extents = [
            inf if is_scalable or not self.has_scalar_elements else size for size, is_scalable in self.extents
        ]
        return Footprint(self.base, list(map(convert_to_index, self.indices)), extents)

    def may_overlap(self, write: Transfer) -> bool:
        """Return whether this transfer may overlap `write`, an earlier write that updates the same base."""
        return self.footprint.may_overlap(replace(write.footprint, buffer=self.base))

    def iter_earlier_writes(self) -> Iterator[Transfer]:
        """Yield the consecutive transfer_write ops that produced the contents of `base`, latest first."""
        current = self
        for _ in range(MAX_SCANNED_WRITES):
            is_tensor = self.base.type.kind == "tensor"
            previous = current.base if is_tensor else current.op.after
            if previous.op not in vector.transfer_write:
                return
            current = Transfer.from_op(previous)
            if not is_tensor and current.base != self.base:
                return
            yield current

    def rebuild_op(self, base: Term | None = None, *, unmasked: bool = False, **changes: Any) -> Call:
        """Rebuild the transfer with another `base`, other `indices`, no mask or other attributes."""
        base, mask = self.base if base is None else base, [] if unmasked else self.mask
        indices = list(changes.pop("indices", self.indices))
        if self.is_read:
            return self.op.rebuild(base, indices, self.value_operand, mask, **changes)
        return self.op.rebuild(self.value_operand, base, indices, mask, **changes)
