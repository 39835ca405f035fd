"""The folds of math, other than constant folding."""

from eggfold.engine import refine, rewrite, variables
from eggfold.rules.dialects import arith, math

RULE_SET = "folds"

x, y, z, whole = variables("x y z whole")
absolute, rounding = math("absf absi"), math("ceil floor round roundeven trunc")

absolute_twice = rewrite(absolute(absolute(x)), absolute(x), eager=True)
absf_of_negf = rewrite(math.absf(arith.negf(x)), math.absf(x), eager=True)
absf_of_copysign = rewrite(math.absf(math.copysign(x, y)), math.absf(x), eager=True)
absi_of_negation = rewrite(math.absi(arith.subi(0, x)), math.absi(x), eager=True)
copysign_self = rewrite(math.copysign(x, x), x)
copysign_drops_sign = rewrite(math.copysign((math.absf | arith.negf)(x), y), math.copysign(x, y), eager=True)

rounding_twice = refine(rounding(whole @ math("ceil floor round roundeven trunc")(x)), whole)
rounding_of_integer = refine(rounding(whole @ arith("sitofp uitofp")(x)), whole)

powf_one = refine(math.powf(x, 1.0), x)
powf_zero = refine(math.powf(x, 0.0), 1.0)
fpowi_zero = refine(math.fpowi(x, 0), 1.0)
ipowi_zero = refine(math.ipowi(x, 0), 1)
ipowi_of_one = refine(math.ipowi(1, x), 1)
# In an i1, 1 is -1.
integer_power_one = refine(
    math("ipowi fpowi")(x, 1), x, when=lambda root: root.head.operand_types[1].element.width > 1
)

fma_times_one = refine(math.fma(x, 1.0, z), arith.addf(x, z), eager=True)
fma_one_times = refine(math.fma(1.0, y, z), arith.addf(y, z), eager=True)
fma_plus_negative_zero = refine(math.fma(x, y, -0.0), arith.mulf(x, y), eager=True)
