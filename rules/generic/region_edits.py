"""Edits that the folds of control flow share."""

from collections.abc import Iterator, Sequence

from eggfold.engine import Block, Editor, Op, Region, Ssa
from eggfold.rules.dialects import arith


def select_items[T](items: Sequence[T], kept: Sequence[int]) -> list[T]:
    return [items[position] for position in kept]


def match_negation(condition: Ssa) -> Ssa | None:
    """Return the value that `condition` negates, or None if it is not a negation."""
    op = condition.definer
    return op.operands[0] if op and op.name in arith.xori and op.operands[1].integer == -1 else None


def is_empty(region: Region) -> bool:
    return not region.blocks or region.blocks[0].first is region.blocks[0].last


def inline_region(op: Op, region: Region, edit: Editor, arguments: Sequence[Ssa] = ()) -> None:
    """Replace `op` by `region`, one of its regions, which is empty or has one block."""
    edit.replace(op, edit.inline(region.blocks[0], arguments, op) if region.blocks else [])


def keep_arguments(block: Block, kept: Sequence[int], edit: Editor) -> Block:
    """Move the ops of `block` to a new block with only the arguments `kept`. The others must be unused."""
    new = Block(argument.type for argument in select_items(block.arguments, kept))
    arguments = dict(zip(kept, new.arguments, strict=True))
    edit.splice(block, [arguments.get(position) for position in range(len(block.arguments))], new)
    return new


def keep_results(op: Op, new: Op, kept: Sequence[int], edit: Editor) -> None:
    """Replace `op` by `new`, which has only the results `kept`. The others must be unused."""
    for old, result in zip(select_items(op.results, kept), new.results, strict=True):
        edit.replace_uses(old, result)
    edit.erase(op)


def iter_exit_terminators(op: Op) -> Iterator[Op]:
    """Yield the terminators that provide the results of `op`."""
    terminators = (block.last for region in op.regions for block in region.blocks)
    return (terminator for terminator in terminators if terminator and not terminator.successors)
