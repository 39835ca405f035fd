"""Updates a live module to match its model, by comparing the model with a snapshot of what was read."""

from typing import Any

from eggfold.engine.ir.operations import Block, Op, Ssa
from eggfold.frontends.mlir.conversion.builder import LiveOpBuilder
from eggfold.frontends.mlir.conversion.reader import ModelSnapshot


class ModelDiff:
    """The differences between a model and its snapshot. Computing them makes no call into MLIR."""

    def __init__(self, root: Op, snapshot: ModelSnapshot) -> None:
        self.snapshot = snapshot
        self.changes: list[tuple[Op, None] | tuple[Block, list[Op]]] = []
        """The ops whose blocks differ and the blocks whose ops differ, parents before children."""
        self.rewired_ops: list[Op] = []
        """The ops that were read and now have different operands or successors."""
        self.ops = [root]
        self.blocks: set[Block] = set()
        worklist = [root]
        while worklist:
            parent = worklist.pop()
            regions = [region.blocks for region in parent.regions]
            if regions != snapshot.blocks.get(parent, []):
                self.changes.append((parent, None))
            for blocks in regions:
                self.blocks.update(blocks)
                for block in blocks:
                    worklist += self._compare_block(block)

    def _compare_block(self, block: Block) -> list[Op]:
        """Record how `block` differs from the snapshot, and return its ops that have regions."""
        ops, get_original_operands = list(block), self.snapshot.operands.get
        self.ops += ops
        if ops != self.snapshot.ops.get(block):
            self.changes.append((block, ops))
        self.rewired_ops += [op for op in ops if get_original_operands(op, op.operands) != op.operands]
        if (last := block.last) and self.snapshot.successors.get(last, last.successors) != last.successors:
            self.rewired_ops.append(last)
        return [op for op in ops if op.regions]

    def __bool__(self) -> bool:
        return bool(self.changes or self.rewired_ops)

    @property
    def is_closed(self) -> bool:
        """Whether the program contains every value and block that it uses."""
        defined: set[Ssa] = {value for op in self.ops for value in op.results}
        defined.update(self.snapshot.free_values, *(block.arguments for block in self.blocks))
        targets = [target for block in self.blocks if block.last for target in block.last.successors]
        used = [value for op in self.ops for value in op.operands]
        return defined.issuperset(used) and self.blocks.issuperset(targets)


class ModuleWriter:
    """Applies a diff top-down, so that nothing is moved into itself. Dead ops move to the scratch region."""

    def __init__(self, diff: ModelDiff, builder: LiveOpBuilder) -> None:
        self._diff = diff
        self._snapshot = diff.snapshot
        self._builder = builder
        self._scratch = builder.scratch
        self._moved: set[Op] = set()  # the ops that were read and have been moved to their new position

    def apply_diff(self) -> None:
        for parent, ops in self._diff.changes:
            if isinstance(parent, Op):
                self._arrange_blocks(parent)
            else:
                self._arrange_ops(parent, ops or [])
        for op in (*self._diff.rewired_ops, *self._builder.incomplete_ops):
            self._update_uses(op)

    def _arrange_blocks(self, op: Op) -> None:
        for blocks in self._snapshot.blocks.get(op, ()):
            for block in blocks:
                if block not in self._diff.blocks:
                    block.handle.append_to(self._scratch.region)
        for index, region in enumerate(op.regions):
            handle = op.handle.regions[index]
            for block in region.blocks:
                if block.handle is None:
                    self._builder.create_block(block, handle, op)
                else:
                    block.handle.append_to(handle)

    def _arrange_ops(self, block: Block, ops: list[Op]) -> None:
        """Make the live `block` hold `ops`. Removed ops move to the scratch region, and may be reinserted."""
        retained, discard = set(ops), self._scratch.block.append
        unvisited: list[Op] = []  # the ops in the block that are not yet visited, in reverse order
        for op in reversed(self._snapshot.ops.get(block, ())):
            if op in retained:
                unvisited.append(op)
            elif op not in self._moved:
                discard(op.handle)
        moved, create = self._moved, self._builder.create_op
        for op in ops:
            while unvisited and unvisited[-1] in moved:
                unvisited.pop()
            if unvisited and unvisited[-1] is op:
                unvisited.pop()
            elif op.handle is None:
                handle = create(op)
                block.handle.append(handle)
                if unvisited:
                    handle.move_before(unvisited[-1].handle)
            else:
                moved.add(op)
                if unvisited:
                    op.handle.move_before(unvisited[-1].handle)
                else:
                    block.handle.append(op.handle)

    def _update_uses(self, op: Op) -> None:
        uses: Any = op.handle.operands
        original_operands = self._snapshot.operands.get(op)
        for index, value in enumerate(op.operands):
            if original_operands is None or original_operands[index] is not value:
                uses[index] = value.handle or self._builder.get_placeholder(value.type)
        for index, block in enumerate(op.successors):
            op.handle.successors[index] = block.handle or self._scratch.block
