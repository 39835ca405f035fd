import pytest
from iree.compiler import ir

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Effect
from eggfold.engine.ir.types import F32, I1, I8, I64, INDEX, make_complex, scalar, tensor, vector
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.source import read_text
from eggfold.rules import load_dialects

DIALECTS = DeclaredDialects(load_dialects().declarations)
UNREGISTERED_PREFIXES = ("eggfold.", "async.")


def parse_last_head(arguments, body):
    program = read_text(f"func.func @f({arguments}) {{ {body} \n return }}", HeadTable(DIALECTS))
    return program.root.body.first.body.last.previous.head


def test_every_declared_op_exists():
    context = ir.Context()
    names = [
        name
        for name in DIALECTS.names
        if not name.endswith("*") and not name.startswith(UNREGISTERED_PREFIXES)
    ]
    assert [name for name in names if not context.is_registered_operation(name)] == []


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (Constant.of(1, I1), "arith.constant"),
        (Constant.of(-3, I8), "arith.constant"),
        (Constant.of(-3, I64), "arith.constant"),
        (Constant.of(-3, scalar("i128")), "arith.constant"),
        (Constant.of(0.5, vector([4], F32, [True])), "arith.constant"),
        (Constant.of([2, 2], tensor([2], INDEX)), "arith.constant"),
        (Constant(make_complex(F32), (0x3F800000 << 32,)), "complex.constant"),
        (Constant.poison(F32), "ub.poison"),
        (Constant.of([2, 2], scalar("!shape.shape")), "shape.const_shape"),
        (Constant.of([], scalar("!shape.shape")), "shape.const_shape"),
        (Constant.of(4, scalar("!shape.size")), "shape.const_size"),
        (Constant.of(1, scalar("!shape.witness")), "shape.const_witness"),
    ],
)
def test_materialized_constant_round_trips(value, name):
    program = read_text("", HeadTable(DIALECTS))
    program.root.body.insert_op(Op(program.heads.materialize_constant(value), ()))
    assert program.write_module() == []
    head = LiveProgram(program.module, HeadTable(DIALECTS)).root.body.first.head
    assert (head.name, head.constant) == (name, value)


@pytest.mark.parametrize("type", [scalar("ui8"), tensor([None], I8), tensor([None], INDEX), tensor(None, I8)])
def test_unsigned_constant_and_dynamic_splat_are_not_materialized(type):
    assert HeadTable(DIALECTS).materialize_constant(Constant.of(0, type)) is None


def test_const_shape_with_equal_extents_keeps_rank():
    assert parse_last_head("", "%0 = shape.const_shape [2, 2] : tensor<2xindex>").constant.integers == (2, 2)
    assert parse_last_head("", "%0 = shape.const_shape [2, 2] : !shape.shape").constant.integers == (2, 2)


@pytest.mark.parametrize(("kind", "effect"), [("tensor", Effect.PURE), ("memref", Effect.UNKNOWN)])
def test_matmul_work_depends_on_shape_and_effect_on_operand_kind(kind, effect):
    a, b, c = (f"{kind}<{shape}xi32>" for shape in ("2x?", "3x5", "2x5"))
    result = f"-> {c}" if kind == "tensor" else ""
    head = parse_last_head(
        f"%a: {a}, %b: {b}, %c: {c}", f"linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) {result}"
    )
    assert (head.effect, head.traits.work(head)) == (effect, 2 * 3 * 5)


def test_dot_general_work_depends_on_shape():
    a, b = "tensor<7x2x3xf32>", "tensor<7x3x5xf32>"
    dimensions = "batching_dims = [0] x [0], contracting_dims = [2] x [1]"
    head = parse_last_head(
        f"%a: {a}, %b: {b}", f"stablehlo.dot_general %a, %b, {dimensions} : ({a}, {b}) -> tensor<7x2x5xf32>"
    )
    assert head.traits.work(head) == 7 * 2 * 3 * 5
