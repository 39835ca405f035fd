"""Lexical scans of MLIR text, for what must be known or changed outside MLIR's parser and printer."""

import re
from collections.abc import Callable, Iterator
from mmap import mmap
from typing import NamedTuple

STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
COMMENT = rb"//[^\r\n]*+"
STRING_OR_COMMENT = STRING + b"|" + COMMENT
SPACE = rb"(?:\s++|" + COMMENT + rb")*+"
NAME_START = rb"(?<![\w$.%@^#!\-])"
"""Asserts that what follows is not the suffix of a longer name."""

type Match = re.Match[bytes]
type Replacement = bytes | Callable[[Match], bytes]

_BRACKET = re.compile(STRING_OR_COMMENT + rb"|([{(\[])|([})\]])")
_ENTRY_TOKEN = re.compile(STRING_OR_COMMENT + rb"|->|([{(\[<>,}])")
_KEY = re.compile(SPACE + rb"(?P<key>[A-Za-z_][\w$.]*+|" + STRING + b")" + SPACE + rb"(?:=|(?=[,}]))")


class DictionaryEntry(NamedTuple):
    """An entry of an attribute dictionary. The `value` of a unit attribute is empty."""

    key: bytes
    value: bytes
    start: int
    end: int


def find_blobs(text: bytes | bytearray | mmap) -> Iterator[slice]:
    """Yield the slice inside each hexadecimal string. `find` skips weights much faster than a regex."""
    position = 0
    while (opening := text.find(b'"0x', position)) >= 0 and (closing := text.find(b'"', opening + 1)) >= 0:
        if text.find(b"\n", opening, closing) < 0:
            yield slice(opening + 1, closing)
        position = closing


def remove_blobs(text: bytes | mmap) -> bytes:
    """Return the outline of `text`, in which each hexadecimal string of more than one byte is empty."""
    parts, start = [], 0
    for blob in find_blobs(text):
        if blob.stop - blob.start > len("0xFF"):
            parts.append(text[start : blob.start])
            start = blob.stop
    return b"".join([*parts, text[start:]])


def find_in_code(pattern: bytes, text: bytes) -> Iterator[Match]:
    """Yield the matches of `pattern` that do not start inside a string or a comment."""
    matches = re.finditer(b"(?:%s)|(?P<inert>%s)" % (pattern, STRING_OR_COMMENT), text)
    return (match for match in matches if match.lastgroup != "inert")


def substitute_in_code(pattern: bytes, replacement: Replacement, text: bytes) -> bytes:
    """Like `re.sub` outside strings and comments. A shorter replacement is padded to the same line count."""
    parts: list[bytes] = []
    position = 0
    for match in find_in_code(pattern, text):
        new = replacement(match) if callable(replacement) else match.expand(replacement)
        parts += text[position : match.start()], pad_lines(new, match[0])
        position = match.end()
    return b"".join([*parts, text[position:]])


def pad_lines(new: bytes, old: bytes) -> bytes:
    """Append newlines to `new`, so that the text after it keeps the line numbers that it had after `old`."""
    return new + b"\n" * (old.count(b"\n") - new.count(b"\n"))


def skip_group(text: bytes, opening: int) -> int:
    """Return the offset after the bracket that closes the one at `opening`, or the length of `text`."""
    depth = 0
    for token in _BRACKET.finditer(text, opening):
        depth += bool(token[1]) - bool(token[2])
        if not depth:
            return token.end()
    return len(text)


def parse_dictionary(text: bytes, opening: int) -> list[DictionaryEntry]:
    """Return the entries in the braces at `opening`: none for a region, or for a malformed dictionary."""
    entries: list[DictionaryEntry] = []
    position = opening + 1
    while key := _KEY.match(text, position):
        position, angle_depth = key.end(), 0
        while (token := _ENTRY_TOKEN.search(text, position)) and (
            angle_depth or token[1] not in (b",", b"}")
        ):
            position = skip_group(text, token.start()) if token[1] in (b"{", b"(", b"[") else token.end()
            angle_depth += (token[1] == b"<") - (token[1] == b">")
        if not token:
            break
        value = text[key.end() : token.start()].strip()
        entries.append(DictionaryEntry(key["key"].strip(b'"'), value, key.start("key"), token.start()))
        if token[1] == b"}":
            return entries
        position = token.end()
    return []


def get_line_and_column(text: bytes, offset: int) -> tuple[int, int]:
    return text.count(b"\n", 0, offset) + 1, offset - text.rfind(b"\n", 0, offset)


def find_invalid_name(text: bytes) -> int | None:
    """Return the offset of an op name or attribute name that is not UTF-8, on which the bindings abort."""
    if text.isascii() and b"\\" not in text:
        return None
    invalid = [string for string in find_in_code(STRING, text) if not _is_utf8(string[0])]
    if not invalid:
        return None
    braces = find_in_code(rb"\{", text)
    keys = {entry.start for brace in braces for entry in parse_dictionary(text, brace.start())}
    for string in invalid:
        start, is_before_parenthesis = string.start(), text.startswith(b"(", string.end())
        # The parameter of an unregistered attribute or type is printed as it was written.
        is_parameter = text.endswith(b"<", 0, start) and not string[0].isascii()
        if start in keys or is_parameter or (is_before_parenthesis and not text.endswith(b"@", 0, start)):
            return start
    return None


def _is_utf8(string: bytes) -> bool:
    data = re.sub(rb"\\(?:([0-9A-Fa-f]{2})|.)", lambda escape: bytes.fromhex(escape[1] or b"20"), string)
    return data.decode(errors="ignore").encode() == data
