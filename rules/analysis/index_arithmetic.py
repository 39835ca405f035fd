"""Affine expressions as `-lower-affine` computes them, in terms of exact polynomials.

A sum wraps at 64 bits, a product that overflows is poison, and a division sees the wrapped dividend. So a sum
that may wrap is one opaque atom wherever its exact value matters. The products of the source expression are
assumed to fit, and a polynomial is *expressible* if that implies that none of its own products overflows.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import gcd

from eggfold.engine import AffineOperator, Expr, to_signed
from eggfold.rules.analysis.polynomials import (
    INDEX_MODULUS,
    UNKNOWN_RANGE,
    Atom,
    Monomial,
    Polynomial,
    Range,
    divide_exactly,
)

INDEX_MIN, INDEX_MAX = -INDEX_MODULUS // 2, INDEX_MODULUS // 2 - 1

type Interval = tuple[int, int]
_INDEX_INTERVAL: Interval = INDEX_MIN, INDEX_MAX


def _intersect_interval(first: Interval, low: float, high: float) -> Interval:
    return int(max(first[0], low)), int(min(first[1], high))


def _is_index(interval: Interval) -> bool:
    return interval[0] >= INDEX_MIN and interval[1] <= INDEX_MAX


def _make_atomic(value: Polynomial) -> Polynomial:
    """Return the wrapped `value` as a constant or a single atom."""
    if value.atom or not value.terms:
        return value
    return Polynomial.from_value(
        Atom((value,), 0, "wrap", Range(multiple=gcd(value.range.multiple, INDEX_MODULUS)))
    )


def _wrap_offset(value: Polynomial) -> Polynomial:
    return Polynomial(value.terms, to_signed(value.offset % INDEX_MODULUS, 64))


def _is_nested_sum(monomial: Monomial, factor: int) -> bool:
    return factor == len(monomial) == 1 and monomial[0].kind == "wrap"


def _flatten_sums(value: Polynomial) -> Polynomial:
    """Return a polynomial congruent to `value` modulo 2^64 in which no term is just a wrapped sum."""
    while nested := [term for term in value.terms if _is_nested_sum(*term)]:
        value = Polynomial(tuple(term for term in value.terms if term not in nested), value.offset)
        for (atom,), _ in nested:
            value += atom.operands[0]
    return _wrap_offset(value)


def expand_sums(value: Polynomial) -> Polynomial:
    """Return a polynomial congruent to `value` modulo 2^64, with products distributed over wrapped sums."""
    if all(atom.kind != "wrap" for atom in value.iter_atoms()):
        return _wrap_offset(value)
    terms, offset = list[tuple[Monomial, int]](), value.offset
    for monomial, factor in value.terms:
        product = Polynomial.from_value(factor)
        for atom in monomial:
            product *= expand_sums(atom.operands[0]) if atom.kind == "wrap" else Polynomial.from_value(atom)
        terms += product.terms
        offset += product.offset
    return _wrap_offset(Polynomial.from_terms(terms, offset))


@dataclass
class IndexArithmetic:
    """Evaluates the expressions of one op. Poison in any of them must make that op poison or undefined."""

    _product_bounds: dict[Monomial, Interval] = field(default_factory=dict)
    _atom_bounds: dict[Atom, Interval] = field(default_factory=dict)
    """A cache, which is cleared whenever `_product_bounds` changes."""
    _expressible_atoms: set[Atom] = field(default_factory=set)

    def evaluate_exact(self, expr: Expr, inputs: Sequence[Polynomial], dim_count: int) -> Polynomial:
        """Return the exact value of `expr`, where `inputs` holds its dimensions and then its symbols."""
        return self._wrap_to_index(self._evaluate_unwrapped(expr, inputs, dim_count))

    def evaluate_residue(self, expr: Expr, inputs: Sequence[Polynomial], dim_count: int) -> Polynomial:
        """Return the value of `expr` modulo 2^64. Products outside a division may wrap."""
        return expand_sums(self._evaluate_distributed(expr, inputs, dim_count).recombine_divisions())

    def _evaluate_distributed(self, expr: Expr, inputs: Sequence[Polynomial], dim_count: int) -> Polynomial:
        if expr.kind not in ("+", "*"):
            return expand_sums(self._evaluate_unwrapped(expr, inputs, dim_count))
        left, right = (self._evaluate_distributed(operand, inputs, dim_count) for operand in expr.operands)
        return _wrap_offset(left + right if expr.kind == "+" else left * right)

    def _evaluate_unwrapped(self, expr: Expr, inputs: Sequence[Polynomial], dim_count: int) -> Polynomial:
        if expr.kind == "constant":
            return Polynomial.from_value(expr.value)
        if expr.kind == "dim" or expr.kind == "symbol":
            return inputs[expr.value + (dim_count if expr.kind == "symbol" else 0)]
        left, right = (self._evaluate_unwrapped(operand, inputs, dim_count) for operand in expr.operands)
        if expr.kind == "+":
            return left + right
        left, right = self._wrap_to_index(left), self._wrap_to_index(right)
        return (
            self._evaluate_product(left, right)
            if expr.kind == "*"
            else self._evaluate_division(expr.kind, left, right)
        )

    def _wrap_to_index(self, value: Polynomial) -> Polynomial:
        """Return the index that is congruent to `value`, in the simplest expressible form."""
        if not value.terms or ((atom := value.atom) and not atom.operands):
            return _wrap_offset(value)
        factored = _flatten_sums(value.recombine_divisions())
        candidates = [factored, _flatten_sums(value)]
        with suppress(OverflowError):
            if (expanded := expand_sums(factored)) != factored:
                candidates.insert(0, _flatten_sums(expanded.recombine_divisions()))
        expressible = list(filter(self._has_expressible_terms, dict.fromkeys(candidates))) or [factored]
        return next(filter(self.fits_index, expressible), None) or _make_atomic(expressible[0])

    def _evaluate_product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        with suppress(OverflowError):
            product = left * right
            self.assume_fits(product)
            if self._has_expressible_terms(product) and (product.terms or self.fits_index(product)):
                return product
        product = _make_atomic(left) * _make_atomic(right)
        if not product.terms:
            raise OverflowError("the product of two constants does not fit an index")
        self.assume_fits(product)
        return product

    def assume_fits(self, product: Polynomial) -> None:
        """Record that the exact `product` is in the range of an index, if it is a single term."""
        if len(product.terms) == 1 and not product.offset:
            ((monomial, factor),) = product.terms
            below, above = (-INDEX_MIN, INDEX_MAX) if factor > 0 else (INDEX_MAX, -INDEX_MIN)
            bounds = -(below // abs(factor)), above // abs(factor)
            self._product_bounds[monomial] = _intersect_interval(
                self._product_bounds.get(monomial, bounds), *bounds
            )
            self._atom_bounds.clear()

    def _evaluate_division(
        self, kind: AffineOperator, dividend: Polynomial, divisor: Polynomial
    ) -> Polynomial:
        result = divide_exactly(kind, dividend, divisor)
        if kind == "ceildiv" and divisor.constant != 1 and self.compute_bounds(dividend)[0] == INDEX_MIN:
            return Polynomial.from_value(Atom((dividend, divisor), 0, "wrapping_ceildiv"))
        if self._has_expressible_terms(_flatten_sums(result)):
            return result
        result_range = Range(0, divisor.range.high - 1) if kind == "mod" else UNKNOWN_RANGE
        return Polynomial.from_value(Atom((dividend, divisor), 0, kind, result_range))

    def compute_bounds(self, value: Polynomial) -> Interval:
        """Return inclusive bounds on the exact `value`."""
        low = high = value.offset
        for monomial, factor in value.terms:
            term_low, term_high = sorted(bound * factor for bound in self._compute_monomial_bounds(monomial))
            low, high = low + term_low, high + term_high
        return low, high

    def _compute_monomial_bounds(self, monomial: Monomial) -> Interval:
        bounds = 1, 1
        for atom in monomial:
            if atom not in self._atom_bounds:
                self._atom_bounds[atom] = self._compute_atom_bounds(atom)
            corners = [a * b for a in self._atom_bounds[atom] for b in bounds]
            bounds = min(corners), max(corners)
        return _intersect_interval(bounds, *self._product_bounds.get(monomial, bounds))

    def _compute_atom_bounds(self, atom: Atom) -> Interval:
        bounds = _INDEX_INTERVAL
        if atom.kind == "wrap":
            bounds = inner if _is_index(inner := self.compute_bounds(atom.operands[0])) else bounds
        elif atom.kind == "mod":
            bounds = 0, max(self.compute_bounds(atom.operands[1])[1] - 1, 0)
        elif atom.operands:
            divisor = max(self.compute_bounds(atom.operands[1])[0], 1)
            if atom.kind == "wrapping_ceildiv":
                bounds = _intersect_interval(bounds, INDEX_MIN // divisor, -(INDEX_MIN // divisor))
            else:
                round_up = divisor - 1 if atom.kind == "ceildiv" else 0
                low, high = ((bound + round_up) // divisor for bound in self.compute_bounds(atom.operands[0]))
                bounds = (min(low, 0), max(high, 0)) if atom.operands[1].terms else (low, high)
        return _intersect_interval(bounds, atom.range.low, atom.range.high)

    def fits_index(self, value: Polynomial) -> bool:
        """Return whether the exact `value` is known to be in the range of an index."""
        return _is_index(self.compute_bounds(value))

    def is_expressible(self, value: Polynomial) -> bool:
        """Return whether `value`, written as an affine expression, computes its exact value."""
        if atom := value.atom:
            return self._is_expressible_atom(atom)
        return self._has_expressible_terms(value) and self.fits_index(value)

    def _has_expressible_terms(self, value: Polynomial) -> bool:
        """Return whether `value`, written as an affine expression, computes its value modulo 2^64."""
        if atom := value.atom:
            return self._is_expressible_atom(atom)
        for monomial, factor in value.terms:
            # A partial product of three factors may overflow, and MLIR regroups a nested sum.
            if len(monomial) > 2 or _is_nested_sum(monomial, factor):
                return False
            low, high = self._compute_monomial_bounds(monomial)
            if not all(INDEX_MIN <= bound <= INDEX_MAX for bound in (low, high, low * factor, high * factor)):
                return False
        return all(map(self._is_expressible_atom, value.iter_atoms()))

    def _is_expressible_atom(self, atom: Atom) -> bool:
        if not atom.operands or atom in self._expressible_atoms:
            return True
        first, last = atom.operands[0], atom.operands[-1]
        if atom.kind == "wrap" or (atom.kind == "mod" and not last.terms and not INDEX_MODULUS % last.offset):
            is_expressible = self._has_expressible_terms(first)
        else:
            is_expressible = all(map(self.is_expressible, atom.operands))
            is_expressible &= atom.kind != "ceildiv" or self.compute_bounds(first)[0] > INDEX_MIN
        if is_expressible:
            self._expressible_atoms.add(atom)
        return is_expressible
