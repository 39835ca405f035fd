"""The semantics of affine, as `-lower-affine` computes them: a sum wraps, and a product is `nsw`."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from eggfold.engine import AffineMap, Expr, Integer, OpContext, and_conditions, whole_meaning
from eggfold.rules.arith.combining_kinds import ATOMIC_KINDS, get_atomic_function, get_identity_element
from eggfold.rules.dialects import affine
from eggfold.rules.generic import container_semantics
from eggfold.rules.scf.parallel_semantics import doubt_reduction, iterate_parallel_loop
from eggfold.rules.scf.semantics import iterate_induction_values, run_loop
from eggfold.rules.vector import transfer_semantics


def _require_no_overflow(op: OpContext, exact: Integer, width: int) -> Integer:
    """Return `exact` in `width` bits, or poison on overflow. Folding leaves an overflow to the lowering."""
    result = exact.sext(width)
    overflows = result.sext(exact.width).ne(exact)
    if op.is_folding:
        op.doubt(overflows.bits == 1)
    return result.poison_if(overflows)


def _multiply_nsw(op: OpContext, x: Integer, y: Integer) -> Integer:
    return _require_no_overflow(op, x.sext(2 * x.width) * y.sext(2 * x.width), x.width)


def _add_nsw(op: OpContext, x: Integer, y: Integer) -> Integer:
    return _require_no_overflow(op, x.sext(x.width + 1) + y.sext(x.width + 1), x.width)


def _evaluate_expr(op: OpContext, expr: Expr, dims: Sequence[Integer], symbols: Sequence[Integer]) -> Integer:
    if expr.kind == "constant":
        return op.make_index(expr.value)
    if not expr.operands:
        return (dims if expr.kind == "dim" else symbols)[expr.value]
    x, y = (_evaluate_expr(op, operand, dims, symbols) for operand in expr.operands)
    if expr.kind in ("+", "*"):
        return x + y if expr.kind == "+" else _multiply_nsw(op, x, y)
    op.require(y > 0, "a divisor is not positive")
    if expr.kind == "ceildiv":
        # The negation wraps for the minimum index, whose quotient is positive unless MLIR folds it first.
        if op.is_folding:
            op.doubt(x.bits == 1 << x.width - 1)
        return (-(-x).sdiv(y)).where(x <= 0, (x - 1).sdiv(y) + 1)
    return x // y if expr.kind == "floordiv" else x % y


def evaluate_affine_map(op: OpContext, map: AffineMap, operands: Sequence[Integer]) -> list[Integer]:
    return [_evaluate_expr(op, expr, operands[: map.dims], operands[map.dims :]) for expr in map.results]


def _compute_strides(op: OpContext, inner_sizes: Sequence[Integer]) -> list[Integer]:
    """Return the stride of each digit but the last, given the basis without its outer bound."""
    return [*itertools.accumulate(reversed(inner_sizes), functools.partial(_multiply_nsw, op))][::-1]


def _evaluate_op_map(op: OpContext, operands: Sequence[Integer]) -> list[Integer]:
    return evaluate_affine_map(op, op.attrs["map"], operands)


SEMANTICS = [
    whole_meaning(affine.apply)(lambda op, *xs: _evaluate_op_map(op, xs)),
    whole_meaning(affine.min)(lambda op, *xs: functools.reduce(Integer.min, _evaluate_op_map(op, xs))),
    whole_meaning(affine.max)(lambda op, *xs: functools.reduce(Integer.max, _evaluate_op_map(op, xs))),
    whole_meaning(affine.load)(
        lambda op, m, *xs: container_semantics.load_element(op, m, *_evaluate_op_map(op, xs))
    ),
    whole_meaning(affine.store)(
        lambda op, x, m, *xs: container_semantics.store_element(op, x, m, *_evaluate_op_map(op, xs))
    ),
    whole_meaning(affine.vector_load)(
        lambda op, m, *xs: transfer_semantics.load_vector(op, m, *_evaluate_op_map(op, xs))
    ),
    whole_meaning(affine.vector_store)(
        lambda op, v, m, *xs: transfer_semantics.store_vector(op, v, m, *_evaluate_op_map(op, xs))
    ),
    whole_meaning(affine.prefetch)(lambda op, *operands: None),
]


@whole_meaning(affine.if_)
def if_(op: OpContext, *operands: Integer) -> list[Any]:
    condition = op.attrs["condition"]
    values = evaluate_affine_map(
        op, AffineMap(condition.dims, condition.symbols, condition.constraints), operands
    )
    holds = and_conditions(
        x.eq(0) if equal else x >= 0 for x, equal in zip(values, condition.equalities, strict=True)
    )
    return op.interpreter.run_conditional(op, holds, 0, 1)


@whole_meaning(affine.for_)
def for_(op: OpContext, *operands: Any) -> list[Any]:
    lower, upper, initial = op.head.group_operands(operands)
    start = functools.reduce(Integer.max, evaluate_affine_map(op, op.attrs["lowerBoundMap"], lower))
    end = functools.reduce(Integer.min, evaluate_affine_map(op, op.attrs["upperBoundMap"], upper))
    return run_loop(op, iterate_induction_values(op, start, end, op.make_index(op.attrs["step"])), initial)


def _evaluate_bounds(
    op: OpContext, side: str, operands: Sequence[Integer], select_bound: Any
) -> list[Integer]:
    values = iter(evaluate_affine_map(op, op.attrs[f"{side}BoundsMap"], operands))
    groups = op.attrs[f"{side}BoundsGroups"].integers
    return [functools.reduce(select_bound, itertools.islice(values, size)) for size in groups]


@whole_meaning(affine.parallel)
def parallel(op: OpContext, *operands: Integer) -> list[Any]:
    lower_operand_count = op.attrs["lowerBoundsMap"].dims + op.attrs["lowerBoundsMap"].symbols
    lower, upper = (
        _evaluate_bounds(op, "lower", operands[:lower_operand_count], Integer.max),
        _evaluate_bounds(op, "upper", operands[lower_operand_count:], Integer.min),
    )
    kinds = op.attrs["reductions"]
    totals = [
        get_identity_element(op, kind, type) for kind, type in zip(kinds, op.head.result_types, strict=True)
    ]
    rows = [totals]
    for point in iterate_parallel_loop(op, lower, upper, [*map(op.make_index, op.attrs["steps"])]):
        rows.append(op.run(0, point))
        terms = zip(kinds, totals, rows[-1], strict=True)
        totals = [get_atomic_function(kind)(op, total, term) for kind, total, term in terms]
    for kind, *column in zip(kinds, *rows, strict=True):
        doubt_reduction(op, f"arith.{ATOMIC_KINDS[kind]}", column)
    return totals


@whole_meaning(affine.delinearize_index)
def delinearize_index(op: OpContext, x: Integer, *dynamic: Integer) -> list[Integer]:
    """Split `x` into digits. The outer bound is unused, but a program may assume the first is below it."""
    basis, count = op.get_mixed_values("static_basis", dynamic), len(op.head.result_types)
    op.require(and_conditions(size > 0 for size in basis), "a size is not positive")
    inner_sizes, results = basis[len(basis) - count + 1 :], []
    for stride in _compute_strides(op, inner_sizes):
        op.require(stride > 0, "the product of the sizes overflows")
    for size in reversed(inner_sizes):
        results.append(x % size)
        x //= size
    if len(basis) == count and not op.is_folding:
        op.doubt(~x.ult(basis[0]))
    return [x, *reversed(results)]


@whole_meaning(affine.linearize_index)
def linearize_index(op: OpContext, *operands: Any) -> Integer:
    """Combine the indices into one. `disjoint` asserts that each index is below its bound."""
    indices, dynamic = op.head.group_operands(operands)
    basis = op.get_mixed_values("static_basis", dynamic)
    strides = _compute_strides(op, basis[len(basis) - len(indices) + 1 :])
    terms = [_multiply_nsw(op, index, stride) for index, stride in zip(indices[:-1], strides, strict=True)]
    total: Integer = functools.reduce(functools.partial(_add_nsw, op), [*terms, indices[-1]])
    if "disjoint" in op.attrs and not op.is_folding:
        return total.poison_if(
            ~and_conditions((i >= 0) & (i < n) for i, n in zip(indices[::-1], basis[::-1], strict=False))
        )
    return total
