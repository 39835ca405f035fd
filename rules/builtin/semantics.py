"""The semantics of builtin."""

from typing import Any

from eggfold.engine import OpContext, Unsupported, whole_meaning
from eggfold.rules.dialects import builtin


@whole_meaning(builtin.unrealized_conversion_cast)
def unrealized_cast(op: OpContext, *operands: Any) -> list[Any]:
    """Treat the cast value as opaque, except that casting it back yields the original."""
    head = op.head
    if head.operand_types == head.result_types:
        return list(operands)
    producer = op.op.operands[0].definer if operands else None
    if producer and producer.name == op.name:
        if producer.results != op.op.operands or producer.head.operand_types != head.result_types:
            op.doubt(choice="a chain of casts between dialects")
            name = f"{head.sort_key} of {operands}"
            return [
                op.interpreter.inputs.make_value(type, f"{name}#{i}")
                for i, type in enumerate(head.result_types)
            ]
        return list(operands[0][1])
    scope = op.op.parent.walk() if op.op.parent else []
    op.path.consume_steps(len(scope))
    users = [user for user in scope if any(value.definer is op.op for value in user.operands)]
    if not all(user.name == op.name and user.head.result_types == head.operand_types for user in users):
        raise Unsupported("a value that was cast to another dialect's type")
    return [(position, operands) for position in range(len(head.result_types))]
