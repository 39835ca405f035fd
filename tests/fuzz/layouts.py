"""Random accesses to views in which several indices have the same address."""

from tests.fuzz.builder import format_shaped_type, format_size, join_commas
from tests.fuzz.containers import generate_shaped
from tests.fuzz.memory import BUFFER

SHAPE = (2, 4)
OFFSET = 6
"""With any of the strides, the view stays inside a `BUFFER`."""


def generate_overlapping_view(b):
    source = b.pick_by_kind("memref", lambda value: value.type == BUFFER)
    strides = [b.rng.choice([-2, 0, 1, 2, 3, 4]), b.rng.choice([1, 1, 1, 1, 0, -1, 2])]
    # Vector accesses reject a negative stride in a type.
    static = [
        None if stride < 0 or b.draw_bool(0.4 if stride != 1 else 0.1) else stride for stride in strides
    ]
    zero = b.define_value(f"arith.shrui {b.pick_index(3)}, {b.emit_constant('index', 2)} : index", "index")
    entries = [
        b.define_value(f"arith.addi {zero}, {b.emit_constant('index', stride)} : index", "index")
        if static_stride is None
        else static_stride
        for stride, static_stride in zip(strides, static, strict=True)
    ]
    type = format_shaped_type(
        "memref", SHAPE, layout=f", strided<[{join_commas(map(format_size, static))}], offset: {OFFSET}>"
    )
    layout = f"offset: [{OFFSET}], sizes: {list(SHAPE)}, strides: [{join_commas(entries)}]"
    return b.define_value(
        f"memref.reinterpret_cast {source} to {layout} : {BUFFER} to {type}", type, strides=tuple(static)
    )


def generate_access(b, view, dialect, shape, start, is_write):
    element = f"{view}[{join_commas(b.emit_constant('index', index) for index in start)}]"
    type = format_shaped_type("vector", shape) if shape else "i32"
    in_bounds = f"{{in_bounds = [{join_commas(['true'] * len(shape))}]}}"
    if is_write:
        value = generate_shaped(b, "vector", shape) if shape else b.pick_scalar("i32")
        if dialect == "transfer":
            b.emit_line(f"vector.transfer_write {value}, {element} {in_bounds} : {type}, {view.type}")
        else:
            b.emit_line(f"{dialect}.store {value}, {element} : {view.type}" + f", {type}" * bool(shape))
        return
    if dialect == "transfer":
        text = f"vector.transfer_read {element}, {b.emit_constant('i32')} {in_bounds} : {view.type}, {type}"
    else:
        text = f"{dialect}.load {element} : {view.type}" + f", {type}" * bool(shape)
    b.emit_line(f"vector.print {b.define_value(text, type, shape=shape)} : {type}")


def generate_forwarding_candidate(b):
    """Generate two accesses to the same elements, with writes to other elements between them."""
    with b.enter_scope():
        view = generate_overlapping_view(b)
        dialect = b.rng.choice(["memref", "transfer", "transfer"] + ["vector"] * (view.strides[-1] == 1))
        shapes = {"memref": [()], "vector": [(2,), (4,)], "transfer": [(2,), (4,), (2, 2), SHAPE]}
        shape = b.rng.choice(shapes[dialect])
        extents = (1, 1, *shape)[-2:]

        def generate_start():
            return [b.rng.randint(0, size - extent) for size, extent in zip(SHAPE, extents, strict=True)]

        start = generate_start()
        generate_access(b, view, dialect, shape, start, is_write=b.draw_bool(0.8))
        for _ in range(b.rng.randrange(3)):
            if b.draw_bool(0.15):
                b.emit_line(f"linalg.fill ins({b.pick_scalar('i32')} : i32) outs({view} : {view.type})")
            else:
                generate_access(b, view, dialect, shape, generate_start(), is_write=True)
        generate_access(b, view, dialect, shape, start, is_write=b.draw_bool(0.15))


STATEMENTS = [generate_forwarding_candidate]
