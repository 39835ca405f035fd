"""Legacy syntax of builtin types and attributes, and of the func, arith and scf dialects."""

import re

from eggfold.frontends.legacy.source_rewriter import (
    TYPE,
    LegacyRewrite,
    Match,
    SourceRewriter,
    legacy_rewrite,
    unquote_keyword,
)

_SEGMENT_SIZES = (
    r"operand_segment_sizes = dense<(?:\[(?P<sizes>[\d,\s]*+)\]|(?P<each>\d++))> : vector<(?P<n>\d\d?)xi32>"
)
_SIGNATURE_CONTINUATION = re.compile(r"\s*+(?:->|attributes\b)\s*+")
_BARE_TYPE = re.compile(TYPE)


@legacy_rewrite("operand_segment_sizes", _SEGMENT_SIZES)
def upgrade_segment_sizes(op: Match, rewriter: SourceRewriter) -> str:
    return f"operandSegmentSizes = array<i32: {op['sizes'] or ', '.join([op['each'] or ''] * int(op['n']))}>"


@legacy_rewrite("func.func", r"func\.func(?= (?P<name>@(?:[\w$.]++|$STRING)) \()")
def make_declaration_private(op: Match, rewriter: SourceRewriter) -> str | None:
    """Add `private` to a function without a body, which legacy syntax did not require."""
    text, attributes = op.string, ""
    end = _skip_type_or_group(text, text.index("(", op.end("name")))
    while part := _SIGNATURE_CONTINUATION.match(text, end):
        end = _skip_type_or_group(text, part.end())
        attributes = text[part.end() : end]
    has_body = re.compile(r"\s*+\{").match(text, end)
    return None if has_body or "sym_visibility" in attributes else "func.func private"


def _skip_type_or_group(text: str, start: int) -> int:
    """Return the end of the type or bracketed group at `start`. An unclosed group ends at `func.func`."""
    if type := _BARE_TYPE.match(text, start):
        return type.end()
    depth = 0
    for token in re.compile(r"[(){}]|func\.func").finditer(text, start):
        depth += 1 if token[0] in "({" else -1
        if depth <= 0 or len(token[0]) > 1:
            return token.end()
    return len(text)


@legacy_rewrite("arith.cmp", r"(?P<op>arith\.cmp[if] )$predicate:STRING")
def unquote_predicate(op: Match, rewriter: SourceRewriter) -> str:
    return f"{op['op'].rstrip()} {unquote_keyword(op['predicate'])}"


@legacy_rewrite("memref.atomic_rmw", r"memref\.atomic_rmw $kind:STRING")
def unquote_atomic_kind(op: Match, rewriter: SourceRewriter) -> str:
    return f"memref.atomic_rmw {unquote_keyword(op['kind'])}"


@legacy_rewrite(
    "memref.atomic_rmw",
    r"memref\.atomic_rmw (?P<kind>maxf|minf)\b $value:VALUE , (?P<element>$VALUE $LIST) $attrs:ATTRS "
    r": \( $type:TYPE , $memref:TYPE \) -> $TYPE",
)
def expand_atomic_float_extremum(op: Match, rewriter: SourceRewriter) -> str:
    """Expand to a compare and a select: unlike `maximumf` and `minimumf`, it overwrote a stored NaN."""
    stored, is_kept, result = (rewriter.create_value_name() for _ in range(3))
    predicate, operands = "ogt" if op["kind"] == "maxf" else "olt", f"{stored}, {op['value']} : {op['type']}"
    return (
        f"memref.generic_atomic_rmw {op['element']} : {op['memref']} {{ ^bb0({stored}: {op['type']}): "
        f"{is_kept} = arith.cmpf {predicate}, {operands} {result} = arith.select {is_kept}, {operands} "
        f"memref.atomic_yield {result} : {op['type']} }} {op['attrs']}"
    )


REWRITES = (
    LegacyRewrite("type", r"(?P<alias>![\w$.]++ = )type\s", r"\g<alias>"),
    LegacyRewrite(
        "strides",
        r"offset : (?P<offset>\?|-?\d++) , strides : $strides:LIST(?= [>,])",
        r"strided<\g<strides>, offset: \g<offset>>",
    ),
    upgrade_segment_sizes,
    make_declaration_private,
    unquote_predicate,
    unquote_atomic_kind,
    expand_atomic_float_extremum,
    LegacyRewrite("arith.constant", r"arith\.constant(?= @)", "func.constant"),
    LegacyRewrite("complex", r"arith\.constant(?= $LIST : complex\b)", "complex.constant"),
    LegacyRewrite("arith.constant", r"(?P<op>arith\.constant (?:true|false)) : i1\b", r"\g<op>"),
    # A reduction used to be an ordinary op, followed by an optional terminator.
    LegacyRewrite(
        "scf.reduce",
        r"scf\.reduce \( $value:VALUE \) : $type:TYPE"
        r"(?P<body> \{(?:[^{}]++|\{[^{}]*+\})*+\})(?: scf\.reduce(?= \}))?",
        r"scf.reduce(\g<value> : \g<type>)\g<body>",
    ),
)
