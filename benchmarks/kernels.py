"""The programs that runtime.py times. Each `@kernel` takes buffers of i32, and writes the last of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from shapes import generate_matmul_chain

TILE_SIZE = 16


@dataclass(frozen=True)
class Kernel:
    title: str
    buffers: Sequence[tuple[int, ...]]
    body: str
    """It refers to the buffers as `%b0`, `%b1` and so on."""
    callee: str = ""

    @property
    def text(self) -> str:
        parameters = ", ".join(f"%b{n}: {format_memref_type(shape)}" for n, shape in enumerate(self.buffers))
        return f"{self.callee}func.func @kernel({parameters}) {{\n{self.body}\nreturn\n}}\n"


def format_memref_type(shape: tuple[int, ...], layout: str = "") -> str:
    return f"memref<{'x'.join(map(str, shape))}xi32{layout}>"


def _build_matmul_kernel(title: str, extents: list[int]) -> Kernel:
    shapes = [*pairwise(extents), (extents[0], extents[-1])]
    *types, result = [f"tensor<{rows}x{columns}xi32>" for rows, columns in shapes]
    lines = [
        f"%m{n} = bufferization.to_tensor %b{n} restrict : {format_memref_type(shapes[n])} to {type}"
        for n, type in enumerate(types)
    ]
    operands = ", ".join(f"%m{n}" for n in range(len(types)))
    lines += [
        f"%product = call @chain({operands}) : ({', '.join(types)}) -> {result}",
        f"bufferization.materialize_in_destination %product in writable %b{len(types)}"
        f" : ({result}, {format_memref_type(shapes[-1])}) -> ()",
    ]
    return Kernel(title, shapes, "\n".join(lines), generate_matmul_chain(extents))


def build_matrix_vector(size: int) -> Kernel:
    return _build_matmul_kernel("Three square matrices times a vector", [size // 2] * 4 + [1])


def build_mixed_chain(size: int) -> Kernel:
    return _build_matmul_kernel(
        "Six matrices of mixed shapes", [size // divisor for divisor in (2, 8, 2, 4, 16, 2, 4)]
    )


def build_square_chain(size: int) -> Kernel:
    return _build_matmul_kernel("Four square matrices", [size // 4] * 5)


def _build_elementwise_kernel(title: str, size: int, lines: list[str]) -> Kernel:
    """Return an elementwise kernel in which `lines` compute `%r` from `%x` and `%y`."""
    type = format_memref_type(shape := (size * size,))
    loads = f"%x = affine.load %b0[%i] : {type}\n%y = affine.load %b1[%i] : {type}"
    body = "\n".join([loads, *(f"{line} : i32" for line in lines), f"affine.store %r, %b2[%i] : {type}"])
    return Kernel(title, [shape] * 3, f"affine.for %i = 0 to {size * size} {{\n{body}\n}}")


def _build_polynomial_kernel(title: str, size: int, coefficients: list[int]) -> Kernel:
    lines = [f"%s0 = arith.constant {coefficients[0]}", "%p0 = arith.constant 1"]
    for n, coefficient in enumerate(coefficients[1:], 1):
        total = "%r" if n == len(coefficients) - 1 else f"%s{n}"
        lines += [f"%p{n} = arith.muli %p{n - 1}, %x", f"%k{n} = arith.constant {coefficient}"]
        lines += [f"%t{n} = arith.muli %k{n}, %p{n}", f"{total} = arith.addi %s{n - 1}, %t{n}"]
    return _build_elementwise_kernel(title, size, lines)


def build_quartic(size: int) -> Kernel:
    return _build_polynomial_kernel("A polynomial of degree 4, term by term", size, [11, 23, 37, 43, 59])


def build_octic(size: int) -> Kernel:
    return _build_polynomial_kernel(
        "A polynomial of degree 8, term by term", size, [11, 23, 37, 43, 59, 71, 83, 101, 107]
    )


def build_horner(size: int) -> Kernel:
    lines = ["%s0 = arith.constant 59"]
    for n, coefficient in enumerate([43, 37, 23, 11], 1):
        lines += [f"%k{n} = arith.constant {coefficient}", f"%t{n} = arith.muli %s{n - 1}, %x"]
        lines += [f"{'%r' if n == 4 else f'%s{n}'} = arith.addi %t{n}, %k{n}"]
    return _build_elementwise_kernel("A polynomial of degree 4, in Horner's form", size, lines)


def build_bivariate(size: int) -> Kernel:
    lines = ["%xx = arith.muli %x, %x", "%yy = arith.muli %y, %y", "%xy = arith.muli %x, %y"]
    lines += ["%a = arith.muli %xx, %y", "%b = arith.muli %x, %yy", "%c = arith.addi %a, %b"]
    return _build_elementwise_kernel("x²y + xy² + xy", size, [*lines, "%r = arith.addi %c, %xy"])


def _build_tiled_kernel(title: str, size: int, offsets: list[str], loops: str, body: str) -> Kernel:
    """Return a kernel of loops over and within tiles. In `body`, `%t0` is `%b0`'s tile, of type `TILE`."""
    buffer_type, tile_type = (
        format_memref_type((size, size)),
        format_memref_type((TILE_SIZE, TILE_SIZE), f", strided<[{size}, 1], offset: ?>"),
    )
    lines = [f"%c{n} = arith.constant {n} : index" for n in (0, 1, TILE_SIZE, size)]
    lines += [f"scf.for %{name.upper()} = %c0 to %c{size} step %c{TILE_SIZE} {{" for name in loops]
    lines += [
        f"%t{n} = memref.subview %b{n}[{offset}] [{TILE_SIZE}, {TILE_SIZE}] [1, 1]"
        f" : {buffer_type} to {tile_type}"
        for n, offset in enumerate(offsets)
    ]
    lines += [f"scf.for %{name} = %c0 to %c{TILE_SIZE} step %c1 {{" for name in loops]
    closing = "}" * 2 * len(loops)
    return Kernel(
        title, [(size, size)] * len(offsets), "\n".join([*lines, body.replace("TILE", tile_type), closing])
    )


