"""The semantics of scf."""

from collections.abc import Iterable, Iterator
from typing import Any

from eggfold.engine import Integer, OpContext, whole_meaning
from eggfold.rules.dialects import scf
from eggfold.rules.generic.switch_semantics import find_matching_case


def iterate_induction_values(op: OpContext, start: Integer, end: Integer, step: Integer) -> Iterator[Integer]:
    width = start.width
    extend = Integer.zext if "unsignedCmp" in op.attrs else Integer.sext
    index, end, step = (extend(x, width + 2) for x in (start, end, step))
    op.require(step > 0, "the step is not positive")
    while op.decide(index < end):
        op.path.consume_steps(1)
        yield index.zext(width)
        index += step
        # A lowering would wrap here and run another iteration.
        op.doubt(extend(index.zext(width), width + 2).ne(index), "an induction variable that overflows")


def run_loop(op: OpContext, indices: Iterable[Integer], carried: list[Any]) -> list[Any]:
    for index in indices:
        carried = op.run(0, [index, *carried])
    return carried


SEMANTICS = [
    whole_meaning(scf.for_)(
        lambda op, start, end, step, *xs: run_loop(op, iterate_induction_values(op, start, end, step), [*xs])
    ),
    whole_meaning(scf.if_)(lambda op, condition: op.interpreter.run_conditional(op, condition, 0, 1)),
    whole_meaning(scf.execute_region)(lambda op: op.run(0)),
]


@whole_meaning(scf.while_)
def while_(op: OpContext, *initial: Any) -> list[Any]:
    condition, *values = op.run(0, initial)
    while op.decide(condition):
        condition, *values = op.run(0, op.run(1, values))
    return values


index_switch = whole_meaning(scf.index_switch)(
    lambda op, x: op.run(find_matching_case(op, x, op.attrs["cases"]))
)
