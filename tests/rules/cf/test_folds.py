"""Folds of `cf` ops that are too large for a `.mlir` test."""

import pytest

from eggfold import optimize
from eggfold.engine.ir.constants import MAX_CONSTANT_ELEMENTS


@pytest.mark.parametrize("flag", ["%a", "%one"])
def test_switch_with_more_cases_than_max_constant_elements(flag):
    cases = ", ".join(f"{n}: ^{'empty' if n % 2 else 'other'}" for n in range(MAX_CONSTANT_ELEMENTS + 1))
    result = optimize(f"""func.func @f(%a: i32, %b: i32) -> i32 {{
      %one = arith.constant 1 : i32
      cf.switch {flag} : i32, [default: ^end, {cases}]
    ^empty: cf.br ^end
    ^other: return %b : i32
    ^end: return %a : i32 }}""")
    assert not result.report.faults and "cf.br" not in result.program
    assert (
        f"{MAX_CONSTANT_ELEMENTS - 1}: ^bb2" in result.program
        and f"{MAX_CONSTANT_ELEMENTS}: ^bb1" in result.program
    )
