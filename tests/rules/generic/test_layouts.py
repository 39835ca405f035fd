"""Every elementwise op, on operands from every layout op, is optimized without an internal error."""

import itertools
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

import eggfold
from eggfold.api.optimization import get_optimizer
from eggfold.frontends.mlir import source

PER_TENSOR = "!quant.uniform<i8:f32, 0.5:1>"
SCALARS = ("f32", "i32", "i1", "index", "f16", "bf16", "i8", "f8E8M0FNU", "complex<f32>")
DIALECTS = ("arith", "math", "complex", "vector")
"""The dialects for which the bindings have generated op classes."""
STABLEHLO_OPS = """abs add and atan2 bitcast_convert cbrt ceil clamp compare complex convert cosine
    count_leading_zeros divide exponential exponential_minus_one floor imag is_finite log log_plus_one
    logistic maximum minimum multiply negate not or popcnt power real remainder round_nearest_afz
    round_nearest_even rsqrt select shift_left shift_right_arithmetic shift_right_logical sign sine sqrt
    subtract tan tanh uniform_dequantize uniform_quantize xor"""
PROPERTIES = {
    "arith.cmpf": "predicate = 2",
    "arith.cmpi": "predicate = 2",
    "index.cmp": "pred = #index.cmp_predicate<slt>",
    "stablehlo.compare": "comparison_direction = #stablehlo<comparison_direction LT>",
}


class LayoutCase(NamedTuple):
    """In the types, `$` is the element type and `@` is the axis of a per-axis quantized type."""

    op: str
    source: str
    result: str
    axes: tuple[int, int] = (0, 0)


TRANSPOSE = "vector.transpose %s, [1, 0] : {} to {}"
BROADCAST = "vector.broadcast %s : {} to {}"
SHAPE_CAST = "vector.shape_cast %s : {} to {}"
COLLAPSE = "tensor.collapse_shape %s [[0, 1]] : {} into {}"
BUILTIN_LAYOUTS = [
    LayoutCase(TRANSPOSE, "vector<2x3x$>", "vector<3x2x$>"),
    LayoutCase(TRANSPOSE, "vector<2x[4]x$>", "vector<[4]x2x$>"),
    LayoutCase(BROADCAST, "$", "vector<4x$>"),
    LayoutCase(BROADCAST, "$", "vector<$>"),
    LayoutCase(BROADCAST, "$", "vector<[4]x$>"),
    LayoutCase(BROADCAST, "vector<$>", "vector<4x$>"),
    LayoutCase(BROADCAST, "vector<1x$>", "vector<2x[4]x$>"),
    LayoutCase(SHAPE_CAST, "vector<$>", "vector<1x1x$>"),
    LayoutCase(SHAPE_CAST, "vector<1x[4]x$>", "vector<[4]x$>"),
    LayoutCase(COLLAPSE, "tensor<2x3x$>", "tensor<6x$>"),
    LayoutCase(COLLAPSE, "tensor<?x3x$>", "tensor<?x$>"),
    LayoutCase(COLLAPSE, 'tensor<2x3x$, "encoding">', 'tensor<6x$, "encoding">'),
    LayoutCase("tensor.collapse_shape %s [] : {} into {}", "tensor<1x$>", "tensor<$>"),
    LayoutCase("tensor.expand_shape %s [] output_shape [1] : {} into {}", "tensor<$>", "tensor<1x$>"),
    LayoutCase(
        "tensor.expand_shape %s [[0, 1]] output_shape [2, 3] : {} into {}", "tensor<6x$>", "tensor<2x3x$>"
    ),
    LayoutCase("tensor.splat %s : {1}", "$", "tensor<4x$>"),
    LayoutCase("tensor.splat %s : {1}", "$", "tensor<$>"),
    LayoutCase("tensor.splat %s : {1}", "$", 'tensor<4x$, "encoding">'),
    LayoutCase("tensor.cast %s : {} to {}", "tensor<4x$>", "tensor<?x$>"),
]
BROADCAST_IN_DIM = "stablehlo.broadcast_in_dim %s, dims = [{}] : ({{}}) -> {{}}"
STABLEHLO_LAYOUTS = [
    LayoutCase(
        "stablehlo.transpose %s, dims = [1, 0] : ({}) -> {}", "tensor<2x3x$>", "tensor<3x2x$>", (0, 1)
    ),
    LayoutCase(
        "stablehlo.transpose %s, dims = [1, 0] : ({}) -> {}", "tensor<2x2x$>", "tensor<2x2x$>", (0, 1)
    ),
    LayoutCase(
        "stablehlo.transpose %s, dims = [1, 0] : ({}) -> {}", "tensor<2x?x$>", "tensor<?x2x$>", (0, 1)
    ),
    LayoutCase("stablehlo.reshape %s : ({}) -> {}", "tensor<2x3x$>", "tensor<1x2x3x$>", (0, 1)),
    LayoutCase("stablehlo.reshape %s : ({}) -> {}", "tensor<$>", "tensor<1x$>"),
    LayoutCase("stablehlo.reshape %s : ({}) -> {}", 'tensor<2x3x$, "encoding">', "tensor<6x$>"),
    LayoutCase(BROADCAST_IN_DIM.format(1), "tensor<2x$>", "tensor<3x2x$>", (0, 1)),
    LayoutCase(BROADCAST_IN_DIM.format(""), "tensor<$>", "tensor<3x2x$>"),
]
PER_AXIS = "!quant.uniform<i8:f32:@, {0.5:1, 0.25:2}>"
STABLEHLO_ELEMENTS = ("f32", "i32", "i1", "ui8", "complex<f32>", PER_TENSOR, PER_AXIS)


