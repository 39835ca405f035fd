"""Parsing and printing the syntax of LLVM 22 and of LLVM 24."""

import re
import subprocess

import pytest

import eggfold
from eggfold.engine.errors import InputError
from eggfold.frontends.mlir import printer as printing
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.printer import print_module
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.versions import op_table

ir = source.load_bindings()
ARGUMENTS = """%i: index, %n: i32, %f: f32, %b: vector<4xi1>, %v: vector<4xf32>, %v0: vector<f32>,
    %m: memref<8xf32>, %t: tensor<2x3xf32>, %p: !llvm.ptr, %h: memref<32x32xf16>"""
T = "tensor<2x3xf32>"
MASKED = "(!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>"
MATRIX = 'memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "COp">'
PAIRS = [
    (
        "memref.alloc() {alignment = 64 : i64} : memref<4xf32>",
        "memref.alloc() alignment = 64 : memref<4xf32>",
    ),
    (
        "memref.load %m[%i] {a.b, nontemporal = true} : memref<8xf32>",
        "memref.load %m[%i] nontemporal(true) {a.b} : memref<8xf32>",
    ),
    (
        "vector.extract_strided_slice %v {a.b, offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to "
        "vector<2xf32>",
        "vector.extract_strided_slice %v offsets = [1], sizes = [2], strides = [1] {a.b} : vector<4xf32> to "
        "vector<2xf32>",
    ),
    (
        "vector.scan <add>, %v, %v0 {inclusive = true, reduction_dim = 0 : i64} : vector<4xf32>, vector<f32>",
        "vector.scan <add>, %v, %v0 reduction_dim = 0, inclusive = true : vector<4xf32>, vector<f32>",
    ),
    (
        f"tosa.transpose %t {{perms = array<i32: 1, 0>}} : ({T}) -> tensor<3x2xf32>",
        f"tosa.transpose %t perms([1, 0]) : ({T}) -> tensor<3x2xf32>",
    ),
    (
        f"tosa.maximum %t, %t {{nan_mode = IGNORE}} : ({T}, {T}) -> {T}",
        f"tosa.maximum %t, %t nan_mode<IGNORE> : ({T}, {T}) -> {T}",
    ),
    (
        f"linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%t : {T}) outs(%t : {T}) -> {T}",
        f"linalg.elementwise <exp> ins(%t : {T}) outs(%t : {T}) -> {T}",
    ),
    ("func.call @g() {no_inline} : () -> ()", "func.call @g() <no_inline> : () -> ()"),
    (
        "llvm.fadd %f, %f {fastmathFlags = #llvm.fastmath<fast>} : f32",
        "llvm.fadd %f, %f fastmath<fast> : f32",
    ),
    (
        "llvm.load %p atomic acquire {alignment = 4 : i64, nontemporal} : !llvm.ptr -> i32",
        "llvm.load %p atomic acquire <alignment = 4, nontemporal> : !llvm.ptr -> i32",
    ),
    (
        f"llvm.intr.masked.load %p, %b, %v {{alignment = 4 : i32}} : {MASKED}",
        f"llvm.intr.masked.load(%p, %b, %v), alignment(4) : {MASKED}",
    ),
    (
        "llvm.intr.matrix.transpose %v {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into "
        "vector<4xf32>",
        "llvm.intr.matrix.transpose %v, rows = 2, columns = 2 : vector<4xf32> into vector<4xf32>",
    ),
    (
        f"gpu.subgroup_mma_load_matrix %h[%i, %i] {{leadDimension = 32 : index, transpose}} : {MATRIX}",
        f"gpu.subgroup_mma_load_matrix %h[%i, %i] leadDimension 32 transpose : {MATRIX}",
    ),
    (
        "amdgpu.raw_buffer_load {boundsCheck = false} %m[%n] : memref<8xf32>, i32 -> f32",
        "amdgpu.raw_buffer_load boundsCheck(false) %m[%n] : memref<8xf32>, i32 -> f32",
    ),
    ('"my.op"() {a = #gpu<dim y>} : () -> ()', '"my.op"() {a = #gpu.dim<y>} : () -> ()'),
]
IDS = [old.split()[0] for old, _ in PAIRS]


