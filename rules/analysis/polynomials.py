"""The algebra of affine expressions: sums of products of variables, quotients and remainders.

Arithmetic is exact and every divisor is positive; `index_arithmetic` relates it to 64-bit indices. Whatever
cannot be represented (a divisor known not to be positive, a huge expansion) raises an `ArithmeticError`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import gcd, inf, prod
from typing import Literal, NamedTuple

from eggfold.engine import AffineOperator

INDEX_MODULUS = 1 << 64

MAX_PRODUCT_TERMS = 64
"""Expanding products of sums is exponential in the depth of the expression."""


class Range(NamedTuple):
    """Inclusive bounds on an integer, and a known divisor of it."""

    low: float = -inf
    high: float = inf
    multiple: int = 1


UNKNOWN_RANGE = Range()


class Atom(NamedTuple):
    """The variable with index `position`, or an operation on `operands` that does not simplify.

    `wrap` is its single operand reduced to a signed index. `wrapping_ceildiv` is the lowered `ceildiv` of a
    dividend that may be the minimum index, whose negation wraps.
    """

    operands: tuple[Polynomial, ...]
    position: int = 0
    kind: AffineOperator | Literal["wrap", "wrapping_ceildiv"] = "+"
    range: Range = UNKNOWN_RANGE

    def iter_variables(self) -> Iterator[int]:
        if not self.operands:
            yield self.position
        for operand in self.operands:
            yield from operand.iter_variables()


Monomial = tuple[Atom, ...]


@dataclass(frozen=True, order=True)
class Polynomial:
    """Terms are sorted and have nonzero coefficients, so equal sums are `==`."""

    terms: tuple[tuple[Monomial, int], ...] = ()
    offset: int = 0

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.terms, self.offset))

    @staticmethod
    def from_value(value: Polynomial | Atom | int) -> Polynomial:
        if isinstance(value, Atom):
            return Polynomial((((value,), 1),))
        return value if isinstance(value, Polynomial) else Polynomial((), int(value))

    @staticmethod
    def make_variable(position: int, value_range: Range = UNKNOWN_RANGE) -> Polynomial:
        return Polynomial.from_value(
            int(value_range.low)
            if value_range.low == value_range.high
            else Atom((), position, "+", value_range)
        )

    @staticmethod
    def from_terms(terms: Iterable[tuple[Monomial, int]], offset: int = 0) -> Polynomial:
        total: dict[Monomial, int] = {}
        for monomial, factor in terms:
            total[monomial] = total.get(monomial, 0) + factor
        offset += total.pop((), 0)
        return Polynomial(tuple(sorted(term for term in total.items() if term[1])), offset)

    @property
    def constant(self) -> int | None:
        return None if self.terms else self.offset

    @property
    def atom(self) -> Atom | None:
        """The single atom that this polynomial equals, if there is one."""
        is_single_atom = (
            len(self.terms) == 1 and not self.offset and self.terms[0][1] == len(self.terms[0][0]) == 1
        )
        return self.terms[0][0][0] if is_single_atom else None

    @cached_property
    def size(self) -> int:
        """The number of occurrences of variables and divisions."""
        return sum(
            (atom.kind != "wrap") + sum(operand.size for operand in atom.operands)
            for atom in self.iter_atoms()
        )

    @cached_property
    def range(self) -> Range:
        low: float = self.offset
        high, multiple = low, abs(self.offset)
        for monomial, factor in self.terms:
            value_range = monomial[0].range if len(monomial) == 1 else UNKNOWN_RANGE
            term_low, term_high = sorted((value_range.low * factor, value_range.high * factor))
            low, high = low + term_low, high + term_high
            multiple = gcd(multiple, factor * prod(atom.range.multiple for atom in monomial))
        return Range(low, high, multiple)

    def iter_atoms(self) -> Iterator[Atom]:
        return (atom for monomial, _ in self.terms for atom in monomial)

    def iter_variables(self) -> Iterator[int]:
        return (position for atom in self.iter_atoms() for position in atom.iter_variables())

    def renumber_variables(self, new_indices: Mapping[int, int]) -> Polynomial:
        def renumber_atom(atom: Atom) -> Atom:
            if atom.operands:
                return atom._replace(
                    operands=tuple(operand.renumber_variables(new_indices) for operand in atom.operands)
                )
            return atom._replace(position=new_indices[atom.position])

        return Polynomial.from_terms(
            ((tuple(sorted(map(renumber_atom, m))), k) for m, k in self.terms), self.offset
        )

    def __add__(self, other: Polynomial | int) -> Polynomial:
        other = Polynomial.from_value(other)
        return Polynomial.from_terms(self.terms + other.terms, self.offset + other.offset)

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + other * -1

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        other = Polynomial.from_value(other)
        if other.terms and len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise OverflowError("the product has too many terms")
        lefts, rights = ([*operand.terms, ((), operand.offset)] for operand in (self, other))
        return Polynomial.from_terms(
            (tuple(sorted(m + n)), j * k) for m, j in lefts for n, k in rights if j and k
        )

    def __floordiv__(self, other: Polynomial | int) -> Polynomial:
        return divide_exactly("floordiv", self, Polynomial.from_value(other))

    def __mod__(self, other: Polynomial | int) -> Polynomial:
        return divide_exactly("mod", self, Polynomial.from_value(other))

    def ceildiv(self, other: Polynomial | int) -> Polynomial:
        return divide_exactly("ceildiv", self, Polynomial.from_value(other))

    def split_by_divisor(self, divisor: Polynomial | int) -> tuple[Polynomial, Polynomial]:
        """Return `q` and `r` with `self = q * divisor + r`; `r` has the terms that do not divide evenly."""
        divisor = Polynomial.from_value(divisor)
        if len(divisor.terms) + bool(divisor.offset) != 1:
            return (ONE, ZERO) if self == divisor != ZERO else (ZERO, self)
        atoms, scale = divisor.terms[0] if divisor.terms else ((), divisor.offset)
        quotient, remainder = [], []
        for monomial, factor in (*self.terms, ((), self.offset)):
            remaining_atoms = list(monomial)
            for atom in atoms:
                if atom in remaining_atoms:
                    remaining_atoms.remove(atom)
            if factor % scale == 0 and len(remaining_atoms) + len(atoms) == len(monomial):
                quotient.append((tuple(remaining_atoms), factor // scale))
            else:
                remainder.append((monomial, factor))
        return Polynomial.from_terms(quotient), Polynomial.from_terms(remainder)

    def recombine_divisions(self) -> Polynomial:
        """Apply `x = (x floordiv c) * c + x mod c`, in either direction, wherever it shortens the sum."""
        return (
            _recombine_divisions(self)
            if any(atom.kind in ("floordiv", "mod") for atom in self.iter_atoms())
            else self
        )


ZERO, ONE = Polynomial(), Polynomial((), 1)


@lru_cache(4096)  # each composition evaluates the subexpressions of both maps again
def _recombine_divisions(total: Polynomial) -> Polynomial:
    shortest = total
    for atom in total.iter_atoms():
        if atom.kind in ("floordiv", "mod"):
            dividend, divisor = atom.operands
            rounded = dividend // divisor * divisor
            zero = rounded + dividend % divisor - dividend
            multiplier, _ = total.split_by_divisor(
                rounded if atom.kind == "floordiv" else Polynomial.from_value(atom)
            )
            shortest = min(shortest, total - zero * multiplier, key=lambda candidate: candidate.size)
    return total if shortest is total else shortest.recombine_divisions()


@lru_cache(4096)  # each level of nested divisions divides the one below it several times
def divide_exactly(kind: AffineOperator, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
    if divisor.range.high <= 0:
        raise (ZeroDivisionError if divisor == ZERO else ArithmeticError)("a divisor must be positive")
    quotient, remainder = dividend.recombine_divisions().split_by_divisor(divisor)
    if remainder == ZERO:
        part = ZERO
    elif not divisor.terms:
        part = _divide_by_constant(kind, remainder, divisor.offset)
    elif (
        (inner := remainder.atom)
        and inner.kind == "mod"
        and inner.operands[1] == divisor
        and kind != "ceildiv"
    ):
        part = remainder if kind == "mod" else ZERO
    else:
        part = Polynomial.from_value(
            Atom((remainder, divisor), 0, kind, Range(0) if kind == "mod" else UNKNOWN_RANGE)
        )
    return part if kind == "mod" else quotient + part


def _divide_by_constant(kind: AffineOperator, x: Polynomial, c: int) -> Polynomial:
    """Apply the division `kind` to `x` and `c`. No term of `x` has a coefficient that `c` divides."""
    low, high, multiple = x.range
    round_up = c - 1 if kind == "ceildiv" else 0
    first, last = (limit if abs(limit) == inf else (limit + round_up) // c for limit in (low, high))
    if first == last:
        return x - int(first) * c if kind == "mod" else Polynomial.from_value(int(first))
    if kind == "mod":
        if (reduced := _reduce_modulo(x, c)) != x:
            return reduced % c
        if multiple % c == 0:
            return ZERO
    # With x = g * q + r for a factor g of c, an r that stays between two multiples of g is a constant carry.
    for g in sorted({gcd(factor, c) for _, factor in x.terms} - {1}, reverse=True):
        q, r = x.split_by_divisor(g)
        carry = divide_exactly("ceildiv" if round_up else "floordiv", r, Polynomial.from_value(g))
        if not carry.terms:
            part = divide_exactly(kind, q + carry, Polynomial.from_value(c // g))
            return part * g + r - carry * g if kind == "mod" else part
    inner = x.atom
    if inner and inner.kind == kind != "mod" and not inner.operands[1].terms:
        return divide_exactly(kind, inner.operands[0], inner.operands[1] * c)
    value_range = Range(0, c - gcd(multiple, c), gcd(multiple, c)) if kind == "mod" else Range(first, last)
    return Polynomial.from_value(Atom((x, Polynomial.from_value(c)), 0, kind, value_range))


def _reduce_modulo(x: Polynomial, c: int) -> Polynomial:
    """Return `x` reduced modulo `c`: without multiples of `c`, and without a `mod` by a multiple of `c`."""
    total = Polynomial.from_value(x.offset if abs(x.offset) < c else x.offset % c)
    for monomial, factor in x.terms:
        term, (atom, *others) = Polynomial(((monomial, factor),)), monomial
        if atom.kind == "mod" and not others and (atom.operands[1] * factor).split_by_divisor(c)[1] == ZERO:
            total += atom.operands[0] * factor
        elif atom.kind == "wrap" and term.atom and INDEX_MODULUS % c == 0:
            total += atom.operands[0]
        elif term.range.multiple % c:
            total += term
    return total
