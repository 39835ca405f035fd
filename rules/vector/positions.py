"""Extracts and inserts at positions that may be dynamic, in vectors that may be large or scalable."""

from collections.abc import Sequence

from eggfold.engine import ANY, Replacement, Term, Type, Value, constants, poison, refine, rewrite, variables
from eggfold.rules.analysis.slices import MixedEntry, get_static_value, split_mixed_list
from eggfold.rules.dialects import ub, vector
from eggfold.rules.vector.axes import apply_axis_map, compute_axis_map, has_same_lane_count
from eggfold.rules.vector.lanes import POISON_INDEX, build_extract, get_mixed_position

RULE_SET = "folds"

v, x, y, inner, at = variables("v x y inner at")
c = constants("c")
_POSITIONAL_OPS = vector("extract insert")
_INSERT_OP_NAMES = "insert insert_strided_slice"


def _get_written_ranges(insert: Value) -> list[tuple[MixedEntry, int]]:
    """Return the start and length, on each axis, of what an insert or insert_strided_slice overwrites."""
    source_type, destination_type = insert.head.operand_types[0], insert.type
    offsets = get_mixed_position(insert) if insert.op in vector.insert else insert.attrs["offsets"]
    starts = [*offsets, *[0] * (destination_type.rank - len(offsets))]
    return list(
        zip(starts, [*[1] * (destination_type.rank - source_type.rank), *source_type.sizes], strict=True)
    )


def _extract_subvector(v: Value, indices: Sequence[MixedEntry], type: Type) -> Term:
    return v if not indices and v.type == type else build_extract(v, indices)


@refine(_POSITIONAL_OPS(*ANY))
def vector_poison_position(root: Value) -> Replacement:
    """An extract or insert at position -1 is poison."""
    return poison(root.type) if POISON_INDEX in map(get_static_value, get_mixed_position(root)) else None


@rewrite(_POSITIONAL_OPS(*ANY), eager=True)
def vector_constant_position(root: Value) -> Replacement:
    """A constant position that is in bounds becomes an attribute."""
    data = root.operands[: 1 if root.op in vector.extract else 2]
    old = get_mixed_position(root)
    new = [
        n if (n := get_static_value(entry)) is not None and 0 <= n < size else entry
        for entry, size in zip(old, data[-1].type.sizes, strict=False)
    ]
    static, dynamic = split_mixed_list(new)
    return None if new == old else root.rebuild(*data, *dynamic, static_position=static)


vector_extract_of_all = rewrite(
    vector("extract extract_strided_slice")(v), v, when=lambda v, root: v.type == root.type
)


@refine(vector(_INSERT_OP_NAMES)(x, *ANY), eager=True)
def vector_insert_of_all(x: Value, root: Value) -> Replacement:
    """An insert that overwrites every lane of its destination is the inserted value."""
    if not has_same_lane_count(x.type, root.type):
        return vector.broadcast(x) if root.type.count == 1 else None
    return x if x.type == root.type else vector.shape_cast(x)


@rewrite(vector.extract(inner @ vector.extract(v), *ANY), eager=True)
def vector_extract_of_extract(v: Value, inner: Value, root: Value) -> Replacement:
    """v[p][q] = v[p, q], for a static p."""
    return build_extract(v, get_mixed_position(inner) + get_mixed_position(root))


@rewrite(vector.extract_strided_slice(inner @ vector.extract_strided_slice(v)), eager=True)
def vector_slice_of_slice(v: Value, inner: Value, root: Value) -> Replacement:
    """The offsets of nested slices add up."""
    offset_lists = [op.attrs["offsets"] for op in (inner, root)]
    rank = max(map(len, offset_lists))
    offsets = [
        sum(offset_list[axis] for offset_list in offset_lists if axis < len(offset_list))
        for axis in range(rank)
    ]
    return root.rebuild(v, offsets=offsets, sizes=list(root.type.sizes[:rank]), strides=[1] * rank)


@refine(vector.extract(inner @ vector.insert(x, v, *ANY), *ANY), eager=True)
def vector_extract_of_insert(x: Value, v: Value, inner: Value, root: Value) -> Replacement:
    """An extract reads the inserted value if contained in it, and the destination if disjoint from it."""
    written, read = get_mixed_position(inner), get_mixed_position(root)
    if read[: len(written)] == written:
        return (
            _extract_subvector(x, read[len(written) :], root.type)
            if x.type.rank or x.type == root.type
            else None
        )
    pairs = zip(written, read, strict=False)
    is_disjoint = any(isinstance(p, int) and isinstance(q, int) and p != q for p, q in pairs)
    return build_extract(v, read) if is_disjoint else None


