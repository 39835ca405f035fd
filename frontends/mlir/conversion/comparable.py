"""Reading of several modules so that two ops share a head only if they are the same op.

`LiveProgram` numbers blobs per module, and does not read the properties of unknown ops. That suffices to
optimize a module, but not to compare it with another.
"""

import hashlib
from typing import Any

from eggfold.engine.ir.attributes import Array, Blob
from eggfold.engine.ir.heads import Head, HeadTable
from eggfold.frontends.mlir.bindings import create_holder_op
from eggfold.frontends.mlir.conversion.attributes import is_lossless, print_elided_op
from eggfold.frontends.mlir.conversion.live import LiveProgram
from eggfold.frontends.mlir.conversion.properties import OpTemplate, make_template
from eggfold.frontends.mlir.scratch import ScratchRegion


class ComparableProgram(LiveProgram):
    """A program that is never written back. Each module may have a different context."""

    def __init__(self, module: Any, heads: HeadTable) -> None:
        super().__init__(module, HeadTable(heads.registry))
        heads.infer_traits, heads.is_inherent = self.heads.infer_traits, self.heads.is_inherent
        heads.verify_head, self.heads = self.heads.verify_head, heads
        self._blobs: dict[int, Blob] = {}
        self._distinct_users = ScratchRegion(self._ir, self._context)
        shared_heads: dict[Head, Head] = {}
        for op in self.root.walk():
            head = op.head
            hidden_properties = (
                self._properties.read_opaque_properties(op.handle)
                if self._properties.may_have_hidden_properties(head)
                else {}
            )
            if hidden_properties or head not in shared_heads:
                attrs = {
                    name: self._renumber_blobs(value)
                    for name, value in {**head.attrs, **hidden_properties}.items()
                }
                op.head = heads.intern_head(
                    head.name, attrs, head.operand_types, head.result_types, handle=op.handle
                )
                if not hidden_properties:
                    shared_heads[head] = op.head
            else:
                op.head = shared_heads[head]

    def _renumber_blobs(self, value: Any) -> Any:
        if isinstance(value, Array):
            return Array(map(self._renumber_blobs, value))
        if not isinstance(value, Blob):
            return value
        if value.id not in self._blobs:
            self._blobs[value.id] = self._create_hashed_blob(value.handle)
        return self._blobs[value.id]

    def _create_hashed_blob(self, handle: Any) -> Blob:
        """Return a blob for the attribute or template `handle`, numbered by a digest of its contents."""
        is_template = isinstance(handle, OpTemplate)
        op = handle.op if is_template else create_holder_op(self._ir, self._context, handle)
        text = print_elided_op(op)
        if is_template and is_lossless(text) and "__elided__" not in text:
            data = text[text.index(")") :].encode()
        else:
            # A distinct attribute is identified only by which others it equals, so hash all earlier ones too.
            scratch = self._distinct_users if "distinct[" in text else ScratchRegion(self._ir, self._context)
            make_template(op, self._context, scratch).op.location = self._ir.Location.unknown(self._context)
            data = scratch.to_bytecode()
        return Blob(int.from_bytes(hashlib.sha256(data).digest()), handle, text)
