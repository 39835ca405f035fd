"""Integer minimum and maximum."""

from eggfold.engine import Replacement, Value, constants, rewrite, variables
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_patterns import get_bit_width, get_integer_limits, maxs, maxu, mins, minu

RULE_SET = "folds"

x, y = variables("x y")
c, d = constants("c d")
extremum = maxs | maxu | mins | minu

extremum_self = rewrite(extremum(x, x), x)
extremum_again = rewrite(extremum(extremum(x, y), y), extremum(x, y), eager=True)
extremum_constants = rewrite(extremum(extremum(x, c), d), extremum(x, extremum(c, d)), eager=True)

maxs_absorbs_mins = rewrite(maxs(x, mins(x, y)), x)
mins_absorbs_maxs = rewrite(mins(x, maxs(x, y)), x)
maxu_absorbs_minu = rewrite(maxu(x, minu(x, y)), x)
minu_absorbs_maxu = rewrite(minu(x, maxu(x, y)), x)

maxu_zero = rewrite(maxu(x, 0), x)
minu_zero = rewrite(minu(x, 0), 0)
maxu_ones = rewrite(maxu(x, -1), -1)
minu_ones = rewrite(minu(x, -1), x)


@rewrite(arith("maxsi minsi")(x, c))
def signed_extremum_of_limit(root: Value, x: Value, c: Value) -> Replacement:
    """The signed minimum and maximum of a type are each the absorbing or the neutral operand."""
    low, high = get_integer_limits(True, get_bit_width(x))
    absorbing, neutral = (high, low) if root.op in maxs else (low, high)
    return c if c.integer == absorbing else x if c.integer == neutral else None
