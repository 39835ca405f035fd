"""The semantics of the nvgpu ops that rules match."""

from typing import Any

from eggfold.engine import OpContext, Shaped, Unsupported, whole_meaning
from eggfold.rules.dialects import nvgpu
from eggfold.rules.gpu.semantics import compute_element_address


@whole_meaning(nvgpu.device_async_copy)
def async_copy(op: OpContext, *operands: Any) -> Shaped:
    """Perform the copy synchronously, as if it were awaited immediately."""
    (target,), target_indices, (source,), source_indices, source_count = op.head.group_operands(operands)
    if source_count:
        raise Unsupported("a copy that pads")
    source_address, target_address = (
        compute_element_address(op, source, source_indices),
        compute_element_address(op, target, target_indices),
    )
    for i, element in enumerate(
        [source.buffer.load_element(source_address + i) for i in range(op.attrs["dstElements"])]
    ):
        target.buffer.store_element(target_address + i, element)
    return Shaped.row([op.make_index(0)])
