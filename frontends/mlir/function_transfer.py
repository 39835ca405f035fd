"""Moving the functions of a live module between processes, as bytecode."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.pipeline import collect_functions
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import get_bindings, to_list, walk_ops
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.printer import write_bytecode
from eggfold.frontends.mlir.scratch import ScratchRegion

type FunctionPath = tuple[int, ...]
"""The index of each op in its parent's block, from the root down to a function."""

MAX_BYTECODE_BYTES = 1 << 27
"""Each process holds several copies of the module, so one with large weights is not transferred."""

# Parsing one of these creates a new attribute, which does not equal the original.
_IDENTITY_ATTRIBUTE = re.compile(rb"distinct\[|dense_resource<")


class TransferError(Exception):
    """Other processes cannot work on this program. The message gives the reason."""


@dataclass(frozen=True)
class SerializedModule:
    bindings_name: str
    root_name: str
    bytecode: bytes

    def parse_module(self) -> Any:
        ir = source.load_bindings(self.bindings_name)
        try:
            return _parse_root(self.bytecode, self.root_name, source.create_context(ir))
        except ir.MLIRError as error:
            raise TransferError("a new MLIR context cannot parse the module") from error


def _parse_root(bytecode: bytes, root_name: str, context: Any) -> Any:
    """The parser wraps a root of any other name in a `builtin.module`."""
    module = get_bindings(context).Module.parse(bytecode, context)
    return (
        module if root_name == "builtin.module" else module.body.operations[0].operation.detach_from_parent()
    )


class _BoundedBuffer(io.BytesIO):
    """Discards what exceeds `MAX_BYTECODE_BYTES`, since an exception cannot cross MLIR's writer."""

    has_overflowed = False

    def write(self, data: Any) -> int:
        self.has_overflowed |= self.tell() + len(data) > MAX_BYTECODE_BYTES
        return len(data) if self.has_overflowed else super().write(data)


def serialize_module(module: Any) -> SerializedModule:
    buffer = _BoundedBuffer()
    module.operation.write_bytecode(buffer)
    if buffer.has_overflowed:
        raise TransferError(f"the module is larger than {MAX_BYTECODE_BYTES >> 20} MB")
    return SerializedModule(get_bindings(module).__name__, module.operation.name, buffer.getvalue())


def measure_functions(module: Any, dialects: DeclaredDialects) -> dict[FunctionPath, int]:
    """Return the op count of each function, without reading the function bodies into the model."""
    paths, unread = {}, set()
    pending: list[tuple[FunctionPath, Any]] = [((), module.operation)]
    while pending:
        path, op = pending.pop()
        paths[op] = path
        if (members := _list_members(op)) is None:
            unread.add(op)
        pending += [((*path, index), member) for index, member in enumerate(members or ())]
    outline = LiveProgram(module, HeadTable(dialects), unread).root
    functions = collect_functions(outline, {op for op in outline.walk() if op.handle in unread})
    return {paths[function.handle]: len(walk_ops(function.handle)) for function in functions}


def _list_members(op: Any) -> list[Any] | None:
    """Return the ops directly within `op`, or None if it has values or branches, as no symbol table does."""
    members = []
    for index, block in enumerate(block for region in to_list(op.regions) for block in region.blocks):
        if index or len(block.arguments):
            return None
        for member in block.operations:
            if len(member.operation.operands) or len(member.operation.results):
                return None
            members.append(member.operation)
    return members


def resolve_paths(module: Any, paths: Iterable[FunctionPath]) -> list[Any]:
    """Return the live op at each of `paths`."""

    @cache
    def list_children(path: FunctionPath) -> list[Any]:
        blocks = (block for region in to_list(resolve_path(path).regions) for block in region.blocks)
        return [child.operation for block in blocks for child in block.operations]

    def resolve_path(path: FunctionPath) -> Any:
        return list_children(path[:-1])[path[-1]] if path else module.operation

    return list(map(resolve_path, paths))


def check_transferable(functions: Sequence[Any]) -> None:
    """Raise `TransferError` unless these live ops are the same after a round trip through a new context."""
    context = functions[0].context
    new_context = source.create_context(get_bindings(context))
    for name in sorted({op.name for function in functions for op in walk_ops(function)}):
        if context.is_registered_operation(name) != new_context.is_registered_operation(name):
            raise TransferError(f"the module's context and a new one differ in whether {name} is registered")
    for function in functions:
        text = function.get_asm(
            binary=True, enable_debug_info=True, print_generic_op_form=True, use_local_scope=True
        )
        if _IDENTITY_ATTRIBUTE.search(text):
            raise TransferError("a function has a `distinct` or `dense_resource` attribute")


def export_functions(module: Any, other_paths: Iterable[FunctionPath]) -> bytes:
    """Return `module` as bytecode, after deleting the bodies at `other_paths` where MLIR allows that.

    The symbols stay, because the parser verifies every call.
    """
    ir = get_bindings(module)
    scratch = ScratchRegion(ir, module.context)
    for function in resolve_paths(module, other_paths):
        if function.name == "func.func":
            scratch.take_blocks(function)
            function.attributes["sym_visibility"] = ir.StringAttr.get("private", module.context)
    scratch.erase_all()
    return write_bytecode(module)


def import_functions(module: Any, bytecode: bytes, paths: Sequence[FunctionPath]) -> None:
    """Replace the bodies of the functions at `paths` with those that `export_functions` wrote."""
    ir = get_bindings(module)
    exported = _parse_root(bytecode, module.operation.name, module.context)
    scratch = ScratchRegion(ir, module.context)
    for function, replacement in zip(
        resolve_paths(module, paths), resolve_paths(exported, paths), strict=True
    ):
        scratch.replace_blocks(function, replacement)
    scratch.erase_all()
