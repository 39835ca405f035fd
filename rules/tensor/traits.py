"""The traits of tensor."""

from eggfold.engine import INDEX, Effect, Head, Regions, declare
from eggfold.rules.analysis.tensors import is_size_erasing_cast
from eggfold.rules.dialects import tensor
from eggfold.rules.generic.attributes import SLICE_ATTRIBUTES, declare_attributes
from eggfold.rules.generic.costs import ACCESS_COST, OPERAND_COST, VIEW_COST, make_fixed_cost
from eggfold.rules.generic.result_types import (
    infer_element_type,
    infer_fixed_types,
    infer_from_operand,
    infer_no_results,
)
from eggfold.rules.generic.trait_declarations import declare_pure, declare_yield


def _compute_cast_cost(head: Head) -> float:
    """Return the cost of a cast.

    Erasing static sizes costs less than an operand, so an op with static sizes plus a cast back is cheaper.
    """
    return (
        OPERAND_COST / 2
        if is_size_erasing_cast(head.operand_types[0], head.type)
        else VIEW_COST + OPERAND_COST
    )


TRAITS = [
    declare_pure(tensor.cast, cost=_compute_cast_cost),
    declare_pure(tensor("bitcast collapse_shape expand_shape empty"), cost=make_fixed_cost(VIEW_COST)),
    declare_pure(tensor.reshape, cost=make_fixed_cost(ACCESS_COST)),
    declare_pure(tensor("dim rank"), cost=make_fixed_cost(0.5), result=infer_fixed_types(INDEX)),
    declare_pure(tensor.extract, cost=make_fixed_cost(ACCESS_COST - 1), result=infer_element_type),
    declare_pure(tensor.insert, cost=make_fixed_cost(ACCESS_COST), result=infer_from_operand(1)),
    declare_pure(tensor("from_elements splat"), cost=make_fixed_cost(1)),
    declare_pure(tensor.extract_slice, cost=make_fixed_cost(ACCESS_COST)),
    declare_pure(tensor.insert_slice, cost=make_fixed_cost(2 * ACCESS_COST), result=infer_from_operand(1)),
    declare_pure(tensor("concat gather scatter"), cost=make_fixed_cost(4 * ACCESS_COST)),
    declare_pure(tensor("generate pad"), regions=Regions.LOOP, cost=make_fixed_cost(4 * ACCESS_COST)),
    declare_yield(tensor.yield_),
    # It has no result: it defines a result of the enclosing scf.forall.
    declare(
        tensor.parallel_insert_slice,
        effect=Effect.YIELD,
        cost=make_fixed_cost(2 * ACCESS_COST),
        result=infer_no_results,
    ),
]

ATTRIBUTES = declare_attributes(
    tensor,
    {
        "collapse_shape": "reassociation",
        "concat": "dim",
        "expand_shape": "reassociation static_output_shape",
        "extract_slice insert_slice parallel_insert_slice": SLICE_ATTRIBUTES,
        "gather": "gather_dims unique",
        "pad": "nofold static_high static_low",
        "scatter": "scatter_dims unique",
    },
)
