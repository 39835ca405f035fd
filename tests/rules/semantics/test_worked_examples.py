"""Programs with a known outcome: those in tests/traps, and the ops that mlir-runner cannot run."""

import re

import numpy as np
import pytest

from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.interpreter import interpret_function, make_arguments
from eggfold.engine.semantics.values import Target
from eggfold.frontends.mlir.source import read_text
from tests.paths import TRAPS_DIRECTORY

TRAPS = [path for path in sorted(TRAPS_DIRECTORY.glob("*.mlir")) if "// EXPECT" in path.read_text()]


def parse_numbers(text):
    return [
        x if x.lstrip("-").isdigit() else f"{float(x):g}"
        for x in re.findall(r"-?(?:\d[\d.e+-]*|inf|nan)", text)
    ]


@pytest.mark.parametrize("path", TRAPS, ids=lambda path: path.stem)
def test_trap_output_matches_expect_lines(dialects, path):
    text = path.read_text()
    main = next(
        op for op in read_text(text, HeadTable(dialects)).root.walk() if op.attrs.get("sym_name") == "main"
    )
    outcome = interpret_function(main, Inputs(), is_entry_point=True)
    assert outcome.termination == "returned"
    printed = [parse_numbers(repr(event.operands)) for event in outcome.events]
    assert printed == [parse_numbers(line) for line in re.findall(r"// EXPECT: (.*)", text)]


def parse_function(dialects, parameters, body, type):
    text = f"func.func @f({parameters}) -> {type} {{\n{body.replace(';', chr(10))}\nreturn %r : {type} }}"
    return read_text(text, HeadTable(dialects)).root.body.first


TENSOR_CONSTANT = "%t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>;"
INDICES_CONSTANT = "%at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>;"
SHAPE_CONSTANTS = (
    "%s = shape.const_shape [2, 5] : !shape.shape; %u = shape.const_shape [3, 4] : !shape.shape;"
)
SIZE_CONSTANTS = "%n = shape.const_size 7; %i = arith.constant 2 : index; %m = shape.index_to_size %i;"
INITIALIZED_MEMREF = (
    "%m = memref.alloc() : memref<i8>; %x = arith.constant 3 : i8; memref.store %x, %m[] : memref<i8>;"
)
STEP_VECTOR = "%v = vector.step : vector<[4]xindex>;"
LOAD = "%r = memref.load %m[] : memref<i8>"
SHAPE_SIGNATURE = "!shape.shape, !shape.shape -> !shape.shape"

FLOAT_CONSTANT = "%f = arith.constant dense<[0x0001, 0x0400, 0xFC00, 0x7E00]> : vector<4xf16>;"

ASSUMING = "%all = shape.assuming_all %w, %w; %r = shape.assuming %all -> i8 { shape.assuming_yield %x : i8 }"

