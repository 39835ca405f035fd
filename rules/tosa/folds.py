"""The simple folds of tosa: data movement that cancels or composes, neutral operands, and constants.

Where stablehlo has an op with the same semantics, the rule matches that op too.
"""

import math
import operator
from collections.abc import Callable, Sequence

from eggfold.engine import (
    ANY,
    I32,
    Constant,
    DenseArray,
    Replacement,
    Value,
    constants,
    floats,
    refine,
    variables,
)
from eggfold.rules.analysis.tensors import can_retype_constant, keeps_static_type, permute_constant
from eggfold.rules.dialects import stablehlo, tosa

RULE_SET = "folds"

t, shape, inner, shift = variables("t shape inner shift")
c, d = constants("c d")
transpose = tosa.transpose | stablehlo.transpose


def _get_permutation(op: Value) -> Sequence[int]:
    order: Sequence[int] = op.attrs["perms" if op.op in tosa.transpose else "permutation"]
    return order


def _keeps_type(t: Value, root: Value) -> bool:
    return t.type == root.type


def _is_unscaled(t: Value, shift: Value, root: Value) -> bool:
    return keeps_static_type(t, root) and (shift.integer == 0 or t.type.element.kind == "float")


tosa_identity = refine((tosa("identity cast") | stablehlo.convert)(t), t, when=_keeps_type)
tosa_same_shape = refine(
    (tosa("reshape slice tile") | stablehlo("reshape slice"))(t, *ANY), t, when=keeps_static_type
)
tosa_concat_of_one = refine((tosa.concat | stablehlo.concatenate)(t), t, when=_keeps_type)
tosa_reshape_of_reshape = refine(
    tosa.reshape(tosa.reshape(t, ANY), shape), tosa.reshape(t, shape), eager=True
)
tosa_reduce_of_one = refine(
    tosa("reduce_all reduce_any reduce_max reduce_min reduce_product")(t), t, when=keeps_static_type
)

# x + 0.0 is not x when x is -0.0, so only -0.0 is neutral in an addition.
tosa_neutral = [
    refine(pattern, t, when=keeps_static_type, name=name)
    for name, pattern in {
        "tosa_add_zero": (tosa.add | stablehlo.add)(t, 0),
        "tosa_add_negative_zero": (tosa.add | stablehlo.add)(t, -0.0),
        "tosa_sub_zero": (tosa.sub | stablehlo.subtract)(t, 0),
        "tosa_sub_float_zero": (tosa.sub | stablehlo.subtract)(t, 0.0),
    }.items()
]
tosa_add_zero_fast = refine(
    (tosa.add | stablehlo.add)(t, 0.0),
    t,
    when=lambda t, root, fast_math: fast_math and keeps_static_type(t, root),
)
tosa_times_one = [
    refine(pattern, t, when=_is_unscaled, name=name)
    for name, pattern in {
        "tosa_mul_one": tosa.mul(t, 1, shift),
        "tosa_one_mul": tosa.mul(1, t, shift),
        "tosa_mul_float_one": tosa.mul(t, 1.0, shift),
        "tosa_float_one_mul": tosa.mul(1.0, t, shift),
    }.items()
]


@refine(transpose(t))
def tosa_transpose_in_place(t: Value, root: Value) -> Replacement:
    """The identity permutation changes nothing."""
    return (
        t if t.type == root.type and list(_get_permutation(root)) == sorted(_get_permutation(root)) else None
    )


@refine(transpose(inner @ transpose(t)), eager=True)
def tosa_transpose_of_transpose(t: Value, inner: Value, root: Value) -> Replacement:
    """Permutations compose."""
    order = tuple(_get_permutation(inner)[k] for k in _get_permutation(root))
    return (
        root.rebuild(t, perms=DenseArray(order, I32))
        if root.op in tosa.transpose
        else root.rebuild(t, permutation=order)
    )


@refine((tosa.reshape | stablehlo.reshape)(c, *ANY))
def tosa_reshape_of_constant(c: Value, root: Value) -> Replacement:
    """A reshaped constant has the same elements in the same order."""
    return (
        Constant(root.type, c.constant.bits)
        if c.constant and can_retype_constant(c.constant, root.type)
        else None
    )


@refine(transpose(c))
def tosa_transpose_of_constant(c: Value, root: Value) -> Replacement:
    """A transposed constant is a constant."""
    is_known = c.constant and can_retype_constant(c.constant, root.type)
    return (
        permute_constant(c.constant, _get_permutation(root), root.type) if c.constant and is_known else None
    )


@refine((tosa("slice tile reverse") | stablehlo("slice reverse broadcast_in_dim"))(c, *ANY))
def tosa_move_of_splat(c: Value, root: Value) -> Replacement:
    """Elements taken from a splat make a splat."""
    is_splat = c.constant and c.constant.is_splat and can_retype_constant(c.constant, root.type)
    return Constant(root.type, c.constant.bits) if c.constant and is_splat else None


def _fold_float_splats(function: Callable[..., float], root: Value, *operands: Value) -> Replacement:
    """Evaluate `function` on finite float splats, or return None for other `operands`.

    Double rounding is harmless, because an f64 has over twice the precision of f16, bf16 and f32.
    """
    element = root.type.element
    splats = [
        x.constant
        for x in operands
        if x.constant and x.constant.is_splat and can_retype_constant(x.constant, root.type)
    ]
    if element.text not in ("f16", "bf16", "f32") or len(splats) < len(operands):
        return None
    numbers = [float(floats.decode_float(constant.bits[0], element)) for constant in splats]
    return Constant.of(function(*numbers), root.type) if all(map(math.isfinite, numbers)) else None


@refine(tosa("add sub mul")(c, d, *ANY))
def tosa_arithmetic_on_splats(c: Value, d: Value, root: Value) -> Replacement:
    """The sum, difference or product of finite float splats is a splat."""
    functions = {"tosa.add": operator.add, "tosa.sub": operator.sub, "tosa.mul": operator.mul}
    return _fold_float_splats(functions[root.head.name], root, c, d)


@refine(tosa.reciprocal(c))
def tosa_reciprocal_of_splat(c: Value, root: Value) -> Replacement:
    """The reciprocal of a finite float splat other than zero is a splat."""
    is_zero = c.constant and (c.constant.equals(0.0) or c.constant.equals(-0.0))
    return None if is_zero else _fold_float_splats(lambda x: 1 / x, root, c)
