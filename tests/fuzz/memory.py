"""Random statements on buffers of i32, and on views of them that overlap."""

import math

from tests.fuzz.builder import format_shaped_type, format_size, join_commas
from tests.fuzz.containers import define_shaped, generate_mask, generate_transfer, pick_shaped

BUFFER = "memref<4x6xi32>"
BUFFER_LAYOUT = {"shape": (4, 6), "strides": (6, 1)}


def _define_view(b, text, shape, strides, offset, static_shape=None):
    layout = f", strided<[{join_commas(map(format_size, strides))}], offset: {format_size(offset)}>"
    type = format_shaped_type("memref", static_shape or shape, layout=layout)
    return b.define_value(f"{text} {type}", type, shape=tuple(shape), strides=tuple(strides), offset=offset)


def _multiply_static(first, second):
    return None if None in (first, second) else first * second


def generate_allocation(b):
    source = b.pick_by_kind("memref", lambda v: v.type == BUFFER)
    buffer = b.define_value(
        f"memref.{b.rng.choice(['alloc', 'alloca'])}() : {BUFFER}", BUFFER, **BUFFER_LAYOUT
    )
    b.emit_line(f"memref.copy {source}, {buffer} : {BUFFER} to {BUFFER}")


def generate_buffer_select(b):
    first, second = (b.pick_by_kind("memref", lambda v: v.type == BUFFER) for _ in range(2))
    b.define_value(
        f"arith.select {b.pick_scalar('i1')}, {first}, {second} : {BUFFER}", BUFFER, **BUFFER_LAYOUT
    )


def generate_subview(b):
    m = b.pick_by_kind("memref", lambda v: "?x" not in v.type)
    offsets, sizes, steps, strides, offset = [], [], [], [], m.offset
    for extent, stride in zip(m.shape, m.strides, strict=True):
        step = b.rng.choice([1, 1, 1, 2])
        size = b.rng.randint(1, (extent - 1) // step + 1)
        offset_bound = extent - (size - 1) * step
        start = None if b.draw_bool(0.4) else b.rng.randrange(offset_bound)
        is_static = b.draw_bool(0.85)
        offsets.append(b.pick_index(offset_bound) if start is None else start)
        sizes.append(size)
        steps.append(step if is_static else b.emit_constant("index", step))
        strides.append(_multiply_static(stride, step) if is_static else None)
        offset_delta = 0 if start == 0 else _multiply_static(start, stride)
        offset = None if None in (offset, offset_delta) else offset + offset_delta
    is_rank_reducing = b.draw_bool(0.5) and max(sizes) > 1
    kept_dims = [d for d, size in enumerate(sizes) if size > 1 or not is_rank_reducing]
    text = f"memref.subview {m}[{join_commas(offsets)}] {sizes} [{join_commas(steps)}] : {m.type} to"
    _define_view(b, text, [sizes[d] for d in kept_dims], [strides[d] for d in kept_dims], offset)


def generate_reshape(b):
    m = b.pick_by_kind("memref", lambda v: "strided" not in v.type)
    if len(m.shape) > 1:
        text = f"memref.collapse_shape {m} [{list(range(len(m.shape)))}] : {m.type} into memref<24xi32>"
        m = b.define_value(text, "memref<24xi32>", shape=(24,), strides=(1,))
    if b.draw_bool(0.7):
        shape = b.rng.choice([(4, 6), (6, 4), (2, 3, 4), (1, 24), (2, 1, 12)])
        type, strides = (
            format_shaped_type("memref", shape),
            tuple(math.prod(shape[d + 1 :]) for d in range(len(shape))),
        )
        text = f"memref.expand_shape {m} [{list(range(len(shape)))}] output_shape {list(shape)}"
        b.define_value(f"{text} : {m.type} into {type}", type, shape=shape, strides=strides)


def generate_dynamic_cast(b):
    m = b.pick_by_kind("memref")
    static_shape = [None] * len(m.shape) if b.draw_bool(0.5) or "?x" in m.type else m.shape
    m = _define_view(b, f"memref.cast {m} : {m.type} to", m.shape, [None] * len(m.shape), None, static_shape)
    b.define_value(f"memref.dim {m}, {b.pick_index(len(m.shape))} : {m.type}", "index")


def generate_scalar_access(b):
    dialect = b.rng.choice(["memref", "memref", "affine"])
    m = b.pick_by_kind("memref")
    address = f"{m}[{b.pick_indices(m.shape, dialect == 'affine')}] : {m.type}"
    for _ in range(b.rng.randint(1, 2)):
        if b.draw_bool(0.5):
            b.define_value(f"{dialect}.load {address}", "i32")
        else:
            b.emit_line(f"{dialect}.store {b.pick_scalar('i32')}, {address}")


def generate_vector_access(b):
    m = b.pick_by_kind("memref", lambda v: v.strides[-1] == 1)
    lane_count = b.rng.randint(1, min(m.shape[-1], 4))
    address = f"{m}[{b.pick_indices([*m.shape[:-1], m.shape[-1] - lane_count + 1])}]"
    v = pick_shaped(b, "vector", (lane_count,))
    mask_value, variant = generate_mask(b, (lane_count,)), b.rng.randrange(4)
    if variant == 0:
        define_shaped(b, "vector", f"vector.load {address} : {m.type},", (lane_count,))
    elif variant == 1:
        b.emit_line(f"vector.store {v}, {address} : {m.type}, {v.type}")
    elif variant == 2:
        define_shaped(
            b,
            "vector",
            f"vector.maskedload {address}, {mask_value}, {v} : {m.type}, {mask_value.type}, {v.type} into",
            (lane_count,),
        )
    else:
        b.emit_line(
            f"vector.maskedstore {address}, {mask_value}, {v} : {m.type}, {mask_value.type}, {v.type}"
        )


def generate_memory_transfer(b):
    generate_transfer(b, b.pick_by_kind("memref"))


def generate_load_of_tensor(b):
    t = pick_shaped(b, "tensor")
    type = format_shaped_type("memref", t.shape)
    m = b.define_value(f"bufferization.to_buffer {t} read_only : {t.type} to {type}", "read only")
    b.define_value(f"memref.load {m}[{b.pick_indices(t.shape)}] : {type}", "i32")


def generate_call(b):
    b.emit_line(
        f"func.call @scramble({b.pick_by_kind('memref', lambda v: v.type == BUFFER)}) : ({BUFFER}) -> ()"
    )


STATEMENTS = [
    generate_allocation,
    generate_buffer_select,
    generate_subview,
    generate_subview,
    generate_subview,
    generate_reshape,
    generate_dynamic_cast,
    generate_scalar_access,
    generate_scalar_access,
    generate_scalar_access,
    generate_scalar_access,
]
STATEMENTS += [
    generate_vector_access,
    generate_memory_transfer,
    generate_memory_transfer,
    generate_load_of_tensor,
    generate_call,
]
