"""Seeded programs of about a given op count. Each shape stresses a different part of the optimizer."""

import random
from collections.abc import Callable, Iterator
from itertools import pairwise

from eggfold.frontends.mlir.nesting import NESTING_LIMIT

Lines = Iterator[str]
GRID = "memref<128x128xf32>"
WINDOW = "memref<8x8xf32, strided<[128, 1], offset: ?>>"
SINK = "func.func private @sink(i64)"


def generate_kernels(op_count: int, rng: random.Random) -> Lines:
    """Yield many functions, each a stencil in two loops over subviews of a grid."""
    for index in range(max(op_count // 50, 1)):
        yield f"func.func @kernel{index}(%in: {GRID}, %out: {GRID}, %row: index, %t0: f32) {{"
        yield from (f"%c{n} = arith.constant {n} : index" for n in (0, 1, 8))
        yield "scf.for %i = %c0 to %c8 step %c1 {\nscf.for %j = %c0 to %c8 step %c1 {"
        for tap in range(1, 8):
            column = rng.randrange(120)
            yield f"%w{tap} = memref.subview %in[%row, {column}] [8, 8] [1, 1] : {GRID} to {WINDOW}"
            yield f"%j{tap} = arith.addi %j, %c0 : index"
            yield f"%x{tap} = memref.load %w{tap}[%i, %j{tap}] : {WINDOW}"
            yield f"%k{tap} = arith.constant {rng.choice([0.25, 0.5, 1.0, 3.0])} : f32"
            yield f"%p{tap} = arith.mulf %x{tap}, %k{tap} : f32"
            yield f"%t{tap} = arith.addf %t{tap - 1}, %p{tap} : f32"
        yield f"memref.store %t7, %out[%i, %j] : {GRID}\n}}\n}}\nreturn\n}}"


def generate_flat(op_count: int, rng: random.Random) -> Lines:
    """Yield one block of integer arithmetic on 16 registers, with a call after every eighth op."""
    registers = [f"%r{n}" for n in range(16)]
    yield f"{SINK}\nfunc.func @flat({', '.join(f'{name}: i64' for name in registers)}) {{"
    yield from (f"%c{n} = arith.constant {n} : i64" for n in range(1, 13))
    for step in range(op_count * 8 // 9):
        target = rng.randrange(16)
        other = rng.choice(registers) if rng.random() < 0.6 else f"%c{rng.randint(1, 12)}"
        op = rng.choice(["addi", "subi", "muli", "xori", "addi", "shrui" if "c" in other else "ori"])
        yield f"%s{step} = arith.{op} {registers[target]}, {other} : i64"
        registers[target] = f"%s{step}"
        if step % 8 == 7:
            yield f"call @sink(%s{step}) : (i64) -> ()"
    yield "return\n}"


def generate_chain(op_count: int, rng: random.Random) -> Lines:
    """Yield one chain of additions and subtractions of constants."""
    yield "func.func @chain(%s0: i32) -> i32 {"
    for link in range(op_count // 2):
        yield f"%k{link} = arith.constant {rng.randint(1, 5000)} : i32"
        yield f"%s{link + 1} = arith.{rng.choice(['addi', 'subi'])} %s{link}, %k{link} : i32"
    yield f"return %s{op_count // 2} : i32\n}}"


def generate_nests(op_count: int, rng: random.Random) -> Lines:
    """Yield nested loops and branches. Once the depth reaches the limit, the number of nests grows."""
    levels = max(op_count // 5, 1)
    count = -(-levels // (NESTING_LIMIT - 2))
    yield f"{SINK}\nfunc.func @nests(%v0: i64, %n: i64) {{"
    yield "%zero = arith.constant 0 : i64\n%one = arith.constant 1 : i64"
    for _ in range(count):
        yield "scf.for %top = %zero to %n step %one : i64 {"
        for level in range(1, depth := levels // count + 1):
            if level % 2:
                yield f"scf.for %i{level} = %zero to %n step %one : i64 {{"
                yield f"%u{level} = arith.xori %v{level - 1}, %i{level} : i64"
            else:
                yield f"%u{level} = arith.muli %v{level - 1}, %n : i64"
                yield f"%b{level} = arith.cmpi slt, %u{level}, %n : i64\nscf.if %b{level} {{"
            yield f"%v{level} = arith.addi %u{level}, %zero : i64"
            yield f"func.call @sink(%v{level}) : (i64) -> ()"
        yield "}" * depth
    yield "return\n}"


def generate_blocks(op_count: int, rng: random.Random) -> Lines:
    """Yield a sequence of control-flow diamonds. One in four branches on a constant."""
    yield f"{SINK}\nfunc.func @blocks(%a: i64, %n: i64) -> i64 {{"
    yield "%zero = arith.constant 0 : i64\n%true = arith.constant true\ncf.br ^top0(%a : i64)"
    for d in range(diamonds := max(op_count // 7, 1)):
        yield f"^top{d}(%x{d}: i64):\n%b{d} = arith.cmpi ult, %x{d}, %n : i64"
        yield f"cf.cond_br {'%true' if rng.random() < 0.25 else f'%b{d}'}, ^left{d}, ^right{d}"
        yield f"^left{d}:\n%l{d} = arith.addi %x{d}, %zero : i64\nfunc.call @sink(%l{d}) : (i64) -> ()"
        yield f"cf.br ^top{d + 1}(%l{d} : i64)"
        yield f"^right{d}:\n%r{d} = arith.muli %x{d}, %n : i64\ncf.br ^top{d + 1}(%r{d} : i64)"
    yield f"^top{diamonds}(%last: i64):\nreturn %last : i64\n}}"


def generate_accesses(op_count: int, rng: random.Random) -> Lines:
    """Yield a sequence of loads and stores at constant indices in one buffer."""
    yield "func.func @accesses(%m: memref<?xi64>, %v0: i64) {"
    for step in range(steps := max(op_count // 5, 1)):
        yield f"%from{step} = arith.constant {rng.randrange(steps)} : index"
        yield f"%to{step} = arith.constant {rng.randrange(steps)} : index"
        yield f"%x{step} = memref.load %m[%from{step}] : memref<?xi64>"
        yield f"%v{step + 1} = arith.xori %v{step}, %x{step} : i64"
        yield f"memref.store %v{step + 1}, %m[%to{step}] : memref<?xi64>"
    yield "return\n}"


def generate_branches(op_count: int, rng: random.Random) -> Lines:
    """Yield a sequence of `scf.if` ops on one condition."""
    yield f"{SINK}\nfunc.func @branches(%c: i1, %v0: i64) -> i64 {{"
    for step in range(steps := max(op_count // 5, 1)):
        yield f"%v{step + 1} = scf.if %c -> i64 {{\nfunc.call @sink(%v{step}) : (i64) -> ()"
        yield f"%t = arith.muli %v{step}, %v{step} : i64\nscf.yield %t : i64"
        yield f"}} else {{\nscf.yield %v{step} : i64\n}}"
    yield f"return %v{steps} : i64\n}}"


def generate_functions(op_count: int, rng: random.Random) -> Lines:
    """Yield tiny functions, each of which calls the previous one."""
    yield "func.func private @f0(i64) -> i64"
    for index in range(1, max(op_count // 5, 1) + 1):
        yield f"func.func @f{index}(%a: i64) -> i64 {{\n%k = arith.constant {rng.randrange(4)} : i64"
        yield f"%b = arith.muli %a, %k : i64\n%c = call @f{index - 1}(%b) : (i64) -> i64"
        yield "return %c : i64\n}"


def generate_wide(op_count: int, rng: random.Random) -> Lines:
    """Yield a tensor built from `op_count // 3` values, and an extraction of each element."""
    width = max(op_count // 3, 1)
    shaped, types = f"tensor<{width}xi64>", ", ".join(["i64"] * width)
    yield f"func.func @wide(%v0: i64) -> ({shaped}, {types}) {{"
    yield from (f"%v{n + 1} = arith.muli %v{n}, %v{n} : i64" for n in range(width))
    yield f"%t = tensor.from_elements {', '.join(f'%v{n + 1}' for n in range(width))} : {shaped}"
    for n in range(width):
        yield f"%i{n} = arith.constant {n} : index\n%e{n} = tensor.extract %t[%i{n}] : {shaped}"
    yield f"return %t, {', '.join(f'%e{n}' for n in range(width))} : {shaped}, {types}\n}}"


SHAPES: dict[str, Callable[[int, random.Random], Lines]] = {
    shape.__name__.removeprefix("generate_"): shape
    for shape in (
        generate_kernels,
        generate_flat,
        generate_chain,
        generate_nests,
        generate_blocks,
        generate_accesses,
        generate_branches,
        generate_functions,
        generate_wide,
    )
}


def generate_program(shape: str, op_count: int) -> str:
    return "\n".join(SHAPES[shape](op_count, random.Random(0))) + "\n"


def generate_matmul_chain(extents: list[int], name: str = "chain") -> str:
    """Return a left-associated product of integer matrices. Matrix n has `extents[n]` rows."""
    factors = [f"tensor<{rows}x{columns}xi32>" for rows, columns in pairwise(extents)]
    products = [f"tensor<{extents[0]}x{columns}xi32>" for columns in extents[1:]]
    parameters = ", ".join(f"%m{n}: {type}" for n, type in enumerate(factors))
    lines = [f"func.func @{name}({parameters}) -> {products[-1]} {{", "%zero = arith.constant 0 : i32"]
    left = "%m0"
    for n, type in enumerate(products[1:], 1):
        lines += [
            f"%e{n} = tensor.empty() : {type}",
            f"%z{n} = linalg.fill ins(%zero : i32) outs(%e{n} : {type}) -> {type}",
            f"%p{n} = linalg.matmul ins({left}, %m{n} : {products[n - 1]}, {factors[n]})"
            f" outs(%z{n} : {type}) -> {type}",
        ]
        left = f"%p{n}"
    return "\n".join([*lines, f"return {left} : {products[-1]}", "}\n"])


def generate_model(megabytes: int, as_resources: bool, layers: int = 20) -> Lines:
    """Yield layers that scale and reshape weights totalling `megabytes`, with one foldable op in each."""
    count = megabytes * (1 << 20) // 4 // layers // 2 * 2
    flat_type, matrix_type = f"tensor<{count}xf32>", f"tensor<2x{count // 2}xf32>"
    rng = random.Random(0)
    yield f"func.func @model(%x0: {matrix_type}) -> {matrix_type} {{"
    yield f"%one = arith.constant dense<1.0> : {matrix_type}"
    for n in range(layers):
        weights = f"dense_resource<w{n}>" if as_resources else f'dense<"0x{rng.randbytes(4 * count).hex()}">'
        yield f"%w{n} = arith.constant {weights} : {flat_type}"
        yield f"%r{n} = tensor.expand_shape %w{n} [[0, 1]] output_shape [2, {count // 2}]"
        yield f"  : {flat_type} into {matrix_type}"
        yield f"%y{n} = arith.addf %x{n}, %r{n} : {matrix_type}"
        yield f"%x{n + 1} = arith.mulf %y{n}, %one : {matrix_type}"
    yield f"return %x{layers} : {matrix_type}\n}}"
    if as_resources:
        yield "{-# dialect_resources: { builtin: {"
        for n in range(layers):
            yield f'{"," if n else ""} w{n}: "0x04000000{rng.randbytes(4 * count).hex()}"'
        yield "} } #-}"
