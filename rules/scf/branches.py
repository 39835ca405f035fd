"""Folds of scf.if, scf.index_switch and scf.execute_region."""

from eggfold.engine import ANY, I1, Block, Editor, Op, Region, Ssa, constants, restructure
from eggfold.rules.dialects import arith, cf, func, scf
from eggfold.rules.generic.region_edits import (
    inline_region,
    is_empty,
    iter_exit_terminators,
    keep_results,
    match_negation,
    select_items,
)

RULE_SET = "folds"

c = constants("c")
choices = scf("if index_switch execute_region")

MAX_MERGED_RESULTS = 32
"""Merging two ifs copies the results of the first, so a long sequence is merged in bounded groups."""


@restructure(scf.if_(c))
def if_on_constant(op: Op, edit: Editor) -> None:
    """An if on a constant is the branch that it takes."""
    if (condition := op.operands[0].integer) is not None:
        inline_region(op, op.regions[0 if condition else 1], edit)


@restructure(scf.index_switch(c))
def index_switch_on_constant(op: Op, edit: Editor) -> None:
    """A switch on a constant is the case that it takes."""
    value, cases = op.operands[0].integer, op.attrs["cases"]
    if value is not None:
        inline_region(op, op.regions[cases.index(value) + 1 if value in cases else 0], edit)


@restructure(scf.execute_region())
def execute_region_inline(op: Op, edit: Editor) -> None:
    """A region that runs once is inlined. With several blocks, the parent must allow multiple blocks."""
    if "no_inline" in op.attrs or not (op.block and op.parent):
        return
    if len(op.regions[0].blocks) == 1:
        if op.body.terminator.name in scf.yield_:
            inline_region(op, op.regions[0], edit)
    elif op.parent.name in func.func | scf.execute_region:
        # Inline all such ops of the block in one pass, in reverse order, so that no op is moved twice.
        for sibling in [sibling for sibling in op.block if sibling.name == op.name][::-1]:
            if "no_inline" not in sibling.attrs and len(sibling.regions[0].blocks) > 1:
                _split_block_at(sibling, edit)


def _split_block_at(op: Op, edit: Editor) -> None:
    block, continuation = op.block, Block(result.type for result in op.results)
    assert block and block.region
    for terminator in [exit_op for exit_op in iter_exit_terminators(op) if exit_op.name in scf.yield_]:
        edit.create(cf.br, terminator.operands, [], terminator, successors=[continuation])
        edit.erase(terminator)
    while op.next:
        edit.move(op.next, continuation)
    edit.create(cf.br, [], [], op, successors=[op.body])
    next_index = edit.position(block) + 1
    next_block = block.region.blocks[next_index] if next_index < len(block.region.blocks) else None
    for inner in [*op.regions[0].blocks, continuation]:
        edit.place_block(inner, block.region, next_block)
    edit.replace(op, continuation.arguments)


@restructure(choices(*ANY))
def results_known_outside(op: Op, edit: Editor) -> None:
    """A result is the value that every branch yields for it, or an earlier result with the same values."""
    terminators = [exit_op for exit_op in iter_exit_terminators(op) if exit_op.name in scf.yield_]
    seen: dict[tuple[Ssa, ...], Ssa] = {}
    for position, result in enumerate(op.results if terminators else ()):
        values = tuple(terminator.operands[position] for terminator in terminators)
        is_outside = len(set(values)) == 1 and not edit.is_inside(values[0], op)
        edit.replace_uses(result, values[0] if is_outside else seen.setdefault(values, result))


@restructure(scf.if_(ANY))
def if_to_select(op: Op, edit: Editor) -> None:
    """A result for which neither branch computes anything is a select."""
    for result in filter(edit.is_used, op.results):
        values = [terminator.operands[result.position] for terminator in iter_exit_terminators(op)]
        if all(value.constant or not edit.is_inside(value, op) for value in values):
            first, second = [value.constant if edit.is_inside(value, op) else value for value in values]
            assert first and second
            edit.replace_uses(
                result, edit.build(arith.select(op.operands[0], first, second), result.type, op)
            )


@restructure(choices(*ANY))
def unused_branch_results(op: Op, edit: Editor) -> None:
    """A result that is not used is not yielded."""
    kept = [result.position for result in op.results if edit.is_used(result)]
    if len(kept) < len(op.results):
        for terminator in [exit_op for exit_op in iter_exit_terminators(op) if exit_op.name in scf.yield_]:
            edit.rebuild(terminator, select_items(terminator.operands, kept))
        keep_results(op, edit.rebuild(op, op.operands, select_items(op.head.result_types, kept)), kept, edit)