def make_program(body):
    return f"func.func private @g()\nfunc.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}\n"


def parse_text(text):
    return source.parse_source(text, "a.mlir", source.create_context(ir))


def split_without_value_names(text):
    return re.sub(r"%\w+", "%", text).split()


def print_natively(text):
    """Parse and print `text` with the MLIR bindings only, without version translation."""
    return str(ir.Module.parse(text, source.create_context(ir)))


@pytest.mark.parametrize(("old", "new"), PAIRS, ids=IDS)
def test_both_syntaxes_give_one_module_and_are_detected(old, new):
    parsed = [parse_text(make_program(body)) for body in (old, new)]
    assert [(result.version, result.upgraded) for result in parsed] == [(22, False), (24, False)]
    assert [print_module(result.module, 24) for result in parsed] == [print_natively(make_program(new))] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), PAIRS, ids=IDS)
def test_llvm_22_output_matches_mlir_opt(old, new, runner):
    module = parse_text(make_program(new)).module
    expected = runner.opt(make_program(old), "--allow-unregistered-dialect")
    assert split_without_value_names(print_module(module, 22)) == split_without_value_names(expected)
    assert runner.opt(print_module(module, 22, generic=True), "--allow-unregistered-dialect") == expected
    assert print_module(module, 24) == print_natively(make_program(new))


@pytest.mark.slow
@pytest.mark.parametrize("new", [new for old, new in PAIRS if "masked" not in old and "#gpu" not in old])
def test_both_versions_read_the_common_syntax(new, runner):
    text = print_module(parse_text(make_program(new)).module, None)
    assert parse_text(text).version is None
    assert print_natively(text) == print_natively(make_program(new))
    assert print_module(parse_text(runner.opt(text)).module, 24) == print_natively(text)


FOLDS_TO_SLICE = """func.func @f(%v: vector<8xf32>) -> vector<2xf32> {
  %0 = "vector.extract_strided_slice"(%v) <{offsets = [1], sizes = [4], strides = [1]}>
    : (vector<8xf32>) -> vector<4xf32>
  %1 = "vector.extract_strided_slice"(%0) <{offsets = [1], sizes = [2], strides = [1]}>
    : (vector<4xf32>) -> vector<2xf32>
  return %1 : vector<2xf32>
}"""


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (None, 'slice"(%arg0) <{offsets = [2]'),
        (22, "slice %arg0 {offsets = [2]"),
        (24, "slice %arg0 offsets = [2]"),
    ],
)
def test_mlir_version_applies_to_every_printed_program(version, expected):
    assert expected in eggfold.optimize(FOLDS_TO_SLICE, mlir_version=version).program
    for function in (eggfold.explain, eggfold.explore):
        assert expected.replace("%arg0", "%v") in str(function(FOLDS_TO_SLICE, mlir_version=version))


@pytest.mark.parametrize(
    ("body", "missing"),
    [
        ("arith.addf %f, %f upward : f32", "the attribute 'roundingmode' of arith.addf"),
        ("arith.extui %n nneg : i32 to i64", "the attribute 'nonNeg' of arith.extui"),
        ("arith.flush_denormals %f : f32", "the op arith.flush_denormals"),
    ],
)
@pytest.mark.parametrize("generic", [False, True])
def test_feature_missing_from_llvm_22_is_error(body, missing, generic):
    parsed = parse_text(make_program(body))
    assert parsed.version == 24
    with pytest.raises(InputError, match=f"a.mlir:4:1: error: LLVM 22 does not have {missing}"):
        print_module(parsed.module, 22, "a.mlir", generic)


