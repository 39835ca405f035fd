"""The traits of tosa. Variables, custom ops and tosa's control flow stay unknown."""

from eggfold.engine import Head, declare
from eggfold.rules.dialects import tosa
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
from eggfold.rules.generic.trait_declarations import (
    declare_pure,
    declare_yield,
    make_constant_reader,
    make_tensor_materializer,
)

_CHEAP = tosa("""
    abs add apply_scale arithmetic_right_shift bitwise_and bitwise_not bitwise_or bitwise_xor cast
    cast_from_block_scaled cast_to_block_scaled ceil clamp clz equal floor greater greater_equal logical_and
    logical_left_shift logical_not logical_or logical_right_shift logical_xor maximum minimum negate select
    sub table
""")
_ALGORITHMS = tosa("""
    avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul_t_block_scaled max_pool2d resize rfft2d
    transpose_conv2d
""")
_REDUCTIONS = tosa("argmax reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum")


def _count_multiplications(head: Head) -> float:
    return estimate_element_count(head.type) * estimate_volume(head.operand_types[0].shape[-1:])


TRAITS = [
    declare_pure(
        tosa.const,
        cost=get_zero_cost,
        constant=make_constant_reader("values"),
        materialize=make_tensor_materializer("values"),
        exclusive=True,
    ),
    declare_pure(tosa.const_shape, cost=get_zero_cost),
    declare_pure(_CHEAP, work=count_result_elements),
    declare_pure(tosa("mul rescale"), cost=MULTIPLY_COST, work=count_result_elements),
    declare_pure(tosa("intdiv reciprocal rsqrt"), cost=DIVIDE_COST, work=count_result_elements),
    declare_pure(
        tosa("cos erf exp log pow sigmoid sin tanh") | _ALGORITHMS,
        cost=TRANSCENDENTAL_COST,
        work=count_result_elements,
    ),
    declare(
        tosa("add bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor"), commutative=True
    ),
    declare_pure(_REDUCTIONS, cost=count_input_elements, work=count_input_elements),
    declare_pure(tosa.matmul, cost=make_multiply_cost(_count_multiplications), work=_count_multiplications),
    declare_pure(tosa("concat gather pad reverse scatter slice tile transpose")),
    declare_pure(tosa("identity reshape dim"), cost=make_fixed_cost(VIEW_COST)),
    declare_pure(
        tosa("add_shape sub_shape mul_shape div_ceil_shape div_floor_shape"), cost=make_fixed_cost(VIEW_COST)
    ),
    declare_yield(tosa.yield_),
]

ATTRIBUTES = declare_attributes(
    tosa,
    {
        "apply_scale": "rounding_mode",
        "argmax reduce_max reduce_min": "axis nan_mode",
        "arithmetic_right_shift": "round",
        "avg_pool2d": "acc_type kernel pad stride",
        "cast_from_block_scaled cast_to_block_scaled matmul_t_block_scaled": "block_size",
        "clamp": "max_val min_val nan_mode",
        "concat dim reduce_all reduce_any reduce_product reduce_sum reverse": "axis",
        "const const_shape": "values",
        "conv2d conv3d depthwise_conv2d": "acc_type dilation local_bound pad stride",
        "fft2d": "inverse local_bound",
        "max_pool2d": "kernel nan_mode pad stride",
        "maximum minimum": "nan_mode",
        "rescale": "input_unsigned output_unsigned per_channel rounding_mode scale32",
        "resize": "mode",
        "rfft2d": "local_bound",
        "transpose": "perms",
        "transpose_conv2d": "acc_type local_bound out_pad stride",
    },
)
