"""Constant folding for every op that has semantics, and poison propagation."""

from eggfold.engine import (
    Effect,
    Head,
    Meaning,
    Replacement,
    Traits,
    Value,
    any_op,
    constants,
    fold_constants,
    poison,
    refine,
    variables,
)
from eggfold.rules.dialects import ub

RULE_SET = "folds"

operands = constants("operands")


def _may_be_evaluable(traits: Traits[Head]) -> bool:
    """Accept pure ops with semantics. A scalar op with no declared effect may be pure by MLIR's interface."""
    is_scalar = isinstance(traits.meaning, Meaning) and traits.meaning.is_scalar
    return bool(traits.meaning) and (traits.effect is Effect.PURE or traits.pure_on_values or is_scalar)


evaluable = any_op("any pure op", _may_be_evaluable)
before, operand, after = variables("before operand after")
strict = any_op(
    "any elementwise op that reads all its operands",
    lambda traits: traits.elementwise and isinstance(traits.meaning, Meaning) and traits.meaning.is_strict,
)


@refine(evaluable(*operands))
def constant_fold(root: Value, operands: list[Value]) -> Replacement:
    """A pure op on constants folds to its exact value, unless its evaluation is undefined."""
    if not operands or root.head.effect is not Effect.PURE or root.head.body:
        return None
    return fold_constants(root.head, [operand.constant for operand in operands if operand.constant])


@refine(strict(*before, operand @ ub.poison(), *after))
def poison_spreads(root: Value, operand: Value) -> Replacement:
    """An elementwise op on poison is poison. An op on a tensor of dynamic shape is kept for its shape."""
    if not operand.is_poison or any(type.kind != "vector" and not type.is_static for type in root.types):
        return None
    return [poison(type) for type in root.types] if root.head.effect is Effect.PURE else None
