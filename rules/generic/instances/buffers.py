"""Reads of a buffer whose contents are known, with or without a write in between that may change them."""

from random import Random

from eggfold.engine import I32, INDEX, types
from eggfold.rules.generic.instances.function_text import FunctionTextBuilder, join_with_commas


def generate_buffer_read(rng: Random) -> str:
    builder = FunctionTextBuilder()
    shape = [rng.choice([2, 3, None]) for _ in range(rng.choice([0, 1, 1, 2]))]
    type, tensor_type, dynamic_type = (
        types.memref(shape, I32),
        types.tensor(shape, I32),
        types.memref([None] * len(shape), I32),
    )
    indices, other_indices = (join_with_commas(builder.add_argument(INDEX) for _ in shape) for _ in range(2))
    if rng.random() < 0.7:
        buffer = builder.add_value(
            f"bufferization.to_buffer {builder.add_argument(tensor_type)} : {tensor_type} to {type}"
        )
    else:
        buffer = builder.add_argument(type)
        builder.add_op(f"memref.store {builder.add_argument(I32)}, {buffer}[{indices}] : {type}")
    write_kind, write_indices = rng.randrange(6), rng.choice([indices, other_indices])
    if write_kind == 1:
        builder.add_op(f"memref.store {builder.add_argument(I32)}, {buffer}[{write_indices}] : {type}")
    elif write_kind == 2:
        alias = builder.add_value(f"memref.cast {buffer} : {type} to {dynamic_type}")
        builder.add_op(f"memref.store {builder.add_argument(I32)}, {alias}[{write_indices}] : {dynamic_type}")
    elif write_kind == 3:
        builder.add_op(
            f"memref.store {builder.add_argument(I32)}, "
            f"{builder.add_argument(type)}[{write_indices}] : {type}"
        )
    elif write_kind == 4:
        builder.add_op(f'"unknown.op"({buffer}) : ({type}) -> ()')
    builder.add_result(f"memref.load {buffer}[{indices}] : {type}", I32)
    return str(builder)
