"""Symbol visibility: which symbols can be referenced from outside the program."""

from eggfold.engine.ir.operations import Op

SYMBOL_VISIBILITY = "sym_visibility"

_LOCAL_LINKAGES = ("#llvm.linkage<private>", "#llvm.linkage<internal>")


def is_public(op: Op) -> bool:
    """Return whether `op` and every enclosing symbol are public. A non-symbol op counts as public."""
    scope: Op | None = op
    while scope and scope.parent:
        if (
            scope.attrs.get(SYMBOL_VISIBILITY, "public") != "public"
            or scope.attrs.get("linkage") in _LOCAL_LINKAGES
        ):
            return False
        scope = scope.parent
    return True
