"""Parsing text or bytecode into a live MLIR module."""

import codecs
import mmap
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from eggfold.engine.errors import OptionError
from eggfold.engine.ir.heads import HeadTable
from eggfold.frontends.legacy import AmbiguousSyntaxError, find_original_column, upgrade_syntax
from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.bytecode import MAGIC, check_producer, find_bytecode_error, get_llvm_version
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.diagnostics import IN_MEMORY_FILE_NAME, SourceDiagnostic, list_syntax_hints
from eggfold.frontends.mlir.discarded_properties import find_discarded_property
from eggfold.frontends.mlir.nesting import NESTING_LIMIT_MESSAGE, find_excess_nesting
from eggfold.frontends.mlir.opaque_aliases import expand_aliases, has_opaque_alias
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.scanner import find_invalid_name, get_line_and_column, remove_blobs
from eggfold.frontends.mlir.versions.detection import Version, detect_version, is_misread_by_24
from eggfold.frontends.mlir.versions.differences import INHERENT_SUFFIX
from eggfold.frontends.mlir.versions.input_translation import restore_attributes, translate_to_24

DEFAULT_BINDINGS = "iree.compiler.ir"
SPLIT_MARKER = "// -----"
LARGE_FILE_BYTES = 1 << 24

# For bindings whose new contexts lack their project's dialects: the module and the function that adds them.
_DIALECT_REGISTRATION = {
    "circt.ir": ("circt", "register_dialects"),
    "torch_mlir.ir": ("torch_mlir.dialects.torch", "register_dialect"),
}
# A context stores resources and identified structs by name, so a second use of a name would conflict.
_NAMED_IN_CONTEXT = re.compile(rb"dense_resource|\{-#|struct\s*<")


@dataclass(frozen=True)
class ParsedModule:
    module: Any
    version: Version = None
    """The LLVM version whose syntax the input has. It is None if both versions read the input."""
    upgraded: bool = False
    """Whether the input had syntax from before LLVM 22."""


@dataclass(frozen=True)
class Chunk:
    data: bytes
    first_line: int = 1


def load_bindings(name: str = DEFAULT_BINDINGS) -> Any:
    """Import the `ir` module of the MLIR Python bindings. `name` is that module or its package."""
    try:
        ir = import_module(name if name.endswith(".ir") else f"{name}.ir")
    except (ImportError, TypeError, ValueError) as error:
        raise OptionError(f"error: cannot import the MLIR bindings {name}: {error}") from error
    if not hasattr(ir, "Context"):
        raise OptionError(f"error: {name} is not a copy of the MLIR bindings, such as {DEFAULT_BINDINGS}")
    return ir


def create_context(ir: Any, *, use_threads: bool = True) -> Any:
    """Return a context with every dialect loaded, since a rule may build an op that the input never uses."""
    if ir.__name__.startswith("jaxlib."):  # jaxlib leaves it to jax to register the dialects.
        context = import_module("jax.interpreters.mlir").make_ir_context()
    else:
        context = ir.Context()
    if registration := _DIALECT_REGISTRATION.get(ir.__name__):
        module, function = registration
        getattr(import_module(module), function)(context)
    context.allow_unregistered_dialects = True
    if not use_threads:
        context.enable_multithreading(False)
    return context


def split_chunks(text: str | bytes, marker: str = SPLIT_MARKER) -> list[Chunk]:
    """Split `text` into chunks at the lines that end in `marker`. Bytecode is a single chunk."""
    data = _to_bytes(text)
    if data.startswith(MAGIC):
        return [Chunk(data)]
    chunks, line = [], 1
    for part in re.split(re.escape(_to_bytes(marker)) + rb"(?=[ \t]*(?:[\r\n]|\Z))", data):
        chunks.append(Chunk(part, line))
        line += part.count(b"\n")
    return chunks