def test_generic_form_of_gpu_ops_and_thread_local_globals(runner):
    text = """llvm.mlir.global internal thread_local @g() : i32
    gpu.module @m { gpu.func @k() kernel { %0 = gpu.thread_id y \n gpu.return } }
    func.func @f(%i: index) {
      gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i)
          threads(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) {
        gpu.terminator
      }
      return
    }"""
    module = parse_text(text).module
    assert runner.opt(print_module(module, 22, generic=True)) == runner.opt(text)
    assert print_module(parse_text(runner.opt(text, "--mlir-print-op-generic")).module, 22).split() == (
        runner.opt(text).split()
    )


@pytest.mark.parametrize("count", [4, 160])
def test_boolean_weights_keep_their_elements(count, runner):
    elements = ", ".join("true" if index % 3 == 0 else "false" for index in range(count))
    constant, type = f"dense<[{elements}]>", f"tensor<{count}xi1>"
    unpacked = f"memref.global @g : memref<{count}xi1> = {constant}\n%0 = arith.constant {constant} : {type}"
    packed = runner.opt(unpacked, "--mlir-print-elementsattrs-with-hex-if-larger=1")
    parsed = parse_text(packed)
    assert packed.count('"0x') == 2 and parsed.version == 22
    assert print_module(parsed.module, 24) == print_natively(unpacked)
    for version in (22, None):
        assert runner.opt(print_module(parsed.module, version)) == runner.opt(unpacked)
    assert print_natively(print_module(parsed.module, None)) == print_natively(unpacked)


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        f"linalg.max ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}",
        f"linalg.sub {{a.b}} ins(%f, %t : f32, {T}) outs(%t : {T}) -> {T}",
        "linalg.exp ins(%m : memref<8xf32>) outs(%m : memref<8xf32>)",
    ],
)
@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",)])
def test_removed_linalg_ops_upgrade_to_equivalent_ops(body, flags, runner):
    text = runner.opt(make_program(body), *flags)
    upgraded = print_module(parse_text(text).module, 22)
    assert "linalg.elementwise" in upgraded
    assert runner.opt(upgraded, "--linalg-generalize-named-ops") == (
        runner.opt(text, "--linalg-generalize-named-ops")
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [("(7 : index) : i64", "(7 : i64)"), ("(true) : i8", "(1 : i8)"), ("(255 : i8) : i32", "(-1 : i32)")],
)
def test_llvm_constant_gets_the_type_of_its_result(old, new):
    assert f"llvm.mlir.constant{new}" in print_module(parse_text(f"%0 = llvm.mlir.constant{old}").module, 22)


def test_strings_comments_and_nested_dictionaries_are_not_translated():
    quoted = "memref.alloc() {alignment = 8} #gpu<dim x> #gpu.dim<x> linalg.add linalg.elementwise <add>"
    body = f'memref.alloc() // {{alignment = 2}}\n {{alignment = 4, a = "{quoted}", b = {{alignment = 1}}}}'
    text = print_module(parse_text(make_program(f"{body} : memref<f32>")).module, 22)
    assert f'{{a = "{quoted}", alignment = 4 : i64, b = {{alignment = 1 : i64}}}}' in text


def test_output_does_not_depend_on_buffer_boundaries(monkeypatch):
    module = parse_text(make_program("\n".join(old for old, _ in PAIRS))).module
    expected = print_module(module, 22)
    monkeypatch.setattr(printing, "_BUFFER_SIZE", 7)
    assert print_module(module, 22) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "memref.alloc() {alignment\n = 4} : memref<f32>\nmemref.dealloc %x : memref<f32>",
            "6:16: .*undeclared",
        ),
        ('memref.alloc() {alignment = "4"} : memref<f32>', "4:1: error: .*'alignment' cannot be \"4\""),
        ("memref.alloc() {alignment = -4} : memref<f32>", "4:1: error: .*'alignment' failed to satisfy"),
        ('"arith.addi"(%n, %n) <{future = 1}> : (i32, i32) -> i32', "4:24: error: arith.addi .* 'future'"),
        ('"func.return"() < {a = {b}} > : () -> ()', "4:20: error: func.return has no property 'a'"),
    ],
)
def test_errors_have_the_position_in_the_input(body, message):
    with pytest.raises(InputError, match=f"^a.mlir:{message}"):
        parse_text(make_program(body))


