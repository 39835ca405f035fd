"""The traits of shape. A constant shape has one 64-bit pattern for each extent."""

from collections.abc import Mapping, Sequence
from typing import Any

from eggfold.engine import (
    I1,
    INDEX,
    MAX_CONSTANT_ELEMENTS,
    Constant,
    Effect,
    Head,
    Int,
    Regions,
    Type,
    declare,
    types,
)
from eggfold.rules.dialects import shape
from eggfold.rules.generic.attributes import declare_attributes
from eggfold.rules.generic.costs import DIVIDE_COST, MULTIPLY_COST, VIEW_COST, get_zero_cost, make_fixed_cost
from eggfold.rules.generic.result_types import infer_fixed_types
from eggfold.rules.generic.trait_declarations import (
    declare_pure,
    declare_yield,
    is_literal,
    make_constant_reader,
)

SHAPE, SIZE, WITNESS = map(types.scalar, ("!shape.shape", "!shape.size", "!shape.witness"))


def _read_shape(head: Head) -> Constant | None:
    extents = head.attrs["shape"]
    is_small = isinstance(extents, Constant) and (extents.type.count or 0) <= MAX_CONSTANT_ELEMENTS
    return Constant(head.type, extents.lanes) if is_small else None


def _materialize_shape(value: Constant) -> Mapping[str, Any] | None:
    """Return the attributes of a const_shape for `value`. An extent tensor must have a static length."""
    type = value.type
    if type.kind == "tensor" and type.rank == 1 and type.element == INDEX and is_literal(value):
        return {"shape": value} if type.sizes[0] <= MAX_CONSTANT_ELEMENTS else None
    if type != SHAPE or value.is_poison:
        return None
    return {"shape": Constant(types.tensor([len(value.bits)], INDEX), value.bits)}


def _materialize_size(value: Constant) -> Mapping[str, Any] | None:
    return {"value": Int(value.signed, INDEX)} if value.type == SIZE and value.signed is not None else None


def _materialize_witness(value: Constant) -> Mapping[str, Any] | None:
    return {"passing": bool(value.bits[0])} if value.type == WITNESS and value.is_splat else None


def _infer_size_type(operand_types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    """Return the result type. Only the dialect's types can hold an error, which the result must propagate."""
    return SIZE if SHAPE in operand_types or SIZE in operand_types else INDEX


TRAITS = [
    declare_pure(shape.const_shape, cost=get_zero_cost, constant=_read_shape, materialize=_materialize_shape),
    declare_pure(
        shape.const_size,
        cost=get_zero_cost,
        constant=make_constant_reader("value"),
        materialize=_materialize_size,
    ),
    declare_pure(
        shape.const_witness,
        cost=get_zero_cost,
        constant=make_constant_reader("passing"),
        materialize=_materialize_witness,
    ),
    declare_pure(shape.shape_of, cost=make_fixed_cost(0.5)),
    declare_pure(shape("any broadcast concat from_extents max min split_at"), cost=make_fixed_cost(1)),
    declare_pure(shape("from_extent_tensor to_extent_tensor"), cost=make_fixed_cost(VIEW_COST)),
    declare_pure(shape.index_to_size, cost=make_fixed_cost(VIEW_COST), result=infer_fixed_types(SIZE)),
    declare_pure(shape.size_to_index, cost=make_fixed_cost(VIEW_COST), result=infer_fixed_types(INDEX)),
    declare_pure(
        shape("add dim get_extent num_elements rank"), cost=make_fixed_cost(1), result=_infer_size_type
    ),
    declare_pure(shape.mul, cost=MULTIPLY_COST, result=_infer_size_type),
    declare_pure(shape.div, cost=DIVIDE_COST, result=_infer_size_type),
    declare(shape("add mul"), commutative=True),
    declare_pure(shape("is_broadcastable shape_eq"), cost=make_fixed_cost(1), result=infer_fixed_types(I1)),
    declare_pure(shape.assuming_all, cost=make_fixed_cost(1), result=infer_fixed_types(WITNESS)),
    declare(shape("value_as_shape value_of with_shape"), pure_on_values=True, cost=make_fixed_cost(1)),
    # These check something at run time, even if nothing uses the result.
    declare(
        shape("cstr_broadcastable cstr_eq cstr_require"),
        effect=Effect.STAY,
        result=infer_fixed_types(WITNESS),
    ),
    declare(
        shape("cstr_broadcastable cstr_eq cstr_require meet debug_print"),
        effect=Effect.STAY,
        cost=make_fixed_cost(1),
    ),
    declare(shape.assuming, effect=Effect.NESTED, regions=Regions.ONCE, cost=make_fixed_cost(1)),
    declare(shape.reduce, effect=Effect.NESTED, regions=Regions.LOOP, cost=make_fixed_cost(1)),
    declare_yield(shape("yield assuming_yield")),
]

ATTRIBUTES = declare_attributes(
    shape,
    {
        "broadcast meet": "error",
        "const_shape": "shape",
        "const_size": "value",
        "const_witness": "passing",
        "cstr_require": "msg",
    },
)
