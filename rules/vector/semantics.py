"""The semantics of the vector ops that do not access memory."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from eggfold.engine import (
    TRUE,
    Float,
    Integer,
    OpContext,
    Point,
    ResultTypeMismatch,
    Shaped,
    Type,
    Unsupported,
    and_conditions,
    concatenate_bits,
    floats,
    iterate_indices,
    whole_meaning,
)
from eggfold.rules.arith.combining_kinds import combine_elements
from eggfold.rules.dialects import vector
from eggfold.rules.generic.summation import REDUCTION_ORDER_CHOICE, check_sum_order

POISON_INDEX = -1


def _to_vector(value: Any) -> Shaped:
    return value if isinstance(value, Shaped) else Shaped((), [value])


def _first_operand_to_vector(op: OpContext, value: Any) -> Shaped:
    """Return the first operand, `value`, as a vector. Only its type tells a vector from an opaque element."""
    return value if op.head.operand_types[0].is_shaped else Shaped((), [value])


def _convert_to_result(op: OpContext, value: Shaped) -> Any:
    return value.reshaped(op.shape) if op.type.is_shaped else value.lanes[0]


def get_enclosing_mask(op: OpContext) -> Shaped | None:
    """Return the mask of the `vector.mask` that encloses `op`, or None."""
    parent = None if op.is_folding else op.op.parent
    return op.interpreter.region_state[parent] if parent and parent.name in vector.mask else None


def _build_mask(op: OpContext, bounds: Sequence[Integer]) -> Shaped:
    return Shaped.build(
        op.shape, lambda at: and_conditions(n > i for n, i in zip(bounds, at or (0,), strict=True))
    )


def _interleave_lanes(op: OpContext, x: Shaped, y: Shaped) -> Shaped:
    return Shaped(op.shape, (lane for pair in zip(x.lanes, y.lanes, strict=True) for lane in pair))


SEMANTICS = [
    whole_meaning(vector.from_elements)(lambda op, *lanes: Shaped(op.shape, lanes)),
    whole_meaning(vector.to_elements)(lambda op, v: v.lanes),
    whole_meaning(vector.shape_cast)(lambda op, v: v.reshaped(op.shape)),
    whole_meaning(vector.transpose)(lambda op, v: v.transposed(op.attrs["permutation"])),
    whole_meaning(vector.step)(lambda op: Shaped.build(op.shape, lambda at: op.make_index(at[0]))),
    whole_meaning(vector.create_mask)(lambda op, *bounds: _build_mask(op, bounds)),
    whole_meaning(vector.interleave)(_interleave_lanes),
    whole_meaning(vector.deinterleave)(lambda op, v: [Shaped(op.shape, v.lanes[i::2]) for i in (0, 1)]),
    whole_meaning(vector.print)(lambda op, *values: op.interpreter.record_event(op.head, values)),
]


@whole_meaning(vector.vscale)
def vscale(op: OpContext) -> Integer:
    op.doubt(op.is_folding)
    return op.make_index(op.target.vscale)


@whole_meaning(vector.constant_mask)
def constant_mask(op: OpContext) -> Shaped:
    """Build the mask. A scalable dimension is either all true or all false."""
    sizes = zip(op.attrs["mask_dim_sizes"], op.type.scalable or (False,), strict=True)
    return _build_mask(
        op, [op.make_index(size * op.target.vscale if scalable else size) for size, scalable in sizes]
    )


@whole_meaning(vector.broadcast)
def broadcast(op: OpContext, value: Any) -> Shaped:
    source = _first_operand_to_vector(op, value)
    added_rank = op.type.rank - len(source.shape)
    return Shaped.build(
        op.shape, lambda at: source[[i % n for i, n in zip(at[added_rank:], source.shape, strict=True)]]
    )


def _compute_start_lane(op: OpContext, shape: Point, dynamic: Sequence[Integer]) -> int | None:
    """Return the index of the first lane at `op`'s position, or None if that is poison or out of bounds."""
    indices = op.get_mixed_values("static_position", dynamic)
    in_bounds = and_conditions(index.ult(size) for index, size in zip(indices, shape, strict=False))
    if not op.decide(Integer(1, in_bounds.bits) & ~Integer(1, in_bounds.poison)):
        return None
    return Shaped(shape, ()).get_flat_index([*map(op.number, indices), *[0] * (len(shape) - len(indices))])


@whole_meaning(vector.extract)
def extract(op: OpContext, v: Shaped, *indices: Integer) -> Any:
    if (start := _compute_start_lane(op, v.shape, indices)) is None:
        return op.target.make_poison(op.type)
    return _convert_to_result(op, Shaped.row(v.lanes[start : start + math.prod(op.shape)]))


@whole_meaning(vector.insert)
def insert(op: OpContext, value: Any, v: Shaped, *indices: Integer) -> Any:
    if math.prod(v.shape[len(op.attrs["static_position"]) :]) != len(
        _first_operand_to_vector(op, value).lanes
    ):
        raise ResultTypeMismatch(
            f"{op.name} of a value whose lane count differs from the subvector at its position"
        )
    if (start := _compute_start_lane(op, v.shape, indices)) is None:
        return op.target.make_poison(op.type)
    return _splice_lanes(v, start, _first_operand_to_vector(op, value))


