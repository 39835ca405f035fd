"""Legacy syntax of the tensor, memref and bufferization dialects."""

import re
from dataclasses import replace
from math import prod

from eggfold.frontends.legacy.source_rewriter import LegacyRewrite, Match, SourceRewriter, legacy_rewrite


def _get_tensor_type(memref: str, rewriter: SourceRewriter) -> str | None:
    shaped = rewriter.parse_shaped_type(memref)
    return str(replace(shaped, kind="tensor")) if shaped and shaped.kind == "memref" else None


@legacy_rewrite("memref.dim", r"$result:RESULT memref\.dim $source:VALUE , (?P<index>\d++)")
def upgrade_literal_dim_index(op: Match, rewriter: SourceRewriter) -> str:
    index = rewriter.create_value_name()
    return f"{index} = arith.constant {op['index']} : index {op['result']} memref.dim {op['source']}, {index}"


@legacy_rewrite("memref.", r"memref\.(?P<op>(?:dim|rank) $ATTRS $VALUES $ATTRS : $type:TYPE)")
def upgrade_tensor_dim_or_rank(op: Match, rewriter: SourceRewriter) -> str | None:
    """Move `dim` and `rank` of a tensor to the tensor dialect. The legacy ops took tensors and memrefs."""
    shaped = rewriter.parse_shaped_type(op["type"])
    return f"tensor.{op['op']}" if shaped and shaped.kind == "tensor" else None


@legacy_rewrite("tensor.extract", r"tensor\.extract(?P<operands> $VALUE $LIST $ATTRS : )$type:TYPE")
def upgrade_vector_extract_element(op: Match, rewriter: SourceRewriter) -> str | None:
    """Use `vector.extract` for a vector operand, which the legacy `extract_element` also accepted."""
    shaped = rewriter.parse_shaped_type(op["type"])
    if not shaped or shaped.kind != "vector":
        return None
    return f"vector.extract{op['operands']}{shaped.element} from {op['type']}"


@legacy_rewrite(
    "bufferization.to_",
    r"(?P<op>bufferization\.to_(?P<to>tensor|buffer) $VALUE(?: (?:restrict|writable|read_only))*+ $ATTRS : )"
    r"$type:TYPE(?! to\b)",
)
def add_bufferization_tensor_type(op: Match, rewriter: SourceRewriter) -> str | None:
    if not (tensor := _get_tensor_type(op["type"], rewriter)):
        return None
    return op["op"] + (f"{op['type']} to {tensor}" if op["to"] == "tensor" else f"{tensor} to {op['type']}")


@legacy_rewrite(
    "memref.tensor_store", r"memref\.tensor_store $tensor:VALUE , $memref:VALUE $attrs:ATTRS : $type:TYPE"
)
def upgrade_tensor_store(op: Match, rewriter: SourceRewriter) -> str | None:
    if not (tensor := _get_tensor_type(op["type"], rewriter)):
        return None
    operands = f"{op['tensor']} in writable {op['memref']} {op['attrs']}"
    return f"bufferization.materialize_in_destination {operands} : ({tensor}, {op['type']}) -> ()"


@legacy_rewrite(
    ".expand_shape",
    r"$result:RESULT (?P<op>(?P<dialect>tensor|memref)\.expand_shape $source:VALUE "
    r"\[(?P<groups>(?: $LIST ,?)*+) \])(?P<types> $ATTRS : $before:TYPE into $after:TYPE)",
)
def add_output_shape(op: Match, rewriter: SourceRewriter) -> str | None:
    """Add `output_shape`. A group's one dynamic size is the source size divided by its static sizes."""
    if not (shaped := rewriter.parse_shaped_type(op["after"])):
        return None
    sizes, size_ops = list(shaped.dimensions), []
    for group_index, group in enumerate(re.findall(r"\[(.*?)\]", op["groups"], re.DOTALL)):
        members = [int(member) for member in re.findall(r"\d{1,9}", group)]
        if any(member >= len(sizes) for member in members):
            return None
        dynamic = [member for member in members if sizes[member] == "?"]
        static = [sizes[member] for member in members if re.fullmatch(r"\d{1,19}", sizes[member])]
        if not dynamic:
            continue
        divisor = prod(map(int, static))
        if len(static) != len(members) - 1 or not 0 < divisor < 2**63:
            return None
        index, source_size, factor, sizes[dynamic[0]] = (rewriter.create_value_name() for _ in range(4))
        size_ops += [
            f"{index} = arith.constant {group_index} : index",
            f"{source_size} = {op['dialect']}.dim {op['source']}, {index} : {op['before']}",
            f"{factor} = arith.constant {divisor} : index",
            f"{sizes[dynamic[0]]} = arith.divui {source_size}, {factor} : index",
        ]
    return " ".join([*size_ops, op["result"], op["op"], f"output_shape [{', '.join(sizes)}]"]) + op["types"]


@legacy_rewrite("tensor.from_elements", r"(?P<op>tensor\.from_elements $elements:VALUES $ATTRS : )$type:TYPE")
def upgrade_from_elements_type(op: Match, rewriter: SourceRewriter) -> str | None:
    shaped = rewriter.parse_shaped_type(op["type"])
    if shaped and shaped.kind == "tensor":
        return None
    return f"{op['op']}tensor<{op['elements'].count('%')}x{op['type']}>"


REWRITES = (
    upgrade_from_elements_type,
    upgrade_literal_dim_index,
    upgrade_tensor_dim_or_rank,
    upgrade_vector_extract_element,
    add_bufferization_tensor_type,
    upgrade_tensor_store,
    add_output_shape,
    LegacyRewrite(
        "tensor.from_elements",
        r"tensor\.from_elements \( (?P<elements>$VALUES?) \)",
        r"tensor.from_elements \g<elements>",
    ),
)
