"""The semantics of func."""

from collections.abc import Sequence
from typing import Any

from eggfold.engine import Jump, OpContext, Unsupported, whole_meaning
from eggfold.rules.dialects import func


def _call_symbol(op: OpContext, symbol: Any, arguments: Sequence[Any]) -> list[Any]:
    callee = op.interpreter.lookup_symbol(op.op, symbol)
    if callee and callee.regions and callee.regions[0].blocks:
        return op.interpreter.call_function(callee, arguments)
    if op.name not in func.call:
        raise Unsupported("an indirect call of a function that has no body")
    return op.interpreter.run_external_op(op.head, arguments, symbol)


SEMANTICS = [
    whole_meaning(func.return_)(lambda op, *values: Jump(None, values)),
    whole_meaning(func.call)(lambda op, *arguments: _call_symbol(op, op.attrs["callee"], arguments)),
    whole_meaning(func.constant)(lambda op: op.attrs["value"]),
]


@whole_meaning(func.call_indirect)
def call_indirect(op: OpContext, symbol: Any, *arguments: Any) -> list[Any]:
    return (
        _call_symbol(op, symbol, arguments)
        if isinstance(symbol, str)
        else op.interpreter.run_external_op(op.head, [symbol, *arguments])
    )
