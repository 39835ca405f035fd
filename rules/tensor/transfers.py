"""Vector transfers through tensor slices."""

from eggfold.engine import ANY, AffineMap, Replacement, Value, make_affine_dim, refine, variables
from eggfold.rules.analysis.slices import Slice, get_static_value
from eggfold.rules.dialects import tensor, vector

RULE_SET = "folds"

t, v, inner, at, padding, mask = variables("t v inner at padding mask")


def _compose_permutation_map(window: Slice, transfer: Value) -> AffineMap | None:
    """Return the map of `transfer` on the source of `window`, if its lanes are in bounds and unit-stride."""
    map: AffineMap = transfer.attrs["permutation_map"]
    indexed_dims = [window.kept[k] for k in map.positions if k is not None]
    if not all(transfer.attrs["in_bounds"]) or any(
        get_static_value(window.strides[k]) != 1 for k in indexed_dims
    ):
        return None
    kept_dims = [make_affine_dim(k) for k in window.kept]
    results = [
        result if k is None else kept_dims[k] for result, k in zip(map.results, map.positions, strict=True)
    ]
    return AffineMap(len(window.sizes), 0, tuple(results))


@refine(vector.transfer_read(inner @ tensor.extract_slice(t, *ANY), [*at], padding, [*mask]))
def tensor_read_of_slice(
    t: Value, inner: Value, at: list[Value], padding: Value, mask: list[Value], root: Value
) -> Replacement:
    """A read within a slice is a read of its source, at offset + index * stride."""
    window = Slice.from_op(inner)
    map = _compose_permutation_map(window, root)
    indices = [index.to_term() for index in window.map_to_source(at)]
    return root.rebuild(t, indices, padding, mask, permutation_map=map) if map else None


@refine(tensor.insert_slice(inner @ vector.transfer_write(v, ANY, [*ANY], []), t, *ANY))
def tensor_insert_of_write(t: Value, v: Value, inner: Value, root: Value) -> Replacement:
    """An intermediate tensor that a vector completely overwrites, and that is then inserted, is bypassed."""
    window = Slice.from_op(root)
    map = _compose_permutation_map(window, inner)
    lane_counts = dict(zip(inner.attrs["permutation_map"].positions, v.type.shape, strict=False))
    covers_tensor = all(lane_counts.get(k, 1) == size for k, size in enumerate(inner.type.shape))
    if not map or not covers_tensor or v.type.is_scalable:
        return None
    return inner.rebuild(v, t, list(window.offsets), [], permutation_map=map, type=t.type)
