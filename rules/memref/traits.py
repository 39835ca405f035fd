"""The traits of memref."""

from eggfold.engine import INDEX, Effect, Head, Regions, declare
from eggfold.rules.dialects import memref
from eggfold.rules.generic.attributes import SLICE_ATTRIBUTES, declare_attributes
from eggfold.rules.generic.costs import ACCESS_COST, MULTIPLY_COST, VIEW_COST, make_fixed_cost
from eggfold.rules.generic.result_types import infer_element_type, infer_fixed_types, infer_no_results
from eggfold.rules.generic.trait_declarations import declare_pure, declare_yield


def _compute_view_use_cost(head: Head) -> float:
    """Return the cost of using a view.

    It exceeds an affine.apply plus an index per dimension, so that accesses to the source are cheaper.
    """
    return 0.5 + 2.25 * max(head.operand_types[0].rank, 1)


def _compute_view_cost(head: Head) -> float:
    """Return the cost of a view op. The op and each extra operand exceed a cast, which may replace them."""
    return 1.5 * VIEW_COST + 3 * VIEW_COST * (len(head.operand_types) - 1)


def _compute_allocation_cost(head: Head) -> float:
    """Return the cost of an allocation. Each dynamic size adds a multiplication."""
    return 4 * ACCESS_COST + MULTIPLY_COST * len(head.operand_types)


TRAITS = [
    declare_pure(
        memref("subview expand_shape collapse_shape"),
        views=0,
        cost=make_fixed_cost(VIEW_COST),
        use_cost=_compute_view_use_cost,
    ),
    declare_pure(
        memref("transpose reinterpret_cast view"),
        views=0,
        cost=make_fixed_cost(VIEW_COST),
        use_cost=_compute_view_use_cost,
    ),
    declare(memref("subview reinterpret_cast view"), cost=_compute_view_cost),
    declare_pure(
        memref("cast memory_space_cast"),
        views=0,
        cost=make_fixed_cost(VIEW_COST),
        use_cost=lambda head: VIEW_COST,
    ),
    declare_pure(
        memref("assume_alignment extract_strided_metadata"), views=0, cost=make_fixed_cost(VIEW_COST)
    ),
    declare(memref.reshape, effect=Effect.READ, buffer=1, views=0, cost=make_fixed_cost(ACCESS_COST)),
    declare_pure(
        memref("dim rank extract_aligned_pointer_as_index"),
        cost=make_fixed_cost(0.5),
        result=infer_fixed_types(INDEX),
    ),
    declare_pure(memref.get_global, cost=make_fixed_cost(VIEW_COST)),
    declare(memref("alloc alloca"), effect=Effect.FRESH, allocates=True, cost=_compute_allocation_cost),
    declare(memref.realloc, cost=make_fixed_cost(8 * ACCESS_COST)),
    declare(memref.load, effect=Effect.READ, buffer=0, result=infer_element_type),
    declare(memref.store, effect=Effect.WRITE, buffer=1, result=infer_no_results),
    declare(memref("load store"), cost=make_fixed_cost(ACCESS_COST), defaults={"nontemporal": False}),
    declare(
        memref.copy,
        effect=Effect.WRITE,
        buffer=1,
        cost=make_fixed_cost(4 * ACCESS_COST),
        result=infer_no_results,
    ),
    declare(
        memref.dealloc,
        effect=Effect.WRITE,
        buffer=0,
        cost=make_fixed_cost(ACCESS_COST),
        result=infer_no_results,
    ),
    declare(memref.prefetch, effect=Effect.STAY, cost=make_fixed_cost(1), result=infer_no_results),
    # An atomic op may order other threads' writes to any buffer, so its effect stays unknown.
    declare(memref.atomic_rmw, cost=make_fixed_cost(4 * ACCESS_COST)),
    declare(memref.alloca_scope, effect=Effect.NESTED, regions=Regions.ONCE, cost=make_fixed_cost(VIEW_COST)),
    declare_yield(memref("alloca_scope.return atomic_yield")),
]

ATTRIBUTES = declare_attributes(
    memref,
    {
        "alloc alloca assume_alignment load realloc store": "alignment",
        "atomic_rmw": "kind",
        "collapse_shape": "reassociation",
        "expand_shape": "reassociation static_output_shape",
        "get_global": "name",
        "prefetch": "isDataCache isWrite localityHint",
        "reinterpret_cast subview": SLICE_ATTRIBUTES,
        "transpose": "permutation",
    },
)
