"""Random statements on vectors and tensors of i32."""

import math

from tests.fuzz.builder import format_nested_list, format_shaped_type, join_commas
from tests.fuzz.scalars import TOTAL_OPS, emit_binary

SHAPES = [(4,), (6,), (1,), (2, 3), (3, 2), (1, 4), (2, 2), (4, 1), (2, 1, 3), (1, 2, 2), (2, 2, 2)]


def define_shaped(b, kind, text, shape):
    """Define a value of `kind` and `shape`. The result type is appended to `text`."""
    return b.define_value(
        f"{text} {format_shaped_type(kind, shape)}", format_shaped_type(kind, shape), shape=tuple(shape)
    )


def generate_shaped(b, kind, shape):
    count, choice = math.prod(shape), b.rng.random()
    if choice < 0.3:
        items = [str(b.rng.randrange(-2, 9)) for _ in range(count)]
        return define_shaped(
            b,
            kind,
            f"arith.constant dense<{format_nested_list(items, shape) if b.draw_bool(0.7) else 0}> :",
            shape,
        )
    if choice < 0.5:
        text = "vector.broadcast {} : i32 to" if kind == "vector" else "tensor.splat {} :"
        return define_shaped(b, kind, text.format(b.pick_scalar("i32")), shape)
    return define_shaped(
        b, kind, f"{kind}.from_elements {join_commas([b.pick_scalar('i32') for _ in range(count)])} :", shape
    )


def pick_shaped(b, kind, shape=None):
    """Return an existing or new value of a static type."""
    existing = b.pick_by_kind(kind, lambda v: v.type == format_shaped_type(kind, shape or v.shape))
    return (
        existing if existing and b.draw_bool(0.9) else generate_shaped(b, kind, shape or b.rng.choice(SHAPES))
    )


def generate_slice_bounds(b, shape):
    sizes = [size if b.draw_bool(0.4) else b.rng.randint(1, size) for size in shape]
    return [b.rng.randint(0, extent - size) for extent, size in zip(shape, sizes, strict=True)], sizes


def generate_mask(b, shape):
    type = format_shaped_type("vector", shape, "i1")
    if b.draw_bool(0.3):
        return b.define_value(
            f"vector.constant_mask [{join_commas(b.rng.randint(1, n) for n in shape)}] : {type}", type
        )
    return b.define_value(f"vector.create_mask {b.pick_indices([size + 1 for size in shape])} : {type}", type)


def generate_elementwise(b):
    lhs = pick_shaped(b, "vector")
    rhs = pick_shaped(b, "vector", lhs.shape)
    if b.draw_bool(0.8):
        emit_binary(b, b.rng.choice(TOTAL_OPS), lhs, rhs)
    else:
        mask = generate_mask(b, lhs.shape)
        define_shaped(b, "vector", f"arith.select {mask}, {lhs}, {rhs} : {mask.type},", lhs.shape)


def generate_shape_change(b):
    v = pick_shaped(b, "vector")
    order = b.rng.sample(range(len(v.shape)), len(v.shape))
    same_size_shapes = [
        shape for shape in [*SHAPES, (math.prod(v.shape),)] if math.prod(shape) == math.prod(v.shape)
    ]
    broadcast_shape = [b.rng.choice([1, 2])] * (len(v.shape) < 3) + [
        n if n > 1 else b.rng.choice([1, 2]) for n in v.shape
    ]
    text, shape = b.rng.choice(
        [
            (f"vector.transpose {v}, {order} : {v.type} to", [v.shape[i] for i in order]),
            (f"vector.shape_cast {v} : {v.type} to", b.rng.choice(same_size_shapes)),
            (f"vector.broadcast {v} : {v.type} to", broadcast_shape),
        ]
    )
    define_shaped(b, "vector", text, shape)


def generate_extract_or_insert(b):
    v = pick_shaped(b, "vector")
    depth = b.rng.randint(1, len(v.shape))
    position = [b.rng.randrange(size) for size in v.shape[:depth]]
    if depth == len(v.shape) and b.draw_bool(0.3):
        position[-1] = b.pick_index(v.shape[-1])
    rest = v.shape[depth:]
    type = format_shaped_type("vector", rest) if rest else "i32"
    if b.draw_bool(0.55):
        b.define_value(
            f"vector.extract {v}[{join_commas(position)}] : {type} from {v.type}", type, shape=rest
        )
    else:
        subvector = pick_shaped(b, "vector", rest) if rest else b.pick_scalar("i32")
        define_shaped(
            b, "vector", f"vector.insert {subvector}, {v}[{join_commas(position)}] : {type} into", v.shape
        )


