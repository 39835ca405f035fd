"""Printing of model ops in MLIR's custom syntax."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from eggfold.engine.ir.attributes import find_blobs
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.engine.ir.printer import list_external_blocks, list_external_values
from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter
from eggfold.frontends.mlir.conversion.builder import LiveOpBuilder
from eggfold.frontends.mlir.conversion.properties import PropertyConverter, allow_unregistered_dialects
from eggfold.frontends.mlir.conversion.reader import ModelSnapshot
from eggfold.frontends.mlir.conversion.writer import ModelDiff, ModuleWriter
from eggfold.frontends.mlir.printer import needs_translation
from eggfold.frontends.mlir.source import load_bindings
from eggfold.frontends.mlir.versions.detection import Version
from eggfold.frontends.mlir.versions.op_translation import OpTranslator
from eggfold.frontends.mlir.versions.text_translation import translate_text

MAX_BRIEF_ELEMENTS = 64
"""With `brief=True`, a constant with more elements than this is elided."""

_PLACEHOLDER_PREFIX = "eggfold_value_"


def render_op(
    op: Op,
    context: Any = None,
    names: Mapping[Ssa, str] | None = None,
    brief: bool = False,
    version: Version = None,
) -> str:
    """Return `op` as LLVM `version` would print it, in generic form if it does not verify in isolation.

    Values defined outside `op` are `%arg0` and so on. `context` defaults to that of the op's program.
    With `brief`, the text is for display only: it has no aliases, resources or large constants.
    """
    with _create_live_copy(op, context) as (copy, copies, ir):
        # Some verifiers read the parent, so the op is detached only when necessary.
        if not brief and not list_external_values(op) and not list_external_blocks(op):
            copy.handle.detach_from_parent()  # only a top-level op prints its resources
        flags = {"use_local_scope": True, "large_elements_limit": MAX_BRIEF_ELEMENTS} if brief else {}
        if brief and op.operands and not op.regions and not op.successors:
            flags["assume_verified"] = True  # it may verify only in its original surroundings
        copy_names = {copies[value]: name for value, name in (names or {}).items() if value in copies}
        values = _attach_placeholders(copy_names, ir, copy.handle.context)
        text = _print_op(copy.handle, version, flags | {"use_name_loc_as_prefix": bool(values)})
    return (_replace_placeholders(text, values, copy_names) if values else text).rstrip("\n")


def _print_op(op: Any, version: Version, flags: Mapping[str, Any]) -> str:
    """Print the live `op`, which must be a copy because translation may modify it."""
    if not needs_translation(op.context, version):
        return str(op.get_asm(**flags))
    translator = OpTranslator(op.context, version, generic=False)
    if ops := translator.find_ops(op):
        with suppress(get_bindings(op).MLIRError):  # An op that does not verify is printed in generic form.
            if flags.get("assume_verified") or op.verify():
                op, flags = translator.translate_ops(op, ops), {**flags, "assume_verified": True}
    return b"".join(translate_text(op.get_asm(binary=True, **flags), version)).decode()


def find_verifier_error(op: Op, context: Any) -> str | None:
    """Return the error message of MLIR's verifier for `op`, or None if it verifies."""
    try:
        with _create_live_copy(op, context) as (copy, _, _):
            copy.handle.verify()
    except get_bindings(context).MLIRError as error:
        return "; ".join(diagnostic.message for diagnostic in error.error_diagnostics) or str(error)
    except ValueError as error:
        return str(error)
    return None


@contextmanager
def _create_live_copy(op: Op, context: Any) -> Iterator[tuple[Op, dict[Ssa, Ssa], Any]]:
    """Yield a copy of `op` that has live handles, a map from values to their copies, and the bindings."""
    context = context or next(_find_contexts(op))
    ir = get_bindings(context)
    attributes = AttributeConverter(ir, context)
    builder = LiveOpBuilder(ir, context, attributes, PropertyConverter(ir, context, attributes, None))
    free_values = list_external_values(op)
    entry = Block(value.type for value in free_values)
    exits = {block: Block(value.type for value in block.arguments) for block in list_external_blocks(op)}
    copies = dict(zip(free_values, entry.arguments, strict=True))
    copy = clone_op(op, copies, exits)
    for nested_op in copy.walk():
        nested_op.location = None  # it may be the handle of an op that has been erased
    entry.insert_op(copy)
    with allow_unregistered_dialects(context):
        location = ir.Location.unknown(context)
        holder = ir.Operation.create("eggfold.scratch", regions=1, loc=location, ip=False).operation
        root = Op(op.head, (), (Region([entry, *exits.values()]),), handle=holder)
        try:
            ModuleWriter(ModelDiff(root, ModelSnapshot()), builder).apply_diff()
            for reason in builder.failures.values():
                raise ValueError(reason)
            yield copy, copies, ir
        finally:
            builder.scratch.take_blocks(holder)
            builder.scratch.erase_all()


def _attach_placeholders(names: Mapping[Ssa, str], ir: Any, context: Any) -> list[Ssa]:
    """Name values by placeholders in their locations, because MLIR would alter some of the real names."""
    values = [value for value in names if value.definer is None or value.position == 0]
    for index, value in enumerate(values):
        location = ir.Location.name(f"{_PLACEHOLDER_PREFIX}{index}_", context=context)
        if value.definer:
            value.definer.handle.location = location
        else:
            value.handle.set_location(location)
    return values


def _replace_placeholders(text: str, values: list[Ssa], names: Mapping[Ssa, str]) -> str:
    def get_value_name(match: re.Match[str]) -> str:
        value = values[int(match[1])]
        # One of several results of an outside op is a block argument here, and keeps its `#index`.
        base_name = names[value].partition("#")[0] if value.definer else names[value]
        # A suffix distinguishes the results of an op that names each one; a numeric name cannot take one.
        return (
            base_name.replace("%", "%v") + match[2]
            if match[2] and base_name[1].isdigit()
            else base_name + match[2]
        )

    return re.sub(rf"%{_PLACEHOLDER_PREFIX}(\d+)_(\w*)", get_value_name, text)


def _find_contexts(root: Op) -> Iterator[Any]:
    """Yield candidate contexts. A blob can only be printed in its own context, so blob contexts are first."""
    ops = root.walk()
    yield from (blob.handle.context for op in ops for blob in find_blobs(op.attrs.values()))
    yield from (op.location.context for op in ops if op.location is not None)
    yield load_bindings().Context()
