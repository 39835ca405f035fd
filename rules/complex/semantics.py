"""The semantics of complex."""

import operator
from typing import Any

from eggfold.engine import Complex, Float, Integer, OpContext, SemanticsFunction, meaning
from eggfold.rules.dialects import complex_
from eggfold.rules.generic.scalar_semantics import apply_fastmath_flags, ignore_context


def _doubt_special_values(op: OpContext, result: Complex) -> Complex:
    """Return `result`, marked as unspecified if a part is zero, infinite or NaN: lowerings differ there."""
    for part in (result.re, result.im):
        op.doubt(part.is_zero | part.is_infinite | part.is_nan)
    return result


def _build_library_function(name: str) -> SemanticsFunction:
    return lambda op, z, *others: _doubt_special_values(op, z.apply(name, *others))


def _compute_product(op: OpContext, z: Complex, w: Complex) -> Complex:
    """Return `z * w`. If both parts are NaN it is unspecified, because C recovers an infinity there."""
    result = z * w
    op.doubt(result.re.is_nan & result.im.is_nan)
    return result


def _compute_quotient(op: OpContext, z: Complex, w: Complex) -> Complex:
    """Return `z / w`, marked as unspecified: each lowering chooses its algorithm, and so its rounding."""
    op.doubt()
    return z.apply("div", w)


def _compute_modulus(op: OpContext, z: Complex) -> Float:
    op.doubt(z.re.is_nan | z.im.is_nan | (z.re.is_infinite & z.im.is_infinite))
    return z.re.apply("hypot", z.im)


def _compute_sign(op: OpContext, z: Complex) -> Complex:
    op.doubt()
    modulus = _compute_modulus(op, z)
    return z.where(modulus.is_zero, Complex(z.re / modulus, z.im / modulus))


def _compute_integer_power(op: OpContext, z: Complex, n: Integer) -> Complex:
    op.doubt()
    return z.apply("pow", Complex(Float.from_integer(n, z.re.format, signed=True), z.re.coerce_number(0.0)))


def _compute_atan2(op: OpContext, y: Complex, x: Complex) -> Complex:
    """Return `atan2(y, x)`, marked as unspecified because its values on the branch cuts are not defined."""
    op.doubt()
    return y.apply("atan2", x)


_LIBRARY_FUNCTIONS = ("cos", "exp", "expm1", "log", "log1p", "pow", "rsqrt", "sin", "sqrt", "tan", "tanh")

_FUNCTIONS: dict[str, SemanticsFunction] = {
    **{name: _build_library_function(name) for name in _LIBRARY_FUNCTIONS},
    "create": ignore_context(Complex),
    "re": lambda op, z: z.re,
    "im": lambda op, z: z.im,
    "add": ignore_context(operator.add),
    "sub": ignore_context(operator.sub),
    "neg": ignore_context(operator.neg),
    "conj": lambda op, z: Complex(z.re, -z.im),
    "mul": _compute_product,
    "div": _compute_quotient,
    "abs": _compute_modulus,
    "sign": _compute_sign,
    "powi": _compute_integer_power,
    "atan2": _compute_atan2,
    "angle": lambda op, z: z.im.apply("atan2", z.re),
    "eq": lambda op, z, w: z.re.eq(w.re) & z.im.eq(w.im),
    "neq": lambda op, z, w: ~(z.re.eq(w.re) & z.im.eq(w.im)),
}

SEMANTICS = [meaning(complex_[name])(apply_fastmath_flags(function)) for name, function in _FUNCTIONS.items()]


@meaning(complex_.bitcast)
def bitcast(op: OpContext, x: Any) -> Any:
    return op.target.make_element(op.type, op.read_bits(x).bits)