def list_elementwise_ops() -> list[str]:
    dialects = get_optimizer().library.dialects
    directory = Path(find_spec("iree.compiler").submodule_search_locations[0]) / "dialects"
    sources = [(directory / f"_{dialect}_ops_gen.py").read_text() for dialect in DIALECTS]
    names = re.findall(r'OPERATION_NAME = "(.*?)"', "".join(sources))
    names += [name for name in dialects.names if name.startswith("index.") and name != "index.*"]
    names += [f"index.{name}" for name in ("casts", "castu", "shl", "shrs", "shru", "sub")]
    return [name for name in dict.fromkeys(names) if dialects.get_traits(name).elementwise]


@pytest.fixture(scope="module")
def is_valid():
    ir = source.load_bindings()
    context = source.create_context(ir)

    def is_valid_module(text: str) -> bool:
        try:
            ir.Module.parse(text, context)
        except ir.MLIRError:
            return False
        return True

    return is_valid_module


def list_signatures(elements: tuple[str, ...]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the element types of operands and results, in the combinations that elementwise ops have."""
    for first, second in itertools.product(elements, repeat=2):
        yield [first], [second]
        yield [first, first], [second]
        if first == second:
            yield from (([first] * 3, [first]), (["i1", first, first], [first]), ([first], [first, first]))
            yield from (([first] * 2, [first, first]), ([first] * 2, [first, "i1"]))
        else:
            yield from (([first, second], [first]), ([first, "f8E8M0FNU"], [second]))


def make_function(
    name: str, layout: LayoutCase | None, operands: list[str], results: list[str], argument_shape: str = ""
) -> str:
    """Return a function that applies the op `name` to results of `layout`.

    With `argument_shape`, the first operand is a function argument of that shape instead. Without
    `layout`, all operands are.
    """

    def format_type(shape: str, element: str, axis_index: int) -> str:
        return shape.replace("$", element).replace("@", str(layout.axes[axis_index] if layout else 0))

    assert layout or argument_shape
    shape = layout.result if layout else argument_shape
    arguments, lines, types = [], [], []
    for index, element in enumerate(operands):
        if layout is None or (argument_shape and index == 0):
            types.append(format_type(argument_shape, element, 1))
            arguments.append(f"%v{index}: {types[-1]}")
        else:
            source_type = format_type(layout.source, element, 0)
            types.append(format_type(shape, element, 1))
            arguments.append(f"%s{index}: {source_type}")
            lines.append(
                f"%v{index} = {layout.op.format(source_type, types[-1]).replace('%s', f'%s{index}')}"
            )
    result_types = ", ".join(format_type(shape, element, 1) for element in results)
    names = ", ".join(f"%r{index}" for index in range(len(results)))
    values = ", ".join(f"%v{index}" for index in range(len(operands)))
    properties = f"<{{{PROPERTIES[name]}}}>" if name in PROPERTIES else ""
    lines.append(f'{names} = "{name}"({values}) {properties} : ({", ".join(types)}) -> ({result_types})')
    lines.append(f"return {names} : {result_types}")
    return f"func.func @f({', '.join(arguments)}) -> ({result_types}) {{\n{'\n'.join(lines)}\n}}"


def replace_first_operand(text: str) -> Iterator[str]:
    """Yield the function with poison, and with a splat, in place of its first layout op."""
    type = re.search(r'"\(%v0.*: \((.*?>)(?:, (?:tensor|vector)<|\) ->)', text)[1]
    for op in ("ub.poison", "arith.constant dense<1>", "arith.constant dense<1.0>"):
        yield re.sub(r"%v0 = .*", f"%v0 = {op} : {type}", text)


def generate_functions(name: str, is_valid) -> Iterator[str]:
    is_stablehlo = name.startswith("stablehlo.")
    elements, layouts = (
        (STABLEHLO_ELEMENTS, STABLEHLO_LAYOUTS) if is_stablehlo else (SCALARS, BUILTIN_LAYOUTS)
    )
    shapes = ("tensor<2x$>",) if is_stablehlo else ("$", "vector<2x$>")
    signatures = [
        signature
        for signature in list_signatures(elements)
        if any(is_valid(make_function(name, None, *signature, shape)) for shape in shapes)
    ]
    assert signatures, f"no operand types were found for {name}"
    if not is_stablehlo:
        signatures = signatures[:: max(len(signatures) // 4, 1)]
    for layout, (operands, results) in itertools.product(layouts, signatures):
        scalar = "tensor<$>" if is_stablehlo else "$"
        for argument_shape in ("", scalar) if len(operands) > 1 else ("",):
            if is_valid(text := make_function(name, layout, operands, results, argument_shape)):
                yield text
                yield from filter(is_valid, replace_first_operand(text) if not argument_shape else ())


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [*list_elementwise_ops(), *(f"stablehlo.{name}" for name in STABLEHLO_OPS.split())]
)
def test_elementwise_of_layout_op_has_no_internal_error(name, is_valid):
    functions = list(generate_functions(name, is_valid))
    # Ops of index and complex take only scalars, which no layout op produces.
    assert functions or name.startswith(("index.", "complex."))
    module = "\n".join(text.replace("@f(", f"@f{index}(") for index, text in enumerate(functions))
    errors = eggfold.optimize(module).report.faults
    assert not errors, (errors[0], functions[int(re.search(r"@f(\d+)|$", errors[0])[1] or 0)])


@pytest.mark.parametrize(("source", "count"), [("?x3", 1), ("?x?", 2)])
def test_operands_of_different_shapes_stay_collapsed(source, count):
    """Shapes 2x3 and 3x2 both collapse to 6."""
    layout = LayoutCase(COLLAPSE, f"tensor<{source}x$>", "tensor<?x$>")
    text = make_function("arith.addi", layout, ["i32", "i32"], ["i32"])
    assert eggfold.optimize(text, cost="count").program.count("collapse_shape") == count
