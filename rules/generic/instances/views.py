"""Accesses through a subview, with offsets, strides, dropped dimensions, masks and out-of-bounds lanes."""

from random import Random

from eggfold.engine import I1, I32, INDEX, Strided, Type, types
from eggfold.rules.generic.instances.function_text import FunctionTextBuilder, join_with_commas


def _add_subview(builder: FunctionTextBuilder, rng: Random) -> tuple[str, Type]:
    rank = rng.choice([1, 2, 2, 3, 3])
    is_identity = rng.random() < 0.15
    sizes = [rng.choice([1, 1, 2, 3, 4] if rank > 1 else [2, 3, 4]) for _ in range(rank)]
    steps = [1 if is_identity else rng.choice([1, 1, 1, 2]) for _ in sizes]
    starts = [0 if is_identity else rng.randrange(3) for _ in sizes]
    shape = [a + (n - 1) * s + rng.choice([1, 1, 3]) for a, n, s in zip(starts, sizes, steps, strict=True)]
    source = types.memref(shape, I32)
    assert source.strided is not None
    strides = [stride or 0 for stride in source.strided.strides]
    offsets = [builder.add_argument(INDEX) if not is_identity and rng.random() < 0.15 else a for a in starts]
    offset = sum(a * stride for a, stride in zip(starts, strides, strict=True)) if offsets == starts else None
    kept = [d for d in range(rank) if sizes[d] > 1 or rng.random() < 0.3] or [rank - 1]
    layout = Strided(tuple(strides[d] * steps[d] for d in kept), offset)
    type = types.memref([sizes[d] for d in kept], I32, layout)
    slices = f"[{join_with_commas(offsets)}] [{join_with_commas(sizes)}] [{join_with_commas(steps)}]"
    return builder.add_value(
        f"memref.subview {builder.add_argument(source)}{slices} : {source} to {type}"
    ), type


def generate_view_access(rng: Random) -> str:
    builder = FunctionTextBuilder()
    view, type = _add_subview(builder, rng)
    indices = [
        builder.add_argument(INDEX) if rng.random() < 0.5 else builder.add_index_constant(rng.randrange(n))
        for n in type.sizes
    ]
    address, is_read, kind = f"{view}[{join_with_commas(indices)}]", rng.random() < 0.5, rng.random()
    if kind < 0.25:
        if is_read:
            builder.add_result(f"memref.load {address} : {type}", I32)
        else:
            builder.add_op(f"memref.store {builder.add_argument(I32)}, {address} : {type}")
    elif kind < 0.35:
        vector_type = types.vector([rng.choice([1, 2])], I32)
        if is_read:
            builder.add_result(f"vector.load {address} : {type}, {vector_type}", vector_type)
        else:
            builder.add_op(
                f"vector.store {builder.add_argument(vector_type)}, {address} : {type}, {vector_type}"
            )
    else:
        _add_transfer(builder, rng, address, type, is_read)
    return str(builder)


def _add_transfer(builder: FunctionTextBuilder, rng: Random, address: str, type: Type, is_read: bool) -> None:
    count = rng.randint(1, min(2, type.rank))
    axes = rng.sample(range(type.rank), count) if rng.random() < 0.4 else list(range(type.rank))[-count:]
    in_bounds = [rng.random() < 0.5 for _ in axes]
    sizes = {
        d: rng.randint(1, type.sizes[d] + 2 * (not is_in_bounds))
        for d, is_in_bounds in zip(axes, in_bounds, strict=True)
    }
    vector_type = types.vector(sizes.values(), I32)
    mask = (
        f", {builder.add_argument(types.vector([sizes[d] for d in sorted(axes)], I1))}"
        if rng.random() < 0.3
        else ""
    )
    dims = [f"d{d}" for d in range(type.rank)]
    map = f"affine_map<({join_with_commas(dims)}) -> ({join_with_commas(dims[d] for d in axes)})>"
    attrs = f"{{in_bounds = [{join_with_commas(in_bounds).lower()}], permutation_map = {map}}}"
    if is_read:
        builder.add_result(
            f"vector.transfer_read {address}, {builder.add_argument(I32)}{mask} {attrs} "
            f": {type}, {vector_type}",
            vector_type,
        )
    else:
        builder.add_op(
            f"vector.transfer_write {builder.add_argument(vector_type)}, {address}{mask} {attrs} "
            f": {vector_type}, {type}"
        )


def generate_view_access_in_loop(rng: Random) -> str:
    """Generate an affine access through a view whose offset varies in a loop and is not a symbol."""
    builder, source = FunctionTextBuilder(), types.memref([12], I32)
    type = types.memref([4], I32, Strided((rng.choice([1, 1, 2]),), None))
    assert type.strided is not None
    buffer, out = builder.add_argument(source), builder.add_argument(source)
    builder.add_op("affine.for %i = 0 to 3 {")
    offset = rng.choice(["%i", builder.add_value("arith.muli %i, %i : index"), builder.add_argument(INDEX)])
    view = builder.add_value(
        f"memref.subview {buffer}[{offset}] [4] [{type.strided.strides[0]}] : {source} to {type}"
    )
    dialect = rng.choice(["affine", "memref"])
    if rng.random() < 0.5:
        builder.add_op(
            f"affine.store {builder.add_value(f'{dialect}.load {view}[%i] : {type}')}, {out}[%i] : {source}"
        )
    else:
        builder.add_op(f"{dialect}.store {builder.add_argument(I32)}, {view}[%i] : {type}")
    builder.add_op("}")
    return str(builder)
