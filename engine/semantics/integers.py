"""Integer elements. A boolean is an integer of one bit."""

from typing import Any

from eggfold.engine.ir.constants import to_signed
from eggfold.engine.semantics import concrete
from eggfold.engine.semantics.termination import Unsupported

type Bits = Any
"""An unsigned Python int, or a solver term."""


def get_value_domain(*patterns: Bits) -> Any:
    """Return the module, `concrete` or `symbolic`, whose primitives handle `patterns`.

    Concrete patterns stay concrete, even in a proof.
    """
    for bits in patterns:
        if not isinstance(bits, int):
            # Imported on first use, because z3 is slow to load.
            from eggfold.engine.semantics import symbolic

            return symbolic
    return concrete


def select_bits(condition: Bits, width: int, a: Bits, b: Bits) -> Bits:
    if isinstance(condition, int):
        return a if condition else b
    return a if a is b else get_value_domain(condition).select_bits(condition, width, a, b)


def or_bits(a: Bits, b: Bits) -> Bits:
    """Return the disjunction of the one-bit patterns `a` and `b`, simplified if either is concrete."""
    if isinstance(a, int):
        return a or b
    return b or a if isinstance(b, int) else a | b


class Integer:
    """Arithmetic wraps and propagates poison. `<`, `>>`, `min` and `max` are signed; use `eq` for `==`."""

    __slots__ = ("bits", "poison", "width")

    def __init__(self, width: int, bits: Bits, poison: Bits = 0) -> None:
        self.width, self.bits, self.poison = width, bits, poison

    @staticmethod
    def from_int(number: int, width: int) -> Integer:
        return Integer(width, number & (1 << width) - 1)

    def coerce_number(self, number: Integer | int) -> Integer:
        """Return `number` as an `Integer`. A Python int gets the width of `self`."""
        return Integer.from_int(number, self.width) if isinstance(number, int) else number

    def _apply_binary_op(self, name: str, other: Integer | int, width: int = 0) -> Integer:
        other = self.coerce_number(other)
        if other.width != self.width:
            raise TypeError(f"{name} of an i{self.width} and an i{other.width}")
        bits = get_value_domain(self.bits, other.bits).apply_integer_op(
            name, self.width, self.bits, other.bits
        )
        return Integer(width or self.width, bits, or_bits(self.poison, other.poison))

    def __add__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("add", other)

    def __sub__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("sub", other)

    def __rsub__(self, other: int) -> Integer:
        return self.coerce_number(other) - self

    def __mul__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("mul", other)

    def __and__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("and", other)

    def __or__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("or", other)

    def __xor__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("xor", other)

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__

    def __lshift__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("shl", other)

    def __rshift__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("ashr", other)

    def lshr(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("lshr", other)

    def __neg__(self) -> Integer:
        return 0 - self

    def __invert__(self) -> Integer:
        return self ^ -1

    def __abs__(self) -> Integer:
        return (-self).where(self < 0, self)

    def udiv(self, other: Integer | int) -> Integer:
        """Divide as unsigned. No division checks its divisor: the semantics must, with `op.require`."""
        return self._apply_binary_op("udiv", other)

    def urem(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("urem", other)

    def sdiv(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("sdiv", other)

    def srem(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("srem", other)

    def _compute_rounding_adjustment(self, other: Integer | int, negative: bool) -> Integer:
        """Return 1 if `self / other` is inexact and has the sign that `negative` selects, else 0."""
        signs_differ = (self ^ other) < 0
        return (self.srem(other).ne(0) & (signs_differ if negative else ~signs_differ)).zext(self.width)

    def __floordiv__(self, other: Integer | int) -> Integer:
        return self.sdiv(other) - self._compute_rounding_adjustment(other, negative=True)

    def ceildiv(self, other: Integer | int) -> Integer:
        return self.sdiv(other) + self._compute_rounding_adjustment(other, negative=False)

    def __mod__(self, other: Integer | int) -> Integer:
        return self.srem(other) + self.coerce_number(other).where(
            self._compute_rounding_adjustment(other, True).ne(0), self.coerce_number(0)
        )

    def eq(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("eq", other, 1)

    def ne(self, other: Integer | int) -> Integer:
        return ~self.eq(other)

    def ult(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("ult", other, 1)

    def __lt__(self, other: Integer | int) -> Integer:
        return self._apply_binary_op("slt", other, 1)

    def __gt__(self, other: Integer | int) -> Integer:
        return self.coerce_number(other) < self

    def __le__(self, other: Integer | int) -> Integer:
        return ~(self > other)

    def __ge__(self, other: Integer | int) -> Integer:
        return ~(self < other)

    def __eq__(self, other: object) -> bool:
        raise TypeError("compare elements with x.eq(y)")

    def __bool__(self) -> bool:
        raise TypeError("an element may be symbolic: write select(condition, a, b) or op.decide(condition)")

    def min(self, other: Integer | int) -> Integer:
        return self.where(self < other, self.coerce_number(other))

    def max(self, other: Integer | int) -> Integer:
        return self.where(self > other, self.coerce_number(other))

    def sext(self, width: int) -> Integer:
        """Sign-extend or truncate to `width` bits."""
        return Integer(
            width, get_value_domain(self.bits).resize_bits(self.bits, self.width, width, True), self.poison
        )

    def zext(self, width: int) -> Integer:
        """Zero-extend or truncate to `width` bits."""
        return Integer(
            width, get_value_domain(self.bits).resize_bits(self.bits, self.width, width, False), self.poison
        )

    def where(self, condition: Integer, other: Integer) -> Integer:
        """Return `self` if `condition` holds, else `other`. Poison in the unselected one is ignored."""
        poison = or_bits(condition.poison, select_bits(condition.bits, 1, self.poison, other.poison))
        return Integer(self.width, select_bits(condition.bits, self.width, self.bits, other.bits), poison)

    def poison_if(self, condition: Integer) -> Integer:
        return self.propagate_poison(or_bits(condition.bits, condition.poison))

    def propagate_poison(self, poison: Bits) -> Integer:
        return Integer(self.width, self.bits, or_bits(self.poison, poison))

    @property
    def is_known(self) -> bool:
        return isinstance(self.bits, int) and isinstance(self.poison, int)

    @property
    def signed(self) -> int:
        if not isinstance(self.bits, int):
            raise Unsupported("a value that must be concrete, but depends on the inputs")
        return to_signed(self.bits, self.width)

    def __repr__(self) -> str:
        if not self.is_known:
            return "?"
        return "poison" if self.poison else str(self.bits if self.width == 1 else self.signed)


FALSE, TRUE = Integer(1, 0), Integer(1, 1)


def and_conditions(conditions: Any) -> Integer:
    result = TRUE
    for condition in conditions:
        result = condition if result is TRUE else result & condition
    return result
