"""The mixed-radix bases of `affine.linearize_index` and `affine.delinearize_index`."""

from collections.abc import Sequence
from typing import Any

from eggfold.engine import DYNAMIC, INDEX, UNIT, Term, Value
from eggfold.rules.analysis.polynomials import Polynomial
from eggfold.rules.dialects import affine

Basis = list[Any]
"""An int or a term for each digit. The first is None when the op has no outer bound."""


def get_basis(op: Value) -> Basis:
    """Return the basis of `op`, with positive constants as ints."""
    is_delinearize = op.op in affine.delinearize_index
    count = len(op.head.result_types) if is_delinearize else len(op.groups[0])
    dynamic = iter(op.operands[1 if is_delinearize else count :])
    sizes = [next(dynamic) if size == DYNAMIC else size for size in op.attrs["static_basis"]]
    folded = [s.integer if isinstance(s, Value) and (s.integer or 0) > 0 else s for s in sizes]
    return [None] * (count - len(sizes)) + folded


def _split_basis(basis: Basis) -> tuple[list[Term], tuple[int, ...]]:
    sizes = [size for size in basis if size is not None]
    dynamic = [size for size in sizes if not isinstance(size, int)]
    return dynamic, tuple(size if isinstance(size, int) else DYNAMIC for size in sizes)


def build_linearize_index(indices: Sequence[Term], basis: Basis, disjoint: bool) -> Term:
    if len(indices) < 2:
        return indices[0] if indices else 0
    dynamic, static = _split_basis(basis)
    flags: dict[str, Any] = {"disjoint": UNIT} if disjoint else {}
    return affine.linearize_index(list(indices), dynamic, static_basis=static, **flags)


def build_delinearize_index(index: Term, basis: Basis) -> list[Term]:
    if len(basis) < 2:
        return [index] * len(basis)
    dynamic, static = _split_basis(basis)
    call = affine.delinearize_index(index, *dynamic, static_basis=static, type=[INDEX] * len(basis))
    return call.results(len(basis))


def compute_digits(index: Polynomial, inner_sizes: Sequence[Polynomial]) -> list[Polynomial]:
    """Return the results of `delinearize_index`, given its basis without the outer bound."""
    inner_digits, stride = [], Polynomial.from_value(1)
    for size in reversed(inner_sizes):
        inner_digits.append(index % (stride * size) // stride)
        stride *= size
    return [index // stride, *reversed(inner_digits)]
