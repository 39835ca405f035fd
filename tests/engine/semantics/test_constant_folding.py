import pytest

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.dialects import declare
from eggfold.engine.ir.traits import Effect
from eggfold.engine.ir.types import I8, vector
from eggfold.engine.language.terms import Dialect
from eggfold.engine.semantics.constant_folding import fold_constants
from eggfold.engine.semantics.declarations import meaning
from eggfold.frontends.mlir.source import read_text


def fold_last_op(heads, text):
    """Fold the last op of `text`, whose operands are constants."""
    op = read_text(text.replace(";", "\n"), heads).root.body.last
    return fold_constants(op.head, [operand.constant for operand in op.operands])


def make_op_text(op, type, *values, result=""):
    constants = "".join(f"%c{i} = arith.constant {value} : {type};" for i, value in enumerate(values))
    operands = ", ".join(f"%c{i}" for i in range(len(values)))
    name, _, flags = op.partition(" + ")
    suffix = "" if op.startswith("index.") and not result else f": {type} {result and f'to {result}'}"
    return f"{constants} %r = {name} {operands} {flags} {suffix}"


FOLDED_CASES = [
    (make_op_text("arith.addi", "i1", 1, 1), "0 : i1"),
    (make_op_text("arith.addi + overflow<nsw>", "i8", 127, 1), "-128 : i8"),
    (make_op_text("arith.muli", "i128", 2**64, 2**63), f"{-(2**127)} : i128"),
    (make_op_text("arith.floordivsi", "i32", -7, 2), "-4 : i32"),
    (make_op_text("arith.ceildivsi", "i8", -128, 7), "-18 : i8"),
    (make_op_text("arith.remsi", "i32", -7, 2), "-1 : i32"),
    (make_op_text("arith.remsi", "i8", -128, -1), "0 : i8"),
    (make_op_text("arith.divui", "index", 2**40, 2), f"{2**39} : index"),
    (make_op_text("arith.addf", "f32", 0.1, 0.2), "0x3E99999A : f32"),
    (make_op_text("arith.mulf", "f32", "1.0e30", "1.0e30"), "0x7F800000 : f32"),
    (make_op_text("arith.subf", "bf16", 1.0, 1.0), "0.0 : bf16"),
    (make_op_text("arith.divf", "f80", 1.0, 3.0), "0x3FFDAAAAAAAAAAAAAAAB : f80"),
    (make_op_text("arith.divf", "f64", 0.0, 0.0), "0x7FF8000000000000 : f64"),
    (make_op_text("arith.remf", "f32", -4.0, 2.0), "-0.0 : f32"),
    (make_op_text("arith.minimumf", "f32", 0.0, -0.0), "-0.0 : f32"),
    (make_op_text("arith.negf", "f8E4M3FNUZ", 0.0), "0.0 : f8E4M3FNUZ"),
    (make_op_text("arith.truncf + upward", "f32", 1.0001, result="f16"), "0x3C01 : f16"),
    (make_op_text("arith.fptoui", "f32", -0.5, result="i8"), "0 : i8"),
    (make_op_text("arith.cmpf ult,", "f32", "0x7FC00000", 1.0), "1 : i1"),
    (make_op_text("math.sqrt", "f128", 2.0), "0x3FFF6A09E667F3BCC908B2FB1366EA95 : f128"),
    (make_op_text("math.exp", "f64", 1.0), "2.718281828459045 : f64"),
    (make_op_text("math.exp", "f64", "-1.0e300"), "0.0 : f64"),
    (make_op_text("math.sin", "f32", -0.0), "-0.0 : f32"),
    (make_op_text("math.powf", "f32", -2.0, 3.0), "-8.0 : f32"),
    (make_op_text("math.powf", "f16", 63.0, 2.0), "3968.0 : f16"),
    (make_op_text("math.round", "f32", -2.5), "-3.0 : f32"),
    (make_op_text("math.ipowi", "i32", -1, -3), "-1 : i32"),
    (make_op_text("math.ctlz", "i8", 0), "8 : i8"),
    (make_op_text("index.add", "index", 2**40, 1), f"{2**40 + 1} : index"),
    (make_op_text("index.cmp slt(", "index", -1, 1).rstrip() + ")", "1 : i1"),
    (make_op_text("arith.addi", "vector<[4]xi8>", "dense<1>", "dense<2>"), "dense<3> : vector<[4]xi8>"),
    (
        make_op_text("arith.addi", "tensor<9999x9999xi8>", "dense<1>", "dense<2>"),
        "dense<3> : tensor<9999x9999xi8>",
    ),
    (make_op_text("arith.addi", "vector<2xi8>", "dense<[1, 2]>", "dense<2>"), "dense<[3, 4]> : vector<2xi8>"),
]

UNFOLDED_CASES = [
    make_op_text("arith.divsi", "i32", 1, 0),
    make_op_text("arith.divsi", "i8", -128, -1),
    make_op_text("arith.divui", "vector<2xi8>", "dense<1>", "dense<[1, 0]>"),
    make_op_text("arith.shli", "i8", 1, 8),
    make_op_text("arith.shli", "vector<2xi8>", "dense<1>", "dense<[1, 8]>"),
    make_op_text("arith.fptosi", "f32", 128.0, result="i8"),
    make_op_text("arith.maxnumf", "f32", 0.0, -0.0),
    make_op_text("arith.addf", "f4E2M1FN", 6.0, 6.0),
    make_op_text("math.log", "f32", -1.0),
    make_op_text("math.sqrt", "f32", -1.0),
    make_op_text("math.ipowi", "i32", 0, -1),
    make_op_text("index.divu", "index", 2**40, 2**20),
    make_op_text("index.shl", "index", 1, 33),
    make_op_text("index.casts", "index", 2**40, result="i64"),
    "%r = index.sizeof",
    "%a = arith.constant 1 : i8; %p = ub.poison : i8; %r = arith.divui %a, %p : i8",
]


@pytest.mark.parametrize(("text", "expected"), FOLDED_CASES)
def test_constant_operands_fold(heads, text, expected):
    expected_constant = read_text(f"%r = arith.constant {expected}", heads).root.body.last.head.constant
    assert fold_last_op(heads, text) == (expected_constant,)


@pytest.mark.parametrize("text", UNFOLDED_CASES)
def test_undefined_or_target_dependent_result_does_not_fold(heads, text):
    assert fold_last_op(heads, text) is None


def test_fold_yields_poison_only_from_poison_operand(heads):
    start = "%a = arith.constant 1 : i8; %p = ub.poison : i8; %t = arith.constant true;"
    assert fold_last_op(heads, f"{start} %r = arith.addi %a, %p : i8") == (Constant.poison(I8),)
    assert fold_last_op(heads, f"{start} %r = arith.select %t, %a, %p : i8") == (Constant.of(1, I8),)


def test_user_scalar_semantics_apply_elementwise(head_table_factory):
    my = Dialect("my")

    @meaning(my.double)
    def double(op, x):
        return x + x

    heads = head_table_factory(declare(my.double, effect=Effect.PURE, elementwise=True), double)
    vector_type = vector([2], I8)
    head = heads.intern_head("my.double", {}, [vector_type], [vector_type])
    assert fold_constants(head, [Constant.of([1, 100], vector_type)]) == (Constant.of([2, -56], vector_type),)
    assert fold_constants(head, [Constant.poison(vector_type)]) == (Constant.poison(vector_type),)
