"""The traits of bufferization."""

from eggfold.engine import Effect, declare
from eggfold.rules.dialects import bufferization
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import ACCESS_COST, make_fixed_cost
from eggfold.rules.generic.result_types import infer_from_destination, infer_no_results

TRAITS = [
    declare(
        bufferization("to_buffer to_tensor"), effect=Effect.READ, buffer=0, views=0, cost=make_fixed_cost(1)
    ),
    # A writable buffer may be a distinct copy.
    declare(bufferization.to_buffer, unique=lambda head: "read_only" not in head.attrs),
    # A clone may alias its source, so it is not declared to allocate.
    declare(bufferization("alloc_tensor clone"), effect=Effect.FRESH, cost=make_fixed_cost(4 * ACCESS_COST)),
    declare(bufferization.clone, views=0),
    declare(
        bufferization.dealloc_tensor,
        effect=Effect.WRITE,
        buffer=0,
        cost=make_fixed_cost(ACCESS_COST),
        result=infer_no_results,
    ),
    declare(bufferization.dealloc, cost=lambda head: ACCESS_COST + len(head.operand_types)),
    declare(
        bufferization.materialize_in_destination,
        effect=Effect.WRITE,
        buffer=1,
        cost=make_fixed_cost(4 * ACCESS_COST),
        result=infer_from_destination(1),
    ),
]

ATTRIBUTES = declare_attributes(
    bufferization,
    {
        "alloc_tensor": "memory_space",
        "materialize_in_destination to_tensor": "restrict writable",
        "to_buffer": "read_only",
    },
)
