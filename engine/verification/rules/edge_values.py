"""The constants on which a rule is tested, at a type with too many values to test exhaustively."""

import math
from collections.abc import Sequence
from itertools import pairwise

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.floats import FLOAT_FORMATS
from eggfold.engine.ir.types import Type


def list_edge_values(type: Type, hinted_values: Sequence[int | float] = ()) -> list[Constant]:
    element = type.element
    if element.inner:
        parts = [Constant.of(number, element.inner).bits[0] for number in (0.0, -0.0, 1.0, -1.0, math.inf)]
        return [Constant(type, (re | im << element.inner.width,)) for re in parts for im in parts[:3]]
    numbers: list[int | float] = [0, 1, -1, 2, -2, 3, 4, 7, 8, -8, 10]
    if element.kind == "float":
        layout = FLOAT_FORMATS[element.name]
        numbers += [-0.0, 0.5, 0.1, math.inf, -math.inf, *([math.nan] if layout.nan else [])]
        patterns = [1, layout.max_finite_bits, Constant.of(2 ** (1 - layout.min_exponent), element).bits[0]]
    else:
        sign = 1 << element.width >> 1
        numbers += [127, 128, -128, 255, 256, 1 << 31, 1 << 32, element.width - 1, element.width]
        numbers += [(1 << 32) - 1, 1 << 63, (1 << 64) - 1, 1 << 64, (1 << 64) + 1] * (element.width > 64)
        patterns = [sign, max(sign - 1, 0), sign >> 1]
    bits = list(dict.fromkeys([*Constant.of([*numbers, *hinted_values], element).bits, *patterns]))
    # In these constants, only the last element differs from the others.
    element_count = type.count or 1
    mixed = [
        (first,) * (element_count - 1) + (last,) for first, last in pairwise(bits[:7]) if element_count > 1
    ]
    return [Constant(type, elements) for elements in [*((pattern,) for pattern in bits), *mixed]]
