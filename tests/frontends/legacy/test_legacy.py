# ruff: noqa: E501
import random
import re
from contextlib import suppress

import pytest

from eggfold.engine.errors import InputError
from eggfold.frontends.legacy import AmbiguousSyntaxError, upgrade_syntax
from eggfold.frontends.legacy.names import RENAMED_OPS
from eggfold.frontends.mlir.printer import print_module
from eggfold.frontends.mlir.source import create_context, load_bindings, parse_source

ARGUMENTS = (
    "%i: index, %n: i32, %x: f32, %c: i1, %t: tensor<4x?xf32>, %m: memref<4x?xf32>, %v: vector<4xf32>, "
    "%w: vector<2x[4]xf32>, %s: !shape.shape, %z: !shape.size, %q: memref<4x4xf32>, %u: tensor<*xf32>"
)
T, M, Q, V = "tensor<4x?xf32>", "memref<4x?xf32>", "memref<4x4xf32>", "vector<4xf32>"
B, K = "memref<4xf32>", "vector<4xi1>"
MASKED = f"%b = memref.alloc() : {B} %k = vector.constant_mask [2] : {K}"
LOOP_MAP = "#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>"
SUM = "{ ^bb0(%a: f32, %b: f32): scf.reduce.return %a : f32 }"
PARALLEL = "scf.parallel (%k) = (%i) to (%i) step (%i)"
MAPS = "[affine_map<(a, b) -> (a, b)>]"
TRANSPOSED = "{permutation_map = affine_map<(a, b) -> (b, a)>}"

