"""Affine maps and sets from before `affine_map<>` and `affine_set<>`."""

import re

from eggfold.frontends.legacy.source_rewriter import VALUE, Match, SourceRewriter, legacy_rewrite

_MAX_NESTING_DEPTH = 8
_MAX_LOOKBEHIND = 400
# Contexts in which current syntax has a bare map too: angle brackets, a dialect attribute, a transpose.
_BARE_MAP_CONTEXT = re.compile(rf"(?:<|#[\w.]++<(?:->|[^<>])*=|\.transpose\s*+{VALUE})\s*+\Z")
_SCALAR_TYPE = re.compile(r"[su]?i[1-9]\d*|b?f[1-9]\w*|tf32|index|none")
_OPERATORS = {"mod", "floordiv", "ceildiv"}


def _build_expression_pattern(depth: int) -> str:
    inner = f"|{_build_expression_pattern(depth - 1)}" if depth else ""
    return rf"\((?:[\w\s,+*\-<>=]++{inner})*+\)"


@legacy_rewrite(
    "(",
    r"(?P<inputs>\([\w,\s]*+\) (?:\[[\w,\s]*+\] )?)(?P<arrow>->|:) "
    rf"(?P<outputs>{_build_expression_pattern(_MAX_NESTING_DEPTH)})(?! ->)",
)
def wrap_bare_map_or_set(match: Match, rewriter: SourceRewriter) -> str | None:
    """Wrap a bare map or set. A function type has the same structure, but holds only types or is empty."""
    if _BARE_MAP_CONTEXT.search(match.string, max(0, match.start() - _MAX_LOOKBEHIND), match.start()):
        return None
    inputs = set(re.findall(r"\w+", match["inputs"]))
    unbound = set(re.findall(r"\b[A-Za-z_]\w*", match["outputs"])) - inputs - _OPERATORS
    is_type = all(map(_SCALAR_TYPE.fullmatch, inputs)) if inputs else not re.search(r"\d", match[0])
    is_set = match["arrow"] == ":"
    if unbound or is_type or is_set != ("=" in match["outputs"]):
        return None
    return f"affine_{'set' if is_set else 'map'}<{match[0]}>"


REWRITES = (wrap_bare_map_or_set,)
