"""The source text that is being upgraded, and the notation for declaring rewrites of legacy syntax."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from eggfold.frontends.legacy.version_markers import is_before_mlir_16

Match = re.Match[str]

# The characters of string literals are mapped to the private use area, so no pattern matches them as code.
_MASK_TABLE = {code: 0xE000 + code for code in range(256)}
_UNMASK_TABLE = {hidden: code for code, hidden in _MASK_TABLE.items()}
_MAX_TYPE_DEPTH = 5


def _build_angle_bracket_pattern(depth: int) -> str:
    inner = f"|{_build_angle_bracket_pattern(depth - 1)}" if depth else ""
    return rf"<(?:->|[^<>%\-]++|-{inner})*+>"


# Asserts that what follows is not the suffix of a longer name.
NAME_START = r"(?<![\w$.%@^#!\-])"
VALUE = r"%[\w$.\-]++(?:#\d+)?"
TYPE = rf"!?[A-Za-z_][\w$.]*+(?:{_build_angle_bracket_pattern(_MAX_TYPE_DEPTH)})?+"
_PATTERN_MACROS = {
    "VALUE": VALUE,
    "VALUES": rf"{VALUE}(?:\s*+,\s*+{VALUE})*+",
    "RESULT": rf"{VALUE}\s*+=",
    "TYPE": TYPE,
    "STRING": r'"[^"\n]*+"',
    "LIST": r"\[[^\[\]]*+\]",
    "ATTRS": r"(?:\{[^{}]*+\})?",
}


class AmbiguousSyntaxError(Exception):
    """A legacy op whose semantics the upgrade cannot preserve. `line` and `column` count from 1."""

    def __init__(self, op: Match, cause: str) -> None:
        super().__init__(cause)
        self.line = op.string.count("\n", 0, op.start()) + 1
        self.column = op.start() - op.string.rfind("\n", 0, op.start())


@dataclass(frozen=True)
class LegacyRewrite:
    """A pattern for legacy syntax, and a template or a function that produces the current syntax.

    A `replacement` function returns None to leave the match unchanged. `pattern` is a regular expression in
    which a space matches any whitespace, `$TYPE` matches a type, and `$name:TYPE` captures a type as `name`;
    `_PATTERN_MACROS` lists the other macros. It is only tried on a text that contains `required_text`.
    """

    required_text: str
    pattern: str
    replacement: str | Callable[[Match, SourceRewriter], str | None]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        def expand_macro(macro: Match) -> str:
            return (
                f"(?P<{macro[1]}>{_PATTERN_MACROS[macro[2]]})"
                if macro[1]
                else f"(?:{_PATTERN_MACROS[macro[2]]})"
            )

        expanded = re.sub(r"\$(?:([a-z]+):)?([A-Z]+)", expand_macro, self.pattern.replace(" ", r"\s*+"))
        return re.compile(f"{NAME_START}(?:{expanded})", re.ASCII)


def legacy_rewrite(
    required_text: str, pattern: str
) -> Callable[[Callable[[Match, SourceRewriter], str | None]], LegacyRewrite]:
    return lambda function: LegacyRewrite(required_text, pattern, function)


@dataclass(frozen=True)
class ParsedShapedType:
    """A tensor, memref or vector type without its layout. An unranked type has the single dimension `*`."""

    kind: str
    dimensions: tuple[str, ...]
    element: str

    def __str__(self) -> str:
        return f"{self.kind}<{'x'.join([*self.dimensions, self.element])}>"


class SourceRewriter:
    """Source text with string literals masked and comments blanked. Every edit preserves the line count."""

    def __init__(self, source: bytes) -> None:
        def mask_token(match: Match) -> str:
            return (
                " " * len(match[0]) if match[1] is None else f'"{match[1].translate(_MASK_TABLE)}{match[2]}'
            )

        self.text = re.sub(r'"((?:[^"\\\n]++|\\.)*+)("?)|//[^\r\n]*', mask_token, source.decode("latin-1"))
        self.original_text = self.text
        underscore_count = max(map(len, re.findall(r"%upgraded(_*)", self.text)), default=0)
        self._fresh_names = (f"%upgraded{'_' * (underscore_count + 1)}{index}" for index in count())

    def to_bytes(self) -> bytes:
        return self.text.translate(_UNMASK_TABLE).encode("latin-1")

    def apply_rewrite(self, rewrite: LegacyRewrite) -> None:
        def replace_match(match: Match) -> str:
            replacement = rewrite.replacement
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match, self)
            if new is None:
                return match[0]
            missing_newlines = match[0].count("\n") - new.count("\n")
            return (
                new + "\n" * missing_newlines
                if missing_newlines >= 0
                else " ".join(new.rsplit("\n", -missing_newlines))
            )

        if rewrite.required_text in self.text:
            self.text = rewrite.regex.sub(replace_match, self.text)

    def create_value_name(self) -> str:
        return next(self._fresh_names)

    def resolve_type_alias(self, type: str) -> str:
        return self._type_aliases.get(type, type)

    def parse_shaped_type(self, type: str) -> ParsedShapedType | None:
        size = r"[\d?*]+|\[\d+\]"
        pattern = rf"(tensor|memref|vector)<((?:\s*+(?:{size})\s*+x)*+)\s*+({TYPE})"
        match = re.match(pattern, self.resolve_type_alias(type))
        return ParsedShapedType(match[1], tuple(re.findall(size, match[2])), match[3]) if match else None

    @cached_property
    def is_before_mlir_16(self) -> bool | None:
        return is_before_mlir_16(self.original_text)

    @cached_property
    def map_aliases(self) -> dict[str, str]:
        """The text between the angle brackets of each `#name = affine_map<...>`."""
        maps: dict[str, str] = {}
        pattern = r"(#[\w$.]++)\s*+=\s*+(?:affine_map\s*+<((?:->|[^<>])*+)>|(#[\w$.]++))"
        for name, map, other_name in re.findall(pattern, self.text):
            maps[name] = map or maps.get(other_name, "")
        return maps

    @cached_property
    def _type_aliases(self) -> dict[str, str]:
        aliases: dict[str, str] = {}
        for name, type in re.findall(rf"(![\w$.]++)\s*+=\s*+(?:type\s+)?({TYPE})", self.text):
            aliases[name] = aliases.get(type, type)
        return aliases


def unmask_string(string: str) -> str:
    """Return the contents of the masked literal `string`, without its quotes."""
    return string.strip('"').translate(_UNMASK_TABLE)


def unquote_keyword(string: str) -> str:
    """Return the contents of the literal `string` if they form an identifier, else `string` unchanged."""
    word = unmask_string(string)
    return word if word.isascii() and word.isidentifier() else string
