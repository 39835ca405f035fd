"""The semantics of the stablehlo ops that rules match."""

import math
import re
from typing import Any

from eggfold.engine import (
    Integer,
    OpContext,
    Point,
    Shaped,
    Unsupported,
    iterate_indices,
    meaning,
    whole_meaning,
)
from eggfold.rules.dialects import stablehlo
from eggfold.rules.generic.summation import check_sum_order


def _add_elements(op: OpContext, x: Any, y: Any) -> Any:
    """Return `x + y`, which for booleans is `or`."""
    return x | y if isinstance(x, Integer) and x.width == 1 else x + y


SEMANTICS = [
    meaning(stablehlo.add, elementwise=True)(_add_elements),
    meaning(stablehlo.subtract, elementwise=True)(lambda op, x, y: x - y),
    meaning(stablehlo.multiply, elementwise=True)(lambda op, x, y: x * y),
    meaning(stablehlo.negate, elementwise=True)(lambda op, x: -x),
    whole_meaning(stablehlo.reshape)(lambda op, t: t.reshaped(op.shape)),
    whole_meaning(stablehlo.transpose)(lambda op, t: t.transposed(op.attrs["permutation"])),
]


@whole_meaning(stablehlo.broadcast_in_dim)
def broadcast_in_dim(op: OpContext, t: Shaped) -> Shaped:
    dims = list(zip(op.attrs["broadcast_dimensions"], t.shape, strict=True))
    return Shaped.build(op.shape, lambda indices: t[[indices[d] % size for d, size in dims]])


def _group_dot_dimensions(op: OpContext, side: str, value: Shaped) -> tuple[Shaped, Point, Point, Point]:
    """Transpose `value` to (batch, free, contracted) order; return it and the sizes of those three groups."""
    dimension_lists = dict(re.findall(r"(\w+)_dimensions = \[([^\]]*)\]", op.attrs["dot_dimension_numbers"]))
    batch, contracted = (
        [int(d) for d in re.findall(r"\d+", dimension_lists.get(f"{side}_{kind}", ""))]
        for kind in ("batching", "contracting")
    )
    free = [d for d in range(len(value.shape)) if d not in batch + contracted]
    sizes = [tuple(value.shape[d] for d in dims) for dims in (batch, free, contracted)]
    return value.transposed(batch + free + contracted), sizes[0], sizes[1], sizes[2]


@whole_meaning(stablehlo.dot_general)
def dot_general(op: OpContext, lhs: Shaped, rhs: Shaped) -> Shaped:
    element_type = op.type.element
    if "algorithm" in op.attrs or any(type.element != element_type for type in op.head.operand_types):
        raise Unsupported("a dot_general that changes the element type, or names an algorithm")
    lhs, batch, rows, contracted = _group_dot_dimensions(op, "lhs", lhs)
    rhs, rhs_batch, columns, rhs_contracted = _group_dot_dimensions(op, "rhs", rhs)
    op.require((batch, contracted) == (rhs_batch, rhs_contracted), "the operands' shapes disagree")
    op.path.consume_steps(len(lhs.lanes) * math.prod(columns))

    def compute_element(indices: Point) -> Any:
        lhs_indices, rhs_indices = (
            indices[: len(batch + rows)],
            indices[: len(batch)] + indices[len(batch + rows) :],
        )
        total, terms = (
            op.target.make_element(element_type, 0),
            [(lhs[lhs_indices + k], rhs[rhs_indices + k]) for k in iterate_indices(contracted)],
        )
        check_sum_order(op, terms)
        for x, y in terms:
            total = _add_elements(op, total, x * y)
        return total

    return Shaped.build(batch + rows + columns, compute_element)
