"""Declarations that recur in many dialects."""

from collections.abc import Callable, Mapping
from typing import Any

from eggfold.engine import (
    I1,
    I32,
    I64,
    MAX_CONSTANT_ELEMENTS,
    Constant,
    Declaration,
    Effect,
    Head,
    Int,
    Materializer,
    Ops,
    Type,
    Verbatim,
    declare,
    to_signed,
)
from eggfold.rules.generic.costs import get_zero_cost
from eggfold.rules.generic.result_types import infer_no_results

FASTMATH = {"fastmath": "#arith.fastmath<none>"}

_FASTMATH_FLAG_SETS = (
    "fast nnan ninf nsz reassoc arcp contract afn nnan,ninf nnan,nsz reassoc,nsz nnan,ninf,nsz"
)
FASTMATH_SAMPLES = {
    "fastmath": [None, *(Verbatim(f"#arith.fastmath<{flags}>") for flags in _FASTMATH_FLAG_SETS.split())]
}
ROUNDING_MODE_CHOICES = [None, *(Int(mode, I32) for mode in range(5))]


def declare_pure(ops: Ops | str, **traits: Any) -> Declaration:
    return declare(ops, effect=Effect.PURE, **traits)


def declare_yield(ops: Ops | str, **traits: Any) -> Declaration:
    return declare(ops, effect=Effect.YIELD, cost=get_zero_cost, result=infer_no_results, **traits)


def attribute_to_constant(value: Any, type: Type) -> Constant | None:
    """Return the constant of `type` in the attribute `value`, or None. Blobs of weights are not read."""
    if isinstance(value, Constant):
        return value if value.type == type else None
    return Constant.of(value, type) if isinstance(value, int) else None


def scalar_to_attribute(scalar: Constant) -> Any:
    """Return the attribute that holds `scalar`."""
    type = scalar.type
    if type.kind == "float" or type.width > 64:
        return scalar
    signed = to_signed(scalar.bits[0], type.width)
    return bool(signed) if type == I1 else signed if type == I64 else Int(signed, type)


def make_constant_reader(name: str) -> Callable[[Head], Constant | None]:
    """Return a reader for constant ops whose value is the attribute `name`."""
    return lambda head: attribute_to_constant(head.attrs.get(name), head.type)


def is_literal(value: Constant) -> bool:
    """Return whether a builtin attribute of the type of `value` can hold it."""
    type = value.type
    if (
        value.is_poison
        or type.element.kind == "other"
        or type.kind in ("complex", "memref")
        or type.annotation
    ):
        return False
    is_splat = value.is_splat and (type.is_static or type.is_scalable)
    return is_splat or (len(value.bits) == type.count and len(value.bits) <= MAX_CONSTANT_ELEMENTS)


def make_tensor_materializer(name: str) -> Materializer:
    """Return a materializer that stores a constant tensor in the attribute `name`."""
    return lambda value: {name: value} if value.type.kind == "tensor" and is_literal(value) else None


def read_typed_constant(head: Head) -> Constant | None:
    """Return the constant in the `value` attribute, or None if its type differs from the result type."""
    value = head.attrs.get("value")
    if isinstance(value, int):
        type = I1 if isinstance(value, bool) else value.type if isinstance(value, Int) else I64
        return attribute_to_constant(value, type) if type == head.type else None
    return attribute_to_constant(value, head.type)


def materialize_scalar_or_vector(value: Constant) -> Mapping[str, Any] | None:
    type = value.type
    if type.kind == "tensor" or type.rank > 1 or type.element.kind == "index" or not is_literal(value):
        return None
    return {"value": value if type.is_shaped else scalar_to_attribute(value)}
