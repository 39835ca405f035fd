"""The traits of func."""

from eggfold.engine import Effect, Regions, declare
from eggfold.rules.dialects import func
from eggfold.rules.generic.attributes import FUNCTION_ATTRIBUTES, declare_attributes
from eggfold.rules.generic.costs import TRANSCENDENTAL_COST, get_zero_cost, make_fixed_cost
from eggfold.rules.generic.result_types import infer_no_results
from eggfold.rules.generic.trait_declarations import declare_pure

TRAITS = [
    declare(func.func, regions=Regions.ISOLATED),
    declare(func.return_, effect=Effect.STAY, cost=get_zero_cost, result=infer_no_results),
    declare_pure(func.constant, cost=get_zero_cost),
    declare(func("call call_indirect"), cost=make_fixed_cost(TRANSCENDENTAL_COST)),
]

ATTRIBUTES = declare_attributes(
    func,
    {
        "call": "arg_attrs callee no_inline res_attrs",
        "call_indirect": "arg_attrs res_attrs",
        "constant": "value",
        "func": f"{FUNCTION_ATTRIBUTES} dlti no_inline",
    },
)
