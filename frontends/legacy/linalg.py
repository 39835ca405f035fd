"""Legacy syntax of the linalg dialect."""

import re

from eggfold.frontends.legacy.source_rewriter import (
    VALUE,
    LegacyRewrite,
    Match,
    SourceRewriter,
    legacy_rewrite,
)

_TWO_OPERANDS = r"\( $a:VALUE , $b:VALUE \) $attrs:ATTRS : $first:TYPE , $second:TYPE"


@legacy_rewrite("init_tensor", r"linalg\.init_tensor $sizes:LIST")
def upgrade_init_tensor(op: Match, rewriter: SourceRewriter) -> str:
    return f"tensor.empty({', '.join(re.findall(VALUE, op['sizes']))})"


@legacy_rewrite("linalg.fill", rf"linalg\.fill {_TWO_OPERANDS}")
def upgrade_fill(op: Match, rewriter: SourceRewriter) -> str:
    """Accept both legacy operand orders: the destination was the first operand, and later the second."""
    operands = [f"{op['a']} : {op['first']}", f"{op['b']} : {op['second']}"]
    first_type = rewriter.parse_shaped_type(op["first"])
    value, destination = reversed(operands) if first_type and first_type.kind != "vector" else operands
    return f"linalg.fill {op['attrs']} ins({value}) outs({destination})"


@legacy_rewrite("linalg.copy", rf"linalg\.copy {_TWO_OPERANDS}")
def upgrade_copy(op: Match, rewriter: SourceRewriter) -> str | None:
    if "Permutation" in op["attrs"]:  # The current op would ignore the permutation.
        return None
    return f"linalg.copy {op['attrs']} ins({op['a']} : {op['first']}) outs({op['b']} : {op['second']})"


@legacy_rewrite(
    "reshape",
    r"linalg\.(?:tensor_)?reshape $source:VALUE \[(?P<groups>(?: (?:$LIST|#?$TYPE) ,?)*+) \]"
    r"(?P<types> : $before:TYPE into $after:TYPE)",
)
def upgrade_reshape(op: Match, rewriter: SourceRewriter) -> str | None:
    """Choose `expand_shape` or `collapse_shape` by rank. The earliest syntax had affine maps as groups."""
    source_type, result_type = (
        rewriter.parse_shaped_type(op["before"]),
        rewriter.parse_shaped_type(op["after"]),
    )
    if not source_type or not result_type or "#" in op["groups"]:
        return None
    groups = re.sub(r"affine_map<\(([^()]*)\)\s*->\s*\(([^()]*)\)>", _convert_map_to_indices, op["groups"])
    direction = "expand" if len(result_type.dimensions) > len(source_type.dimensions) else "collapse"
    return f"{source_type.kind}.{direction}_shape {op['source']} [{groups}]{op['types']}"


def _convert_map_to_indices(group: Match) -> str:
    dimension_indices = {name.strip(): str(index) for index, name in enumerate(group[1].split(","))}
    return f"[{', '.join(dimension_indices.get(name.strip(), name) for name in group[2].split(','))}]"


@legacy_rewrite("matmul_transpose_", r"(?P<op>linalg\.(?P<batch>batch_)?matmul)_transpose_(?P<side>[ab])\b")
def upgrade_transposed_matmul(op: Match, rewriter: SourceRewriter) -> str:
    batch = "b, " if op["batch"] else ""
    accesses = ("k, m", "k, n", "m, n") if op["side"] == "a" else ("m, k", "n, k", "m, n")
    maps = ", ".join(f"affine_map<({batch}m, n, k) -> ({batch}{access})>" for access in accesses)
    return f"{op['op']} indexing_maps = [{maps}]"


REWRITES = (
    upgrade_transposed_matmul,
    upgrade_init_tensor,
    upgrade_fill,
    upgrade_copy,
    upgrade_reshape,
    LegacyRewrite("init", r"(?P<inputs>ins \((?:[^()]++|\([^()]*+\))*+\) )init(?= \()", r"\g<inputs>outs"),
    LegacyRewrite(
        "linalg.",
        r"(?P<op>linalg\.(?:matmul|batch_matmul|matvec|dot)\b) \(? $a:VALUE , $b:VALUE , $c:VALUE \)? "
        r": \(? $first:TYPE , $second:TYPE , $third:TYPE(?: \))?",
        r"\g<op> ins(\g<a>, \g<b> : \g<first>, \g<second>) outs(\g<c> : \g<third>)",
    ),
)
