"""Temporary storage for live ops that are not part of the program."""

import io
from typing import Any

from eggfold.frontends.mlir.bindings import to_list


class ScratchRegion:
    """A region outside the module. Its contents are erased all at once, so their order does not matter."""

    def __init__(self, ir: Any, context: Any) -> None:
        self._location = ir.Location.unknown(context)
        self._op = ir.Operation.create("builtin.module", regions=1, loc=self._location, ip=False).operation
        self.region = self._op.regions[0]
        self.block = self.region.blocks.append()

    def create_value(self, type: Any) -> Any:
        return self.block.add_argument(type, self._location)

    def take_blocks(self, op: Any) -> None:
        for region in to_list(op.regions):
            for block in list(region.blocks):
                block.append_to(self.region)

    def replace_blocks(self, op: Any, source: Any) -> None:
        """Give `op` copies of the blocks of `source`. The op itself stays, since a caller may hold it."""
        self.take_blocks(op)
        copy = source.clone(False).operation
        for region, copied_region in zip(to_list(op.regions), to_list(copy.regions), strict=True):
            for block in list(copied_region.blocks):
                block.append_to(region)
        copy.erase()

    def clone_without_regions(self, op: Any) -> Any:
        """Return a detached copy of `op` with empty regions. Its blocks are moved here during the clone."""
        contents = [(region, list(region.blocks)) for region in to_list(op.regions)]
        self.take_blocks(op)
        copy = op.clone(False).operation
        for region, blocks in contents:
            for block in blocks:
                block.append_to(region)
        return copy

    def to_bytecode(self) -> bytes:
        data = io.BytesIO()
        self._op.write_bytecode(data)
        return data.getvalue()

    def erase_all(self) -> None:
        self._op.erase()
