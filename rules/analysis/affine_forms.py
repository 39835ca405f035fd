"""The normal form of an affine map together with its operands.

Constants are folded in, each operand occurs once, and operands are ordered by how the results use them. An
operand is a dimension, which every affine op accepts, unless a product or a divisor needs it as a symbol.
A map is built only if it computes the same 64-bit values as its source, with no new overflow.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add, mul
from typing import Any

from eggfold.engine import (
    AffineMap,
    Call,
    Effect,
    Expr,
    Ssa,
    Value,
    analysis,
    make_affine_dim,
    make_affine_symbol,
    to_affine_expr,
)
from eggfold.rules.analysis.affine_construction import is_simplified_by_mlir
from eggfold.rules.analysis.index_arithmetic import IndexArithmetic
from eggfold.rules.analysis.polynomials import UNKNOWN_RANGE, Atom, Monomial, Polynomial, Range
from eggfold.rules.dialects import affine

AFFINE_LOOPS = affine("for parallel")

MAX_MAP_SIZE = 48
"""Composition stops at maps of this size, so that a chain of any length takes linear time and space."""
MAX_FACTORED_SUMS = 8
"""The same limit for the sums inside products of one result, which the map size does not count."""


@analysis
def _depends_on_loop(value: Value) -> bool:
    if owner := value.argument_of:
        return owner.op in AFFINE_LOOPS
    return bool(value.op) and value.head.effect is Effect.PURE and any(map(_depends_on_loop, value.operands))


def may_be_loop_variant(term: Any) -> bool:
    """Return whether `term` may be, or may fold to, a dimension that is not a valid symbol."""
    if isinstance(term, Value):
        return _depends_on_loop(term)
    if isinstance(term, Call | list | tuple):
        return any(map(may_be_loop_variant, term.operands if isinstance(term, Call) else term))
    if isinstance(term, Ssa):
        scope = term.block.parent if term.block else None
        while scope and scope.name not in AFFINE_LOOPS:
            scope = scope.parent
        return scope is not None
    return False


@dataclass
class AffineScope:
    """Assigns variable indices to the values that a set of polynomials refers to."""

    get_range: Callable[[Any], Range] = lambda _: UNKNOWN_RANGE
    is_loop_variant: Callable[[Any], bool] = may_be_loop_variant
    merges_duplicates: bool = True
    """If False, each use of a value is a new variable, so that a sum `x + x` does not become a product."""
    values: list[Any] = field(default_factory=list)
    variable_indices: dict[Any, int] = field(default_factory=dict)
    arithmetic: IndexArithmetic = field(default_factory=IndexArithmetic)

    def to_polynomial(self, value: Any, value_range: Range | None = None) -> Polynomial:
        integer = value if isinstance(value, int) else getattr(value, "integer", None)
        if integer is not None:
            return Polynomial.from_value(integer)
        if not (self.merges_duplicates and value in self.variable_indices):
            self.variable_indices[value] = len(self.values)
            self.values.append(value)
        return Polynomial.make_variable(self.variable_indices[value], value_range or self.get_range(value))

    def apply_map(self, map: AffineMap, operands: Sequence[Any]) -> list[Polynomial]:
        """Return the results of `map` on `operands`, which are values or polynomials of this scope.

        From then on the scope assumes that no result is poison, so apply only maps whose results are used.
        """
        inputs = [
            operand if isinstance(operand, Polynomial) else self.to_polynomial(operand)
            for operand in operands
        ]
        return [self.arithmetic.evaluate_exact(result, inputs, map.dims) for result in map.results]

    def build_map(
        self, results: Sequence[Polynomial], as_symbols: bool = False
    ) -> tuple[AffineMap, list[Any]]:
        """Return the map for `results` and its operands. `as_symbols` makes every valid symbol a symbol."""
        if not all(map(self.arithmetic.is_expressible, results)):
            raise OverflowError("a result may overflow where the source does not")
        values = self.values
        occurrence_keys: dict[int, list[tuple[Any, ...]]] = {}
        for result_index, result in enumerate(results):
            for position, key in _iter_occurrence_keys(result):
                occurrence_keys.setdefault(position, []).append((result_index, *key))
        symbols = {
            n
            for result in results
            for n in _iter_required_symbols(result, lambda n: self.is_loop_variant(values[n]))
        }
        symbols |= {n for n in occurrence_keys if as_symbols and not self.is_loop_variant(values[n])}
        order = sorted(occurrence_keys, key=lambda n: (n in symbols, sorted(occurrence_keys[n]), n))
        dim_count = len(order) - len(symbols)
        new_indices = {old: new for new, old in enumerate(order)}
        exprs = tuple(
            _to_affine_expr(result.renumber_variables(new_indices), dim_count) for result in results
        )
        if any(map(is_simplified_by_mlir, exprs)):
            raise OverflowError("MLIR would simplify a result as if it could not overflow")
        if any(count_factored_sums(expr) > MAX_FACTORED_SUMS for expr in exprs):
            raise OverflowError("a result has too many sums inside products")
        return AffineMap(dim_count, len(symbols), exprs), [values[n] for n in order]


def _iter_occurrence_keys(polynomial: Polynomial) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """Yield each variable occurrence with a sort key that has no variable index. Large strides sort first."""
    for monomial, factor in polynomial.terms:
        for atom in monomial:
            key_part = (bool(atom.operands), factor < 0, -abs(factor), len(monomial), atom.kind)
            if not atom.operands:
                yield atom.position, (key_part,)
            for operand_index, operand in enumerate(atom.operands):
                for position, key in _iter_occurrence_keys(operand):
                    yield (
                        position,
                        ((*key_part, operand_index, operand.offset, atom.operands[-1].offset), *key),
                    )


def _iter_required_symbols(polynomial: Polynomial, is_loop_variant: Callable[[int], bool]) -> Iterator[int]:
    """Yield the variables that must be symbols: divisors, and all but one factor of each product."""
    for monomial, _ in polynomial.terms:
        if len(monomial) > 1:
            invariant_atoms = [
                atom for atom in monomial if not any(map(is_loop_variant, atom.iter_variables()))
            ]
            if len(invariant_atoms) < len(monomial) - 1:
                raise ArithmeticError("a product of dimensions is not affine")
            yield from (position for atom in invariant_atoms for position in atom.iter_variables())
        for dividend, *divisors in (atom.operands for atom in monomial if atom.operands):
            positions = [position for divisor in divisors for position in divisor.iter_variables()]
            if any(map(is_loop_variant, positions)):
                raise ArithmeticError("a division by a dimension is not affine")
            yield from positions
            yield from _iter_required_symbols(dividend, is_loop_variant)


def _to_affine_expr(polynomial: Polynomial, dim_count: int) -> Expr:
    """Convert `polynomial` to an expression in MLIR's order: dimensions, then symbols, then the constant."""

    def build_constant(value: int) -> Expr:
        if abs(value) >= 1 << 63:
            raise OverflowError("a constant of an affine map has 64 bits")
        return to_affine_expr(value)

    def build_factor(atom: Atom) -> Expr:
        if atom.kind == "wrap":
            return _to_affine_expr(atom.operands[0], dim_count)
        if atom.operands:
            kind = "ceildiv" if atom.kind == "wrapping_ceildiv" else atom.kind
            return Expr(
                kind, operands=tuple(_to_affine_expr(operand, dim_count) for operand in atom.operands)
            )
        return (
            make_affine_dim(atom.position)
            if atom.position < dim_count
            else make_affine_symbol(atom.position - dim_count)
        )

    def is_symbolic(atoms: Monomial) -> bool:
        return all(position >= dim_count for atom in atoms for position in atom.iter_variables())

    summands: list[Expr] = []
    for monomial, scale in sorted(polynomial.terms, key=lambda term: is_symbolic(term[0])):
        product = reduce(mul, map(build_factor, sorted(monomial, key=lambda atom: is_symbolic((atom,)))))
        summands.append(product if scale == 1 else product * build_constant(scale))
    if polynomial.offset or not summands:
        summands.append(build_constant(polynomial.offset))
    total: Expr = reduce(add, summands)
    return total


