"""Analyses of tensors: their sizes, casts that only erase static sizes, and splat values."""

import math
from collections.abc import Callable, Sequence
from itertools import product

from eggfold.engine import DYNAMIC, Call, Constant, Extent, Ops, Ssa, Term, Type, Value, analysis
from eggfold.rules.analysis.slices import get_static_value, to_extents
from eggfold.rules.dialects import linalg, memref, tensor

Size = int | Value
"""A size of an op: an int from an attribute or the type, or the `Value` of an operand."""

MAX_INSERTIONS = 64


def are_shapes_compatible(first: Type, second: Type) -> bool:
    """Return whether one value could have both shapes."""
    if not (first.is_ranked and second.is_ranked):
        return True
    return first.rank == second.rank and are_extents_compatible(first.shape, second.shape)


def are_extents_compatible(first: Sequence[Extent], second: Sequence[Extent]) -> bool:
    return all(a is None or b is None or a == b for a, b in zip(first, second, strict=True))


def merge_extents(first: Sequence[Extent], second: Sequence[Extent]) -> tuple[Extent, ...]:
    """Return the most static shape that two compatible descriptions of one shape imply."""
    return tuple(b if a is None else a for a, b in zip(first, second, strict=True))


def is_size_erasing_cast(source: Type, target: Type) -> bool:
    """Return whether a cast between ranked types only erases static sizes, so that it cannot fail."""
    if not (source.is_ranked and target.is_ranked) or source.annotation != target.annotation:
        return False
    return all(b is None or a == b for a, b in zip(source.shape, target.shape, strict=True))


def cast_if_needed(term: Term, source: Type, target: Type) -> Term:
    """Cast `term` from type `source` to type `target`, unless the types are equal."""
    dialect = memref if target.kind == "memref" else tensor
    return term if source == target else dialect.cast(term, type=target)


def strip_erasing_cast(value: Ssa, casts: Ops = tensor.cast) -> Ssa:
    """Return the source of `value` if one of `casts` defines it and only erases sizes, else `value`."""
    definer = value.definer
    is_erasing = (
        definer and definer.name in casts and is_size_erasing_cast(definer.operands[0].type, value.type)
    )
    return definer.operands[0] if definer and is_erasing else value


def get_mixed_sizes(type: Type, operands: Sequence[Value]) -> list[Size]:
    """Return the sizes of an op's result of `type`, given one of `operands` for each `?`."""
    dynamic_sizes = iter(operands)
    return [next(dynamic_sizes) if size is None else size for size in type.shape]


def build_dim_size(value: Value, position: int) -> Term:
    size = value.type.shape[position]
    return tensor.dim(value, position) if size is None else size


def build_empty_tensor(sizes: Sequence[Size | Term], like: Type) -> Call:
    """Build a `tensor.empty` of `sizes` with the element type of `like`."""
    return tensor.empty(
        *[n for n in sizes if not isinstance(n, int)], type=like.with_shape(to_extents(sizes))
    )


def get_invariant_yield(op: Value) -> Term | None:
    """Return the value that the region of a generate or pad yields, if it is the same at every index."""
    body = op.body
    if body is None:
        return None
    *ops, terminator = body.body.ops
    value_index = terminator.operands[0] - len(body.body.arguments)
    if 0 <= value_index < len(body.captures):
        return body.captures[value_index]
    return ops[0].head.constant if len(ops) == 1 and value_index == len(body.captures) else None


def get_splat_scalar(value: Value) -> Term | None:
    """Return the scalar that all elements of a tensor equal, if its defining op shows one."""
    element = value.type.element
    if value.constant:
        return Constant(element, value.constant.bits) if value.constant.is_splat else None
    if value.op in tensor.generate:
        return get_invariant_yield(value)
    # A fill converts a scalar of another type.
    is_filled = value.op in tensor.splat | linalg.fill and value.operands[0].type == element
    return value.operands[0] if is_filled else None


def are_scalars_equal(first: Term | None, second: Term | None) -> bool:
    """Return whether two scalars are known to be bitwise equal."""
    folded_terms = [(term.constant or term) if isinstance(term, Value) else term for term in (first, second)]
    return first is not None and folded_terms[0] == folded_terms[1]


