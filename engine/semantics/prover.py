"""Comparison of two functions on all inputs of one shape, with z3. Importing this module imports z3.

A proof covers every value of every element, poison included, but only the ranks, sizes, strides, aliasing and
target that the given `Inputs` select; `is_proof_general` tells whether the types fix all of those.
Where MLIR leaves a choice unspecified, the first function makes a fixed one. The second must have no such
choice, except for uninitialized contents, which are variables.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import z3

from eggfold.engine.ir.floats import FLOAT_FORMATS
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.types import INDEX, Type
from eggfold.engine.semantics.concrete_comparison import (
    OutcomeRelation,
    Verdict,
    describe_unspecified_choice,
    find_counterexample,
    is_inconclusive,
)
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.integers import Bits, Integer
from eggfold.engine.semantics.interpreter import interpret_function, make_arguments
from eggfold.engine.semantics.op_context import ProgramPath
from eggfold.engine.semantics.outcomes import check_outcome_refinement
from eggfold.engine.semantics.reals import Real
from eggfold.engine.semantics.symbolic import limit_flattening, to_bitvector_term
from eggfold.engine.semantics.termination import LimitReached, Unsupported
from eggfold.engine.semantics.unbounded import collect_subterms, is_unsat_over_integers

MAX_PATHS = 256
DEFAULT_PROOF_TIMEOUT_SECONDS = 600.0
"""Solver times have a long tail, so a short default timeout would make verdicts nondeterministic."""

_SHIFTS = (z3.Z3_OP_BSHL, z3.Z3_OP_BLSHR, z3.Z3_OP_BASHR)

PathDecisions = tuple[tuple[int, bool], ...]
"""The decisions of a path, in order: a bit pattern, and whether the symbolic bits were taken to equal it."""


@dataclass(frozen=True)
class SolverLimits:
    """Limits that count work and not time, so that a verdict does not depend on the machine's load."""

    resource_limit: int = 0
    """z3's `rlimit` for each query; 0 is unlimited."""
    max_paths: int = MAX_PATHS
    split_count: int = 0
    """The number of i1 arguments to case-split on: z3 is slow to distribute a product over a select."""
    retry_on_limit: bool = False
    """Whether a query that reaches the limit is retried with other solvers and encodings."""


DEFAULT_SOLVER_LIMITS = SolverLimits()


def reset_solver_context() -> None:
    """Discard all z3 terms. The solver's search depends on their IDs, and therefore on earlier proofs."""
    z3.z3._main_ctx = None
    _allow_concurrent_frees()


def _allow_concurrent_frees() -> None:
    """Let the garbage collector free a term on any thread, while another thread is in the solver."""
    z3.Z3_enable_concurrent_dec_ref(z3.main_ctx().ref())


@dataclass(frozen=True)
class SolverInputs(Inputs):
    """A solver variable for each element or, if `model` is set, the variable's value in `model`."""

    model: Any = None

    @staticmethod
    def from_inputs(inputs: Inputs, model: Any = None) -> SolverInputs:
        return SolverInputs(**{**vars(inputs), "model": model})

    def _evaluate_variable(self, variable: Any) -> Any:
        if self.model is None:
            return variable
        value = self.model.eval(variable, model_completion=True)
        if z3.is_algebraic_value(value):
            value = value.approx(20)
        return value.as_long() if z3.is_bv(value) else Fraction(value.as_fraction())

    def make_word(self, name: str) -> Any:
        """Return one word of an opaque value. It is never negative."""
        bits = self._evaluate_variable(z3.BitVec(name, self.target.get_element_width(INDEX) - 1))
        return Integer(self.target.index_width - 1, bits).zext(self.target.index_width)

    def get_address(self, name: str) -> Any:
        return self.make_word(f"{name} address")

    def make_element(self, element_type: Type, name: str) -> Any:
        poison = self._evaluate_variable(z3.BitVec(f"{name} is poison", 1)) if self.may_be_poison(name) else 0
        if element_type.kind == "float" and self.target.reals:
            return Real(
                FLOAT_FORMATS[element_type.name],
                self._evaluate_variable(z3.Real(name)),
                poison,
                self.target.reals == "all",
            )
        if not (width := self.target.get_element_width(element_type)):
            return self.target.make_element(element_type, 0, poison)
        return self.target.make_element(element_type, self._evaluate_variable(z3.BitVec(name, width)), poison)


