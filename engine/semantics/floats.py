"""Float and complex elements."""

from fractions import Fraction
from typing import Any

from eggfold.engine.ir.floats import FloatFormat, RoundingMode
from eggfold.engine.semantics import concrete
from eggfold.engine.semantics.integers import Bits, Integer, get_value_domain, or_bits, select_bits
from eggfold.engine.semantics.termination import Unsupported


class Float:
    """Arithmetic rounds to nearest and propagates poison. Comparisons are false on a NaN.

    If `free` is set, a NaN represents any NaN, and a zero represents both zeros.
    """

    __slots__ = ("bits", "format", "free", "poison")

    def __init__(self, format: FloatFormat, bits: Bits, poison: Bits = 0, free: Bits = 0) -> None:
        self.format, self.bits, self.poison, self.free = format, bits, poison, free

    def coerce_number(self, number: Float | float | Fraction) -> Float:
        """Return `number` as a `Float`. A Python number is rounded to the format of `self`."""
        return (
            number
            if isinstance(number, Float)
            else Float(self.format, concrete.round_to_format(self.format, number))
        )

    def _collect_operands(self, others: tuple[Float | float, ...]) -> tuple[list[Bits], Bits]:
        patterns, poison = [self.bits], self.poison
        for other in map(self.coerce_number, others):
            patterns.append(other.bits)
            poison = or_bits(poison, other.poison)
        return patterns, poison

    @staticmethod
    def from_arithmetic(format: FloatFormat, bits: Bits, poison: Bits) -> Float:
        """Return the result of an arithmetic op, which represents any NaN if `bits` is a NaN."""
        return Float(
            format, bits, poison, get_value_domain(bits).apply_float_predicate("nan", format, [bits])
        )

    def apply(self, name: str, *others: Float | float, mode: RoundingMode = "even") -> Float:
        """Return the correctly rounded value of the libm function `name`, such as "sqrt", "fma" or "pow"."""
        patterns, poison = self._collect_operands(others)
        bits = get_value_domain(*patterns).apply_float_op(name, self.format, patterns, mode)
        return Float.from_arithmetic(self.format, bits, poison)

    def _apply_predicate(self, name: str, *others: Float | float) -> Integer:
        patterns, poison = self._collect_operands(others)
        return Integer(
            1, get_value_domain(*patterns).apply_float_predicate(name, self.format, patterns), poison
        )

    def __add__(self, other: Float | float) -> Float:
        return self.apply("add", other)

    def __sub__(self, other: Float | float) -> Float:
        return self.apply("sub", other)

    def __mul__(self, other: Float | float) -> Float:
        return self.apply("mul", other)

    def __truediv__(self, other: Float | float) -> Float:
        return self.apply("div", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> Float:
        return self.coerce_number(other) - self

    def __rtruediv__(self, other: float) -> Float:
        return self.coerce_number(other) / self

    def __neg__(self) -> Float:
        return self.with_sign(~self.sign)

    def __abs__(self) -> Float:
        cleared = self.with_sign(Integer(1, 0))
        return Float(self.format, cleared.bits, self.poison, (Integer(1, self.free) & self.is_nan).bits)

    @property
    def pattern(self) -> Integer:
        return Integer(self.format.width, self.bits, self.poison)

    @property
    def sign(self) -> Integer:
        return (self.pattern & self.format.sign_mask).ne(0)

    def with_sign(self, negative: Integer) -> Float:
        if not self.format.is_signed:
            raise Unsupported(f"{self.format.name} has no sign")
        magnitude = self.pattern & ~self.format.sign_mask
        signed = (magnitude | self.format.sign_mask).where(negative, magnitude)
        if self.format.nan_encoding == "negative zero":
            signed = self.pattern.where(magnitude.eq(0), signed)
        return Float(self.format, signed.bits, signed.poison, self.free)

    def __lt__(self, other: Float | float) -> Integer:
        return self._apply_predicate("lt", other)

    def __gt__(self, other: Float | float) -> Integer:
        return self.coerce_number(other) < self

    def __le__(self, other: Float | float) -> Integer:
        return (self < other) | self.eq(other)

    def __ge__(self, other: Float | float) -> Integer:
        return (self > other) | self.eq(other)

    def eq(self, other: Float | float) -> Integer:
        return self._apply_predicate("eq", other)

    def __eq__(self, other: object) -> bool:
        raise TypeError("compare elements with x.eq(y)")

    @property
    def is_nan(self) -> Integer:
        return self._apply_predicate("nan")

    @property
    def is_infinite(self) -> Integer:
        return self._apply_predicate("infinite")

    @property
    def is_zero(self) -> Integer:
        return self._apply_predicate("zero")

    def round_to_integral(self, mode: RoundingMode) -> Float:
        return Float.from_arithmetic(
            self.format,
            get_value_domain(self.bits).round_to_integral(self.format, self.bits, mode),
            self.poison,
        )

    def convert_format(self, format: FloatFormat, mode: RoundingMode = "even") -> Float:
        return Float.from_arithmetic(
            format,
            get_value_domain(self.bits).convert_float(self.format, format, self.bits, mode),
            self.poison,
        )

    @staticmethod
    def from_integer(x: Integer, format: FloatFormat, signed: bool) -> Float:
        return Float(format, get_value_domain(x.bits).from_integer(format, x.bits, x.width, signed), x.poison)

    def to_integer(self, width: int, signed: bool) -> Integer:
        """Round towards zero. The result is poison if it does not fit in `width` bits."""
        bits, overflows = get_value_domain(self.bits).to_integer(self.format, self.bits, width, signed)
        return Integer(width, bits, or_bits(self.poison, overflows))

    def where(self, condition: Integer, other: Float) -> Float:
        selected = self.pattern.where(condition, other.pattern)
        return Float(
            self.format, selected.bits, selected.poison, select_bits(condition.bits, 1, self.free, other.free)
        )

    def poison_if(self, condition: Integer) -> Float:
        return self.propagate_poison(or_bits(condition.bits, condition.poison))

    def propagate_poison(self, poison: Bits) -> Float:
        return Float(self.format, self.bits, or_bits(self.poison, poison), self.free)

    def free_if(self, condition: Integer) -> Float:
        return Float(self.format, self.bits, self.poison, or_bits(self.free, condition.bits))

    def __repr__(self) -> str:
        if not self.pattern.is_known or self.poison:
            return repr(self.pattern)
        number = self.format.decode_bits(self.bits)
        if number != number:
            return "nan" if self.free else f"nan(0x{self.bits:X})"
        is_double = self.format.width <= 64 or isinstance(number, float)
        return repr(float(number)) if is_double else f"0x{self.bits:X}"


class Complex:
    """A complex number. It is poison as a whole if `re` or `im` is poison."""

    __slots__ = ("im", "poison", "re")

    def __init__(self, re: Float, im: Float) -> None:
        self.poison = or_bits(re.poison, im.poison)
        self.re, self.im = re.propagate_poison(self.poison), im.propagate_poison(self.poison)

    def __add__(self, other: Complex) -> Complex:
        return Complex(self.re + other.re, self.im + other.im)

    def __sub__(self, other: Complex) -> Complex:
        return Complex(self.re - other.re, self.im - other.im)

    def __mul__(self, other: Complex) -> Complex:
        return Complex(self.re * other.re - self.im * other.im, self.im * other.re + self.re * other.im)

    def __neg__(self) -> Complex:
        return Complex(-self.re, -self.im)

    def apply(self, name: str, *others: Complex) -> Complex:
        """Apply the function `name` to finite operands, rounding each component correctly.

        A zero component of the result may have either sign.
        """
        format = self.re.format
        parts = [part for z in (self, *others) for part in (z.re, z.im)]
        if get_value_domain(*(part.bits for part in parts)) is not concrete:
            raise Unsupported(f"the solver has no theory of the complex {name}")
        # Imported on first use, because mpmath is slow to load.
        from eggfold.engine.semantics.transcendental import evaluate_complex

        numbers = evaluate_complex(
            name, [format.decode_bits(part.bits) for part in parts], format.fraction_bits
        )
        poison: Any = self.re._collect_operands(tuple(parts))[1]
        re, im = (
            part.free_if(part.is_zero).propagate_poison(poison)
            for part in map(self.re.coerce_number, numbers)
        )
        return Complex(re, im)

    def where(self, condition: Integer, other: Complex) -> Complex:
        return Complex(self.re.where(condition, other.re), self.im.where(condition, other.im))

    def poison_if(self, condition: Integer) -> Complex:
        return Complex(self.re.poison_if(condition), self.im)

    def propagate_poison(self, poison: Bits) -> Complex:
        return Complex(self.re.propagate_poison(poison), self.im)

    def __repr__(self) -> str:
        return f"({self.re}, {self.im})"
