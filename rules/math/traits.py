"""The traits of math."""

from eggfold.engine import declare
from eggfold.rules.dialects import math
from eggfold.rules.generic.costs import DIVIDE_COST, MULTIPLY_COST, TRANSCENDENTAL_COST
from eggfold.rules.generic.result_types import infer_boolean_type
from eggfold.rules.generic.trait_declarations import (
    FASTMATH,
    FASTMATH_SAMPLES,
    ROUNDING_MODE_CHOICES,
    declare_pure,
)

TRAITS = [
    declare_pure("math.*", elementwise=True, flags=FASTMATH, cost=TRANSCENDENTAL_COST),
    declare(math("absi ctlz cttz ctpop ipowi"), flags={}),
    declare(math("absi absf copysign ctlz cttz ctpop ceil floor round roundeven trunc"), cost=1),
    declare(math("isfinite isinf isnan isnormal"), cost=1, result=infer_boolean_type),
    declare(math.clampf, cost=2),
    declare(math.fma, cost=MULTIPLY_COST, explicit=["roundingmode"]),
    declare(math("sqrt rsqrt"), cost=DIVIDE_COST),
    declare(math("powf fpowi ipowi"), cost=2 * TRANSCENDENTAL_COST),
    declare(math.sincos, result=lambda types, attrs: (types[0], types[0])),
    declare(math.fma, choices={"roundingmode": ROUNDING_MODE_CHOICES}),
    declare("math.*", samples=FASTMATH_SAMPLES),
    declare(math("absi ctlz ctpop cttz ipowi"), samples={}),
]
