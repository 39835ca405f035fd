"""Compare the built-in op semantics with mlir-runner, on seeded random inputs."""

import itertools
import math

import pytest

from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.types import tensor
from eggfold.engine.semantics.floats import Complex, Float
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.interpreter import interpret_function, make_arguments
from eggfold.engine.semantics.memory import MemrefValue
from eggfold.engine.semantics.op_context import ProgramPath
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.values import Shaped, Target, iterate_indices, to_bit_pattern
from eggfold.testing.mlir_runner import LOWERING_PIPELINE
from tests.fuzz.lowering import EXTRA_PASSES

SCALAR_TRIAL_COUNT, LARGE_TRIAL_COUNT = 12, 4
MAX_ULPS = 16

NOT_RUNNABLE = {
    "arith.convertf arith.subui_extended": "LLVM 22 does not have them",
    "vector.vscale vector.scalable.extract vector.scalable.insert": "most hosts have no scalable vectors",
    "ub.unreachable": "executing it is undefined behavior",
    "tensor.gather tensor.scatter tensor.bitcast complex.bitcast": "mlir-opt has no lowering",
    "math.isinf math.isnormal": "mlir-opt has no lowering",
    "bufferization.clone bufferization.dealloc bufferization.dealloc_tensor": "ownership prints nothing",
    "shape.concat shape.div shape.from_extent_tensor shape.from_extents shape.index_to_size shape.max "
    "shape.meet shape.min shape.size_to_index": "mlir-opt has no lowering",
    "stablehlo.add stablehlo.subtract stablehlo.multiply stablehlo.negate stablehlo.reshape "
    "stablehlo.transpose stablehlo.broadcast_in_dim stablehlo.dot_general": "mlir-opt lacks the dialect",
    "shape.assuming shape.assuming_all shape.cstr_broadcastable shape.cstr_eq shape.cstr_require": (
        "only MLIR's folders remove witnesses"
    ),
    "math.clampf": "its lowering in MLIR 22 swaps the two bounds",
    "gpu.subgroup_mma_load_matrix gpu.subgroup_mma_store_matrix nvgpu.device_async_copy": "they need a GPU",
    "memref.extract_aligned_pointer_as_index": "the address is nondeterministic",
    "vector.print": "the test uses it to observe every other op",
}

EXACT_OPS = "fma absf copysign ceil floor trunc round roundeven add sub mul neg conj re im create"
"""The ops of math and complex whose results do not depend on the accuracy of libm."""


class DriverFunction:
    """A function that calls another on constants and prints each element, with the expected output."""

    def __init__(self, name):
        self.name, self.lines, self.globals, self.expected = name, [], [], []

    def emit_op(self, text, count=1):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}:{count} = {text}" if count else text)
        return name

    def emit_argument(self, type, value):
        if isinstance(value, Complex):
            parts = (print_attribute(Constant(type.inner, (part.bits,))) for part in (value.re, value.im))
            return self.emit_op(f"complex.constant [{', '.join(parts)}] : {type}")
        value = value.contents if isinstance(value, MemrefValue) else value
        bits = tuple(to_bit_pattern(element).bits for element in getattr(value, "lanes", [value]))
        if type.kind not in ("tensor", "memref"):
            return self.emit_op(f"arith.constant {print_attribute(Constant(type, bits))}")
        static = tensor(value.shape, type.element)
        data = print_attribute(Constant(static, bits))
        if type.kind == "tensor":
            return self.emit_op(f"tensor.cast {self.emit_op(f'arith.constant {data}')} : {static} to {type}")
        symbol = f"@{self.name}_{len(self.globals)}"
        self.globals.append(f'memref.global "private" {symbol} : {type} = {data.rpartition(" : ")[0]}')
        return self.emit_op(f"memref.get_global {symbol} : {type}")

    def emit_print(self, name, type, value, scale=0):
        if isinstance(value, Shaped | MemrefValue):
            for point in iterate_indices(value.shape):
                self.emit_print(self.emit_element_read(name, type, point), type.element, value[point])
        elif isinstance(value, Complex):
            modulus = math.hypot(*(float(x.format.decode_bits(x.bits)) for x in (value.re, value.im)))
            for part in ("re", "im"):
                self.emit_print(
                    self.emit_op(f"complex.{part} {name} : {type}"), type.inner, getattr(value, part), modulus
                )
        elif not value.poison:
            if type.kind == "float":
                name = self.emit_op(f"arith.bitcast {name} : {type} to i{type.width}")
            if type.kind == "index":
                name = self.emit_op(f"arith.index_cast {name} : index to i64")
            elif type.width < 64:
                name = self.emit_op(f"arith.extui {name} : i{type.width} to i64")
            self.emit_op(f"func.call @show({name}) : (i64) -> ()", 0)
            self.expected.append((value, scale))

    def emit_element_read(self, name, type, point):
        if type.kind == "vector":
            return self.emit_op(f"vector.extract {name}{list(point)} : {type.element} from {type}")
        indices = ", ".join(self.emit_op(f"arith.constant {i} : index") for i in point)
        return self.emit_op(
            f"{'memref.load' if type.kind == 'memref' else 'tensor.extract'} {name}[{indices}] : {type}"
        )

    def emit_call(self, function, arguments, outcome):
        types = [argument.type for argument in function.body.arguments]
        returned = function.regions[0].blocks[-1].terminator.head.operand_types
        names = list(map(self.emit_argument, types, arguments, strict=False))
        signature = function.attrs["function_type"]
        results = self.emit_op(
            f"func.call @{function.attrs['sym_name']}({', '.join(names)}) : {signature}", len(returned)
        )
        for i, (type, value) in enumerate(zip(returned, outcome.results, strict=True)):
            self.emit_print(f"{results}#{i}", type, value)
        for name, type, view in zip(names, types, arguments, strict=True):
            if isinstance(view, MemrefValue):
                self.emit_print(
                    name, type, MemrefValue(**{**vars(view), "buffer": outcome.memory[view.buffer.name]})
                )

    def __str__(self):
        return "\n".join([*self.globals, f"func.func @{self.name}() {{", *self.lines, "return }"])