# Each function body in legacy syntax, mapped to the same body in current syntax.
BODIES = {
    "%0 = constant 1 : i32  %1 = std.addi %0, %n : i32": "%0 = arith.constant 1 : i32 %1 = arith.addi %0, %n : i32",
    "%0 = affine.apply (d0)[s0] -> ((d0 + s0) mod 2) (%i)[%i]": (
        "%0 = affine.apply affine_map<(d0)[s0] -> ((d0 + s0) mod 2)> (%i)[%i]"
    ),
    "affine.if (i) : (i - 1 >= 0) (%i) { affine.terminator }": "affine.if affine_set<(i) : (i - 1 >= 0)> (%i) { }",
    f"%0 = transpose %q (i, j) -> (j, i) : {Q} to memref<4x4xf32, offset: 0, strides: [1, 4]>": (
        f"%0 = memref.transpose %q (i, j) -> (j, i) : {Q} to memref<4x4xf32, strided<[1, 4]>>"
    ),
    f'"a.b"() {{m = {LOOP_MAP}}} : () -> ()': f'"a.b"() {{m = {LOOP_MAP}}} : () -> ()',
    "affine.for %k = () -> (1)() to 4 { }": "affine.for %k = 1 to 4 { }",
    "%0 = alloc() : memref<2x3xf32, (i, j) -> (j, i)>": "%0 = memref.alloc() : memref<2x3xf32, affine_map<(i, j) -> (j, i)>>",
    '%0 = "a.b"(%n) {f = (i32) -> (i32), g = () -> ()} : (i32) -> (i32)': (
        '%0 = "a.b"(%n) {f = (i32) -> (i32), g = () -> ()} : (i32) -> (i32)'
    ),
    '%0 = "std.addf"(%x, %x) : (f32, f32) -> f32': "%0 = arith.addf %x, %x : f32",
    '%0 = "std.constant"() {value = @g} : () -> (() -> ())': "%0 = func.constant @g : () -> ()",
    f'%0 = "vector.splat"(%x) : (f32) -> {V}': f"%0 = vector.broadcast %x : f32 to {V}",
    '%0 = "gpu.thread_id"() {dimension = "y"} : () -> index': "%0 = gpu.thread_id y",
    "%0 = constant [1.0, 2.0] : complex<f64>": "%0 = complex.constant [1.0, 2.0] : complex<f64>",
    "%0 = tensor_from_elements %x, %x : f32": "%0 = tensor.from_elements %x, %x : tensor<2xf32>",
    f"%0 = vector.shuffle %v, %v [5 : i32, 1 : i32] : {V}, {V}": f"%0 = vector.shuffle %v, %v [5, 1] : {V}, {V}",
    f"{MASKED} %0 = vector.maskedload %b, %k, %v : {B}, {K}, {V} into {V}": (
        f"{MASKED} %o = arith.constant 0 : index %0 = vector.maskedload %b[%o], %k, %v : {B}, {K}, {V} into {V}"
    ),
    f"{MASKED} vector.maskedstore %b, %k, %v : {K}, {V} into {B}": (
        f"{MASKED} %o = arith.constant 0 : index vector.maskedstore %b[%o], %k, %v : {B}, {K}, {V}"
    ),
    f"linalg.matmul_transpose_b ins(%q, %q : {Q}, {Q}) outs(%q : {Q})": (
        "linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, "
        f"affine_map<(i, j, k) -> (i, j)>] ins(%q, %q : {Q}, {Q}) outs(%q : {Q})"
    ),
    "%0 = shape.shape_eq %s, %s": "%0 = shape.shape_eq %s, %s : !shape.shape, !shape.shape",
    "%0 = shape.mul %z, %i : !shape.size, index": "%0 = shape.mul %z, %i : !shape.size, index -> !shape.size",
    "%0 = shape.const_shape [3, 5] : tensor<?xindex>": (
        "%0 = shape.const_shape [3, 5] : tensor<2xindex> %1 = tensor.cast %0 : tensor<2xindex> to tensor<?xindex>"
    ),
    "%0 = constant true : i1": "%0 = arith.constant true",
    "%0 = constant @g : () -> ()": "%0 = func.constant @g : () -> ()",
    '%0 = cmpi "slt", %n, %n : i32': "%0 = arith.cmpi slt, %n, %n : i32",
    '%0 = cmpf "olt", %x, %x : f32': "%0 = arith.cmpf olt, %x, %x : f32",
    "%0 = select %c, %n, %n : i32": "%0 = arith.select %c, %n, %n : i32",
    "%0 = shift_right_signed %n, %n : i32": "%0 = arith.shrsi %n, %n : i32",
    "%0 = zexti %n : i32 to i64": "%0 = arith.extui %n : i32 to i64",
    "%0 = arith.maxf %x, %x : f32": "%0 = arith.maximumf %x, %x : f32",
    "%0 = math.abs %x : f32": "%0 = math.absf %x : f32",
    "cond_br %c, ^br, ^b ^br: br ^b ^b:": "cf.cond_br %c, ^br, ^b ^br: cf.br ^b ^b:",
    "loop.if %c { call @g() : () -> () }": "scf.if %c { func.call @g() : () -> () }",
    f"%0 = alloc(%i) : {M} dealloc %0 : {M}": f"%0 = memref.alloc(%i) : {M} memref.dealloc %0 : {M}",
    f"store %x, %m[%i, %i] : {M}": f"memref.store %x, %m[%i, %i] : {M}",
    f'%0 = atomic_rmw "addf" %x, %m[%i, %i] : (f32, {M}) -> f32': (
        f"%0 = memref.atomic_rmw addf %x, %m[%i, %i] : (f32, {M}) -> f32"
    ),
    f"%0 = subview %q[%i, 0][2, 2][1, 1] : {Q} to memref<2x2xf32, offset: ?, strides: [4, 1]>": (
        f"%0 = memref.subview %q[%i, 0][2, 2][1, 1] : {Q} to memref<2x2xf32, strided<[4, 1], offset: ?>>"
    ),
    f"%0 = subtensor %t[0, 0][2, 2][1, 1] : {T} to tensor<2x2xf32>": (
        f"%0 = tensor.extract_slice %t[0, 0][2, 2][1, 1] : {T} to tensor<2x2xf32>"
    ),
    f"%0 = dim %m, %i : {M}": f"%0 = memref.dim %m, %i : {M}",
    "%0 = memref.dim %t, %i : !alias": f"%0 = tensor.dim %t, %i : {T}",
    f"%upgraded_0 = dim %t, 1 : {T}": f"%0 = arith.constant 1 : index %1 = tensor.dim %t, %0 : {T}",
    "%0 = rank %u : tensor<*xf32>": "%0 = tensor.rank %u : tensor<*xf32>",
    f"%0 = extract_element %t[%i, %i] : {T}": f"%0 = tensor.extract %t[%i, %i] : {T}",
    f"%0 = extract_element %v[%i] : {V}": f"%0 = vector.extract %v[%i] : f32 from {V}",
    "%0 = tensor_from_elements(%i) : tensor<1xindex>": "%0 = tensor.from_elements %i : tensor<1xindex>",
    "%0 = dynamic_tensor_from_elements %i { ^bb0(%j: index): yield %x : f32 } : tensor<?xf32>": (
        "%0 = tensor.generate %i { ^bb0(%j: index): tensor.yield %x : f32 } : tensor<?xf32>"
    ),
    f"%0 = tensor_load %m : {M}": f"%0 = bufferization.to_tensor %m : {M} to {T}",
    f"%0 = bufferization.to_tensor %m restrict : {M}": f"%0 = bufferization.to_tensor %m restrict : {M} to {T}",
    "%0 = memref.buffer_cast %u : memref<*xf32, 1>": (
        "%0 = bufferization.to_buffer %u : tensor<*xf32> to memref<*xf32, 1>"
    ),
    f"%0 = bufferization.to_memref %t : {T} to {M}": f"%0 = bufferization.to_buffer %t : {T} to {M}",
    f"tensor_store %t, %m : {M}": f"bufferization.materialize_in_destination %t in writable %m : ({T}, {M}) -> ()",
    f"%0 = tensor.expand_shape %t [[0, 1], [2, 3]] : {T} into tensor<2x2x?x3xf32>": (
        f"%1 = arith.constant 1 : index %2 = tensor.dim %t, %1 : {T} %3 = arith.constant 3 : index "
        "%4 = arith.divui %2, %3 : index "
        f"%0 = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 2, %4, 3] : {T} into tensor<2x2x?x3xf32>"
    ),
    f"%0 = linalg.tensor_reshape %t {MAPS} : {T} into tensor<?xf32>": (
        f"%0 = tensor.collapse_shape %t [[0, 1]] : {T} into tensor<?xf32>"
    ),
    f"%0 = linalg.init_tensor [4, %i] : {T}": f"%0 = tensor.empty(%i) : {T}",
    f"linalg.fill(%m, %x) : {M}, f32": f"linalg.fill ins(%x : f32) outs(%m : {M})",
    f"%0 = linalg.fill(%x, %t) : f32, {T} -> {T}": f"%0 = linalg.fill ins(%x : f32) outs(%t : {T}) -> {T}",
    f"linalg.copy(%q, %m) : {Q}, {M}": f"linalg.copy ins(%q : {Q}) outs(%m : {M})",
    f"linalg.matmul %q, %m, %m : ({Q}, {M}, {M})": f"linalg.matmul ins(%q, %m : {Q}, {M}) outs(%m : {M})",
    f"%0 = linalg.matmul ins(%t, %t : {T}, {T}) init(%t : {T}) -> {T}": (
        f"%0 = linalg.matmul ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}"
    ),
    f"%0 = linalg.pad_tensor %t low[0, 1] high[0, 0] {{ ^b(%a: index, %b: index): linalg.yield %x : f32 }} : {T} to {T}": (
        f"%0 = tensor.pad %t low[0, 1] high[0, 0] {{ ^b(%a: index, %b: index): tensor.yield %x : f32 }} : {T} to {T}"
    ),
    f"{PARALLEL} {{ scf.if %c {{ scf.yield }} scf.yield }}": f"{PARALLEL} {{ scf.if %c {{ }} }}",
    f"%0 = {PARALLEL} init (%x) -> f32 {{ scf.reduce(%x) : f32 {SUM} scf.yield }}": (
        f"%0 = {PARALLEL} init (%x) -> f32 {{ scf.reduce(%x : f32) {SUM} }}"
    ),
    f"%0 = splat %x : {V}": f"%0 = vector.broadcast %x : f32 to {V}",
    f"%0 = vector.splat %x : {V}": f"%0 = vector.broadcast %x : f32 to {V}",
    "%0 = splat %x : tensor<4xf32>": "%0 = tensor.splat %x : tensor<4xf32>",
    "%0 = vector.extract %w[1] : vector<2x[4]xf32>": "%0 = vector.extract %w[1] : vector<[4]xf32> from vector<2x[4]xf32>",
    f"%0 = vector.extract %v[1 : i32] : {V}": f"%0 = vector.extract %v[1] : f32 from {V}",
    f"%0 = vector.extractelement %v[%n : i32] : {V}": (
        f"%1 = arith.index_castui %n : i32 to index %0 = vector.extract %v[%1] : f32 from {V}"
    ),
    f"%0 = vector.insertelement %x, %v[%i : index] : {V}": f"%0 = vector.insert %x, %v[%i] : f32 into {V}",
    f'%0 = vector.reduction "add", %v : {V} into f32': f"%0 = vector.reduction <add>, %v : {V} into f32",
    f"%0 = vector.reduction <maxf>, %v : {V} into f32": f"%0 = vector.reduction <maxnumf>, %v : {V} into f32",
    f"%0 = vector.reduction <minf>, %v, %x : {V} into f32": (
        f"%0 = vector.reduction <minnumf>, %v : {V} into f32 %1 = arith.minimumf %0, %x : f32 "
        "%2 = arith.cmpf oeq, %0, %x : f32 %3 = arith.select %2, %x, %1 : f32"
    ),
    f'%0 = "vector.reduction"(%v) {{kind = #vector.kind<maxf>}} : ({V}) -> f32': f"%0 = vector.reduction <maxnumf>, %v : {V} into f32",
    f"%0 = vector.outerproduct %v, %x, %v {{kind = #vector.kind<maxf>}} : {V}, f32": (
        f"%0 = vector.outerproduct %v, %x, %v {{kind = #vector.kind<maximumf>}} : {V}, f32"
    ),
    f"%0 = vector.multi_reduction <minf>, %v, %x [0] : {V} to f32": f"%0 = vector.multi_reduction <minimumf>, %v, %x [0] : {V} to f32",
    '%0 = splat %i : vector<2xindex> %1 = vector.reduction "max", %0 : vector<2xindex> into index': (
        "%0 = vector.broadcast %i : index to vector<2xindex> %1 = vector.reduction <maxui>, %0 : vector<2xindex> into index"
    ),
    f'%0 = atomic_rmw "maxf" %x, %m[%i, %i] : (f32, {M}) -> f32': (
        f"%0 = memref.generic_atomic_rmw %m[%i, %i] : {M} {{ ^bb0(%a: f32): %1 = arith.cmpf ogt, %a, %x : f32 "
        "%2 = arith.select %1, %a, %x : f32 memref.atomic_yield %2 : f32 }"
    ),
    f"%k = vector.constant_mask [1, 2] : vector<2x3xi1> %0 = vector.transfer_read %m[%i, %i], %x, %k {TRANSPOSED} : {M}, vector<2x3xf32>": (
        "%k = vector.constant_mask [1, 2] : vector<2x3xi1> %l = vector.transpose %k, [1, 0] : vector<2x3xi1> to vector<3x2xi1> "
        f"%0 = vector.transfer_read %m[%i, %i], %x, %l {TRANSPOSED} : {M}, vector<2x3xf32>"
    ),
    f"%0 = vector.transfer_read %m[%i, %i], %x {{masked = [false]}} : {M}, {V} %1 = addf %x, %x : f32": (
        f"%0 = vector.transfer_read %m[%i, %i], %x {{in_bounds = [true]}} : {M}, {V} %1 = arith.addf %x, %x : f32"
    ),
    f"%0 = vector.flat_transpose %v {{rows = 2 : i32, columns = 2 : i32}} : {V} -> {V}": (
        f"%0 = llvm.intr.matrix.transpose %v {{rows = 2 : i32, columns = 2 : i32}} : {V} into {V}"
    ),
    f"%0 = shape.shape_of %t : {T}": f"%0 = shape.shape_of %t : {T} -> !shape.shape",
    "%0 = shape.rank %s": "%0 = shape.rank %s : !shape.shape -> !shape.size",
    "%0 = shape.get_extent %s, %z": "%0 = shape.get_extent %s, %z : !shape.shape, !shape.size -> !shape.size",
    "%0 = shape.const_shape [1, 2]": "%0 = shape.const_shape [1, 2] : !shape.shape",
    "%0 = shape.to_extent_tensor %s : tensor<2xindex>": "%0 = shape.to_extent_tensor %s : !shape.shape -> tensor<2xindex>",
}  # fmt: skip
MODULES = {
    "func @d(i32) -> tensor<2xf32> attributes {a.b} func @e() { std.return }": (
        "func.func private @d(i32) -> tensor<2xf32> attributes {a.b} func.func @e() { return }"
    ),
    "builtin.func @d() -> (i1 {a.b})": "func.func private @d() -> (i1 {a.b})",
    "!t = type i32\n#m = (d0) -> (d0 + 1)\nfunc private @d(!t) attributes {a.b = #m}": (
        "func.func private @d(i32) attributes {a.b = affine_map<(d0) -> (d0 + 1)>}"
    ),
    'global_memref "private" constant @g : memref<1xi8> = dense<1>': (
        'memref.global "private" constant @g : memref<1xi8> = dense<1>'
    ),
}


