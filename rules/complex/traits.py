"""The traits of complex."""

from collections.abc import Mapping
from typing import Any

from eggfold.engine import Constant, Head, declare, types
from eggfold.rules.dialects import complex_
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import MULTIPLY_COST, TRANSCENDENTAL_COST, get_zero_cost
from eggfold.rules.generic.result_types import infer_boolean_type
from eggfold.rules.generic.trait_declarations import (
    FASTMATH,
    FASTMATH_SAMPLES,
    attribute_to_constant,
    declare_pure,
    scalar_to_attribute,
)


def _read_constant(head: Head) -> Constant | None:
    assert head.type.inner
    real, imaginary = (attribute_to_constant(part, head.type.inner) for part in head.attrs["value"])
    if not (real and imaginary):
        return None
    return Constant(head.type, (real.bits[0] | imaginary.bits[0] << real.type.width,))


def _materialize_constant(value: Constant) -> Mapping[str, Any] | None:
    part_type = value.type.inner
    if value.is_poison or value.type.kind != "complex" or part_type is None:
        return None
    if part_type.kind != "float" and not part_type.name.startswith("i"):
        return None
    imaginary, real = divmod(value.bits[0], 1 << part_type.width)
    return {"value": [scalar_to_attribute(Constant(part_type, (bits,))) for bits in (real, imaginary)]}


TRAITS = [
    declare_pure("complex.*", elementwise=True, flags=FASTMATH, cost=3 * TRANSCENDENTAL_COST),
    declare(complex_("constant create bitcast eq neq"), flags={}),
    declare(
        complex_.constant,
        elementwise=False,
        cost=get_zero_cost,
        constant=_read_constant,
        materialize=_materialize_constant,
    ),
    declare(complex_("add eq neq"), commutative=True),
    declare(complex_("create re im bitcast conj"), cost=1),
    declare(complex_("add sub neg eq neq"), cost=2),
    declare(complex_.mul, cost=4 * MULTIPLY_COST + 2),
    declare(complex_("re im abs angle"), result=lambda operand_types, attrs: operand_types[0].inner),
    declare(complex_.create, result=lambda operand_types, attrs: types.make_complex(operand_types[0])),
    declare(complex_("eq neq"), result=infer_boolean_type),
    declare("complex.*", samples=FASTMATH_SAMPLES),
    declare(complex_("bitcast create eq im neq re"), samples={}),
]

ATTRIBUTES = declare_attributes(complex_, {"constant": "value"})
