"""Bit-vector conditions encoded over the integers, where the cost of a division is independent of width.

The encoding is an over-approximation: every model of the conditions yields a model of the encoding. A term
becomes the integer that its bits represent, and a term with no integer formula becomes an arbitrary integer
of its width. So only an unsatisfiable result carries over to the conditions.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import z3

_ADDITIVE_OPS = {z3.Z3_OP_BADD: operator.add, z3.Z3_OP_BSUB: operator.sub}
_BITWISE_CONNECTIVES: dict[int, Callable[[Any, Any], Any]] = {
    z3.Z3_OP_BAND: z3.And,
    z3.Z3_OP_BOR: z3.Or,
    z3.Z3_OP_BXOR: z3.Xor,
}
_CONNECTIVES: dict[int, Callable[..., Any]] = {z3.Z3_OP_NOT: z3.Not, z3.Z3_OP_AND: z3.And, z3.Z3_OP_OR: z3.Or}
_SIGNED_DIVISIONS = (z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM)
_DIVISIONS = (*_SIGNED_DIVISIONS, z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM)


def is_unsat_over_integers(conditions: Sequence[Any], resource_limit: int, timeout_ms: int) -> bool:
    """Return True only if `conditions` are unsatisfiable. False is inconclusive."""
    terms = collect_subterms(conditions)
    if not all(z3.is_bv(term) or z3.is_bool(term) for term in terms):
        return False
    kinds = {term.decl().kind() for term in terms}
    encoding = _IntegerEncoding(is_signed=not kinds.isdisjoint(_SIGNED_DIVISIONS))
    for term in terms:
        encoding.encode_term(term)
    solver = z3.SimpleSolver()
    solver.set(timeout=timeout_ms, rlimit=resource_limit)
    solver.add(*encoding.constraints, *map(encoding.get_encoding, conditions))
    return bool(solver.check() == z3.unsat)


def collect_subterms(roots: Sequence[Any]) -> list[Any]:
    """Return the distinct subterms of `roots` in post-order."""
    order: dict[int, Any] = {}
    stack = [(root, False) for root in roots]
    while stack:
        term, is_expanded = stack.pop()
        if is_expanded:
            order.setdefault(term.get_id(), term)
        elif term.get_id() not in order:
            stack += [(term, True), *((child, False) for child in term.children())]
    return list(order.values())


class _IntegerEncoding:
    """Uses one signedness for all terms, so that each bit-vector product maps to one integer product."""

    def __init__(self, is_signed: bool) -> None:
        self.constraints: list[Any] = []
        self._is_signed = is_signed
        self._encoded_terms: dict[int, Any] = {}
        self._divisions: dict[tuple[int, int, bool], tuple[Any, Any]] = {}
        self._products: dict[frozenset[int], Any] = {}
        self._multiples: dict[int, list[tuple[Any, Any]]] = {}

    def get_encoding(self, term: Any) -> Any:
        return self._encoded_terms[term.get_id()]

    def encode_term(self, term: Any) -> None:
        if z3.is_bool(term):
            self._encoded_terms[term.get_id()] = self._encode_condition(term.decl().kind(), term.children())
        elif z3.is_bv(term):
            self._encoded_terms[term.get_id()] = self._encode_bitvector(term, term.size())

    def _get_minimum(self, width: int) -> int:
        return -(1 << width - 1) if self._is_signed else 0

    def _make_fresh_integer(self, width: int) -> Any:
        number, minimum = z3.FreshInt(), self._get_minimum(width)
        self.constraints += [number >= minimum, number < minimum + (1 << width)]
        return number

    def _approximate_overflow(self, exact: Any, width: int) -> Any:
        """Return `exact` if it fits in `width` bits, else an arbitrary integer of that width."""
        minimum = self._get_minimum(width)
        return z3.If(
            z3.And(exact >= minimum, exact < minimum + (1 << width)), exact, self._make_fresh_integer(width)
        )

    def _encode_product(self, a: Any, b: Any) -> Any:
        """Return a fresh integer for `a * b`, constrained only by its order among each factor's multiples.

        That keeps the problem linear. On nonlinear products, z3 exceeds its limit.
        """
        if z3.is_int_value(a) or z3.is_int_value(b):
            return a * b
        if (key := frozenset((a.get_id(), b.get_id()))) not in self._products:
            product = self._products[key] = z3.FreshInt()
            for factor, multiplier in ((a, b), (b, a)):
                multiples = self._multiples.setdefault(factor.get_id(), [(n, n * factor) for n in (-1, 0, 1)])
                for other_multiplier, multiple in multiples:
                    difference = z3.If(multiplier > other_multiplier, product - multiple, multiple - product)
                    is_separated = z3.If(
                        factor > 0,
                        difference >= factor,
                        z3.If(factor < 0, difference <= factor, difference == 0),
                    )
                    self.constraints.append(
                        z3.If(multiplier == other_multiplier, product == multiple, is_separated)
                    )
                multiples.append((multiplier, product))
        return self._products[key]

    def _get_with_signedness(self, term: Any, is_signed: bool) -> Any:
        number, modulus = self.get_encoding(term), 1 << term.size()
        if is_signed == self._is_signed:
            return number
        if is_signed:
            return z3.If(number >= modulus // 2, number - modulus, number)
        return z3.If(number < 0, number + modulus, number)

    def _encode_condition(self, kind: int, operands: list[Any]) -> Any:
        if kind in (z3.Z3_OP_TRUE, z3.Z3_OP_FALSE):
            return z3.BoolVal(kind == z3.Z3_OP_TRUE)
        if kind in _CONNECTIVES:
            return _CONNECTIVES[kind](*map(self.get_encoding, operands))
        if len(operands) == 2 and z3.is_bv(operands[0]):
            a, b = operands
            if kind in (z3.Z3_OP_EQ, z3.Z3_OP_DISTINCT):
                return (
                    self.get_encoding(a) == self.get_encoding(b)
                    if kind == z3.Z3_OP_EQ
                    else self.get_encoding(a) != self.get_encoding(b)
                )
            if kind in (z3.Z3_OP_SLT, z3.Z3_OP_SGT, z3.Z3_OP_ULT):
                lhs, rhs = (self._get_with_signedness(operand, kind != z3.Z3_OP_ULT) for operand in operands)
                return lhs > rhs if kind == z3.Z3_OP_SGT else lhs < rhs
        return z3.FreshBool()

    def _encode_bitvector(self, term: Any, width: int) -> Any:
        kind, operands = term.decl().kind(), term.children()
        if z3.is_bv_value(term):
            return z3.IntVal(term.as_signed_long() if self._is_signed else term.as_long())
        if kind == z3.Z3_OP_ITE:
            return z3.If(*map(self.get_encoding, operands))
        if kind in _BITWISE_CONNECTIVES and width == 1:
            condition = functools.reduce(
                _BITWISE_CONNECTIVES[kind], (self.get_encoding(operand) != 0 for operand in operands)
            )
            return z3.If(condition, -1 if self._is_signed else 1, 0)
        if kind in _ADDITIVE_OPS or kind == z3.Z3_OP_BMUL:
            exact = functools.reduce(
                _ADDITIVE_OPS.get(kind, self._encode_product), map(self.get_encoding, operands)
            )
            if kind in _ADDITIVE_OPS and len(operands) == 2:
                minimum, modulus = self._get_minimum(width), 1 << width
                return z3.If(
                    exact < minimum,
                    exact + modulus,
                    z3.If(exact >= minimum + modulus, exact - modulus, exact),
                )
            fits = kind == z3.Z3_OP_BMUL and sum(map(self._count_significant_bits, operands)) <= width
            return exact if fits else self._approximate_overflow(exact, width)
        if kind in (z3.Z3_OP_SIGN_EXT, z3.Z3_OP_ZERO_EXT):
            exact = self._get_with_signedness(operands[0], kind == z3.Z3_OP_SIGN_EXT)
            return (
                exact
                if self._count_significant_bits(term) < width
                else self._approximate_overflow(exact, width)
            )
        if kind == z3.Z3_OP_EXTRACT and term.params()[1] == 0:
            return self._approximate_overflow(self.get_encoding(operands[0]), width)
        if kind in _DIVISIONS:
            quotient, remainder = self._encode_division(operands[0], operands[1], kind in _SIGNED_DIVISIONS)
            return remainder if kind in (z3.Z3_OP_BSREM, z3.Z3_OP_BUREM) else quotient
        return self._make_fresh_integer(width)

    def _count_significant_bits(self, term: Any) -> int:
        """Return a bit width that is sufficient for the value of `term`."""
        extension = z3.Z3_OP_SIGN_EXT if self._is_signed else z3.Z3_OP_ZERO_EXT
        return int((term.arg(0) if z3.is_app_of(term, extension) else term).size())

    def _encode_division(self, a: Any, b: Any, is_signed: bool) -> tuple[Any, Any]:
        """Return the quotient and the remainder. Both are unconstrained on a zero divisor or an overflow."""
        key, width = (a.get_id(), b.get_id(), is_signed), a.size()
        if key not in self._divisions:
            quotient, remainder = self._divisions[key] = (
                self._make_fresh_integer(width),
                self._make_fresh_integer(width),
            )
            if is_signed == self._is_signed:
                x, y = self.get_encoding(a), self.get_encoding(b)
                is_defined = z3.And(y != 0, z3.Or(y != -1, x != self._get_minimum(width)))
                is_remainder_in_range = z3.If(
                    x >= 0,
                    z3.And(remainder >= 0, remainder < z3.Abs(y)),
                    z3.And(remainder <= 0, -remainder < z3.Abs(y)),
                )
                self.constraints.append(
                    z3.Implies(
                        is_defined,
                        z3.And(x == self._encode_product(quotient, y) + remainder, is_remainder_in_range),
                    )
                )
        return self._divisions[key]
