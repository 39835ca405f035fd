import pytest

from eggfold.engine.semantics.prover import reset_solver_context


@pytest.fixture(autouse=True)
def fresh_solver():
    """Reset the solver, so that the counterexample it finds does not depend on earlier tests."""
    reset_solver_context()
