"""Elementary functions at a much higher precision than the float format, with libm's special cases."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from mpmath import mp

from eggfold.engine.ir.floats import Number, to_proxy_float
from eggfold.engine.semantics.termination import Unsupported

MAX_EXPONENT = 1 << 15
"""No format represents a power of two whose exponent exceeds this in magnitude."""

_SATURATION_THRESHOLDS = dict.fromkeys(["exp", "exp2", "expm1", "sinh", "cosh", "tanh"], MAX_EXPONENT) | {
    "erf": 200,
    "erfc": 200,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp2": lambda x: mp.power(2, x),
    "log2": lambda x: mp.log(x, 2),
    "rsqrt": lambda x: 1 / mp.sqrt(x),
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "pow": mp.power,
    "div": lambda x, y: x / y,
    "atan2": lambda y, x: (
        mp.atan2(y, x) if isinstance(x, mp.mpf) else -1j * mp.log((x + 1j * y) / mp.sqrt(x * x + y * y))
    ),
}


def evaluate_real(name: str, numbers: Sequence[Number], precision: int) -> Number:
    """Evaluate the function `name` so precisely that rounding the result to `precision` bits is correct."""
    with mp.workprec(3 * precision + 128):
        if name == "pow":
            return _evaluate_pow(*numbers)
        if any(number != number for number in numbers):
            return math.nan
        if name in ("atan2", "hypot"):
            return (_evaluate_atan2 if name == "atan2" else _evaluate_hypot)(*numbers)
        (x,) = numbers
        if name == "rsqrt" and x == 0:
            return math.copysign(math.inf, x)
        if (limit := _SATURATION_THRESHOLDS.get(name)) and not -limit <= x <= limit:
            x = Fraction(limit if x > 0 else -limit)
        result = _from_mpf(_call_function(name, _to_mpf(x)))
        return x if x == 0 and result == 0 else result


def evaluate_complex(name: str, parts: Sequence[Number], precision: int) -> tuple[Number, Number]:
    """Evaluate like `evaluate_real`, on `parts` that alternate between real and imaginary components.

    The sign of a zero result is not significant.
    """
    limit = math.inf if name == "div" else MAX_EXPONENT
    if not all(-limit < part < limit for part in parts):
        raise Unsupported(f"the complex {name} of a number that is huge or not finite")
    if name != "div" and any(part == 0 and math.copysign(1, part) < 0 for part in parts):
        raise Unsupported(f"the complex {name} of a negative zero, which may lie on a branch cut")
    with mp.workprec(3 * precision + 128):
        try:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            result = mp.mpc(_call_function(name, *(mp.mpc(_to_mpf(re), _to_mpf(im)) for re, im in pairs)))
        except ZeroDivisionError:
            result = mp.mpc(mp.nan)
        if not mp.isfinite(result):
            raise Unsupported(f"the complex {name} at a pole")
        return _from_mpf(result.real), _from_mpf(result.imag)


def _call_function(name: str, *arguments: Any) -> Any:
    return (_FUNCTIONS.get(name) or getattr(mp, name))(*arguments)


def _to_mpf(number: Number) -> Any:
    return mp.mpf(number) if isinstance(number, float) else mp.mpf(number.numerator) / number.denominator


def _from_mpf(value: Any) -> Number:
    if isinstance(value, mp.mpc):
        return math.nan
    if not mp.isnormal(value):
        return float(value)
    # Dropping the last 16 bits makes an exact result exact again, so that a tie is rounded as a tie.
    mantissa, exponent = mp.fadd(abs(value), 0, prec=mp.prec - 16).man_exp
    magnitude = Fraction(int(mantissa)) * Fraction(2) ** max(-MAX_EXPONENT, min(int(exponent), MAX_EXPONENT))
    return -magnitude if value < 0 else magnitude


def _evaluate_pow(x: Number, y: Number) -> Number:
    if y == 0 or x == 1:
        return Fraction(1)
    if x != x or y != y:
        return math.nan
    if isinstance(y, float):
        return Fraction(1) if x == -1 else math.inf if (not -1 < x < 1) == (y > 0) else 0.0
    sign = -1 if y % 2 == 1 and math.copysign(1, to_proxy_float(x)) < 0 else 1
    if isinstance(x, float):
        return sign * (math.inf if (x != 0) == (y > 0) else 0.0)
    if x < 0 and y.denominator != 1:
        return math.nan
    with mp.extraprec(32):
        logarithm = max(-MAX_EXPONENT, min(_to_mpf(y) * mp.log(abs(_to_mpf(x))), MAX_EXPONENT))
        result = mp.exp(logarithm)
    return sign * _from_mpf(result)


def _evaluate_atan2(y: Number, x: Number) -> Number:
    if isinstance(x, Fraction) and isinstance(y, Fraction):
        return _from_mpf(mp.atan2(_to_mpf(y), _to_mpf(x)))
    approximation = math.atan2(to_proxy_float(y), to_proxy_float(x))
    return _from_mpf(mp.pi * round(approximation / math.pi * 4) / 4) if approximation else approximation


def _evaluate_hypot(x: Number, y: Number) -> Number:
    return _from_mpf(mp.hypot(_to_mpf(x), _to_mpf(y)))
