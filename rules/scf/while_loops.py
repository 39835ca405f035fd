"""Folds of scf.while."""

from eggfold.engine import ANY, Block, Editor, Op, Region, Ssa, restructure
from eggfold.rules.arith.comparisons import negate_predicate
from eggfold.rules.dialects import arith, scf
from eggfold.rules.generic.region_edits import is_empty, keep_arguments, keep_results, select_items

RULE_SET = "folds"


@restructure(scf.while_(*ANY))
def while_never_repeats(op: Op, edit: Editor) -> None:
    """A while whose condition is false is its first region."""
    if op.body.terminator.operands[0].integer == 0:
        edit.replace(op, edit.inline(op.body, op.operands, op)[1:])


@restructure(scf.while_(*ANY))
def while_forwards_known_value(op: Op, edit: Editor) -> None:
    """A forwarded value is known if it is defined outside, is forwarded twice, or is the condition."""
    condition, *forwarded = op.body.terminator.operands
    after = op.regions[1].blocks[0]
    first_indices: dict[Ssa, int] = {}
    for position, value in enumerate(forwarded):
        targets = after.arguments[position], op.results[position]
        if not any(map(edit.is_used, targets)):
            continue
        if value is condition:
            replacements = edit.build(-1, value.type, op), edit.build(0, value.type, op)
        elif value.constant or not edit.is_inside(value, op):
            replacements = (edit.build(value.constant, value.type, op) if value.constant else value,) * 2
        else:
            first_index = first_indices.setdefault(value, position)
            replacements = after.arguments[first_index], op.results[first_index]
        for old, new in zip(targets, replacements, strict=True):
            edit.replace_uses(old, new)


@restructure(scf.while_(*ANY))
def while_condition_holds(op: Op, edit: Editor) -> None:
    """In the second region, the comparison that is the loop condition is true, and its negation false."""
    condition, *forwarded = op.body.terminator.operands
    comparison, after = condition.definer, op.regions[1].blocks[0]
    if not comparison or comparison.name not in arith.cmpi:
        return
    predicate = comparison.attrs["predicate"]
    for user in [user for argument in after.arguments for user in edit.users(argument)]:
        operands = tuple(
            forwarded[value.position] if value.owner is after else value for value in user.operands
        )
        is_same = (
            user.name == comparison.name and operands == comparison.operands and edit.is_used(user.results[0])
        )
        if is_same and user.attrs["predicate"] in (predicate, negate_predicate(predicate)):
            edit.replace(user, int(user.attrs["predicate"] == predicate))


@restructure(scf.while_(*ANY))
def while_ends_in_if(op: Op, edit: Editor) -> None:
    """The body of a trailing if on the loop condition moves to the start of the second region."""
    terminator, after = op.body.terminator, op.regions[1].blocks[0]
    branch, (condition, *forwarded) = terminator.previous, terminator.operands
    if not branch or branch.name not in scf.if_ or branch.operands[0] is not condition or branch.attrs:
        return
    nested_ops = branch.walk()[1:]
    # A block argument of the loop is not a valid operand of an affine op.
    if not is_empty(branch.regions[1]) or any(inner.name.startswith("affine.") for inner in nested_ops):
        return
    used = [value for inner in nested_ops for value in inner.operands]
    local = [value for value in dict.fromkeys(used) if value.block is op.body]
    body = Block(value.type for value in forwarded + local)
    for value, argument in zip(local, body.arguments[len(forwarded) :], strict=True):
        edit.replace_uses(value, argument, branch.regions[0])
    then_results = edit.inline(branch.body, [], body)
    passed = zip(forwarded, body.arguments, strict=False)
    edit.splice(
        after, [then_results[old.position] if old.definer is branch else new for old, new in passed], body
    )
    edit.replace(branch, branch.regions[1].blocks[0].terminator.operands if branch.results else [])
    edit.rebuild(terminator, [*terminator.operands, *local])
    types = [argument.type for argument in body.arguments]
    new = edit.create(op.name, op.operands, types, op, [op.regions[0], Region([body])], **op.attrs)
    edit.replace(op, new.results[: len(forwarded)])


@restructure(scf.while_(*ANY))
def while_invariant_argument(op: Op, edit: Editor) -> None:
    """An argument that each iteration yields unchanged is its initial value."""
    forwarded, after = op.body.terminator.operands[1:], op.regions[1].blocks[0]
    for argument, initial, yielded in zip(
        op.body.arguments, op.operands, after.terminator.operands, strict=True
    ):
        if (forwarded[yielded.position] if yielded.owner is after else yielded) in (argument, initial):
            edit.replace_uses(argument, initial)


@restructure(scf.while_(*ANY))
def while_unused_values(op: Op, edit: Editor) -> None:
    """Arguments and results that are not used are not passed."""
    before, after = op.body, op.regions[1].blocks[0]
    inputs = [argument.position for argument in before.arguments if edit.is_used(argument)]
    pairs = enumerate(zip(after.arguments, op.results, strict=True))
    outputs = [position for position, pair in pairs if any(map(edit.is_used, pair))]
    if len(inputs) == len(op.operands) and len(outputs) == len(op.results):
        return
    condition, *forwarded = before.terminator.operands
    edit.rebuild(before.terminator, [condition, *select_items(forwarded, outputs)])
    edit.rebuild(after.terminator, select_items(after.terminator.operands, inputs))
    regions = [Region([keep_arguments(before, inputs, edit)]), Region([keep_arguments(after, outputs, edit)])]
    types = select_items(op.head.result_types, outputs)
    keep_results(
        op,
        edit.create(op.name, select_items(op.operands, inputs), types, op, regions, **op.attrs),
        outputs,
        edit,
    )
