"""The semantics of every op has the same outcome on solver terms as on concrete values."""

import pytest
import z3

from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.integers import Integer
from eggfold.engine.semantics.interpreter import interpret_function
from eggfold.engine.semantics.op_context import ProgramPath
from eggfold.engine.semantics.outcomes import check_outcome_refinement
from eggfold.engine.semantics.symbolic import to_bitvector_term
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.values import to_bit_pattern

INTERPRETED_OPS = """sqrt fma absf absi copysign ceil floor trunc round roundeven isnan isinf isfinite
    isnormal ctlz cttz ctpop ipowi add sub mul neg conj re im create eq neq"""
"""The ops of math and complex that the solver computes. The others, and remf, are uninterpreted."""


class TermInputs(Inputs):
    """The values of `Inputs`, as constant solver terms."""

    def make_element(self, element, name):
        concrete = to_bit_pattern(super().make_element(element, name))
        return self.target.make_element(
            element, to_bitvector_term(concrete.bits, concrete.width), to_bitvector_term(concrete.poison, 1)
        )


class SimplifyingPath(ProgramPath):
    def concretize_bits(self, bits, width):
        return z3.simplify(to_bitvector_term(bits, width)).as_long()


def is_interpreted(op):
    dialect, _, name = op.name.partition(".")
    if op.name in ("arith.remf", "complex.abs", "complex.sqrt"):
        return False
    return dialect not in ("math", "complex") or name in INTERPRETED_OPS.split()


@pytest.mark.slow
def test_symbolic_outcome_agrees_with_concrete_outcome(functions):
    comparison_count = 0
    for name, function in functions.items():
        ops = function.walk()
        for seed in (1, 3, 5, 7, 9, 11, 15) if len(ops) <= 3 else (0, 4, 7):
            if not all(map(is_interpreted, ops)):
                break
            inputs = Inputs(seed)
            try:
                concrete = interpret_function(function, inputs, path=ProgramPath(inputs.target, 300))
            except Unsupported:
                continue
            path = SimplifyingPath(inputs.target, 2000)
            symbolic = interpret_function(function, TermInputs(seed), path=path)
            agreement = (
                check_outcome_refinement(concrete, symbolic)
                & check_outcome_refinement(symbolic, concrete)
                & Integer(1, symbolic.doubt).eq(concrete.doubt)
            )
            assert path.concretize_bits(agreement.bits, 1), f"{name}, seed {seed}: {concrete}"
            comparison_count += 1
    assert comparison_count > 1000
