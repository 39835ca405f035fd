"""The bit layouts of MLIR's float types, and rounding into them.

gfloat 0.5 and ml_dtypes 0.7 cannot replace this module: both compute through an f64, so they cannot
represent f80 or f128, and they round a rational twice (1 + 2**-8 + 2**-80 becomes the bf16 0x3F80, not
0x3F81). gfloat also discards NaN payloads and takes about 2.5 times as long to round or decode (10 and 3
microseconds, against 4 and 1); ml_dtypes is 3 to 4 times faster, but has no tf32 and no rounding modes.
The tests use gfloat as an oracle for the formats of up to 64 bits.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from eggfold.engine.ir.types import Type

type Number = Fraction | float
"""The result of `decode_float`: a float for NaN, an infinity or a signed zero, and otherwise a Fraction."""

RoundingMode = Literal["even", "down", "up", "zero", "away"]
"""To nearest with ties to even, in one of three directions, or to nearest with ties away from zero."""


@dataclass(frozen=True, eq=False)
class FloatFormat:
    name: str
    exponent_bits: int
    fraction_bits: int
    bias: int
    nan_encoding: Literal["ieee", "all ones", "negative zero", "none"] = "ieee"
    """Which patterns are NaN. Only "ieee" formats have infinities."""
    has_explicit_leading_bit: bool = False
    """The leading bit of the significand is stored."""
    is_signed: bool = True
    """The only unsigned format represents powers of two, and has neither zero nor subnormals."""

    @cached_property
    def width(self) -> int:
        return self.is_signed + self.exponent_bits + self.has_explicit_leading_bit + self.fraction_bits

    @cached_property
    def sign_mask(self) -> int:
        return self.is_signed << (self.width - 1)

    @cached_property
    def min_exponent(self) -> int:
        """The smallest exponent of a normal number."""
        return self.is_signed - self.bias

    @cached_property
    def max_finite_bits(self) -> int:
        """The bits of the largest finite number."""
        reserved = {"ieee": 1 << self.fraction_bits, "all ones": 1}.get(self.nan_encoding, 0)
        return self._insert_leading_bit((1 << self.exponent_bits + self.fraction_bits) - 1 - reserved)

    @cached_property
    def infinity(self) -> int | None:
        return (
            self._insert_leading_bit((1 << self.exponent_bits) - 1 << self.fraction_bits)
            if self.is_ieee
            else None
        )

    @cached_property
    def nan(self) -> int | None:
        """The bits of the canonical quiet NaN."""
        if self.infinity is not None:
            return self.infinity | 1 << (self.fraction_bits - 1)
        return {"all ones": self.max_finite_bits + 1, "negative zero": self.sign_mask}.get(self.nan_encoding)

    @property
    def is_ieee(self) -> bool:
        return self.nan_encoding == "ieee"

    def _insert_leading_bit(self, magnitude: int) -> int:
        if not self.has_explicit_leading_bit:
            return magnitude
        exponent, fraction = divmod(magnitude, 1 << self.fraction_bits)
        return (exponent << 1 | (exponent > 0)) << self.fraction_bits | fraction

    def decode_bits(self, bits: int) -> Number:
        sign, magnitude = -1 if bits & self.sign_mask else 1, bits & ~self.sign_mask
        if magnitude > self.max_finite_bits or bits == self.nan:
            return sign * math.inf if magnitude == self.infinity else math.nan
        exponent, significand = divmod(magnitude, 1 << self.fraction_bits + self.has_explicit_leading_bit)
        if self.has_explicit_leading_bit:
            if exponent and not significand >> self.fraction_bits:
                return math.nan
        elif exponent or not self.is_signed:
            significand |= 1 << self.fraction_bits
        if not significand:
            return sign * 0.0
        scale = max(exponent - self.bias, self.min_exponent) - self.fraction_bits
        return Fraction(sign * significand << max(scale, 0), 1 << max(-scale, 0))

    def round_to_bits(self, number: Number | int, mode: RoundingMode = "even") -> int | None:
        """Return the bits of `number` rounded by `mode`.

        Return None if the result needs a NaN, an infinity, a sign or a zero that the format lacks.
        """
        if number != number:
            return self.nan
        is_negative = number < 0 or (number == 0 and math.copysign(1, number) < 0)
        if not self.is_signed and number <= 0:
            return None
        magnitude = self.infinity if abs(number) == math.inf else self._round_magnitude(number, mode)
        if magnitude is None or (magnitude == 0 and self.nan_encoding == "negative zero"):
            return magnitude
        return magnitude | self.sign_mask * is_negative

    def _round_magnitude(self, number: Number | int, mode: RoundingMode) -> int | None:
        numerator, denominator = number.as_integer_ratio()
        numerator = abs(numerator)
        if not numerator:
            return 0
        exponent = numerator.bit_length() - denominator.bit_length()
        exponent -= numerator << max(-exponent, 0) < denominator << max(exponent, 0)
        exponent = max(exponent, self.min_exponent)
        scale = self.fraction_bits - exponent
        numerator, denominator = numerator << max(scale, 0), denominator << max(-scale, 0)
        significand = abs(round_ratio(-numerator if number < 0 else numerator, denominator, mode))
        # A significand that rounds up to the next power of two carries into the exponent.
        packed = ((exponent + self.bias - 1) << self.fraction_bits) + significand
        if (magnitude := self._insert_leading_bit(max(packed, 0))) <= self.max_finite_bits:
            return magnitude
        return self.max_finite_bits if mode in ("zero", "up" if number < 0 else "down") else self.infinity


def get_sign(number: Number) -> float:
    return math.copysign(1, number) if isinstance(number, float) else 1.0 if number > 0 else -1.0


def to_proxy_float(number: Number) -> float:
    """Return a float that behaves like `number` in an operation with a zero, an infinity or a NaN."""
    return number if isinstance(number, float) else get_sign(number)


def round_ratio(numerator: int, denominator: int, mode: RoundingMode) -> int:
    """Return `numerator / denominator` rounded to an integer by `mode`. `denominator` must be positive."""
    floor, remainder = divmod(numerator, denominator)
    if not remainder or mode == "down":
        return floor
    if mode in ("up", "zero"):
        return floor + (mode == "up" or numerator < 0)
    if 2 * remainder == denominator:
        return floor + (floor & 1 if mode == "even" else numerator > 0)
    return floor + (2 * remainder > denominator)


FLOAT_FORMATS = {
    float_format.name: float_format
    for float_format in (
        FloatFormat("f16", 5, 10, 15),
        FloatFormat("bf16", 8, 7, 127),
        FloatFormat("tf32", 8, 10, 127),
        FloatFormat("f32", 8, 23, 127),
        FloatFormat("f64", 11, 52, 1023),
        FloatFormat("f80", 15, 63, 16383, has_explicit_leading_bit=True),
        FloatFormat("f128", 15, 112, 16383),
        FloatFormat("f8E5M2", 5, 2, 15),
        FloatFormat("f8E4M3", 4, 3, 7),
        FloatFormat("f8E3M4", 3, 4, 3),
        FloatFormat("f8E4M3FN", 4, 3, 7, "all ones"),
        FloatFormat("f8E5M2FNUZ", 5, 2, 16, "negative zero"),
        FloatFormat("f8E4M3FNUZ", 4, 3, 8, "negative zero"),
        FloatFormat("f8E4M3B11FNUZ", 4, 3, 11, "negative zero"),
        FloatFormat("f8E8M0FNU", 8, 0, 127, "all ones", is_signed=False),
        FloatFormat("f6E2M3FN", 2, 3, 1, "none"),
        FloatFormat("f6E3M2FN", 3, 2, 3, "none"),
        FloatFormat("f4E2M1FN", 2, 1, 1, "none"),
    )
}


def decode_float(bits: int, type: Type) -> Number:
    return FLOAT_FORMATS[type.name].decode_bits(bits)


def encode_float(number: Number, type: Type) -> int:
    """Return the bits of the value of `type` that is nearest to `number`, with ties to even.

    An unrepresentable `number` becomes NaN or, if `type` has no NaN, the largest finite value of that sign.
    """
    float_format = FLOAT_FORMATS[type.name]
    if (bits := float_format.round_to_bits(number)) is not None:
        return bits
    if float_format.nan is not None:
        return float_format.nan
    if number != number:
        raise ValueError(f"{type} has no NaN")
    return float_format.max_finite_bits | float_format.sign_mask * (number < 0)


def is_representable(number: Number, type: Type) -> bool:
    """Return whether `type` represents `number` exactly, including the sign of a zero. False for NaN."""
    float_format = FLOAT_FORMATS.get(type.name)
    if float_format is None or (bits := float_format.round_to_bits(number)) is None:
        return False
    decoded = float_format.decode_bits(bits)
    return decoded == number and (number != 0 or math.copysign(1, decoded) == math.copysign(1, number))
