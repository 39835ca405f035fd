"""The traits of stablehlo. Collectives, random numbers, I/O and custom calls stay unknown."""

import re

from eggfold.engine import Effect, Head, Regions, declare
from eggfold.rules.dialects import stablehlo
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import (
    DIVIDE_COST,
    MULTIPLY_COST,
    TRANSCENDENTAL_COST,
    VIEW_COST,
    count_input_elements,
    count_result_elements,
    estimate_element_count,
    estimate_volume,
    get_zero_cost,
    make_fixed_cost,
    make_multiply_cost,
)
from eggfold.rules.generic.result_types import infer_boolean_type, infer_from_operand
from eggfold.rules.generic.trait_declarations import (
    declare_pure,
    declare_yield,
    make_constant_reader,
    make_tensor_materializer,
)

_CHEAP = stablehlo("""
    abs add and ceil clamp compare complex convert count_leading_zeros floor imag is_finite maximum minimum
    negate not or popcnt real reduce_precision round_nearest_afz round_nearest_even select shift_left
    shift_right_arithmetic shift_right_logical sign subtract uniform_dequantize uniform_quantize xor
""")
_TRANSCENDENTAL = stablehlo("""
    atan2 cbrt cosine exponential exponential_minus_one log log_plus_one logistic power sine tan tanh
""")
_DATA_MOVEMENT = stablehlo("""
    broadcast broadcast_in_dim concatenate dynamic_broadcast_in_dim dynamic_gather dynamic_iota dynamic_pad
    dynamic_slice dynamic_update_slice gather iota pad real_dynamic_slice reverse set_dimension_size slice
    torch_index_select transpose
""")
_ALGORITHMS = stablehlo("""
    batch_norm_grad batch_norm_inference batch_norm_training cholesky convolution dynamic_conv einsum fft
    triangular_solve unary_einsum
""")
_CONTRACTED = re.compile(r"lhs_contracting_dimensions = \[([^\]]*)\]")


def _count_multiplications(head: Head) -> float:
    """Count the multiplications: each result element sums over the contracted dimensions of the lhs."""
    lhs = head.operand_types[0]
    if head.name == "stablehlo.dot" or not lhs.is_ranked:
        return estimate_element_count(head.type) * estimate_volume(lhs.shape[-1:])
    match = _CONTRACTED.search(str(head.attrs.get("dot_dimension_numbers")))
    contracted = map(int, re.findall(r"\d+", match[1])) if match else ()
    return estimate_element_count(head.type) * estimate_volume(lhs.shape[position] for position in contracted)


def _has_one_element_type(head: Head) -> bool:
    """Return whether the operands can be swapped.

    The result type is inferred from the first operand, so differently quantized operands cannot.
    """
    return len({(type.element, type.annotation) for type in head.operand_types}) == 1


# None is declared elementwise: rules take that to mean that an op works on scalars and vectors too.
TRAITS = [
    declare_pure(stablehlo.constant, cost=get_zero_cost),
    declare_pure(_CHEAP, work=count_result_elements),
    declare_pure(stablehlo.multiply, cost=MULTIPLY_COST, work=count_result_elements),
    declare_pure(stablehlo("divide remainder sqrt rsqrt"), cost=DIVIDE_COST, work=count_result_elements),
    declare_pure(_TRANSCENDENTAL | _ALGORITHMS, cost=TRANSCENDENTAL_COST, work=count_result_elements),
    declare(stablehlo("add multiply and or xor maximum minimum"), commutative=_has_one_element_type),
    declare(stablehlo.compare, result=infer_boolean_type),
    declare(stablehlo("select clamp"), result=infer_from_operand(1)),
    declare_pure(_DATA_MOVEMENT),
    declare_pure(
        stablehlo("reshape dynamic_reshape bitcast_convert get_dimension_size"),
        cost=make_fixed_cost(VIEW_COST),
    ),
    declare_pure(stablehlo("tuple get_tuple_element"), cost=make_fixed_cost(VIEW_COST)),
    declare_pure(
        stablehlo("dot dot_general"),
        cost=make_multiply_cost(_count_multiplications),
        work=_count_multiplications,
    ),
    declare_pure(stablehlo("map reduce reduce_window scatter select_and_scatter sort"), regions=Regions.LOOP),
    declare(stablehlo("reduce reduce_window"), cost=count_input_elements, work=count_input_elements),
    declare(stablehlo("if case"), effect=Effect.NESTED, regions=Regions.ONCE, cost=make_fixed_cost(2)),
    declare(stablehlo.while_, effect=Effect.NESTED, regions=Regions.LOOP, cost=make_fixed_cost(2)),
    declare_yield(stablehlo.return_),
    # A module with an op of another dialect cannot be serialized as a portable artifact.
    declare(
        stablehlo.constant,
        constant=make_constant_reader("value"),
        materialize=make_tensor_materializer("value"),
        exclusive=True,
    ),
]

_CONVOLUTION_ATTRIBUTES = """batch_group_count dimension_numbers feature_group_count lhs_dilation
    precision_config rhs_dilation window_reversal window_strides"""

ATTRIBUTES = declare_attributes(
    stablehlo,
    {
        "batch_norm_grad batch_norm_inference batch_norm_training": "epsilon feature_index",
        "broadcast": "broadcast_sizes",
        "broadcast_in_dim": "broadcast_dimensions",
        "cbrt cosine exponential exponential_minus_one log log_plus_one": "result_accuracy",
        "logistic rsqrt sine sqrt tan tanh": "result_accuracy",
        "cholesky": "lower",
        "compare": "compare_type comparison_direction",
        "concatenate get_dimension_size set_dimension_size": "dimension",
        "constant": "value",
        "convolution": f"{_CONVOLUTION_ATTRIBUTES} padding",
        "dot": "precision_config",
        "dot_general": "algorithm dot_dimension_numbers precision_config",
        "dynamic_broadcast_in_dim": (
            "broadcast_dimensions known_expanding_dimensions known_nonexpanding_dimensions"
        ),
        "dynamic_conv": _CONVOLUTION_ATTRIBUTES,
        "dynamic_gather": "dimension_numbers indices_are_sorted",
        "dynamic_iota iota": "iota_dimension",
        "dynamic_slice": "slice_sizes",
        "einsum unary_einsum": "einsum_config",
        "fft": "fft_length fft_type",
        "gather": "dimension_numbers indices_are_sorted slice_sizes",
        "get_tuple_element": "index",
        "map reduce reverse": "dimensions",
        "pad": "edge_padding_high edge_padding_low interior_padding",
        "reduce_precision": "exponent_bits mantissa_bits",
        "reduce_window": "base_dilations padding window_dilations window_dimensions window_strides",
        "scatter": "indices_are_sorted scatter_dimension_numbers unique_indices",
        "select_and_scatter": "padding window_dimensions window_strides",
        "slice": "limit_indices start_indices strides",
        "sort": "dimension is_stable",
        "torch_index_select": "batch_dims dim",
        "transpose": "permutation",
        "triangular_solve": "left_side lower transpose_a unit_diagonal",
    },
)
