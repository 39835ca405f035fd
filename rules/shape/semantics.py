"""The semantics of shape. A constraint that fails stops the program; error values are not modelled."""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

from eggfold.engine import (
    FALSE,
    TRUE,
    Integer,
    OpContext,
    SemanticsFunction,
    Shaped,
    Type,
    Unsupported,
    and_conditions,
    is_compatible_shape,
    types,
    whole_meaning,
)
from eggfold.rules.dialects import shape
from eggfold.rules.generic import container_semantics
from eggfold.rules.generic.scalar_semantics import make_division_semantics
from eggfold.rules.shape.traits import SHAPE

VALUE_SHAPE = types.scalar("!shape.value_shape")

VARIABLE_LENGTH_TYPES = (SHAPE, VALUE_SHAPE)
"""The types whose values have a variable length, for `Inputs.variable_length_types`."""

Extents = list[Integer]


def _require_valid(op: OpContext, condition: Integer | bool, message: str) -> None:
    """Require `condition`. A builtin result type has no error value, so a failure is undefined behaviour."""
    if op.type.kind != "other":
        op.require(condition, message)
    elif not (condition if isinstance(condition, bool) else op.decide(condition)):
        raise Unsupported(f"an error value, because {message}")


def _wrap_value(op: OpContext, type: Type, value: Any) -> Any:
    if isinstance(value, list):
        return (
            Shaped.row(value)
            if type.kind == "other"
            else Shaped(container_semantics.require_result_shape(op, [len(value)]), value)
        )
    return Shaped.row([value.zext(op.target.index_width)]) if type.kind == "other" else value


def _unwrap_value(type: Type, value: Any) -> Any:
    if type == SHAPE or type.kind == "tensor":
        return value.lanes
    return value.lanes[0] if type.kind == "other" else value


def _wrap_extent_function(function: SemanticsFunction) -> SemanticsFunction:
    """Wrap `function` to take each shape as a list and each size as an integer, whatever their types."""
    return lambda op, *values: _wrap_value(
        op, op.type, function(op, *map(_unwrap_value, op.head.operand_types, values, strict=False))
    )


def _compute_broadcast(op: OpContext, shapes: Sequence[Extents]) -> tuple[Extents, Integer]:
    """Return the broadcast of `shapes`, and the condition under which it is valid."""
    rank, unit_extent = max(map(len, shapes), default=0), op.make_index(1)
    columns = list(zip(*([unit_extent] * (rank - len(extents)) + extents for extents in shapes), strict=True))
    result = [functools.reduce(lambda a, b: b.where(a.eq(1), a), column) for column in columns]
    return result, and_conditions(
        x.eq(1) | x.eq(size) for column, size in zip(columns, result, strict=True) for x in column
    )


def _are_equal(op: OpContext, *shapes: Extents) -> Integer:
    if len(set(map(len, shapes))) > 1:
        return FALSE
    return and_conditions(x.eq(y) for other in shapes[1:] for x, y in zip(shapes[0], other, strict=True))


def _check_witness(op: OpContext, condition: Integer) -> Integer:
    op.stop_unless(condition)
    return TRUE


def _build_constraint(predicate: SemanticsFunction) -> SemanticsFunction:
    """Build a constraint. Two shapes that fail `predicate` stop the program, even if a third has poison."""

    def check_constraint(op: OpContext, *shapes: Extents) -> Integer:
        for pair in itertools.combinations(shapes, 2):
            condition = predicate(op, *pair)
            op.stop_unless(Integer(1, condition.bits) | Integer(1, condition.poison))
        return _check_witness(op, predicate(op, *shapes))

    return check_constraint


def _broadcast_shapes(op: OpContext, *shapes: Extents) -> Extents:
    result, is_valid = _compute_broadcast(op, shapes)
    _require_valid(op, is_valid, "the shapes do not broadcast")
    return result


def _get_extent(op: OpContext, extents: Extents, position: Integer) -> Integer:
    _require_valid(op, position.ult(len(extents)), "the dimension is out of range")
    return extents[op.number(position)]


def _build_extremum(extremum: Any) -> SemanticsFunction:
    def apply_extremum(op: OpContext, x: Any, y: Any) -> Any:
        if isinstance(x, Integer):
            return extremum(x, y)
        _require_valid(op, len(x) == len(y), "the ranks differ")
        return list(map(extremum, x, y, strict=False))

    return apply_extremum