def make_legacy_function(body):
    return f"!alias = {T}\nfunc @g()\nfunc @f({ARGUMENTS}) {{\n{body}\nreturn\n}}\n"


def make_current_function(body):
    return f"func.func private @g()\nfunc.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}\n"


PAIRS = {old: (make_legacy_function(old), make_current_function(new)) for old, new in BODIES.items()}
PAIRS |= {old: (old, new) for old, new in MODULES.items()}


@pytest.fixture(scope="module")
def context():
    return create_context(load_bindings())


@pytest.mark.parametrize("case", PAIRS)
def test_legacy_syntax_parses_to_same_module(case, context):
    old, new = PAIRS[case]
    expected = parse_source(new, "new.mlir", context)
    assert not expected.upgraded
    assert upgrade_syntax(new.encode()) is None
    # With line breaks and comments inserted, the module is the same and the upgrade keeps the line count.
    for text in old, old.replace(" : ", " // load %x\r\n : "):
        parsed = parse_source(text, "old.mlir", context)
        assert parsed.upgraded
        assert print_module(parsed.module) == print_module(expected.module)
        assert upgrade_syntax(text.encode()).count(b"\n") == text.count("\n")


def build_masked_read(statement, is_generic=False):
    types = f"{Q}, index, index, f32, vector<2x2xi1>"
    attrs = f"{TRANSPOSED[:-1]}, in_bounds = [true, true], operand_segment_sizes = dense<[1, 2, 1, 1]> : vector<4xi32>}}"
    read = f"vector.transfer_read %q[%i, %i], %x, %k {TRANSPOSED} : {Q}, vector<2x2xf32>"
    if is_generic:
        read = f'"vector.transfer_read"(%q, %i, %i, %x, %k) {attrs} : ({types}) -> vector<2x2xf32>'
    return f"func.func @f(%q: {Q}, %i: index, %x: f32, %k: vector<2x2xi1>) {{\n{statement}\n  %r = {read}\nreturn }}"


