"""The sizes and ranks of tensors."""

from eggfold.engine import ANY, INDEX, Replacement, Value, constants, refine, rewrite, variables
from eggfold.rules.analysis.tensors import find_shape_origin, get_mixed_sizes
from eggfold.rules.dialects import arith, tensor

RULE_SET = "folds"

t, i, sizes, made, shape = variables("t i sizes made shape")
axis = constants("axis")


def _get_constant_dimension(axis: Value, source: Value) -> int | None:
    """Return `axis` as an integer, if it is a constant dimension of the tensor `source`."""
    position = axis.integer
    return position if position is not None and 0 <= position < source.type.rank else None


@rewrite(tensor.rank(t))
def tensor_rank_of_ranked(t: Value) -> Replacement:
    """rank(t) is a constant if t is ranked."""
    return t.type.rank if t.type.is_ranked else None


tensor_rank_of_cast = refine(tensor.rank(tensor.cast(t)), tensor.rank(t), eager=True)
tensor_dim_of_cast = refine(
    tensor.dim(tensor.cast(t), i),
    tensor.dim(t, i),
    eager=True,
    when=lambda t, i: i.integer is None and t.type.rank > 0,
)


@refine(tensor.dim(made @ tensor.cast(t), axis), eager=True)
def tensor_constant_dim_of_cast(made: Value, t: Value, axis: Value) -> Replacement:
    """dim(cast(t), k) = dim(t, k), unless that size is static in the cast's type."""
    k = _get_constant_dimension(axis, made if made.type.is_ranked else t)
    return None if k is None or made.type.shape[k : k + 1] not in ((), (None,)) else tensor.dim(t, axis)


@rewrite(tensor.dim(t, axis))
def tensor_dim_static(t: Value, axis: Value) -> Replacement:
    """dim(t, k) is a constant if that size is static in t's type."""
    k = _get_constant_dimension(axis, t)
    return None if k is None else t.type.shape[k]


@refine(tensor.dim(made @ tensor("generate empty")(*sizes), axis))
def tensor_dim_of_generated(made: Value, sizes: list[Value], axis: Value) -> Replacement:
    """dim(generate(sizes), k) = sizes[k], and likewise for empty."""
    k = _get_constant_dimension(axis, made)
    return None if k is None else get_mixed_sizes(made.type, sizes)[k]


@refine(tensor.dim(made @ tensor("splat expand_shape")(ANY, *sizes), axis))
def tensor_dim_of_sized(made: Value, sizes: list[Value], axis: Value) -> Replacement:
    """dim(splat(x, sizes), k) = sizes[k], and likewise for expand_shape."""
    k = _get_constant_dimension(axis, made)
    return (
        None
        if k is None or len(sizes) != made.type.shape.count(None)
        else get_mixed_sizes(made.type, sizes)[k]
    )


@refine(tensor.dim(made @ tensor.collapse_shape(t), axis), eager=True)
def tensor_dim_of_collapse(made: Value, t: Value, axis: Value) -> Replacement:
    """A dimension that is collapsed only with unit dimensions keeps its size."""
    k = _get_constant_dimension(axis, made)
    group = [] if k is None else [d for d in made.attrs["reassociation"][k] if t.type.shape[d] != 1]
    return tensor.dim(t, group[0]) if len(group) == 1 else None


@refine(tensor.dim(made @ tensor.concat(t, *ANY), axis), eager=True)
def tensor_dim_of_concat(made: Value, t: Value, axis: Value) -> Replacement:
    """Except in the concatenated dimension, a concat has the sizes of its first operand."""
    return None if _get_constant_dimension(axis, made) in (None, made.attrs["dim"]) else tensor.dim(t, axis)


@refine(tensor.dim(made @ tensor.pad(t, *ANY), axis), eager=True)
def tensor_dim_of_pad(made: Value, t: Value, axis: Value) -> Replacement:
    """A dimension that is not padded keeps its size."""
    k = _get_constant_dimension(axis, made)
    is_unpadded = k is not None and made.attrs["static_low"][k] == made.attrs["static_high"][k] == 0
    return tensor.dim(t, axis) if is_unpadded else None


@refine(tensor.dim(tensor.reshape(ANY, shape), i), eager=True)
def tensor_dim_of_reshape(shape: Value, i: Value) -> Replacement:
    """dim(reshape(t, shape), i) = shape[i]."""
    size = tensor.extract(shape, i)
    return size if shape.type.element == INDEX else arith.index_cast(size, type=INDEX)


@refine(tensor.dim(t, i), eager=True)
def tensor_dim_of_update(t: Value, i: Value) -> Replacement:
    """The result of a destination-style op has the sizes of its destination."""
    destination = find_shape_origin(t)
    return None if destination == t else tensor.dim(destination, i)
