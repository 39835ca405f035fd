"""Folds of linalg.pack and linalg.unpack."""

from eggfold.engine import ANY, DYNAMIC, Constant, Replacement, Type, Value, constants, refine, variables
from eggfold.rules.analysis.slices import fold_constant_entries, merge_mixed_list
from eggfold.rules.analysis.tensors import (
    Size,
    are_scalars_equal,
    can_retype_constant,
    cast_if_needed,
    get_destination,
    get_splat_scalar,
    have_equal_size,
    is_size_erasing_cast,
)
from eggfold.rules.dialects import linalg, tensor

RULE_SET = "folds"

t, x, out, inner, rest, tiles = variables("t x out inner rest tiles")
c = constants("c")


def _get_padding_value(op: Value) -> Value | None:
    return next(iter(op.groups[2]), None) if op.op in linalg.pack else None


def _get_tile_sizes(op: Value) -> list[Size]:
    return list(
        fold_constant_entries(
            merge_mixed_list(
                op.attrs["static_inner_tiles"], op.operands[2 + (_get_padding_value(op) is not None) :]
            )
        )
    )


def _get_outer_permutation(op: Value, rank: int) -> list[int]:
    return list(op.attrs.get("outer_dims_perm") or range(rank))


def _have_same_layout(first: Value, second: Value, rank: int) -> bool:
    layouts = [
        (op.attrs["inner_dims_pos"], _get_outer_permutation(op, rank), _get_tile_sizes(op))
        for op in (first, second)
    ]
    return layouts[0] == layouts[1]


def _has_only_full_tiles(op: Value, unpacked: Type) -> bool:
    """Return whether the tiles are known to divide the sizes of `unpacked`, so that there is no padding."""
    pairs = zip((unpacked.shape[k] for k in op.attrs["inner_dims_pos"]), _get_tile_sizes(op), strict=True)
    return all(
        size is not None and isinstance(tile, int) and tile and size % tile == 0 for size, tile in pairs
    )


def _is_padding_uniform(op: Value, source: Value) -> bool:
    """Return whether any padding that `op` adds equals the splat value of `source`."""
    padding = _get_padding_value(op)
    return (
        padding is None
        or _has_only_full_tiles(op, source.type)
        or are_scalars_equal(padding, get_splat_scalar(source))
    )


@refine(linalg.unpack(inner @ linalg.pack(t, *ANY), out, *ANY))
def linalg_unpack_of_pack(t: Value, inner: Value, out: Value, root: Value) -> Replacement:
    """unpack(pack(t)) = t, if the layouts are equal and the tiled dimensions keep their sizes."""
    if root.types != (t.type,) or not _have_same_layout(inner, root, t.type.rank):
        return None
    return t if all(have_equal_size(out, t, k) for k in root.attrs["inner_dims_pos"]) else None


@refine(linalg.pack(inner @ linalg.unpack(t, *ANY), *ANY))
def linalg_pack_of_unpack(t: Value, inner: Value, root: Value) -> Replacement:
    """pack(unpack(t)) = t, if the layouts are equal and there is no padding."""
    is_unpadded = _get_padding_value(root) is None or _has_only_full_tiles(root, inner.type)
    return (
        t
        if root.types == (t.type,) and is_unpadded and _have_same_layout(inner, root, inner.type.rank)
        else None
    )


@refine(linalg("pack unpack")(c, *ANY))
def linalg_pack_of_splat(c: Value, root: Value) -> Replacement:
    """A packed or unpacked splat constant is a splat, unless it is padded with another value."""
    if not (root.types and c.constant and c.constant.is_splat and can_retype_constant(c.constant, root.type)):
        return None
    return Constant(root.type, c.constant.bits) if _is_padding_uniform(root, c) else None


@refine(linalg.pack(inner @ linalg.fill(x, ANY), out, *ANY), eager=True)
def linalg_pack_of_fill(inner: Value, x: Value, out: Value, root: Value) -> Replacement:
    """Packing a filled tensor fills the destination, unless it is padded with another value."""
    keeps_element_type = root.types and inner.type.element == out.type.element
    return (
        inner.rebuild(x, out, type=out.type)
        if keeps_element_type and _is_padding_uniform(root, inner)
        else None
    )


@refine(linalg.pack([t], [out], [ANY], [*tiles]), eager=True)
def linalg_pack_unpadded(t: Value, out: Value, tiles: list[Value], root: Value) -> Replacement:
    """Tiles that divide the sizes need no padding value."""
    return root.rebuild([t], [out], [], tiles) if root.types and _has_only_full_tiles(root, t.type) else None


@refine(linalg.unpack(t, out, *rest), eager=True)
def linalg_unpack_overwrites(t: Value, out: Value, rest: list[Value], root: Value) -> Replacement:
    """unpack overwrites its destination, so an earlier update of the destination is not needed."""
    original = get_destination(out)
    return root.rebuild(t, original, *rest) if original and root.types == (original.type,) else None


def _rebuild_with_static_types(root: Value, source: Value, out: Value) -> Replacement:
    """Rebuild `root` on `source` and `out`, which have more static types, or return None if sizes conflict.

    A tile size is static exactly where the corresponding size of the packed type is.
    """
    is_pack = root.op in linalg.pack
    unpacked, packed = (source.type, out.type) if is_pack else (out.type, source.type)
    type_tiles, op_tiles = packed.shape[unpacked.rank :], _get_tile_sizes(root)
    if any(
        size is not None and isinstance(tile, int) and size != tile
        for size, tile in zip(type_tiles, op_tiles, strict=True)
    ):
        return None
    tile_by_dimension = dict(zip(root.attrs["inner_dims_pos"], type_tiles, strict=True))
    for outer, k in zip(packed.shape, _get_outer_permutation(root, unpacked.rank), strict=False):
        size, tile = unpacked.shape[k], tile_by_dimension.get(k, 1)
        if size is not None and tile:
            has_partial_tile = is_pack and _get_padding_value(root) is None and size % tile
            if has_partial_tile or outer not in (None, -(-size // tile)):
                return None
    dynamic_tiles = [tile for size, tile in zip(type_tiles, op_tiles, strict=True) if size is None]
    groups = [[source], [out], root.groups[2], dynamic_tiles] if is_pack else [source, out, *dynamic_tiles]
    static_tiles = tuple(DYNAMIC if size is None else size for size in type_tiles)
    return cast_if_needed(
        root.rebuild(*groups, static_inner_tiles=static_tiles, type=out.type), out.type, root.type
    )


@refine(linalg("pack unpack")(inner @ tensor.cast(t), out, *ANY), eager=True)
def linalg_pack_of_cast(t: Value, inner: Value, out: Value, root: Value) -> Replacement:
    """pack and unpack absorb a cast of their source that only erases static sizes."""
    return (
        _rebuild_with_static_types(root, t, out)
        if root.types and is_size_erasing_cast(t.type, inner.type)
        else None
    )


@refine(linalg("pack unpack")(x, inner @ tensor.cast(t), *ANY), eager=True)
def linalg_pack_into_cast(x: Value, t: Value, inner: Value, root: Value) -> Replacement:
    """A cast of the destination that only erases static sizes moves past pack and unpack."""
    return (
        _rebuild_with_static_types(root, x, t)
        if root.types and is_size_erasing_cast(t.type, inner.type)
        else None
    )
