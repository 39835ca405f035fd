"""The traits of linalg. Its ops are pure on tensors; on memrefs they may read and write anything."""

from collections.abc import Sequence

from eggfold.engine import INDEX, AffineMap, Effect, Head, Regions, declare
from eggfold.rules.analysis.structured_ops import (
    CONVOLUTIONS,
    ELEMENTWISE,
    NAMED_OPS,
    POOLINGS,
    PRODUCT_LOOPS,
    PRODUCTS,
)
from eggfold.rules.dialects import linalg
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import (
    ACCESS_COST,
    VIEW_COST,
    count_input_elements,
    estimate_element_count,
    estimate_iteration_count,
    estimate_volume,
    make_fixed_cost,
    make_multiply_cost,
)
from eggfold.rules.generic.result_types import infer_fixed_types, infer_from_destination
from eggfold.rules.generic.trait_declarations import declare_yield

_TRANSFORMS = linalg("softmax winograd_filter_transform winograd_input_transform winograd_output_transform")


def get_indexing_maps(head: Head) -> Sequence[AffineMap] | None:
    """Return the indexing map of each operand, or None if the attributes and ranks do not determine them."""
    if maps := head.attrs.get("indexing_maps"):
        return list(maps)
    ranks = [type.rank for type in head.operand_types]
    loop_count = max(ranks, default=0)
    all_loops = list(range(loop_count))
    unlisted_loops = [loop for loop in all_loops if loop not in head.attrs.get("dimensions", ())]
    if head.name in linalg.transpose:
        operand_loops = [all_loops, list(head.attrs["permutation"])]
    elif head.name in ELEMENTWISE | linalg("fill map broadcast reduce"):
        operand_loops = [all_loops if rank == loop_count else unlisted_loops[:rank] for rank in ranks]
    else:
        return None
    return [AffineMap.projection(loop_count, dims) for dims in operand_loops]


def _count_iterations(head: Head) -> float:
    maps = head.attrs.get("indexing_maps")
    if not maps:
        factors = PRODUCT_LOOPS[head.name.removeprefix("linalg.")].split()
        loops = sorted(set("".join(factors)))
        maps = [
            AffineMap.projection(len(loops), [loops.index(loop) for loop in factor]) for factor in factors
        ]
    return estimate_iteration_count(maps, head.operand_types)


def _count_output_elements(head: Head) -> float:
    return estimate_element_count(head.operand_types[-1])


def _count_copied_elements(head: Head) -> float:
    source, target = head.operand_types[0], head.operand_types[-1]
    return estimate_element_count(source if source.is_shaped and source.is_static else target)


def _estimate_window_reads(head: Head) -> float:
    """Estimate the work: each output element reads a window, the filter without its output channels."""
    filter, output = head.operand_types[1], head.operand_types[-1]
    layouts = head.name.removesuffix("_q").split("_")[-2:]
    if "conv" not in head.name or layouts[0] == "conv":
        return estimate_element_count(output) * estimate_element_count(filter)
    output_channels = "cm" if "depthwise" in head.name else "fg"
    window = [
        size for loop, size in zip(layouts[1], filter.shape, strict=False) if loop not in output_channels
    ]
    return estimate_element_count(output) * estimate_volume(window)


TRAITS = [
    # The op's name determines the region.
    declare(NAMED_OPS, pure_on_values=True, regions=Regions.FIXED, result=infer_from_destination(-1)),
    declare(linalg("generic map reduce"), pure_on_values=True, regions=Regions.LOOP),
    declare(
        linalg("pack unpack"),
        pure_on_values=True,
        cost=make_fixed_cost(4 * ACCESS_COST),
        result=infer_from_destination(1),
    ),
    declare(_TRANSFORMS, pure_on_values=True, result=infer_from_destination(-1)),
    declare(linalg.fill, cost=make_fixed_cost(2 * ACCESS_COST)),
    declare(linalg("broadcast transpose"), cost=_count_output_elements),
    declare(ELEMENTWISE | linalg.map, cost=_count_output_elements, work=_count_output_elements),
    # Its operands have one shape, so a cast of either must not change the cost.
    declare(linalg.copy, cost=_count_copied_elements),
    declare(linalg.reduce, cost=count_input_elements, work=count_input_elements),
    declare(linalg.generic, cost=lambda head: _count_iterations(head) if head.operand_types else 1),
    declare(PRODUCTS, cost=make_multiply_cost(_count_iterations), work=_count_iterations),
    declare(CONVOLUTIONS, cost=make_multiply_cost(_estimate_window_reads), work=_estimate_window_reads),
    declare(POOLINGS, cost=_estimate_window_reads, work=_estimate_window_reads),
    declare(
        linalg.index, effect=Effect.FRESH, cost=make_fixed_cost(VIEW_COST), result=infer_fixed_types(INDEX)
    ),
    declare_yield(linalg.yield_),
    declare(CONVOLUTIONS | POOLINGS, attributes=("dilations", "strides")),
]

ATTRIBUTES = declare_attributes(
    linalg,
    {
        "batch_matmul batch_reduce_matmul contract matmul": "cast indexing_maps",
        "broadcast reduce": "dimensions",
        "copy": "cast",
        "elementwise": "indexing_maps kind",
        "generic": "doc indexing_maps iterator_types library_call",
        "index": "dim",
        "pack unpack": "inner_dims_pos outer_dims_perm static_inner_tiles",
        "softmax": "dimension",
        "transpose": "permutation",
        "winograd_filter_transform winograd_input_transform winograd_output_transform": "fmr",
    },
)
