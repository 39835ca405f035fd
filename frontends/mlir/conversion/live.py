"""A live MLIR module together with the engine's model of it."""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Regions
from eggfold.frontends.mlir.bindings import get_bindings, to_list
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter
from eggfold.frontends.mlir.conversion.builder import LiveOpBuilder
from eggfold.frontends.mlir.conversion.interfaces import TraitInference
from eggfold.frontends.mlir.conversion.properties import PropertyConverter, allow_unregistered_dialects
from eggfold.frontends.mlir.conversion.reader import ModuleReader
from eggfold.frontends.mlir.conversion.writer import ModelDiff, ModuleWriter
from eggfold.frontends.mlir.scratch import ScratchRegion


@dataclass(frozen=True)
class RejectedOp:
    """A function or module that failed to verify after optimization, and was restored to its input state."""

    symbol: str
    """Its symbol name, or the name of the op if it has none."""
    diagnostic: str
    op: Op
    """The model of the version that failed to verify."""


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disable garbage collection: nearly all objects allocated here survive, so it would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class LiveProgram:
    """Edit `root`, then call `write_module` once. Nothing else may change the module in between.

    The `location` of an op that was read is its handle, which is valid until `write_module`.
    """

    def __init__(self, module: Any, heads: HeadTable, unread: Collection[Any] = ()) -> None:
        """The model omits the regions of the live ops in `unread`, and `write` leaves those unchanged."""
        self.module = module
        self.heads = heads
        self._ir, self._context = get_bindings(module), module.context
        self._attributes = AttributeConverter(self._ir, self._context)
        self._properties = PropertyConverter(self._ir, self._context, self._attributes, heads.registry)
        inference = TraitInference(self._context, self._attributes, self._properties.registry)
        heads.infer_traits, heads.verify_head = inference, inference.verify_head
        heads.is_inherent = self._properties.is_inherent
        reader = ModuleReader(heads, self._attributes, self._properties)
        with _pause_garbage_collection():
            self.root = reader.read_op(module.operation, unread)
        self._snapshot = reader.snapshot
        self._is_written = False

    def write_module(self) -> list[RejectedOp]:
        """Update the module in place to match the model. Restore and return the ops that fail to verify."""
        if self._is_written:
            raise RuntimeError("a program is written once; read the module again to edit it further")
        self._is_written = True
        with _pause_garbage_collection():
            diff = ModelDiff(self.root, self._snapshot)
            return self._apply_diff(diff) if diff else []

    def _apply_diff(self, diff: ModelDiff) -> list[RejectedOp]:
        # A clone shares its attributes with the original, so weights are not copied.
        backup = self.root.handle.clone(False).operation
        builder = LiveOpBuilder(self._ir, self._context, self._attributes, self._properties)
        scratch = builder.scratch
        try:
            with allow_unregistered_dialects(self._context):
                ModuleWriter(diff, builder).apply_diff()
            # Some verifiers count uses, so erase the dead ops first, unless remaining ops still use them.
            if diff.is_closed:
                scratch.erase_all()
                scratch = ScratchRegion(self._ir, self._context)
            return self._restore_invalid(backup, scratch, builder.failures)
        except BaseException:
            scratch.replace_blocks(self.root.handle, backup)  # partly written ops may use values in `scratch`
            raise
        finally:
            scratch.erase_all()
            backup.erase()

    def _restore_invalid(
        self, backup: Any, scratch: ScratchRegion, failures: dict[Op, str]
    ) -> list[RejectedOp]:
        """Restore from `backup` the innermost isolated ops that make the module valid again."""
        failing: list[tuple[Op, Any]] = []
        pending = [(self.root, backup)]
        while pending:
            op, copy = pending.pop()
            if self._find_verifier_error(op):
                failing.append((op, copy))
                pending += self._find_isolated_children(op, copy)
        rejected = []
        for op, copy in reversed(failing):
            if diagnostic := self._find_verifier_error(op):
                causes = [failures[nested_op] for nested_op in op.walk() if nested_op in failures]
                symbol = str(op.attrs.get("sym_name", op.name))
                rejected.append(RejectedOp(symbol, causes[0] if causes else diagnostic, op))
                scratch.replace_blocks(op.handle, copy)
        return rejected

    def _find_isolated_children(self, op: Op, copy: Any) -> Iterator[tuple[Op, Any]]:
        """Yield each isolated op that was read as a child of `op` and still is one, with its backup copy."""
        blocks = [block for region in self._snapshot.blocks.get(op, ()) for block in region]
        copies = [block for region in to_list(copy.regions) for block in region.blocks]
        for block, block_copy in zip(blocks, copies, strict=True):
            for child, child_copy in zip(self._snapshot.ops[block], block_copy.operations, strict=True):
                is_attached = child.block is block and any(block in region.blocks for region in op.regions)
                if child.head.traits.regions is Regions.ISOLATED and is_attached:
                    yield child, child_copy.operation

    def _find_verifier_error(self, op: Op) -> str | None:
        try:
            op.handle.verify()
        except self._ir.MLIRError as error:
            return "; ".join(diagnostic.message for diagnostic in error.error_diagnostics) or str(error)
        return None
