"""Integer division. A zero divisor or a quotient that overflows is undefined, so these are refinements."""

from eggfold.engine import refine, variables
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_patterns import parse_flags, rems, remu, signed_quotient, unsigned_quotient

RULE_SET = "folds"

x, y, product = variables("x y product")
quotient, remainder = signed_quotient | unsigned_quotient, rems | remu
division = quotient | remainder

quotient_by_one = refine(quotient(x, 1), x)
quotient_by_minus_one = refine(signed_quotient(x, -1), arith.subi(0, x), eager=True)
quotient_by_self = refine(quotient(x, x), 1)
division_of_zero = refine(division(0, x), 0)

remainder_by_one = refine(remainder(x, 1), 0)
remainder_by_minus_one = refine(rems(x, -1), 0)
remainder_by_self = refine(remainder(x, x), 0)
remainder_again = refine(remainder(remainder(x, y), y), remainder(x, y), eager=True)

# Only a product that does not wrap is a multiple of its factors.
PRODUCTS = [
    refine(
        ops(product @ arith.muli(x, y), y),
        result,
        when=lambda product, flag=flag: flag in parse_flags(product, "overflowFlags"),
        name=f"{name}_of_product",
    )
    for name, ops, flag, result in (
        ("signed_quotient", signed_quotient, "nsw", x),
        ("unsigned_quotient", unsigned_quotient, "nuw", x),
        ("signed_remainder", rems, "nsw", 0),
        ("unsigned_remainder", remu, "nuw", 0),
    )
]
