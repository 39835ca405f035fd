"""Reading the syntax of LLVM 22 with the parser of LLVM 24. Every edit keeps the line numbers."""

import re
from functools import cache
from typing import Any

from eggfold.frontends.mlir.bindings import walk_ops
from eggfold.frontends.mlir.diagnostics import SourceDiagnostic
from eggfold.frontends.mlir.scanner import (
    COMMENT,
    NAME_START,
    SPACE,
    STRING_OR_COMMENT,
    DictionaryEntry,
    Match,
    find_in_code,
    pad_lines,
    parse_dictionary,
    skip_group,
    substitute_in_code,
)
from eggfold.frontends.mlir.versions import differences, op_table
from eggfold.frontends.mlir.versions.blobs import edit_around_blobs, unpack_booleans
from eggfold.frontends.mlir.versions.differences import (
    CLAUSES,
    INHERENT_SUFFIX,
    TOSA_ENUMS,
    is_unquoted_generic,
)
from eggfold.frontends.mlir.versions.linalg_elementwise import upgrade_elementwise_ops

# Within a region of one of these dialects, an op's name may omit the prefix.
_DEFAULT_DIALECTS = ("builtin", "emitc", "func", "pdl", "transform")
_WORD = NAME_START + rb"[a-z_][\w$.]*+(?![<>,)])"
# Between an op's name and its dictionary: bracketed groups to skip, and tokens that start the next op.
_AFTER_NAME = re.compile(
    rb'(?P<end>"\w+\.[\w$.]+"\s*+\(|%%[\w$.\-]++(?::\d+)?\s*+=|%s[a-z_]\w*+\.|[})\]])|%s|(?P<opening>[{(\[])'
    % (NAME_START, STRING_OR_COMMENT)
)
_TOSA_OP = NAME_START + rb"(?P<name>tosa\.\w++)(?P<operands>(?:[\s,]++|%s|%%[\w$.#\-]++)*+)(?=\{)" % COMMENT


def translate_to_24(text: bytes) -> bytes:
    """Translate `text` to the syntax of LLVM 24. After parsing the result, call `restore_attributes`."""
    return b"".join(edit_around_blobs(text, _translate_outline, unpack_booleans))


def restore_attributes(module: Any) -> SourceDiagnostic | None:
    """Restore the names of the attributes that were parsed under temporary names. This does not verify."""
    for op in walk_ops(module.operation):
        attributes = op.attributes
        for temporary in (
            [name for name in attributes if name.endswith(INHERENT_SUFFIX)] if len(attributes) else ()
        ):
            name, value = temporary.removesuffix(INHERENT_SUFFIX), attributes[temporary]
            del attributes[temporary]
            attributes[name] = value
            if name not in attributes:  # An inherent attribute of another type is dropped.
                return SourceDiagnostic.from_location(
                    op.location, f"'{op.name}' op attribute '{name}' cannot be {value}"
                )
    return None


def _translate_outline(text: bytes) -> bytes:
    for substitution in differences.TO_24:
        text = substitution.rewrite_text(text)
    text = substitute_in_code(rb"(#\w+)<(\w+) ([^<>]+)>", _translate_enum, text)
    for name, count in differences.ADDED_OPERAND_GROUPS.items():
        sizes = rb"operandSegmentSizes = array<i32: \d+(?:, \d+){%d}(?=>)" % (count - 1)
        pattern = rb'"%s"\([^\n]*?%s' % (re.escape(name.encode()), sizes)
        text = differences.Substitution(b'"%s"' % name.encode(), pattern, rb"\g<0>, 0").rewrite_text(text)
    return _translate_dictionaries(_quote_tosa_ops(upgrade_elementwise_ops(text)))


def _translate_enum(match: Match) -> bytes:
    name = b"%s.%s" % match.group(1, 2)
    return b"%s<%s>" % (name, match[3]) if name in op_table.list_enum_attributes() else match[0]


def _quote_tosa_ops(text: bytes) -> bytes:
    def quote_op(op: Match) -> bytes:
        return (
            b'"%s"(%s)' % op.group("name", "operands") if is_unquoted_generic(op["name"].decode()) else op[0]
        )

    def qualify_enums(op: Match) -> bytes:
        keyword = rb"%s(?P<key>%s)%s=%s(?P<value>[A-Z]\w*)" % (
            NAME_START,
            b"|".join(TOSA_ENUMS),
            SPACE,
            SPACE,
        )
        return substitute_in_code(keyword, _qualify_tosa_enum, op[0])

    if b"tosa." not in text:
        return text
    text = substitute_in_code(_TOSA_OP, quote_op, text)
    return substitute_in_code(rb'"tosa\.\w+"\([^)]*\)\{[^{}]*', qualify_enums, text)


def _qualify_tosa_enum(entry: Match) -> bytes:
    return b"%s = #tosa.%s<%s>" % (entry["key"], TOSA_ENUMS[entry["key"]], entry["value"])


@cache
def _map_words_to_attributes() -> dict[bytes, tuple[str, set[bytes]]]:
    """Map each word that can name an op to the op's full name and its inherent attributes."""
    words: dict[bytes, tuple[str, set[bytes]]] = {}
    for name in op_table.list_declarative_ops():
        dialect, _, short_name = name.partition(".")
        llvm22_op = op_table.get_op(name)
        for word in (name, short_name) if dialect in _DEFAULT_DIALECTS else (name,):
            _, attributes = words.setdefault(word.encode(), (name, set()))
            attributes.update(key.encode() for key in (llvm22_op.attributes if llvm22_op else ()))
    return words


def _translate_dictionaries(text: bytes) -> bytes:
    ops = _map_words_to_attributes()
    edits: dict[int, tuple[int, bytes]] = {}
    for word in find_in_code(_WORD, text):
        if (op := ops.get(word[0])) and (dictionary := _find_dictionary(text, word.end(), op[1])):
            opening, entries = dictionary
            end = entries[-1].end + 1
            edits.setdefault(
                opening, (end, pad_lines(_translate_dictionary(text, entries, *op), text[opening:end]))
            )
    parts: list[bytes] = []
    position = 0
    for start, (end, new) in sorted(edits.items()):
        parts += text[position:start], new
        position = end
    return b"".join([*parts, text[position:]])


def _find_dictionary(
    text: bytes, position: int, inherent: set[bytes]
) -> tuple[int, list[DictionaryEntry]] | None:
    """Return the offset and the entries of the op's dictionary, if one of them is in `inherent`."""
    while (token := _AFTER_NAME.search(text, position)) and not token["end"]:
        entries = parse_dictionary(text, token.start()) if token["opening"] == b"{" else []
        is_properties = text[token.start() - 1] == ord("<")
        if not is_properties and any(entry.key in inherent for entry in entries):
            return token.start(), entries
        position = skip_group(text, token.start()) if token["opening"] else token.end()
    return None


def _translate_dictionary(
    text: bytes, entries: list[DictionaryEntry], name: str, inherent: set[bytes]
) -> bytes:
    remaining = {entry.key: entry for entry in entries}
    clause = b""
    for key, template in CLAUSES.get(name, {}).items():
        if entry := remaining.pop(key.encode(), None):
            value = re.sub(rb"\s*:\s*\w+\Z", b"", substitute_in_code(COMMENT, b"", entry.value).strip())
            clause += template.encode().replace(b"$", value)
    kept = [
        text[entry.start : entry.end].replace(key, key + INHERENT_SUFFIX.encode() * (key in inherent), 1)
        for key, entry in remaining.items()
    ]
    return clause + b" {%s}" % b", ".join(kept) if kept else clause
