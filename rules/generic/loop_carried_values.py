"""The values that `scf.for` and `affine.for` carry from one iteration to the next."""

from collections.abc import Sequence

from eggfold.engine import ANY, Block, Editor, Effect, Op, Region, Ssa, restructure
from eggfold.rules.analysis.loop_ranges import compute_trip_count_range
from eggfold.rules.dialects import affine, scf

RULE_SET = "folds"


def _get_initial_values(loop: Op) -> tuple[Ssa, ...]:
    return loop.operands[len(loop.operands) - len(loop.results) :]


def _forward_carried_values(loop: Op, editor: Editor) -> None:
    """Replace uses of carried values that never change, duplicate another, or yield a loop invariant."""
    seen: dict[tuple[Ssa, Ssa], tuple[Ssa, Ssa]] = {}
    for initial, argument, result in zip(
        _get_initial_values(loop), loop.body.arguments[1:], loop.results, strict=True
    ):
        yielded = loop.body.terminator.operands[result.position]
        replacements = (initial, initial) if yielded in (initial, argument) else seen.get((initial, yielded))
        if replacements:
            editor.replace_uses(argument, replacements[0])
            editor.replace_uses(result, replacements[1])
            continue
        seen[initial, yielded] = argument, result
        if (
            editor.is_used(result)
            and not editor.is_inside(yielded, loop)
            and compute_trip_count_range(loop).low > 0
        ):
            editor.replace_uses(result, yielded)


def _find_live_values(loop: Op, editor: Editor) -> tuple[list[int], set[Op]]:
    """Return the positions of carried values and the body ops on which a used result or an effect depends."""
    body, yielded = loop.body, loop.body.terminator.operands
    kept = {result.position for result in loop.results if editor.is_used(result)}
    ops = {op for op in body if editor.effects(op) - {Effect.READ, Effect.FRESH}}
    worklist = [yielded[position] for position in kept]
    worklist += [value for op in ops for inner in op.walk() for value in inner.operands]
    while worklist:
        value = worklist.pop()
        if value.owner is body and value.position and value.position - 1 not in kept:
            kept.add(value.position - 1)
            worklist.append(yielded[value.position - 1])
        elif value.definer and value.block is body and value.definer not in ops:
            ops.add(value.definer)
            worklist += [operand for inner in value.definer.walk() for operand in inner.operands]
    return sorted(kept), ops


def _rebuild_loop(loop: Op, kept: Sequence[int], ops: set[Op], editor: Editor) -> None:
    """Rebuild `loop` with only the carried values at the positions `kept` and the body ops in `ops`."""
    old, initial = loop.body, [_get_initial_values(loop)[position] for position in kept]
    arguments = [old.arguments[0], *(old.arguments[position + 1] for position in kept)]
    body = Block(argument.type for argument in arguments)
    operands = [*loop.groups[:2], initial] if loop.name in affine.for_ else [*loop.operands[:3], *initial]
    types = [value.type for value in initial]
    new = editor.create(loop.name, operands, types, loop, [Region([body])], **loop.attrs)
    for op in old:
        if op in ops:
            editor.move(op, body)
    terminator = old.terminator
    editor.create(
        terminator.name, [terminator.operands[position] for position in kept], [], body, **terminator.attrs
    )
    old_values = [*arguments, *(loop.results[position] for position in kept)]
    for value, replacement in zip(old_values, [*body.arguments, *new.results], strict=True):
        editor.replace_uses(value, replacement)
    editor.erase(loop)


def _remove_redundant_carried_values(loop: Op, editor: Editor) -> None:
    """A carried value is removed if it never changes, duplicates another, or feeds no result or effect."""
    _forward_carried_values(loop, editor)
    if not all(map(editor.is_used, loop.results)):
        kept, ops = _find_live_values(loop, editor)
        if len(kept) < len(loop.results):
            _rebuild_loop(loop, kept, ops, editor)


scf_for_carried_values = restructure(scf.for_(ANY, ANY, ANY, ANY, *ANY))(_remove_redundant_carried_values)
affine_for_carried_values = restructure(affine.for_([*ANY], [*ANY], [ANY, *ANY]))(
    _remove_redundant_carried_values
)
