"""Loops that carry a tensor whose static sizes a cast has erased."""

from collections.abc import Sequence

from eggfold.engine import ANY, Block, Editor, Op, Region, Ssa, restructure
from eggfold.rules.analysis.slices import Slice
from eggfold.rules.analysis.tensors import cast_if_needed, strip_erasing_cast
from eggfold.rules.analysis.windows import can_insert
from eggfold.rules.dialects import scf, tensor
from eggfold.rules.scf.trip_counts import get_parallel_insertions

RULE_SET = "folds"


def _rebuild_with_initial_values(loop: Op, initial: Sequence[Ssa], edit: Editor) -> Op:
    """Rebuild `loop` with the values `initial`. Casts restore the old types for its body and its users."""
    types, old_body = [value.type for value in initial], loop.body
    body = Block([*(index.type for index in old_body.arguments[: -len(types)]), *types])
    edit.splice(old_body, [None] * len(old_body.arguments), body)
    insertion_point = body.first or body.terminator
    for old_value, new_value in zip(old_body.arguments, body.arguments, strict=True):
        # The destination of a parallel insertion must be the block argument itself.
        for user in edit.users(old_value):
            if user.name in tensor.parallel_insert_slice and user.operands[1] is old_value:
                edit.rebuild(user, [user.groups[0], [new_value], *user.groups[2:]])
        edit.replace_uses(
            old_value,
            edit.build(
                cast_if_needed(new_value, new_value.type, old_value.type), old_value.type, insertion_point
            ),
        )
    operands = [*loop.operands[: -len(types)], *initial]
    new_loop = edit.create(loop.name, operands, types, loop, [Region([body])], **loop.attrs)
    pairs = zip(new_loop.results, loop.results, strict=True)
    edit.replace(
        loop, [cast_if_needed(new_value, new_value.type, old_value.type) for new_value, old_value in pairs]
    )
    return new_loop


@restructure(scf.for_(*ANY, tensor.cast(ANY), *ANY))
def for_of_cast(op: Op, edit: Editor) -> None:
    """A loop-carried tensor keeps the static sizes on which its initial and yielded values agree."""
    initial, yielded = list(op.operands[3:]), list(op.body.terminator.operands)
    for position, (initial_source, yielded_source) in enumerate(
        zip(map(strip_erasing_cast, initial), map(strip_erasing_cast, yielded), strict=True)
    ):
        if initial_source.type == yielded_source.type:
            initial[position], yielded[position] = initial_source, yielded_source
    if initial != list(op.operands[3:]):
        edit.rebuild(op.body.terminator, yielded)
        _rebuild_with_initial_values(op, initial, edit)


@restructure(scf.forall(*ANY, tensor.cast(ANY), *ANY))
def forall_of_cast(op: Op, edit: Editor) -> None:
    """A forall preserves the sizes of its outputs, so it absorbs casts that erase them."""
    outputs, insertions = list(map(strip_erasing_cast, op.groups[3])), get_parallel_insertions(op)
    if insertions is None or outputs == op.groups[3]:
        return
    output_by_argument = dict(zip(op.body.arguments[-len(outputs) :], outputs, strict=True))
    if all(
        can_insert(i.operands[0].type, Slice.from_op(i), output_by_argument[i.operands[1]].type)
        for i in insertions
    ):
        _rebuild_with_initial_values(op, outputs, edit)
