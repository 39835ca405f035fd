"""The traits of vector."""

from collections.abc import Mapping, Sequence
from typing import Any

from eggfold.engine import INDEX, Effect, Head, Regions, Type, declare
from eggfold.rules.dialects import vector
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import (
    ACCESS_COST,
    MULTIPLY_COST,
    VIEW_COST,
    count_input_elements,
    count_result_elements,
    estimate_element_count,
    estimate_iteration_count,
    make_fixed_cost,
    make_multiply_cost,
)
from eggfold.rules.generic.result_types import (
    infer_element_type,
    infer_fixed_types,
    infer_from_destination,
    infer_from_operand,
    infer_no_results,
)
from eggfold.rules.generic.trait_declarations import FASTMATH, declare_pure, declare_yield


def _infer_extract_type(types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    source, depth = types[0], len(attrs["static_position"])
    return (
        source.with_shape(source.shape[depth:], source.scalable[depth:])
        if depth < source.rank
        else source.element
    )


def _infer_transpose_type(types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    source, order = types[0], attrs["permutation"]
    return source.with_shape([source.shape[i] for i in order], [source.scalable[i] for i in order])


def _infer_slice_type(types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    source, sizes = types[0], attrs["sizes"]
    return source.with_shape([*sizes, *source.shape[len(sizes) :]], source.scalable)


def _infer_shuffle_type(types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    return types[0].with_shape([len(attrs["mask"]), *types[0].shape[1:]])


def _count_contract_iterations(head: Head) -> float:
    return estimate_iteration_count(head.attrs["indexing_maps"], head.operand_types)


def _compute_reduction_cost(head: Head) -> float:
    return 2 + count_input_elements(head) * (
        MULTIPLY_COST if head.attrs["kind"] == "#vector.kind<mul>" else 1
    )


def _compute_transfer_cost(head: Head) -> float:
    """Return the cost of a transfer. Each dimension that may be out of bounds adds a bounds check."""
    return make_fixed_cost(ACCESS_COST + 1)(head) + VIEW_COST * tuple(head.attrs.get("in_bounds", ())).count(
        False
    )


def _compute_mask_cost(head: Head) -> float:
    """Return the cost of a vector.mask. A passthru operand adds one select per lane."""
    return make_fixed_cost(1)(head) + sum(map(estimate_element_count, head.operand_types[1:]))


_READS = vector("load maskedload expandload gather transfer_read")
_WRITES = vector("maskedstore compressstore scatter")

TRAITS = [
    declare_pure(vector("shape_cast bitcast"), cost=make_fixed_cost(VIEW_COST)),
    declare_pure(vector.type_cast, views=0, cost=make_fixed_cost(VIEW_COST)),
    declare_pure(vector("constant_mask step"), cost=make_fixed_cost(VIEW_COST)),
    declare_pure(vector.vscale, cost=make_fixed_cost(VIEW_COST), result=infer_fixed_types(INDEX)),
    declare_pure(vector("broadcast create_mask from_elements scalable.extract"), cost=make_fixed_cost(1)),
    declare_pure(
        vector.to_elements,
        cost=make_fixed_cost(1),
        result=lambda types, attrs: [types[0].element] * estimate_element_count(types[0]),
    ),
    declare_pure(vector.extract, cost=make_fixed_cost(1), result=_infer_extract_type),
    declare_pure(vector.extract_strided_slice, cost=make_fixed_cost(1.5), result=_infer_slice_type),
    declare_pure(vector("insert scalable.insert"), cost=make_fixed_cost(1), result=infer_from_operand(1)),
    declare_pure(vector.insert_strided_slice, cost=make_fixed_cost(1.5), result=infer_from_operand(1)),
    declare_pure(vector("interleave deinterleave"), cost=make_fixed_cost(1.5)),
    declare_pure(vector.shuffle, cost=make_fixed_cost(2), result=_infer_shuffle_type),
    declare_pure(vector.transpose, cost=make_fixed_cost(2), result=_infer_transpose_type),
    declare_pure(vector.fma, elementwise=True, cost=MULTIPLY_COST),
    declare_pure(
        vector.outerproduct, cost=make_multiply_cost(count_result_elements), work=count_result_elements
    ),
    declare_pure(
        vector.contract,
        cost=make_multiply_cost(_count_contract_iterations),
        work=_count_contract_iterations,
        result=infer_from_operand(2),
    ),
    declare_pure(
        vector("reduction multi_reduction scan"), cost=_compute_reduction_cost, work=count_input_elements
    ),
    declare(vector("contract multi_reduction reduction"), flags=FASTMATH),
    declare(vector.reduction, result=infer_element_type),
    declare(vector.multi_reduction, result=infer_from_operand(1)),
    declare(_READS, effect=Effect.READ, buffer=0),
    declare(_WRITES, effect=Effect.WRITE, buffer=0, result=infer_from_destination(0)),
    declare(vector("store transfer_write"), effect=Effect.WRITE, buffer=1, result=infer_from_destination(1)),
    declare(vector("transfer_read transfer_write gather scatter"), pure_on_values=True),
    declare(vector("load store"), cost=make_fixed_cost(ACCESS_COST), defaults={"nontemporal": False}),
    declare(vector("maskedload maskedstore"), cost=make_fixed_cost(ACCESS_COST + 1)),
    declare(vector("transfer_read transfer_write"), cost=_compute_transfer_cost),
    declare(vector("expandload compressstore gather scatter"), cost=make_fixed_cost(4 * ACCESS_COST)),
    # The region contains exactly the masked op.
    declare(vector.mask, effect=Effect.NESTED, regions=Regions.FIXED, cost=_compute_mask_cost),
    declare_yield(vector.yield_),
    declare(vector.print, effect=Effect.STAY, result=infer_no_results),
]

ATTRIBUTES = declare_attributes(
    vector,
    {
        "compressstore expandload gather load maskedload maskedstore scatter store": "alignment",
        "constant_mask": "mask_dim_sizes",
        "contract": "indexing_maps iterator_types kind",
        "extract insert": "static_position",
        "extract_strided_slice": "offsets sizes strides",
        "insert_strided_slice": "offsets strides",
        "multi_reduction": "kind reduction_dims",
        "outerproduct reduction": "kind",
        "print": "punctuation stringLiteral",
        "scalable.extract scalable.insert": "pos",
        "scan": "inclusive kind reduction_dim",
        "shuffle": "mask",
        "transfer_read transfer_write": "in_bounds permutation_map",
        "transpose": "permutation",
    },
)