def _get_or_create_block(region: Region, edit: Editor) -> Block:
    """Return the block of `region`, creating an empty one for an absent else."""
    if not region.blocks:
        edit.place_block(Block(), region)
        edit.create(scf.yield_, [], [], region.blocks[0])
    return region.blocks[0]


@restructure(scf.if_(ANY))
def if_empty_else(op: Op, edit: Editor) -> None:
    """An empty else region is removed."""
    if not op.results and op.regions[1].blocks and is_empty(op.regions[1]):
        edit.remove_block(op.regions[1].blocks[0])


@restructure(scf.if_(ANY))
def if_condition_is_known(op: Op, edit: Editor) -> None:
    """Within a branch, the condition is true or false."""
    condition = op.operands[0]
    for region, value in zip(op.regions, (-1, 0), strict=True):
        if not condition.constant and (users := edit.users(condition, region)):
            edit.replace_uses(condition, edit.build(value, I1, region.blocks[0].first or users[0]), region)


def _find_previous_op(op: Op) -> Op | None:
    """Return the op before `op`, skipping constants and negations, which can be hoisted."""
    previous = op.previous
    for _ in range(8):
        if previous and (
            previous.head.constant or (previous.results and match_negation(previous.results[0]))
        ):
            previous = previous.previous
    return previous


@restructure(scf.if_(ANY))
def if_after_if(op: Op, edit: Editor) -> None:
    """Two consecutive ifs, on the same condition or on a condition and its negation, merge."""
    first = _find_previous_op(op)
    if not first or first.name != op.name or first.attrs or op.attrs:
        return
    if len(first.results) > MAX_MERGED_RESULTS:
        return
    condition, first_condition = op.operands[0], first.operands[0]
    between = [first.next] if first.next is not op else []
    while between and between[-1] and between[-1].next is not op:
        between.append(between[-1].next)
    if (
        condition is not first_condition
        and match_negation(condition) is not first_condition
        and match_negation(first_condition) is not condition
    ):
        return
    if any(value.definer is first for skipped_op in between if skipped_op for value in skipped_op.operands):
        return
    for skipped_op in filter(None, between):
        edit.move(skipped_op, first)
    for earlier, later in zip(
        first.regions, op.regions if condition is first_condition else op.regions[::-1], strict=True
    ):
        terminator = _get_or_create_block(earlier, edit).terminator
        for result, value in zip(first.results, terminator.operands, strict=True):
            edit.replace_uses(result, value, later)
        edit.rebuild(
            terminator,
            [*terminator.operands, *edit.inline(_get_or_create_block(later, edit), [], terminator)],
        )
    merged = edit.rebuild(first, first.operands, first.head.result_types + op.head.result_types)
    edit.replace(op, merged.results[len(first.results) :])
    edit.replace(first, merged.results[: len(first.results)])


@restructure(scf.if_(arith.xori(ANY, -1)))
def if_on_negation(op: Op, edit: Editor) -> None:
    """An if on a negation is the if with its branches exchanged."""
    condition = match_negation(op.operands[0])
    if condition and op.regions[1].blocks:
        swapped = edit.create(scf.if_, [condition], op.head.result_types, op, op.regions[::-1], **op.attrs)
        edit.replace(op, swapped.results)


@restructure(scf.if_(ANY))
def if_within_if(op: Op, edit: Editor) -> None:
    """An if that contains only another if, both with the same trivial else, is one if on both conditions."""
    terminator = op.body.terminator
    inner = terminator.previous
    if not inner or inner.name != op.name or inner.previous or op.attrs or inner.attrs:
        return
    if not (is_empty(op.regions[1]) and is_empty(inner.regions[1])):
        return
    yielded = [[exit_op.operands for exit_op in iter_exit_terminators(if_op)] for if_op in (op, inner)]
    for position, value in enumerate(terminator.operands):
        if value.definer is not inner or yielded[1][1][value.position] is not yielded[0][1][position]:
            return
    # The inner condition may be poison where the outer one is false, so use `select` and not `andi`.
    conjunction = edit.build(arith.select(op.operands[0], inner.operands[0], 0), I1, op)
    inline_region(inner, inner.regions[0], edit)
    edit.rebuild(op, [conjunction])
