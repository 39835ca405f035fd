"""Folds of the shape ops that return a size or an index."""

import math

from eggfold.engine import Replacement, Value, constants, refine, rewrite, variables
from eggfold.rules.dialects import shape, tensor, ub
from eggfold.rules.shape.extents import have_builtin_types, infer_extents, to_static_extents

RULE_SET = "folds"

s, t, i, x = variables("s t i x")
c = constants("c")


@rewrite(shape.rank(shape.shape_of(t)))
def rank_of_shape_of(t: Value) -> Replacement:
    """The rank of a ranked tensor is known even when its shape is not."""
    return t.type.rank if t.type.is_shaped and t.type.is_ranked else None


@refine(shape.rank(s))
def rank_of_known_shape(s: Value) -> Replacement:
    """The rank of a shape of known length is that length."""
    known = infer_extents(s)
    return None if known is None else len(known)


@refine(shape.num_elements(s))
def num_elements_of_known_shape(s: Value) -> Replacement:
    """The number of elements is the product of the extents."""
    sizes = to_static_extents(infer_extents(s))
    return None if sizes is None else math.prod(sizes)


@refine(shape.get_extent(s, c))
def known_extent(s: Value, c: Value) -> Replacement:
    """An extent that is known, at a position within the rank, is a constant."""
    known = infer_extents(s) or []
    return known[c.integer] if c.integer is not None and 0 <= c.integer < len(known) else None


@refine(shape.get_extent(shape.from_extents(*x), c))
def extent_of_from_extents(root: Value, x: list[Value], c: Value) -> Replacement:
    """An extent of a shape that from_extents builds is the corresponding operand."""
    is_in_bounds = c.integer is not None and 0 <= c.integer < len(x)
    return x[c.integer or 0] if is_in_bounds and x[c.integer or 0].type == root.type else None


@refine(shape.dim(t, c))
def shape_dim_static(t: Value, c: Value) -> Replacement:
    """A static dimension is a constant."""
    is_in_bounds = c.integer is not None and 0 <= c.integer < t.type.rank and not t.type.is_scalable
    return t.type.shape[c.integer or 0] if is_in_bounds else None


dim_of_shape_of = refine(
    (shape.get_extent | tensor.extract)(shape.shape_of(t), i),
    tensor.dim(t, i),
    when=lambda root, t, i: (
        t.type.kind == "tensor" and (t.type.rank or not t.type.is_ranked) and have_builtin_types(root, i)
    ),
    eager=True,
)

size_to_index_of_index = rewrite(shape.size_to_index(x), x, when=lambda root, x: root.type == x.type)
index_round_trip_through_size = refine(shape.size_to_index(shape.index_to_size(x)), x)
size_round_trip_through_index = refine(
    shape.index_to_size(shape.size_to_index(x)), x, when=lambda root, x: root.type == x.type
)
shape_add_zero = rewrite(shape.add(x, 0), x, when=lambda root, x: root.type == x.type)
shape_scale_by_one = rewrite(shape("mul div")(x, 1), x, when=lambda root, x: root.type == x.type)
size_arithmetic_on_poison = refine(
    shape("add mul")(x, i @ ub.poison()), i, when=lambda root, i: i.is_poison and root.type == i.type
)
