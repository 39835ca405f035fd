"""The output parses, and has the same ops, where MLIR's own printer would give text that does not."""

import pytest

import eggfold
from eggfold.engine.errors import InputError
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.printer import print_module
from tests.paths import CASES_DIRECTORY

PAIR = '%p:2 = "my.pair"() : () -> (TYPE, TYPE)\n'
SEGMENTS = "case_operand_segments = array<i32: 1>, operandSegmentSizes = array<i32: 1, 1, 1>"
SWITCH = (
    PAIR.replace("TYPE", "i32")
    + f'"NAME"(%p#0, %p#1, %p#1)[^a, ^a] <{{{SEGMENTS}, CASES = dense<1> : vector<1xi32>}}>'
    + " : (i32, i32, i32) -> ()\n^a(%r: i32):"
)
BODIES = {
    "cf.switch": SWITCH.replace("NAME", "cf.switch").replace("CASES", "case_values"),
    "llvm.switch": SWITCH.replace("NAME", "llvm.switch").replace("CASES", "case_values"),
    "spirv.Switch": SWITCH.replace("NAME", "spirv.Switch").replace("CASES", "literals"),
    "affine.parallel": PAIR.replace("TYPE", "index") + "affine.parallel (%k) = (0) to (%p#1) {}",
    "gpu.warp_execute_on_lane_0": PAIR.replace("TYPE", "index")
    + '"gpu.warp_execute_on_lane_0"(%p#1) <{warp_size = 32}> ({ gpu.yield }) : (index) -> ()',
    "memref.prefetch": '"memref.prefetch"(%m, %i) <{isDataCache = true, isWrite = true, '
    "localityHint = 3 : i32}> {my.tag} : (memref<4xf32>, index) -> ()",
    "scf.reduce": 'scf.parallel (%k) = (%i) to (%i) step (%i) { "scf.reduce"() {my.tag} : () -> () }',
    "vector.outerproduct": '%r = "vector.outerproduct"(%v, %v) {my.tag} '
    ": (vector<2xf32>, vector<2xf32>) -> vector<2x2xf32>",
    "tosa.minimum": '%r = "tosa.minimum"(%t, %t) {my.tag} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>',
    "amdgpu.raw_buffer_load": '%r = "amdgpu.raw_buffer_load"(%m, %x, %x) '
    "<{operandSegmentSizes = array<i32: 1, 1, 1>, boundsCheck = false}> : (memref<4xf32>, i32, i32) -> f32",
    "nvvm.cp.async.bulk.tensor": '"nvvm.cp.async.bulk.tensor.global.shared.cta"(%g, %s, %x, %c) '
    "<{operandSegmentSizes = array<i32: 1, 1, 1, 0, 1>}> : (!llvm.ptr, !llvm.ptr<3>, i32, i1) -> ()",
}
ARGUMENTS = (
    "%c: i1, %x: i32, %i: index, %m: memref<4xf32>, %v: vector<2xf32>, %t: tensor<2xf32>, "
    "%g: !llvm.ptr, %s: !llvm.ptr<3>"
)
PROGRAMS = {name: f"func.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}" for name, body in BODIES.items()}
PROGRAMS["pdl.operation"] = """pdl.pattern : benefit(1) {
  %root = "pdl.operation"() <{attributeValueNames = [], operandSegmentSizes = array<i32: 0, 0, 0>}>
    : () -> !pdl.operation
  pdl.apply_native_constraint "check"(%root : !pdl.operation) {isNegated = true}
  pdl.rewrite %root with "rewriter"
}"""


def parse_module(text):
    return source.parse_source(text, "a.mlir", source.create_context(source.load_bindings())).module


def print_generic(module):
    return print_module(module, 24, generic=True)


@pytest.mark.parametrize("version", [22, 24, None])
@pytest.mark.parametrize("name", PROGRAMS)
def test_eggfold_reads_the_output(name, version):
    module = parse_module(PROGRAMS[name])
    assert print_generic(parse_module(print_module(module, version))) == print_generic(module)


@pytest.mark.slow
@pytest.mark.parametrize("version", [22, None])
@pytest.mark.parametrize("name", PROGRAMS)
def test_mlir_opt_reads_the_output(name, version, runner):
    module, flags = parse_module(PROGRAMS[name]), ("--allow-unregistered-dialect", "--mlir-print-op-generic")
    expected = runner.opt(print_module(module, 22, generic=True), *flags)
    assert runner.opt(print_module(module, version), *flags) == expected


def test_mlir_opt_reads_a_switch_whose_operand_was_folded(runner):
    case = CASES_DIRECTORY / "soundness/switch_on_second_result.mlir"
    assert "%0#1" in runner.opt(eggfold.optimize(case.read_text()).program)


def test_op_without_a_defect_keeps_its_custom_syntax():
    text = PROGRAMS["cf.switch"].replace("%p#0", "%x").replace("%p#1", "%x")
    assert "cf.switch %arg1 : i32, [" in print_module(parse_module(text))


ALIASES = """#map = affine_map<(d0) -> (d0 + 1)>
#set = affine_set<(d0) : (d0 == 0)> // a comment
!pair = tuple<i32,
              f32>
#both = [#map, #set]
#wide = 1
  : i32
"my.op"() {a = #my.entry<"#map", #both, #wide>, b = affine_map<(d0) -> (d0)>} : () -> !my.box<!pair, !my.map>
"""


def test_aliases_in_an_unregistered_attribute_or_type_are_expanded(runner):
    """The printer assigns the alias #map to another map, which the attribute body must not refer to."""
    program = eggfold.optimize(ALIASES).program
    maps = "[affine_map<(d0) -> (d0 + 1)>, affine_set<(d0) : (d0 == 0)>]"
    assert f'#my.entry<"#map", {maps}, 1 : i32>' in program
    assert "!my.box<tuple<i32, f32>, !my.map>" in program
    assert "my.entry" in runner.opt(program, "--allow-unregistered-dialect")


@pytest.mark.parametrize(
    "definitions",
    [
        "#a0 = #my.list<#a0>",
        "#set = affine_set<(d0) : (d0 >= 0)>\n#a0 = #my.list<#set>",
        "\n".join(["#a40 = 1", *(f"#a{n} = #my.pair<#a{n + 1}, #a{n + 1}>" for n in reversed(range(40)))]),
    ],
    ids=["recursive", "inequality", "exponential"],
)
def test_alias_that_cannot_be_expanded_is_rejected(definitions):
    with pytest.raises(InputError, match="cannot expand the aliases"):
        parse_module(definitions + '\n"my.op"() {a = #a0} : () -> ()')