def is_approximate(function):
    names = (op.name.partition(".") for op in function.walk())
    exact = {"math": f"{EXACT_OPS} sqrt", "complex": EXACT_OPS}
    return any(dialect in exact and op not in exact[dialect].split() for dialect, _, op in names)


def is_on_branch_cut(angle):
    return abs(angle.re.format.decode_bits(angle.re.bits)) in (0, math.pi / 2, math.pi)


def generate_trials(function):
    """Yield arguments with a defined outcome, and that outcome.

    Some approximate ops get only moderate values, since extreme ones would test only libm's accuracy.
    """
    needs_moderate_inputs = any(
        op.name.startswith("complex.") or op.name in ("math.fpowi", "math.expm1") for op in function.walk()
    )
    for seed in range(0, 1600, 4 if needs_moderate_inputs and is_approximate(function) else 1):
        inputs = Inputs(seed, Target(remainder_traps=True), with_poison=False)
        arguments = make_arguments(function, inputs)
        try:
            outcome = interpret_function(function, inputs, arguments, ProgramPath(inputs.target, 2000))
        except Unsupported:
            continue
        is_certain = not outcome.doubt or (needs_moderate_inputs and is_approximate(function))
        if any(op.name == "complex.atan2" for op in function.walk()) and is_on_branch_cut(outcome.results[0]):
            continue
        is_poison = outcome.results and all(getattr(x, "poison", 0) for x in outcome.results)
        if outcome.termination == "returned" and is_certain and not is_poison:
            yield arguments, outcome


def is_matching_element(element, scale, bits, approximate):
    if not isinstance(element, Float) or bits == element.bits:
        return bits == element.bits
    expected, actual = (float(element.format.decode_bits(x)) for x in (element.bits, bits))
    if element.free:
        return (
            (math.isnan(expected) and math.isnan(actual)) or expected == actual or abs(actual) < scale * 1e-12
        )
    if scale and approximate:
        return abs(expected - actual) <= scale * 1e-12
    return approximate and abs(bits - element.bits) <= MAX_ULPS


@pytest.mark.slow
def test_semantics_agree_with_mlir_runner(runner, source, functions):
    drivers = []
    for index, (name, function) in enumerate(functions.items()):
        driver, trial_count = (
            DriverFunction(f"trial{index}"),
            SCALAR_TRIAL_COUNT if len(function.walk()) <= 3 else LARGE_TRIAL_COUNT,
        )
        selected_trials = list(itertools.islice(generate_trials(function), trial_count))
        assert len(selected_trials) == trial_count, f"{name} is undefined on nearly every input"
        for arguments, outcome in selected_trials:
            driver.emit_call(function, arguments, outcome)
        drivers.append(driver)
    calls = "\n".join(f"func.call @{driver.name}() : () -> ()" for driver in drivers)
    show = "func.func @show(%x: i64) {\nvector.print %x : i64\nreturn }"
    program = "\n".join([source, show, *map(str, drivers), f"func.func @main() {{\n{calls}\nreturn }}"])
    split = LOWERING_PIPELINE.index("convert-scf-to-cf")
    pipeline = [*EXTRA_PASSES, *LOWERING_PIPELINE[:split], "scf-forall-to-for", *LOWERING_PIPELINE[split:]]
    printed = [int(line) % 2**64 for line in runner.execute(runner.lower(program, pipeline))]

    checks = [
        (name, *element)
        for name, driver in zip(functions, drivers, strict=True)
        for element in driver.expected
    ]
    assert len(printed) == len(checks)
    mismatches = [
        f"{name}: the interpreter returned {element} ({element.bits:#x}), mlir-runner {bits:#x}"
        for (name, element, scale), bits in zip(checks, printed, strict=True)
        if not is_matching_element(element, scale, bits, is_approximate(functions[name]))
    ]
    assert not mismatches, "\n".join(mismatches)


def test_every_op_with_semantics_is_executed_or_exempt(functions, dialects):
    with_semantics = {name for name in dialects.names if dialects.get_traits(name).meaning}
    exercised = {op.name for function in functions.values() for op in function.walk()}
    exempt = {name for names in NOT_RUNNABLE for name in names.split()}
    assert with_semantics - exercised == exempt
