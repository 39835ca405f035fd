"""Index arithmetic for rules: compute with `Index`, and get the simplest term for the result."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from eggfold.engine import INDEX, AffineMap, AffineOperator, Expr, Term, make_affine_dim, to_affine_expr
from eggfold.rules.analysis.affine_forms import AffineScope, build_affine_apply
from eggfold.rules.analysis.loop_ranges import build_without_overflow
from eggfold.rules.analysis.polynomials import Polynomial
from eggfold.rules.dialects import arith

_ARITH_OPS = {"+": arith.addi, "*": arith.muli, "floordiv": arith.floordivsi, "ceildiv": arith.ceildivsi}
_IDENTITY_EXPR = make_affine_dim(0)


@dataclass(frozen=True, eq=False)
class Index:
    """An expression over index values and ints, with `+ - * // %` and `ceildiv`. Divisors must be positive.

    Sums wrap, and a rule that builds a product must know that it does not overflow.
    Two indices are `==` when their difference simplifies to zero. Only a product of two values, or a division
    by a value, inspects ops beyond the rule's pattern.
    """

    expr: Expr
    operands: tuple[Term, ...] = ()

    @staticmethod
    def from_value(value: Index | Term) -> Index:
        if isinstance(value, Index):
            return value
        return (
            Index(to_affine_expr(int(value))) if isinstance(value, int) else Index(_IDENTITY_EXPR, (value,))
        )

    @staticmethod
    def apply_map(map: AffineMap, operands: Sequence[Index | Term]) -> list[Index]:
        """Return the results of `map` on `operands`: its dimensions and then its symbols."""
        inputs = [Index.from_value(operand) for operand in operands]

        def substitute_inputs(expr: Expr) -> Index:
            if expr.kind in ("dim", "symbol", "constant"):
                return Index.from_value(expr.evaluate(inputs, inputs[map.dims :]))
            return substitute_inputs(expr.operands[0])._build_binary(
                expr.kind, substitute_inputs(expr.operands[1])
            )

        return [substitute_inputs(result) for result in map.results]

    @staticmethod
    def to_map(
        indices: Sequence[Index | Term], is_exact: bool = False
    ) -> tuple[AffineMap, list[Term]] | None:
        """Return a map in normal form with a result for each of `indices`, and its operands.

        Return None if an index is not affine, or if its normal form may overflow. `is_exact` states that the
        indices are sums of products whose exact values fit an index.
        """

        def build_map(scope: AffineScope) -> tuple[AffineMap, list[Term]]:
            results = []
            for index in map(Index.from_value, indices):
                if is_exact:
                    scope.arithmetic.assume_fits(index._compute_residue(scope))
                results += scope.apply_map(index._map, index.operands)
            return scope.build_map(results)

        return build_without_overflow(build_map)

    @property
    def _map(self) -> AffineMap:
        return AffineMap(len(self.operands), 0, (self.expr,))

    def _build_binary(self, kind: AffineOperator, other: Index | Term) -> Index:
        other, count = Index.from_value(other), len(self.operands)

        def shift_dims(expr: Expr) -> Expr:
            if expr.kind == "dim":
                return make_affine_dim(expr.value + count)
            return Expr(expr.kind, expr.value, tuple(map(shift_dims, expr.operands)))

        return Index(Expr(kind, operands=(self.expr, shift_dims(other.expr))), self.operands + other.operands)

    def __add__(self, other: Index | Term) -> Index:
        return self._build_binary("+", other)

    def __mul__(self, other: Index | Term) -> Index:
        return self._build_binary("*", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Index:
        return self * -1

    def __sub__(self, other: Index | Term) -> Index:
        return self + -Index.from_value(other)

    def __rsub__(self, other: Term) -> Index:
        return Index.from_value(other) - self

    def __floordiv__(self, other: Index | Term) -> Index:
        return self._build_binary("floordiv", other)

    def __mod__(self, other: Index | Term) -> Index:
        return self._build_binary("mod", other)

    def ceildiv(self, other: Index | Term) -> Index:
        return self._build_binary("ceildiv", other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Index | int) and self.compute_distance_to(Index.from_value(other)) == 0

    def compute_distance_to(self, other: Index) -> int | None:
        """Return `other - self` modulo 2^64, if that is a constant. Single values need no polynomials."""
        if self.expr is other.expr is _IDENTITY_EXPR:
            (first,), (second,) = self.operands, other.operands
            start, end = getattr(first, "integer", None), getattr(second, "integer", None)
            if start is None or end is None:
                return 0 if first == second else None
            if max(abs(start), abs(end)) < 1 << 30:  # so that nothing wraps, at either width of index
                return int(end - start)
        return (other - self).constant

    @property
    def constant(self) -> int | None:
        with suppress(ArithmeticError):
            return self._compute_residue(AffineScope()).constant
        return None

    def _compute_residue(self, scope: AffineScope) -> Polynomial:
        inputs = [scope.to_polynomial(operand) for operand in self.operands]
        return scope.arithmetic.evaluate_residue(self.expr, inputs, len(inputs))

    def to_term(self, is_exact: bool = False) -> Term:
        """Build an int, a value or one `affine.apply`; or arith ops if no affine map is valid here."""
        map_and_operands = Index.to_map([self], is_exact)
        term: Term = (
            build_affine_apply(*map_and_operands) if map_and_operands else self._expand_to_arith(self.expr)
        )
        return term

    def to_mixed_entry(self) -> int | Term:
        """Build an entry of a mixed list: an int if the index is static, and a term otherwise."""
        return self.to_term()

    def _expand_to_arith(self, expr: Expr) -> Any:
        if not expr.operands:
            return expr.evaluate(self.operands)
        left, right = (Index(operand, self.operands).to_term() for operand in expr.operands)
        if expr.kind == "mod":
            return arith.subi(left, arith.muli(arith.floordivsi(left, right, type=INDEX), right), type=INDEX)
        return _ARITH_OPS[expr.kind](left, right, type=INDEX)
