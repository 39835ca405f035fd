"""A rebuilt op keeps its discardable attributes, and gains no inherent attribute of another op."""

import re
from collections import Counter

import pytest

import eggfold
from eggfold import ANY, Dialect, refine, restructure, variables
from eggfold.api.optimization import get_optimizer
from eggfold.engine.ir.heads import HeadTable
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import get_bindings, walk_ops
from eggfold.frontends.mlir.conversion import LiveProgram
from tests.paths import RULES_DIRECTORY

EXAMPLES = sorted(RULES_DIRECTORY.rglob("*.mlir"))
arith, stablehlo, (x, y) = Dialect("arith"), Dialect("stablehlo"), variables("x y")
UNRELATED_OPS = {
    "across_slice: tensor.extract_slice",
    "asserted: tensor.cast",
    "horner: arith.mulf",
    "nested: memref.cast",
}
"""New ops that have the name of a removed op, and compute another value."""


def read_heads(module):
    return [op.head for op in LiveProgram(module, HeadTable(get_optimizer().library.dialects)).root.walk()]


def tag_ops(module):
    """Set my.tag to the op's name on each op that is neither a constant nor a symbol."""
    ir = get_bindings(module)
    for op, head in zip(walk_ops(module.operation), read_heads(module), strict=True):
        if not head.constant and "sym_name" not in head.attrs and op.parent is not None:
            op.attributes["my.tag"] = ir.StringAttr.get(op.name, module.context)


def list_lost_tags(module):
    """Return the ops that are new and untagged, although an op of that name was removed from the function."""
    optimizer = get_optimizer()
    functions = list(module.body.operations)
    op_counts_before = [Counter(op.name for op in walk_ops(function.operation)) for function in functions]
    assert not optimizer.run(module).faults
    lost_tags = []
    for function, counts in zip(functions, op_counts_before, strict=True):
        ops = walk_ops(function.operation)[1:]
        tags = {op.attributes["my.tag"].value for op in ops if "my.tag" in op.attributes}
        untagged_names = {op.name for op in ops if "my.tag" not in op.attributes and counts[op.name]} - tags
        lost_tags += [
            f"{function.attributes['sym_name'].value}: {name}"
            for name in untagged_names
            if not re.search("const|poison", name)
        ]
    return lost_tags


@pytest.mark.slow
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: "/".join(path.parts[-2:]))
def test_rule_examples_preserve_discardable_attributes(path):
    lost_tags = []
    for chunk in source.split_chunks(path.read_text()):
        module = source.parse_source(
            chunk.data, path.name, get_optimizer().contexts.get_context(chunk.data)
        ).module
        tag_ops(module)
        expected = {key for head in read_heads(module) for key in head.discardable}
        lost_tags += list_lost_tags(module)
        assert {key for head in read_heads(module) for key in head.discardable} <= expected
    assert set(lost_tags) <= UNRELATED_OPS


SHARDED = """func.func @f(%x: tensor<8xf32>) -> tensor<4x8xf32> {
  %a = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<8xf32>) -> tensor<4x8xf32>
  %b = stablehlo.tanh %a {ATTRIBUTE} : tensor<4x8xf32>
  return %b : tensor<4x8xf32>
}"""


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("my.tag", "tensor<8xf32>"),
        ('mhlo.sharding = "{replicated}"', "tensor<4x8xf32>"),
        ("sdy.sharding = #my.per_value<[0, 1]>", "tensor<4x8xf32>"),
        ('mhlo.frontend_attributes = {xla.sdy.sharding = "x"}', "tensor<4x8xf32>"),
        ("result_layout = dense<[0, 1]> : tensor<2xindex>", "tensor<4x8xf32>"),
    ],
)
def test_shape_dependent_attribute_prevents_shape_change(attribute, expected):
    program = eggfold.optimize(SHARDED.replace("ATTRIBUTE", attribute)).program
    assert f"{{{attribute}}} : {expected}" in program


@restructure(stablehlo.tanh(stablehlo.broadcast_in_dim(ANY)), name="hoist")
def hoist(op, edit):
    broadcast = op.operands[0].definer
    hoisted = edit.create(stablehlo.tanh, broadcast.operands, [broadcast.operands[0].type], op)
    edit.replace(op, stablehlo.broadcast_in_dim(hoisted.results[0], **broadcast.attrs))


@pytest.mark.parametrize(
    ("attribute", "expected", "reverted"),
    [("my.tag", "tensor<8xf32>", []), ("my.sharding", "tensor<4x8xf32>", ["hoist"])],
)
def test_restructuring_keeps_attributes_and_sharded_shapes(attribute, expected, reverted):
    result = eggfold.optimize(SHARDED.replace("ATTRIBUTE", attribute), rules=["folds"], add_rules=[hoist])
    assert f"{{{attribute}}} : {expected}" in result.program and result.report.reverted == reverted


PRODUCT = """func.func @f(%x: i32) -> i32 {
  %r = arith.muli %x, %x {my.tag, my.other} : i32
  return %r : i32
}"""


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected"),
    [
        (arith.muli(x, y), arith.subi(x, 7), "{my.other, my.tag}"),
        (arith.muli(x, y, **{"my.tag": ANY}), arith.subi(x, 7), "{my.other}"),
        (arith.muli(x, y), arith.subi(x, 7, **{"my.tag": None}), "{my.other}"),
    ],
)
def test_attribute_named_by_rule_is_not_inherited(pattern, replacement, expected):
    rule = refine(pattern, replacement, name="cheaper")
    assert f"%c7_i32 {expected} : i32" in eggfold.optimize(PRODUCT, add_rules=[rule]).program


def test_inherent_attribute_does_not_become_discardable():
    rule = refine(arith.muli(x, y), name="cheaper")(lambda x, root: arith.andi(x, 7, **root.attrs))
    program = eggfold.optimize(PRODUCT.replace("%x {", "%x overflow<nsw> {"), add_rules=[rule]).program
    assert "%c7_i32 {my.other, my.tag} : i32" in program


def test_discardable_attribute_does_not_become_inherent():
    rule = refine(arith.muli(x, y), arith.shrui(x, 7), name="cheaper")
    program = eggfold.optimize(PRODUCT.replace("my.tag", "isExact"), add_rules=[rule]).program
    assert "%c7_i32 {my.other} : i32" in program
