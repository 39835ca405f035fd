"""The semantics of the bufferization dialect. A tensor is immutable, so its buffer is a copy."""

from typing import Any

from eggfold.engine import BUFFER_SHARING_CHOICE, FALSE, MemrefValue, OpContext, Shaped, whole_meaning
from eggfold.rules.dialects import bufferization, func
from eggfold.rules.generic.container_semantics import Container
from eggfold.rules.memref.semantics import copy_elements
from eggfold.rules.tensor.semantics import make_empty

to_tensor = whole_meaning(bufferization.to_tensor)(lambda op, view: view.contents)
dealloc_tensor = whole_meaning(bufferization.dealloc_tensor)(lambda op, t: None)


def _copy_to_new_buffer(op: OpContext, source: Container) -> MemrefValue:
    view = op.interpreter.allocate_memref(op.type, source.shape)
    copy_elements(op, source, view)
    return view


@whole_meaning(bufferization.to_buffer)
def to_buffer(op: OpContext, source: Shaped) -> MemrefValue:
    """Copy `source` to a buffer. For `to_tensor(m)` the result may be m, if it is read-only or returned."""
    producer, terminator = op.op.operands[0].definer, op.op.block.last if op.op.block else None
    is_returned = (
        terminator is not None and terminator.name in func.return_ and op.op.results[0] in terminator.operands
    )
    if producer and producer.name in bufferization.to_tensor and (is_returned or "read_only" in op.attrs):
        op.doubt(choice=BUFFER_SHARING_CHOICE)
        if op.interpreter.inputs.shares_buffers:
            original: MemrefValue = op.interpreter.get_operand_values(producer)[0]
            # The tensor is a snapshot, so the original buffer can replace it only while it is unchanged.
            if repr(original.contents) == repr(source):
                return original
    view = _copy_to_new_buffer(op, source)
    view.buffer.is_read_only = "read_only" in op.attrs
    return view


@whole_meaning(bufferization.clone)
def clone(op: OpContext, source: MemrefValue) -> MemrefValue:
    """Return a copy of `source` or `source` itself; the choice is unspecified."""
    op.doubt(choice=BUFFER_SHARING_CHOICE)
    if op.interpreter.inputs.shares_buffers:
        source.buffer.clone_count += 1
        return source
    return _copy_to_new_buffer(op, source)


@whole_meaning(bufferization.alloc_tensor)
def alloc_tensor(op: OpContext, *operands: Any) -> Any:
    sizes, copied, _ = op.head.group_operands(operands)
    return copied[0] if copied else make_empty(op, *sizes)


@whole_meaning(bufferization.materialize_in_destination)
def materialize_in_destination(op: OpContext, source: Shaped, destination: Container) -> Shaped | None:
    if isinstance(destination, MemrefValue):
        copy_elements(op, source, destination)
        return None
    op.require(source.shape == destination.shape, "the shapes differ")
    return source


@whole_meaning(bufferization.dealloc)
def dealloc(op: OpContext, *operands: Any) -> list[Any]:
    """Free each owned buffer that is not retained, once. Return whether each retained buffer is owned."""
    views, conditions, retained = op.head.group_operands(operands)
    owned: dict[Any, Any] = {}
    for view, condition in zip(views, conditions, strict=True):
        owned[view.buffer] = owned.get(view.buffer, FALSE) | condition
    for buffer, condition in owned.items():
        if all(view.buffer is not buffer for view in retained) and op.decide(condition):
            buffer.free_storage()
    return [owned.get(view.buffer, FALSE) for view in retained]
