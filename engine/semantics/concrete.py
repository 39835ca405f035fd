"""The primitive operations on concrete bit patterns. `symbolic` has the same functions on solver terms."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from eggfold.engine.ir.constants import to_signed
from eggfold.engine.ir.floats import FloatFormat, Number, RoundingMode, get_sign, round_ratio, to_proxy_float
from eggfold.engine.semantics.termination import Unsupported


def _divide_signed(a: int, b: int, width: int) -> int:
    a, b = to_signed(a, width), to_signed(b, width)
    return round_ratio(-a if b < 0 else a, abs(b), "zero") if b else 1 if a < 0 else -1


# These are total, and agree with SMT-LIB where MLIR leaves the result undefined.
_INTEGER_OPS: dict[str, Callable[[int, int, int], int]] = {
    "add": lambda a, b, width: a + b,
    "sub": lambda a, b, width: a - b,
    "mul": lambda a, b, width: a * b,
    "and": lambda a, b, width: a & b,
    "or": lambda a, b, width: a | b,
    "xor": lambda a, b, width: a ^ b,
    "shl": lambda a, b, width: a << min(b, width),
    "lshr": lambda a, b, width: a >> min(b, width),
    "ashr": lambda a, b, width: to_signed(a, width) >> min(b, width),
    "udiv": lambda a, b, width: a // b if b else -1,
    "urem": lambda a, b, width: a % b if b else a,
    "sdiv": _divide_signed,
    "srem": lambda a, b, width: a - b * _divide_signed(a, b, width),
    "eq": lambda a, b, width: a == b,
    "ult": lambda a, b, width: a < b,
    "slt": lambda a, b, width: to_signed(a, width) < to_signed(b, width),
}


def apply_integer_op(name: str, width: int, a: int, b: int) -> int:
    return _INTEGER_OPS[name](a, b, width) & (1 << width) - 1


def resize_bits(bits: int, width: int, new_width: int, signed: bool) -> int:
    return (to_signed(bits, width) if signed else bits) & (1 << new_width) - 1


def _add_exact(a: Number, b: Number) -> Number:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return a + b or 0.0
    return a if a and b == 0 else b if b and a == 0 else to_proxy_float(a) + to_proxy_float(b)


def _multiply_exact(a: Number, b: Number) -> Number:
    return (
        a * b
        if isinstance(a, Fraction) and isinstance(b, Fraction)
        else to_proxy_float(a) * to_proxy_float(b)
    )


def _divide_exact(a: Number, b: Number) -> Number:
    return _multiply_exact(a, 1 / b if b else get_sign(b) * math.inf)


def _compute_remainder(a: Number, b: Number) -> Number:
    if a != a or b != b or abs(a) == math.inf or b == 0:
        return math.nan
    return a if a == 0 or abs(b) == math.inf else a - b * int(a / b) or get_sign(a) * 0.0


def _compute_square_root(a: Number) -> Number:
    if isinstance(a, float) or a < 0:
        return math.nan if a < 0 else a
    # Compute far more bits than any format has, plus a sticky bit that is set if the root is inexact.
    scaled = a.numerator * a.denominator << 512
    root = math.isqrt(scaled)
    return Fraction(2 * root + (root * root != scaled), a.denominator << 257)


_EXACT_OPS: dict[str, Callable[..., Number]] = {
    "add": _add_exact,
    "sub": lambda a, b: _add_exact(a, -b),
    "mul": _multiply_exact,
    "div": _divide_exact,
    "fmod": _compute_remainder,
    "sqrt": _compute_square_root,
    "fma": lambda a, b, c: _add_exact(_multiply_exact(a, b), c),
}
_NEGATED_OPERANDS = {"add": (0, 1), "sub": (0, 1), "fma": (0, 2)}
"""For each additive operation, the indices of the operands whose negation negates the result."""
_NATIVE_OPS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_STRUCTS = {
    "f32": (struct.Struct("<f"), struct.Struct("<I")),
    "f64": (struct.Struct("<d"), struct.Struct("<Q")),
}


def round_to_format(format: FloatFormat, number: Number | int, mode: RoundingMode = "even") -> int:
    if (bits := format.round_to_bits(number, mode)) is None:
        raise Unsupported(f"a result that {format.name} has no value for")
    return bits


def apply_float_op(
    name: str, format: FloatFormat, operands: Sequence[int], mode: RoundingMode = "even"
) -> int:
    """Return the correctly rounded result of the operation `name`. A NaN result is the canonical NaN."""
    if name in _NATIVE_OPS and format.name in _STRUCTS and mode == "even":
        # A double has over twice the precision of an f32, so double rounding does not change the result.
        float_struct, bits_struct = _STRUCTS[format.name]
        result = _NATIVE_OPS[name](*[float_struct.unpack(bits_struct.pack(bits))[0] for bits in operands])
        if abs(result) < 1e38:
            return int(bits_struct.unpack(float_struct.pack(result))[0])
    numbers = [format.decode_bits(bits) for bits in operands]
    if name in _EXACT_OPS:
        if mode == "down" and name in _NEGATED_OPERANDS:
            # An exact cancellation is -0 only in this mode. Negating the operands and the result yields that.
            negated = [-x if index in _NEGATED_OPERANDS[name] else x for index, x in enumerate(numbers)]
            return round_to_format(format, -_EXACT_OPS[name](*negated), mode)
        return round_to_format(format, _EXACT_OPS[name](*numbers), mode)
    # Imported on first use, because mpmath is slow to load.
    from eggfold.engine.semantics.transcendental import evaluate_real

    return round_to_format(format, evaluate_real(name, numbers, format.fraction_bits), mode)


def round_to_integral(format: FloatFormat, bits: int, mode: RoundingMode) -> int:
    number = format.decode_bits(bits)
    if isinstance(number, Fraction):
        number = Fraction(round_ratio(*number.as_integer_ratio(), mode)) or get_sign(number) * 0.0
    return round_to_format(format, number)


_PREDICATES: dict[str, Callable[..., Any]] = {
    "infinite": lambda a: abs(a) == math.inf,
    "zero": lambda a: a == 0,
    "lt": operator.lt,
    "eq": operator.eq,
}


def apply_float_predicate(name: str, format: FloatFormat, operands: Sequence[int]) -> int:
    if name == "nan":
        bits = operands[0]
        is_ordinary = (
            bits & ~format.sign_mask <= format.max_finite_bits
            and bits != format.nan
            and not format.has_explicit_leading_bit
        )
        return 0 if is_ordinary else int(math.isnan(to_proxy_float(format.decode_bits(bits))))
    return int(_PREDICATES[name](*map(format.decode_bits, operands)))


def convert_float(source: FloatFormat, target: FloatFormat, bits: int, mode: RoundingMode) -> int:
    return round_to_format(target, source.decode_bits(bits), mode)


def from_integer(format: FloatFormat, bits: int, width: int, signed: bool) -> int:
    return round_to_format(format, to_signed(bits, width) if signed else bits)


def to_integer(format: FloatFormat, bits: int, width: int, signed: bool) -> tuple[int, int]:
    """Return `bits` truncated to an integer, and a flag that is 1 if it does not fit in `width` bits."""
    number = format.decode_bits(bits)
    minimum = -(1 << width - 1) if signed else 0
    fits = minimum - 1 < number < minimum + (1 << width)
    return (int(number) & (1 << width) - 1, 0) if fits else (0, 1)
