"""Affine loops and conditionals: simplification of bounds and sets, and folding where the outcome is known.

Calls and unknown ops are never deleted based on arithmetic alone: a region that contains one is kept even if
it is unreachable, unless its set is one of MLIR's canonical forms of false and true, `1 == 0` and `0 == 0`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import gcd

from eggfold.engine import (
    ANY,
    INDEX,
    AffineMap,
    Editor,
    Effect,
    IntegerSet,
    Op,
    Region,
    Ssa,
    restructure,
    to_affine_expr,
)
from eggfold.rules.affine.traits import compute_map_size
from eggfold.rules.analysis.affine_forms import (
    MAX_MAP_SIZE,
    AffineScope,
    build_affine_apply,
    find_used_operands,
    select_extremum_candidates,
)
from eggfold.rules.analysis.loop_ranges import compute_induction_range, compute_trip_count_range
from eggfold.rules.analysis.polynomials import INDEX_MODULUS, Polynomial
from eggfold.rules.dialects import affine
from eggfold.rules.generic.region_edits import is_empty

RULE_SET = "folds"

MapWithOperands = tuple[AffineMap, list[Ssa]]


def _get_apply_producer(value: Ssa) -> Op | None:
    op = value.definer
    return op if op and op.name in affine.apply and isinstance(op.attrs["map"], AffineMap) else None


def _has_unknown_effects(region: Region, editor: Editor) -> bool:
    return any(Effect.UNKNOWN in editor.effects(op) for block in region.blocks for op in block)


def _compose_with_producers(map: AffineMap, operands: Sequence[Ssa], scope: AffineScope) -> list[Polynomial]:
    used = find_used_operands(map, operands)
    inputs = [
        scope.apply_map(op.attrs["map"], op.operands)[0]
        if value in used and (op := _get_apply_producer(value))
        else value
        for value in operands
    ]
    return scope.apply_map(map, inputs)


def _measure_complexity(map: AffineMap) -> tuple[int, int]:
    return compute_map_size(map), sum(1 for result in map.results for _ in result.leaves())


def _is_simpler(new: MapWithOperands, old: MapWithOperands) -> bool:
    """Return whether `new` is simpler than `old`. A purely syntactic change does not justify a new round."""
    absorbs = any(_get_apply_producer(value) and value not in new[1] for value in old[1])
    return _measure_complexity(new[0]) < _measure_complexity(old[0]) or (
        absorbs and compute_map_size(new[0]) <= MAX_MAP_SIZE
    )


def _simplify_map(
    old: MapWithOperands, select_results: Callable[[list[Polynomial]], list[Polynomial]] = list
) -> MapWithOperands:
    if isinstance(old[0], AffineMap) and (old[1] or len(old[0].results) > 1):
        for merges_duplicates in (True, False):
            scope = AffineScope(compute_induction_range, merges_duplicates=merges_duplicates)
            with suppress(ArithmeticError):
                new = scope.build_map(select_results(_compose_with_producers(*old, scope)), as_symbols=True)
                return new if _is_simpler(new, old) else old
    return old


@restructure(affine.for_(*ANY))
def affine_for_bounds(op: Op, editor: Editor) -> None:
    """Bounds absorb constants and `affine.apply`, and drop the results that never determine the bound."""
    starts, ends, initial = op.groups
    old = (op.attrs["lowerBoundMap"], starts), (op.attrs["upperBoundMap"], ends)
    lower = _simplify_map(old[0], lambda results: select_extremum_candidates(results, -1))
    upper = _simplify_map(old[1], lambda results: select_extremum_candidates(results, 1))
    if (lower, upper) != old:
        editor.rebuild(op, [lower[1], upper[1], initial], lowerBoundMap=lower[0], upperBoundMap=upper[0])


@restructure(affine.parallel(ANY, *ANY))
def affine_parallel_bounds(op: Op, editor: Editor) -> None:
    """Bounds absorb constants and `affine.apply`."""
    starts, operands = op.attrs["lowerBoundsMap"], list(op.operands)
    if isinstance(starts, AffineMap):
        count = starts.dims + starts.symbols
        old = (starts, operands[:count]), (op.attrs["upperBoundsMap"], operands[count:])
        lower, upper = map(_simplify_map, old)
        if (lower, upper) != old:
            editor.rebuild(op, lower[1] + upper[1], lowerBoundsMap=lower[0], upperBoundsMap=upper[0])


@restructure(affine.for_(*ANY))
def affine_for_few_trips(op: Op, editor: Editor) -> None:
    """A loop with trip count 0 yields its initial values, and a loop with trip count 1 is its body."""
    (starts, _, initial), count, lower = op.groups, compute_trip_count_range(op), op.attrs["lowerBoundMap"]
    if count.high == 0:
        for result, value in zip(op.results, initial, strict=True):
            editor.replace_uses(result, value)
        if not _has_unknown_effects(op.regions[0], editor):
            editor.erase(op)
    elif count.low == count.high == 1 and len(lower.results) == 1:
        start = editor.build(build_affine_apply(lower, starts), INDEX, op)
        editor.replace(op, editor.inline(op.body, [start, *initial], op))


@restructure(affine.parallel(*ANY))
def affine_parallel_no_trips(op: Op, editor: Editor) -> None:
    """A parallel loop with no reductions and an empty dimension is removed."""
    never_runs = any(
        compute_trip_count_range(op, variable.position).high == 0 for variable in op.body.arguments
    )
    if never_runs and not op.results and not _has_unknown_effects(op.regions[0], editor):
        editor.erase(op)


def _evaluate_constraint(expr: Polynomial, is_equality: bool) -> bool | None:
    """Return whether `expr == 0` (if `is_equality`) or `expr >= 0` holds, or None if that is unknown."""
    low, high, _ = expr.range
    if is_equality:
        # Wrapping preserves divisibility only by powers of two.
        total, modulus = (
            (atom.operands[0], INDEX_MODULUS) if (atom := expr.atom) and atom.kind == "wrap" else (expr, 0)
        )
        is_never_zero = (
            low > 0 or high < 0 or total.offset % (gcd(modulus, *(k for _, k in total.terms)) or 1)
        )
        return False if is_never_zero else True if low == high else None
    return True if low >= 0 else False if high < 0 else None


def _evaluate_constraints(op: Op, scope: AffineScope) -> dict[tuple[Polynomial, bool], bool | None]:
    """Map each distinct (expression, is_equality) constraint to its truth value, or None if unknown."""
    condition = op.attrs["condition"]
    with suppress(ArithmeticError):
        if isinstance(condition, IntegerSet):
            exprs = _compose_with_producers(_to_constraint_map(condition), op.operands, scope)
            return {
                constraint: _evaluate_constraint(*constraint)
                for constraint in zip(exprs, condition.equalities, strict=True)
            }
    return {}


def _to_constraint_map(condition: IntegerSet) -> AffineMap:
    return AffineMap(condition.dims, condition.symbols, condition.constraints)


@restructure(affine.if_(*ANY))
def affine_if_known(op: Op, editor: Editor) -> None:
    """A conditional whose set always holds, or never does, is the branch taken."""
    constraints = _evaluate_constraints(op, AffineScope(compute_induction_range))
    is_false = False in constraints.values()
    if is_false or set(constraints.values()) == {True}:
        condition = op.attrs["condition"]
        is_literal = condition.equalities == (True,) and condition.constraints == (
            to_affine_expr(int(is_false)),
        )
        if is_literal or not _has_unknown_effects(op.regions[not is_false], editor):
            blocks = op.regions[is_false].blocks
            editor.replace(op, editor.inline(blocks[0], [], op) if blocks else [])


@restructure(affine.if_(*ANY))
def affine_if_condition(op: Op, editor: Editor) -> None:
    """A set absorbs constants and `affine.apply`, and drops the constraints that always hold."""
    scope = AffineScope(compute_induction_range)
    constraints = _evaluate_constraints(op, scope)
    kept = [constraint for constraint, holds in constraints.items() if not holds] or list(constraints)
    with suppress(ArithmeticError):
        constraint_map, operands = scope.build_map([expr for expr, _ in kept], as_symbols=True)
        if kept and _is_simpler(
            (constraint_map, operands), (_to_constraint_map(op.attrs["condition"]), list(op.operands))
        ):
            equalities = tuple(is_equality for _, is_equality in kept)
            editor.rebuild(
                op,
                operands,
                condition=IntegerSet(
                    constraint_map.dims, constraint_map.symbols, constraint_map.results, equalities
                ),
            )


@restructure(affine.if_(*ANY))
def affine_if_empty_else(op: Op, editor: Editor) -> None:
    """An empty `else` region of a conditional with no results is removed."""
    for block in list(op.regions[1].blocks):
        if not op.results and is_empty(op.regions[1]):
            editor.erase(block.terminator)
            editor.remove_block(block)
