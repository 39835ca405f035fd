"""The scale of costs that all dialects share. One integer addition costs 1."""

import math
from collections.abc import Callable, Iterable, Sequence

from eggfold.engine import AffineMap, Extent, Head, Type

CostFunction = Callable[[Head], float]

MULTIPLY_COST = 3
DIVIDE_COST = 12
TRANSCENDENTAL_COST = 20
VIEW_COST = 0.25
"""The cost of a cast, reshape or view, which moves no data."""
ACCESS_COST = 3
"""The cost of a load or a store."""
OPERAND_COST = 1 / 16
"""The cost per operand, so that a size in an attribute is cheaper than the same size as a constant."""
ASSUMED_SIZE = 64
"""The size assumed for a `?` in a shape."""


def make_fixed_cost(cost: float) -> CostFunction:
    """Return a cost function that ignores shapes, so that making a shape static never raises the cost."""
    return lambda head: cost + OPERAND_COST * len(head.operand_types)


def get_zero_cost(head: Head) -> float:
    return 0


def estimate_volume(sizes: Iterable[Extent]) -> int:
    return math.prod(ASSUMED_SIZE if size is None else size for size in sizes)


def estimate_element_count(type: Type) -> int:
    return estimate_volume(type.shape) if type.is_ranked else ASSUMED_SIZE


def estimate_iteration_count(maps: Sequence[AffineMap], types: Sequence[Type]) -> int:
    """Return the iteration count of the loop nest in which each of `maps` indexes the matching type."""
    sizes: list[Extent] = [None] * (maps[0].dims if maps else 0)
    for map, type in zip(maps, types, strict=False):
        for position, size in zip(map.positions, type.shape, strict=False):
            if position is not None and size is not None:
                sizes[position] = size
    return estimate_volume(sizes)


def count_result_elements(head: Head) -> float:
    """Return a cost of 1 for each result element."""
    return sum(map(estimate_element_count, head.result_types))


def count_input_elements(head: Head) -> float:
    """Return a cost of 1 for each element of the first operand, as in a reduction."""
    return estimate_element_count(head.operand_types[0])


def make_multiply_cost(count_multiplications: CostFunction) -> CostFunction:
    """Return the cost function of an op that performs `count_multiplications(head)` multiplications."""
    return lambda head: MULTIPLY_COST * count_multiplications(head)
