"""extract_slice, and reads through it.

Here and in the other tensor modules, a slice or pad that feeds another is matched by inspecting the operand
in Python. A nested pattern would need a query for every pair of static and dynamic operand layouts.
"""

from eggfold.engine import ANY, Replacement, Value, constants, refine, rewrite, variables
from eggfold.rules.analysis.slices import Slice
from eggfold.rules.analysis.tensors import (
    can_retype_constant,
    compute_static_strides,
    gather_constant,
    is_size_erasing_cast,
    skip_disjoint_insertions,
)
from eggfold.rules.analysis.windows import (
    are_slices_disjoint,
    are_slices_equal,
    build_extract_slice,
    covers_tensor,
    refine_slice_sizes,
)
from eggfold.rules.dialects import tensor

RULE_SET = "folds"

t, x, inner, at = variables("t x inner at")
c = constants("c")


@refine(tensor.extract_slice(t, *ANY))
def tensor_slice_of_all(t: Value, root: Value) -> Replacement:
    """A slice of a whole tensor is that tensor."""
    return t if t.type == root.type and covers_tensor(Slice.from_op(root), t) else None


@rewrite(tensor.extract_slice(t, ANY, *ANY), eager=True)
def tensor_slice_static(t: Value, root: Value) -> Replacement:
    """Constant offsets, sizes and strides become attributes."""
    window = Slice.from_op(root)
    return None if window.fold_constants() == window else build_extract_slice(t, window, root.type)


@refine(tensor.extract_slice(inner @ tensor.cast(t), *ANY), eager=True)
def tensor_slice_of_cast(t: Value, inner: Value, root: Value) -> Replacement:
    """A slice absorbs a cast that only erases static sizes."""
    return (
        build_extract_slice(t, Slice.from_op(root), root.type)
        if is_size_erasing_cast(t.type, inner.type)
        else None
    )


@refine(tensor.cast(inner @ tensor.extract_slice(t, *ANY)))
def tensor_cast_of_slice(t: Value, inner: Value, root: Value) -> Replacement:
    """The sizes that a cast asserts move into the slice that it casts."""
    if not is_size_erasing_cast(root.type, inner.type):
        return None
    window = Slice.from_op(inner)
    return build_extract_slice(t, refine_slice_sizes(window, root.type), root.type)


@refine(tensor.extract_slice(inner, *ANY))
def tensor_slice_of_slice(inner: Value, root: Value) -> Replacement:
    """Offsets add up and strides multiply."""
    if inner.op not in tensor.extract_slice:
        return None
    t = inner.operands[0]
    return build_extract_slice(t, Slice.from_op(inner).compose_with(Slice.from_op(root)), root.type)


@refine(tensor.extract_slice(inner, *ANY))
def tensor_slice_of_insert(inner: Value, root: Value) -> Replacement:
    """extract_slice(insert_slice(x, t, s), s) = x."""
    if inner.op not in tensor.insert_slice:
        return None
    x = inner.operands[0]
    return x if x.type == root.type and are_slices_equal(Slice.from_op(inner), Slice.from_op(root)) else None


@refine(tensor.extract_slice(inner, *ANY))
def tensor_slice_past_insert(inner: Value, root: Value) -> Replacement:
    """An extract_slice skips insertions at disjoint slices."""
    if inner.op not in tensor.insert_slice:
        return None
    window = Slice.from_op(root)
    t = skip_disjoint_insertions(
        inner, tensor.insert_slice, lambda insertion: are_slices_disjoint(Slice.from_op(insertion), window)
    )
    return None if t is None else root.rebuild(t, *root.operands[1:])


@refine(tensor.extract_slice(c, *ANY))
def tensor_slice_of_constant(c: Value, root: Value) -> Replacement:
    """A static slice of a constant is a constant; of a splat, at any offset."""
    if not (c.constant and can_retype_constant(c.constant, root.type) and root.type.count):
        return None
    window, offsets = Slice.from_op(root), []
    if not c.constant.is_splat:
        if any(window.operands):
            return None
        dimensions = zip(
            window.offsets, window.sizes, window.strides, compute_static_strides(c.type), strict=True
        )
        offsets = [
            [(start + i * step) * source_stride for i in range(size)]
            for start, size, step, source_stride in dimensions
        ]
    return gather_constant(c.constant, offsets, root.type)


@refine(tensor.extract_slice(tensor.splat(x, *ANY), *ANY), eager=True)
def tensor_slice_of_splat(x: Value, root: Value) -> Replacement:
    """A slice of a splat is a splat."""
    return tensor.splat(x, *root.groups[2])


@refine(tensor.extract_slice(tensor.empty(*ANY), *ANY), eager=True)
def tensor_slice_of_empty(root: Value) -> Replacement:
    """A slice of an empty is an empty."""
    return tensor.empty(*root.groups[2])


@refine(tensor.dim(inner @ tensor.extract_slice(*ANY), c))
def tensor_dim_of_slice(inner: Value, c: Value) -> Replacement:
    """dim(extract_slice(t, offsets, sizes, strides), k) = the k-th size that is not dropped."""
    return dict(enumerate(Slice.from_op(inner).kept_sizes)).get(-1 if c.integer is None else c.integer)


@refine(tensor.extract(inner @ tensor.extract_slice(t, *ANY), *at))
def tensor_extract_of_slice(t: Value, inner: Value, at: list[Value]) -> Replacement:
    """slice(t)[i] = t[offset + i * stride]."""
    return tensor.extract(t, *[index.to_term() for index in Slice.from_op(inner).map_to_source(at)])
