"""Renamed ops. Renaming runs first, so the other legacy modules see only the current names."""

import re

from eggfold.frontends.legacy.source_rewriter import NAME_START, VALUE, Match, SourceRewriter


def _build_rename_table(dialect: str, names: str, old_prefix: str = "") -> dict[str, str]:
    """Map legacy op names to names in `dialect`. Each word of `names` is `name` or `old_name:new_name`."""
    pairs = (word.partition(":") for word in names.split())
    return {old_prefix + old_name: f"{dialect}.{new_name or old_name}" for old_name, _, new_name in pairs}


# The standard dialect, whose prefix was optional. `dim`, `rank` and `splat` are corrected by type later.
STANDARD_OPS = {
    **_build_rename_table(
        "arith", "constant addi subi muli addf subf mulf divf remf negf cmpi cmpf select bitcast"
    ),
    **_build_rename_table("arith", "index_cast sitofp uitofp fptosi fptoui trunci maxsi maxui minsi minui"),
    **_build_rename_table(
        "arith", "and:andi or:ori xor:xori sexti:extsi zexti:extui fpext:extf fptrunc:truncf"
    ),
    **_build_rename_table(
        "arith", "divi_signed:divsi divi_unsigned:divui remi_signed:remsi remi_unsigned:remui"
    ),
    **_build_rename_table(
        "arith", "divis:divsi diviu:divui remis:remsi remiu:remui maxf:maximumf minf:minimumf"
    ),
    **_build_rename_table("arith", "ceildivi_signed:ceildivsi floordivi_signed:floordivsi"),
    **_build_rename_table("arith", "shift_left:shli shift_right_signed:shrsi shift_right_unsigned:shrui"),
    **_build_rename_table("math", "absf ceilf:ceil floorf:floor fmaf:fma copysign powf sqrt rsqrt"),
    **_build_rename_table("math", "exp exp2 expm1 log log2 log10 log1p sin cos tanh atan atan2"),
    **_build_rename_table("complex", "create_complex:create re im addcf:add subcf:sub"),
    **_build_rename_table("cf", "br cond_br switch assert"),
    **_build_rename_table("func", "func call call_indirect return"),
    **_build_rename_table(
        "memref", "alloc alloca dealloc load store dim rank view subview transpose prefetch"
    ),
    **_build_rename_table(
        "memref", "dma_start dma_wait assume_alignment atomic_rmw generic_atomic_rmw atomic_yield"
    ),
    **_build_rename_table(
        "memref", "memref_cast:cast memref_reshape:reshape memref_reinterpret_cast:reinterpret_cast"
    ),
    **_build_rename_table("memref", "global_memref:global get_global_memref:get_global tensor_store"),
    **_build_rename_table(
        "tensor", "extract_element:extract tensor_cast:cast tensor_from_elements:from_elements"
    ),
    **_build_rename_table("tensor", "dynamic_tensor_from_elements:generate yield"),
    **_build_rename_table("tensor", "subtensor:extract_slice subtensor_insert:insert_slice"),
    **_build_rename_table("bufferization", "tensor_load:to_tensor tensor_to_memref:to_buffer"),
    **_build_rename_table("vector", "splat"),
}
RENAMED_OPS = {
    **{f"std.{name}": current_name for name, current_name in STANDARD_OPS.items()},
    **_build_rename_table("func", "func", "builtin."),
    **_build_rename_table("arith", "maxf:maximumf minf:minimumf addui_carry:addui_extended", "arith."),
    **_build_rename_table("math", "abs:absf", "math."),
    **_build_rename_table("bufferization", "to_memref:to_buffer", "bufferization."),
    **_build_rename_table("bufferization", "tensor_load:to_tensor buffer_cast:to_buffer clone", "memref."),
    **_build_rename_table("scf", "for if parallel reduce reduce.return yield", "loop."),
    **_build_rename_table(
        "scf", "foreach_thread:forall foreach_thread.perform_concurrently:forall.in_parallel", "scf."
    ),
    **_build_rename_table("tensor", "parallel_insert_slice", "scf.foreach_thread."),
    **_build_rename_table("tensor", "pad_tensor:pad tensor_expand_shape:expand_shape", "linalg."),
    **_build_rename_table("tensor", "tensor_collapse_shape:collapse_shape", "linalg."),
    **_build_rename_table("memref", "expand_shape collapse_shape", "linalg."),
    **_build_rename_table("linalg", "pack unpack", "tensor."),
    **_build_rename_table("vector", "strided_slice:extract_strided_slice", "vector."),
    **_build_rename_table("llvm", "matrix_multiply:intr.matrix.multiply", "vector."),
    **_build_rename_table("shape", "join:meet", "shape."),
    **_build_rename_table("affine", "terminator:yield", "affine."),
    **_build_rename_table("llvm", "mlir.null:mlir.zero", "llvm."),
}

# Terminators whose current name depends on the parent op.
_TERMINATORS = {("tensor.pad", "linalg.yield"): "tensor.yield", ("scf.parallel", "scf.yield"): "scf.reduce"}
# Standard ops that can begin a statement. Other words are treated as ops only after `%result =`.
_OP_WITHOUT_RESULT = re.compile(
    r"(?:br|cond_br|switch|assert|call|call_indirect|dealloc|store|tensor_store|prefetch|dma_start|dma_wait"
    r"|assume_alignment|atomic_yield|yield)\s*+[%^@]|func\s++(?:(?:private|public|nested)\s++)?@"
    r'|global_memref\s*+["@c]'
)
# Inside an op of any other dialect, a name without a prefix may refer to an op of that dialect.
_PARENT_DIALECTS = (
    "",
    "affine",
    "async",
    "builtin",
    "func",
    "gpu",
    "linalg",
    "memref",
    "omp",
    "scf",
    "shape",
    "tensor",
)
_TOKEN = re.compile(
    rf'[{{}}]|"\(|(?P<result>{VALUE}(?::\d+)?\s*+=\s*+)?{NAME_START}(?P<name>[a-z_][\w$.]*+)(?!\s*+=)',
    re.ASCII,
)


def rename_ops(rewriter: SourceRewriter) -> None:
    # A stack: the op that owns each open brace, then the most recent op inside the innermost brace.
    op_stack = ["", ""]

    def rename_token(token: Match) -> str:
        if token[0] == "{":
            op_stack.append("")
        elif token[0] == "}" and len(op_stack) > 2:
            op_stack.pop()
        elif token[0] == '"(':
            op_stack[-1] = ""
        elif token["name"] and (current_name := _get_current_name(token, op_stack[-2])):
            op_stack[-1] = current_name
            if not (
                op_stack[-2] == "func.func" and current_name == f"func.{token['name']}"
            ):  # Still valid unprefixed.
                return (token["result"] or "") + current_name
        return token[0]

    rewriter.text = _TOKEN.sub(rename_token, rewriter.text)


def _get_current_name(token: Match, parent: str) -> str | None:
    """Return the current name of the op that `token` names, or None if `token` is not an op name."""
    name = token["name"]
    if "." in name:
        name = RENAMED_OPS.get(name, name)
        return _TERMINATORS.get((parent, name), name)
    is_op = token["result"] or _OP_WITHOUT_RESULT.match(token.string, token.start())
    return STANDARD_OPS.get(name) if is_op and parent.partition(".")[0] in _PARENT_DIALECTS else None