def test_native_and_commented_properties_are_accepted():
    body = '// "arith.addi"() <{future}>\n"llvm.add"(%n, %n) <{overflowFlags = 1 : i32}> : (i32, i32) -> i32'
    assert "overflow<nsw>" in print_module(parse_text(make_program(body)).module)


def test_discarded_property_is_found_in_a_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "LARGE_FILE_BYTES", 1)
    path = tmp_path / "a.mlir"
    path.write_text(make_program('"arith.addi"(%n, %n) <{future}> : (i32, i32) -> i32'))
    assert source.parse_large_file(str(path), ir) is None
    path.write_text(make_program(PAIRS[0][1]))
    assert source.parse_large_file(str(path), ir).version == 24


def test_missing_dialect_error_suggests_generic_form():
    with pytest.raises(
        InputError, match=r"no dialect 'shard'.*--mlir-print-op-generic a.mlir \| eggfold opt"
    ):
        parse_text("shard.grid @grid(shape = 4)")


@pytest.mark.parametrize(
    "text", ['"arith.future"() : () -> ()', '"my.op"() {a = #arith.fastmath[1]} : () -> ()']
)
def test_generic_form_is_not_advised_for_generic_input(text):
    with pytest.raises(InputError, match="--bindings") as error:
        parse_text(text)
    assert "op-generic" not in str(error.value)


def test_bytecode_of_llvm_22_is_rejected(runner):
    command = ["mlir-opt-22", "--emit-bytecode"]
    data = subprocess.run(command, input=b"module {}", capture_output=True, check=True).stdout
    with pytest.raises(InputError, match=r"(?s)written by 'MLIR22\..*`mlir-opt-22 a.mlir \| eggfold opt`"):
        parse_text(data)


def test_bytecode_cannot_be_written_for_llvm_22():
    data = printing.write_bytecode(parse_text("").module)
    with pytest.raises(eggfold.EggfoldError, match="only the bytecode of LLVM 24"):
        eggfold.optimize(data, mlir_version=22)


def test_stablehlo_artifact_is_read():
    stablehlo = pytest.importorskip("jaxlib.mlir.dialects.stablehlo")
    text = f"func.func @main(%t: {T}) -> {T} {{ %0 = stablehlo.abs %t : {T}\n return %0 : {T} }}"
    artifact = stablehlo.serialize_portable_artifact_str(text, "1.0.0")
    assert "vhlo.abs" in print_module(parse_text(artifact).module)


def test_ops_with_placeholders_have_no_native_properties():
    """A placeholder op copies only attributes."""
    registry = OpRegistry(source.create_context(ir))
    names = [name for name in op_table.list_declarative_ops() if op_table.get_op(name).dictionary]
    assert len(names) > 100
    assert [name for name in names if registry.list_native_properties(name)] == []


def test_cost_table_may_name_removed_ops(tmp_path):
    table = tmp_path / "costs.toml"
    table.write_text(
        'version = 1\nbase = "count"\nper_element = false\n[ops]\n"linalg.max" = 70\n"shard.shard" = 1'
    )
    operands = "ins(%m, %m : memref<8xf32>, memref<8xf32>) outs(%m : memref<8xf32>)"
    costs = [
        eggfold.optimize(make_program(f"linalg.{name} {operands}"), cost=table).report.cost_before
        for name in ("max", "min")
    ]
    assert costs[0] - costs[1] == 70 - 1
