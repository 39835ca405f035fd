"""transfer_read and transfer_write, on both tensors and memrefs."""

from eggfold.engine import ANY, Constant, Replacement, Term, Value, refine, rewrite, variables
from eggfold.rules.dialects import arith, tensor, vector
from eggfold.rules.vector.axes import apply_axis_map_in_two_ops, list_non_unit_axes
from eggfold.rules.vector.footprints import Transfer

RULE_SET = "folds"

t, read, state = variables("t read state")
_TRANSFER_OPS = vector("transfer_read transfer_write")


def _is_axis_in_bounds(transfer: Transfer, axis: int) -> bool:
    dimension = transfer.dimensions[axis]
    if dimension is None:
        return True
    start, size = transfer.indices[dimension].integer, transfer.base.type.shape[dimension]
    length, scalable = transfer.extents[dimension]
    return not scalable and start is not None and size is not None and 0 <= start <= size - length


@rewrite(_TRANSFER_OPS(*ANY), eager=True)
def vector_transfer_in_bounds(root: Value) -> Replacement:
    """An axis of fixed length is marked in bounds if its constant start and the static shape prove it."""
    transfer = Transfer.from_op(root)
    if not transfer.has_scalar_elements:
        return None
    in_bounds = [
        is_in_bounds or _is_axis_in_bounds(transfer, axis)
        for axis, is_in_bounds in enumerate(transfer.in_bounds)
    ]
    return None if in_bounds == transfer.in_bounds else transfer.rebuild_op(in_bounds=in_bounds)


@refine(_TRANSFER_OPS(*ANY, -1), eager=True)
def vector_transfer_of_every_lane(root: Value) -> Replacement:
    """A mask that is all true is dropped."""
    transfer = Transfer.from_op(root)
    return transfer.rebuild_op(unmasked=True) if transfer.mask else None


@refine(_TRANSFER_OPS(*ANY, 0), eager=True)
def vector_transfer_of_no_lane(root: Value) -> Replacement:
    """Under an all-false mask, a read returns its padding and a write has no effect."""
    transfer = Transfer.from_op(root)
    if not transfer.mask:
        return None
    return vector.broadcast(transfer.value_operand) if transfer.is_read else [transfer.base] * len(root.types)


@refine(vector.transfer_read(tensor.cast(t), *ANY), eager=True)
def vector_transfer_read_of_cast(t: Value, root: Value) -> Replacement:
    """A read bypasses a cast that only erases static sizes."""
    transfer = Transfer.from_op(root)
    cast = transfer.base.type
    if not t.type.is_ranked or t.type.annotation != cast.annotation:
        return None
    only_erases_sizes = all(new in (None, old) for old, new in zip(t.type.shape, cast.shape, strict=True))
    return transfer.rebuild_op(t) if only_erases_sizes else None


def _forward_write(read: Transfer, write: Transfer) -> Term | None:
    """Return the result of `read` after `write`, or None unless `write` fully determines it."""
    if not read.has_same_bounds(write) or (
        write.mask and (write.mask != read.mask or not read.has_same_lane_mapping(write))
    ):
        return None
    written, padding = write.value_operand.constant, read.value_operand.constant
    if written and padding and written.bits == padding.bits:
        return Constant(read.type, padding.bits)
    if write.footprint.may_overlap_itself:
        return None
    if not all(read.in_bounds) and (read.mask or write.mask or not all(write.in_bounds)):
        return None
    if read.mask:
        # A mask's axes are in the order of the base's dimensions.
        in_order = list(read.dimensions) == sorted(d for d in read.dimensions if d is not None)
        has_same_layout = read.has_same_lane_mapping(write) and in_order
        padded = vector.broadcast(read.value_operand, type=read.type)
        return (
            arith.select(read.mask[0], write.value_operand, padded)
            if has_same_layout and read.mask[0].type.shape == read.type.shape
            else None
        )
    axes = {axis: read.dimensions.index(write.dimensions[axis]) for axis in list_non_unit_axes(write.type)}
    return apply_axis_map_in_two_ops(write.value_operand, axes, read.type)


def _fold_read_after_write(root: Value) -> Replacement:
    read = Transfer.from_op(root)
    write = next(filter(read.may_overlap, read.iter_earlier_writes()), None)
    return None if write is None else _forward_write(read, write)


@refine(vector.transfer_read(vector.transfer_write(*ANY), *ANY), eager=True)
def vector_transfer_read_of_written_tensor(root: Value) -> Replacement:
    """An in-bounds read of exactly the written elements is that vector, permuted or broadcast.

    Disjoint writes in between are skipped.
    """
    return _fold_read_after_write(root)


@refine(vector.transfer_read(*ANY, after=vector.transfer_write(*ANY)), eager=True)
def vector_transfer_read_of_written_memref(root: Value) -> Replacement:
    """An in-bounds read of exactly the elements written to a memref is that vector, permuted or broadcast.

    No other op may have written those elements since.
    """
    return _fold_read_after_write(root)


@refine(vector.transfer_write(ANY, vector.transfer_write(*ANY), *ANY), eager=True)
def vector_transfer_write_over_write(root: Value) -> Replacement:
    """A write to a tensor is dropped if a later one overwrites all of it."""
    last = Transfer.from_op(root)
    later_writes = [last]
    for write in last.iter_earlier_writes():
        if (
            last.has_same_bounds(write)
            if not last.mask
            else last.mask == write.mask and last.has_same_lane_mapping(write)
        ):
            result: Term = write.base
            for later_write in reversed(later_writes):
                result = later_write.rebuild_op(result)
            return result
        later_writes.append(write)
    return None


def _is_write_back(read: Value, root: Value) -> bool:
    source, target = Transfer.from_op(read), Transfer.from_op(root)
    return (
        source.base == target.base
        and source.has_same_lane_mapping(target)
        and source.mask in ([], target.mask)
    )


@refine(vector.transfer_write(read @ vector.transfer_read(t, *ANY), ANY, *ANY))
def vector_transfer_write_of_read_tensor(t: Value, read: Value, root: Value) -> Replacement:
    """Writing back what was read has no effect, and a copy of a whole tensor t over another tensor is t."""
    if root.types != (t.type,):
        return None
    source, target = Transfer.from_op(read), Transfer.from_op(root)
    is_copy = source.covers_base and target.covers_base and source.dimensions == target.dimensions
    return t if is_copy or _is_write_back(read, root) else None


vector_transfer_write_of_read_memref = refine(
    vector.transfer_write(read @ vector.transfer_read(*ANY, after=state), *ANY, after=state),
    [],
    when=_is_write_back,
)
