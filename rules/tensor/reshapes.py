"""Reshapes of tensors whose elements are known, and tensor.reshape."""

from eggfold.engine import ANY, Constant, Replacement, Value, constants, refine, variables
from eggfold.rules.analysis.reshapes import get_output_sizes
from eggfold.rules.analysis.slices import to_extents
from eggfold.rules.analysis.tensors import build_empty_tensor, can_retype_constant, cast_if_needed, is_size_of
from eggfold.rules.dialects import linalg, tensor

RULE_SET = "folds"

t, x, shape, parts, rest, inner, at = variables("t x shape parts rest inner at")
c = constants("c")
reshape = tensor("expand_shape collapse_shape reshape")


@refine(reshape(c, *ANY))
def tensor_reshape_of_constant(c: Value, root: Value) -> Replacement:
    """A reshaped constant has the same elements in the same order."""
    return (
        Constant(root.type, c.constant.bits)
        if c.constant and can_retype_constant(c.constant, root.type)
        else None
    )


tensor_reshape_of_splat = refine(
    reshape(tensor.splat(x, *ANY), *ANY), tensor.splat(x), when=lambda root: root.type.is_static, eager=True
)
tensor_reshape_of_elements = refine(
    reshape(tensor.from_elements(*parts), *ANY),
    tensor.from_elements(*parts),
    when=lambda parts, root: root.type.count == len(parts),
    eager=True,
)
tensor_reshape_of_reshape = refine(
    tensor.reshape(tensor("expand_shape collapse_shape reshape")(t, *ANY), shape),
    tensor.reshape(t, shape),
    when=lambda t, root: None in (t.type.count, root.type.count) or t.type.count == root.type.count,
    eager=True,
)


@refine(reshape(tensor.empty(*ANY), *ANY), eager=True)
def tensor_reshape_of_empty(root: Value) -> Replacement:
    """A reshape of an empty is an empty, if its sizes are static or are operands of the reshape."""
    if root.op not in tensor.expand_shape:
        return tensor.empty() if root.type.is_static else None
    new_empty = build_empty_tensor(get_output_sizes(root), root.type)
    return cast_if_needed(new_empty, root.type.with_shape(to_extents(get_output_sizes(root))), root.type)


@refine(tensor("expand_shape collapse_shape")(inner @ linalg.fill(x, t), *rest))
def linalg_reshape_of_fill(inner: Value, x: Value, t: Value, rest: list[Value], root: Value) -> Replacement:
    """reshape(fill(x, t)) = fill(x, reshape(t))."""
    return inner.rebuild(x, root.rebuild(t, *rest), type=root.type)


@refine(tensor.reshape(t, ANY))
def tensor_reshape_flat(t: Value, root: Value) -> Replacement:
    """A reshape to the same type is a no-op, if at most one size is dynamic and no static size is zero."""
    is_shape_determined = t.type.is_ranked and t.type.shape.count(None) <= 1 and 0 not in t.type.shape
    return t if is_shape_determined and t.type == root.type else None


@refine(tensor.reshape(t, tensor.from_elements(*parts)))
def tensor_reshape_to_own_sizes(t: Value, parts: list[Value], root: Value) -> Replacement:
    """reshape(t, [dim(t, 0), dim(t, 1), ...]) = t."""

    has_same_type = t.type == root.type and t.type.is_ranked and len(parts) == t.type.rank
    return t if has_same_type and all(is_size_of(size, t, k) for k, size in enumerate(parts)) else None


@refine(tensor.extract(inner @ tensor.collapse_shape(t), *at), eager=True)
def tensor_extract_of_unit_collapse(t: Value, inner: Value, at: list[Value]) -> Replacement:
    """An element of a collapse that only drops unit dimensions is read from its source."""
    indices: list[Value | int] = [0] * t.type.rank
    for i, group in zip(at, inner.attrs["reassociation"], strict=True):
        non_unit_dims = [k for k in group if t.type.shape[k] != 1]
        if len(non_unit_dims) > 1:
            return None
        indices[(non_unit_dims or group)[0]] = i
    return tensor.extract(t, *indices)
