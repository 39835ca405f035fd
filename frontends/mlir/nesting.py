"""Rejection of input that nests deeply enough to overflow the stack of MLIR's recursive parser or printer."""

import re
from itertools import accumulate
from typing import Any

from eggfold.frontends.mlir.scanner import STRING_OR_COMMENT, remove_blobs

# On an 8 MB stack, the parser overflows before 4,000 nested loops in custom syntax.
NESTING_LIMIT = 2000
NESTING_LIMIT_MESSAGE = f"nesting is deeper than the limit of {NESTING_LIMIT} levels"

_BRACKET_PAIRS = (b"{}", b"()", b"[]", b"<>")
_IGNORED_SEQUENCES = (b"\\\\", b'\\"', b"->", b"<=")
_LEAF_PASSES = 4


def find_excess_nesting(text: bytes) -> int | None:
    """Return the offset of the first bracket nested past `NESTING_LIMIT`, counting each kind separately."""
    if len(text) <= NESTING_LIMIT or not _may_be_too_deep(text):
        return None
    depths = dict.fromkeys(_BRACKET_PAIRS, 0)
    pair_of = {bytes([bracket]): pair for pair in _BRACKET_PAIRS for bracket in pair}
    for token in re.finditer(STRING_OR_COMMENT + rb"|->|[<>]=|([{}()\[\]<>])", text):
        if token[1]:
            pair = pair_of[token[1]]
            depths[pair] = max(0, depths[pair] + (1 if pair.startswith(token[1]) else -1))
            if depths[pair] > NESTING_LIMIT:
                return token.start()
    return None


def exceeds_nesting_limit(module: Any, ir: Any) -> bool:
    """Return whether regions in the live op `module` nest past `NESTING_LIMIT`.

    This walks the ops, because printing them to scan the text would take quadratic time.
    """
    depths = {module: 0}

    def record_depth(op: Any) -> Any:
        if len(op.regions) and op not in depths:
            depths[op] = depths[op.parent] + 1
            if depths[op] > NESTING_LIMIT:
                return ir.WalkResult.INTERRUPT
        return ir.WalkResult.ADVANCE

    module.walk(record_depth, ir.WalkOrder.PRE_ORDER)
    return max(depths.values()) > NESTING_LIMIT


def _may_be_too_deep(text: bytes) -> bool:
    """Prefilter `text` with bulk operations, so that ordinary input needs no Python loop over brackets."""
    text = remove_blobs(text)
    for sequence in _IGNORED_SEQUENCES:
        if sequence[:1] in text:
            text = text.replace(sequence, b"")
    outline = re.sub(STRING_OR_COMMENT, b"", _filter_bytes(b'{}()[]<>"/\r\n', text).replace(b'""', b""))
    for pair in _BRACKET_PAIRS:
        brackets = _filter_bytes(pair, outline)
        for _ in range(_LEAF_PASSES):  # Each pass removes at most one nesting level.
            brackets = brackets.replace(pair, b"")
        steps = [1 if bracket == pair[0] else -1 for bracket in brackets]
        depths = accumulate(steps, lambda depth, step: max(0, depth + step), initial=0)
        if max(depths) + _LEAF_PASSES > NESTING_LIMIT:
            return True
    return False


def _filter_bytes(kept: bytes, text: bytes) -> bytes:
    return text.translate(None, bytes(set(range(256)) - set(kept)))
