"""Vectors that are built from constants of the llvm dialect."""

from eggfold.engine import ANY, Constant, Replacement, Value, constant, rewrite
from eggfold.rules.dialects import llvm, vector

RULE_SET = "folds"

_LLVM_CONSTANT = llvm["mlir.constant"]


def _to_constant(value: Value) -> Constant | None:
    """Return `value` as a constant, or None.

    The attribute of an llvm constant may have another type than its result: a float is reinterpreted as bits.
    """
    if value.op not in _LLVM_CONSTANT or value.type.kind not in ("integer", "float"):
        return value.constant
    attribute, type = value.attrs["value"], value.type
    if isinstance(attribute, Constant):
        is_exact = attribute.type == type or (type.kind == "integer" and attribute.type.width == type.width)
        return Constant(type, attribute.bits) if is_exact else None
    if not isinstance(attribute, int) or type.kind != "integer":
        return None
    width = 1 if isinstance(attribute, bool) else getattr(attribute, "type", type).width
    is_unambiguous = width >= type.width or 0 <= attribute < 1 << (width - 1)  # sign and zero extension agree
    return constant(attribute, type) if is_unambiguous else None


@rewrite(vector("from_elements broadcast insert")(_LLVM_CONSTANT(), *ANY), eager=True)
def vector_of_llvm_constants(root: Value) -> Replacement:
    """If all operands are constants, each llvm.mlir.constant is replaced by the equal ordinary constant."""
    constant_operands = [converted for operand in root.operands if (converted := _to_constant(operand))]
    return root.rebuild(*constant_operands) if len(constant_operands) == len(root.operands) else None
