"""Legacy syntax of the vector dialect."""

import re
from dataclasses import replace

from eggfold.frontends.legacy.source_rewriter import (
    AmbiguousSyntaxError,
    LegacyRewrite,
    Match,
    SourceRewriter,
    legacy_rewrite,
    unmask_string,
    unquote_keyword,
)

_POSITION = r"\[ (?:$index:VALUE : $width:TYPE)? \] $attrs:ATTRS : $type:TYPE"


@legacy_rewrite("vector.splat", r"vector\.splat(?P<operand> $VALUE $ATTRS : )$type:TYPE")
def upgrade_splat(op: Match, rewriter: SourceRewriter) -> str | None:
    if not (shaped := rewriter.parse_shaped_type(op["type"])):
        return None
    if shaped.kind == "tensor":
        return f"tensor.splat{op['operand']}{op['type']}"
    return f"vector.broadcast{op['operand']}{shaped.element} to {op['type']}"


@legacy_rewrite(
    "element", rf"$result:RESULT vector\.(?P<verb>extract|insert)element $operands:VALUES {_POSITION}"
)
def upgrade_element_access(op: Match, rewriter: SourceRewriter) -> str | None:
    if not (shaped := rewriter.parse_shaped_type(op["type"])):
        return None
    index, cast = op["index"] or "", ""
    if index and op["width"] != "index":
        # The position was an unsigned integer of any width.
        index = rewriter.create_value_name()
        cast = f"{index} = arith.index_castui {op['index']} : {op['width']} to index "
    types = f"{shaped.element} {'from' if op['verb'] == 'extract' else 'into'} {op['type']}"
    return f"{cast}{op['result']} vector.{op['verb']} {op['operands']}[{index}] {op['attrs']} : {types}"


@legacy_rewrite("vector.", r"(?P<op>vector\.(?:extract|insert|shuffle) $VALUES )$position:LIST")
def remove_position_types(op: Match, rewriter: SourceRewriter) -> str:
    return op["op"] + re.sub(r":\s*(?:i32|i64|index)\b", "", op["position"])


@legacy_rewrite(
    "vector.extract", r"(?P<op>vector\.extract $VALUE $position:LIST $ATTRS : )$type:TYPE(?! from\b)"
)
def add_extract_result_type(op: Match, rewriter: SourceRewriter) -> str | None:
    if not (shaped := rewriter.parse_shaped_type(op["type"])):
        return None
    sizes = shaped.dimensions[len(re.findall(r"[^\s,\[\]]+", op["position"])) :]
    return f"{op['op']}{replace(shaped, dimensions=sizes) if sizes else shaped.element} from {op['type']}"


@legacy_rewrite(
    "vector.reduction", r"vector\.reduction $kind:STRING(?P<rest> , $VALUES $ATTRS : $TYPE into $type:TYPE)"
)
def unquote_reduction_kind(op: Match, rewriter: SourceRewriter) -> str:
    kind = unquote_keyword(op["kind"])
    if kind in ("min", "max"):
        type = rewriter.resolve_type_alias(op["type"])
        kind += "ui" if type.startswith(("index", "ui")) else "si" if type.startswith(("i", "si")) else "f"
    return f"vector.reduction <{kind}>{op['rest']}"


@legacy_rewrite(
    "vector.reduction",
    r"(?:$result:RESULT )?vector\.reduction < (?P<kind>min|max)f > , $vector:VALUE(?: , $accumulator:VALUE)?"
    r"(?P<rest> $ATTRS : $TYPE into $type:TYPE)",
)
def upgrade_float_reduction(op: Match, rewriter: SourceRewriter) -> str:
    """Keep the legacy semantics: NaN lanes are ignored, but an accumulator that is NaN propagates.

    If the reduced value and the accumulator are both zeros, the result is the accumulator.
    """
    kind, accumulator, type = op["kind"], op["accumulator"], op["type"]
    reduction = f"vector.reduction <{kind}numf>, {op['vector']}{op['rest']}"
    if not accumulator:
        return f"{op['result']} {reduction}" if op["result"] else reduction
    if not op["result"]:
        raise _make_accumulator_error(op)
    reduced, extremum, is_tie = (rewriter.create_value_name() for _ in range(3))
    return (
        f"{reduced} = {reduction} {extremum} = arith.{kind}imumf {reduced}, {accumulator} : {type} "
        f"{is_tie} = arith.cmpf oeq, {reduced}, {accumulator} : {type} "
        f"{op['result']} arith.select {is_tie}, {accumulator}, {extremum} : {type}"
    )


