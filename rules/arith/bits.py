"""Bitwise ops and shifts. -1 has every bit set, so `xor(x, -1)` is the complement of x."""

from eggfold.engine import constants, refine, rewrite, variables
from eggfold.rules.generic.scalar_patterns import and_, or_, shl, shrs, shru, xor

RULE_SET = "folds"

x, y = variables("x y")
c, d = constants("c d")
and_or, or_xor, bitwise, shift = and_ | or_, or_ | xor, and_ | or_ | xor, shl | shrs | shru

and_zero = rewrite(and_(x, 0), 0)
and_ones = rewrite(and_(x, -1), x)
or_xor_zero = rewrite(or_xor(x, 0), x)
or_ones = rewrite(or_(x, -1), -1)
and_or_self = rewrite(and_or(x, x), x)
xor_self = rewrite(xor(x, x), 0)

and_complement = rewrite(and_(x, xor(x, -1)), 0)
or_complement = rewrite(or_(x, xor(x, -1)), -1)
xor_undoes_xor = rewrite(xor(xor(x, y), y), x)
and_or_again = rewrite(and_or(and_or(x, y), y), and_or(x, y), eager=True)
and_absorbs_or = rewrite(and_(x, or_(x, y)), x)
or_absorbs_and = rewrite(or_(x, and_(x, y)), x)
bitwise_constants = rewrite(bitwise(bitwise(x, c), d), bitwise(x, bitwise(c, d)), eager=True)

shift_by_zero = rewrite(shift(x, 0), x)
# A shift by the width or more is poison.
shift_of_zero = refine(shift(0, x), 0)
shift_of_sign = refine(shrs(-1, x), -1)