def build_tiled_transpose(size: int) -> Kernel:
    body = "%x = memref.load %t0[%j, %i] : TILE\nmemref.store %x, %t1[%i, %j] : TILE"
    return _build_tiled_kernel("A tiled transpose over subviews", size, ["%J, %I", "%I, %J"], "ij", body)


def build_tiled_matmul(size: int) -> Kernel:
    body = """%x = memref.load %t0[%i, %k] : TILE
    %y = memref.load %t1[%k, %j] : TILE
    %old = memref.load %t2[%i, %j] : TILE
    %product = arith.muli %x, %y : i32
    %new = arith.addi %old, %product : i32
    memref.store %new, %t2[%i, %j] : TILE"""
    return _build_tiled_kernel(
        "A tiled matmul over subviews", size // 2, ["%I, %K", "%K, %J", "%I, %J"], "ikj", body
    )


def build_tiled_stages(size: int) -> Kernel:
    body = """%x = memref.load %t0[%i, %j] : TILE
    %square = arith.muli %x, %x : i32
    memref.store %square, %t1[%i, %j] : TILE
    %again = memref.load %t1[%i, %j] : TILE
    %sum = arith.addi %again, %x : i32
    memref.store %sum, %t1[%i, %j] : TILE"""
    return _build_tiled_kernel("Two fused stages that meet in a tile", size, ["%I, %J"] * 2, "ij", body)


_CHAINS, _POLYNOMIALS = (
    (build_matrix_vector, build_mixed_chain, build_square_chain),
    (build_quartic, build_octic, build_horner, build_bivariate),
)
KERNELS = {
    build.__name__.removeprefix("build_"): build
    for build in (*_CHAINS, *_POLYNOMIALS, build_tiled_transpose, build_tiled_matmul, build_tiled_stages)
}