def count_factored_sums(expr: Expr) -> int:
    """Return the number of sums in `expr` that are factors of a product."""
    direct_count = sum(operand.kind == "+" for operand in expr.operands) if expr.kind == "*" else 0
    return direct_count + sum(map(count_factored_sums, expr.operands))


def find_used_operands[T](map: AffineMap, operands: Sequence[T]) -> set[T]:
    """Return the operands that some result of `map` uses."""
    leaves = (leaf for result in map.results for leaf in result.leaves() if leaf.kind != "constant")
    return {operands[leaf.value + (map.dims if leaf.kind == "symbol" else 0)] for leaf in leaves}


def build_affine_apply(map: AffineMap, operands: Sequence[Any]) -> Any:
    """Build the term for a `map` with one result: an int, an operand, or an `affine.apply`."""
    (result,) = map.results
    if result.operands:
        return affine.apply(*operands, map=map)
    return result.evaluate(operands, operands[map.dims :])


def select_extremum_candidates(results: Sequence[Polynomial], sign: int) -> list[Polynomial]:
    """Return the results that may be the minimum (`sign` 1) or maximum (-1), deduplicated and sorted."""
    kept: list[Polynomial] = []
    for result in results:
        if not any(((result - other) * sign).range.low >= 0 for other in kept):
            kept = [other for other in kept if ((other - result) * sign).range.low < 0] + [result]
    return sorted(
        kept,
        key=lambda result: (
            not result.terms,
            sorted(key for _, key in _iter_occurrence_keys(result)),
            result.offset,
        ),
    )