EXAMPLES = [
    (
        "%x = arith.constant dense<[0.0, 1.5, 3.0]> : vector<3xf32>; %a = arith.constant dense<1.0> : "
        "vector<3xf32>; %b = arith.addf %a, %a : vector<3xf32>;"
        "%r = math.clampf %x to [%a, %b] : vector<3xf32>",
        "vector<3xf32>",
        "[1.0, 1.5, 2.0]",
    ),
    (
        f"{SHAPE_CONSTANTS}{INITIALIZED_MEMREF} %w = shape.cstr_eq %s, %s : !shape.shape, !shape.shape; "
        f"{ASSUMING}",
        "i8",
        "3",
    ),
    (
        f"{SHAPE_CONSTANTS}{INITIALIZED_MEMREF} %w = shape.cstr_eq %s, %u : !shape.shape, !shape.shape; "
        f"{ASSUMING}",
        "i8",
        "stopped",
    ),
    (
        f"{SHAPE_CONSTANTS}{INITIALIZED_MEMREF} %w = shape.cstr_broadcastable %s, %u "
        f": !shape.shape, !shape.shape; {ASSUMING}",
        "i8",
        "stopped",
    ),
    (f"{INITIALIZED_MEMREF} %w = shape.const_witness false; {ASSUMING}", "i8", "undefined"),
    (f"{FLOAT_CONSTANT} %r = math.isinf %f : vector<4xf16>", "vector<4xi1>", "[0, 0, 1, 0]"),
    (f"{FLOAT_CONSTANT} %r = math.isnormal %f : vector<4xf16>", "vector<4xi1>", "[0, 1, 0, 0]"),
    ("%r = vector.vscale", "index", "2"),
    (
        f"{STEP_VECTOR} %r = vector.scalable.extract %v[2] : vector<[2]xindex> from vector<[4]xindex>",
        "vector<[2]xindex>",
        "[4, 5, 6, 7]",
    ),
    (
        f"{STEP_VECTOR} %w = vector.step : vector<2xindex>; %r = vector.scalable.insert %w, %v[2] : "
        "vector<2xindex> into vector<[4]xindex>",
        "vector<[4]xindex>",
        "[0, 1, 0, 1, 4, 5, 6, 7]",
    ),
    (
        f"{TENSOR_CONSTANT}{INDICES_CONSTANT} %r = tensor.gather %t[%at] gather_dims([1]) "
        ": (tensor<2x3xi8>, tensor<2x1xindex>) ->"
        " tensor<2x2xi8>",
        "tensor<2x2xi8>",
        "[[3, 6], [1, 4]]",
    ),
    (
        f"{TENSOR_CONSTANT}{INDICES_CONSTANT} %z = arith.constant dense<[[7, 8], [9, 0]]> "
        ": tensor<2x2xi8>; %r = tensor.scatter %z"
        " into %t[%at] scatter_dims([1]) unique : (tensor<2x2xi8>, tensor<2x3xi8>, tensor<2x1xindex>)"
        " -> tensor<2x3xi8>",
        "tensor<2x3xi8>",
        "[[9, 2, 7], [0, 5, 8]]",
    ),
    (
        "%t = arith.constant dense<0x3C00> : tensor<1xi16>; %r = tensor.bitcast %t : tensor<1xi16> to"
        " tensor<1xf16>",
        "tensor<1xf16>",
        "[1.0]",
    ),
    (
        "%x = arith.constant 0x40003C00 : i32; %r = complex.bitcast %x : i32 to complex<f16>",
        "complex<f16>",
        "(1.0, 2.0)",
    ),
    (f"{SHAPE_CONSTANTS} %r = shape.concat %s, %u : {SHAPE_SIGNATURE}", "!shape.shape", "[2, 5, 3, 4]"),
    (f"{SHAPE_CONSTANTS} %r = shape.max %s, %u : {SHAPE_SIGNATURE}", "!shape.shape", "[3, 5]"),
    (f"{SHAPE_CONSTANTS} %r = shape.min %s, %u : {SHAPE_SIGNATURE}", "!shape.shape", "[2, 4]"),
    (f"{SHAPE_CONSTANTS} %r = shape.meet %s, %s : {SHAPE_SIGNATURE}", "!shape.shape", "[2, 5]"),
    (
        f"{SIZE_CONSTANTS} %q = shape.div %n, %m : !shape.size, !shape.size -> !shape.size; %r = "
        "shape.size_to_index %q : !shape.size",
        "index",
        "3",
    ),
    (f"{SIZE_CONSTANTS} %r = shape.from_extents %n, %i : !shape.size, index", "!shape.shape", "[7, 2]"),
    (
        f"{INITIALIZED_MEMREF} %c = bufferization.clone %m : memref<i8> to memref<i8>; "
        "%r = memref.load %c[] : memref<i8>",
        "i8",
        "3",
    ),
    (
        f"{INITIALIZED_MEMREF} %t = arith.constant true; "
        "%r = bufferization.dealloc (%m : memref<i8>) if (%t) retain "
        "(%m : memref<i8>)",
        "i1",
        "1",
    ),
    (
        f"{INITIALIZED_MEMREF} %t = arith.constant true; bufferization.dealloc (%m : memref<i8>) if (%t); "
        f"{LOAD}",
        "i8",
        "undefined",
    ),
    (f"%m = memref.alloc() : memref<i8>; {LOAD}", "i8", "unspecified"),
    (
        f"{TENSOR_CONSTANT} %i = arith.constant 2 : index; %r = tensor.extract %t[%i, %i] : tensor<2x3xi8>",
        "i8",
        "undefined",
    ),
    ('%f = arith.constant false; cf.assert %f, "no"; %r = vector.vscale', "index", "stopped"),
    (
        f"{TENSOR_CONSTANT} %r = stablehlo.transpose %t, dims = [1, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>",
        "tensor<3x2xi8>",
        "[[1, 4], [2, 5], [3, 6]]",
    ),
    (
        f"{TENSOR_CONSTANT} %r = stablehlo.reshape %t : (tensor<2x3xi8>) -> tensor<3x2xi8>",
        "tensor<3x2xi8>",
        "[[1, 2], [3, 4], [5, 6]]",
    ),
    (
        f"{TENSOR_CONSTANT} %p = stablehlo.multiply %t, %t : tensor<2x3xi8>; "
        "%r = stablehlo.subtract %p, %t : "
        "tensor<2x3xi8>",
        "tensor<2x3xi8>",
        "[[0, 2, 6], [12, 20, 30]]",
    ),
    (
        "%t = stablehlo.constant dense<true> : tensor<1xi1>; %r = stablehlo.add %t, %t : tensor<1xi1>",
        "tensor<1xi1>",
        "[1]",
    ),
    (
        "%t = stablehlo.constant dense<[1, 2]> : tensor<2xi8>; %r = stablehlo.broadcast_in_dim %t, "
        "dims = [0] : (tensor<2xi8>) -> tensor<2x2xi8>",
        "tensor<2x2xi8>",
        "[[1, 1], [2, 2]]",
    ),
]


@pytest.mark.parametrize(("body", "type", "expected"), EXAMPLES)
def test_example_has_expected_outcome(dialects, body, type, expected):
    outcome = interpret_function(parse_function(dialects, "", body, type), Inputs(target=Target(vscale=2)))
    assert (repr(outcome.results[0]) if outcome.results else outcome.termination) == expected


def test_dot_general_agrees_with_numpy(dialects):
    types = "tensor<3x2x4xi8>", "tensor<2x5x3xi8>", "tensor<2x4x5xi8>"
    dims = "batching_dims = [1] x [0], contracting_dims = [0] x [2]"
    body = f"%r = stablehlo.dot_general %a, %b, {dims} : ({types[0]}, {types[1]}) -> {types[2]}"
    product = parse_function(dialects, f"%a: {types[0]}, %b: {types[1]}", body, types[2])
    values = (*make_arguments(product, Inputs(1)), *interpret_function(product, Inputs(1)).results)
    a, b, result = (np.array([element.bits for element in x.lanes]).reshape(x.shape) for x in values)
    assert (np.einsum("kbm,bnk->bmn", a, b) % 256 == result).all()


def test_broadcast_of_opaque_element(dialects):
    type = "vector<2x!llvm.ptr>"
    splat = parse_function(dialects, "%p: !llvm.ptr", f"%r = vector.broadcast %p : !llvm.ptr to {type}", type)
    (pointer,) = make_arguments(splat, Inputs())
    assert interpret_function(splat, Inputs(), [pointer]).results[0].lanes == [pointer, pointer]
