"""The ring of wrapping integers, on scalars and vectors alike."""

from eggfold.engine import constants, rewrite, variables
from eggfold.rules.dialects import arith, index

RULE_SET = "algebra"

x, y, z = variables("x y z")
c = constants("c")

group = arith("addi muli andi ori xori minsi minui maxsi maxui") | index("add mul and or xor")
associate = rewrite(group(group(x, y), z), group(x, group(y, z)))

add, sub, mul = arith.addi, arith.subi, arith.muli

add_then_subtract = rewrite(sub(add(x, y), z), add(x, sub(y, z)))
subtract_then_add = rewrite(add(x, sub(y, z)), sub(add(x, y), z))
subtract_twice = rewrite(sub(sub(x, y), z), sub(x, add(y, z)))
subtract_sum = rewrite(sub(x, add(y, z)), sub(sub(x, y), z))
subtract_difference = rewrite(sub(x, sub(y, z)), sub(add(x, z), y))
cancel_addend = rewrite(sub(add(x, y), add(x, z)), sub(y, z))
cancel_subtrahend = rewrite(add(add(x, y), sub(z, y)), add(x, z))
telescope = rewrite(add(sub(x, y), sub(y, z)), sub(x, z))

# With associativity, factoring gives Horner's form.
term = add | sub
factor = rewrite(term(mul(x, y), mul(x, z)), mul(x, term(y, z)))
factor_after = rewrite(term(mul(x, y), x), mul(x, term(y, 1)))
factor_before = rewrite(sub(x, mul(x, y)), mul(x, sub(1, y)))
distribute = rewrite(mul(x, term(y, z)), term(mul(x, y), mul(x, z)))
add_double = rewrite(add(add(x, x), mul(x, c)), mul(x, add(c, 2)))
difference_of_squares = rewrite(sub(mul(x, x), mul(y, y)), mul(add(x, y), sub(x, y)))
multiply_negations = rewrite(mul(sub(0, x), sub(0, y)), mul(x, y))
multiply_negation = rewrite(mul(sub(0, x), y), sub(0, mul(x, y)))

shiftable = arith("addi subi andi ori xori")
factor_shift_left = rewrite(shiftable(arith.shli(x, z), arith.shli(y, z)), arith.shli(shiftable(x, y), z))
bitwise, shift = arith("andi ori xori"), arith("shrui shrsi")
factor_shift_right = rewrite(bitwise(shift(x, z), shift(y, z)), shift(bitwise(x, y), z))
