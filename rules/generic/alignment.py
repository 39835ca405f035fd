"""Addresses of memrefs, and the `alignment` attribute of the ops that access them."""

from collections.abc import Sequence
from typing import Any

from eggfold.engine import Integer, MemrefValue, OpContext, Type, Unsupported


def get_byte_count(op: OpContext, element: Type) -> int:
    width = op.target.get_element_width(element)
    if element.is_shaped or element.kind == "other" or width < 8 or width.bit_count() != 1:
        raise Unsupported(f"the address of an element of type {element}")
    return width // 8


def get_base_address(op: OpContext, view: MemrefValue) -> Integer:
    """Return the base address of `view`, known only to satisfy the element and allocation alignments."""
    buffer = view.buffer
    alignment = max(buffer.alignment, get_byte_count(op, buffer.element.inner or buffer.element))
    address: Integer = op.interpreter.inputs.get_address(buffer.origin or str(buffer.name)) * alignment
    return address + view.byte_shift * get_byte_count(op, buffer.element)


def check_alignment(op: OpContext, base: Any, indices: Sequence[Integer]) -> None:
    """Require that the element at `indices` satisfies the op's `alignment`; otherwise the op is undefined."""
    if "alignment" not in op.attrs or not isinstance(base, MemrefValue):
        return
    position = sum(
        (i * stride for i, stride in zip(indices, base.strides, strict=True)), op.make_index(base.offset)
    )
    address = get_base_address(op, base) + position * get_byte_count(op, base.element)
    op.require(address.urem(op.attrs["alignment"]).eq(0), "the address does not have the stated alignment")
