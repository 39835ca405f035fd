"""Affine loads from constant globals."""

from eggfold.engine import ANY, AffineMap, Constant, Editor, Op, restructure
from eggfold.rules.dialects import affine, memref

RULE_SET = "folds"


@restructure(affine.load(memref.get_global(), *ANY))
def affine_load_of_constant_global(op: Op, editor: Editor) -> None:
    """A load of a known element of a constant global is the `memref.load` of it, which then folds."""
    source, map = op.operands[0].definer, op.attrs["map"]
    symbol = editor.symbol(source.attrs["name"], op) if source and source.name in memref.get_global else None
    value = symbol.attrs.get("initial_value") if symbol and "constant" in symbol.attrs else None
    if not isinstance(value, Constant) or not isinstance(map, AffineMap):
        return
    if value.is_splat or all(result.kind == "constant" for result in map.results):
        indices = [0 if value.is_splat else result.value for result in map.results]
        editor.replace(op, memref.load(op.operands[0], *indices))
