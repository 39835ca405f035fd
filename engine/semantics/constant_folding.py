"""Exact constant folding, by evaluating an op's semantics."""

from collections.abc import Sequence
from typing import Any

from eggfold.engine.ir.constants import MAX_CONSTANT_ELEMENTS, Constant
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.traits import Effect
from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.declarations import Meaning
from eggfold.engine.semantics.op_context import OpContext, ProgramPath
from eggfold.engine.semantics.termination import ProgramStopped, UndefinedBehavior, Unsupported
from eggfold.engine.semantics.values import ElementValue, Shaped, Target, to_bit_pattern

MAX_FOLD_STEPS = 8 * MAX_CONSTANT_ELEMENTS
"""Bounds the time spent on an op, such as a contraction, that does more work than it has elements."""

_TARGET_64, _TARGET_32 = Target(64), Target(32)


def fold_constants(head: Head, operands: Sequence[Constant]) -> tuple[Constant, ...] | None:
    """Return the results of a pure op on constants, or None if they are undefined, doubted or too large.

    In `operands`, the captures of a pure region follow the op's operands. Flags such as `nsw` are ignored,
    which yields a defined value where they would yield poison.
    """
    meaning = head.traits.meaning
    if not isinstance(meaning, Meaning) or head.effect is not Effect.PURE:
        return None
    try:
        results = _evaluate_on_target(meaning, head, operands, _TARGET_64)
        if results and meaning.is_portable:
            narrow_results = _evaluate_on_target(meaning, head, operands, _TARGET_32)
            return results if narrow_results == tuple(map(_truncate_indices, results)) else None
    except UndefinedBehavior, Unsupported, ProgramStopped:
        return None
    return results


def _truncate_indices(constant: Constant) -> Constant:
    if constant.type.element.kind != "index":
        return constant
    return Constant(constant.type, tuple(bits & 0xFFFFFFFF for bits in constant.bits), constant.is_poison)


def _evaluate_on_target(
    meaning: Meaning, head: Head, operands: Sequence[Constant], target: Target
) -> tuple[Constant, ...] | None:
    op = OpContext(head, ProgramPath(target, MAX_FOLD_STEPS))
    if head.traits.flags and head.attrs:
        op.attrs = {key: value for key, value in head.attrs.items() if key not in head.traits.flags}
    if meaning.applies_elementwise(head) and _are_splats(head, operands):
        elements = [
            target.make_element(x.type.element, 0 if x.is_poison else x.bits[0], int(x.is_poison))
            for x in operands
        ]
        values = meaning.evaluate_element(op, elements)
    elif all(map(_is_small, (*(operand.type for operand in operands), *head.result_types))):
        operand_values, operand_count = (
            [target.evaluate_constant(operand) for operand in operands],
            len(head.operand_types),
        )
        op.captured = operand_values[operand_count:]
        values = meaning(op, operand_values[:operand_count])
    else:
        return None
    if op.path.doubt:
        return None
    results = []
    for value, type in zip(values, head.result_types, strict=True):
        result = _to_constant(value, type)
        if result is None or (result.is_poison and not any(operand.is_poison for operand in operands)):
            return None
        results.append(result)
    return tuple(results)


def _are_splats(head: Head, operands: Sequence[Constant]) -> bool:
    """Return whether every operand is a scalar or a splat, and the result type has the operands' shape."""
    for operand in operands:
        type = operand.type
        if (len(operand.bits) != 1 and not operand.is_poison) or type.kind == "memref":
            return False
        if type.element.kind == "other":
            return False
        if type.is_shaped and (type.count == 0 or type.shape != head.type.shape):
            return False
    return not head.type.is_shaped or any(operand.type.is_shaped for operand in operands)


def _is_small(type: Type) -> bool:
    """Return whether `type` is small enough to fold. A scalable vector is not: it depends on `vscale`."""
    if not type.is_shaped:
        return True
    if type.kind == "memref" or type.annotation or type.element.kind == "other":
        return False
    return _is_extent_tensor(type) if type.count is None else type.count <= MAX_CONSTANT_ELEMENTS


def _is_extent_tensor(type: Type) -> bool:
    return type.shape == (None,) and type.element.kind == "index"


def _to_constant(value: Any, type: Type) -> Constant | None:
    if not isinstance(value, Shaped | ElementValue):
        return None
    if not isinstance(value, Shaped):
        return Constant.poison(type) if value.poison else Constant(type, (to_bit_pattern(value).bits,))
    if len(value.lanes) > MAX_CONSTANT_ELEMENTS or (
        type.is_shaped and type.is_static and value.shape != type.shape
    ):
        return None
    if any(element.poison for element in value.lanes):
        return (
            Constant.poison(type)
            if all(element.poison for element in value.lanes) and type.is_static
            else None
        )
    result = Constant(type, tuple(to_bit_pattern(element).bits for element in value.lanes))
    # A splat constant of a type with no static length does not record its length.
    return None if result.is_splat and not type.is_static else result
