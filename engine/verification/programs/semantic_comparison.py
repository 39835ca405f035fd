"""Comparing two functions by their semantics: a proof by the solver, or a counterexample."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.ir.traits import Effect
from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.concrete_comparison import (
    Counterexample,
    OutcomeRelation,
    Verdict,
    describe_unspecified_choice,
    find_counterexample,
)
from eggfold.engine.semantics.inputs import DEFAULT_STEP_LIMIT, Inputs, sample_inputs
from eggfold.engine.semantics.integers import Integer
from eggfold.engine.semantics.outcomes import Outcome, check_outcome_equality, check_outcome_refinement
from eggfold.engine.semantics.preconditions import (
    NOALIAS_ATTRIBUTE,
    NOUNDEF_ATTRIBUTE,
    find_arguments_with_attribute,
)
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.values import Target
from eggfold.engine.verification.programs.confirmation import find_rejection_reason
from eggfold.engine.verification.programs.private_symbols import find_global_users
from eggfold.engine.verification.programs.results import EquivalenceResult
from eggfold.engine.verification.programs.symbols import SymbolResolver, find_references
from eggfold.engine.verification.programs.totality import SEMANTICS_ERRORS

QUICK_SAMPLE_COUNT, SAMPLE_COUNT = 16, 256
SHAPE_COUNT = 4
"""The number of choices of sizes, strides and aliasing in which the solver looks for a counterexample."""

STEP_LIMIT = 2000
"""The interpreter's step limit, beyond one step per op. Most random bounds make a loop too long to run."""

QUICK_STEP_LIMIT, QUICK_ELEMENT_LIMIT = 200, 8192
"""Lower limits on steps and on total argument elements, for a search that only saves or checks a proof."""

POISONED_SEED = 7
"""Poison most often distinguishes refinement from equality, so that search starts with a seed that has it."""

MAX_SOLVER_ELEMENTS = 4096
"""The limit for all arguments together. Above it, creating the solver's variables alone takes seconds."""

AUXILIARY_TIME_FRACTION = 0.1
"""The fraction of the time limit for each search, and for distinguishing equality from refinement."""

MAX_OTHER_CALLS = 8
"""The number of functions that are tried before and after the compared one."""

_UNCONFIRMED_REASON = (
    "no caller is known to see what the solver found, which may involve a private global, an atomic update, "
    "an attribute of a call, or undefined behaviour before a call"
)


@dataclass(frozen=True)
class EquivalenceSettings:
    seconds: float = 10.0
    """The solver's time limit for one function."""
    with_poison: bool = True
    """Whether inputs may be poison."""
    fast_math: bool = False
    rows: Collection[Type] = ()


class _AnyVscaleTarget(Target):
    """A target that rejects reads of `vscale`. A proof that never reads it holds for every value."""

    def __getattribute__(self, name: str) -> Any:
        if name == "vscale":
            raise Unsupported("the solver covers only one vscale at a time")
        return super().__getattribute__(name)


def _refines_conclusively(before: Outcome, after: Outcome) -> Integer:
    """Return a stricter condition than `refines`, which accepts `after` in inconclusive cases."""
    if before.termination != "undefined":
        if isinstance(after.doubt, int) and after.doubt:
            raise Unsupported(describe_unspecified_choice(after))
        return check_outcome_refinement(before, after)
    # A call may never return, so the events up to the last call before undefined behaviour must be preserved.
    calls = [k + 1 for k, event in enumerate(before.events) if event.head.effect is Effect.UNKNOWN]
    first, second = (
        Outcome("stopped", events=run.events[: max(calls, default=0)]) for run in (before, after)
    )
    return check_outcome_refinement(first, second)


def _equals_conclusively(before: Outcome, after: Outcome) -> Integer:
    if before.termination == "undefined" == after.termination:
        return _refines_conclusively(after, before)
    if isinstance(before.doubt, int) and before.doubt:
        raise Unsupported(describe_unspecified_choice(before))
    return check_outcome_equality(before, after) & ~Integer(1, before.doubt)


def _get_argument_shape(inputs: Inputs, argument: Ssa) -> Sequence[int]:
    return inputs.choose_shape(argument.type, f"%arg{argument.position}") if argument.type.is_shaped else ()


def _count_elements(function: Op, get_shape: Callable[[Ssa], Sequence[int]]) -> int:
    """Count the elements of all arguments but memrefs, whose elements are created only when they are read."""
    return sum(
        math.prod(get_shape(value)) for value in function.body.arguments if value.type.kind != "memref"
    )


