"""Parenthesization of chains of matrix products.

Associativity enumerates every parenthesization of a short chain. Its matches grow as the fourth power of the
length, so for a long chain the optimal one is computed and added to the e-graph like any other term.
"""

from collections.abc import Callable, Sequence
from operator import add

from eggfold.engine import (
    AffineMap,
    Call,
    Replacement,
    Term,
    Type,
    Value,
    analysis,
    constant,
    constants,
    refine,
    region,
    rewrite,
    variables,
)
from eggfold.rules.dialects import linalg, stablehlo, tensor

RULE_SET = "algebra"

a, b, c, init, inner = variables("a b c init inner")
zero = constants("zero")

MAX_ENUMERATED_LENGTH = 6
"""The maximum length of a chain for which every parenthesization is added to the e-graph."""

MAX_CHAIN_LENGTH = 512
"""Finding the optimal parenthesization takes cubic time, so a longer chain is left unchanged."""

_MAPS = tuple(AffineMap.projection(3, kept) for kept in ((0, 2), (2, 1), (0, 1)))
_ROWS_BY_COLUMNS = "#stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>"
products = linalg.matmul | stablehlo.dot_general


def _is_standard_matmul(op: Value) -> bool:
    """Return whether `op` multiplies rows by columns of non-empty static matrices, with no conversion."""
    if op.op not in products or len(op.types) != 1:
        return False
    if any(type.rank != 2 or not type.count or type.annotation for type in op.head.operand_types):
        return False
    if any(type.element != op.type.element for type in op.head.operand_types):
        return False
    if op.op in linalg.matmul:
        return bool(op.attrs.get("indexing_maps", _MAPS) == _MAPS)
    return op.attrs["dot_dimension_numbers"] == _ROWS_BY_COLUMNS and "algorithm" not in op.attrs


def _may_associate(root: Value, fast_math: bool) -> bool:
    return _is_standard_matmul(root) and root.type.element.kind in (
        ("integer", "float") if fast_math else ("integer",)
    )


def _is_zero(value: Value) -> bool:
    initial_value = value.constant or (value.operands[0].constant if value.op in linalg.fill else None)
    return bool(initial_value and initial_value.bits == (0,))


def _is_product(value: Value, like: Value) -> bool:
    """Return whether `value` is just the product of two matrices, by the same op as `like`."""
    is_same_op = value.op == like.op and _is_standard_matmul(value) and value.attrs == like.attrs
    return is_same_op and (value.op not in linalg.matmul or _is_zero(value.operands[2]))


def _build_zero_matrix(like: Value, type: Type) -> Term:
    """Build a zero matrix of `type` in the same form as `like`: a constant or a fill."""
    if like.constant:
        return constant(0, type)
    body = region([type.element] * 2, lambda value, _: linalg.yield_(value))
    return linalg.fill([constant(0, type.element)], [tensor.empty(type=type)], type=type, body=body)


def _build_product(like: Value, left: Term, right: Term, shape: Sequence[int | None]) -> Call:
    type = like.type.with_shape(shape)
    zeros = [_build_zero_matrix(operand, type) for operand in like.operands[2:]]
    return like.rebuild(left, right, *zeros, type=type)


@analysis
def _count_factors(value: Value) -> int:
    """Return the number of factors of `value`, capped at `MAX_ENUMERATED_LENGTH + 1`."""
    return (
        min(sum(map(_count_factors, value.operands[:2])), MAX_ENUMERATED_LENGTH + 1)
        if value.op in products
        else 1
    )


def _build_reassociation(root: Value, inner: Value, fast_math: bool, factors: Sequence[Value]) -> Replacement:
    if not _may_associate(root, fast_math) or not _is_product(inner, root):
        return None
    top = root
    while (
        _count_factors(top) <= MAX_ENUMERATED_LENGTH
        and top.users
        and (user := top.users[0])
        and user.op in products
    ):
        if top not in user.operands[:2]:
            break
        top = user
    if max(_count_factors(top), sum(map(_count_factors, factors))) > MAX_ENUMERATED_LENGTH:
        return None
    a, b, c = factors
    if root.operands[:2] == [inner, c]:
        operands = a, _build_product(inner, b, c, (b.type.shape[0], c.type.shape[1]))
    else:
        operands = _build_product(inner, a, b, (a.type.shape[0], b.type.shape[1])), c  # type: ignore[assignment]
    return root.rebuild(*operands, *root.operands[2:])


