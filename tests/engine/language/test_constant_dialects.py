"""A new constant is in the dialect of the op that it replaces, or of the op that uses it."""

import re

import pytest

import eggfold
from eggfold import Dialect, Effect, constant, declare, meaning, poison, refine, rewrite, variables

arith, chlo, llvm, my = Dialect("arith"), Dialect("chlo"), Dialect("llvm"), Dialect("my")
stablehlo, x = Dialect("stablehlo"), variables("x")
TENSOR = "tensor<4xi32>"


def make_function(op, type, name="f"):
    body = f'%r = "{op}"(%x, %x) : ({type}, {type}) -> {type}'
    return f"func.func @{name}(%x: {type}) -> {type} {{\n{body}\nreturn %r : {type}\n}}\n"


def list_ops(text, **options):
    result = eggfold.optimize(text, **options)
    assert not result.report.faults
    return re.findall(r'= "?(\w+\.[\w.]+)', result.program)


@pytest.mark.parametrize(
    ("op", "type", "expected"),
    [
        ("stablehlo.subtract", TENSOR, "stablehlo.constant"),
        ("stablehlo.subtract", "tensor<ui8>", "stablehlo.constant"),
        ("chlo.broadcast_subtract", TENSOR, "chlo.constant"),
        ("tosa.sub", TENSOR, "tosa.const"),
        ("index.sub", "index", "index.constant"),
        ("llvm.sub", "i32", "llvm.mlir.constant"),
        ("llvm.sub", "i1", "llvm.mlir.constant"),
        ("llvm.sub", "vector<4xi64>", "llvm.mlir.constant"),
        ("spirv.ISub", "i32", "spirv.Constant"),
        ("arith.subi", TENSOR, "arith.constant"),
    ],
)
def test_literal_result_uses_root_dialect(op, type, expected):
    dialect, _, name = op.partition(".")
    rule = refine(Dialect(dialect)[name](x, x), 0, name="cancel")
    assert list_ops(make_function(op, type), add_rules=[rule]) == [expected]


@pytest.mark.parametrize(
    ("op", "type", "replacement", "expected"),
    [
        ("stablehlo.multiply", TENSOR, stablehlo.add(x, 2), ["stablehlo.constant", "stablehlo.add"]),
        ("stablehlo.multiply", TENSOR, arith.addi(x, 2), ["arith.constant", "arith.addi"]),
        ("llvm.mul", "i32", llvm.shl(x, 1), ["llvm.mlir.constant", "llvm.shl"]),
    ],
)
def test_literal_operand_uses_dialect_of_its_user(op, type, replacement, expected):
    dialect, _, name = op.partition(".")
    rule = refine(Dialect(dialect)[name](x, x), replacement, name="cheaper")
    assert list_ops(make_function(op, type), add_rules=[rule]) == expected


@pytest.mark.parametrize(
    ("op", "type", "expected"),
    [
        ("llvm.sub", "i32", "llvm.mlir.poison"),
        ("index.shl", "index", "ub.poison"),
        ("stablehlo.subtract", TENSOR, "stablehlo.subtract"),
    ],
)
def test_poison_adds_no_foreign_op_to_exclusive_dialect(op, type, expected):
    dialect, _, name = op.partition(".")
    rule = refine(Dialect(dialect)[name](x, x), name="spoil")(lambda root: poison(root.type))
    assert list_ops(make_function(op, type), add_rules=[rule]) == [expected]


@pytest.mark.parametrize(
    ("make_value", "expected"), [(lambda type: constant(0, type), "my.constant"), (poison, "ub.poison")]
)
def test_user_dialect_materializes_constants(make_value, expected):
    rules = [
        declare("my.*", effect=Effect.PURE),
        declare(
            my.constant,
            constant=lambda head: constant(head.attrs["value"], head.type),
            materialize=lambda value: {"value": value.bits[0]},
        ),
        refine(my.sub(x, x), name="cancel")(lambda root: make_value(root.type)),
    ]
    assert list_ops(make_function("my.sub", "i32"), add_rules=rules) == [expected]


def test_chlo_op_folds_with_user_semantics():
    text = f"""func.func @f() -> {TENSOR} {{
      %c = chlo.constant dense<3> : {TENSOR}
      %r = chlo.broadcast_add %c, %c : ({TENSOR}, {TENSOR}) -> {TENSOR}
      return %r : {TENSOR}
    }}"""
    add_semantics = meaning(chlo.broadcast_add, elementwise=True)(lambda op, x, y: x + y)
    assert "chlo.constant dense<6>" in eggfold.optimize(text, add_rules=[add_semantics]).program


def test_exclusive_constant_is_not_used_by_other_dialect():
    rules = [declare("my.*", effect=Effect.PURE), refine(my.sub(x, x), 0, name="cancel")]
    assert list_ops(make_function("my.sub", "tensor<4xui8>"), add_rules=rules) == ["my.sub"]


def test_equated_constants_keep_their_dialects():
    """The functions share an e-graph, and so their constant nodes."""
    rule = rewrite(arith.constant(value=x), stablehlo.constant(value=x), name="same")
    text = "".join(
        f"func.func @{name}() -> {TENSOR} {{\n"
        f"%r = {name}.constant dense<1> : {TENSOR}\nreturn %r : {TENSOR}\n}}"
        for name in ("arith", "stablehlo")
    )
    assert list_ops(text, add_rules=[rule]) == ["arith.constant", "stablehlo.constant"]


def test_equal_constants_prefer_root_dialect():
    foreign = refine(stablehlo.subtract(x, x), name="foreign")(
        lambda root: arith.constant(value=constant(0, root.type))
    )
    rules = [foreign, refine(stablehlo.subtract(x, x), 0, name="own")]
    assert list_ops(make_function("stablehlo.subtract", TENSOR), add_rules=rules) == ["stablehlo.constant"]
