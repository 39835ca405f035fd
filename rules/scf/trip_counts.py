"""Loops with a trip count of 0 or 1, and nests of parallel loops."""

from collections.abc import Sequence

from eggfold.engine import (
    ANY,
    DYNAMIC,
    INDEX,
    OPERAND_SEGMENT_SIZES,
    Block,
    Editor,
    Op,
    Region,
    Ssa,
    get_element_width,
    restructure,
)
from eggfold.rules.dialects import arith, scf, tensor
from eggfold.rules.generic.region_edits import inline_region, keep_arguments, keep_results, select_items

RULE_SET = "folds"

Bound = Ssa | int


def _get_constant_bound(bound: Bound, is_unsigned: bool) -> int | None:
    if isinstance(bound, int):
        return bound
    constant = bound.constant
    if constant is None:
        return None
    return constant.unsigned if is_unsigned else constant.signed


def compute_trip_count(lower: Bound, upper: Bound, step: Bound, is_unsigned: bool = False) -> int | None:
    """Return the trip count of a loop, or None if it is unknown or the induction variable wraps."""
    start, end, stride = (_get_constant_bound(bound, is_unsigned) for bound in (lower, upper, step))
    if lower is upper or (start is not None and end is not None and end <= start):
        return 0
    if stride is None or stride <= 0:
        return None
    if start is not None and end is not None:
        count = -((start - end) // stride)
        width = get_element_width(lower.type) if isinstance(lower, Ssa) else INDEX.width
        return count if start + count * stride < 1 << (width - (not is_unsigned)) else None
    # Only an addition that cannot wrap proves that `upper` is greater than `lower`.
    addition = upper.definer if isinstance(upper, Ssa) else None
    if addition and addition.name in arith.addi and addition.operands[0] is lower:
        distance = addition.operands[1].integer
        cannot_wrap = ("nuw" if is_unsigned else "nsw") in addition.attrs.get("overflowFlags", "")
        return 1 if cannot_wrap and distance == stride else None
    return None


@restructure(scf.for_(*ANY))
def for_of_no_or_one_trip(op: Op, edit: Editor) -> None:
    """A loop with no iterations is its initial values, and one with a single iteration is its body."""
    lower, upper, step, *initial = op.operands
    count = compute_trip_count(lower, upper, step, "unsignedCmp" in op.attrs)
    if count == 0:
        edit.replace(op, initial)
    elif count == 1:
        inline_region(op, op.regions[0], edit, [lower, *initial])
    elif count:
        for result, value in zip(op.results, op.body.terminator.operands, strict=True):
            if edit.is_used(result) and (value.constant or not edit.is_inside(value, op)):
                edit.replace_uses(result, edit.build(value.constant or value, value.type, op))


@restructure(scf.parallel(*ANY, unsignedCmp=ANY))
def parallel_of_no_or_one_trip(op: Op, edit: Editor) -> None:
    """A parallel loop with an empty dimension is its initial values; a one-iteration dimension is dropped."""
    lowers, uppers, steps, initial = op.groups
    trip_counts = [
        compute_trip_count(*bounds, "unsignedCmp" in op.attrs)
        for bounds in zip(lowers, uppers, steps, strict=True)
    ]
    kept = [position for position, count in enumerate(trip_counts) if count != 1]
    if 0 in trip_counts:
        edit.replace(op, initial)
    elif len(kept) < len(trip_counts) and "mapping" not in op.attrs:
        for argument, lower, count in zip(op.body.arguments, lowers, trip_counts, strict=True):
            edit.replace_uses(argument, lower if count == 1 else argument)
        if kept:
            bounds = [select_items(group, kept) for group in (lowers, uppers, steps)]
            body = Region([keep_arguments(op.body, kept, edit)])
            edit.replace(
                op,
                edit.create(
                    op.name, [*bounds, initial], op.head.result_types, op, [body], **op.attrs
                ).results,
            )
        else:
            reduce = op.body.terminator
            edit.splice(op.body, lowers, op)
            parts = zip(reduce.regions, initial, reduce.operands, strict=True)
            results = [edit.inline(region.blocks[0], [start, value], op)[0] for region, start, value in parts]
            edit.erase(reduce)
            edit.replace(op, results)


@restructure(scf.parallel(*ANY, unsignedCmp=ANY))
def parallel_nest(op: Op, edit: Editor) -> None:
    """A perfect nest of parallel loops without reductions is one loop, if its bounds are independent."""
    inner = op.body.first
    if not inner or inner.name != op.name or inner.next is not op.body.last or op.results or inner.results:
        return
    names = op.attrs.keys()
    if names != inner.attrs.keys() or not names <= {OPERAND_SEGMENT_SIZES, "unsignedCmp"}:
        return
    if any(value.owner is op.body for value in inner.operands):
        return
    outer = op.body.arguments
    body = Block(INDEX for _ in outer + inner.body.arguments)
    edit.splice(inner.body, body.arguments[len(outer) :], body)
    for old, new in zip(outer, body.arguments, strict=False):
        edit.replace_uses(old, new)
    groups = [
        outer_group + inner_group for outer_group, inner_group in zip(op.groups, inner.groups, strict=True)
    ]
    edit.create(op.name, groups, [], op, [Region([body])], unsignedCmp=op.attrs.get("unsignedCmp"))
    edit.erase(op)


def _get_forall_bounds(op: Op) -> list[list[Bound]]:
    statics = [op.attrs[name] for name in ("staticLowerBound", "staticUpperBound", "staticStep")]
    dynamics = [iter(group) for group in op.groups]
    return [
        [next(dynamic) if n == DYNAMIC else n for n in static]
        for static, dynamic in zip(statics, dynamics, strict=False)
    ]


def get_parallel_insertions(op: Op) -> Sequence[Op] | None:
    """Return the ops in the terminator of the forall `op`, or None if one is not a parallel_insert_slice."""
    ops = list(op.body.terminator.body)
    return ops if all(nested_op.name in tensor.parallel_insert_slice for nested_op in ops) else None


@restructure(scf.forall(*ANY))
def forall_of_no_or_one_trip(op: Op, edit: Editor) -> None:
    """An empty forall is its outputs, an unmapped one-iteration forall its body; a fixed index is folded."""
    lowers, uppers, steps = _get_forall_bounds(op)
    trip_counts, outputs, insertions = (
        list(map(compute_trip_count, lowers, uppers, steps, strict=False)),
        op.groups[3],
        get_parallel_insertions(op),
    )
    if 0 in trip_counts:
        edit.replace(op, outputs)
    elif set(trip_counts) <= {1} and not op.attrs.get("mapping") and insertions is not None:
        targets = [insertion.operands[1].position - len(trip_counts) for insertion in insertions]
        terminator = op.body.terminator
        edit.splice(op.body, [*(edit.build(lower, INDEX, op) for lower in lowers), *outputs], op)
        for insertion, target in zip(insertions, targets, strict=True):
            operands = [[insertion.operands[0]], [outputs[target]], *insertion.groups[2:]]
            types = [outputs[target].type]
            outputs[target] = edit.create(
                tensor.insert_slice, operands, types, op, **insertion.attrs
            ).results[0]
        edit.erase(terminator)
        edit.replace(op, outputs)
    else:
        for argument, lower, count in zip(op.body.arguments, lowers, trip_counts, strict=False):
            if count == 1 and edit.is_used(argument):
                edit.replace_uses(argument, edit.build(lower, INDEX, op))


@restructure(scf.forall(*ANY))
def forall_unused_outputs(op: Op, edit: Editor) -> None:
    """An output with no insertion is unchanged, and one whose result is unused needs no insertion."""
    insertions, outputs = get_parallel_insertions(op), op.groups[3]
    if insertions is None:
        return
    rank = len(op.body.arguments) - len(outputs)
    written = {insertion.operands[1].position - rank for insertion in insertions}
    kept = [result.position for result in op.results if result.position in written and edit.is_used(result)]
    if len(kept) == len(outputs):
        return
    for insertion in insertions:
        if insertion.operands[1].position - rank not in kept:
            edit.erase(insertion)
    for position in set(range(len(outputs))) - set(kept):
        edit.replace_uses(op.body.arguments[rank + position], outputs[position])
        edit.replace_uses(op.results[position], outputs[position])
    body = Region([keep_arguments(op.body, [*range(rank), *(rank + position for position in kept)], edit)])
    types = select_items(op.head.result_types, kept)
    new = edit.create(op.name, [*op.groups[:3], select_items(outputs, kept)], types, op, [body], **op.attrs)
    keep_results(op, new, kept, edit)


@restructure(scf.forall(*ANY))
def forall_keeps_shapes(op: Op, edit: Editor) -> None:
    """A forall's result has the sizes of its output."""
    for result, output in zip(op.results, op.groups[3], strict=True):
        edit.replace_uses(result, output, lambda user: user.name in tensor.dim)