class SemanticComparator:
    def __init__(self, first: Op, second: Op, symbols: SymbolResolver, settings: EquivalenceSettings) -> None:
        self._first, self._second, self._symbols, self._settings = first, second, symbols, settings
        self._ops = [*symbols.collect_reachable_ops(first), *symbols.collect_reachable_ops(second)]
        # With `fast_math`, a difference only in rounding is not a counterexample.
        target = Target(reals="all" if settings.fast_math else None)
        self._noundef_arguments = [
            f"%arg{index}" for index in find_arguments_with_attribute(first, NOUNDEF_ATTRIBUTE)
        ]
        self._base_inputs = Inputs(
            target=target,
            with_poison=False,
            variable_length_types=settings.rows,
            non_poison_arguments=self._noundef_arguments,
            is_public_view=True,
        )
        self._step_limit = STEP_LIMIT + len(self._ops)
        self._element_count = _count_elements(first, lambda value: [size or 1 for size in value.type.shape])
        self._is_small = self._element_count <= MAX_SOLVER_ELEMENTS
        self._trial_count = 0
        self._reason = ""
        self._is_inconclusive = False

    def decide_refinement(self) -> EquivalenceResult:
        """Test, prove, then refute. Inputs without poison come first: they give simpler counterexamples."""
        counterexample = self.find_counterexample()
        if not counterexample:
            verdict = self._prove_relation(
                _refines_conclusively, self._settings.with_poison, self._settings.seconds
            )
            if verdict.kind == "proved":
                return EquivalenceResult("refines", "solver")
            solver_reason, solver_counterexample = verdict.reason, verdict.counterexample
            counterexample = self._refute_refinement(solver_counterexample)
            if not counterexample:
                reason = "; ".join(dict.fromkeys(filter(None, [solver_reason, self._reason])))
                return EquivalenceResult(
                    "unknown", reason=reason, trials=0 if self._is_inconclusive else self._trial_count
                )
        return EquivalenceResult("differs", counterexample=counterexample)

    def find_counterexample(self) -> Counterexample | None:
        return self._search_samples(self._base_inputs, SAMPLE_COUNT)

    def may_be_equal(self) -> bool:
        """Return False if a quick search shows that the first function does not refine the second."""
        inputs = self._generate_quick_samples() if self._is_small else ()
        return (
            self._run_check(find_counterexample, inputs, check_outcome_equality, QUICK_SAMPLE_COUNT).kind
            != "refuted"
        )

    def _generate_quick_samples(self) -> Iterator[Inputs]:
        settings, remaining_elements = self._settings, QUICK_ELEMENT_LIMIT
        steps = min(QUICK_STEP_LIMIT + len(self._ops) * (1 + self._element_count), self._step_limit)
        template = Inputs(
            POISONED_SEED,
            with_poison=settings.with_poison,
            variable_length_types=settings.rows,
            step_limit=steps,
        )
        for inputs in sample_inputs(self._first, QUICK_SAMPLE_COUNT, template):
            element_count = _count_elements(self._first, partial(_get_argument_shape, inputs))
            if element_count <= remaining_elements:
                remaining_elements -= element_count
                yield inputs

    def prove_equality(self) -> bool:
        seconds = self._settings.seconds * AUXILIARY_TIME_FRACTION
        return (
            self._prove_relation(_equals_conclusively, self._settings.with_poison, seconds).kind == "proved"
        )

    def _run_check(self, check: Callable[..., Verdict], *arguments: Any) -> Verdict:
        """Call `check` on both functions. An error in an op's semantics gives an "unknown" verdict.

        Such an error must not end the command with the exit status of a difference.
        """
        try:
            return check(self._first, self._second, *arguments)
        except SEMANTICS_ERRORS as error:
            return Verdict("unknown", f"the semantics of an op raised {error!r}")

    def _generate_samples(self, template: Inputs, sample_count: int) -> Iterator[Inputs]:
        deadline = time.process_time() + max(self._settings.seconds * AUXILIARY_TIME_FRACTION, 1)
        for inputs in sample_inputs(
            self._first, sample_count, replace(template, step_limit=self._step_limit)
        ):
            yield inputs
            if time.process_time() > deadline:
                return

    def _search_samples(self, template: Inputs, sample_count: int) -> Counterexample | None:
        verdict = self._run_check(find_counterexample, self._generate_samples(template, sample_count))
        if verdict.kind == "unknown" and not self._trial_count and self._step_limit < DEFAULT_STEP_LIMIT:
            self._step_limit = DEFAULT_STEP_LIMIT
            return self._search_samples(template, sample_count)
        self._trial_count += verdict.trials
        self._is_inconclusive |= verdict.is_open
        self._reason = verdict.reason or self._reason
        return self._confirm_counterexample(verdict.counterexample)

    def _refute_refinement(self, solver_counterexample: Counterexample | None) -> Counterexample | None:
        base_inputs, settings = self._base_inputs, self._settings
        if self._is_small and (solver_counterexample or self.unsupported_reason):
            for inputs in sample_inputs(
                self._first, 1 if solver_counterexample else SHAPE_COUNT, base_inputs
            ):
                verdict = self._run_solver(
                    inputs, check_outcome_refinement, settings.seconds * AUXILIARY_TIME_FRACTION
                )
                if counterexample := self._confirm_counterexample(verdict.counterexample):
                    return counterexample
        if solver_counterexample and not settings.fast_math:
            verdict = self._run_check(
                find_counterexample, [replace(solver_counterexample.inputs, is_public_view=True)]
            )
            if counterexample := self._confirm_counterexample(verdict.counterexample):
                return counterexample
            self._reason = self._reason or _UNCONFIRMED_REASON
        if counterexample := self._search_call_sequences():
            return counterexample
        if settings.with_poison:
            return self._search_samples(
                replace(base_inputs, with_poison=True, seed=SAMPLE_COUNT), SAMPLE_COUNT
            )
        return None

    def _search_call_sequences(self) -> Counterexample | None:
        """Search for a difference that takes a second call to observe, through a private global."""
        users = find_global_users(self._first, self._second, self._symbols)
        for name, (lhs, rhs) in islice(users.items(), MAX_OTHER_CALLS):
            # A difference in the other function is reported in that function's verdict.
            if (
                lhs is not self._first
                and SemanticComparator(lhs, rhs, self._symbols, self._settings).find_counterexample()
            ):
                continue
            for inputs in (
                replace(self._base_inputs, earlier_call=name),
                replace(self._base_inputs, later_call=name),
            ):
                verdict = self._run_check(
                    find_counterexample, self._generate_samples(inputs, QUICK_SAMPLE_COUNT)
                )
                if counterexample := self._confirm_counterexample(verdict.counterexample):
                    return counterexample
        return None

    def _confirm_counterexample(self, example: Counterexample | None) -> Counterexample | None:
        rejection_reason = example and find_rejection_reason(
            example, self._first, self._second, self._symbols
        )
        self._reason = rejection_reason or self._reason
        return None if rejection_reason else example

    def _prove_relation(self, relation: OutcomeRelation, with_poison: bool, seconds: float) -> Verdict:
        if self.unsupported_reason:
            return Verdict("unknown", self.unsupported_reason)
        return self._run_solver(
            Inputs(
                target=_AnyVscaleTarget(),
                with_poison=with_poison,
                non_poison_arguments=self._noundef_arguments,
            ),
            relation,
            seconds,
        )

    def _run_solver(self, inputs: Inputs, relation: OutcomeRelation, seconds: float) -> Verdict:
        from eggfold.engine.semantics.prover import prove_relation

        return self._run_check(prove_relation, inputs, relation, seconds)

    @cached_property
    def unsupported_reason(self) -> str:
        """Why the types of these functions rule out a proof by the solver, or an empty string."""
        if not self._is_small:
            return f"the solver takes arguments of at most {MAX_SOLVER_ELEMENTS} elements"
        if not self._is_general():
            return "the solver covers only one choice of sizes, strides and aliasing at a time"
        return ""

    def _is_general(self) -> bool:
        from eggfold.engine.semantics.prover import is_proof_general

        arguments, exclusive = (
            self._first.body.arguments,
            find_arguments_with_attribute(self._first, NOALIAS_ATTRIBUTE),
        )
        types = [value.type for value in arguments if value.position not in exclusive]
        exclusive_types = [arguments[index].type for index in exclusive]
        global_types: dict[object, Type] = {}
        for op in self._ops:
            if op.head.effect in (Effect.UNKNOWN, Effect.STAY) and not self._symbols.find_callee(op):
                types += op.head.result_types
                if any(type.kind == "memref" for type in op.head.result_types):
                    types += exclusive_types  # The op may return a view of such an argument.
            elif op.results and op.head.type.kind == "memref" and not self._symbols.find_callee(op):
                global_types.update(dict.fromkeys(find_references(op), op.head.type))
        types += global_types.values()
        if not all(is_proof_general([type]) for type in exclusive_types):
            return False
        if any(op.head.effect in (Effect.WRITE, Effect.UNKNOWN) for op in self._ops):
            return is_proof_general(types)
        # Where nothing is written, it does not matter which buffers overlap.
        return all(is_proof_general([type]) for type in types)
