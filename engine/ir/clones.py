"""Deep copies of ops."""

from eggfold.engine.ir.operations import Block, Op, Region, Ssa


def clone_op(op: Op, values: dict[Ssa, Ssa] | None = None, blocks: dict[Block, Block] | None = None) -> Op:
    """Return a detached deep copy of `op`, with the same locations and no handles.

    `values` and `blocks` map those defined outside `op` to their replacements; unmapped ones are shared.
    Both dicts gain an entry for each value or block that is copied.
    """
    values = {} if values is None else values
    blocks = {} if blocks is None else blocks
    copies = []
    for original in op.walk():
        regions = tuple(_clone_empty_region(region, values, blocks) for region in original.regions)
        copy = Op(original.head, original.operands, regions, original.successors, original.location)
        values.update(zip(original.results, copy.results, strict=True))
        if original is not op and original.block:
            blocks[original.block].insert_op(copy)
        copies.append(copy)
    # A value may be used before it is defined, so uses are mapped last.
    for copy in copies:
        copy.operands = tuple([values.get(value, value) for value in copy.operands])
        copy.successors = tuple([blocks.get(block, block) for block in copy.successors])
    return copies[0]


def _clone_empty_region(region: Region, values: dict[Ssa, Ssa], blocks: dict[Block, Block]) -> Region:
    for block in region.blocks:
        blocks[block] = Block(value.type for value in block.arguments)
        values.update(zip(block.arguments, blocks[block].arguments, strict=True))
    return Region([blocks[block] for block in region.blocks])
