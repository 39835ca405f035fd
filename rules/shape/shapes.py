"""Folds of the shape ops that return a shape, or compare shapes."""

from eggfold.engine import ANY, Replacement, Value, constants, refine, rewrite, types, variables
from eggfold.rules.dialects import arith, shape, tensor
from eggfold.rules.shape.extents import (
    are_broadcastable,
    are_equal,
    broadcast_extents,
    build_shape_constant,
    convert_shape,
    deduplicate_shapes,
    infer_extents,
    to_static_extents,
)
from eggfold.rules.shape.traits import SHAPE

RULE_SET = "folds"

s, t, u, shapes = variables("s t u shapes")
c = constants("c")


def _may_have_length(value: Value, length: int | None) -> bool:
    return not value.type.is_shaped or length is None or value.type.shape in ((None,), (length,))


@rewrite(shape.shape_of(t), eager=True)
def shape_of_static(root: Value, t: Value) -> Replacement:
    """The shape of a statically shaped value is a constant."""
    return build_shape_constant(t.type.shape, root.type) if t.type.is_shaped and t.type.is_static else None


@refine(shape.shape_of(tensor.cast(t)), eager=True)
def shape_of_cast(root: Value, t: Value) -> Replacement:
    """A cast that erases static extents does not change the shape."""
    source, cast_type = t.type, root.head.operand_types[0]
    erases_sizes = not cast_type.is_ranked or all(
        b in (a, None) for a, b in zip(source.shape, cast_type.shape, strict=False)
    )
    return (
        root.rebuild(t) if source.is_ranked and erases_sizes and _may_have_length(root, source.rank) else None
    )


@refine(shape.shape_of(tensor.reshape(ANY, s)), eager=True)
def shape_of_reshape(root: Value, s: Value) -> Replacement:
    """The shape of a reshaped tensor is the reshape's shape operand."""
    if root.type == SHAPE:
        return None
    index_tensor_type = s.type.with_element(types.INDEX)
    return convert_shape(
        s if s.type == index_tensor_type else arith.index_cast(s, type=index_tensor_type),
        index_tensor_type,
        root.type,
    )


@refine(tensor.cast(shape.shape_of(t)), eager=True)
def cast_of_shape_of(root: Value, t: Value) -> Replacement:
    """shape_of can return the type that it is cast to, if that agrees with the rank."""
    is_extent_tensor = root.type.rank == 1 and not root.type.annotation
    matches_rank = t.type.is_shaped and t.type.is_ranked and _may_have_length(root, t.type.rank)
    return shape.shape_of(t) if is_extent_tensor and (matches_rank or root.type.shape == (None,)) else None


@refine(shape("from_extent_tensor to_extent_tensor")(s), eager=True)
def extent_conversion(root: Value, s: Value) -> Replacement:
    """A shape that is converted to its own type is itself, and a known one is a constant."""
    return s if s.type == root.type else build_shape_constant(infer_extents(s), root.type)


@refine(shape.to_extent_tensor(shape.from_extent_tensor(s)), eager=True)
def extent_tensor_round_trip(root: Value, s: Value) -> Replacement:
    """A tensor of extents is unchanged by a round trip through `!shape.shape`."""
    return convert_shape(s, s.type, root.type)


@refine(shape.concat(s, u), eager=True)
def concat_known_shapes(root: Value, s: Value, u: Value) -> Replacement:
    """Known shapes concatenate to a constant, and a shape of rank 0 is neutral."""
    left, right = infer_extents(s), infer_extents(u)
    if [] in (left, right) and (other := u if left == [] else s).type == root.type:
        return other
    return None if left is None or right is None else build_shape_constant(left + right, root.type)


@refine(shape.split_at(s, c), eager=True)
def split_known_shape(root: Value, s: Value, c: Value) -> Replacement:
    """A known shape is split into constants. A negative position counts from the end."""
    known, split_index = infer_extents(s), c.integer
    if known is None or split_index is None or abs(split_index) > len(known):
        return None
    head, tail = map(
        build_shape_constant, (known[:split_index], known[split_index:]), root.types, strict=False
    )
    return None if head is None or tail is None else [head, tail]


@refine(shape.any(*shapes), eager=True)
def any_known_shape(root: Value, shapes: list[Value]) -> Replacement:
    """shape.any may return any operand that is known, or its only operand."""
    for operand in shapes:
        if (known := to_static_extents(infer_extents(operand))) is not None:
            return build_shape_constant(known, root.type)
    return shapes[0] if len(set(shapes)) == 1 and shapes[0].type == root.type else None


shape_extremum_self = rewrite(shape("max min")(s, s), s, when=lambda root, s: root.type == s.type)


@refine(shape.broadcast(*shapes), eager=True)
def broadcast_fewer_shapes(root: Value, shapes: list[Value]) -> Replacement:
    """A broadcast drops duplicates and shapes of rank 0, and merges known shapes into one."""
    kept = deduplicate_shapes(shapes)
    unknown = [value for value in kept if to_static_extents(infer_extents(value)) is None]
    known_broadcast = broadcast_extents([infer_extents(value) for value in kept if value not in unknown])
    if known_broadcast is not None and not unknown:
        return build_shape_constant(known_broadcast, root.type)
    if len(kept) == 1:
        return convert_shape(kept[0], kept[0].type, root.type)
    if known_broadcast is not None and len(kept) - len(unknown) > 1:
        merged = build_shape_constant(known_broadcast, types.tensor([len(known_broadcast)], types.INDEX))
        return None if merged is None else root.rebuild(*unknown, merged)
    return None if kept == shapes else root.rebuild(*kept)


@refine(tensor.cast(shape.broadcast(*shapes, error=None)), eager=True)
def cast_of_broadcast(root: Value, shapes: list[Value]) -> Replacement:
    """A broadcast can return the type that it is cast to, if that has the length of its longest operand."""
    if not all(value.type.is_shaped and value.type.is_static for value in shapes):
        return None
    longest = types.tensor([max(value.type.sizes[0] for value in shapes)], types.INDEX)
    return shape.broadcast(*shapes) if root.type == longest else None


@refine(shape.is_broadcastable(*shapes), eager=True)
def is_broadcastable_fewer_shapes(root: Value, shapes: list[Value]) -> Replacement:
    """Known extents decide whether shapes broadcast; duplicates and shapes of rank 0 are dropped."""
    kept = deduplicate_shapes(shapes)
    if are_broadcastable(kept):
        return 1
    if all(to_static_extents(infer_extents(value)) is not None for value in kept):
        return 0
    return None if kept == shapes else root.rebuild(*kept)


@refine(shape.shape_eq(*shapes))
def shape_eq_known(shapes: list[Value]) -> Replacement:
    """A shape equals itself, and known ranks or extents may decide the rest."""
    result = are_equal(shapes)
    return None if result is None else int(result)
