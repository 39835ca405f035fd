"""Upgrade of `linalg.add`, `linalg.exp` and similar ops, which LLVM 24 removed, to `linalg.elementwise`."""

import re

from eggfold.frontends.mlir.scanner import NAME_START, SPACE, Match, skip_group, substitute_in_code

_SAME_NAME = (
    b"abs add ceil div div_unsigned erf exp floor log mul negf powf reciprocal round rsqrt select sqrt "
    b"square sub tanh"
)
_KINDS = {name: name for name in _SAME_NAME.split()} | {b"max": b"max_signed", b"min": b"min_signed"}
_NAMES = b"|".join(_KINDS)
_OPERAND_LIST = re.compile(rb"%s(?:(?=\{)|(?:ins|outs)%s(?=\())" % (SPACE, SPACE))
_FUNCTION_TYPE = re.compile(rb"%s(?:(?=\{)|:%s(?=\())" % (SPACE, SPACE))
_REGIONS = re.compile(rb"[^(]*\(")
_TYPE_TOKEN = re.compile(rb"->|[<>,]|![\w$.]++|(?:tensor|memref)\s*<((?:\s*[\d?]+\s*x)*+)")

REMOVED_OPS = {
    f"#linalg.elementwise_kind<{kind.decode()}>": f"linalg.{name.decode()}" for name, kind in _KINDS.items()
}
"""For each `kind` of a `linalg.elementwise`, the op that it replaces."""


def upgrade_elementwise_ops(text: bytes) -> bytes:
    if b"linalg." not in text:
        return text
    aliases = dict(re.findall(rb"(?m)^[ \t]*(![\w$.]+)\s*=\s*(.*)", text))

    def upgrade_custom(op: Match) -> bytes:
        ranks = [
            rank for types in _list_operand_types(text, op.end()) for rank in _list_ranks(types, aliases)
        ]
        maps = b" indexing_maps = " + _print_maps(ranks) if len(set(ranks)) > 1 else b""
        return b"linalg.elementwise <%s>%s" % (_KINDS[op[1]], maps)

    def upgrade_generic(op: Match) -> bytes:
        regions = _REGIONS.match(text, op.end())
        position = skip_group(text, regions.end() - 1) if regions else len(text)
        ranks: list[int] = []
        while group := _FUNCTION_TYPE.match(text, position):
            position = skip_group(text, group.end())
            ranks = _list_ranks(text[group.end() : position], aliases)
        added = b"indexing_maps = %s, kind = #linalg.elementwise_kind<%s>" % (
            _print_maps(ranks),
            _KINDS[op[1]],
        )
        return b'"linalg.elementwise"%s%s, ' % (op[2], added)

    text = substitute_in_code(rb'"linalg\.(%s)"(\([^)]*\)\s*<\{)' % _NAMES, upgrade_generic, text)
    return substitute_in_code(NAME_START + rb"linalg\.(%s)(?![\w$.])" % _NAMES, upgrade_custom, text)


def _list_operand_types(text: bytes, position: int) -> list[bytes]:
    """Return the type lists of the `ins(...)` and `outs(...)` that follow `position`."""
    lists = []
    while group := _OPERAND_LIST.match(text, position):
        position = skip_group(text, group.end())
        if text[group.end()] == ord("("):
            lists.append(text[group.end() : position].partition(b":")[2])
    return lists


def _list_ranks(types: bytes, aliases: dict[bytes, bytes]) -> list[int]:
    """Return the rank of each type in a comma-separated list, 0 for a scalar."""
    ranks, depth = [0], 0
    for token in _TYPE_TOKEN.finditer(types):
        if not depth and token[0] == b",":
            ranks.append(0)
        elif not depth and token[0] in aliases:
            ranks[-1] = _list_ranks(aliases[token[0]], aliases | {token[0]: b""})[0]
        elif not depth and token[1] is not None:
            ranks[-1] = token[1].count(b"x")
        depth += (b"<" in token[0]) - (token[0] == b">")
    return ranks


def _print_maps(ranks: list[int]) -> bytes:
    """Print the indexing maps: the removed ops broadcast rank-0 operands and use the identity for others."""
    loops = b", ".join(b"d%d" % index for index in range(max(ranks, default=0)))
    return b"[%s]" % b", ".join(
        b"affine_map<(%s) -> (%s)>" % (loops, loops if rank else b"") for rank in ranks
    )