def _splice_lanes(v: Shaped, start: int, subvector: Shaped) -> Shaped:
    return Shaped(v.shape, v.lanes[:start] + subvector.lanes + v.lanes[start + len(subvector.lanes) :])


def _compute_scalable_start(op: OpContext, subvector_type: Type, v: Shaped) -> int:
    start: int = op.attrs["pos"] * (op.target.vscale if subvector_type.is_scalable else 1)
    op.require(
        start + op.target.get_static_shape(subvector_type)[0] <= len(v.lanes),
        "the subvector is out of bounds",
    )
    return start


@whole_meaning(vector["scalable.extract"])
def scalable_extract(op: OpContext, v: Shaped) -> Shaped:
    return Shaped.row(v.lanes[_compute_scalable_start(op, op.type, v) :][: op.shape[0]])


@whole_meaning(vector["scalable.insert"])
def scalable_insert(op: OpContext, subvector: Shaped, v: Shaped) -> Shaped:
    return _splice_lanes(v, _compute_scalable_start(op, op.head.operand_types[0], v), subvector)


def _add_offsets(op: OpContext, point: Point, rank: int) -> list[int]:
    offsets = [*op.attrs["offsets"], *[0] * rank]
    return [i + offset for i, offset in zip((0,) * (rank - len(point)) + point, offsets, strict=False)]


@whole_meaning(vector.extract_strided_slice)
def extract_strided_slice(op: OpContext, v: Shaped) -> Shaped:
    return Shaped.build(op.shape, lambda at: v[_add_offsets(op, at, len(at))])


@whole_meaning(vector.insert_strided_slice)
def insert_strided_slice(op: OpContext, subvector: Shaped, v: Shaped) -> Shaped:
    return v.updated((_add_offsets(op, at, len(v.shape)), lane) for at, lane in subvector.items())


@whole_meaning(vector.shuffle)
def shuffle(op: OpContext, x: Shaped, y: Shaped) -> Shaped:
    lanes, row_size = x.lanes + y.lanes, math.prod(x.shape[1:])
    poison = [op.target.make_poison(op.type.element)] * row_size
    rows = (
        poison if i == POISON_INDEX else lanes[i * row_size : (i + 1) * row_size] for i in op.attrs["mask"]
    )
    return Shaped(op.shape, (lane for row_lanes in rows for lane in row_lanes))


