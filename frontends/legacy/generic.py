"""Legacy ops in generic form. An op that is not renamed remains an unknown op, which is safe."""

import re

from eggfold.frontends.legacy.names import RENAMED_OPS
from eggfold.frontends.legacy.source_rewriter import (
    AmbiguousSyntaxError,
    Match,
    SourceRewriter,
    legacy_rewrite,
    unmask_string,
    unquote_keyword,
)

# Prefixes of the ops for which renaming suffices, because their operands and attributes did not change.
_RENAME_ONLY_PREFIXES = (
    *("arith.", "complex.", "math.", "affine.yield", "cf.assert", "cf.br", "func.call", "func.return"),
    *("memref.cast", "memref.dealloc", "memref.load", "memref.store", "tensor.cast", "bufferization."),
)


@legacy_rewrite('"', r"$name:STRING(?= \((?P<rest>[\s\S]{0,400}))")
def rename_generic_op(op: Match, rewriter: SourceRewriter) -> str | None:
    name = unmask_string(op["name"])
    if name in ("vector.splat", "std.splat"):
        if not (result := rewriter.parse_shaped_type(op["rest"].partition("->")[2].lstrip())):
            return None
        return '"tensor.splat"' if result.kind == "tensor" else '"vector.broadcast"'
    if name == "std.constant" and "@" in op["rest"].partition("}")[0]:
        return '"func.constant"'
    current_name = RENAMED_OPS.get(name, "")
    return f'"{current_name}"' if current_name.startswith(_RENAME_ONLY_PREFIXES) else None


@legacy_rewrite("dimension", r"(?P<op>$name:STRING \( \) \{ dimension = )$axis:STRING")
def upgrade_gpu_dimension(op: Match, rewriter: SourceRewriter) -> str | None:
    return (
        f"{op['op']}#gpu<dim {unquote_keyword(op['axis'])}>"
        if unmask_string(op["name"]).startswith("gpu.")
        else None
    )


@legacy_rewrite('"', r"$name:STRING(?= \( $VALUES? \) <?$attrs:ATTRS)")
def reject_renumbered_kind(op: Match, rewriter: SourceRewriter) -> None:
    """Reject an atomic `kind` above 1: only `addf` and `addi` kept the numbers they had up to MLIR 19."""
    kind = re.search(r"\bkind\s*+=\s*+(\d++)", op["attrs"])
    if unmask_string(op["name"]) == "memref.atomic_rmw" and kind and kind[1] not in ("0", "1"):
        cause = f"the meaning of `kind = {kind[1]}` depends on the version of MLIR"
        raise AmbiguousSyntaxError(op, f"{cause}; write memref.atomic_rmw in its custom form")


REWRITES = (rename_generic_op, upgrade_gpu_dimension)
