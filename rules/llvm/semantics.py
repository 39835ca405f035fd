"""The semantics of the llvm ops that rules match."""

from typing import Any

from eggfold.engine import Constant, Integer, OpContext, Unsupported, whole_meaning
from eggfold.rules.dialects import llvm


@whole_meaning(llvm["mlir.constant"])
def llvm_constant(op: OpContext) -> Any:
    """Evaluate the constant. A float attribute whose type is not the result type is read as its bits."""
    attribute = op.attrs["value"]
    if (
        op.type.kind in ("integer", "float")
        and isinstance(attribute, Constant)
        and attribute.type.width == op.width
    ):
        return op.target.make_element(op.type, attribute.bits[0])
    if op.type.kind != "integer" or not isinstance(attribute, int):
        raise Unsupported(f"an llvm constant of type {op.type}")
    value = Integer.from_int(
        attribute, 1 if isinstance(attribute, bool) else getattr(attribute, "type", op.type).width
    )
    op.doubt(value.sext(op.width).ne(value.zext(op.width)))
    return value.zext(op.width)
