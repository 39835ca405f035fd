"""Compile-time values, stored as bit patterns so that every width and every float is exact."""

from collections.abc import Iterable
from dataclasses import dataclass

from eggfold.engine.ir import floats
from eggfold.engine.ir.types import Type

MAX_CONSTANT_ELEMENTS = 4096
"""A dense constant with more elements is assumed to be model weights. It is preserved and never read."""


def to_signed(bits: int, width: int) -> int:
    return bits - (1 << width) if width and bits >> (width - 1) else bits


def get_element_width(type: Type) -> int:
    """Return the bit width of one element of `type`. A complex number has its real part in the low half."""
    element = type.element
    return 2 * element.inner.width if element.inner else element.width or 64


@dataclass(frozen=True)
class Constant:
    """A scalar, vector or tensor value.

    `bits` has one unsigned pattern for each element in row-major order, or a single one for a splat.
    Non-numeric types, such as `!shape.size`, define their own encoding in 64-bit patterns.
    """

    type: Type
    bits: tuple[int, ...]
    is_poison: bool = False

    def __post_init__(self) -> None:
        if self.type.is_shaped and len(self.bits) > 1 and len(set(self.bits)) == 1:
            object.__setattr__(self, "bits", self.bits[:1])

    @staticmethod
    def of(numbers: int | float | Iterable[int | float], type: Type) -> Constant:
        """Encode `numbers` as a constant of `type`. Integers wrap, and floats round to nearest."""
        values = [numbers] if isinstance(numbers, int | float) else numbers
        if type.element.kind == "float":
            return Constant(type, tuple(floats.encode_float(value, type.element) for value in values))
        mask = (1 << get_element_width(type)) - 1
        return Constant(type, tuple(int(value) & mask for value in values))

    @staticmethod
    def poison(type: Type) -> Constant:
        return Constant(type, (), is_poison=True)

    @property
    def is_splat(self) -> bool:
        """Whether the constant is a scalar, or all its elements are equal."""
        return len(self.bits) == 1

    @property
    def lanes(self) -> tuple[int, ...]:
        """The bit pattern of every element. Use only when `type.count` is known and small."""
        count = self.type.count
        return self.bits * count if self.is_splat and count is not None else self.bits

    @property
    def integers(self) -> tuple[int, ...]:
        """`lanes`, interpreted as signed integers."""
        width = get_element_width(self.type)
        return tuple(to_signed(bits, width) for bits in self.lanes)

    @property
    def unsigned(self) -> int | None:
        """The value of an integer scalar or splat, read as unsigned."""
        is_integer = self.type.element.kind not in ("float", "complex")
        return self.bits[0] if is_integer and self.is_splat else None

    @property
    def signed(self) -> int | None:
        """The value of an integer scalar or splat, read as signed: `true` is -1."""
        # Branchless: a test of the sign would double the paths that symbolic execution explores in a rule.
        bits, sign = self.unsigned, 1 << get_element_width(self.type) >> 1
        return None if bits is None else (bits ^ sign) - sign

    def equals(self, number: int | float) -> bool:
        """Return whether every element is `number`. An int matches only integers, and a float only floats."""
        element = self.type.element
        if isinstance(number, float):
            is_exact = element.kind == "float" and floats.is_representable(number, element)
            return is_exact and self.bits == (floats.encode_float(number, element),)
        return number in (self.signed, self.unsigned)
