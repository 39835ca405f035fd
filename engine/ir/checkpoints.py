"""Undoing edits to a function."""

from eggfold.engine.ir.operations import Op


class Checkpoint:
    """A snapshot of an op's contents, given as its `walk()`. Restoring it preserves object identity."""

    def __init__(self, ops: list[Op]) -> None:
        self.function = ops[0]
        self._ops = ops
        self._operands = [op.operands for op in ops]
        self._parents = [op.block for op in ops]
        self._regions = [(op, op.regions) for op in ops if op.regions]
        self._blocks = [(region, list(region.blocks)) for _, regions in self._regions for region in regions]
        terminators = [block.last for _, blocks in self._blocks for block in blocks if block.last]
        self._successors = [(op, op.successors) for op in terminators]

    @property
    def is_current(self) -> bool:
        """Whether the function still has the same ops, with the same blocks, operands and successors."""
        ops = self.function.walk()
        return (
            ops == self._ops
            and [op.operands for op in ops] == self._operands
            and [op.block for op in ops] == self._parents
            and all(op.successors == successors for op, successors in self._successors)
        )

    def restore_function(self) -> None:
        for op, regions in self._regions:
            op.regions = regions
            for region in regions:
                region.op = op
        for region, blocks in self._blocks:
            region.blocks = list(blocks)
            for block in blocks:
                block.region, block.first, block.last = region, None, None
        for op, operands, parent in zip(self._ops, self._operands, self._parents, strict=True):
            op.operands = operands
            if parent and op is not self.function:
                parent.insert_op(op)
        for op, successors in self._successors:
            op.successors = successors