@pytest.mark.parametrize(
    ("statement", "is_transposed"),
    [
        ("%a = math.abs %x : f32", True),
        ("%a = linalg.init_tensor [2] : tensor<2xf32>", True),
        ("%a = arith.maxf %x, %x : f32 %b = tensor.empty() : tensor<2xf32>", False),
        ("", False),
    ],
)
def test_mask_order_follows_version_of_file(statement, is_transposed, context):
    module = parse_source(build_masked_read(statement), "a.mlir", context).module
    assert ("vector.transpose" in str(module)) == is_transposed


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (build_masked_read("%a = arith.maxf %x, %x : f32"), "3:3: error: .* does not determine its version"),
        (
            build_masked_read("%a = math.abs %x : f32 %b = math.absf %x : f32"),
            "3:3: error: .* does not determine",
        ),
        (build_masked_read("", is_generic=True), "3:8: error: .* generic form is not upgraded"),
        (
            make_legacy_function(f"vector.reduction <maxf>, %v, %x : {V} into f32"),
            "4:1: error: .* write maxnumf or maximumf",
        ),
        (
            make_legacy_function(
                f'%0 = "memref.atomic_rmw"(%x, %m, %i, %i) {{kind = 2}} : (f32, {M}, index, index) -> f32'
            ),
            "4:6: error: the meaning of `kind = 2` depends on the version",
        ),
    ],
    ids=["undated", "mixed", "generic", "accumulator", "atomic_kind"],
)
def test_ambiguous_syntax_is_rejected(text, error, context):
    with pytest.raises(InputError, match=f"^a.mlir:{error}"):
        parse_source(text, "a.mlir", context)