# The patterns match the inner product's accumulator, so nothing is dropped and both terms share one e-class.
_PRODUCT_PATTERNS: dict[str, Callable[[Term, Term], Call]] = {
    "matmul": lambda x, y: linalg.matmul(x, y, zero),
    "filled_matmul": lambda x, y: linalg.matmul(x, y, linalg.fill(zero, tensor.empty())),
    "dot_general": stablehlo.dot_general,
}


def _reassociate_product(
    root: Value, inner: Value, a: Value, b: Value, c: Value, fast_math: bool
) -> Replacement:
    """(A B) C = A (B C), both ways, in a short chain of integers, or of floats under `--fast-math`."""
    return _build_reassociation(root, inner, fast_math, (a, b, c))


rotations = [
    rewrite(pattern, name=f"{name}_associate_{side}")(_reassociate_product)
    for name, product in _PRODUCT_PATTERNS.items()
    for side, pattern in (
        ("right", product(a, b).ops(inner @ product(a, b), c, *init)),
        ("left", product(b, c).ops(a, inner @ product(b, c), *init)),
    )
]


def _compute_optimal_splits(sizes: Sequence[int]) -> list[list[int]]:
    """Return, for factors i to j, the last factor of the left half that minimizes the multiplications."""
    count = len(sizes) - 1
    by_start = [[0] for _ in range(count)]  # the costs of i..i, i..i+1, and so on
    by_end = [[0] for _ in range(count)]  # the costs of j..j, j-1..j, and so on
    splits = [[0] * count for _ in range(count)]
    for length in range(1, count):
        for i, j in enumerate(range(length, count)):
            outer_size = sizes[i] * sizes[j + 1]
            halves = map(add, by_start[i], reversed(by_end[j]), strict=False)
            costs = [
                half + outer_size * size for half, size in zip(halves, sizes[i + 1 : j + 1], strict=True)
            ]
            min_cost = min(costs)
            splits[i][j] = i + costs.index(min_cost)
            by_start[i].append(min_cost)
            by_end[j].append(min_cost)
    return splits


def _is_single_use_product(value: Value, user: Value) -> bool:
    return _is_product(value, user) and len(value.users) == 1


@refine(products(a, b, *init))
def matmul_chain(root: Value, a: Value, b: Value, init: list[Value], fast_math: bool) -> Replacement:
    """A chain of products is reassociated for the fewest multiplications; a shared product ends the chain."""
    if not _may_associate(root, fast_math) or not (_is_product(a, root) or _is_product(b, root)):
        return None
    user = root.users[0] if root.users else None
    if (
        user
        and user.op in products
        and _is_standard_matmul(user)
        and root in user.operands[:2]
        and _is_single_use_product(root, user)
    ):
        return None
    factors: list[Value] = []
    inner_products, worklist = [], [b, a]
    while worklist and len(factors) <= MAX_CHAIN_LENGTH:
        value = worklist.pop()
        if _is_single_use_product(value, root):
            inner_products.append(value)
            worklist += value.operands[1::-1]
        else:
            factors.append(value)
    if not 2 < len(factors) <= MAX_CHAIN_LENGTH:
        return None
    sizes = [factors[0].type.sizes[0], *(factor.type.sizes[1] for factor in factors)]
    splits = _compute_optimal_splits(sizes)

    def build_subchain(i: int, j: int) -> Term:
        if i == j:
            return factors[i]
        return _build_product(
            inner_products[0],
            build_subchain(i, splits[i][j]),
            build_subchain(splits[i][j] + 1, j),
            (sizes[i], sizes[j + 1]),
        )

    last = len(factors) - 1
    return root.rebuild(build_subchain(0, splits[0][last]), build_subchain(splits[0][last] + 1, last), *init)