def _make_accumulator_error(op: Match) -> AmbiguousSyntaxError:
    cause = f"`{op['kind']}f` ignored NaN in the vector but not in the accumulator, as no current kind does"
    return AmbiguousSyntaxError(op, f"{cause}; write {op['kind']}numf or {op['kind']}imumf")


@legacy_rewrite(
    "#vector.kind",
    r"(?P<op>$name:STRING \( $operands:VALUES \) <?\{[^{}]*?#vector\.kind <)(?P<kind>min|max)f>",
)
def upgrade_generic_float_reduction(op: Match, rewriter: SourceRewriter) -> str | None:
    if unmask_string(op["name"]) != "vector.reduction":
        return None
    if "," in op["operands"]:
        raise _make_accumulator_error(op)
    return f"{op['op']}{op['kind']}numf>"


@legacy_rewrite(
    "vector.", r"(?P<op>(?:#vector\.kind|vector\.(?:multi_reduction|scan)) <) (?P<kind>min|max)f >"
)
def upgrade_float_kind(op: Match, rewriter: SourceRewriter) -> str:
    """Use the kind that propagates NaN: ops other than `vector.reduction` used `arith.maxf` or `minf`."""
    return f"{op['op']}{op['kind']}imumf>"


@legacy_rewrite("masked", r"(?P<op>vector\.transfer_(?:read|write) [^{}:]*+\{[^{}]*?)\bmasked = $flags:LIST")
def convert_masked_to_in_bounds(op: Match, rewriter: SourceRewriter) -> str:
    flags = re.sub("true|false", lambda flag: "false" if flag[0] == "true" else "true", op["flags"])
    return f"{op['op']}in_bounds = {flags}"


@legacy_rewrite(
    "load",
    r"$result:RESULT (?P<op>vector\.(?:masked|expand)load $VALUE)(?= ,)",
)
def add_load_index(op: Match, rewriter: SourceRewriter) -> str:
    """Add the index 0: the legacy ops read from the start of a one-dimensional buffer."""
    zero = rewriter.create_value_name()
    return f"{zero} = arith.constant 0 : index {op['result']} {op['op']}[{zero}]"


@legacy_rewrite(
    "store",
    r"(?P<op>vector\.(?:masked|compress)store $VALUE)(?P<rest> , $VALUES $ATTRS : )"
    r"(?:$mask:TYPE , $value:TYPE into $memref:TYPE)?",
)
def add_store_index(op: Match, rewriter: SourceRewriter) -> str:
    zero = rewriter.create_value_name()
    types = f"{op['memref']}, {op['mask']}, {op['value']}" if op["memref"] else ""
    return f"{zero} = arith.constant 0 : index {op['op']}[{zero}]{op['rest']}{types}"


REWRITES = (
    add_load_index,
    add_store_index,
    upgrade_splat,
    upgrade_element_access,
    remove_position_types,
    add_extract_result_type,
    unquote_reduction_kind,
    upgrade_float_reduction,
    upgrade_generic_float_reduction,
    upgrade_float_kind,
    convert_masked_to_in_bounds,
    LegacyRewrite(
        "flat_transpose",
        r"vector\.flat_transpose(?P<rest> $VALUE $ATTRS : $TYPE )->",
        r"llvm.intr.matrix.transpose\g<rest>into",
    ),
)
