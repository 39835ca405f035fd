"""Detection of ill-typed programs that MLIR's verifier accepts."""

from dataclasses import replace

from eggfold.engine.ir.operations import Op
from eggfold.engine.semantics.interpreter import interpret_function
from eggfold.engine.semantics.termination import ResultTypeMismatch
from eggfold.engine.verification.rules.cases import MlirBackend

MAX_STEPS = 1000
SEEDS = range(0, 32, 4)
"""These seeds generate small indices, on which most programs are defined."""


def is_well_typed(function: Op, backend: MlirBackend, must_return: bool = False) -> bool:
    """Return False if a run of `function` shows that its types contradict each other.

    With `must_return`, also return False if every run has undefined behaviour.
    """
    base_inputs = replace(backend.inputs, checks_types=True, with_poison=False, step_limit=MAX_STEPS)
    for seed in SEEDS:
        try:
            if interpret_function(function, replace(base_inputs, seed=seed)).termination != "undefined":
                return True
        except ResultTypeMismatch:
            return False
        except Exception:  # Missing or failing semantics are reported when the case is verified.
            return True
    return not must_return
