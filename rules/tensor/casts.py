"""Casts, and constant sizes that move into types.

An op that can have a more static type is rebuilt with it, and a cast restores the old type. Such a cast only
erases static sizes, and its users absorb it in turn.
"""

from eggfold.engine import ANY, Constant, Replacement, Value, constants, refine, rewrite, variables
from eggfold.rules.analysis.slices import fold_constant_entries, to_extents
from eggfold.rules.analysis.tensors import (
    are_shapes_compatible,
    cast_if_needed,
    get_mixed_sizes,
    is_size_erasing_cast,
    merge_extents,
)
from eggfold.rules.dialects import tensor

RULE_SET = "folds"

t, x, inner, before, after = variables("t x inner before after")
c = constants("c")

tensor_cast_to_same = rewrite(tensor("cast bitcast")(t), t, when=lambda t, root: t.type == root.type)
tensor_bitcast_of_bitcast = refine(
    tensor.bitcast(tensor.bitcast(t)),
    tensor.bitcast(t),
    eager=True,
    when=lambda t, root: are_shapes_compatible(t.type, root.type),
)


@refine(tensor.cast(tensor.cast(t)), eager=True)
def tensor_cast_of_cast(t: Value, root: Value) -> Replacement:
    """cast(cast(t)) = cast(t), if the source and result types are compatible."""
    is_valid = are_shapes_compatible(t.type, root.type) and t.type.annotation == root.type.annotation
    return cast_if_needed(t, t.type, root.type) if is_valid else None


@rewrite(tensor.bitcast(c))
def tensor_bitcast_of_constant(c: Value, root: Value) -> Replacement:
    """A bitcast of a constant is a constant with the same bits."""
    is_supported = (
        root.type.is_static and root.type.annotation is None and root.type.element.name[0] not in "su"
    )
    return Constant(root.type, c.constant.bits) if c.constant and is_supported else None


@rewrite(tensor("empty generate")(*before, c, *after), eager=True)
def tensor_static_sizes(root: Value) -> Replacement:
    """Constant sizes of empty and generate move into the type."""
    return _rebuild_with_static_sizes(root, [], root.operands)


@rewrite(tensor.splat(x, *before, c, *after), eager=True)
def tensor_splat_static_sizes(x: Value, root: Value) -> Replacement:
    """Constant sizes of a splat move into the type."""
    return _rebuild_with_static_sizes(root, [x], root.operands[1:])


def _rebuild_with_static_sizes(root: Value, leading_operands: list[Value], sizes: list[Value]) -> Replacement:
    folded_sizes = fold_constant_entries(get_mixed_sizes(root.type, sizes))
    type = root.type.with_shape(to_extents(folded_sizes))
    dynamic_sizes = [size for size in folded_sizes if isinstance(size, Value)]
    return (
        None
        if type == root.type
        else cast_if_needed(root.rebuild(*leading_operands, *dynamic_sizes, type=type), type, root.type)
    )


@refine(tensor.cast(inner @ tensor("empty splat")(*ANY)), eager=True)
def tensor_cast_of_sized(inner: Value, root: Value) -> Replacement:
    """The sizes that a cast asserts move into the empty or splat that it casts."""
    if (
        not root.type.is_ranked
        or is_size_erasing_cast(inner.type, root.type)
        or inner.type.annotation != root.type.annotation
    ):
        return None
    start = len(inner.operands) - inner.type.shape.count(None)
    type = inner.type.with_shape(merge_extents(inner.type.shape, root.type.shape))
    sizes = get_mixed_sizes(inner.type, inner.operands[start:])
    dynamic_sizes = [size for size, extent in zip(sizes, type.shape, strict=True) if extent is None]
    return cast_if_needed(inner.rebuild(*inner.operands[:start], *dynamic_sizes, type=type), type, root.type)
