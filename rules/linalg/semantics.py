"""The semantics of linalg. A structured op runs its region at each point, in row-major order."""

from collections.abc import Iterator, Sequence
from typing import Any

from eggfold.engine import (
    OPERAND_SEGMENT_SIZES,
    AffineMap,
    Integer,
    MemrefValue,
    OpContext,
    Point,
    SemanticsFunction,
    Shaped,
    Unsupported,
    is_in_bounds,
    iterate_indices,
    whole_meaning,
)
from eggfold.rules.dialects import linalg
from eggfold.rules.scf.parallel_semantics import RACE

_ELEMENTWISE = linalg("copy fill map")
_OPS_WITH_INDEXING_MAPS = linalg("generic matmul batch_matmul batch_reduce_matmul contract elementwise")
_CONTRACTION_LOOPS = {
    "dot": ("k", "k k "),
    "matvec": ("mk", "mk k m"),
    "vecmat": ("nk", "k kn n"),
    "batch_matvec": ("bmk", "bmk bk bm"),
    "batch_vecmat": ("bnk", "bk bkn bn"),
    "mmt4d": ("MNKmnk", "MKmk NKnk MNmn"),
}
"""For each contraction without `indexing_maps`: its loops, and the loops that index each operand."""


def _iterate_points(op: OpContext, sizes: Sequence[int], output_maps: Sequence[AffineMap]) -> Iterator[Point]:
    """Yield the points of the iteration space. Mark the result unspecified if parallel iterations race."""
    kinds = op.attrs.get("iterator_types") if op.name in linalg.generic else None
    parallel = (
        [d for d, kind in enumerate(kinds) if "parallel" in str(kind)] if kinds else output_maps[0].positions
    )
    if op.is_folding:
        yield from iterate_indices(sizes)
        return
    with op.interpreter.races.enter_loop() as loop:
        for point in iterate_indices(sizes):
            loop.iteration = tuple(point[d] for d in parallel if d is not None)
            for index, map in enumerate(output_maps):
                loop.record_access((index, *(expr.evaluate(point) for expr in map.results)), is_write=True)
            yield point
    op.doubt(loop.has_race, RACE)


def _run_structured_op(
    op: OpContext, operands: Sequence[Any], maps: Sequence[AffineMap], output_count: int
) -> list[Shaped]:
    if not operands or any(map.symbols for map in maps):
        raise Unsupported(f"{op.name} with no operands, or with symbols")
    kinds = [type.kind for type in op.head.operand_types]
    values = [
        x if kind in ("tensor", "memref") else Shaped((), [x])
        for x, kind in zip(operands, kinds, strict=True)
    ]
    values[-output_count:] = [x.updated(()) if isinstance(x, Shaped) else x for x in values[-output_count:]]
    sizes: dict[int | None, int] = {}
    for value, map in zip(values, maps, strict=True):
        for d, size in zip(map.positions, value.shape, strict=True):
            op.require(d is None or sizes.setdefault(d, size) == size, "the operands' shapes disagree")
    for point in _iterate_points(op, [sizes[d] for d in range(maps[0].dims)], maps[-output_count:]):
        op.path.consume_steps(1)
        if not op.is_folding:
            op.interpreter.region_state[op.op] = point
        operand_indices = [[expr.evaluate(point) for expr in map.results] for map in maps]
        results = op.run(0, [value[indices] for value, indices in zip(values, operand_indices, strict=True)])
        for value, indices, result in zip(
            values[-output_count:], operand_indices[-output_count:], results, strict=True
        ):
            if isinstance(value, MemrefValue):
                value.write_elements([(indices, result)])
            else:
                value.lanes[value.get_flat_index(indices)] = result
    return [value for value in values[-output_count:] if isinstance(value, Shaped)]


def _run_with_projections(
    op: OpContext, operands: Sequence[Any], operand_loops: Sequence[Sequence[int]], output_count: int = 1
) -> list[Shaped]:
    loop_count = len({d for dims in operand_loops for d in dims})
    return _run_structured_op(
        op, operands, [AffineMap.projection(loop_count, dims) for dims in operand_loops], output_count
    )


def _build_contraction(loops: str, indices: str) -> SemanticsFunction:
    operand_loops = [[loops.index(loop) for loop in operand] for operand in indices.split(" ")]
    return lambda op, *operands: _run_with_projections(op, operands, operand_loops)


