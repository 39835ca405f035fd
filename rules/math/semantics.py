"""The semantics of math. Every function is correctly rounded."""

from fractions import Fraction

from eggfold.engine import Float, Integer, OpContext, SemanticsFunction, and_conditions, meaning, select
from eggfold.rules.dialects import math
from eggfold.rules.generic.scalar_semantics import apply_fastmath_flags, apply_rounded, compute_power


def _build_library_function(name: str) -> SemanticsFunction:
    def apply_function(op: OpContext, x: Float, *others: Float) -> Float:
        result = x.apply(name, *others)
        if op.is_folding:  # A domain error returns an unspecified NaN, and the library may also report it.
            op.doubt(result.is_nan & and_conditions(~operand.is_nan for operand in (x, *others)))
        return result

    return apply_function


def _compute_copysign(op: OpContext, x: Float, y: Float) -> Float:
    return abs(x).with_sign(op.read_bits(y) < 0)


def _compute_fpowi(op: OpContext, x: Float, n: Integer) -> Float:
    """Return `x ** n`. The multiplication order is unspecified, so only an exact power is determined."""
    exponent = Float.from_integer(n, x.format, signed=True)
    result = x.apply("pow", exponent)
    is_exact = False
    if x.pattern.is_known and n.is_known and abs(n.signed) <= 64:
        base, value = x.format.decode_bits(x.bits), x.format.decode_bits(result.bits)
        is_normal = isinstance(value, Fraction) and abs(value) >= Fraction(2) ** x.format.min_exponent
        is_exact = is_normal and base != 0 and base**n.signed == value
    op.doubt(not is_exact)
    return result


def _compute_clampf(op: OpContext, x: Float, low: Float, high: Float) -> Float:
    op.doubt(x.is_nan | (x.is_zero & (low.is_zero | high.is_zero)))
    return low.where(x < low, high.where(x > high, x)).poison_if(~(low <= high))


_LIBRARY_FUNCTIONS = """
    acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2
    rsqrt sin sinh sqrt tan tanh
"""

_FLOAT_FUNCTIONS: dict[str, SemanticsFunction] = {
    **{name: _build_library_function(name) for name in _LIBRARY_FUNCTIONS.split()},
    "powf": _build_library_function("pow"),
    "fpowi": _compute_fpowi,
    "sincos": lambda op, x: (_build_library_function("sin")(op, x), _build_library_function("cos")(op, x)),
    "fma": apply_rounded("fma"),
    "absf": lambda op, x: abs(x),
    "copysign": _compute_copysign,
    "clampf": _compute_clampf,
    "ceil": lambda op, x: x.round_to_integral("up"),
    "floor": lambda op, x: x.round_to_integral("down"),
    "trunc": lambda op, x: x.round_to_integral("zero"),
    "round": lambda op, x: x.round_to_integral("away"),
    "roundeven": lambda op, x: x.round_to_integral("even"),
    "isnan": lambda op, x: x.is_nan,
    "isinf": lambda op, x: x.is_infinite,
    "isfinite": lambda op, x: ~(x.is_nan | x.is_infinite),
    "isnormal": lambda op, x: (
        ~x.is_infinite & (abs(x) >= x.coerce_number(Fraction(2) ** x.format.min_exponent))
    ),
}

SEMANTICS = [
    *(meaning(math[name])(apply_fastmath_flags(function)) for name, function in _FLOAT_FUNCTIONS.items()),
    meaning(math.absi)(lambda op, x: abs(x)),
    meaning(math.ctpop)(lambda op, x: sum(x.lshr(i) & 1 for i in range(x.width))),
    meaning(math.ctlz)(lambda op, x: sum(x.lshr(i).eq(0).zext(x.width) for i in range(x.width))),
    meaning(math.cttz)(lambda op, x: sum((x << i).eq(0).zext(x.width) for i in range(x.width))),
]


@meaning(math.ipowi)
def ipowi(op: OpContext, x: Integer, n: Integer) -> Integer:
    """Return `x ** n`. A negative power is a quotient: undefined for x = 0, and 0 unless x is 1 or -1."""
    op.require(~Integer(1, (x.eq(0) & (n < 0)).bits), "a negative power of zero")
    result: Integer = select((n < 0) & x.ne(1) & x.ne(-1), 0, compute_power(x, n, x.coerce_number(1)))
    return result