@refine(vector.extract(inner @ vector.extract_strided_slice(v)), eager=True)
def vector_extract_of_slice(v: Value, inner: Value, root: Value) -> Replacement:
    """An extract from a slice is an extract from its source, if the remaining axes are not sliced."""
    indices, offsets = get_mixed_position(root), [*inner.attrs["offsets"], *[0] * v.type.rank]
    if v.type.shape[len(indices) :] != root.type.shape or POISON_INDEX in indices:
        return None
    return build_extract(v, [index + offset for index, offset in zip(indices, offsets, strict=False)])


@refine(vector.extract(inner @ vector.insert_strided_slice(x, v)), eager=True)
def vector_extract_of_inserted_slice(x: Value, v: Value, inner: Value, root: Value) -> Replacement:
    """An extract reads the inserted slice if contained in it, and the destination if disjoint from it."""
    indices, rank_difference = get_mixed_position(root), v.type.rank - x.type.rank
    shifted = [
        (index - start, length)
        for index, (start, length) in zip(indices, _get_written_ranges(inner), strict=False)
    ]
    if not all(0 <= index < length for index, length in shifted):
        return build_extract(v, indices)
    if len(indices) < rank_difference or x.type.shape[len(indices) - rank_difference :] != root.type.shape:
        return None
    return _extract_subvector(x, [index for index, _ in shifted[rank_difference:]], root.type)


@refine(vector.extract(inner @ vector("broadcast transpose shape_cast")(v), *ANY), eager=True)
def vector_extract_of_arrangement(v: Value, inner: Value, root: Value) -> Replacement:
    """An extract from a broadcast, transpose or shape_cast of unit axes reads the source directly."""
    axes, indices = compute_axis_map(inner), get_mixed_position(root)
    if axes is None or not v.type.is_shaped:
        return None
    indexed_axes = {old: indices[new] for old, new in axes.items() if new < len(indices)}
    remaining_axes = {old: new - len(indices) for old, new in axes.items() if new >= len(indices)}
    if root.type.is_shaped and not indexed_axes:
        return apply_axis_map(v, remaining_axes, root.type)
    depth = v.type.rank - root.type.rank
    if (
        depth < 0
        or any(old >= depth for old in indexed_axes)
        or any(old - depth != new for old, new in remaining_axes.items())
    ):
        return None
    # MLIR can lower a dynamic index only on the last axis, so never move one to another axis.
    last_axis = inner.type.rank - 1
    if any(
        axes[old] == last_axis and old != v.type.rank - 1 and isinstance(indexed_axes[old], Value)
        for old in indexed_axes
    ):
        return None
    has_result_shape = (v.type.shape[depth:], v.type.scalable[depth:]) == (
        root.type.shape,
        root.type.scalable,
    )
    return (
        build_extract(v, [indexed_axes.get(axis, 0) for axis in range(depth)]) if has_result_shape else None
    )


@refine(vector.insert(vector.extract(v, *at, static_position=y), v, *at, static_position=y))
def vector_insert_of_extract(v: Value) -> Replacement:
    """insert(v[p], v, p) = v."""
    return v


@refine(vector(_INSERT_OP_NAMES)(x, inner @ vector(_INSERT_OP_NAMES)(ANY, v, *ANY), *at), eager=True)
def vector_insert_over_insert(x: Value, v: Value, at: list[Value], inner: Value, root: Value) -> Replacement:
    """An insert is dropped if the next insert completely overwrites it."""
    if inner.operands[0].type.scalable.count(True) > x.type.scalable.count(True):
        return None
    for (start, length), (old, old_length) in zip(
        _get_written_ranges(root), _get_written_ranges(inner), strict=True
    ):
        is_static = isinstance(start, int) and isinstance(old, int)
        if not (
            start <= old <= start + length - old_length if is_static else (start, length) == (old, old_length)
        ):
            return None
    return root.rebuild(x, v, *at)


vector_insert_splat_in_splat = refine(
    vector(_INSERT_OP_NAMES)(vector.broadcast(x), inner @ vector.broadcast(x), *ANY),
    inner,
    when=lambda x: not x.type.is_shaped,
)
vector_insert_scalar_in_splat = refine(
    vector.insert(x, inner @ vector.broadcast(x), *ANY), inner, when=lambda x: not x.type.is_shaped
)
vector_insert_of_poison = refine(vector(f"{_INSERT_OP_NAMES} scalable.insert")(ub.poison(), v, *ANY), v)
vector_insert_constant_in_splat = refine(
    vector(_INSERT_OP_NAMES)(c, v, *ANY),
    v,
    when=lambda c, v: v.constant and c.constant.is_splat and c.constant.bits == v.constant.bits,
)
vector_scalable_extract_of_insert = refine(
    vector["scalable.extract"](vector["scalable.insert"](x, ANY, pos=y), pos=y),
    x,
    when=lambda x, root: x.type == root.type,
)
