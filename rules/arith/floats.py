"""Float arithmetic. Which NaN an op returns is unspecified, so a rule that removes an op is a refinement."""

import math

from eggfold.engine import Replacement, Value, constants, refine, rewrite, variables
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_patterns import get_float_value, has_fastmath_flags

RULE_SET = "folds"

x, y = variables("x y")
c = constants("c")
scale, extremum = arith("mulf divf"), arith("maximumf minimumf maxnumf minnumf")

# -0.0 + 0.0 is 0.0, so the additive identity is -0.0.
addf_negative_zero = refine(arith.addf(x, -0.0), x)
subf_zero = refine(arith.subf(x, 0.0), x)
scale_by_one = refine(scale(x, 1.0), x)
scale_by_minus_one = refine(scale(x, -1.0), arith.negf(x), eager=True)
negf_twice = rewrite(arith.negf(arith.negf(x)), x)


@refine(scale(arith.negf(x), arith.negf(y)), eager=True)
def scale_negations(root: Value, x: Value, y: Value) -> Replacement:
    """`-x * -y` is `x * y`, and `-x / -y` is `x / y`."""
    return root.rebuild(x, y)


@refine(arith.addf(x, arith.negf(y)), eager=True)
def addf_negated(root: Value, x: Value, y: Value) -> Replacement:
    """`x + -y` is `x - y`."""
    return arith.subf(x, y, **root.attrs)


@refine(arith.subf(x, arith.negf(y)), eager=True)
def subf_negated(root: Value, x: Value, y: Value) -> Replacement:
    """`x - -y` is `x + y`."""
    return arith.addf(x, y, **root.attrs)


addf_zero = refine(
    arith.addf(x, 0.0), x, when=lambda root, fast_math: has_fastmath_flags(root, "nsz", fast_math)
)
subf_negative_zero = refine(
    arith.subf(x, -0.0), x, when=lambda root, fast_math: has_fastmath_flags(root, "nsz", fast_math)
)
subf_self = refine(
    arith.subf(x, x), 0.0, when=lambda root, fast_math: has_fastmath_flags(root, "nnan", fast_math)
)


@refine(arith.mulf(x, c))
def mulf_zero(root: Value, c: Value, fast_math: bool) -> Replacement:
    """`x * 0` is 0, given `nnan` and `nsz`."""
    return c if has_fastmath_flags(root, "nnan nsz", fast_math) and get_float_value(c) == 0 else None


float_extremum_self = refine(extremum(x, x), x)


@refine(extremum(x, c))
def float_extremum_of_limit(root: Value, x: Value, c: Value, fast_math: bool) -> Replacement:
    """A NaN or an infinity is absorbing or neutral, unless the result depends on whether x is a NaN."""
    number, skips_nan = get_float_value(c), root.op in arith("maxnumf minnumf")
    if number != number:
        return x if skips_nan else c
    absorbing = math.inf if root.op in arith("maximumf maxnumf") else -math.inf
    is_ordered = has_fastmath_flags(root, "nnan", fast_math)
    if number == absorbing and (skips_nan or is_ordered):
        return c
    return x if number == -absorbing and (not skips_nan or is_ordered) else None
