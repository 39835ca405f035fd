"""Random programs: a kernel with control flow, and a main function that calls it on edge values."""

import random
from functools import cache

from eggfold import Optimizer
from tests.fuzz import containers, indices, layouts, memory, parallel, scalars
from tests.fuzz.builder import RandomFunctionBuilder, format_shaped_type, join_commas
from tests.fuzz.memory import BUFFER, BUFFER_LAYOUT
from tests.fuzz.text import FuzzProgram

SCALAR_TYPES = ["i1", "i1", "i8", "i32", "i32", "i64", "index", "f32", "f64"]

_FLATTEN = f"""%c0 = arith.constant 0 : index
%flat = memref.collapse_shape %m [[0, 1]] : {BUFFER} into memref<24xi32>"""
_FULL_ACCESS = "%flat[%c0] : memref<24xi32>, vector<24xi32>"
PRELUDE = f"""
func.func private @scramble(%m: {BUFFER}) {{
{_FLATTEN}
%x = vector.load {_FULL_ACCESS}
%y = arith.muli %x, %x : vector<24xi32>
vector.store %y, {_FULL_ACCESS}
return
}}
func.func private @counting(%start: i32) -> {BUFFER} {{
%m = memref.alloc() : {BUFFER}
{_FLATTEN}
%steps = arith.constant dense<{list(range(24))}> : vector<24xi32>
%x = vector.broadcast %start : i32 to vector<24xi32>
%y = arith.addi %x, %steps : vector<24xi32>
vector.store %y, {_FULL_ACCESS}
return %m : {BUFFER}
}}
func.func private @dump(%m: {BUFFER}) {{
{_FLATTEN}
%x = vector.load {_FULL_ACCESS}
vector.print %x : vector<24xi32>
return
}}
"""
"""Functions that every program may call. They are not optimized."""


@cache
def _get_scalar_patterns():
    return [rule.pattern for rule in Optimizer().library.rules if scalars.is_scalar_pattern(rule.pattern)]


def generate_rule_instance(b):
    scalars.instantiate_pattern(b, b.rng.choice(_get_scalar_patterns()))


def print_value(b, value):
    if value.type == format_shaped_type("tensor", value.shape):
        zero, pad = b.emit_constant("index", 0), b.emit_constant("i32", 0)
        indices = join_commas([zero] * len(value.shape))
        value = containers.define_shaped(
            b, "vector", f"vector.transfer_read {value}[{indices}], {pad} : {value.type},", value.shape
        )
    if value.type in SCALAR_TYPES or value.type == format_shaped_type("vector", value.shape):
        b.emit_line(f"vector.print {value} : {value.type}")
    elif value.type == BUFFER:
        b.emit_line(f"func.call @dump({value}) : ({BUFFER}) -> ()")


def generate_statements(b, count):
    for _ in range(count):
        value_count = len(b.values)
        b.rng.choice(
            CONTROL_FLOW_STATEMENTS if b.depth < 2 and b.draw_bool(0.15) else b.statement_generators
        )(b)
        if len(b.values) > value_count and b.draw_bool(0.35):
            print_value(b, b.values[-1])


def _generate_body(b, types, terminator):
    generate_statements(b, b.rng.randrange(4))
    yielded = [b.pick_scalar(type) for type in types]
    b.emit_line(f"{terminator} {join_commas(yielded)} : {join_commas(types)}" if types else terminator)


def _emit_region_op(b, types, emit_op):
    """Call `emit_op` to emit an op with regions, and then bring its results, of `types`, into scope."""
    start = len(b.lines)
    emit_op()
    results = [b.declare_value(type) for type in types]
    b.lines[start] = f"{join_commas(results)} = " * bool(types) + b.lines[start]
    for result in results:
        if b.draw_bool(0.6):
            print_value(b, result)


def generate_branch(b):
    types, condition = b.rng.choices(["i32", "i1", "index"], k=b.rng.randrange(3)), b.pick_scalar("i1")
    selector = b.pick_index(3)

    def emit_op():
        headers = [f"scf.if {condition} -> ({join_commas(types)}) {{", "} else {"][
            : 2 if types else b.rng.randint(1, 2)
        ]
        if b.draw_bool(0.15):
            headers = [
                f"scf.index_switch {selector} {f'-> {join_commas(types)}' * bool(types)} case 1 {{",
                "} default {",
            ]
        for header in headers:
            b.emit_line(header)
            with b.enter_scope():
                _generate_body(b, types, "scf.yield")
        b.emit_line("}")

    for _ in range(b.rng.choice([1, 1, 2])):
        _emit_region_op(b, types, emit_op)


def generate_for_loop(b):
    types = b.rng.choices(["i32", "i32", "i8"], k=b.rng.randrange(3))
    initial, dialect = [b.pick_scalar(type) for type in types], b.rng.choice(["scf", "affine"])
    start, end, step = b.rng.randrange(2), b.rng.randrange(4), b.rng.randint(1, 2)
    if dialect == "scf":
        start, end, step = b.emit_constant("index", start), b.pick_index(4), b.emit_constant("index", step)

    def emit_op():
        with b.enter_scope():
            induction_variable = b.declare_value("index", bound=3, is_dimension=dialect == "affine")
            carried = join_commas(f"{b.declare_value(value.type)} = {value}" for value in initial)
            results = f"iter_args({carried}) -> ({join_commas(types)})" * bool(types)
            b.emit_line(f"{dialect}.for {induction_variable} = {start} to {end} step {step} {results} {{")
            _generate_body(b, types, f"{dialect}.yield")
        b.emit_line("}")

    _emit_region_op(b, types, emit_op)


