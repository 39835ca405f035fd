"""Translation of the text that LLVM 24 prints after `op_translation` to the text that LLVM 22 reads."""

import io
import re
from collections.abc import Buffer, Iterator
from functools import cache, partial
from typing import BinaryIO

from eggfold.frontends.mlir.scanner import NAME_START, STRING, Match, skip_group, substitute_in_code
from eggfold.frontends.mlir.versions import differences, op_table
from eggfold.frontends.mlir.versions.blobs import edit_around_blobs, list_booleans, pack_booleans
from eggfold.frontends.mlir.versions.detection import Version
from eggfold.frontends.mlir.versions.differences import INHERENT_SUFFIX, Substitution
from eggfold.frontends.mlir.versions.op_translation import GENERIC_PREFIX, PROPERTIES_PREFIX, UNQUOTED_PREFIX

_CLAUSE_VALUE = rb"(?:\[[^\]]*\]|<[^>]*>|[\w\-]+|%s)" % STRING


def translate_text(text: bytes | bytearray, version: Version) -> Iterator[bytes | memoryview]:
    """Yield the parts of the translation of `text`, which holds whole lines."""
    convert = {22: pack_booleans, None: list_booleans}.get(version, lambda data, shape: None)
    return edit_around_blobs(text, partial(_translate_outline, version=version), convert)


class TranslatingStream(io.RawIOBase):
    """Translates line by line, so that the whole text is never in memory. Call `flush_pending` last."""

    def __init__(self, file: BinaryIO, version: Version) -> None:
        self._file, self._version = file, version
        self._pending = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer, /) -> int:
        start = len(self._pending)
        self._pending += data
        size, end = len(self._pending) - start, self._pending.rfind(b"\n", start) + 1
        if end:
            rest = self._pending[end:]
            del self._pending[end:]
            self.flush_pending()
            self._pending = rest
        return size

    def flush_pending(self) -> None:
        for part in translate_text(self._pending, self._version):
            self._file.write(part)
        self._pending = bytearray()


def _translate_outline(text: bytes, version: Version) -> bytes:
    for substitution in _list_substitutions(version):
        text = substitution.rewrite_text(text)
    return text


@cache
def _list_substitutions(version: Version) -> list[Substitution]:
    generic = [
        Substitution(
            PROPERTIES_PREFIX.encode(), _build_placeholder_pattern(PROPERTIES_PREFIX), _print_properties
        ),
        Substitution(
            GENERIC_PREFIX.encode(), b'"' + re.escape(GENERIC_PREFIX.encode()) + rb'([\w$.]+")', rb'"\1'
        ),
    ]
    if version == 24:
        return generic
    clauses = [_make_clause_removal(*item) for item in differences.CLAUSES.items()]
    dialects = {name.partition(b".")[0] for name in op_table.list_enum_attributes()}
    groups = rb'("%s"\([^\n]*?operandSegmentSizes = array<i32: [\d, ]*), 0>'
    return [
        *(clauses if version == 22 else []),
        Substitution(INHERENT_SUFFIX.encode(), re.escape(INHERENT_SUFFIX.encode()), b""),
        Substitution(UNQUOTED_PREFIX.encode(), _build_placeholder_pattern(UNQUOTED_PREFIX), _unquote_op),
        *generic,
        *(differences.TO_22 if version == 22 else []),
        *differences.TO_BOTH,
        # For these, generic form has no syntax that both versions read, so use the syntax of LLVM 22.
        *(
            Substitution(dialect + b".", rb"(%s)\.(\w+)<([^<>]+)>" % dialect, _translate_enum)
            for dialect in dialects
        ),
        *(
            Substitution(f'"{name}"'.encode(), groups % re.escape(name.encode()), rb"\1>")
            for name in differences.ADDED_OPERAND_GROUPS
        ),
    ]


def _make_clause_removal(name: str, clause: dict[str, str]) -> Substitution:
    pieces = (re.escape(piece.encode()).replace(rb"\$", _CLAUSE_VALUE) for piece in clause.values())
    optional = b"".join(b"(?:%s)?" % piece for piece in pieces)
    short_name = name.removeprefix("transform.").encode()
    prefix = rb"%s((?:transform\.)?%s\b[^{\n]*?)" % (NAME_START, re.escape(short_name))
    return Substitution(short_name, prefix + optional + rb"(?= \{)", rb"\1")


def _build_placeholder_pattern(prefix: str) -> bytes:
    name = re.escape(prefix.encode())
    return rb'"%s(?P<name>[\w$.]+)"\((?P<operands>[^)]*)\)(?P<successors>\[[^\]]*\])?(?P<rest>[^\n]*)' % name


def _unquote_op(op: Match) -> bytes:
    enums = rb"#tosa\.(?:%s)<(\w+)>" % b"|".join(differences.TOSA_ENUMS.values())
    return b"%s %s%s" % (op["name"], op["operands"], substitute_in_code(enums, rb"\1", op["rest"]))


def _print_properties(op: Match) -> bytes:
    rest = op["rest"].lstrip()
    end = skip_group(rest, 0)
    return b'"%s"(%s)%s <%s>%s' % (
        op["name"],
        op["operands"],
        op["successors"] or b"",
        rest[:end],
        rest[end:],
    )


def _translate_enum(match: Match) -> bytes:
    is_changed = b"%s.%s" % match.group(1, 2) in op_table.list_enum_attributes()
    return b"%s<%s %s>" % match.group(1, 2, 3) if is_changed else match[0]