def generate_strided_slice(b):
    v = pick_shaped(b, "vector")
    offsets, sizes = generate_slice_bounds(b, v.shape)
    slice_text = f"offsets = {offsets}, strides = {[1] * len(sizes)}"
    if b.draw_bool(0.6):
        define_shaped(
            b,
            "vector",
            f"vector.extract_strided_slice {v} {{{slice_text}, sizes = {sizes}}} : {v.type} to",
            sizes,
        )
    else:
        subvector = pick_shaped(b, "vector", sizes)
        define_shaped(
            b,
            "vector",
            f"vector.insert_strided_slice {subvector}, {v} {{{slice_text}}} : {subvector.type} into",
            v.shape,
        )


def generate_shuffle_or_reduction(b):
    size = b.rng.choice([1, 4, 6])
    v, w = pick_shaped(b, "vector", (size,)), pick_shaped(b, "vector", (size,))
    if b.draw_bool(0.5):
        b.define_value(
            f"vector.reduction <{b.rng.choice(['add', 'mul', 'maxsi'])}>, {v} : {v.type} into i32", "i32"
        )
    else:
        lane_indices = b.rng.choices(range(2 * size), k=4)
        b.define_value(
            f"vector.shuffle {v}, {w} {lane_indices} : {v.type}, {v.type}", "vector<4xi32>", shape=(4,)
        )


def generate_element_access(b):
    t = b.pick_by_kind("tensor") or pick_shaped(b, "tensor")
    if b.draw_bool(0.6):
        b.define_value(f"tensor.extract {t}[{b.pick_indices(t.shape)}] : {t.type}", "i32")
    else:
        b.define_value(
            f"tensor.insert {b.pick_scalar('i32')} into {t}[{b.pick_indices(t.shape)}] : {t.type}",
            t.type,
            shape=t.shape,
        )


def generate_tensor_slice(b):
    t = pick_shaped(b, "tensor")
    offsets, sizes = generate_slice_bounds(b, t.shape)
    offsets = [b.pick_index(offset + 1) if b.draw_bool(0.3) else offset for offset in offsets]
    slice_text = f"[{join_commas(offsets)}] {sizes} {[1] * len(sizes)}"
    reduced_sizes = [size for size in sizes if size > 1] if b.draw_bool(0.4) and max(sizes) > 1 else sizes
    if b.draw_bool(0.55):
        define_shaped(b, "tensor", f"tensor.extract_slice {t}{slice_text} : {t.type} to", reduced_sizes)
    else:
        source = pick_shaped(b, "tensor", tuple(reduced_sizes))
        define_shaped(
            b, "tensor", f"tensor.insert_slice {source} into {t}{slice_text} : {source.type} into", t.shape
        )


def generate_reshape(b):
    t = pick_shaped(b, "tensor")
    count = math.prod(t.shape)
    if len(t.shape) > 1:
        t = define_shaped(
            b, "tensor", f"tensor.collapse_shape {t} [{list(range(len(t.shape)))}] : {t.type} into", [count]
        )
    shape = b.rng.choice([s for s in [*SHAPES, (1, count)] if math.prod(s) == count and len(s) > 1])
    text = f"tensor.expand_shape {t} [{list(range(len(shape)))}] output_shape {list(shape)} : {t.type} into"
    if b.draw_bool(0.7):
        define_shaped(b, "tensor", text, shape)


def generate_shape_queries(b):
    t = pick_shaped(b, "tensor")
    type = format_shaped_type("tensor", [None if b.draw_bool(0.7) else size for size in t.shape])
    t = b.define_value(f"tensor.cast {t} : {t.type} to {type}", type, shape=t.shape)
    position = b.pick_index(len(t.shape))
    b.define_value(f"tensor.dim {t}, {position} : {type}", "index")
    if b.draw_bool(0.4):
        extents = b.define_value(f"shape.shape_of {t} : {type} -> tensor<?xindex>", "extents")
        b.define_value(f"shape.rank {extents} : tensor<?xindex> -> index", "index")
        b.define_value(f"shape.get_extent {extents}, {position} : tensor<?xindex>, index -> index", "index")
    if b.draw_bool(0.5):
        define_shaped(b, "tensor", f"tensor.cast {t} : {type} to", t.shape)


def generate_tensor_generate(b):
    i, narrow, scaled = b.make_name(), b.make_name(), b.make_name()
    body = f"{narrow} = arith.index_cast {i} : index to i32\n"
    body += f"{scaled} = arith.muli {narrow}, {b.pick_scalar('i32')} : i32"
    define_shaped(
        b, "tensor", f"tensor.generate {{\n^bb0({i}: index):\n{body}\ntensor.yield {scaled} : i32\n}} :", (4,)
    )


