"""Integer comparisons, in arith and in index."""

import operator
import re
from collections.abc import Callable

from eggfold.engine import Call, Replacement, Rule, Term, Value, Verbatim, constants, rewrite, variables
from eggfold.rules.dialects import arith, index
from eggfold.rules.generic.scalar_patterns import (
    add,
    get_bit_width,
    get_integer_limits,
    maxs,
    maxu,
    mins,
    minu,
    sub,
    xor,
)

RULE_SET = "folds"

x, y, inner = variables("x y inner")
c, d = constants("c d")
# LLVM 22 prints `#index<cmp_predicate slt>`, and LLVM 24 `#index.cmp_predicate<slt>`.
_INDEX_PREDICATE = re.compile(r"\w+(?=>)")

compare, extend = arith.cmpi | index.cmp, arith("extsi extui")

_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
_SWAPPED_RELATIONS = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_NEGATED_RELATIONS = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}


def _parse_predicate(op: Value) -> tuple[str, str]:
    """Return the signedness ("s", "u", or "" for an equality) and the relation of the comparison `op`."""
    name = (
        _PREDICATES[op.attrs["predicate"]]
        if op.op in arith.cmpi
        else _INDEX_PREDICATE.findall(op.attrs["pred"])[0]
    )
    return name[:-2], name[-2:]


def negate_predicate(predicate: int) -> int:
    """Return the cmpi predicate that holds exactly when `predicate` does not."""
    name = _PREDICATES[predicate]
    return _PREDICATES.index(name[:-2] + _NEGATED_RELATIONS[name[-2:]])


def _build_comparison(op: Value, predicate: str, lhs: Term, rhs: Term) -> Call:
    if op.op in arith.cmpi:
        return arith.cmpi(lhs, rhs, predicate=_PREDICATES.index(predicate))
    return index.cmp(lhs, rhs, pred=Verbatim(_INDEX_PREDICATE.sub(predicate, op.attrs["pred"])))


@rewrite(compare(x, x))
def compare_self(root: Value) -> Replacement:
    """A value is equal to itself, and neither less nor greater."""
    return int(_parse_predicate(root)[1] in ("eq", "le", "ge"))


@rewrite(compare(c, x), eager=True)
def compare_constant_on_the_right(root: Value, c: Value, x: Value) -> Replacement:
    """`c < x` is `x > c`."""
    sign, relation = _parse_predicate(root)
    return None if x.constant else _build_comparison(root, sign + _SWAPPED_RELATIONS[relation], x, c)


@rewrite(arith.xori(inner @ compare(x, y), 1), eager=True)
def negated_comparison(inner: Value, x: Value, y: Value) -> Replacement:
    """`not (x < y)` is `x >= y`."""
    sign, relation = _parse_predicate(inner)
    return _build_comparison(inner, sign + _NEGATED_RELATIONS[relation], x, y)


def _build_equality_rule(left: Call, right: Term, new_left: Term, new_right: Term, name: str) -> Rule:
    """Build a rule that rewrites `left == right` to `new_left == new_right`, and likewise for `!=`.

    Wrapping preserves equality but not order, so only `eq` and `ne` can move an op to the other side.
    """

    @rewrite(compare(left, right), eager=True, name=name)
    def rule(root: Value) -> Replacement:
        """In an equality, an invertible op moves to the other side."""
        return None if _parse_predicate(root)[0] else root.rebuild(new_left, new_right)

    return rule


EQUALITIES = [
    _build_equality_rule((sub | xor)(x, y), 0, x, y, "equal_difference"),
    _build_equality_rule(add(x, c), d, x, arith.subi(d, c), "equal_after_add"),
    _build_equality_rule(sub(x, c), d, x, arith.addi(d, c), "equal_after_sub"),
    _build_equality_rule(xor(x, c), d, x, arith.xori(d, c), "equal_after_xor"),
]


