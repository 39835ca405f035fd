"""The traits of index."""

from eggfold.engine import I1, INDEX, Materializer, Type, Verbatim, declare
from eggfold.rules.dialects import index
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import DIVIDE_COST, MULTIPLY_COST, get_zero_cost
from eggfold.rules.generic.result_types import infer_boolean_type, infer_fixed_types
from eggfold.rules.generic.scalar_semantics import PREDICATE_NAMES
from eggfold.rules.generic.trait_declarations import declare_pure, make_constant_reader, scalar_to_attribute


def _build_scalar_materializer(type: Type) -> Materializer:
    return lambda value: (
        {"value": scalar_to_attribute(value)} if value.type == type and not value.is_poison else None
    )


TRAITS = [
    declare_pure("index.*", elementwise=True),
    declare(
        index("constant bool.constant"),
        elementwise=False,
        cost=get_zero_cost,
        constant=make_constant_reader("value"),
    ),
    declare(index.constant, materialize=_build_scalar_materializer(INDEX)),
    declare(index["bool.constant"], materialize=_build_scalar_materializer(I1)),
    declare(index.sizeof, elementwise=False, result=infer_fixed_types(INDEX)),
    declare(index("add mul and or xor maxs maxu mins minu"), commutative=True),
    declare(index.mul, cost=MULTIPLY_COST),
    declare(index("divs divu ceildivs ceildivu floordivs rems remu"), cost=DIVIDE_COST),
    declare(index.cmp, result=infer_boolean_type),
    declare(index.cmp, choices={"pred": [Verbatim(f"#index.cmp_predicate<{p}>") for p in PREDICATE_NAMES]}),
]

ATTRIBUTES = declare_attributes(index, {"bool.constant constant": "value", "cmp": "pred"})