PRODUCTS = [
    whole_meaning(linalg[name])(_build_contraction(*loops)) for name, loops in _CONTRACTION_LOOPS.items()
]


@whole_meaning(_OPS_WITH_INDEXING_MAPS)
def run_with_indexing_maps(op: OpContext, *operands: Any) -> list[Shaped]:
    if "indexing_maps" not in op.attrs or not op.attrs[OPERAND_SEGMENT_SIZES][1]:
        raise Unsupported(f"{op.name} with no indexing maps, or no outputs")
    return _run_structured_op(op, operands, op.attrs["indexing_maps"], op.attrs[OPERAND_SEGMENT_SIZES][1])


@whole_meaning(_ELEMENTWISE)
def run_elementwise(op: OpContext, *operands: Any) -> list[Shaped]:
    ranks = [type.rank if type.kind in ("tensor", "memref") else 0 for type in op.head.operand_types]
    return _run_with_projections(op, operands, [range(rank) for rank in ranks])


@whole_meaning(linalg.transpose)
def transpose(op: OpContext, source: Any, output: Any) -> list[Shaped]:
    return _run_with_projections(op, (source, output), [range(len(source.shape)), op.attrs["permutation"]])


def _get_unlisted_dimensions(op: OpContext, rank: int) -> list[int]:
    return [d for d in range(rank) if d not in op.attrs["dimensions"]]


@whole_meaning(linalg.broadcast)
def broadcast(op: OpContext, source: Any, output: Any) -> list[Shaped]:
    return _run_with_projections(
        op, (source, output), [_get_unlisted_dimensions(op, len(output.shape)), range(len(output.shape))]
    )


@whole_meaning(linalg.reduce)
def reduce(op: OpContext, *operands: Any) -> list[Shaped]:
    output_count, rank = len(operands) // 2, len(operands[0].shape)
    return _run_with_projections(
        op,
        operands,
        [range(rank)] * output_count + [_get_unlisted_dimensions(op, rank)] * output_count,
        output_count,
    )


@whole_meaning(linalg.index)
def index(op: OpContext) -> Integer:
    return op.make_index(op.interpreter.region_state[op.op.parent][op.attrs["dim"]])


def _compute_unpacked_indices(
    op: OpContext, unpacked_shape: Point, packed_shape: Point, dynamic_tiles: Sequence[Integer]
) -> list[list[int]]:
    """Return the index in `unpacked_shape` of each element of `packed_shape`, in row-major order."""
    tiled, order = op.attrs["inner_dims_pos"], op.attrs.get("outer_dims_perm") or range(len(unpacked_shape))
    sizes = packed_shape[len(unpacked_shape) :]
    for tile, size in zip(op.get_mixed_values("static_inner_tiles", dynamic_tiles), sizes, strict=True):
        op.require(tile.eq(size) & (tile > 0), "a tile does not have the packed value's size")
    tiles = dict(zip(tiled, sizes, strict=True))
    tile_counts = tuple(-(-unpacked_shape[d] // tiles.get(d, 1)) for d in order)
    op.require(
        tile_counts == packed_shape[: len(unpacked_shape)],
        "the number of tiles is not the minimum that covers the value",
    )
    indices = []
    for point in iterate_indices(packed_shape):
        outer, inner = (
            dict(zip(order, point, strict=False)),
            dict(zip(tiled, point[len(unpacked_shape) :], strict=True)),
        )
        indices.append([outer[d] * tiles.get(d, 1) + inner.get(d, 0) for d in range(len(unpacked_shape))])
    return indices


@whole_meaning(linalg.pack)
def pack(op: OpContext, *operands: Any) -> Shaped:
    """Pack the source into tiles. Without a padding value, a partial tile is undefined behaviour."""
    (source,), (output,), padding, tiles = op.head.group_operands(operands)
    source_indices = _compute_unpacked_indices(op, source.shape, output.shape, tiles)
    return Shaped(
        output.shape,
        (
            padding[0] if padding and not is_in_bounds(indices, source.shape) else source[indices]
            for indices in source_indices
        ),
    )


@whole_meaning(linalg.unpack)
def unpack(op: OpContext, source: Shaped, output: Shaped, *tiles: Integer) -> Shaped:
    elements = zip(
        _compute_unpacked_indices(op, output.shape, source.shape, tiles), source.lanes, strict=True
    )
    return output.updated(
        (indices, element) for indices, element in elements if is_in_bounds(indices, output.shape)
    )
