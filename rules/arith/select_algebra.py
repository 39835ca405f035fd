"""Moving ops through `select`. The unselected operand may be poison, so it must stay guarded by a select."""

from eggfold.engine import constants, rewrite, variables
from eggfold.rules.dialects import arith

RULE_SET = "algebra"

p, x, y, z, w = variables("p x y z w")
a, b, c = constants("a b c")
select = arith.select

# Divisions are excluded: their undefined behaviour occurs even if the result is not selected.
total = arith("addi subi muli andi ori xori minsi minui maxsi maxui addf subf mulf")

select_same_left = rewrite(select(p, total(x, y), total(x, z)), total(x, select(p, y, z)))
select_same_right = rewrite(select(p, total(y, x), total(z, x)), total(select(p, y, z), x))
select_on_both_sides = rewrite(total(select(p, x, y), select(p, z, w)), select(p, total(x, z), total(y, w)))
select_constants_left = rewrite(total(select(p, a, b), c), select(p, total(a, c), total(b, c)))
select_constants_right = rewrite(total(c, select(p, a, b)), select(p, total(c, a), total(c, b)))

cast = arith("extsi extui trunci index_cast index_castui extf sitofp uitofp negf")
select_of_casts = rewrite(
    select(p, cast(x), cast(y)), cast(select(p, x, y)), when=lambda x, y: x.type == y.type
)
cast_of_selected_constants = rewrite(
    cast(select(p, a, b), type=w), select(p, cast(a, type=w), cast(b, type=w))
)
