"""arith.cmpf. A predicate is the set of relations that satisfy it: less, equal, greater and unordered."""

import math

from eggfold.engine import Replacement, Value, constant, constants, refine, rewrite, variables
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_patterns import (
    get_bit_width,
    get_float_value,
    get_integer_limits,
    is_exact_conversion,
)

RULE_SET = "folds"

x, y, inner, predicate = variables("x y inner predicate")
c = constants("c")

_ORDERED_RELATIONS = ["", "=", ">", ">=", "<", "<=", "<>", "<=>"]
_PREDICATES = [
    *map(frozenset, _ORDERED_RELATIONS),
    *(frozenset(f"{relations}?") for relations in [*_ORDERED_RELATIONS[1:7], "", "<=>"]),
]
_ANY_RELATION = _PREDICATES[-1]
_CMPI_PREDICATES = {"=": (0, 0), "<>": (1, 1), "<": (2, 6), "<=": (3, 7), ">": (4, 8), "=>": (5, 9)}
"""The signed and the unsigned cmpi predicate for each set of relations, keyed in sorted order."""


def _fold_predicate(predicate: int, possible: frozenset[str] | set[str]) -> int | None:
    """Return 1 if all `possible` relations satisfy `predicate`, 0 if none does, and otherwise None."""
    satisfied = _PREDICATES[predicate] & possible
    return 1 if satisfied == possible else None if satisfied else 0


cmpf_never = rewrite(arith.cmpf(x, y, predicate=0), 0)
cmpf_always = rewrite(arith.cmpf(x, y, predicate=15), 1)


@rewrite(arith.cmpf(x, x, predicate=predicate))
def cmpf_self(predicate: int) -> Replacement:
    """A float is equal to itself or, if it is a NaN, unordered."""
    return _fold_predicate(predicate, set("=?"))


@rewrite(arith.cmpf(c, x, predicate=predicate), eager=True)
def cmpf_constant_on_the_right(root: Value, c: Value, x: Value, predicate: int) -> Replacement:
    """`c < x` is `x > c`."""
    swapped = frozenset({"<": ">", ">": "<"}.get(relation, relation) for relation in _PREDICATES[predicate])
    return None if x.constant else root.rebuild(x, c, predicate=_PREDICATES.index(swapped))


@rewrite(arith.cmpf(x, c, predicate=predicate))
def cmpf_with_limit(c: Value, predicate: int) -> Replacement:
    """Every value is unordered with a NaN, and none is above +inf or below -inf."""
    number = get_float_value(c)
    impossible = "<=>" if number != number else ">" * (number == math.inf) + "<" * (number == -math.inf)
    return _fold_predicate(predicate, _ANY_RELATION - set(impossible))


@rewrite(arith.xori(inner @ arith.cmpf(x, y, predicate=predicate), 1), eager=True)
def negated_cmpf(inner: Value, x: Value, y: Value, predicate: int) -> Replacement:
    """`not (x < y)` is `x >= y or unordered`."""
    return inner.rebuild(x, y, predicate=_PREDICATES.index(_ANY_RELATION - _PREDICATES[predicate]))


@refine(arith.cmpf(inner @ arith("sitofp uitofp")(x), c, predicate=predicate), eager=True)
def cmpf_of_integer(inner: Value, x: Value, c: Value, predicate: int) -> Replacement:
    """An integer that converts exactly is compared as an integer."""
    number, is_signed = get_float_value(c), inner.op in arith.sitofp
    if number is None or number != number or not is_exact_conversion(inner, x):
        return None
    low, high = get_integer_limits(is_signed, get_bit_width(x))
    if not low <= number <= high:
        return _fold_predicate(predicate, {">" if number < low else "<"})
    relations, floor = set(_PREDICATES[predicate]) - {"?"}, math.floor(number)
    if floor != number:
        # An integer that equals `floor` is less than the constant.
        relations = relations | {"="} if "<" in relations else relations - {"="}
    if len(relations) in (0, 3):
        return int(bool(relations))
    return arith.cmpi(
        x, constant(floor, x.type), predicate=_CMPI_PREDICATES["".join(sorted(relations))][not is_signed]
    )
