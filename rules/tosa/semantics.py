"""The semantics of the tosa ops that rules match.

None is used for constant folding: tosa's folds create tosa constants, so that a model stays in its dialect.
"""

import functools
import operator
from typing import Any

from eggfold.engine import Float, OpContext, Point, SemanticsFunction, Shaped, Unsupported, whole_meaning
from eggfold.rules.arith.combining_kinds import combine_elements
from eggfold.rules.dialects import tosa
from eggfold.rules.generic.container_semantics import require_result_shape
from eggfold.rules.generic.scalar_semantics import BinaryFunction
from eggfold.rules.tensor.semantics import concatenate_tensors


def _to_integers(op: OpContext, shape: Shaped) -> list[int]:
    return [op.number(element) for element in shape.lanes]


def _get_wrapped_element(t: Shaped, indices: Point) -> Any:
    return t[[i % size for i, size in zip(indices, t.shape, strict=True)]]


def _apply_elementwise(function: BinaryFunction, op: OpContext, x: Shaped, y: Shaped) -> Shaped:
    """Apply `function` to `x` and `y` elementwise, broadcasting unit dimensions."""
    sizes = list(zip(x.shape, y.shape, strict=True))
    op.require(all(a == b or 1 in (a, b) for a, b in sizes), "the shapes do not broadcast")
    shape = require_result_shape(op, [b if a == 1 else a for a, b in sizes])
    return Shaped.build(
        shape, lambda indices: function(_get_wrapped_element(x, indices), _get_wrapped_element(y, indices))
    )


def _check_same_element_type(op: OpContext, t: Shaped) -> Shaped:
    if op.type.element != op.head.operand_types[0].element:
        raise Unsupported(f"{op.name} to another element type")
    return t


def _multiply_tensors(op: OpContext, x: Shaped, y: Shaped, shift: Shaped) -> Shaped:
    if any(_to_integers(op, shift)):
        raise Unsupported("a product that is shifted")
    return _apply_elementwise(operator.mul, op, _check_same_element_type(op, x), y)


def _reshape_tensor(op: OpContext, t: Shaped, shape: Shaped) -> Shaped:
    sizes = _to_integers(op, shape)
    if -1 in sizes:
        raise Unsupported("a size that is left to be inferred")
    return t.reshaped(require_result_shape(op, sizes))


def _slice_tensor(op: OpContext, t: Shaped, start: Shaped, size: Shaped) -> Shaped:
    offsets = _to_integers(op, start)
    return Shaped.build(
        require_result_shape(op, _to_integers(op, size)),
        lambda indices: t[[*map(operator.add, indices, offsets, strict=False)]],
    )


def _tile_tensor(op: OpContext, t: Shaped, multiples: Shaped) -> Shaped:
    shape = require_result_shape(op, [*map(operator.mul, t.shape, _to_integers(op, multiples), strict=False)])
    return Shaped.build(shape, lambda indices: _get_wrapped_element(t, indices))


def _reverse_tensor(op: OpContext, t: Shaped) -> Shaped:
    d = op.attrs["axis"]
    return Shaped.build(
        t.shape, lambda indices: t[[*indices[:d], t.shape[d] - 1 - indices[d], *indices[d + 1 :]]]
    )


def _reduce_tensor(integer_kind: str, float_kind: str, op: OpContext, t: Shaped) -> Shaped:
    d = op.attrs["axis"]
    op.require(all(t.shape), "a dimension is empty")
    is_float = isinstance(t.lanes[0], Float)
    # The multiplication order is unspecified, and so is the handling of an ignored NaN.
    op.doubt(
        is_float and t.shape[d] > 1 and (float_kind == "mul" or "IGNORE" in str(op.attrs.get("nan_mode")))
    )
    combiner = functools.partial(combine_elements, op, float_kind if is_float else integer_kind)
    return Shaped.build(
        require_result_shape(op, [*t.shape[:d], 1, *t.shape[d + 1 :]]),
        lambda indices: functools.reduce(
            combiner, (t[[*indices[:d], i, *indices[d + 1 :]]] for i in range(t.shape[d]))
        ),
    )


_FUNCTIONS: dict[str, SemanticsFunction] = {
    "const_shape": lambda op: Shaped.row([*map(op.make_index, op.attrs["values"].integers)]),
    "identity": lambda op, t: t,
    "cast": _check_same_element_type,
    "add": functools.partial(_apply_elementwise, operator.add),
    "sub": functools.partial(_apply_elementwise, operator.sub),
    "mul": _multiply_tensors,
    "reciprocal": lambda op, t: Shaped(t.shape, (x.coerce_number(1.0) / x for x in t.lanes)),
    "reshape": _reshape_tensor,
    "slice": _slice_tensor,
    "tile": _tile_tensor,
    "reverse": _reverse_tensor,
    "transpose": lambda op, t: t.transposed(op.attrs["perms"]),
    "concat": lambda op, *parts: concatenate_tensors(op, op.attrs["axis"], parts),
    "reduce_all": functools.partial(_reduce_tensor, "and", ""),
    "reduce_any": functools.partial(_reduce_tensor, "or", ""),
    "reduce_max": functools.partial(_reduce_tensor, "maxsi", "maximumf"),
    "reduce_min": functools.partial(_reduce_tensor, "minsi", "minimumf"),
    "reduce_product": functools.partial(_reduce_tensor, "mul", "mul"),
}


def _apply_unless_folding(function: SemanticsFunction, op: OpContext, *operands: Any) -> Any:
    if op.is_folding:
        raise Unsupported("tosa has folds of its own")
    return function(op, *operands)


SEMANTICS = [
    whole_meaning(tosa[name])(functools.partial(_apply_unless_folding, function))
    for name, function in _FUNCTIONS.items()
]
