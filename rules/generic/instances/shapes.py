"""Queries of a tensor's shape, and extractions from a reshaped vector."""

from random import Random

from eggfold.engine import I32, INDEX, types
from eggfold.rules.generic.instances.function_text import FunctionTextBuilder, join_with_commas


def generate_shape_query(rng: Random) -> str:
    builder = FunctionTextBuilder()
    sizes = [rng.choice([1, 2, 3, None, None]) for _ in range(rng.randrange(4))]
    type = types.tensor(sizes if rng.random() < 0.75 else None, I32)
    value, kind = builder.add_argument(type), rng.randrange(6)
    extents = rng.choice(
        ["!shape.shape", "tensor<?xindex>", f"tensor<{len(sizes) if type.is_ranked else '?'}xindex>"]
    )
    size = "!shape.size" if extents == "!shape.shape" or rng.random() < 0.3 else "index"
    shape_of = f"shape.shape_of {value} : {type} -> {extents}"
    if kind < 2:
        builder.add_result(shape_of, extents)
    elif kind < 4:
        name = rng.choice(["rank", "rank", "num_elements"])
        builder.add_result(f"shape.{name} {builder.add_value(shape_of)} : {extents} -> {size}", size)
    elif kind == 4 and sizes:
        builder.add_result(
            f"tensor.dim {value}, {builder.add_index_constant(rng.randrange(len(sizes)))} : {type}", INDEX
        )
    else:
        builder.add_result(f"tensor.rank {value} : {type}", INDEX)
    return str(builder)


def generate_vector_extraction(rng: Random) -> str:
    """Generate `vector.extract(vector.shape_cast(v))`. A dimension of size 1 or more may be scalable."""
    builder = FunctionTextBuilder()
    inner = rng.choice([[4], [2, 2], [2, 3], [6], [1]])
    outer = [rng.choice([1, 1, 2]) for _ in range(rng.randint(1, 2))]
    shape = [*outer, *inner]
    scalable = rng.choice([None, None, 0, len(shape) - 1])
    cast = types.vector(shape, I32, [d == scalable for d in range(len(shape))])
    source = types.vector([types.vector(shape, I32).count], I32, [scalable is not None])
    depth = rng.randint(1, len(shape))
    result_type = types.vector(shape[depth:], I32, cast.scalable[depth:]) if depth < len(shape) else I32
    value = builder.add_value(f"vector.shape_cast {builder.add_argument(source)} : {source} to {cast}")
    indices = [
        builder.add_argument(INDEX) if rng.random() < 0.15 else rng.randrange(size) for size in shape[:depth]
    ]
    builder.add_result(
        f"vector.extract {value}[{join_with_commas(indices)}] : {result_type} from {cast}", result_type
    )
    return str(builder)
