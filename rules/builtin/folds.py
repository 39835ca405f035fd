"""The folds of builtin.unrealized_conversion_cast."""

from eggfold.engine import Replacement, Value, rewrite, variables
from eggfold.rules.dialects import builtin

RULE_SET = "folds"

inputs = variables("inputs")
cast = builtin.unrealized_conversion_cast


def _match_result_types(values: list[Value], root: Value) -> bool:
    return bool(values) and tuple(value.type for value in values) == root.head.result_types


@rewrite(cast(*inputs))
def unrealized_cast_to_same(root: Value, inputs: list[Value]) -> Replacement:
    """A cast whose result types equal its operand types is the identity."""
    return inputs if _match_result_types(inputs, root) else None


@rewrite(cast(*inputs))
def unrealized_cast_round_trip(root: Value, inputs: list[Value]) -> Replacement:
    """A cast of all results of another cast, in order, back to the original types is the original values."""
    if not inputs or inputs[0].op not in cast or len(inputs) != len(inputs[0].head.result_types):
        return None
    head, sources = inputs[0].head, inputs[0].operands
    uses_all_results = all(
        value.head is head and value.position == i and value.operands == sources
        for i, value in enumerate(inputs)
    )
    return sources if uses_all_results and _match_result_types(sources, root) else None
