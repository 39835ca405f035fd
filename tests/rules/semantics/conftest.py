"""Small functions that together use every op with semantics that mlir-runner can execute."""

import re
from pathlib import Path

import pytest

from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.frontends.mlir.source import read_text
from eggfold.rules import load_dialects

INTEGER_OPS = """addi subi muli andi ori xori divsi divui remsi remui floordivsi ceildivsi ceildivui shli
    shrsi shrui maxsi maxui minsi minui"""
INDEX_OPS = """add sub mul and or xor divs divu rems remu floordivs ceildivs ceildivu shl shrs shru maxs maxu
    mins minu"""
INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
LIBM_OPS = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2
    rsqrt sin sinh tan tanh"""
LINALG_UNARY = "abs ceil copy erf exp floor log negf reciprocal round rsqrt sqrt square tanh"
CONTRACTION_SHAPES = {
    "dot": ("3", "3", ""),
    "matvec": ("2x3", "3", "2"),
    "vecmat": ("3", "3x2", "2"),
    "matmul": ("2x3", "3x2", "2x2"),
    "batch_matvec": ("2x1x3", "2x3", "2x1"),
    "batch_vecmat": ("2x3", "2x3x1", "2x1"),
    "batch_matmul": ("2x1x3", "2x3x2", "2x1x2"),
    "batch_reduce_matmul": ("2x1x3", "2x3x2", "1x2"),
    "mmt4d": ("1x2x2x3", "2x2x1x3", "1x2x2x1"),
    "contract indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, "
    "affine_map<(i, k) -> (i)>]": ("3x2", "3", "2"),
}


def make_single_op_function(text, operands, results):
    """Return a function that contains the op `text`, in which a bare `%` expands to the operand list."""
    names = [f"%a{i}" for i in range(len(operands))]
    parameters = ", ".join(f"{name}: {type}" for name, type in zip(names, operands, strict=True))
    returned = ", ".join(f"%r{i}" for i in range(len(results)))
    text = re.sub(r"%(?!a)", ", ".join(names), text)
    name = re.sub(r"\W+", "_", f"{text.replace('%a', '')} {operands}")
    body = f"{returned} = {text}" if results else text
    terminator = f"return {returned} : {', '.join(results)}" if results else "return"
    return f"func.func @{name}({parameters}) -> ({', '.join(results)}) {{\n{body}\n{terminator}\n}}"


def generate_same_type_functions(dialect, names, types, arity, result=None, suffix=""):
    for name in names.split():
        for type in types.split():
            yield make_single_op_function(
                f"{dialect}{name} % {suffix} : {type}", [type] * arity, [result or type]
            )


def generate_cast_functions(names, *pairs):
    for name in names.split():
        for source, target in map(str.split, pairs):
            yield make_single_op_function(f"{name} % : {source} to {target}", [source], [target])


def generate_integer_functions():
    yield from generate_same_type_functions("arith.", INTEGER_OPS, "i8 i64", 2)
    yield from generate_same_type_functions("arith.", "addi muli maxsi", "i1 i17 vector<2xi16>", 2)
    yield from generate_same_type_functions(
        "arith.", "addi subi muli shli", "i8", 2, suffix="overflow<nsw, nuw>"
    )
    for predicate in INTEGER_PREDICATES.split():
        yield make_single_op_function(f"arith.cmpi {predicate}, % : i4", ["i4"] * 2, ["i1"])
        yield make_single_op_function(f"index.cmp {predicate}(%)", ["index"] * 2, ["i1"])
    for name in INDEX_OPS.split():
        yield make_single_op_function(f"index.{name} %", ["index"] * 2, ["index"])
    yield make_single_op_function("index.sizeof", [], ["index"])
    yield make_single_op_function("arith.addui_extended % : i8, i1", ["i8"] * 2, ["i8", "i1"])
    for name in ("mulsi_extended", "mului_extended"):
        yield make_single_op_function(f"arith.{name} % : i32", ["i32"] * 2, ["i32"] * 2)
    yield make_single_op_function("arith.select % : i8", ["i1", "i8", "i8"], ["i8"])
    yield from generate_cast_functions("arith.extsi arith.extui", "i1 i8", "i8 i32")
    yield from generate_cast_functions("arith.trunci", "i32 i5")
    yield from generate_cast_functions(
        "arith.index_cast arith.index_castui index.casts index.castu", "i8 index", "index i8"
    )
    yield from generate_same_type_functions("math.", "absi ctlz cttz ctpop", "i8 i32", 1)
    yield from generate_same_type_functions("math.", "ipowi", "i8", 2)


def generate_float_functions():
    yield from generate_same_type_functions("arith.", "addf subf mulf divf", "f16 f32 f64", 2)
    yield from generate_same_type_functions("arith.", "remf maximumf minimumf maxnumf minnumf", "f32 f64", 2)
    yield from generate_same_type_functions("arith.", "negf", "f32", 1)
    for predicate in FLOAT_PREDICATES.split():
        yield make_single_op_function(f"arith.cmpf {predicate}, % : f32", ["f32"] * 2, ["i1"])
    yield from generate_cast_functions("arith.extf", "f16 f32", "f32 f64", "bf16 f32")
    yield from generate_cast_functions("arith.truncf", "f64 f32", "f32 f16")
    yield from generate_cast_functions("arith.sitofp arith.uitofp", "i64 f32", "i8 f64")
    yield from generate_cast_functions("arith.fptosi arith.fptoui", "f32 i8", "f64 i64")
    yield from generate_cast_functions("arith.bitcast", "f32 i32", "i64 f64")
    yield from generate_same_type_functions(
        "math.", f"{LIBM_OPS} sqrt absf ceil floor trunc round roundeven", "f32 f64", 1
    )
    yield from generate_same_type_functions("math.", "powf atan2 copysign", "f32 f64", 2)
    yield from generate_same_type_functions("math.", "fma", "f32 f64", 3)
    yield from generate_same_type_functions("math.", "isnan isfinite", "f32", 1, "i1")
    yield make_single_op_function("math.sincos % : f32", ["f32"], ["f32"] * 2)
    yield make_single_op_function("math.fpowi % : f64, i32", ["f64", "i32"], ["f64"])


def generate_complex_functions():
    z = "complex<f64>"
    yield from generate_same_type_functions("complex.", "add sub mul div pow atan2", z, 2)
    yield from generate_same_type_functions(
        "complex.", "neg conj sign cos exp expm1 log log1p rsqrt sin sqrt tan tanh", z, 1
    )
    yield from generate_same_type_functions("complex.", "re im abs angle", z, 1, "f64")
    yield from generate_same_type_functions("complex.", "eq neq", z, 2, "i1")
    yield make_single_op_function(f"complex.create % : {z}", ["f64"] * 2, [z])
    yield make_single_op_function(f"complex.powi % : {z}, i32", [z, "i32"], [z])


def make_linalg_function(name, inputs, output):
    ins = ", ".join(f"%a{i}" for i in range(len(inputs)))
    text = f"linalg.{name} ins({ins} : {', '.join(inputs)}) outs(%a{len(inputs)} : {output})"
    return make_single_op_function(text, [*inputs, output], [])


def generate_memory_functions():
    for name, shapes in CONTRACTION_SHAPES.items():
        *inputs, output = (f"memref<{shape}{'x' * bool(shape)}i32>" for shape in shapes)
        yield make_linalg_function(name, inputs, output)
    floats, integers = "memref<2xf32>", "memref<2xi8>"
    for name in LINALG_UNARY.split():
        yield make_linalg_function(name, [floats], floats)
    for name in ["add", "sub", "mul", "div", "div_unsigned", "max", "min"]:
        yield make_linalg_function(name, [integers] * 2, integers)
    yield make_linalg_function("powf", [floats] * 2, floats)
    yield make_linalg_function("select", ["memref<2xi1>", integers, integers], integers)
    yield make_linalg_function("elementwise kind=#linalg.elementwise_kind<sub>", [integers] * 2, integers)
    for kinds, type in (
        ("addi andi assign maxs maxu mins minu ori xori", "i32"),
        ("addf maximumf minimumf maxnumf minnumf", "f32"),
    ):
        for kind in kinds.split():
            text = f"memref.atomic_rmw {kind} %a0, %a1[] : ({type}, memref<{type}>) -> {type}"
            yield make_single_op_function(text, [type, f"memref<{type}>"], [type])


@pytest.fixture(scope="session")
def dialects():
    return DeclaredDialects(load_dialects().declarations)


@pytest.fixture(scope="session")
def source():
    generated = (
        *generate_integer_functions(),
        *generate_float_functions(),
        *generate_complex_functions(),
        *generate_memory_functions(),
    )
    return "\n".join([(Path(__file__).parent / "programs.txt").read_text(), *generated])


@pytest.fixture(scope="session")
def functions(source, dialects):
    program = read_text(source, HeadTable(dialects))
    return {op.attrs["sym_name"]: op for op in program.root.body if op.name == "func.func"}
