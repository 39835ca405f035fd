import random

import pytest

from eggfold.engine.ir.affine import AffineMap, IntegerSet, make_affine_dim, make_affine_symbol
from eggfold.engine.ir.attributes import UNIT, Array, Blob, DenseArray, Int, Verbatim, print_attribute
from eggfold.engine.ir.constants import MAX_CONSTANT_ELEMENTS, Constant
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.types import (
    F32,
    I1,
    I8,
    I32,
    INDEX,
    Strided,
    make_complex,
    memref,
    scalar,
    tensor,
    vector,
)
from eggfold.frontends.mlir.source import read_text

WEIGHTS = f"dense<{list(range(MAX_CONSTANT_ELEMENTS + 1))}> : tensor<{MAX_CONSTANT_ELEMENTS + 1}xi32>"


def make_program(*texts):
    return read_text(
        "\n".join(f'"my.op"() {{a = {text}}} : () -> ()' for text in texts), HeadTable(DeclaredDialects([]))
    )


def round_trip_attribute(text):
    """Return the Python value of the attribute `text`, after checking that it is written back unchanged."""
    program = make_program(text)
    original = program.root.body.first
    program.root.body.insert_op(Op(original.head, ()))
    assert program.write_module() == []
    first, second = program.module.body.operations
    assert first.attributes["a"] == second.attributes["a"]
    return original.attrs["a"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3", 3),
        ("false", False),
        ("-1 : i8", Int(-1, I8)),
        ("255 : i8", Int(-1, I8)),
        ("18446744073709551615 : ui64", Int(2**64 - 1, scalar("ui64"))),
        ("-5 : index", Int(-5, INDEX)),
        ("-1 : i128", Constant(scalar("i128"), (2**128 - 1,))),
        ('"a\\FF\\22"', 'a\udcff"'),
        ('"typed" : i32', Verbatim('"typed" : i32')),
        ("unit", UNIT),
        ("@a::@b", Verbatim("@a::@b")),
        ("{x = 1 : i32}", Verbatim("{x = 1 : i32}")),
        ("#arith.overflow<nsw>", Verbatim("#arith.overflow<nsw>")),
        ("array<i64: 1, -2>", (1, -2)),
        ("array<i32>", DenseArray((), I32)),
        ("array<i1: true, false>", DenseArray((1, 0), I1)),
        ("array<ui8: 200>", Verbatim("array<ui8: 200>")),
        ('[1, ["b"]]', Array((1, Array(("b",))))),
        ("-0.0 : f32", Constant(F32, (0x80000000,))),
        ("0x7F800001 : f32", Constant(F32, (0x7F800001,))),
        ("1.5 : bf16", Constant(scalar("bf16"), (0x3FC0,))),
        ("1.0 : f80", Constant(scalar("f80"), (0x3FFF8 << 60,))),
        ("dense<[true, false]> : vector<2xi1>", Constant(vector([2], I1), (1, 0))),
        ("dense<(1, -1)> : tensor<2xcomplex<i8>>", Constant(tensor([2], make_complex(I8)), (0xFF01,))),
        ("dense<> : tensor<0xi8>", Constant(tensor([0], I8), ())),
        ("dense<7> : tensor<1000000xi8>", Constant(tensor([1000000], I8), (7,))),
        ('dense<"s"> : tensor<!my.str>', Verbatim('dense<"s"> : tensor<!my.str>')),
        (
            "affine_map<(i)[n] -> (i mod 4, n - 1)>",
            AffineMap(1, 1, (make_affine_dim(0) % 4, make_affine_symbol(0) + -1)),
        ),
        (
            "affine_set<(i) : (i >= 0, i - 2 == 0)>",
            IntegerSet(1, 0, (make_affine_dim(0), make_affine_dim(0) + -2), (False, True)),
        ),
        ("vector<2x[4]xf32>", vector([2, 4], F32, [False, True])),
        ("tensor<*xf32>", tensor(None, F32)),
        ('tensor<?xf32, "e">', tensor([None], F32, '"e"')),
        ("memref<?xf32, strided<[?], offset: 2>, 3>", memref([None], F32, Strided((None,), 2), "3")),
        ("memref<2xf32, affine_map<(i) -> (i)>>", memref([2], F32)),
    ],
)
def test_attributes_convert_to_python_values(text, expected):
    value = round_trip_attribute(text)
    assert (type(value), value, print_attribute(value)) == (
        type(expected),
        expected,
        print_attribute(expected),
    )


@pytest.mark.parametrize(
    "name",
    [
        "i1",
        "i7",
        "i64",
        "ui8",
        "i128",
        "index",
        "f4E2M1FN",
        "f6E3M2FN",
        "f8E5M2",
        "f8E4M3FNUZ",
        "f8E8M0FNU",
        "bf16",
        "f16",
        "tf32",
        "f32",
        "f64",
        "f128",
    ],
)
@pytest.mark.parametrize("count", [40, 130])
def test_bit_patterns_round_trip(name, count):
    """MLIR prints up to 100 elements as numbers, and more as bytes."""
    element, rng = scalar(name), random.Random(0)
    constant = Constant(
        tensor([count], element), (0, 1, *(rng.getrandbits(element.width) for _ in range(count - 2)))
    )
    assert round_trip_attribute(print_attribute(constant)) == constant


def test_f80_is_exact():
    rng = random.Random(0)
    for _ in range(30):
        constant = Constant(scalar("f80"), (rng.randrange(1, 0x7FFF) << 64 | 1 << 63 | rng.getrandbits(63),))
        assert round_trip_attribute(print_attribute(constant)) == constant


@pytest.mark.parametrize(
    "text",
    [WEIGHTS, f"{{w = {WEIGHTS}}}", "distinct[0]<1>", "dense_resource<w> : tensor<2xi8>", f'"{"x" * 70000}"'],
    ids=["weights", "nested", "distinct", "resource", "string"],
)
def test_large_and_distinct_attributes_become_blobs(text):
    assert isinstance(round_trip_attribute(text), Blob)


def test_blobs_are_equal_when_their_attributes_are():
    a, b, c, d = make_program(WEIGHTS, WEIGHTS, "distinct[0]<1>", "distinct[1]<1>").root.body
    assert a.head is b.head
    assert c.head is not d.head


def test_types_with_same_text_have_distinct_heads():
    a, b = make_program("memref<f32, {a = distinct[0]<1>}>", "memref<f32, {a = distinct[1]<1>}>").root.body
    assert a.head is not b.head
