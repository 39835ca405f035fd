"""The traits of chlo."""

from eggfold.engine import declare
from eggfold.rules.dialects import chlo
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import count_result_elements, get_zero_cost
from eggfold.rules.generic.trait_declarations import (
    declare_pure,
    make_constant_reader,
    make_tensor_materializer,
)

TRAITS = [
    declare_pure("chlo.*", work=count_result_elements),
    declare(chlo.constant, cost=get_zero_cost, work=get_zero_cost),
    # A module with an op of another dialect cannot be serialized as a portable artifact.
    declare(
        chlo.constant,
        constant=make_constant_reader("value"),
        materialize=make_tensor_materializer("value"),
        exclusive=True,
    ),
]

_BROADCASTING_BINARY = """add and atan2 complex divide maximum minimum multiply next_after or polygamma power
    remainder shift_left shift_right_arithmetic shift_right_logical subtract xor zeta"""

ATTRIBUTES = declare_attributes(
    chlo,
    {
        " ".join(f"broadcast_{name}" for name in _BROADCASTING_BINARY.split()): "broadcast_dimensions",
        "broadcast_compare": "broadcast_dimensions compare_type comparison_direction",
        "constant constant_like": "value",
        "ragged_dot": "precision_config ragged_dot_dimension_numbers",
        "scan": "dimension is_associative is_reverse scan_dim_size",
        "top_k": "is_stable k",
    },
)