def _select_any_shape(op: OpContext, first: Extents, *others: Extents) -> Extents:
    op.doubt(~_are_equal(op, first, *others))
    return first


def _compute_meet(op: OpContext, x: Any, y: Any) -> Any:
    _require_valid(op, x.eq(y) if isinstance(x, Integer) else _are_equal(op, x, y), "the operands differ")
    return x


def _to_size(op: OpContext, x: Integer) -> Integer:
    op.require(x >= 0, "the index is negative")
    return x


def _divide_sizes(op: OpContext, x: Integer, y: Integer) -> Any:
    """Return `x / y`. The dialect rounds down, but its lowering rounds towards zero."""
    if not op.is_folding:
        op.doubt((x < 0) | (y < 0))
    return make_division_semantics(operator.floordiv, can_overflow=True)(op, x, y)


_FUNCTIONS: dict[str, SemanticsFunction] = {
    "add": lambda op, x, y: x + y,
    "mul": lambda op, x, y: x * y,
    "div": _divide_sizes,
    "max": _build_extremum(Integer.max),
    "min": _build_extremum(Integer.min),
    "any": _select_any_shape,
    "meet": _compute_meet,
    "broadcast": _broadcast_shapes,
    "concat": lambda op, x, y: x + y,
    "from_extents": lambda op, *sizes: list(sizes),
    "get_extent": _get_extent,
    "rank": lambda op, extents: op.make_index(len(extents)),
    "num_elements": lambda op, extents: math.prod(extents, start=op.make_index(1)),
    "index_to_size": _to_size,
    "size_to_index": lambda op, x: x,
    "from_extent_tensor": lambda op, extents: extents,
    "to_extent_tensor": lambda op, extents: extents,
    "shape_eq": _are_equal,
    "is_broadcastable": lambda op, *shapes: _compute_broadcast(op, shapes)[1],
    "cstr_broadcastable": _build_constraint(lambda op, *shapes: _compute_broadcast(op, shapes)[1]),
    "cstr_eq": _build_constraint(_are_equal),
    "cstr_require": _check_witness,
    "assuming_all": lambda op, *witnesses: and_conditions(witness.ne(0) for witness in witnesses),
}

SEMANTICS = [
    whole_meaning(shape[name])(_wrap_extent_function(function)) for name, function in _FUNCTIONS.items()
]


def _get_operand_extents(op: OpContext, value: Any) -> Extents:
    if op.head.operand_types[0] == VALUE_SHAPE:
        return list(value.lanes)  # Only its shape is modelled.
    if not op.head.operand_types[0].is_shaped:
        raise Unsupported(f"the shape of a {op.head.operand_types[0]}")
    return [op.make_index(size) for size in value.shape]


shape_of = whole_meaning(shape.shape_of)(
    lambda op, value: _wrap_value(op, op.type, _get_operand_extents(op, value))
)


@whole_meaning(shape.dim)
def dim(op: OpContext, value: Any, position: Any) -> Any:
    return _wrap_value(
        op,
        op.type,
        _get_extent(op, _get_operand_extents(op, value), _unwrap_value(op.head.operand_types[1], position)),
    )


@whole_meaning(shape.split_at)
def split_at(op: OpContext, *operands: Any) -> list[Any]:
    """Split the shape. A negative position counts from the end."""
    extents, position = map(_unwrap_value, op.head.operand_types, operands, strict=False)
    _require_valid(
        op, (position >= -len(extents)) & (position <= len(extents)), "the position is out of range"
    )
    split_index = op.number(position)
    parts = [Shaped.row(extents[:split_index]), Shaped.row(extents[split_index:])]
    for part, type in zip(parts, op.head.result_types, strict=True):
        op.require(type == SHAPE or is_compatible_shape(part.shape, type), "a part does not fit its type")
    return parts


@whole_meaning(shape.assuming)
def assuming(op: OpContext, witness: Shaped) -> list[Any]:
    """Run the region. A constraint that fails has stopped the program, so `witness` is never false here."""
    op.require(witness.lanes[0].ne(0), "the witness is false")
    return op.run(0)


@whole_meaning(shape.reduce)
def reduce(op: OpContext, extents: Shaped, *initial: Any) -> list[Any]:
    carried = list(initial)
    for position, extent in enumerate(extents.lanes):
        carried = op.run(
            0, [op.make_index(position), _wrap_value(op, op.op.body.arguments[1].type, extent), *carried]
        )
    return carried
