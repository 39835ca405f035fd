"""Upgrade of legacy syntax, from MLIR releases since 2020, to the current syntax."""

import re
from difflib import SequenceMatcher

from eggfold.frontends.legacy import affine, core, generic, linalg, shape, tensors, transfer_masks, vector
from eggfold.frontends.legacy.names import rename_ops
from eggfold.frontends.legacy.source_rewriter import AmbiguousSyntaxError, SourceRewriter

__all__ = ["AmbiguousSyntaxError", "find_original_column", "upgrade_syntax"]

_SYNTAX_REWRITES = tuple(
    rewrite
    for module in (affine, generic, core, linalg, tensors, vector, shape)
    for rewrite in module.REWRITES
)
_SEMANTIC_REWRITES = (*transfer_masks.REWRITES, generic.reject_renumbered_kind)
"""These match current syntax too, so they apply only to a text that has other legacy syntax."""
# Aligning two lines takes quadratic time.
_MAX_ALIGNED_TOKENS = 1000


def upgrade_syntax(source: bytes) -> bytes | None:
    """Return `source` in current syntax, or None if it has no legacy syntax.

    Each op stays on its original line, and comments are replaced by spaces.
    Raises `AmbiguousSyntaxError`.
    """
    rewriter = SourceRewriter(source)
    try:
        rename_ops(rewriter)
        for rewrite in _SYNTAX_REWRITES:
            rewriter.apply_rewrite(rewrite)
        if rewriter.text == rewriter.original_text:
            return None
        for rewrite in _SEMANTIC_REWRITES:
            rewriter.apply_rewrite(rewrite)
    except AmbiguousSyntaxError as error:
        error.column = find_original_column(source, rewriter.to_bytes(), error.line, error.column)
        raise
    return rewriter.to_bytes()


def find_original_column(original: bytes, upgraded: bytes, line: int, column: int) -> int:
    """Return the column in `original` that corresponds to `line` and `column` in `upgraded`."""
    old, new = (
        re.findall(rb"[\w.%]+|\s+|.", b"".join(text.split(b"\n", line)[line - 1 : line]))
        for text in (original, upgraded)
    )
    if max(len(old), len(new)) <= _MAX_ALIGNED_TOKENS:
        for kind, old_start, _, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
            if column <= _count_bytes(new[:new_end]):
                offset = column - _count_bytes(new[:new_start]) if kind == "equal" else 1
                return _count_bytes(old[:old_start]) + offset
    return min(column, _count_bytes(old) + 1)


def _count_bytes(tokens: list[bytes]) -> int:
    return sum(map(len, tokens))