class _SolverPath(ProgramPath):
    """Replays `decisions`. Past their end, takes one feasible branch and adds the other to `pending`."""

    def __init__(
        self,
        inputs: Inputs,
        decisions: PathDecisions,
        pending: list[PathDecisions],
        deadline: float,
        limits: SolverLimits,
    ) -> None:
        super().__init__(inputs.target, inputs.step_limit)
        self._limits = limits
        self._decisions, self._pending, self._deadline = list(decisions), pending, deadline
        self._decision_index = 0
        self._witness: Any = None
        self.constraints: list[Any] = []

    def _check_deadline(self) -> float:
        if (remaining_seconds := self._deadline - time.monotonic()) <= 0:
            raise LimitReached("the solver ran out of time")
        return remaining_seconds

    def _get_timeout_ms(self) -> int:
        return max(1, int(1000 * self._check_deadline()))

    def consume_steps(self, steps: int) -> None:
        super().consume_steps(steps)
        self._check_deadline()

    def find_model(self, *extra_conditions: Any, use_simple_solver: bool = False) -> Any:
        """Return a model that takes this path and satisfies `extra_conditions`, or None if there is none."""
        conditions = [z3.simplify(condition) for condition in extra_conditions]
        if any(map(z3.is_false, conditions)):
            return None
        # A solver that is queried only once simplifies far more than an incremental one, but starts slowly.
        solver = z3.SimpleSolver() if use_simple_solver else z3.Solver()
        if (status := self._check_satisfiability(solver, *self.constraints, *conditions)) != z3.unknown:
            return solver.model() if status == z3.sat else None
        if self._limits.retry_on_limit:
            if use_simple_solver:
                return self.find_model(*extra_conditions)
            all_conditions = [*self.constraints, *extra_conditions]
            if is_unsat_over_integers(
                all_conditions, self._limits.resource_limit, self._get_timeout_ms()
            ) or self._is_unsat_for_all_shifts(all_conditions):
                return None
        self._check_deadline()
        raise LimitReached("the solver reached its limit")

    def _check_satisfiability(self, solver: Any, *conditions: Any) -> Any:
        solver.set(timeout=self._get_timeout_ms(), rlimit=self._limits.resource_limit)
        solver.add(*conditions)
        return solver.check()

    def _is_unsat_for_all_shifts(self, conditions: list[Any]) -> bool:
        """Return whether `conditions` are unsatisfiable for every value of one symbolic shift amount.

        A shift by a constant is trivial for the solver.
        """
        amounts = (
            subterm.arg(1) for subterm in collect_subterms(conditions) if subterm.decl().kind() in _SHIFTS
        )
        if (amount := next((subterm for subterm in amounts if not z3.is_bv_value(subterm)), None)) is None:
            return False
        conjunction, width = z3.And(conditions), amount.size()
        cases = [
            z3.substitute(conjunction, (amount, to_bitvector_term(value, width))) for value in range(width)
        ]
        cases.append(z3.And(conjunction, z3.UGE(amount, width)))
        return all(
            z3.is_false(case) or self._check_satisfiability(z3.Solver(), case) == z3.unsat
            for case in map(z3.simplify, cases)
        )

    def concretize_bits(self, bits: Bits, width: int) -> int:
        while not isinstance(bits, int):
            if self._decision_index == len(self._decisions):
                self._add_decision(bits, width)
            pattern, is_equal = self._decisions[self._decision_index]
            self._decision_index += 1
            self.constraints.append(bits == pattern if is_equal else bits != pattern)
            if is_equal or width == 1:
                return pattern if is_equal else 1 - pattern
        return bits

    def split_boolean_arguments(self, arguments: list[Any]) -> list[Any]:
        """Return `arguments`, with the first `split_count` booleans made concrete on this path."""
        boolean_indices = [i for i, x in enumerate(arguments) if isinstance(x, Integer) and x.width == 1]
        return [
            Integer(1, self.concretize_bits(x.bits, 1), x.poison)
            if i in boolean_indices[: self._limits.split_count]
            else x
            for i, x in enumerate(arguments)
        ]

    def _add_decision(self, bits: Any, width: int) -> None:
        if z3.is_bv_value(simplified := z3.simplify(bits)):
            self._decisions.append((simplified.as_long(), True))
            return
        # The rest of the path follows the witness, so one witness is enough.
        if self._witness is None:
            self._witness = self.find_model(use_simple_solver=True)
        pattern = self._witness.eval(bits, model_completion=True).as_long()
        if self.find_model(bits != pattern, use_simple_solver=True) is not None:
            self._pending.append((*self._decisions, (pattern, False)))
            if len(self._pending) > self._limits.max_paths:
                raise LimitReached(f"more than {self._limits.max_paths} paths")
        self._decisions.append((pattern, True))