def generate_while_loop(b):
    zero, one, limit, initial = (
        b.emit_constant("index", 0),
        b.emit_constant("index", 1),
        b.pick_index(3),
        b.pick_scalar("i32"),
    )
    types = ["index", "i32", "i32"]

    def emit_op():
        with b.enter_scope():
            count, carried = b.declare_value("index"), b.declare_value("i32")
            signature = f"(index, i32) -> ({join_commas(types)})"
            b.emit_line(f"scf.while ({count} = {zero}, {carried} = {initial}) : {signature} {{")
            condition = b.define_value(f"arith.cmpi ult, {count}, {limit} : index", "i1")
            generate_statements(b, b.rng.randrange(2))
            forwarded = [count, b.pick_scalar("i32"), b.pick_scalar("i32")]
            b.emit_line(f"scf.condition({condition}) {join_commas(forwarded)} : {join_commas(types)}")
        with b.enter_scope():
            arguments = [b.declare_value(type) for type in types]
            b.emit_line(f"}} do {{\n^bb0({join_commas(f'{value}: {value.type}' for value in arguments)}):")
            generate_statements(b, b.rng.randrange(3))
            next_count = b.define_value(f"arith.addi {arguments[0]}, {one} : index", "index")
            b.emit_line(f"scf.yield {next_count}, {b.pick_scalar('i32')} : index, i32\n}}")

    _emit_region_op(b, types, emit_op)


def generate_diamond(b):
    if b.depth:
        return
    left, right, join = (b.make_name().replace("%", "^") for _ in range(3))
    b.emit_line(f"cf.cond_br {b.pick_scalar('i1')}, {left}, {right}")
    for arm in (left, right):
        b.emit_line(f"{arm}:")
        with b.enter_scope():
            generate_statements(b, b.rng.randrange(3))
            b.emit_line(f"cf.br {join}({b.pick_scalar('i32')} : i32)")
    b.emit_line(f"{join}({b.declare_value('i32')}: i32):")


CONTROL_FLOW_STATEMENTS = [
    generate_branch,
    generate_branch,
    generate_for_loop,
    generate_for_loop,
    generate_while_loop,
    generate_diamond,
]
STATEMENT_GROUPS = [
    scalars.STATEMENTS,
    [generate_rule_instance, scalars.generate_integer_ops],
    containers.VECTOR_STATEMENTS,
]
MEMORY_STATEMENT_GROUPS = [memory.STATEMENTS, layouts.STATEMENTS, parallel.STATEMENTS]
STATEMENT_GROUPS += [containers.TENSOR_STATEMENTS, indices.STATEMENTS, *MEMORY_STATEMENT_GROUPS]


def generate_programs(seed):
    """Yield an infinite sequence of programs, most of which are well defined."""
    rng = random.Random(seed)
    # Choose the groups once, or those whose programs are often undefined would be underrepresented.
    groups = rng.sample(STATEMENT_GROUPS, rng.choice([1, 1, 2]))
    while True:
        yield _generate_program(rng, groups)


def _generate_program(rng, groups):
    b = RandomFunctionBuilder(rng)
    b.statement_generators = [statement for group in groups for statement in group]
    arguments = [b.declare_value(type) for type in SCALAR_TYPES]
    arguments += [
        b.declare_value("index", bound=3, is_dimension=True),
        b.declare_value(BUFFER, **BUFFER_LAYOUT),
        b.declare_value(BUFFER, **BUFFER_LAYOUT),
    ]
    arguments += [
        b.declare_value(format_shaped_type(kind, (2, 3)), shape=(2, 3)) for kind in ("vector", "tensor")
    ]
    generate_statements(b, rng.randint(1, 3) if indices.STATEMENTS in groups else rng.randint(4, 10))
    for value in b.values[len(arguments) :][-2:]:
        print_value(b, value)
    kernel = f"func.func @kernel({join_commas(f'{v}: {v.type}' for v in arguments)}) {{\n"
    kernel += "\n".join(b.lines) + "\nreturn\n}\n"

    main = RandomFunctionBuilder(rng)
    for _ in range(2):
        operands = [main.emit_constant(type) for type in SCALAR_TYPES] + [
            main.emit_constant("index", rng.randrange(3))
        ]
        buffers = [
            main.define_value(f"call @counting({main.emit_constant('i32', n)}) : (i32) -> {BUFFER}", BUFFER)
            for n in (10, 50)
        ]
        operands += [
            buffers[0],
            rng.choice(buffers),
            *(containers.generate_shaped(main, k, (2, 3)) for k in ("vector", "tensor")),
        ]
        main.emit_line(
            f"call @kernel({join_commas(operands)}) : ({join_commas(value.type for value in operands)}) -> ()"
        )
        if any(group[0] in b.statement_generators for group in MEMORY_STATEMENT_GROUPS):
            for buffer in buffers:
                print_value(main, buffer)
    return FuzzProgram(kernel, "func.func @main() {\n" + "\n".join(main.lines) + "\nreturn\n}" + PRELUDE)
