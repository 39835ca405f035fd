"""The semantics of the gpu ops that rules match."""

import re
from typing import Any

from eggfold.engine import (
    Integer,
    MemrefValue,
    OpContext,
    Shaped,
    Type,
    Unsupported,
    iterate_indices,
    whole_meaning,
)
from eggfold.rules.dialects import gpu


def compute_element_address(op: OpContext, view: MemrefValue, indices: Any) -> int:
    if view.element != view.buffer.element:
        raise Unsupported("a tile in a buffer of another type")
    return view.byte_shift + view.get_flat_index(op.resolve_indices(indices, view.shape))


def _compute_tile_addresses(op: OpContext, type: Type, view: MemrefValue, indices: Any) -> list[int]:
    """Return the addresses of a matrix's elements. `view` sets the start; rows are `leadDimension` apart."""
    rows, columns = map(int, re.findall(r"(\d+)x", type.text)[:2])
    if "transpose" in op.attrs:
        raise Unsupported("a transposed tile")
    start = compute_element_address(op, view, indices)
    return [
        start + row * op.attrs["leadDimension"] + column for row, column in iterate_indices((rows, columns))
    ]


@whole_meaning(gpu.subgroup_mma_load_matrix)
def load_matrix(op: OpContext, view: MemrefValue, *indices: Integer) -> Shaped:
    return Shaped.row(
        [view.buffer.load_element(address) for address in _compute_tile_addresses(op, op.type, view, indices)]
    )


@whole_meaning(gpu.subgroup_mma_store_matrix)
def store_matrix(op: OpContext, matrix: Shaped, view: MemrefValue, *indices: Integer) -> None:
    addresses = _compute_tile_addresses(op, op.head.operand_types[0], view, indices)
    if len(addresses) != len(matrix.lanes):
        raise Unsupported("a matrix that is defined externally")
    for address, element in zip(addresses, matrix.lanes, strict=True):
        view.buffer.store_element(address, element)
