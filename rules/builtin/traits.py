"""The traits of builtin."""

from eggfold.engine import Regions, declare
from eggfold.rules.dialects import builtin
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import VIEW_COST, make_fixed_cost
from eggfold.rules.generic.trait_declarations import declare_pure

TRAITS = [
    declare(builtin.module, regions=Regions.ISOLATED),
    declare_pure(builtin.unrealized_conversion_cast, cost=make_fixed_cost(VIEW_COST)),
]

ATTRIBUTES = declare_attributes(builtin, {"module": "dlti sym_name sym_visibility"})