def generate_pad(b):
    t, value = pick_shaped(b, "tensor"), b.pick_scalar("i32")
    low, high = ([b.rng.choice([0, 0, 1]) for _ in t.shape] for _ in range(2))
    block = f"^bb0({join_commas(f'{b.make_name()}: index' for _ in t.shape)}):\ntensor.yield {value} : i32"
    shape = list(map(sum, zip(t.shape, low, high, strict=True)))
    if math.prod(shape) <= 24:
        define_shaped(b, "tensor", f"tensor.pad {t} low{low} high{high} {{\n{block}\n}} : {t.type} to", shape)


def generate_empty_outs(b, shape):
    value = define_shaped(b, "tensor", "tensor.empty() :", shape)
    b.values.remove(value)
    return f"outs({value} : {value.type})"


def generate_fill(b, shape=None, value=None):
    shape = shape or b.rng.choice(SHAPES)
    return define_shaped(
        b,
        "tensor",
        f"linalg.fill ins({value or b.pick_scalar('i32')} : i32) {generate_empty_outs(b, shape)} ->",
        shape,
    )


def generate_transpose(b):
    t = pick_shaped(b, "tensor")
    order = b.rng.sample(range(len(t.shape)), len(t.shape))
    shape = tuple(t.shape[i] for i in order)
    text = f"linalg.transpose ins({t} : {t.type}) {generate_empty_outs(b, shape)} permutation = {order}"
    b.define_value(text, format_shaped_type("tensor", shape), shape=shape)


def generate_matmul_chain(b):
    product = pick_shaped(b, "tensor", (b.rng.randint(1, 3), b.rng.randint(1, 3)))
    for _ in range(b.rng.randint(1, 3)):
        factor = pick_shaped(b, "tensor", (product.shape[1], b.rng.randint(1, 3)))
        accumulator = generate_fill(
            b, (product.shape[0], factor.shape[1]), b.emit_constant("i32", int(b.draw_bool(0.15)))
        )
        b.values.remove(accumulator)
        inputs = f"ins({product}, {factor} : {product.type}, {factor.type})"
        product = define_shaped(
            b,
            "tensor",
            f"linalg.matmul {inputs} outs({accumulator} : {accumulator.type}) ->",
            accumulator.shape,
        )


def generate_transfer(b, source=None):
    """Generate a transfer read or write that may be masked, transposed and out of bounds."""
    source = source or pick_shaped(b, "tensor")
    rank = len(source.shape)
    dims = sorted(b.rng.sample(range(rank), b.rng.randint(1, min(rank, 2))))
    dims = dims[:: b.rng.choice([1, 1, -1])]
    shape = tuple(b.rng.choice([source.shape[d], b.rng.randint(1, 4)]) for d in dims)
    vector_sizes = dict(zip(dims, shape, strict=True))
    in_bounds = [vector_sizes[d] <= source.shape[d] and b.draw_bool(0.7) for d in dims]
    index_bounds = [
        size - vector_sizes[d] + 1 if d in dims and in_bounds[dims.index(d)] else size
        for d, size in enumerate(source.shape)
    ]
    permutation_map = (
        f"affine_map<({join_commas(f'd{d}' for d in range(rank))}) -> ({join_commas(f'd{d}' for d in dims)})>"
    )
    attrs = f"{{in_bounds = {str(in_bounds).lower()}, permutation_map = {permutation_map}}}"
    mask_operand = f", {generate_mask(b, shape)}" if len(dims) == 1 and b.draw_bool(0.3) else ""
    position = f"{source}[{b.pick_indices(index_bounds)}]"
    # MLIR 22's bufferization ignores the map and the mask, and assumes that such a write covers the tensor.
    appears_to_cover = all(extent >= size for extent, size in zip(shape, source.shape, strict=False))
    is_miscompiled = (
        source.type.startswith("tensor") and appears_to_cover and (mask_operand or dims != list(range(rank)))
    )
    if is_miscompiled or b.draw_bool(0.5):
        define_shaped(
            b,
            "vector",
            f"vector.transfer_read {position}, {b.pick_scalar('i32')}{mask_operand} {attrs} : {source.type},",
            shape,
        )
        return
    v = pick_shaped(b, "vector", shape)
    text = f"vector.transfer_write {v}, {position}{mask_operand} {attrs} : {v.type}, {source.type}"
    if source.type.startswith("tensor"):
        b.define_value(text, source.type, shape=source.shape)
    else:
        b.emit_line(text)


VECTOR_STATEMENTS = [
    generate_elementwise,
    generate_shape_change,
    generate_shape_change,
    generate_extract_or_insert,
    generate_extract_or_insert,
    generate_strided_slice,
    generate_shuffle_or_reduction,
]
TENSOR_STATEMENTS = [
    generate_element_access,
    generate_element_access,
    generate_tensor_slice,
    generate_tensor_slice,
    generate_reshape,
    generate_shape_queries,
    generate_tensor_generate,
    generate_pad,
    generate_fill,
    generate_transpose,
    generate_matmul_chain,
]
TENSOR_STATEMENTS += [generate_transfer, generate_transfer]
