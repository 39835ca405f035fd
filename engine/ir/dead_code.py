"""Dead code elimination: removing ops that have unused results and no side effect."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from eggfold.engine.ir.dominance import remove_unreachable_blocks
from eggfold.engine.ir.heads import KEEP, HeadTable
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Effect, Regions

_REMOVABLE_EFFECTS = (Effect.PURE, Effect.READ, Effect.FRESH, Effect.NESTED)


def remove_dead_code(function: Op) -> list[Op]:
    """Remove the unreachable blocks and the dead ops in `function`, and return the removed dead ops."""
    ops = function.walk()
    if sum([remove_unreachable_blocks(region) for op in ops if op.regions for region in op.regions]):
        ops = function.walk()
    del ops[0]
    use_counts = Counter([value for op in ops for value in op.operands])
    live_ops: set[Op | None] = set()
    fixed_ops: set[Op | None] = set()
    for op in ops:
        if op.regions and op.head.traits.regions is Regions.FIXED and op not in fixed_ops:
            fixed_ops.update(op.walk()[1:])
    worklist: list[Op] = []
    for op in reversed(ops):
        effect = op.head.effect
        if effect not in _REMOVABLE_EFFECTS or op in live_ops:
            # A region's yield does not keep its parent live. A branch does, because it may loop forever.
            if effect is not Effect.YIELD or op in live_ops:
                live_ops.add(op.parent)
            live_ops.add(op)
        elif op not in fixed_ops and not (use_counts[op.results[0]] if op.results else 0):
            worklist.append(op)
    removed: list[Op] = []
    erased: set[Op] = set()
    while worklist:
        op = worklist.pop()
        if op in erased or any(use_counts[value] for value in op.results) or _is_required_by_block(op):
            continue
        for inner in op.walk() if op.regions else (op,):
            if inner not in erased:
                erased.add(inner)
                for value in inner.operands:
                    use_counts[value] -= 1
                    owner = value.owner
                    if (
                        not use_counts[value]
                        and isinstance(owner, Op)
                        and owner not in live_ops
                        and owner not in fixed_ops
                    ):
                        worklist.append(owner)
        op.remove_from_block()
        removed.append(op)
    return removed


def _is_required_by_block(op: Op) -> bool:
    """Return whether `op` is the only op of a block in a region of unknown kind.

    An empty block is printed like a region with no block, which the parent's verifier may reject.
    """
    is_only_op = op.previous is None and op.next is None
    return is_only_op and op.parent is not None and op.parent.head.traits.regions is Regions.UNKNOWN


@contextmanager
def preserve_unused_results(functions: list[Op], heads: HeadTable) -> Iterator[None]:
    """Within this context, treat the results that `functions` never use as live."""
    for function in functions:
        ops = function.walk()[1:]
        used = {value for op in ops for value in op.operands}
        for op in ops:
            unused = tuple(value for value in op.results if value not in used)
            if unused and op.block and op.next and op.head.effect in _REMOVABLE_EFFECTS:
                op.block.insert_op(
                    Op(heads.intern_head(KEEP, {}, [value.type for value in unused], ()), unused), op.next
                )
    yield
    for function in functions:
        for op in function.walk():
            if op.name == KEEP:
                op.remove_from_block()