class ContextPool:
    """Provides contexts for parsing. Small inputs share one, as creating it costs more than parsing them."""

    SHARED_BYTES = 1 << 20
    """A context never frees an attribute, so the shared one is replaced after this many bytes of input."""

    def __init__(self, ir: Any) -> None:
        self._ir = ir
        self._shared_context: Any = None
        self._remaining_bytes = 0

    def get_context(self, text: str | bytes) -> Any:
        data = b"" if len(text) > self.SHARED_BYTES else _to_bytes(text)
        if not data or data.startswith(MAGIC) or _NAMED_IN_CONTEXT.search(data):
            return create_context(self._ir)
        if self._remaining_bytes < len(data):
            self._shared_context, self._remaining_bytes = create_context(self._ir), self.SHARED_BYTES
        self._remaining_bytes -= len(data)
        return self._shared_context


def parse_source(data: str | bytes, name: str, context: Any, first_line: int = 1) -> ParsedModule:
    """Parse and verify custom text, generic text or bytecode. Raises `InputError`."""
    source = _to_bytes(data)
    if source.startswith(MAGIC):
        return ParsedModule(_parse_bytecode(source, name, context), 24 if _has_llvm_24(context) else None)

    return _parse_text(b"\n" * (first_line - 1) + source, name, context)


def parse_large_file(path: str, ir: Any) -> ParsedModule | None:
    """Parse a large file through MLIR's memory mapping, since `parse_source` would make two copies of it.

    Return None if the caller must use `parse_source`, which alone reads bytecode, translates legacy syntax
    and reports errors.
    """
    # The bindings raise TypeError for a name that is not UTF-8, and RuntimeError for such a diagnostic.
    with suppress(OSError, TypeError, RuntimeError, ir.MLIRError):
        if os.stat(path).st_size < LARGE_FILE_BYTES:
            return None
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            if mapped[: len(MAGIC)] == MAGIC:
                return None
            outline = remove_blobs(mapped)
        context = create_context(ir)
        is_readable = not _find_unreadable_input(outline) and not is_misread_by_24(outline)
        registry = OpRegistry(context)
        if (
            is_readable
            and not find_discarded_property(outline, registry)
            and not has_opaque_alias(outline, registry)
        ):
            module = ir.Module.parseFile(path, context)
            return ParsedModule(module, _detect_version(module, outline))
    return None


def set_location_file_name(module: Any, name: str) -> None:
    """Set the file name `name` in the locations that the parser generated, which only debug output shows."""
    ir, file_name = get_bindings(module), name.encode(errors="replace").decode()

    def rename_location(location: Any) -> Any:
        # A location prints identically in all releases of the bindings, while its accessors differ.
        if match := re.fullmatch(rf'loc\("{IN_MEMORY_FILE_NAME}":(\d+):(\d+)\)', str(location)):
            return ir.Location.file(file_name, int(match[1]), int(match[2]), context=module.context)
        return location

    def visit_op(op: Any) -> Any:
        op.location = rename_location(op.location)
        for argument in (
            block_argument for region in op.regions for block in region for block_argument in block.arguments
        ):
            argument.set_location(rename_location(argument.location))
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit_op)


def _to_bytes(data: str | bytes) -> bytes:
    encoded = data.encode(errors="surrogateescape") if isinstance(data, str) else data
    return encoded.removeprefix(codecs.BOM_UTF8)


def _try_parse(source: bytes, context: Any) -> Any:
    """Return the parsed module, or a `SourceDiagnostic` on failure."""
    ir = get_bindings(context)
    try:
        return ir.Module.parse(source, context)
    except ir.MLIRError as error:
        return SourceDiagnostic.from_mlir_error(error)
    except RuntimeError:  # The bindings could not decode a diagnostic that quotes the input.
        return SourceDiagnostic(0, 0, "there is an error at a name that is not valid UTF-8")


def _make_bytecode_parser(bindings_name: str) -> Callable[[bytes], Any]:
    # The stacks of a thread pool would count toward the memory limit.
    return partial(_try_parse, context=create_context(load_bindings(bindings_name), use_threads=False))


def _parse_bytecode(source: bytes, name: str, context: Any) -> Any:
    ir = get_bindings(context)
    check_producer(source, name, ir)
    result = find_bytecode_error(source, partial(_make_bytecode_parser, ir.__name__)) or _try_parse(
        source, context
    )
    if isinstance(result, SourceDiagnostic):
        advice = "this bytecode is damaged, or has a dialect or an op that the MLIR bindings lack"
        raise result.to_input_error(name, *([] if result.cause == NESTING_LIMIT_MESSAGE else [advice]))
    return result


