"""Scalar semantics that several dialects share."""

from collections.abc import Callable
from typing import Any

from eggfold.engine import (
    TRUE,
    Complex,
    Float,
    Integer,
    OpContext,
    Real,
    SemanticsFunction,
    floats,
    get_float_components,
    select,
)

BinaryFunction = Callable[[Any, Any], Any]

PREDICATES: list[BinaryFunction] = [
    Integer.eq,
    Integer.ne,
    lambda x, y: x < y,
    lambda x, y: x <= y,
    lambda x, y: x > y,
    lambda x, y: x >= y,
    Integer.ult,
    lambda x, y: ~y.ult(x),
    lambda x, y: y.ult(x),
    lambda x, y: ~x.ult(y),
]
PREDICATE_NAMES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]

_ROUNDING_MODES: list[floats.RoundingMode] = ["even", "down", "up", "zero", "away"]
_INEXACT_FLAGS = {"fast", "reassoc", "arcp", "contract", "afn"}


def ignore_context(function: Callable[..., Any]) -> SemanticsFunction:
    return lambda op, *operands: function(*operands)


def get_rounding_mode(op: OpContext) -> floats.RoundingMode:
    return _ROUNDING_MODES[int(op.attrs.get("roundingmode", 0))]


def apply_rounded(name: str) -> SemanticsFunction:
    """Return the semantics of the operation `name` of `Float.apply`, in the op's rounding mode."""
    return lambda op, x, *others: x.apply(name, *others, mode=get_rounding_mode(op))


def compute_unsigned_min(x: Integer, y: Integer) -> Integer:
    return x.where(x.ult(y), y)


def compute_unsigned_max(x: Integer, y: Integer) -> Integer:
    return y.where(x.ult(y), x)


def compute_unsigned_ceildiv(x: Integer, y: Integer) -> Integer:
    return x.udiv(y) + x.urem(y).ne(0).zext(x.width)


def make_division_semantics(divide: BinaryFunction, can_overflow: bool) -> SemanticsFunction:
    """Return the semantics of `divide`.

    It is undefined for a zero divisor, for a quotient that overflows, and where poison could cause either.
    """

    def evaluate_division(op: OpContext, x: Integer, y: Integer) -> Integer:
        op.require(y.ne(0), "division by zero")
        if can_overflow:
            op.require(select(y.eq(-1), x.ne(1 << x.width - 1), TRUE), "the quotient overflows")
        result: Integer = divide(x, y)
        return result.poison_if((result * y).ne(x)) if "isExact" in op.attrs else result

    return evaluate_division


def evaluate_signed_remainder(op: OpContext, x: Integer, y: Integer) -> Any:
    result = make_division_semantics(Integer.srem, can_overflow=op.target.remainder_traps)(op, x, y)
    # The remainder by -1 is always 0. Stating that keeps the overflowing quotient out of the solver query.
    return select(y.eq(-1), 0, result).propagate_poison(x.poison)


def make_shift_semantics(shift_op: BinaryFunction) -> SemanticsFunction:
    """Return the semantics of `shift_op`: poison if the shift amount is at least the bit width."""

    def evaluate_shift(op: OpContext, x: Integer, y: Integer) -> Integer:
        result: Integer = shift_op(x, y).poison_if(~y.ult(x.width))
        return result.poison_if((result << y).ne(x)) if "isExact" in op.attrs else result

    return evaluate_shift


def apply_fastmath_flags(function: SemanticsFunction) -> SemanticsFunction:
    """Extend the semantics `function`, which ignores fast-math flags, with the op's flags.

    `nnan` and `ninf` produce poison. `nsz` leaves the sign of a zero unspecified. The other flags allow
    inexact results: the exact one is returned, marked as one of several allowed. Over the real numbers,
    `reassoc` means no rounding.
    """

    def evaluate_with_flags(op: OpContext, *operands: Any) -> Any:
        if "fastmath" not in op.attrs:
            return function(op, *operands)
        flags = set(op.get_flags("fastmath"))
        if op.target.reals:
            is_exact = op.target.reals == "all" or bool(flags & {"fast", "reassoc"})
            result = function(op, *(_set_exactness(operand, is_exact) for operand in operands))
            return _set_exactness(result, op.target.reals == "all")
        result = function(op, *operands)
        op.doubt(bool(flags & _INEXACT_FLAGS), "the rounding under a fast-math flag")
        if isinstance(result, tuple):
            return tuple(_apply_value_flags(op, flags, operands, element) for element in result)
        return _apply_value_flags(op, flags, operands, result)

    return evaluate_with_flags


def _set_exactness(element: Any, is_exact: bool) -> Any:
    if isinstance(element, Complex):
        return Complex(_set_exactness(element.re, is_exact), _set_exactness(element.im, is_exact))
    return element.with_exactness(is_exact) if isinstance(element, Real) else element


def _apply_value_flags(op: OpContext, flags: set[str], operands: tuple[Any, ...], result: Any) -> Any:
    float_operands = [part for operand in operands for part in get_float_components(operand)]
    for x in (*float_operands, *get_float_components(result)):
        if flags & {"fast", "nnan"}:
            result = result.poison_if(x.is_nan)
        if flags & {"fast", "ninf"}:
            result = result.poison_if(x.is_infinite)
    if not flags & {"fast", "nsz"} or isinstance(result, Integer):
        return result
    parts = [op.relax_zero_sign(part, part.is_zero) for part in get_float_components(result)]
    for x in float_operands:
        # The sign of a zero operand is also unspecified, which is observable in a quotient.
        op.doubt(x.is_zero & parts[0].is_infinite)
    return Complex(*parts) if isinstance(result, Complex) else parts[0]


def _select_by_order(x: Float, y: Float, is_max: bool) -> Float:
    """Return the greater of `x` and `y` if `is_max`, and otherwise the lesser, with -0 below +0."""
    is_less = (x < y) | (x.eq(y) & x.sign)
    return y.where(is_less, x) if is_max else x.where(is_less, y)


def make_extremum_semantics(is_max: bool) -> SemanticsFunction:
    """Return the semantics of a maximum or minimum for which a NaN in either operand gives a NaN."""

    def select_extremum(op: OpContext, x: Float, y: Float) -> Float:
        result = x.where(x.is_nan, y.where(y.is_nan, _select_by_order(x, y, is_max)))
        return result.free_if(result.is_nan)

    return select_extremum


def make_numeric_extremum_semantics(is_max: bool) -> SemanticsFunction:
    """Return the semantics of a maximum or minimum that ignores a NaN operand and may return either zero."""

    def select_extremum(op: OpContext, x: Float, y: Float) -> Float:
        result = y.where(x.is_nan, x.where(y.is_nan, _select_by_order(x, y, is_max)))
        return op.relax_zero_sign(result.free_if(result.is_nan), x.eq(y) & x.sign.ne(y.sign))

    return select_extremum


def compute_power(x: Any, exponent: Integer, one: Any) -> Any:
    """Return `x` to the unsigned power `exponent`, by repeated squaring."""
    result = one
    for bit in range(exponent.bits.bit_length() if exponent.is_known else exponent.width):
        result = (result * x).where(exponent.lshr(bit).zext(1), result)
        x = x * x
    return result
