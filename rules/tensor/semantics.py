"""The semantics of the tensor dialect."""

from collections.abc import Iterator, Sequence
from typing import Any

from eggfold.engine import (
    Integer,
    OpContext,
    Point,
    Shaped,
    count_shape_elements,
    is_in_bounds,
    iterate_indices,
    whole_meaning,
)
from eggfold.rules.dialects import tensor
from eggfold.rules.generic import container_semantics
from eggfold.rules.generic.container_semantics import (
    compute_collapsed_shape,
    compute_expanded_shape,
    find_kept_dimensions,
    require_result_shape,
    resolve_slice,
)


def make_empty(op: OpContext, *sizes: Integer) -> Shaped:
    shape = op.resolve_shape(sizes)
    return Shaped(
        shape, map(op.interpreter.make_contents(op.type.element), range(count_shape_elements(shape)))
    )


SEMANTICS = [
    whole_meaning(tensor.extract)(container_semantics.load_element),
    whole_meaning(tensor.insert)(container_semantics.store_element),
    whole_meaning(tensor.dim)(container_semantics.evaluate_dim),
    whole_meaning(tensor.rank)(container_semantics.evaluate_rank),
    whole_meaning(tensor.empty)(make_empty),
    whole_meaning(tensor.splat)(lambda op, x, *sizes: Shaped.filled(op.resolve_shape(sizes), x)),
    whole_meaning(tensor.from_elements)(lambda op, *elements: Shaped(op.shape, elements)),
    whole_meaning(tensor.cast)(lambda op, t: t.reshaped(require_result_shape(op, t.shape))),
    whole_meaning(tensor.collapse_shape)(lambda op, t: t.reshaped(compute_collapsed_shape(op, t.shape))),
    whole_meaning(tensor.expand_shape)(
        lambda op, t, *sizes: t.reshaped(compute_expanded_shape(op, t.shape, sizes))
    ),
    whole_meaning(tensor.reshape)(
        lambda op, t, sizes: t.reshaped(require_result_shape(op, [*map(op.resolve_size, sizes.lanes)]))
    ),
]


@whole_meaning(tensor.bitcast)
def bitcast(op: OpContext, t: Shaped) -> Shaped:
    elements = (op.target.make_element(op.type.element, op.read_bits(x).bits, x.poison) for x in t.lanes)
    return Shaped(require_result_shape(op, t.shape), elements)


def _evaluate_body(op: OpContext, point: Point) -> Any:
    return op.run(0, [op.make_index(i) for i in point])[0]


@whole_meaning(tensor.generate)
def generate(op: OpContext, *sizes: Integer) -> Shaped:
    return Shaped.build(op.resolve_shape(sizes), lambda point: _evaluate_body(op, point))


@whole_meaning(tensor.pad)
def pad(op: OpContext, *operands: Any) -> Shaped:
    (source,), *amounts = op.head.group_operands(operands)
    low, high = (
        [*map(op.resolve_size, op.get_mixed_values(f"static_{end}", xs))]
        for end, xs in zip(("low", "high"), amounts, strict=True)
    )

    def compute_element(point: Point) -> Any:
        inner = [i - low_amount for i, low_amount in zip(point, low, strict=True)]
        return source[inner] if is_in_bounds(inner, source.shape) else _evaluate_body(op, point)

    return Shaped.build(
        require_result_shape(op, [*map(sum, zip(low, source.shape, high, strict=True))]), compute_element
    )


concat = whole_meaning(tensor.concat)(lambda op, *parts: concatenate_tensors(op, op.attrs["dim"], parts))


def concatenate_tensors(op: OpContext, d: int, parts: Sequence[Shaped]) -> Shaped:
    op.require(len({part.shape[:d] + part.shape[d + 1 :] for part in parts}) == 1, "the shapes differ")
    rows = [(part, i) for part in parts for (i,) in iterate_indices(part.shape[d : d + 1])]
    shape = require_result_shape(op, [*parts[0].shape[:d], len(rows), *parts[0].shape[d + 1 :]])
    return Shaped.build(shape, lambda at: rows[at[d]][0][[*at[:d], rows[at[d]][1], *at[d + 1 :]]])


@whole_meaning(tensor.extract_slice)
def extract_slice(op: OpContext, *operands: Any) -> Shaped:
    window = resolve_slice(op, operands[0], operands)
    unreduced = Shaped.build(window.sizes, lambda point: operands[0][window.map_to_source(point)])
    return unreduced.reshaped([window.sizes[d] for d in find_kept_dimensions(op, op.type)])


def _iter_slice_updates(op: OpContext, operands: Sequence[Any]) -> Iterator[tuple[list[int], Any]]:
    source, window = operands[0], resolve_slice(op, operands[1], operands)
    shape = tuple(window.sizes[d] for d in find_kept_dimensions(op, op.head.operand_types[0]))
    op.require(source.shape == shape, "the source does not have the slice's shape")
    # With a stride of zero, several elements are written to the same position in an unspecified order.
    op.doubt(any(size > 1 and not stride for size, stride in zip(window.sizes, window.strides, strict=True)))
    return zip(map(window.map_to_source, iterate_indices(window.sizes)), source.lanes, strict=True)


@whole_meaning(tensor.insert_slice)
def insert_slice(op: OpContext, *operands: Any) -> Any:
    return operands[1].updated(_iter_slice_updates(op, operands))


@whole_meaning(tensor.parallel_insert_slice)
def parallel_insert_slice(op: OpContext, *operands: Any) -> None:
    """Update the shared output that the enclosing loop has recorded for the parent terminator."""
    outputs, destination = op.interpreter.region_state[op.op.parent], op.op.operands[1]
    updates = list(_iter_slice_updates(op, operands))
    for position, _ in updates:
        op.interpreter.races.loops[-1].record_access((destination, *position), is_write=True)
    outputs[destination] = outputs[destination].updated(updates)


def _compute_indexed_positions(
    op: OpContext, indices: Shaped, dims: Sequence[int], shape: Point
) -> tuple[Point, list[list[int]]]:
    """Return the sizes of the slice at each coordinate, and the positions of all their elements in order."""
    sizes = tuple(1 if d in dims else size for d, size in enumerate(shape))
    positions = []
    for outer in iterate_indices(indices.shape[:-1]):
        coordinates = [indices[[*outer, i]].sext(op.target.index_width) for i in range(len(dims))]
        index_by_dimension = dict(
            zip(dims, op.resolve_indices(coordinates, [shape[d] for d in dims]), strict=True)
        )
        positions += [
            [index_by_dimension.get(d, i) for d, i in enumerate(point)] for point in iterate_indices(sizes)
        ]
    return sizes, positions


@whole_meaning(tensor.gather)
def gather(op: OpContext, source: Shaped, indices: Shaped) -> Shaped:
    dims, outer = op.attrs["gather_dims"], indices.shape[:-1]
    sizes, positions = _compute_indexed_positions(op, indices, dims, source.shape)
    if op.type.rank != len(outer) + len(sizes):
        sizes = tuple(size for d, size in enumerate(sizes) if d not in dims)
    return Shaped(outer + sizes, (source[position] for position in positions))


@whole_meaning(tensor.scatter)
def scatter(op: OpContext, source: Shaped, destination: Shaped, indices: Shaped) -> Shaped:
    positions = _compute_indexed_positions(op, indices, op.attrs["scatter_dims"], destination.shape)[1]
    op.require(len(set(map(tuple, positions))) == len(positions) == len(source.lanes), "a coordinate repeats")
    return destination.updated(zip(positions, source.lanes, strict=True))
