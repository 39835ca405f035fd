"""Conversion of MLIR's parser diagnostics to `file:line:col: error: cause`."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eggfold.engine.errors import InputError
from eggfold.frontends.mlir.scanner import find_in_code, remove_blobs

# The bindings give this name to all text that they parse from memory.
IN_MEMORY_FILE_NAME = "-"

_MAX_CAUSE_LENGTH = 600
_BINDINGS_HINT = "name bindings that know it with --bindings MODULE"
_UNKNOWN_DIALECT = re.compile(r"Dialect `(\w+)' not found")
_UNKNOWN_NAME = re.compile(
    r"custom op '.*' is unknown|Dialect `' not found|unregistered operation '|unknown +(?:attribute|type) `"
    r"|does not allow unknown operations|which would discard it"
)
_UNKNOWN_SYNTAX = re.compile(r"^(?:custom op '[^']*' )?(?:expected|invalid properties|failed to parse)")


@dataclass(frozen=True)
class SourceDiagnostic:
    """The reason why a source was rejected. `line` is 0 if the error has no location in the source."""

    line: int
    column: int
    cause: str
    notes: tuple[SourceDiagnostic, ...] = ()

    @staticmethod
    def from_mlir_error(error: Any) -> SourceDiagnostic:
        """Convert the first diagnostic of the `MLIRError` `error`; later ones are consequences of it."""
        if not error.error_diagnostics:
            return SourceDiagnostic(0, 0, "this is not valid MLIR")
        return _convert_diagnostic(error.error_diagnostics[0])

    @staticmethod
    def from_location(
        location: Any, cause: str, notes: tuple[SourceDiagnostic, ...] = ()
    ) -> SourceDiagnostic:
        text = str(location)
        if position := re.search(rf'"{IN_MEMORY_FILE_NAME}":(\d+):(\d+)', text):
            return SourceDiagnostic(int(position[1]), int(position[2]), cause, notes)
        return SourceDiagnostic(0, 0, cause if text == "loc(unknown)" else f"{cause}, at {text}", notes)

    def map_columns(self, map_column: Callable[[int, int], int]) -> SourceDiagnostic:
        column = map_column(self.line, self.column) if self.line else 0
        return SourceDiagnostic(
            self.line, column, self.cause, tuple(note.map_columns(map_column) for note in self.notes)
        )

    def to_input_error(self, name: str, *hints: str) -> InputError:
        lines = [self._format_line(name, "error"), *(note._format_line(name, "note") for note in self.notes)]
        return InputError("\n".join([*lines, *(f"{name}: note: {line}" for line in hints)]))

    def _format_line(self, name: str, severity: str) -> str:
        return f"{name}:{self.line or 1}:{self.column or 1}: {severity}: {self.cause}"


def list_syntax_hints(diagnostic: SourceDiagnostic, text: bytes, name: str) -> list[str]:
    """Return hints for `diagnostic`. MLIR text states no version, so a version mismatch is only a guess."""
    pipe = f"`YOUR-OPT --mlir-print-op-generic {quote_path(name)} | eggfold opt`"
    if dialect := _UNKNOWN_DIALECT.search(diagnostic.cause):
        cause = f"the MLIR bindings have no dialect '{dialect[1]}', so its ops must be in generic form"
        return [f"{cause}: run {pipe} with a tool that has it, or {_BINDINGS_HINT}"]
    if _UNKNOWN_NAME.search(diagnostic.cause):  # Generic form would be rejected as well.
        return [f"if this comes from another version of MLIR, {_BINDINGS_HINT}"]
    if _UNKNOWN_SYNTAX.search(diagnostic.cause):
        generic = (
            "" if _is_in_generic_op(diagnostic, text) else f", or run {pipe} with the tool that wrote it"
        )
        return [f"if this is the syntax of another version of MLIR, {_BINDINGS_HINT}{generic}"]
    return []


def quote_path(name: str) -> str:
    """Return the name of an input as a word of a shell command. A name such as `<stdin>` is not a path."""
    return "FILE" if name.startswith("<") else shlex.quote(name)


def _is_in_generic_op(diagnostic: SourceDiagnostic, text: bytes) -> bool:
    """Return whether the last op name up to the end of the line of `diagnostic` is quoted."""
    prefix = remove_blobs(b"\n".join(text.split(b"\n", diagnostic.line)[: diagnostic.line]))
    names = list(
        find_in_code(rb'"[\w$.]+"\s*\(|(?:^|[\n=])[ \t]*[a-z_]\w*\.[\w$.]+(?![\w$.]|\s*[=,}])', prefix)
    )
    return bool(names) and names[-1][0].startswith(b'"')


def _convert_diagnostic(diagnostic: Any) -> SourceDiagnostic:
    cause = diagnostic.message.strip()
    if len(cause) > _MAX_CAUSE_LENGTH:
        cause = cause[:_MAX_CAUSE_LENGTH] + "..."
    notes = [_convert_diagnostic(note) for note in diagnostic.notes]
    # These two kinds of note print a whole op and the name of every dialect, respectively.
    relevant_notes = [
        note for note in notes if not note.cause.startswith(("see current op", "Available dialects"))
    ]
    return SourceDiagnostic.from_location(diagnostic.location, cause, tuple(relevant_notes))
