"""No inherent attribute is ignored: either it is supported, or its op is treated as unknown."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import eggfold
from eggfold import ANY, Dialect, Effect, Int, declare, refine, rewrite, variables
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.types import I32
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.rules import load_dialects

DIALECTS = DeclaredDialects(load_dialects().declarations)
UNSUPPORTED_ATTRIBUTES = {
    "affine.load": {"alignment"},
    "affine.store": {"alignment"},
    "affine.vector_load": {"alignment"},
    "affine.vector_store": {"alignment"},
    "memref.load": {"invariant"},
    "stablehlo.dot_general": {"block_scaling_config", "sparsity_config"},
    "tosa.cast": {"input_unsigned"},
}
"""An op with one of these attributes is treated as an unknown op."""
arith, (x, y) = Dialect("arith"), variables("x y")


def read_generated_attributes(package):
    spec = find_spec(package) if find_spec(package.partition(".")[0]) else pytest.skip(f"needs {package}")
    for path in Path(spec.submodule_search_locations[0]).glob("dialects/_*_ops_gen.py"):
        for text in path.read_text().split("\nclass "):
            if name := re.search(r'OPERATION_NAME = "(.*?)"', text):
                yield name[1], re.findall(r'attributes\["(\w+)"\]', text)


@pytest.mark.parametrize("package", ["iree.compiler", "jaxlib.mlir", "circt", "torch_mlir"])
def test_every_generated_attribute_is_listed_or_unsupported(package):
    ops = [(name, keys) for name, keys in read_generated_attributes(package) if DIALECTS.is_declared(name)]
    unlisted = {
        f"{name}: {key}"
        for name, keys in ops
        for key in keys
        if not DIALECTS.get_traits(name).supports_attribute(key)
        and key not in UNSUPPORTED_ATTRIBUTES.get(name, ())
    }
    assert len(ops) > 50 and not unlisted


def test_every_declared_op_lists_its_attributes_and_native_properties():
    registry = OpRegistry(source.create_context(source.load_bindings()))
    for name in (name for name in DIALECTS.names if not name.startswith("eggfold.")):
        traits = DIALECTS.get_traits(name)
        assert traits.attributes is not None, name
        assert not registry.has_op(name) or all(
            map(traits.supports_attribute, registry.list_native_properties(name))
        )


def make_function(body, type="f32"):
    return f"func.func @f(%a: {type}, %m: memref<{type}>) -> {type} {{\n{body}\nreturn %r : {type}\n}}"


def test_op_with_unlisted_attribute_is_unknown_to_opt_and_equiv():
    loads = "memref.store %a, %m[] : memref<f32>\n%r = memref.load %m[] {} : memref<f32>"
    forwarded = eggfold.optimize(make_function(loads.format(""))).program
    invariant = make_function(loads.format("invariant(true)"))
    assert "memref.load" not in forwarded
    assert "invariant(true)" in eggfold.optimize(invariant).program
    assert "invariant(true)" in str(eggfold.explore(invariant))
    assert (eggfold.equiv(invariant, forwarded).status, eggfold.equiv(invariant, invariant).status) == (3, 0)


def test_unlisted_property_makes_op_unknown_in_unregistered_dialect():
    pytest.importorskip("jaxlib")
    context = source.create_context(source.load_bindings("jaxlib.mlir.ir"))
    assert not OpRegistry(context).has_dialect("tosa")
    for properties, count in (("", 0), ("<{future}>", 1)):
        body = f'%r = "tosa.identity"(%a) {properties} : (tensor<f32>) -> tensor<f32>'
        text = f"func.func @f(%a: tensor<f32>) {{\n{body}\nreturn\n}}"
        module = source.parse_source(text, "a.mlir", context).module
        assert str(eggfold.optimize(module).program).count("tosa.identity") == count


def test_user_declaration_restricts_attributes_only_if_it_lists_them():
    my = Dialect("my")
    text = make_function('%r = "my.same"(%a) <{mode = 1}> {note} : (f32) -> f32')
    for attributes, is_kept in ((None, False), (["mode"], False), ([], True)):
        rules = [declare(my.same, effect=Effect.PURE, attributes=attributes), rewrite(my.same(x), x)]
        assert ("my.same" in eggfold.optimize(text, rules=rules).program) == is_kept


def test_pattern_matches_rounding_mode_only_explicitly():
    text = make_function("%z = arith.constant -0.0 : f32\n%r = arith.addf %a, %z upward : f32")
    plain = refine(arith.addf(x, -0.0), x, name="plain")
    upward = refine(arith.addf(x, -0.0, roundingmode=Int(2, I32)), x, name="upward")
    any_mode = refine(arith.addf(x, -0.0, roundingmode=ANY), x, name="every")
    assert eggfold.optimize(text, rules=[plain, upward]).report.firings == {"upward": 1}
    assert "roundingmode" in str(eggfold.why_not(plain, text, rules=[]))
    assert [verdict.ok for verdict in eggfold.check(plain, upward, any_mode).verdicts] == [True, True, False]


@pytest.mark.parametrize(
    ("op", "left", "right", "expected"),
    [
        ("addf {} upward", "1.0", "1.0e-10", "1.00000012"),
        ("addf {} downward", "1.0", "-1.0", "-0.000000e+00"),
        ("addf {} downward", "0.0", "0.0", " 0.000000e+00"),
        ("subf {} toward_zero", "1.0", "1.0e-10", "0.99999994"),
        ("subf {} downward", "2.0", "2.0", "-0.000000e+00"),
        ("mulf {} toward_zero", "3.0e+38", "2.0", "3.40282347E+38"),
        ("divf {} downward", "1.0", "3.0", "0.333333313"),
        ("addf {} to_nearest_away", "16777216.0", "1.0", "0x4B800001"),
    ],
)
def test_constant_folding_follows_the_rounding_mode(op, left, right, expected):
    constants = f"%x = arith.constant {left} : f32\n%y = arith.constant {right} : f32\n"
    program = eggfold.optimize(make_function(f"{constants}%r = arith.{op.format('%x, %y')} : f32")).program
    assert f"{expected} : f32" in program and op.split()[0] not in program


@pytest.mark.parametrize(
    ("flagged", "plain"),
    [
        ("arith.extui %a nneg : i8 to i16", "arith.extsi %a : i8 to i16"),
        ("arith.index_castui %a nneg : i8 to index", "arith.index_cast %a : i8 to index"),
        ("arith.uitofp %a nneg : i8 to f32", "arith.sitofp %a : i8 to f32"),
    ],
)
def test_nneg_is_poison_on_a_negative_operand(flagged, plain):
    type = plain.split()[-1]
    first, second = (
        f"func.func @f(%a: i8) -> {type} {{\n%r = {op}\nreturn %r : {type}\n}}" for op in (flagged, plain)
    )
    assert (eggfold.equiv(first, second).status, eggfold.equiv(second, first).status) == (0, 1)


def test_fastmath_flag_of_a_reduction_adds_poison():
    text = """func.func @f(%v: vector<2xf32>, %a: f32) -> f32 {{
      %r = "vector.multi_reduction"(%v, %a) <{{fastmath = #arith.fastmath<{}>, kind = #vector.kind<maximumf>,
        reduction_dims = array<i64: 0>}}> : (vector<2xf32>, f32) -> f32
      return %r : f32
    }}"""
    flagged, plain = text.format("nnan"), text.format("none")
    assert (eggfold.equiv(flagged, plain).status, eggfold.equiv(plain, flagged).status) == (0, 1)


@pytest.mark.parametrize(
    ("outer", "inner", "count"), [("", "", 1), ("unsigned", "unsigned", 1), ("unsigned", "", 2)]
)
def test_parallel_loops_merge_only_with_one_signedness(outer, inner, count):
    text = f"""func.func @f(%a: index, %b: index, %s: index) {{
      scf.parallel {outer} (%i) = (%a) to (%b) step (%s) {{
        scf.parallel {inner} (%j) = (%a) to (%b) step (%s) {{ "my.use"(%i, %j) : (index, index) -> () }}
      }}
      return
    }}"""
    program = eggfold.optimize(text).program
    assert (program.count("scf.parallel"), program.count("unsigned")) == (count, bool(outer))


def test_ops_of_llvm_24_fold():
    text = """func.func @f() -> (i8, i1, bf16) {
      %one = arith.constant 1 : i8
      %three = arith.constant 3 : i8
      %difference, %borrow = arith.subui_extended %one, %three : i8, i1
      %half = arith.constant 1.0009765625 : f16
      %converted = arith.convertf %half upward : f16 to bf16
      return %difference, %borrow, %converted : i8, i1, bf16
    }"""
    constants = re.findall(r"arith\.\w+ (.*)", eggfold.optimize(text).program)
    assert sorted(constants) == ["-2 : i8", "1.007810e+00 : bf16", "true"]
