"""Floats modelled as real numbers, which is what the fast-math flag `reassoc` amounts to.

There is no NaN, infinity or signed zero here, and division by zero is poison. An op without the flag still
rounds: exactly on concrete values, and by an uninterpreted function in a proof.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from eggfold.engine.ir.floats import FloatFormat, Number, RoundingMode
from eggfold.engine.semantics import concrete
from eggfold.engine.semantics.floats import Float
from eggfold.engine.semantics.integers import Bits, Integer, get_value_domain, or_bits
from eggfold.engine.semantics.termination import Unsupported

_REAL_OPS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "fma": lambda x, y, z: x * y + z,
}
_PREDICATES: dict[str, Callable[..., Any]] = {
    "nan": lambda x: False,
    "infinite": lambda x: False,
    "zero": lambda x: x == 0,
    "lt": operator.lt,
    "eq": operator.eq,
}


def to_finite_fraction(number: Number) -> Fraction:
    if isinstance(number, float) and number - number != 0:
        raise Unsupported(f"{number} is not a real number")
    return Fraction(number)


class Real(Float):
    """A float as a real number. `bits` holds the number: a `Fraction`, or a solver term of real sort."""

    __slots__ = ("is_exact",)

    def __init__(self, format: FloatFormat, number: Any, poison: Bits = 0, is_exact: bool = False) -> None:
        super().__init__(format, number, poison)
        self.is_exact = is_exact

    def _with_number(self, number: Any, poison: Bits) -> Real:
        return Real(self.format, number, poison, self.is_exact)

    def with_exactness(self, is_exact: bool) -> Real:
        return Real(self.format, self.bits, self.poison, is_exact)

    def coerce_number(self, number: Float | float | Fraction) -> Float:
        return number if isinstance(number, Float) else self._with_number(to_finite_fraction(number), 0)

    def _collect_numbers(self, others: tuple[Float | float, ...]) -> tuple[list[Any], Bits]:
        numbers, poison = self._collect_operands(others)
        if all(isinstance(number, Fraction) for number in numbers):
            return numbers, poison
        return [get_value_domain(None).to_real_term(number) for number in numbers], poison

    def _round_result(self, format: FloatFormat, number: Any, poison: Bits) -> Real:
        if self.is_exact:
            return Real(format, number, poison, True)
        if isinstance(number, Fraction):
            return Real(
                format,
                to_finite_fraction(format.decode_bits(concrete.round_to_format(format, number))),
                poison,
            )
        return Real(format, get_value_domain(number).round_real(format, number), poison)

    def apply(self, name: str, *others: Float | float, mode: RoundingMode = "even") -> Float:
        if mode != "even" and not self.is_exact:
            raise Unsupported("a rounding mode over the real numbers")
        if name not in _REAL_OPS:
            raise Unsupported(f"{name} over the real numbers")
        if name == "div":
            divisor = self.coerce_number(others[0])
            others = (self.coerce_number(1.0).where(divisor.is_zero, divisor).poison_if(divisor.is_zero),)
        numbers, poison = self._collect_numbers(others)
        return self._round_result(self.format, _REAL_OPS[name](*numbers), poison)

    def _apply_predicate(self, name: str, *others: Float | float) -> Integer:
        numbers, poison = self._collect_numbers(others)
        result = _PREDICATES[name](*numbers)
        return Integer(
            1,
            int(result) if isinstance(result, bool) else get_value_domain(result).bool_to_bit(result),
            poison,
        )

    def __neg__(self) -> Float:
        return self._with_number(-self.bits, self.poison)

    def __abs__(self) -> Float:
        return (-self).where(self.sign, self)

    @property
    def sign(self) -> Integer:
        return self < 0.0

    @property
    def pattern(self) -> Integer:
        raise Unsupported("the bits of a real number")

    def round_to_integral(self, mode: RoundingMode) -> Float:
        raise Unsupported("rounding a real number to an integer")

    def to_integer(self, width: int, signed: bool) -> Integer:
        raise Unsupported("rounding a real number to an integer")

    def convert_format(self, format: FloatFormat, mode: RoundingMode = "even") -> Float:
        if mode != "even" and not self.is_exact:
            raise Unsupported("directed rounding of a real number")
        return self._round_result(format, self.bits, self.poison)

    def where(self, condition: Integer, other: Float) -> Float:
        poison = Integer(1, 0, self.poison).where(condition, Integer(1, 0, other.poison)).poison
        if isinstance(condition.bits, int):
            return self._with_number(self.bits if condition.bits else other.bits, poison)
        return self._with_number(
            get_value_domain(condition.bits).select_real(condition.bits, self.bits, other.bits), poison
        )

    def propagate_poison(self, poison: Bits) -> Float:
        return self._with_number(self.bits, or_bits(self.poison, poison))

    def free_if(self, condition: Integer) -> Float:
        return self

    def __repr__(self) -> str:
        return "poison" if isinstance(self.poison, int) and self.poison else str(self.bits)
