"""Float sums whose order of evaluation is unspecified."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from eggfold.engine import Float, Integer, OpContext

REDUCTION_ORDER_CHOICE = "the order of a reduction"


def check_sum_order(op: OpContext, terms: Sequence[Sequence[Any]]) -> None:
    """Mark a sum of `terms` (lists of factors) as unspecified, unless all evaluation orders agree."""
    if not terms or isinstance(terms[0][0], Integer) or op.target.reals == "all":
        return
    op.doubt(op.is_folding or bool(op.target.reals) or not _is_exact_sum(terms), REDUCTION_ORDER_CHOICE)


def _is_exact_sum(terms: Sequence[Sequence[Any]]) -> bool:
    """Return whether all factors are integers too small for any rounding, and the sum has a fixed sign."""
    magnitude, has_positive_term = 0, False
    for factors in terms:
        if (product := _multiply_integers(factors)) is None:
            return False
        magnitude += abs(product)
        has_positive_term |= sum(factor.sign.bits for factor in factors) % 2 == 0
    float_format = terms[0][0].format
    limit = min(2 << float_format.fraction_bits, float_format.decode_bits(float_format.max_finite_bits))
    # A sum of negative zeros is -0.0, or 0.0 if the implementation starts from 0.0.
    return bool(magnitude <= limit and (magnitude or has_positive_term))


def _multiply_integers(factors: Iterable[Any]) -> int | None:
    """Return the product of the float `factors`, or None unless each is a known integer."""
    product = 1
    for factor in factors:
        if not isinstance(factor, Float) or not factor.pattern.is_known:
            return None
        value = factor.format.decode_bits(factor.bits)
        if value != 0 and not (isinstance(value, Fraction) and value.is_integer()):
            return None
        product *= int(value)
    return product
