"""`linearize_index` and `delinearize_index`. Sizes are positive, and an outer bound is assumed to hold."""

from math import prod

from eggfold.engine import ANY, Replacement, Term, Value, refine, variables
from eggfold.rules.analysis.index_bases import (
    build_delinearize_index,
    build_linearize_index,
    compute_digits,
    get_basis,
)
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.analysis.polynomials import Polynomial
from eggfold.rules.dialects import affine

RULE_SET = "folds"

x, inner, k = variables("x inner k")


def _is_disjoint(op: Value) -> bool:
    return "disjoint" in op.attrs


def _has_constant(sizes: list[Value]) -> bool:
    return any((size.integer or 0) > 0 for size in sizes)


@refine(affine.delinearize_index(x, *ANY), eager=True)
def delinearize_simplify(x: Value, root: Value) -> Replacement:
    """Constant sizes become static, a digit of size 1 is 0, a sole digit is the index, and constants fold."""
    basis = get_basis(root)
    if x.integer is not None and all(isinstance(size, int) for size in basis[1:]):
        return [
            digit.offset
            for digit in compute_digits(
                Polynomial.from_value(x.integer), [*map(Polynomial.from_value, basis[1:])]
            )
        ]
    if len(basis) == 1:
        return x
    if 1 not in basis and not _has_constant(root.operands[1:]):
        return None
    digit_terms = iter(build_delinearize_index(x, [size for size in basis if size != 1]))
    return [0 if size == 1 else next(digit_terms) for size in basis]


@refine(affine.linearize_index(*ANY), eager=True)
def linearize_simplify(root: Value) -> Replacement:
    """Constant sizes become static, no-op digits are dropped, a sole digit is the index; constants fold."""
    (indices, dynamic), basis, disjoint = root.groups, get_basis(root), _is_disjoint(root)
    kept = [(i, s) for i, s in zip(indices, basis, strict=True) if s != 1 or not (disjoint or i.integer == 0)]
    while kept and kept[0][0].integer == 0:
        kept.pop(0)
    if all(i.integer is not None for i, _ in kept) and all(isinstance(s, int) for _, s in kept[1:]):
        return sum((i.integer or 0) * prod(s for _, s in kept[n + 1 :]) for n, (i, _) in enumerate(kept))
    if len(kept) == len(indices) > 1 and not _has_constant(dynamic):
        return None
    outer = kept[0][1] if disjoint or len(kept) == len(indices) else None
    return build_linearize_index([i for i, _ in kept], [outer, *(s for _, s in kept[1:])], disjoint)


@refine(affine.delinearize_index(inner @ affine.linearize_index(*ANY), *ANY), eager=True)
def delinearize_of_linearize(inner: Value, root: Value) -> Replacement:
    """Disjoint digits are recovered where the bases share a suffix, or one size is the product of several."""
    indices, linearize_basis, delinearize_basis = inner.groups[0], get_basis(inner), get_basis(root)
    tail: list[Term] = []
    while _is_disjoint(inner) and len(linearize_basis) > 1:
        factor_counts = (
            n
            for n in range(1, len(delinearize_basis))
            if _is_product(linearize_basis[-1], delinearize_basis[-n:])
        )
        if not (count := next(factor_counts, 0)):
            break
        tail = build_delinearize_index(indices.pop(), delinearize_basis[-count:]) + tail
        linearize_basis, delinearize_basis = linearize_basis[:-1], delinearize_basis[:-count]
    return (
        build_delinearize_index(
            build_linearize_index(indices, linearize_basis, disjoint=True), delinearize_basis
        )
        + tail
        if tail
        else None
    )


def _is_product(size: Term, factors: list[Term]) -> bool:
    static = [factor for factor in factors if isinstance(factor, int)]
    return [size] == factors or (len(static) == len(factors) and size == prod(static))


@refine(affine.linearize_index(*ANY, inner @ affine.delinearize_index(*ANY).result(0), *ANY), eager=True)
def linearize_of_delinearize(inner: Value, root: Value) -> Replacement:
    """All the digits of an index, in order and with their original sizes, merge into one: that index."""
    indices, basis, delinearize_basis = root.groups[0], get_basis(root), get_basis(inner)
    if inner not in indices:
        return None
    start = indices.index(inner)
    end = start + len(delinearize_basis)
    definitions = [(value.head, value.operands, value.position) for value in indices[start:end]]
    if (
        definitions != [(inner.head, inner.operands, n) for n in range(len(delinearize_basis))]
        or basis[start + 1 : end] != delinearize_basis[1:]
    ):
        return None
    if start and end < len(indices) and not _is_disjoint(root):
        return None  # the index times its stride may overflow, though each partial sum of the digits fits
    size = prod(basis[start:end], start=Index.from_value(1)).to_mixed_entry() if start else None
    merged = [*indices[:start], inner.operands[0], *indices[end:]]
    return build_linearize_index(merged, [*basis[:start], size, *basis[end:]], _is_disjoint(root))
