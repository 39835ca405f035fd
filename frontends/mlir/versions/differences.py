"""The differences between LLVM 22 and LLVM 24 that cannot be derived from LLVM 22's op definitions."""

from typing import NamedTuple

from eggfold.engine.ir.constants import to_signed
from eggfold.frontends.mlir.scanner import NAME_START, Match, Replacement, substitute_in_code

INHERENT_SUFFIX = ".eggfold_inherent"
"""Appended to an inherent attribute's name, it makes the attribute discardable for the parser or printer."""


class Substitution(NamedTuple):
    """A regular expression and its replacement, tried only on a text that contains `required_text`."""

    required_text: bytes
    pattern: bytes
    replacement: Replacement

    def rewrite_text(self, text: bytes) -> bytes:
        return (
            substitute_in_code(self.pattern, self.replacement, text) if self.required_text in text else text
        )


def _make_clause(template: str, **attributes: str) -> dict[str, str]:
    """Map attribute names to their syntax, which `template` lists separated by `|`.

    `attributes` gives the attribute name for each keyword that differs from it.
    """
    pieces = template.split("|")
    keywords = [piece.strip(" ,").partition(" ")[0] for piece in pieces]
    return {attributes.get(keyword, keyword): piece for keyword, piece in zip(keywords, pieces, strict=True)}


_COLUMN_MAJOR = _make_clause(", is_volatile = $|, rows = $|, columns = $", is_volatile="isVolatile")
CLAUSES = {
    "gpu.subgroup_mma_compute": _make_clause(" a_transpose| b_transpose"),
    "gpu.subgroup_mma_load_matrix": _make_clause(" leadDimension $| transpose"),
    "gpu.subgroup_mma_store_matrix": _make_clause(" leadDimension $| transpose"),
    "llvm.intr.matrix.column.major.load": _COLUMN_MAJOR,
    "llvm.intr.matrix.column.major.store": _COLUMN_MAJOR,
    "llvm.intr.matrix.multiply": _make_clause(", lhs_rows = $|, lhs_columns = $|, rhs_columns = $"),
    "llvm.intr.matrix.transpose": _make_clause(", rows = $|, columns = $"),
    "llvm.load": {"alignment": " <alignment = $>"},
    "llvm.store": {"alignment": " <alignment = $>"},
    "nvgpu.ldmatrix": _make_clause(" numTiles = $| transpose = $"),
    "nvgpu.mma.sp.sync": _make_clause(" mmaShape = $"),
    "nvgpu.mma.sync": _make_clause(" mmaShape = $"),
    "nvvm.ldmatrix": _make_clause(
        ", num = $|, layout = $|, shape = $|, element_type = $", element_type="eltType"
    ),
    "transform.loop.outline": _make_clause(" func_name = $"),
    "transform.loop.unroll": _make_clause(" factor = $"),
    "transform.loop.unroll_and_jam": _make_clause(" factor = $"),
    "transform.memref.make_loop_independent": _make_clause(" num_loops = $"),
    "transform.memref.multibuffer": _make_clause(" factor = $"),
    "transform.tensor.make_loop_independent": _make_clause(" num_loops = $"),
    "vector.extract_strided_slice": _make_clause(" offsets = $|, sizes = $|, strides = $"),
    "vector.insert_strided_slice": _make_clause(" offsets = $|, strides = $"),
    "vector.scan": _make_clause(" reduction_dim = $|, inclusive = $"),
}
"""What LLVM 24 writes before the dictionary, for attributes without which an op does not verify."""

TOSA_ENUMS = {
    b"block_size": b"block_size",
    b"mode": b"resize_mode",
    b"nan_mode": b"nan_mode",
    b"rounding_mode": b"rounding_mode",
}
"""LLVM 22 writes these attributes as bare keywords. The values are the mnemonics of their enums."""

_TOSA_CUSTOM_SYNTAX_OPS = ("tosa.cond_if", "tosa.const", "tosa.while_loop", "tosa.yield")


def is_unquoted_generic(name: str) -> bool:
    """Return whether LLVM 22's custom syntax of the op is generic form without quotes and parentheses."""
    return (
        name.startswith("tosa.")
        and name not in _TOSA_CUSTOM_SYNTAX_OPS
        and not name.startswith("tosa.variable")
    )


DISCARDABLE_IN_22 = frozenset(
    ("dst_map", "src_map", "sym_name", "sym_visibility", "tag_map", "workgroup_attributions")
)
"""Attributes that some ops made inherent after LLVM 22. Only generic form shows the difference."""

