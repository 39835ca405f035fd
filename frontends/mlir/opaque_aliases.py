"""Aliases within an attribute or a type of an unregistered dialect.

MLIR keeps the body of such an attribute as text, and does not print the definitions that it refers to. So
each alias there is replaced by its definition before the input is parsed.
"""

import re

from eggfold.frontends.mlir.diagnostics import SourceDiagnostic
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.scanner import (
    COMMENT,
    NAME_START,
    SPACE,
    STRING,
    STRING_OR_COMMENT,
    Match,
    find_in_code,
    get_line_and_column,
    skip_group,
    substitute_in_code,
)

MAX_GROWTH = 1 << 26
"""The maximum byte count that expansion may add. Aliases that refer to others can expand exponentially."""

_ALIAS = NAME_START + rb"[#!][A-Za-z_][\w$\-]*+(?![.<])"
_DEFINITION = rb"(?m:^)[ \t]*+(?P<name>%s)%s=%s" % (_ALIAS, SPACE, SPACE)
_DIALECT_SYMBOL = rb"[#!](?P<dialect>[A-Za-z_]\w*+)(?:\.[\w$.]*+)?<"
_TOKEN = re.compile(STRING_OR_COMMENT + rb"|->|([{(\[<>\n])")
_CONTINUATION = re.compile(SPACE + rb"(?::|->)")


def has_opaque_alias(outline: bytes, registry: OpRegistry) -> bool:
    """Return whether `expand_aliases` would change or reject `outline`, a text without hex strings."""
    # Searching is much faster for a pattern that starts with a single literal.
    dialects = {
        dialect
        for sigil in (b"#", b"!")
        for dialect in re.findall(sigil + _DIALECT_SYMBOL.removeprefix(b"[#!]"), outline)
    }
    is_opaque = not all(registry.has_dialect(dialect.decode()) for dialect in dialects)
    return (
        is_opaque and bool(re.search(_DEFINITION, outline)) and expand_aliases(outline, registry) != outline
    )


def expand_aliases(text: bytes, registry: OpRegistry) -> bytes | SourceDiagnostic:
    """Return `text` with the same line numbers, and with no alias in the body of an unregistered symbol."""
    expander = _AliasExpander(text)
    parts: list[bytes] = []
    position = 0
    for symbol in find_in_code(_DIALECT_SYMBOL, text):
        if symbol.start() < position or registry.has_dialect(symbol["dialect"].decode()):
            continue
        end = _find_end(text, symbol.start(), is_definition=False)
        try:
            parts += text[position : symbol.end()], expander.expand_text(text[symbol.end() : end])
        except (_AliasExpansionError, RecursionError) as error:
            reason = error if isinstance(error, _AliasExpansionError) else "they are nested too deeply"
            cause = (
                f"cannot expand the aliases in this attribute or type of an unregistered dialect: {reason}"
            )
            return SourceDiagnostic(*get_line_and_column(text, symbol.start()), cause)
        position = end
    return b"".join([*parts, text[position:]])


class _AliasExpansionError(Exception):
    pass


class _AliasExpander:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._offsets = {match["name"]: match.end() for match in find_in_code(_DEFINITION, text)}
        self._values: dict[bytes, bytes | None] = {}  # None while it is being expanded
        self._growth = 0

    def expand_text(self, text: bytes) -> bytes:
        return substitute_in_code(_ALIAS, self._expand_alias, text) if b"#" in text or b"!" in text else text

    def _expand_alias(self, alias: Match) -> bytes:
        name = alias[0]
        if name not in self._offsets:
            return name
        if name not in self._values:
            self._values[name], start = None, self._offsets[name]
            definition = self._text[start : _find_end(self._text, start, is_definition=True)]
            line = re.sub(
                rb"(%s)|(?:%s|\s)++" % (STRING, COMMENT), lambda match: match[1] or b" ", definition
            )
            if any(find_in_code(rb"[<>]=", line)):
                raise _AliasExpansionError(
                    f"{name.decode()} has a `>=` or `<=`, which MLIR would read as a bracket"
                )
            self._values[name] = self.expand_text(line.strip())
        if (value := self._values[name]) is None:
            raise _AliasExpansionError(f"{name.decode()} is recursive")
        self._growth += len(value)
        if self._growth > MAX_GROWTH:
            raise _AliasExpansionError(f"they add more than {MAX_GROWTH} bytes")
        return value


def _find_end(text: bytes, position: int, is_definition: bool) -> int:
    """Return the end of the alias definition, or else of the first `<...>`, that starts at `position`."""
    depth = 0
    while token := _TOKEN.search(text, position):
        position = skip_group(text, token.start()) if token[1] in (b"{", b"(", b"[") else token.end()
        depth += (token[1] == b"<") - (token[1] == b">")
        if depth == 0 and token[1] == b">" and not is_definition:
            return position
        if depth == 0 and token[1] == b"\n" and not _CONTINUATION.match(text, position):
            return token.start()
    return len(text)