def test_renamed_ops_are_registered(context):
    rewritten_further = {"memref.tensor_store", "vector.splat"}
    assert {
        name for name in RENAMED_OPS.values() if not context.is_registered_operation(name)
    } == rewritten_further


def test_names_and_strings_are_not_upgraded(context):
    text = """func @std.load(%load: i32, %func: i32) -> i32 attributes {constant, std.addi = "func @é // %0 = dim"} {
      %std.addi = addi %load, %func {a.note = "offset: ?, strides: [1]>", store} : i32
      return %std.addi : i32
    }"""
    current_text = text.replace("func @std", "func.func @std").replace("= addi", "= arith.addi")
    assert upgrade_syntax(text.encode()) == current_text.encode()
    assert print_module(parse_source(text, "a", context).module) == print_module(
        parse_source(current_text, "a", context).module
    )


@pytest.mark.parametrize(
    ("body", "error_token", "cause"),
    [
        ("%0 = addi %n, %missing : i32", "%missing", "undeclared SSA value"),
        (f"%0 = dim %t, 1 : {T}  %1 = frobnicate %0", "frobnicate", "is unknown"),
        (f"linalg.copy(%q, %q) {{inputPermutation = {MAPS}}} : {Q}, {Q}", "(%q", ""),
    ],
)
def test_error_remaining_after_upgrade_is_reported(body, error_token, cause, context):
    with pytest.raises(InputError, match=rf"^a.mlir:14:\d+: error: .*{cause}") as raised:
        parse_source(make_legacy_function(body), "a.mlir", context, first_line=11)
    if cause:
        assert str(raised.value).startswith(f"a.mlir:14:{body.index(error_token) + 1}:")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_mutated_text_is_parsed_or_rejected(seed, context):
    rng = random.Random(seed)
    samples = [re.findall(r"[\w.%]+|\s+|.", old) for old, _ in PAIRS.values()]
    token_pool = [*sorted({token for sample in samples for token in sample}), '"', "\\", "//", "é", "9" * 30]
    accepted_count = 0
    for _ in range(300):
        tokens = list(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            start = max(0, len(tokens) - rng.randint(1, 50))
            tokens[start : start + rng.randint(0, 2)] = rng.choices(token_pool, k=rng.randint(0, 2))
        text = "".join(tokens)
        with suppress(AmbiguousSyntaxError):
            assert (upgrade_syntax(text.encode()) or text.encode()).count(b"\n") == text.count("\n")
        try:
            accepted_count += parse_source(text, "a.mlir", context).module.operation.verify()
        except InputError as error:
            assert re.match(r"a.mlir:\d+:\d+: error: ", str(error))
    assert 0 < accepted_count < 300


@pytest.mark.slow
@pytest.mark.parametrize(
    "fragment",
    [
        '"\\',
        "func @f(",
        "%0 = dim %t, %i : a<",
        "%a, ",
        " ",
        "}",
        "#a = (b) -> (",
        "ins(",
        "func @f()->",
        "(a)->(",
        '"a"(',
    ],
)
def test_repetition_does_not_hang_upgrader(fragment):
    assert upgrade_syntax(b"func @f() init\n" + fragment.encode() * 30_000).startswith(b"func.func private")
