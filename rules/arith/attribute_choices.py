"""The possible values of arith attributes, from which the checker instantiates rules."""

from eggfold.engine import UNIT, Verbatim, declare
from eggfold.rules.dialects import arith
from eggfold.rules.generic.trait_declarations import FASTMATH_SAMPLES, ROUNDING_MODE_CHOICES

_OVERFLOW_CHOICES = [None, *(Verbatim(f"#arith.overflow<{flags}>") for flags in ("nsw", "nuw", "nsw, nuw"))]

TRAITS = [
    declare(arith("addi subi muli shli trunci"), choices={"overflowFlags": _OVERFLOW_CHOICES}),
    declare(arith("divsi divui shrsi shrui"), choices={"isExact": [None, UNIT]}),
    declare(arith.cmpi, choices={"predicate": range(10)}),
    declare(arith.cmpf, choices={"predicate": range(16)}),
    declare(arith("extui index_castui uitofp"), choices={"nonNeg": [None, UNIT]}),
    declare(arith("addf subf mulf divf truncf convertf"), choices={"roundingmode": ROUNDING_MODE_CHOICES}),
    declare(arith("addf subf mulf divf remf negf cmpf extf truncf"), samples=FASTMATH_SAMPLES),
    declare(arith("maximumf maxnumf minimumf minnumf convertf"), samples=FASTMATH_SAMPLES),
]
