"""The oracles must detect an incorrect output, and must not reject a correct one because of MLIR's bugs."""

from dataclasses import replace

import pytest

from tests.fuzz import lowering, oracle
from tests.fuzz.miscompilations import MISCOMPILATION_PREDICATES
from tests.fuzz.oracle import Trial
from tests.fuzz.text import FuzzProgram, get_functions, parse_module


def make_program(body, type, *literals):
    """Return a program whose kernel receives `literals` as `%a` and `%b`."""
    types = f"{type}, {type}"
    constants = "".join(
        f"%{n} = arith.constant {text} : {type}\n" for n, text in zip("ab", literals, strict=True)
    )
    kernel = f"func.func @kernel(%a: {type}, %b: {type}) {{\n{body}\nreturn\n}}\n"
    return FuzzProgram(
        kernel, f"func.func @main() {{\n{constants}call @kernel(%a, %b) : ({types}) -> ()\nreturn\n}}\n"
    )


def get_verdict(runner, before, old, new):
    """Return the verdict of mlir-runner alone, when the output is `before` with `old` replaced by `new`."""
    assert old in before.kernel
    trial = Trial.from_program(before)
    trial.output = replace(before, kernel=before.kernel.replace(old, new))
    oracle.execute_trials([trial], runner)
    return trial.verdict


SUM = make_program("%c = arith.addi %a, %b : i32\nvector.print %c : i32", "i32", 2**31 - 1, 0)
CANCELLING = make_program(
    """%z = complex.create %a, %a : complex<f32>
    %w = complex.create %b, %b : complex<f32>
    %sum = complex.add %z, %w : complex<f32>
    %back = complex.sub %sum, %w : complex<f32>
    %re = complex.re %back : complex<f32>
    vector.print %re : f32""",
    "f32",
    "1.0",
    "1.0e30",
)


@pytest.mark.slow
def test_oracle_detects_different_value_or_crash(runner):
    assert get_verdict(runner, SUM, "addi %a, %b", "addi %b, %a") == oracle.SAME
    assert get_verdict(runner, SUM, "addi", "muli") == oracle.DIFFERENT
    assert get_verdict(runner, SUM, "addi", "divsi") == oracle.DIFFERENT


def test_oracle_ignores_unsound_mlir_fold(runner):
    assert get_verdict(runner, CANCELLING, "add %z, %w", "add %w, %z") == oracle.SAME_WITHOUT_FOLDS


def test_maximum_of_signed_zeros_commutes(runner):
    zeros = make_program("%c = arith.maximumf %a, %b : f32\nvector.print %c : f32", "f32", "-0.0", "0.0")
    assert get_verdict(runner, zeros, "maximumf %a, %b", "maximumf %b, %a") == oracle.SAME_WITHOUT_FOLDS


def test_oracle_rejects_output_with_same_unsound_fold_as_mlir(runner):
    assert get_verdict(runner, CANCELLING, "re %back", "re %z") == oracle.DIFFERENT


def test_lowering_failure_does_not_affect_other_programs(runner):
    crash = """func.func @f(%m: memref<4x6xi32>) -> memref<1xi32, strided<[2]>> {
      %v = memref.subview %m[0, 0] [1, 1] [1, 2] : memref<4x6xi32> to memref<1xi32, strided<[2]>>
      return %v : memref<1xi32, strided<[2]>>
    }"""
    first, _, rejected, last = lowering.lower_directly(runner, [str(SUM), crash, "no.op", str(CANCELLING)])
    assert rejected is None
    assert lowering.run_programs(runner, [first, last], 0) == [[str(2**31 - 1)], ["1"]]


MISCOMPILED_PROGRAMS = {
    "reduces_no_axis": make_program(
        """%v = vector.multi_reduction <add>, %a, %b [] : vector<1xi32> to vector<1xi32>
        %x = vector.extract %v[0] : i32 from vector<1xi32>
        vector.print %x : i32""",
        "vector<1xi32>",
        "dense<1>",
        "dense<2>",
    ),
    "writes_part_of_its_output": make_program(
        """%t = linalg.generic {iterator_types = ["parallel"],
          indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>]}
          ins(%a : tensor<2x2xi32>) outs(%b : tensor<2x2xi32>) {
        ^bb0(%in: i32, %out: i32):
          linalg.yield %in : i32
        } -> tensor<2x2xi32>
        %0 = arith.constant 0 : index
        %1 = arith.constant 1 : index
        %x = tensor.extract %t[%0, %1] : tensor<2x2xi32>
        vector.print %x : i32""",
        "tensor<2x2xi32>",
        "dense<1>",
        "dense<1234567>",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("predicate", MISCOMPILATION_PREDICATES, ids=lambda predicate: predicate.__name__)
def test_known_miscompilation_reproduces(runner, predicate):
    example = MISCOMPILED_PROGRAMS[predicate.__name__]
    assert any(map(predicate, get_functions(parse_module(str(example)))["kernel"].walk()))
    (event,) = Trial.from_program(example).expected.events
    (lines,) = lowering.run_programs(runner, lowering.lower_without_folds(runner, [str(example)]), 0)
    assert int(lines[0]) != event.operands[0].signed
