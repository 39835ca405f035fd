"""The traits of cf."""

from eggfold.engine import Effect, declare
from eggfold.rules.dialects import cf
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import VIEW_COST, make_fixed_cost
from eggfold.rules.generic.result_types import infer_no_results

TRAITS = [
    declare(cf.br, effect=Effect.STAY, cost=make_fixed_cost(VIEW_COST), result=infer_no_results),
    declare(cf("cond_br switch"), effect=Effect.STAY, cost=make_fixed_cost(3), result=infer_no_results),
    declare(cf.assert_, effect=Effect.STAY, cost=make_fixed_cost(1), result=infer_no_results),
]

ATTRIBUTES = declare_attributes(
    cf, {"assert": "msg", "cond_br": "branch_weights", "switch": "case_operand_segments case_values"}
)