def can_retype_constant(constant: Constant, type: Type) -> bool:
    """Return whether the elements of `constant` can form a constant of `type`. A sparse type has none."""
    return type.is_static and type.annotation is None and constant.type.element == type.element


def get_destination(value: Value) -> Value | None:
    """Return the operand of which `value` is an updated copy, and whose shape it therefore shares."""
    name = value.op or ""
    if name in UPDATE_OPS:
        return value.operands[1]
    if name.startswith("linalg.") and value.type.kind == "tensor":
        return value.operands[value.position - len(value.head.result_types)]
    return None


UPDATE_OPS = tensor("insert insert_slice scatter") | linalg("pack unpack") | Ops(("vector.transfer_write",))
"""Ops whose result is an updated copy of their second operand."""


def gather_constant(constant: Constant, offsets: Sequence[Sequence[int]], type: Type) -> Constant:
    """Gather a constant of `type`. `offsets` lists each dimension's row-major offsets into `constant`."""
    if constant.is_splat:
        return Constant(type, constant.bits)
    return Constant(type, tuple(constant.bits[sum(element_offsets)] for element_offsets in product(*offsets)))


def compute_static_strides(type: Type) -> list[int]:
    """Return the row-major strides of a static shape."""
    return [math.prod(type.sizes[k + 1 :]) for k in range(type.rank)]


def permute_constant(constant: Constant, order: Sequence[int], type: Type) -> Constant | None:
    """Return the constant whose dimension `k` is dimension `order[k]` of `constant`."""
    sizes, strides = constant.type.sizes, compute_static_strides(constant.type)
    if 0 in sizes:
        return None
    return gather_constant(constant, [range(0, sizes[k] * strides[k], strides[k]) for k in order], type)


def is_size_of(size: Size, value: Value, position: int) -> bool:
    """Return whether `size` is known to equal the size of dimension `position` of the tensor `value`."""
    if isinstance(size, int) or size.integer is not None:
        return get_static_value(size) == value.type.shape[position]
    if size.op in tensor.dim and size.operands[1].integer == position:
        return find_shape_origin(size.operands[0]) == find_shape_origin(value)
    return size == _get_defined_size(value, position)


def _get_defined_size(value: Value, position: int) -> Size | None:
    origin = find_shape_origin(value)
    if origin.op in tensor("empty generate"):
        return get_mixed_sizes(origin.type, origin.operands)[position]
    return value.type.shape[position]


def have_equal_size(first: Value, second: Value, position: int) -> bool:
    """Return whether two tensors are known to have the same size in dimension `position`."""
    size = _get_defined_size(first, position)
    has_same_origin = find_shape_origin(first) == find_shape_origin(second)
    return has_same_origin or (size is not None and is_size_of(size, second, position))


@analysis
def find_shape_origin(value: Value) -> Value:
    """Return the start of a chain of updates. Skipping to it avoids one search for each op in the chain."""
    updated = get_destination(value)
    return value if updated is None or updated.type != value.type else find_shape_origin(updated)


def has_negative_padding(pad: Value) -> bool:
    """Return whether `pad` has a known negative amount. Rules skip it, as that has no agreed semantics."""
    static = [amount for amount in pad.attrs["static_low"] + pad.attrs["static_high"] if amount != DYNAMIC]
    return any(amount < 0 for amount in static + [operand.integer or 0 for operand in pad.operands[1:]])


def skip_disjoint_insertions(
    value: Value, inserts: Ops, is_disjoint: Callable[[Value], bool]
) -> Value | None:
    """Return the tensor before a chain of `inserts` that all satisfy `is_disjoint`, or None if none does.

    A chain longer than `MAX_INSERTIONS` gives None: stopping midway would only trigger a match on the rest.
    """
    for skipped_count in range(MAX_INSERTIONS + 1):
        if value.op not in inserts or not is_disjoint(value):
            return value if skipped_count else None
        value = value.operands[1]
    return None


def keeps_static_type(t: Value, root: Value) -> bool:
    return t.type == root.type and t.type.is_static
