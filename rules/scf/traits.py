"""The traits of scf."""

from eggfold.engine import Effect, Regions, declare
from eggfold.rules.dialects import scf
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import make_fixed_cost
from eggfold.rules.generic.trait_declarations import declare_yield

TRAITS = [
    declare(
        scf("for while parallel forall"), effect=Effect.NESTED, regions=Regions.LOOP, cost=make_fixed_cost(2)
    ),
    declare(scf("parallel forall"), concurrent=True),
    declare(scf.parallel, explicit=["unsignedCmp"]),
    declare(
        scf("if index_switch execute_region"),
        effect=Effect.NESTED,
        regions=Regions.ONCE,
        cost=make_fixed_cost(2),
    ),
    # Each result costs as much as the select that can replace it.
    declare(scf("if index_switch"), cost=lambda head: make_fixed_cost(2)(head) + len(head.result_types)),
    declare_yield(scf("yield condition reduce.return")),
    declare_yield(scf.reduce, regions=Regions.LOOP),
    # This terminator's region may contain only parallel insertions.
    declare_yield(scf["forall.in_parallel"], regions=Regions.FIXED),
]

ATTRIBUTES = declare_attributes(
    scf,
    {
        "execute_region": "no_inline",
        "for": "unsignedCmp",
        "forall": "mapping staticLowerBound staticStep staticUpperBound",
        "index_switch": "cases",
    },
)
