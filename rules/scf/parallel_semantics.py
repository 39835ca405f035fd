"""The semantics of parallel loops. They run in row-major order; an order-dependent result is unspecified."""

from collections.abc import Iterator, Sequence
from typing import Any

from eggfold.engine import Integer, OpContext, Region, whole_meaning
from eggfold.rules.dialects import arith, scf
from eggfold.rules.generic.summation import REDUCTION_ORDER_CHOICE, check_sum_order
from eggfold.rules.scf.semantics import iterate_induction_values

RACE = "the order of parallel iterations that share a location (a data race, or an atomic update)"

_ORDER_INDEPENDENT = arith(
    "addi muli andi ori xori maxsi maxui minsi minui maximumf minimumf maxnumf minnumf"
)


def iterate_parallel_loop(op: OpContext, *bounds: Sequence[Integer]) -> Iterator[tuple[Integer, ...]]:
    """Yield the points of a parallel loop. `bounds` holds its lower bounds, upper bounds and steps."""
    with op.interpreter.races.enter_loop() as loop:
        for loop.iteration, point in enumerate(_iterate_nested_ranges(op, list(zip(*bounds, strict=True)))):
            yield point
            op.doubt(loop.has_race, RACE)


def _iterate_nested_ranges(
    op: OpContext, ranges: Sequence[Sequence[Integer]]
) -> Iterator[tuple[Integer, ...]]:
    """Yield the points of `ranges`. As in a loop nest, bounds are read only if no outer range is empty."""
    if not ranges:
        yield ()
        return
    for index in iterate_induction_values(op, *ranges[0]):
        yield from ((index, *rest) for rest in _iterate_nested_ranges(op, ranges[1:]))


def doubt_reduction(op: OpContext, combiner: str | None, terms: Sequence[Any]) -> None:
    """Mark the reduction of `terms` by the op named `combiner` as unspecified, if its order can matter."""
    if combiner == "arith.addf" and not hasattr(terms[0], "shape"):
        check_sum_order(op, [[term] for term in terms] if len(terms) > 2 else [])
    elif combiner in ("arith.addf", "arith.mulf"):
        op.doubt(len(terms) > 2 and op.target.reals != "all", REDUCTION_ORDER_CHOICE)
    else:
        op.doubt(
            len(terms) > 1 and (combiner is None or combiner not in _ORDER_INDEPENDENT),
            REDUCTION_ORDER_CHOICE,
        )


def _get_combiner(region: Region) -> str | None:
    """Return the name of the single op, without flags, that `region` applies to its two arguments, if any."""
    block = region.blocks[0]
    first, *rest = block
    is_single_op = len(rest) == 1 and rest[0].operands == tuple(first.results) and not first.head.has_flags
    return first.name if is_single_op and set(first.operands) == set(block.arguments) else None


@whole_meaning(scf.parallel)
def parallel(op: OpContext, *operands: Any) -> list[Any]:
    *bounds, totals = op.head.group_operands(operands)
    reductions, rows = op.op.body.terminator.regions, [totals]
    for point in iterate_parallel_loop(op, *bounds):
        rows.append(op.run(0, point))
        terms = zip(reductions, totals, rows[-1], strict=True)
        totals = [op.interpreter.run_region(region, [total, term])[0] for region, total, term in terms]
    for region, *column in zip(reductions, *rows, strict=True):
        doubt_reduction(op, _get_combiner(region), column)
    return totals


@whole_meaning(scf.forall)
def forall(op: OpContext, *operands: Any) -> list[Any]:
    """Run the loop. Each iteration reads the initial outputs."""
    *dynamic, initial = op.head.group_operands(operands)
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    bounds = [op.get_mixed_values(name, values) for name, values in zip(names, dynamic, strict=True)]
    body = op.op.body
    outputs = dict(zip(body.arguments[len(bounds[0]) :], initial, strict=True))
    op.interpreter.region_state[body.terminator] = outputs
    for point in iterate_parallel_loop(op, *bounds):
        op.run(0, [*point, *initial])
        op.interpreter.run_region(body.terminator.regions[0], [])
    return list(outputs.values())
