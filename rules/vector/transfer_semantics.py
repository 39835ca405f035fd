"""The semantics of vector reads and writes. A masked-off lane accesses no memory."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from eggfold.engine import (
    Integer,
    OpContext,
    Point,
    ResultTypeMismatch,
    Shaped,
    Unsupported,
    iterate_indices,
    whole_meaning,
)
from eggfold.rules.dialects import vector
from eggfold.rules.generic.alignment import check_alignment
from eggfold.rules.generic.container_semantics import Container, load_element, store_element, write_container
from eggfold.rules.vector.semantics import get_enclosing_mask


def _compute_lane_position(
    op: OpContext, base: Container, indices: Sequence[Integer], lane: Sequence[Any]
) -> Point:
    """Return the position of `lane` in `base`. The vector's axes map to the trailing dimensions of `base`."""
    lane_offsets = ([0] * len(indices) + list(lane))[len(lane) :]
    op.require(not any(lane[: max(len(lane) - len(indices), 0)]), "the vector has too many dimensions")
    return op.resolve_indices(
        [index + step for index, step in zip(indices, lane_offsets, strict=True)], base.shape
    )


def load_vector(op: OpContext, base: Container, *indices: Integer) -> Any:
    if op.head.operand_types[0].element.is_shaped:
        return load_element(op, base, *indices)
    check_alignment(op, base, indices)
    return Shaped.build(op.shape, lambda at: base[_compute_lane_position(op, base, indices, at)])


def store_vector(op: OpContext, v: Shaped, base: Container, *indices: Integer) -> None:
    if op.head.operand_types[1].element.is_shaped:
        store_element(op, v, base, *indices)
    else:
        check_alignment(op, base, indices)
        write_container(
            base, ((_compute_lane_position(op, base, indices, at), lane) for at, lane in v.items())
        )


SEMANTICS = [whole_meaning(vector.load)(load_vector), whole_meaning(vector.store)(store_vector)]


def _iter_enabled_lanes(op: OpContext, operands: Sequence[Any]) -> Iterator[tuple[Point, Point]]:
    """Yield each lane that the mask enables, with its position in the base."""
    base, *indices, mask, value = operands
    if mask.shape != value.shape:
        raise ResultTypeMismatch(f"the mask of {op.name} does not have the shape of its vector")
    offsets = indices.pop() if op.name in vector("gather scatter") else None
    if offsets is None:
        check_alignment(op, base, indices)
    lanes = (at for at, bit in mask.items() if op.decide(bit))
    for count, at in enumerate(lanes):
        if offsets is None:
            yield at, _compute_lane_position(op, base, indices, [count] if op.name in _COMPRESSED_OPS else at)
            continue
        last = indices[-1] + offsets[at].sext(op.target.index_width)
        if len(indices) > 1 and not op.decide(last.ult(base.shape[-1])):
            raise Unsupported("an offset outside the last dimension, which some lowerings allow")
        check_alignment(op, base, [*indices[:-1], last])
        yield at, op.resolve_indices([*indices[:-1], last], base.shape)


_COMPRESSED_OPS = vector("expandload compressstore")


@whole_meaning(vector("maskedload expandload gather"))
def read_masked_lanes(op: OpContext, *operands: Any) -> Any:
    return operands[-1].updated(
        (at, operands[0][position]) for at, position in _iter_enabled_lanes(op, operands)
    )


@whole_meaning(vector("maskedstore compressstore scatter"))
def write_masked_lanes(op: OpContext, *operands: Any) -> Shaped | None:
    updates = [(position, operands[-1][at]) for at, position in _iter_enabled_lanes(op, operands)]
    op.doubt(len({position for position, _ in updates}) < len(updates))
    return write_container(operands[0], updates)


def _iter_transferred_lanes(
    op: OpContext, base: Container, indices: Sequence[Integer], shape: Point, masks: Sequence[Shaped]
) -> Iterator[tuple[Point, Point]]:
    """Yield each lane that is enabled and before the end of `base`, with its position in `base`.

    The mask has one axis for each dimension of `base` that the transfer indexes, in the order of `base`.
    """
    dims = op.attrs["permutation_map"].positions
    indexed_dims = sorted(d for d in dims if d is not None)
    checked_dims = [
        d
        for d, is_in_bounds in zip(dims, op.attrs["in_bounds"], strict=True)
        if d is not None and not is_in_bounds
    ]
    mask = masks[0] if masks else get_enclosing_mask(op)
    for at in iterate_indices(shape):
        lane_offsets = dict(zip(dims, at, strict=True))
        if mask and not op.decide(mask[[lane_offsets[d] for d in indexed_dims] or [0] * len(mask.shape)]):
            continue
        if all(op.decide(indices[d] < base.shape[d] - lane_offsets[d]) for d in checked_dims):
            yield (
                at,
                op.resolve_indices(
                    [index + lane_offsets.get(d, 0) for d, index in enumerate(indices)], base.shape
                ),
            )


@whole_meaning(vector.transfer_read)
def transfer_read(op: OpContext, *operands: Any) -> Shaped:
    (base,), indices, (padding,), masks = op.head.group_operands(operands)
    if isinstance(padding, Shaped):
        outer = op.shape[: -len(padding.shape)]
        rows = Shaped.filled(outer, padding).updated(
            (at, base[position]) for at, position in _iter_transferred_lanes(op, base, indices, outer, masks)
        )
        return Shaped(op.shape, (lane for row in rows.lanes for lane in row.lanes))
    lanes = _iter_transferred_lanes(op, base, indices, op.shape, masks)
    return Shaped.filled(op.shape, padding).updated((at, base[position]) for at, position in lanes)


@whole_meaning(vector.transfer_write)
def transfer_write(op: OpContext, *operands: Any) -> Shaped | None:
    (v,), (base,), indices, masks = op.head.group_operands(operands)
    if (element := op.head.operand_types[1].element).is_shaped:
        inner, outer = op.target.get_static_shape(element), v.shape[: -element.rank]
        size = math.prod(inner)
        v = Shaped(outer, (Shaped(inner, v.lanes[i : i + size]) for i in range(0, len(v.lanes), size)))
    return write_container(
        base,
        ((position, v[at]) for at, position in _iter_transferred_lanes(op, base, indices, v.shape, masks)),
    )
