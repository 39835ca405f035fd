"""Reachability and dominance among the blocks of a region."""

from eggfold.engine.ir.operations import Block, Region


def _get_successors(block: Block) -> tuple[Block, ...]:
    return block.last.successors if block.last else ()


def list_reachable_blocks(region: Region) -> list[Block]:
    """Return the blocks that are reachable from the entry block, in reverse postorder."""
    entry = region.blocks[0]
    order, visited, stack = [], {entry}, [(entry, iter(_get_successors(entry)))]
    while stack:
        successor = next((block for block in stack[-1][1] if block not in visited), None)
        if successor:
            visited.add(successor)
            stack.append((successor, iter(_get_successors(successor))))
        else:
            order.append(stack.pop()[0])
    return order[::-1]


def remove_unreachable_blocks(region: Region) -> bool:
    """Remove the unreachable blocks of `region`, and return whether there were any."""
    block_count = len(region.blocks)
    if block_count > 1:
        reached = set(list_reachable_blocks(region))
        region.blocks = [block for block in region.blocks if block in reached]
    return len(region.blocks) < block_count


def build_dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """Map each reachable block to those it immediately dominates (Cooper, Harvey and Kennedy's algorithm)."""
    order = list_reachable_blocks(region)
    indices = {block: index for index, block in enumerate(order)}
    predecessors: list[list[int]] = [[] for _ in order]
    for index, block in enumerate(order):
        for successor in _get_successors(block):
            predecessors[indices[successor]].append(index)
    idom = {0: 0}
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            common, *others = sorted((p for p in predecessors[index] if p in idom), reverse=True)
            for other in others:
                while common != other:
                    common, other = (idom[common], other) if common > other else (common, idom[other])
            changed |= idom.get(index) != common
            idom[index] = common
    tree: dict[Block, list[Block]] = {block: [] for block in order}
    for index in range(1, len(order)):
        tree[order[idom[index]]].append(order[index])
    return tree
