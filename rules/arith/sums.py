"""Integer addition, subtraction and multiplication. They wrap, so the rules hold at every width."""

from eggfold.engine import constants, refine, rewrite, variables
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_patterns import add, get_bit_width, is_index, mul, sub

RULE_SET = "folds"

x, y, z = variables("x y z")
c, d = constants("c d")

add_zero = rewrite(add(x, 0), x)
sub_zero = rewrite(sub(x, 0), x)
sub_self = rewrite(sub(x, x), 0)
mul_zero = rewrite(mul(x, 0), 0)
mul_one = rewrite(mul(x, 1), x)

add_undoes_sub = rewrite(add(sub(x, y), y), x)
sub_undoes_add = rewrite(sub(add(x, y), y), x)
sub_undoes_sub = rewrite(sub(x, sub(x, y)), y)
sub_own_minuend = rewrite(sub(sub(x, y), x), sub(0, y), eager=True)
sub_own_sum = rewrite(sub(x, add(x, y)), sub(0, y), eager=True)
sub_common_addend = rewrite(sub(add(x, y), add(x, z)), sub(y, z), eager=True)

add_negated = rewrite(add(x, sub(0, y)), sub(x, y), eager=True)
sub_negated = rewrite(sub(x, sub(0, y)), arith.addi(x, y), eager=True)
add_times_minus_one = rewrite(add(x, mul(y, -1)), arith.subi(x, y), eager=True)
sub_times_minus_one = rewrite(sub(x, mul(y, -1)), arith.addi(x, y), eager=True)

# Two consecutive constants merge: the op on them is folded when it is built.
add_add_constants = rewrite(add(add(x, c), d), add(x, add(c, d)), eager=True)
add_sub_constants = rewrite(add(sub(x, c), d), add(x, sub(d, c)), eager=True)
add_reversed_sub_constants = rewrite(add(sub(c, x), d), sub(add(c, d), x), eager=True)
sub_add_constants = rewrite(sub(add(x, c), d), add(x, sub(c, d)), eager=True)
sub_sub_constants = rewrite(sub(sub(x, c), d), sub(x, arith.addi(c, d)), eager=True)
sub_reversed_sub_constants = rewrite(sub(sub(c, x), d), sub(sub(c, d), x), eager=True)
constant_minus_add = rewrite(sub(d, add(x, c)), sub(sub(d, c), x), eager=True)
constant_minus_sub = rewrite(sub(d, sub(x, c)), sub(arith.addi(c, d), x), eager=True)
constant_minus_reversed_sub = rewrite(sub(d, sub(c, x)), arith.addi(x, sub(d, c)), eager=True)
mul_mul_constants = rewrite(mul(mul(x, c), d), mul(x, mul(c, d)), eager=True)

wide_product = arith("mulsi_extended mului_extended")

add_extended_zero = refine(arith.addui_extended(x, 0), [x, 0])
mul_extended_zero = rewrite(wide_product(x, 0), [0, 0])
mului_extended_one = refine(arith.mului_extended(x, 1), [x, 0])
# In an i1, 1 is -1; and no op extends to an index.
mulsi_extended_one = rewrite(
    arith.mulsi_extended(x, 1).result(1),
    arith.extsi(arith.cmpi(x, 0, predicate=2)),
    when=lambda x: get_bit_width(x) > 1 and not is_index(x),
    eager=True,
)
mulsi_extended_one_low = rewrite(arith.mulsi_extended(x, 1).result(0), x)

# These are profitable only if the other result is unused, which extraction determines.
add_extended_sum = rewrite(arith.addui_extended(x, y).result(0), arith.addi(x, y))
mul_extended_low = rewrite(wide_product(x, y).result(0), arith.muli(x, y))
