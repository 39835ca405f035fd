"""The primitive operations of `concrete`, on z3 terms. An operand may still be a concrete bit pattern."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import z3

from eggfold.engine.ir.floats import FloatFormat, RoundingMode
from eggfold.engine.semantics.termination import Unsupported

_INTEGER_OPS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": z3.LShR,
    "ashr": operator.rshift,
    "udiv": z3.UDiv,
    "urem": z3.URem,
    "sdiv": operator.truediv,
    "srem": z3.SRem,
    "eq": lambda a, b: bool_to_bit(a == b),
    "ult": lambda a, b: bool_to_bit(z3.ULT(a, b)),
    "slt": lambda a, b: bool_to_bit(a < b),
}
_FLOAT_OPS = {
    "add": z3.fpAdd,
    "sub": z3.fpSub,
    "mul": z3.fpMul,
    "div": z3.fpDiv,
    "sqrt": z3.fpSqrt,
    "fma": z3.fpFMA,
}
_PREDICATES = {"nan": z3.fpIsNaN, "infinite": z3.fpIsInf, "zero": z3.fpIsZero, "lt": z3.fpLT, "eq": z3.fpEQ}
_ROUNDING_MODES = {"even": z3.RNE, "down": z3.RTN, "up": z3.RTP, "zero": z3.RTZ, "away": z3.RNA}

MAX_FACTORS = 1 << 16
"""z3 flattens nested products, which proofs by associativity need. But a value that is squared forty times
has 2^40 factors, so flattening is disabled once a term exceeds this factor count."""

_FLATTEN_PARAMETER = "rewriter.flat"


@contextmanager
def limit_flattening() -> Iterator[None]:
    """Restore z3's flattening parameter on exit. Terms must be built and solved inside this context."""
    previous = z3.get_param(_FLATTEN_PARAMETER)
    try:
        yield
    finally:
        z3.set_param(_FLATTEN_PARAMETER, previous)


def _record_factor_count(result: Any, operands: Sequence[Any], combine: Callable[[Any], int] = max) -> Any:
    """Record in `result.factors` how many factors `result` could flatten into, and return `result`."""
    result.factors = combine([getattr(operand, "factors", 1) for operand in operands])
    if result.factors > MAX_FACTORS:
        result.factors = MAX_FACTORS
        z3.set_param(_FLATTEN_PARAMETER, False)
    return result


def to_bitvector_term(bits: Any, width: int) -> Any:
    return z3.BitVecVal(bits, width) if isinstance(bits, int) else bits


def bool_to_bit(condition: Any) -> Any:
    return z3.If(condition, to_bitvector_term(1, 1), to_bitvector_term(0, 1))


def select_bits(condition: Any, width: int, a: Any, b: Any) -> Any:
    return _record_factor_count(
        z3.If(condition == 1, to_bitvector_term(a, width), to_bitvector_term(b, width)), (a, b)
    )


def apply_integer_op(name: str, width: int, a: Any, b: Any) -> Any:
    return _record_factor_count(
        _INTEGER_OPS[name](to_bitvector_term(a, width), to_bitvector_term(b, width)),
        (a, b),
        sum if name == "mul" else max,
    )


def resize_bits(bits: Any, width: int, new_width: int, signed: bool) -> Any:
    if new_width <= width:
        return _record_factor_count(z3.Extract(new_width - 1, 0, bits), [bits])
    return _record_factor_count((z3.SignExt if signed else z3.ZeroExt)(new_width - width, bits), [bits])


def _get_float_sort(format: FloatFormat) -> Any:
    if not format.is_ieee or format.has_explicit_leading_bit:
        raise Unsupported(f"the solver has no theory of {format.name}")
    return z3.FPSort(format.exponent_bits, format.fraction_bits + 1)


def _to_float_term(format: FloatFormat, bits: Any) -> Any:
    bits = to_bitvector_term(bits, format.width)
    # Cancelling `_to_ieee_bits` keeps a chain of arithmetic inside the solver's float theory.
    if z3.is_app_of(bits, z3.Z3_OP_ITE) and z3.is_app_of(bits.arg(2), z3.Z3_OP_FPA_TO_IEEE_BV):
        number = bits.arg(2).arg(0)
        if number.sort() == _get_float_sort(format):
            return number
    return z3.fpBVToFP(bits, _get_float_sort(format))


def _to_ieee_bits(format: FloatFormat, number: Any) -> Any:
    return z3.If(z3.fpIsNaN(number), to_bitvector_term(format.nan, format.width), z3.fpToIEEEBV(number))


def apply_float_op(
    name: str, format: FloatFormat, operands: Sequence[Any], mode: RoundingMode = "even"
) -> Any:
    """Apply the operation `name`. One that z3 lacks is uninterpreted, so a proof holds for any definition."""
    numbers = [_to_float_term(format, bits) for bits in operands]
    if name in ("add", "mul", "fma"):
        # Sort the operands: the solver takes minutes to derive that these operations commute.
        numbers[:2] = sorted(numbers[:2], key=lambda number: number.get_id())
    if name in _FLOAT_OPS:
        return _to_ieee_bits(format, _FLOAT_OPS[name](_ROUNDING_MODES[mode](), *numbers))
    function = z3.Function(f"{name}.{format.name}.{mode}", *[_get_float_sort(format)] * (len(numbers) + 1))
    return _to_ieee_bits(format, function(*numbers))


def round_to_integral(format: FloatFormat, bits: Any, mode: RoundingMode) -> Any:
    return _to_ieee_bits(format, z3.fpRoundToIntegral(_ROUNDING_MODES[mode](), _to_float_term(format, bits)))


def apply_float_predicate(name: str, format: FloatFormat, operands: Sequence[Any]) -> Any:
    return bool_to_bit(_PREDICATES[name](*(_to_float_term(format, bits) for bits in operands)))


def convert_float(source: FloatFormat, target: FloatFormat, bits: Any, mode: RoundingMode) -> Any:
    return _to_ieee_bits(
        target, z3.fpFPToFP(_ROUNDING_MODES[mode](), _to_float_term(source, bits), _get_float_sort(target))
    )


def from_integer(format: FloatFormat, bits: Any, width: int, signed: bool) -> Any:
    return _to_ieee_bits(
        format, (z3.fpSignedToFP if signed else z3.fpUnsignedToFP)(z3.RNE(), bits, _get_float_sort(format))
    )


def to_integer(format: FloatFormat, bits: Any, width: int, signed: bool) -> tuple[Any, Any]:
    truncated = z3.fpRoundToIntegral(z3.RTZ(), _to_float_term(format, bits))
    minimum = -(1 << width - 1) if signed else 0
    low, high = (
        _to_float_term(format, format.round_to_bits(bound)) for bound in (minimum, minimum + (1 << width))
    )
    fits = z3.And(z3.Not(z3.fpIsInf(truncated)), z3.fpGEQ(truncated, low), z3.fpLT(truncated, high))
    converted = (z3.fpToSBV if signed else z3.fpToUBV)(z3.RTZ(), truncated, z3.BitVecSort(width))
    return z3.If(fits, converted, to_bitvector_term(0, width)), bool_to_bit(z3.Not(fits))


def to_real_term(number: Any) -> Any:
    return number if z3.is_expr(number) else z3.RealVal(str(number))


def round_real(format: FloatFormat, number: Any) -> Any:
    return z3.Function(f"round.{format.name}", z3.RealSort(), z3.RealSort())(number)


def select_real(condition: Any, a: Any, b: Any) -> Any:
    return z3.If(condition == 1, to_real_term(a), to_real_term(b))
