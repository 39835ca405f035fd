"""Legacy shape dialect ops, whose types were implicitly `!shape.shape` and `!shape.size`."""

import re

from eggfold.frontends.legacy.source_rewriter import LegacyRewrite, Match, SourceRewriter, legacy_rewrite

_SHAPE, _SIZE = "!shape.shape", "!shape.size"
# The operand types, of which the last repeats, and the result type if the current syntax states it.
_SIGNATURES: dict[str, tuple[tuple[str, ...], str | None]] = {
    "add": ((_SIZE,), _SIZE),
    "mul": ((_SIZE,), _SIZE),
    "any": ((_SHAPE,), _SHAPE),
    "broadcast": ((_SHAPE,), _SHAPE),
    "concat": ((_SHAPE,), _SHAPE),
    "cstr_broadcastable": ((_SHAPE,), None),
    "cstr_eq": ((_SHAPE,), None),
    "from_extents": (("index",), None),
    "get_extent": ((_SHAPE, _SIZE), _SIZE),
    "num_elements": ((_SHAPE,), _SIZE),
    "rank": ((_SHAPE,), _SIZE),
    "shape_eq": ((_SHAPE,), None),
    "size_to_index": ((_SIZE,), None),
}


@legacy_rewrite(
    "shape.",
    rf"shape\.(?P<name>{'|'.join(_SIGNATURES)})\b $ATTRS $operands:VALUES(?: \{{[^{{}}]*+\}})?+(?! [:,])",
)
def add_type_signature(op: Match, rewriter: SourceRewriter) -> str:
    operands, result = _SIGNATURES[op["name"]]
    types = [operands[min(index, len(operands) - 1)] for index in range(op["operands"].count("%"))]
    return f"{op[0]} : {', '.join(types)}" + (f" -> {result}" if result else "")


@legacy_rewrite("shape.", r"shape\.(?P<name>shape_of|rank|num_elements) $VALUE $ATTRS : $type:TYPE(?! ->)")
def add_unary_result_type(op: Match, rewriter: SourceRewriter) -> str:
    return f"{op[0]} -> {_SHAPE if op['name'] == 'shape_of' else _SIZE}"


@legacy_rewrite(
    "shape.", r"shape\.(?P<name>add|mul|broadcast|get_extent) $VALUES $ATTRS : $TYPE , $TYPE(?! (?:->|,))"
)
def add_binary_result_type(op: Match, rewriter: SourceRewriter) -> str:
    return f"{op[0]} -> {_SIGNATURES[op['name']][1]}"


@legacy_rewrite("shape.const_shape", r"$result:RESULT shape\.const_shape $extents:LIST : tensor<\?xindex>")
def upgrade_dynamic_const_shape(op: Match, rewriter: SourceRewriter) -> str:
    """Give the constant its static length, as now required, and cast it to the type that its users expect."""
    constant, length = rewriter.create_value_name(), len(re.findall(r"\d+", op["extents"]))
    type = f"tensor<{length}xindex>"
    cast = f"{op['result']} tensor.cast {constant} : {type} to tensor<?xindex>"
    return f"{constant} = shape.const_shape {op['extents']} : {type} {cast}"


REWRITES = (
    add_binary_result_type,
    upgrade_dynamic_const_shape,
    add_type_signature,
    add_unary_result_type,
    LegacyRewrite("shape.const_shape", r"shape\.const_shape $LIST(?! :)", rf"\g<0> : {_SHAPE}"),
    LegacyRewrite(
        "shape.to_extent_tensor",
        r"(?P<op>shape\.to_extent_tensor $VALUE : )$type:TYPE(?! ->)",
        rf"\g<op>{_SHAPE} -> \g<type>",
    ),
)