RENAMED_FLAGS = {("kernel", "unit"): "gpu.kernel", ("tls_mode", "1 : i64"): "thread_local_"}
"""An attribute of LLVM 24 with its value, and the unit attribute that means the same in LLVM 22."""

RENAMED_IN_GENERIC_FORM = frozenset(("static_interchange",))
"""Attributes that were renamed without a change to their custom syntax."""

ADDED_OPERAND_GROUPS = {"gpu.launch": 11, "transform.structured.fuse": 3}
"""Ops that gained a last group of operands, with the number of groups in LLVM 22."""


def _retype_constant(op: Match) -> bytes:
    """Extend the attribute to the result type as LLVM 22 does: zero-extend an i1, and sign-extend others."""
    width = int(op["width"] or 64) if op["number"] else 1
    number = int(op["number"] or op["value"] == b"true")
    if op["type"] == b"i%d" % width and b"index" not in op["value"]:
        return op[0]
    value = number & 1 if width == 1 else to_signed(number % (1 << width), width)
    start, end = (offset - op.start() for offset in op.span("value"))
    return b"%s%d : %s%s" % (op[0][:start], value, op["type"], op[0][end:])


_MASKED = rb"llvm\.intr\.masked\.(?:load|store|gather|scatter)"
_RAW_BUFFER = rb"amdgpu\.raw_buffer_(?:load|store|atomic_cmpswap)"
SUBSTITUTED_OPS = frozenset(
    (
        "linalg.elementwise",
        *(f"amdgpu.raw_buffer_{name}" for name in ("load", "store", "atomic_cmpswap")),
        *(f"llvm.intr.masked.{name}" for name in ("load", "store", "gather", "scatter")),
    )
)
"""Ops whose custom syntax the substitutions below always change."""

DATA_LAYOUT = Substitution(
    b"#dlti.dl_entry", rb'(#dlti\.dl_entry<[^",]+,\s*dense<[^>]*>\s*:\s*vector<\d+x)i32(?=>)', rb"\1i64"
)
"""Polygeist writes the sizes and alignments of a data layout as i32, which LLVM rejects since version 18."""

TO_24 = [
    Substitution(
        b"linalg.elementwise",
        NAME_START + rb"(linalg\.elementwise\s+)kind\s*=\s*#linalg\.elementwise_kind(?=<)",
        rb"\1",
    ),
    Substitution(b"raw_buffer", NAME_START + rb"(%s)(?=\s*[{%%])" % _RAW_BUFFER, rb"\1 boundsCheck(true)"),
    Substitution(b"intr.masked", NAME_START + rb"(%s)\s+(%%[^{:]*?)(?=\s*\{)" % _MASKED, rb"\1(\2)"),
    Substitution(b"intr.masked", rb'("?%s"?\([^{]*\{\s*alignment\s*=\s*\d+\s*:\s*)i32' % _MASKED, rb"\1i64"),
    Substitution(
        b"thread_local_",
        rb'("llvm\.mlir\.(?:global|alias)"\(\) <\{[^\n]*, )thread_local_(?=[^\n]*\}> )',
        rb"\1tls_mode = 1 : i64",
    ),
    Substitution(
        b"llvm.mlir.constant",
        rb'(?:%s|"llvm\.mlir\.constant"\(\) <\{value = )' % (NAME_START + rb"llvm\.mlir\.constant\s*\(")
        + rb"(?P<value>true|false|(?P<number>-?\d+)(?:\s*:\s*(?:index|i(?P<width>\d+)))?)"
        + rb"(?:\)\s*:\s*|\}> : \(\) -> )(?P<type>i\d+)\b",
        _retype_constant,
    ),
    DATA_LAYOUT,
]
TO_22 = [
    Substitution(
        b"linalg.elementwise <",
        NAME_START + rb"linalg\.elementwise (?=<)",
        b"linalg.elementwise kind=#linalg.elementwise_kind",
    ),
    Substitution(b"raw_buffer", NAME_START + rb"(%s) boundsCheck\(true\)" % _RAW_BUFFER, rb"\1"),
    Substitution(b"intr.masked", rb'("?%s"?\([^{\n]*\{[^\n]*?alignment = \d+ : )i64' % _MASKED, rb"\1i32"),
    Substitution(b"intr.masked", NAME_START + rb"(%s)\(([^)]*)\)" % _MASKED, rb"\1 \2"),
]
TO_BOTH = [
    # LLVM 24 omits this parameter when it is false, and LLVM 22 requires it.
    Substitution(
        b"#llvm.di_compile_unit",
        rb"#llvm\.di_compile_unit<(?![^\n]*, isOptimized = )",
        b"#llvm.di_compile_unit<isOptimized = false, ",
    ),
]