@whole_meaning(vector.bitcast)
def bitcast(op: OpContext, v: Shaped) -> Shaped:
    """Reinterpret `v` in little-endian order. A lane is poison if any of its bits is from a poison lane."""
    if "index" in (op.type.element.kind, op.head.operand_types[0].element.kind):
        raise Unsupported("a bitcast of indices")
    source_bits = [op.read_bits(compute_lane) for compute_lane in v.lanes]
    old_width, new_width = source_bits[0].width, op.width
    if len(source_bits) * old_width != math.prod(op.shape) * new_width:
        raise ResultTypeMismatch(f"{op.name} between vectors of different sizes")

    def compute_lane(i: int) -> Any:
        first = i * new_width // old_width
        bits = (
            concatenate_bits(source_bits[first : -(-(i + 1) * new_width // old_width)])
            .lshr(i * new_width - first * old_width)
            .zext(new_width)
        )
        return op.target.make_element(op.type.element, bits.bits, bits.poison)

    return Shaped(op.shape, map(compute_lane, range(math.prod(op.shape))))


@whole_meaning(vector.fma)
def fma(op: OpContext, x: Shaped, y: Shaped, z: Shaped) -> Shaped:
    """Compute `x * y + z`. The op lowers to an intrinsic that may round the product."""
    return Shaped(
        x.shape, (_multiply_add(op, *lanes) for lanes in zip(x.lanes, y.lanes, z.lanes, strict=True))
    )


def _multiply_add(op: OpContext, x: Float, y: Float, z: Float) -> Float:
    fused = x.apply("fma", y, z)
    if not op.target.reals:
        op.doubt(fused.pattern.ne((x * y + z).pattern))
    return fused


def _get_combining_kind(op: OpContext) -> str:
    return (op.get_flags("kind") or ["add"])[0]


def _accumulate_term(op: OpContext, total: Any, term: Any, enabled: Integer) -> Any:
    return combine_elements(op, _get_combining_kind(op), total, term).where(enabled, total)


def _mark_order_unspecified(op: OpContext, columns: Sequence[list[list[Any]]]) -> None:
    """Mark the result as unspecified if it depends on the order of the reduction.

    `columns` has, for each lane of the result, the factors of each term that is reduced into it.
    """
    for terms in (column for column in columns if len(column) > 1):
        if _get_combining_kind(op) == "add":
            check_sum_order(op, terms)
        elif _get_combining_kind(op) == "mul":
            op.doubt(isinstance(terms[0][0], Float) and op.target.reals != "all", REDUCTION_ORDER_CHOICE)


@whole_meaning(vector.reduction)
def reduction(op: OpContext, v: Shaped, *accumulator: Any) -> Any:
    """Reduce `v` in order, starting from the accumulator.

    A float sum without an accumulator may start from 0.0, which turns -0.0 into 0.0.
    """
    mask = get_enclosing_mask(op)
    lanes = [*accumulator, *(lane for at, lane in v.items() if mask is None or op.decide(mask[at]))]
    if not lanes:
        raise Unsupported("a reduction of no lanes")
    total = functools.reduce(functools.partial(combine_elements, op, _get_combining_kind(op)), lanes)
    if not accumulator and isinstance(total, Float) and _get_combining_kind(op) == "add":
        op.doubt(total.is_zero & total.sign)
    return total


@whole_meaning(vector.multi_reduction)
def multi_reduction(op: OpContext, v: Shaped, accumulator: Any) -> Any:
    totals, mask = _to_vector(accumulator).updated(()), get_enclosing_mask(op)
    columns = [[[lane]] for lane in totals.lanes]
    for at, lane in v.items():
        i = totals.get_flat_index([i for d, i in enumerate(at) if d not in op.attrs["reduction_dims"]])
        totals.lanes[i] = _accumulate_term(op, totals.lanes[i], lane, mask[at] if mask else TRUE)
        columns[i].append([lane])
    if len(v.lanes) > len(totals.lanes):
        _mark_order_unspecified(op, columns)
    return _convert_to_result(op, totals)


@whole_meaning(vector.scan)
def scan(op: OpContext, v: Shaped, initial_value: Shaped) -> tuple[Shaped, Shaped]:
    d, result = op.attrs["reduction_dim"], v.updated(())
    for at in iterate_indices(v.shape):
        previous, is_inclusive = [*at[:d], at[d] - 1, *at[d + 1 :]], op.attrs["inclusive"]
        if at[d]:
            result.lanes[v.get_flat_index(at)] = combine_elements(
                op, _get_combining_kind(op), result[previous], v[at if is_inclusive else previous]
            )
        elif not is_inclusive:
            result.lanes[v.get_flat_index(at)] = initial_value[at[:d] + at[d + 1 :]]
    return result, Shaped.build(initial_value.shape, lambda at: result[[*at[:d], v.shape[d] - 1, *at[d:]]])


def _extend_lane(op: OpContext, lane: Any) -> Any:
    if not isinstance(lane, Float):
        return lane.sext(op.width)
    format = floats.FLOAT_FORMATS[op.type.element.name]
    return lane if lane.format is format else lane.convert_format(format)


@whole_meaning(vector.contract)
def contract(op: OpContext, x: Shaped, y: Shaped, accumulator: Any) -> Any:
    maps = [indexing_map.positions for indexing_map in op.attrs["indexing_maps"]]
    sizes = dict(zip(maps[0] + maps[1], x.shape + y.shape, strict=True))
    totals, mask = _to_vector(accumulator).updated(()), get_enclosing_mask(op)
    columns = [[[lane]] for lane in totals.lanes]
    op.path.consume_steps(math.prod(sizes.values()))
    for at in iterate_indices([sizes[d] for d in range(len(sizes))]):
        left, right, out = ([at[d] for d in indexing_map] for indexing_map in maps)
        i, factors = totals.get_flat_index(out), [_extend_lane(op, x[left]), _extend_lane(op, y[right])]
        product = combine_elements(op, "mul", *factors)
        totals.lanes[i] = _accumulate_term(op, totals.lanes[i], product, mask[at] if mask else TRUE)
        columns[i].append(factors)
    _mark_order_unspecified(op, columns)
    return _convert_to_result(op, totals)


@whole_meaning(vector.outerproduct)
def outerproduct(op: OpContext, x: Shaped, y: Any, accumulator: Shaped | None = None) -> Shaped:
    mask = get_enclosing_mask(op)

    def compute_lane(at: Point) -> Any:
        left, right, enabled = x[at[:1]], _to_vector(y)[at[1:]], mask[at] if mask else TRUE
        if accumulator is None:
            return (left * right).poison_if(~enabled)
        if isinstance(left, Float) and _get_combining_kind(op) == "add":
            return _multiply_add(op, left, right, accumulator[at]).where(enabled, accumulator[at])
        return _accumulate_term(op, accumulator[at], left * right, enabled)

    return Shaped.build(op.shape, compute_lane)


@whole_meaning(vector.mask)
def evaluate_mask(op: OpContext, mask: Shaped, passthru: Shaped | None = None) -> list[Any]:
    op.interpreter.region_state[op.op] = mask
    results = op.run(0)
    if passthru is None:
        return results
    if not mask.shape == passthru.shape == results[0].shape:
        raise ResultTypeMismatch("a pass-through value that does not have the mask's shape")
    return [Shaped.build(mask.shape, lambda at: results[0][at].where(mask[at], passthru[at]))]