def _parse_text(source: bytes, name: str, context: Any) -> ParsedModule:
    """Try the syntax of the bindings, then that of LLVM 22, then that of older versions."""
    is_24 = _has_llvm_24(context)
    outline = remove_blobs(source)
    if diagnostic := _find_unreadable_input(outline):
        raise diagnostic.to_input_error(name)
    if has_opaque_alias(outline, OpRegistry(context)):
        expanded = expand_aliases(source, OpRegistry(context))
        if isinstance(expanded, SourceDiagnostic):
            raise expanded.to_input_error(name)
        source, outline = expanded, remove_blobs(expanded)
        if diagnostic := _find_unreadable_input(outline):
            raise diagnostic.to_input_error(name)
    result = None
    if not (is_24 and is_misread_by_24(outline)):
        result = find_discarded_property(outline, OpRegistry(context)) or _try_parse(source, context)
        if not isinstance(result, SourceDiagnostic):
            return ParsedModule(result, _detect_version(result, outline))

    attempted_text, notes = source, []
    for is_upgraded in (False, True):
        try:
            text = upgrade_syntax(source) if is_upgraded else source
        except AmbiguousSyntaxError as error:
            raise SourceDiagnostic(error.line, error.column, str(error)).to_input_error(name) from None
        if text is None or ((text := translate_to_24(text) if is_24 else text) == attempted_text and result):
            continue
        if result and _NAMED_IN_CONTEXT.search(outline):  # The failed attempt has registered those names.
            context = create_context(get_bindings(context))
        previous, attempted_text, result = result, text, _try_parse_translated(text, context)
        if not isinstance(result, SourceDiagnostic):
            return ParsedModule(result, 22 if is_24 and text != source else None, is_upgraded)
        # If the errors differ, the earlier one was due to legacy syntax, and the user must fix this one.
        result = result.map_columns(partial(find_original_column, source, text))
        if is_upgraded and result != previous:
            notes = ["legacy syntax was upgraded first, and this error remains"]
    assert isinstance(result, SourceDiagnostic)
    raise result.to_input_error(name, *notes, *list_syntax_hints(result, source, name))


def _try_parse_translated(text: bytes, context: Any) -> Any:
    """Parse the translated `text` and restore its attributes. Return the module or a `SourceDiagnostic`."""
    outline = remove_blobs(text)
    module = find_discarded_property(outline, OpRegistry(context)) or _try_parse(text, context)
    if isinstance(module, SourceDiagnostic) or INHERENT_SUFFIX.encode() not in outline:
        return module
    try:
        return restore_attributes(module) or (module.operation.verify() and module)
    except get_bindings(context).MLIRError as error:
        return SourceDiagnostic.from_mlir_error(error)


def _detect_version(module: Any, outline: bytes) -> Version:
    return (
        detect_version(module, outline, OpRegistry(module.context)) if _has_llvm_24(module.context) else None
    )


def _has_llvm_24(context: Any) -> bool:
    """Only bindings of LLVM 24 or later translate between versions."""
    return get_llvm_version(get_bindings(context)) >= 24


def _find_unreadable_input(outline: bytes) -> SourceDiagnostic | None:
    """Return a diagnostic if MLIR's parser would misread `outline`, or it or the bindings would crash."""
    # MLIR's lexer treats NUL as a space, and would read a zeroed file as an empty module. One NUL is legal.
    if b"\0" in outline and (zeros := re.search(rb"(?s)\A\s*\0|\0.?\0", outline)):
        offset, cause = zeros.start(), "this is binary data, neither UTF-8 text nor MLIR bytecode"
    elif (too_deep := find_excess_nesting(outline)) is not None:
        offset, cause = too_deep, NESTING_LIMIT_MESSAGE
    elif (invalid := find_invalid_name(outline)) is not None:
        offset, cause = invalid, "this name is not valid UTF-8"
    else:
        return None
    return SourceDiagnostic(*get_line_and_column(outline, offset), cause)


def read_text(text: str, heads: HeadTable) -> LiveProgram:
    """Parse `text` in a new context, and convert it to eggfold's IR."""
    return LiveProgram(parse_source(text, "<input>", create_context(load_bindings())).module, heads)
