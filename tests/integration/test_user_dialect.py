"""An unregistered dialect, used through the public API."""

import pytest

import eggfold
from eggfold import (
    F32,
    I32,
    UNIT,
    Dialect,
    Effect,
    Int,
    Verbatim,
    constant,
    declare,
    rewrite,
    types,
    variables,
)
from tests.paths import EXAMPLES_DIRECTORY

RING = EXAMPLES_DIRECTORY / "dialect/ring.py"
my = Dialect("my")
x, j, k = variables("x j k")
PURE = declare("my.*", effect=Effect.PURE)


def optimize_body(body, *rules):
    program = f"func.func @f(%a: i32) -> i32 {{\n{body}\nreturn %r : i32\n}}"
    return eggfold.optimize(program, add_rules=[PURE, *rules]).program


def test_properties_of_every_kind_are_matched_and_built():
    properties = (
        "<{d = {a = 1 : i64}, f = 1.500000e+00 : f32, mode = #my.mode<fast, 3>, s = @f,"
        " sizes = array<i64: 1, 2>, t = !my.t, u}>"
    )
    mode, type = Verbatim("#my.mode<fast, 3>"), types.scalar("!my.t")
    pattern = my.old(x, mode=mode, sizes=(1, 2), u=UNIT, f=constant(1.5, F32), t=type)
    rule = rewrite(pattern)(lambda x, root: my.new(x, **root.attrs))
    new = declare(my.new, cost=0, properties="d f mode s sizes t u".split())
    body = f'%r = "my.old"(%a) {properties} : (i32) -> i32'
    assert f'"my.new"(%arg0) {properties}' in optimize_body(body, new, rule)
    assert "my.new" not in optimize_body(body.replace("fast", "slow"), new, rule)


@pytest.mark.parametrize("syntax", ["<{k = %d : i32}>", "{k = %d : i32}"])
def test_attribute_keeps_property_or_discardable_syntax_of_input(syntax):
    rule = rewrite(my.scale(my.scale(x, k=j), k=k))(lambda x, j, k: my.scale(x, k=Int(j * k, I32)))
    body = f'%0 = "my.scale"(%a) {syntax % 2} : (i32) -> i32\n%r = "my.scale"(%0) {syntax % 3} : (i32) -> i32'
    assert f'"my.scale"(%arg0) {syntax % 6} :' in optimize_body(body, rule)


def test_dialect_constant_folds_with_builtin_ops():
    declaration = declare(my.number, constant=lambda op: constant(op.attrs["value"], op.type))
    body = '%0 = "my.number"() <{value = 21}> : () -> i32\n%r = arith.addi %0, %0 : i32'
    assert "arith.constant 42 : i32" in optimize_body(body, declaration)


def test_unsound_rules_on_dialect_type_are_refuted(tmp_path):
    unsound_rules = tmp_path / "ring.py"
    unsound_rules.write_text(RING.read_text().replace("(m - n)", "(m + n)").replace("m * n", "m + n"))
    refuted = {verdict.rule for verdict in eggfold.check(unsound_rules).verdicts if verdict.kind == "refuted"}
    assert refuted == {"scale_once", "rotate_once"}


def test_rule_on_op_without_semantics_is_unchecked():
    (verdict,) = eggfold.check(PURE, rewrite(my.flip(my.flip(x)), x)).verdicts
    assert verdict.kind == "unchecked" and "my.flip also needs a @meaning" in verdict.reason
