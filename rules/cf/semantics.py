"""The semantics of cf."""

import itertools
from typing import Any

from eggfold.engine import Jump, OpContext, whole_meaning
from eggfold.rules.dialects import cf
from eggfold.rules.generic.switch_semantics import find_matching_case

SEMANTICS = [
    whole_meaning(cf.br)(lambda op, *values: Jump(0, values)),
    whole_meaning(cf.assert_)(lambda op, condition: op.stop_unless(condition)),
]


@whole_meaning(cf.cond_br)
def cond_br(op: OpContext, *operands: Any) -> Jump:
    (condition,), *arguments = op.head.group_operands(operands)
    taken = 0 if op.decide(condition) else 1
    return Jump(taken, arguments[taken])


@whole_meaning(cf.switch)
def switch(op: OpContext, *operands: Any) -> Jump:
    (x,), default, rest = op.head.group_operands(operands)
    values = iter(rest)
    arguments = [default, *([*itertools.islice(values, size)] for size in op.attrs["case_operand_segments"])]
    taken = find_matching_case(op, x, op.attrs["case_values"].integers if "case_values" in op.attrs else ())
    return Jump(taken, arguments[taken])