@limit_flattening()
def prove_relation(
    before: Op,
    after: Op,
    inputs: Inputs,
    relation: OutcomeRelation = check_outcome_refinement,
    timeout_seconds: float = DEFAULT_PROOF_TIMEOUT_SECONDS,
    limits: SolverLimits = DEFAULT_SOLVER_LIMITS,
    premise: Callable[[Sequence[Any]], list[Any]] | None = None,
) -> Verdict:
    """Prove `relation` between `before` and `after`, or find a counterexample.

    A refutation is always confirmed by running both functions on the values that the solver found.

    `premise` returns conditions on the arguments, which must be satisfiable. Only inputs that satisfy them
    are compared.
    """
    _allow_concurrent_frees()
    symbolic_inputs, deadline = SolverInputs.from_inputs(inputs), time.monotonic() + timeout_seconds
    pending: list[PathDecisions] = [()]
    reason, defined_path_count = "", 0
    try:
        symbolic_arguments = make_arguments(before, symbolic_inputs)
        constraints = premise(symbolic_arguments) if premise else []
        # `pending` grows during the iteration, so short paths come first.
        for decisions in pending:
            path = _SolverPath(inputs, decisions, pending, deadline, limits)
            path.constraints += constraints
            arguments = (
                path.split_boolean_arguments(symbolic_arguments) if limits.split_count else symbolic_arguments
            )
            first = interpret_function(before, symbolic_inputs, arguments, path)
            if first.termination == "undefined" and relation is check_outcome_refinement:
                continue
            defined_path_count += first.termination != "undefined"
            second = interpret_function(after, symbolic_inputs, arguments, path)
            outcomes_differ = to_bitvector_term(relation(first, second).bits, 1) == 0
            is_open = to_bitvector_term(is_inconclusive(first, second, relation), 1)
            if (model := path.find_model(outcomes_differ, is_open == 0)) is not None:
                verdict = find_counterexample(
                    before, after, [SolverInputs.from_inputs(inputs, model)], relation
                )
                if verdict.kind == "refuted":
                    return verdict
                reason = "the solver's counterexample depends on an uninterpreted function"
            elif path.find_model(outcomes_differ, is_open == 1) is not None:
                reason = describe_unspecified_choice(first, second)
            elif (
                first.termination != "undefined"
                and path.find_model(to_bitvector_term(second.doubt, 1) == 1) is not None
            ):
                reason = describe_unspecified_choice(second)
    except Unsupported as error:
        return Verdict("unknown", str(error))
    return Verdict("unknown", reason) if reason else Verdict("proved", trials=defined_path_count)


def is_proof_general(types: Iterable[Type]) -> bool:
    """Return whether `types` leave `Inputs` nothing to choose, apart from the index width.

    Pass the types of the arguments, of the results of unknown ops, and of the globals. At most one memref is
    allowed: a second could alias the first in ways that no `Inputs` covers.
    """
    types = list(types)
    for type in types:
        layout = type.strided
        if not type.is_static or type.element.kind in ("other", "memref") or type.element.is_scalable:
            return False
        if type.kind == "memref" and (layout is None or None in (*layout.strides, layout.offset)):
            return False
    return sum(type.kind == "memref" for type in types) <= 1
