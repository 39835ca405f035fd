"""Result types that follow from operand types."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from eggfold.engine import I1, Type

TypeInference = Callable[[Sequence[Type], Mapping[str, Any]], Type | Sequence[Type]]


def infer_fixed_types(*results: Type) -> TypeInference:
    return lambda types, attrs: results[0] if len(results) == 1 else results


def infer_from_operand(position: int) -> TypeInference:
    return lambda types, attrs: types[position]


def infer_from_destination(position: int) -> TypeInference:
    """Infer the type of operand `position` if it is a tensor. A memref is updated in place: no result."""
    return lambda types, attrs: types[position] if types[position].kind == "tensor" else ()


def infer_element_type(types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    return types[0].element


def infer_boolean_type(types: Sequence[Type], attrs: Mapping[str, Any]) -> Type:
    """Infer the type of the first operand with `i1` elements."""
    return types[0].with_element(I1)


infer_no_results = infer_fixed_types()
