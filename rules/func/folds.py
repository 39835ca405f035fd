"""Folds of calls."""

from eggfold.engine import ANY, Editor, Op, restructure
from eggfold.rules.dialects import func

RULE_SET = "folds"


@restructure(func.call_indirect(func.constant(), *ANY))
def call_of_constant(op: Op, edit: Editor) -> None:
    """A call through the address of a known function is a direct call."""
    address = op.operands[0].definer
    if address and address.name in func.constant:
        types, callee = op.head.result_types, address.attrs["value"]
        edit.replace(
            op, edit.create(func.call, op.operands[1:], types, op, callee=callee, **op.attrs).results
        )
