"""An elementwise op commutes with a layout op, which only moves or repeats elements."""

import re

from eggfold.engine import Constant, Effect, Replacement, Term, Type, Value, any_op, refine, variables
from eggfold.rules.dialects import stablehlo, tensor, vector

RULE_SET = "algebra"

x, move, before, after = variables("x move before after")

elementwise_op = any_op(
    "any elementwise op", lambda traits: traits.elementwise and traits.effect is Effect.PURE
)
layout_ops = vector("transpose broadcast shape_cast") | tensor("collapse_shape expand_shape splat")

stablehlo_elementwise_ops = stablehlo("""
    abs add and convert divide exponential log logistic maximum minimum multiply negate not or rsqrt sqrt
    subtract tanh xor
""")
stablehlo_layout_ops = stablehlo("transpose reshape broadcast_in_dim")

_PER_AXIS = re.compile(r"!quant\.uniform<[^{]*\{")


def _is_per_axis(type: Type) -> bool:
    """Return whether `type` is quantized per axis, so that an element's value depends on its position."""
    return bool(_PER_AXIS.match(type.element.text))


def _determines_shape(move: Value, source: Type) -> bool:
    """Return whether two values of type `source` have equal run-time shapes if their `move` results do."""
    is_solvable = move.op in tensor.collapse_shape and source.shape.count(None) == 1 and 0 not in source.shape
    return source.is_ranked and (None not in source.shape or is_solvable)


def _strip_layout_op(operand: Value, move: Value, source: Value) -> Term | None:
    """Return `operand` as it was before `move`: the source of an identical layout op, or a smaller splat."""
    if operand.type.shape != move.type.shape or not operand.type.is_shaped:
        return None
    type = source.type.with_element(operand.type.element)
    if operand.constant:
        return Constant(type, operand.constant.bits) if operand.constant.is_splat else None
    is_same_layout_op = operand.op == move.op and operand.attrs == move.attrs and len(operand.operands) == 1
    if not is_same_layout_op or operand.operands[0].type != type:
        return None
    return operand.operands[0] if operand.operands[0] == source or _determines_shape(move, type) else None


def _hoist_above_layout_op(
    root: Value, move: Value, x: Value, before: list[Value], after: list[Value]
) -> Replacement:
    if len(root.types) != 1 or root.type.shape != move.type.shape or root.type.count == 0:
        return None
    others = [term for operand in before + after if (term := _strip_layout_op(operand, move, x)) is not None]
    if len(others) < len(before + after) or x.type.annotation or root.type.annotation:
        return None
    if root.head.body or any(map(_is_per_axis, (x.type, root.type, *root.head.operand_types))):
        return None
    type = x.type.with_element(root.type.element)
    operand_types = [x.type.with_element(operand_type.element) for operand_type in root.head.operand_types]
    # An op may lack a scalar form, as vector.fma does, and `move` may reject the result's element type.
    if not (root.accepts_types(operand_types, [type]) and move.accepts_types([type], [root.type])):
        return None
    operands = [*others[: len(before)], x, *others[len(before) :]]
    return move.rebuild(root.rebuild(*operands, type=type), type=root.type)


@refine(elementwise_op(*before, move @ layout_ops(x), *after))
def lanewise_before_move(
    root: Value, move: Value, x: Value, before: list[Value], after: list[Value]
) -> Replacement:
    """f(move(x), move(y)) = move(f(x, y)) for a transpose, broadcast or reshape; y may be a splat."""
    return _hoist_above_layout_op(root, move, x, before, after)


@refine(stablehlo_elementwise_ops(*before, move @ stablehlo_layout_ops(x), *after))
def stablehlo_before_move(
    root: Value, move: Value, x: Value, before: list[Value], after: list[Value]
) -> Replacement:
    """f(move(x), move(y)) = move(f(x, y)) in StableHLO."""
    has_no_constants = not any(operand.constant for operand in before + after)
    return (
        _hoist_above_layout_op(root, move, x, before, after)
        if has_no_constants and root.type.is_static
        else None
    )
