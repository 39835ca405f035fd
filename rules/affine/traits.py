"""The traits of affine."""

from collections import Counter
from collections.abc import Hashable

from eggfold.engine import INDEX, AffineMap, Effect, Expr, Head, Regions, declare
from eggfold.rules.dialects import affine
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import ACCESS_COST, make_fixed_cost
from eggfold.rules.generic.result_types import infer_element_type, infer_fixed_types, infer_no_results
from eggfold.rules.generic.trait_declarations import declare_pure, declare_yield


def _count_variables_and_divisions(expr: Expr) -> int:
    is_counted = expr.kind not in ("+", "*", "constant")
    return is_counted + sum(map(_count_variables_and_divisions, expr.operands))


def compute_map_size(map: AffineMap) -> int:
    """Count the operands, results, variables and divisions of `map`.

    Sums and scalings are not counted, so that the way an expression is written does not affect its size.
    """
    return map.dims + map.symbols + sum(_count_variables_and_divisions(result) + 1 for result in map.results)


def _compute_complexity_cost(head: Head) -> float:
    """Return a cost that grows with the map or basis but stays under 1, so one op is cheaper than two."""
    map = head.attrs.get("map")
    basis = head.attrs.get("static_basis", ())
    complexity = compute_map_size(map) if isinstance(map, AffineMap) else len(head.operand_types) + len(basis)
    return complexity / (complexity + 16)


def _make_commutative_key(expr: Expr, dims: tuple[int, int]) -> Hashable:
    """Return a key that ignores the order of terms in `expr`, since reordering cannot add an overflow."""
    if not expr.operands:
        return expr.kind, dims[expr.value] if expr.kind == "dim" else expr.value
    if expr.kind != "+":
        return expr.kind, *(_make_commutative_key(operand, dims) for operand in expr.operands)
    terms, worklist = Counter[Hashable](), [expr]
    while worklist:
        if (term := worklist.pop()).kind == "+":
            worklist += term.operands
        else:
            terms[_make_commutative_key(term, dims)] += 1
    return frozenset(terms.items())


def _is_symmetric(head: Head) -> bool:
    """Return whether swapping the map's two dimensions leaves its set of results unchanged."""
    map = head.attrs.get("map")
    if not isinstance(map, AffineMap) or (map.dims, map.symbols) != (2, 0):
        return False
    original, swapped = (
        {_make_commutative_key(result, dims) for result in map.results} for dims in ((0, 1), (1, 0))
    )
    return original == swapped


TRAITS = [
    declare_pure(
        affine("apply min max linearize_index"),
        cost=lambda head: 1 + _compute_complexity_cost(head),
        result=infer_fixed_types(INDEX),
    ),
    declare(affine("apply min max"), commutative=_is_symmetric),
    declare(affine.linearize_index, properties=("disjoint",), flags={"disjoint": "false"}),
    declare_pure(affine.delinearize_index, cost=lambda head: 1 + _compute_complexity_cost(head)),
    declare(affine("load vector_load"), effect=Effect.READ, buffer=0),
    declare(affine.load, result=infer_element_type),
    declare(affine("store vector_store"), effect=Effect.WRITE, buffer=1, result=infer_no_results),
    declare(
        affine("load vector_load store vector_store"),
        cost=lambda head: ACCESS_COST + _compute_complexity_cost(head),
    ),
    declare(
        affine.prefetch,
        effect=Effect.STAY,
        cost=lambda head: 1 + _compute_complexity_cost(head),
        result=infer_no_results,
    ),
    declare(affine.parallel, concurrent=True),
    declare(affine("for parallel"), effect=Effect.NESTED, regions=Regions.LOOP, cost=make_fixed_cost(2)),
    declare(affine.if_, effect=Effect.NESTED, regions=Regions.ONCE, cost=make_fixed_cost(2)),
    declare_yield(affine.yield_),
]

ATTRIBUTES = declare_attributes(
    affine,
    {
        "apply max min load store vector_load vector_store": "map",
        "delinearize_index linearize_index": "static_basis",
        "for": "lowerBoundMap step upperBoundMap",
        "if": "condition",
        "parallel": "lowerBoundsGroups lowerBoundsMap reductions steps upperBoundsGroups upperBoundsMap",
        "prefetch": "isDataCache isWrite localityHint map",
    },
)
