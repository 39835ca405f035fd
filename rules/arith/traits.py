"""The traits of arith."""

from collections.abc import Mapping
from typing import Any

from eggfold.engine import Constant, declare
from eggfold.rules.dialects import arith
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import DIVIDE_COST, MULTIPLY_COST, get_zero_cost
from eggfold.rules.generic.result_types import infer_boolean_type, infer_from_operand
from eggfold.rules.generic.trait_declarations import (
    FASTMATH,
    declare_pure,
    is_literal,
    make_constant_reader,
    scalar_to_attribute,
)


def _materialize_constant(value: Constant) -> Mapping[str, Any] | None:
    type = value.type
    scalar_type = type.element.inner or type.element
    is_signless = scalar_type.kind in ("index", "float") or (
        scalar_type.kind == "integer" and scalar_type.name[0] == "i"
    )
    if not is_signless or not is_literal(value):
        return None
    return {"value": value if type.is_shaped else scalar_to_attribute(value)}


_DIVISIONS = arith("divsi divui ceildivsi ceildivui floordivsi remsi remui divf remf")
_EXTREMA = arith("maxsi maxui minsi minui")
_FLOAT_EXTREMA = arith("maximumf maximumnumf maxnumf minimumf minimumnumf minnumf")
_WIDE_PRODUCTS = arith("mulsi_extended mului_extended")

TRAITS = [
    declare_pure("arith.*", elementwise=True),
    declare(
        arith.constant,
        elementwise=False,
        cost=get_zero_cost,
        constant=make_constant_reader("value"),
        materialize=_materialize_constant,
    ),
    declare(arith("addi muli andi ori xori addf mulf addui_extended"), commutative=True),
    declare(_EXTREMA | _FLOAT_EXTREMA | _WIDE_PRODUCTS, commutative=True),
    declare(arith("addi subi muli shli trunci"), flags={"overflowFlags": "#arith.overflow<none>"}),
    # A unit attribute is unset by being absent, so it has no syntax for "none".
    declare(arith("divsi divui shrsi shrui"), flags={"isExact": ""}),
    declare(arith("extui index_castui uitofp"), flags={"nonNeg": ""}),
    declare(arith("addf subf mulf divf convertf"), explicit=["roundingmode"]),
    declare(arith("addf subf mulf divf remf negf cmpf extf truncf") | _FLOAT_EXTREMA, flags=FASTMATH),
    declare(arith("convertf flush_denormals scaling_extf scaling_truncf"), flags=FASTMATH),
    declare(arith("muli mulf scaling_extf scaling_truncf"), cost=MULTIPLY_COST),
    declare(_DIVISIONS, cost=DIVIDE_COST),
    declare(arith("cmpi cmpf"), result=infer_boolean_type),
    declare(arith.select, result=infer_from_operand(1)),
    declare(
        arith("addui_extended subui_extended"),
        cost=2,
        result=lambda types, attrs: (types[0], infer_boolean_type(types, attrs)),
    ),
    declare(_WIDE_PRODUCTS, cost=2 * MULTIPLY_COST, result=lambda types, attrs: (types[0], types[0])),
]

ATTRIBUTES = declare_attributes(
    arith,
    {
        "cmpf cmpi": "predicate",
        "constant": "value",
        "scaling_truncf truncf": "roundingmode",
    },
)