@rewrite(arith.cmpi(x, c), eager=True)
def compare_truth(root: Value, x: Value, c: Value) -> Replacement:
    """An i1 that is compared with true or false for equality is itself or its negation."""
    sign, relation = _parse_predicate(root)
    if get_bit_width(x) != 1 or sign or c.integer is None:
        return None
    return x if (relation == "eq") == bool(c.integer) else arith.xori(x, 1)


def _build_narrow_comparison(root: Value, extension: Value, lhs: Term, rhs: Term) -> Call:
    """Build the comparison `root` on `left` and `right`, which have the type from before `extension`.

    Zero-extended values are non-negative, so their signed order is the unsigned order of their sources.
    """
    sign, relation = _parse_predicate(root)
    return _build_comparison(
        root, ("u" if sign and extension.op in arith.extui else sign) + relation, lhs, rhs
    )


@rewrite(arith.cmpi(inner @ extend(x), extend(y)), eager=True)
def compare_extensions(root: Value, inner: Value, x: Value, y: Value) -> Replacement:
    """Applying the same extension to both operands does not change a comparison."""
    return _build_narrow_comparison(root, inner, x, y) if x.type == y.type else None


def _wrap_to_width(value: int, sign: str, bit_width: int) -> int:
    """Return the low `bits` bits of `number`, read as signed if `sign` is "s" and otherwise as unsigned."""
    minimum = get_integer_limits(sign == "s", bit_width)[0]
    return (value - minimum) % (1 << bit_width) + minimum


def _fold_comparison_in_range(
    root: Value, c: Value, sign: str, bounds: Callable[[int], tuple[int, int]]
) -> int | None:
    """Return the result of comparing with `c`, if it is the same for every value within `bounds`.

    `bounds` maps a bit width to the inclusive range of the left operand, with the signedness `sign`.
    """
    predicate_sign, relation = _parse_predicate(root)
    if c.integer is None or predicate_sign not in ("", sign) or not get_bit_width(c):
        return None
    results, relation_holds = set(), getattr(operator, relation)
    for bits in (32, 64) if root.op in index.cmp else (get_bit_width(c),):
        (low, high), rhs = bounds(bits), _wrap_to_width(c.integer, sign, bits)
        results |= {relation_holds(low, rhs), relation_holds(high, rhs)}
        # The two endpoints decide an ordering, but an equality may also hold between them.
        if len(results) > 1 or (not predicate_sign and low < rhs < high):
            return None
    return int(results.pop())


@rewrite(compare(x, c))
def compare_with_limit(root: Value, c: Value) -> Replacement:
    """No value is below the minimum of its type, or above the maximum."""
    sign = _parse_predicate(root)[0]
    return _fold_comparison_in_range(root, c, sign, lambda bits: get_integer_limits(sign == "s", bits))


@rewrite(compare(inner @ (maxs | maxu | mins | minu)(x, d), c))
def compare_extremum(root: Value, inner: Value, c: Value, d: Value) -> Replacement:
    """`max(x, d)` is at least d and `min(x, d)` at most d, which may decide a comparison with c."""
    sign, bound = "s" if inner.op in maxs | mins else "u", d.integer
    if bound is None:
        return None

    def compute_bounds(bits: int) -> tuple[int, int]:
        (low, high), bound_value = get_integer_limits(sign == "s", bits), _wrap_to_width(bound, sign, bits)
        return (bound_value, high) if inner.op in maxs | maxu else (low, bound_value)

    return _fold_comparison_in_range(root, c, sign, compute_bounds)


@rewrite(arith.cmpi(inner @ extend(x), c), eager=True)
def compare_extension_with_constant(root: Value, inner: Value, x: Value, c: Value) -> Replacement:
    """A constant that fits the narrow type is compared in that type; any other may decide the result."""
    if c.integer is None or not get_bit_width(x):
        return None
    sign = "s" if inner.op in arith.extsi else "u"
    low, high = get_integer_limits(sign == "s", get_bit_width(x))
    if low <= c.integer <= high:
        return _build_narrow_comparison(root, inner, x, arith.trunci(c, type=x.type))
    return _fold_comparison_in_range(
        root, c, "s" if sign == "s" else _parse_predicate(root)[0] or "u", lambda bits: (low, high)
    )
