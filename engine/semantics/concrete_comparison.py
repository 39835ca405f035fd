"""Comparison of two functions on concrete inputs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from eggfold.engine.ir.operations import Op
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.integers import Bits, Integer, or_bits
from eggfold.engine.semantics.interpreter import interpret_function, make_arguments
from eggfold.engine.semantics.memory import BUFFER_SHARING_CHOICE
from eggfold.engine.semantics.outcomes import Outcome, check_outcome_equality, check_outcome_refinement
from eggfold.engine.semantics.termination import LimitReached, Unsupported

OutcomeRelation = Callable[[Outcome, Outcome], Integer]
"""`check_outcome_refinement` or `check_outcome_equality`."""

MAX_OVERRUNS = 1
"""A search with `max_trials` is meant to be fast, and stops once more runs than this have reached a limit.
Three times as many are allowed until an input has agreed."""


@dataclass(frozen=True, eq=False)
class Counterexample:
    inputs: Inputs
    arguments: tuple[Any, ...]
    before: Outcome
    after: Outcome


@dataclass(frozen=True)
class Verdict:
    kind: Literal["proved", "tested", "refuted", "unknown"]
    reason: str = ""
    """Why the verdict is unknown, or what the trials did not cover."""
    counterexample: Counterexample | None = None
    trials: int = 0
    """The number of inputs that agreed, excluding those on which the first function is undefined."""
    is_open: bool = False
    """Whether an input was left undecided because MLIR allows several results for it."""


def is_inconclusive(first: Outcome, second: Outcome, relation: OutcomeRelation) -> Bits:
    """Return whether another legal choice might make two differing outcomes satisfy `relation`."""
    return or_bits(first.is_open, second.is_open) if relation is check_outcome_equality else first.is_open


def describe_unspecified_choice(*outcomes: Outcome) -> str:
    choice = next((outcome.choice for outcome in outcomes if outcome.choice), "a choice")
    return f"the outcome depends on {choice}, which MLIR leaves open"


def _compare_with_shared_buffers(before: Op, after: Op, inputs: Inputs, relation: OutcomeRelation) -> Bits:
    sharing_inputs = replace(inputs, shares_buffers=True)
    first = interpret_function(before, sharing_inputs)
    return (
        first.termination != "undefined" and relation(first, interpret_function(after, sharing_inputs)).bits
    )


def find_counterexample(
    before: Op,
    after: Op,
    samples: Iterable[Inputs],
    relation: OutcomeRelation = check_outcome_refinement,
    max_trials: int | None = None,
) -> Verdict:
    """Search `samples` for a counterexample. A difference that an unspecified choice may explain is not one.

    An input on which either function has such a choice is retried with floats that need no rounding. If the
    first function has one and the outcomes agree, the trial counts only if no other input is left undecided.
    """
    trial_count = doubted_count = overrun_count = 0
    open_reason, reason = "", "the first function is undefined on every input tried"
    for sample in samples:
        agreed_count = trial_count + doubted_count
        if max_trials and (
            agreed_count >= max_trials or overrun_count > MAX_OVERRUNS * (1 if agreed_count else 3)
        ):
            break
        for inputs in (sample, replace(sample, integral_floats=True)):
            try:
                arguments = make_arguments(before, inputs)
                first = interpret_function(before, inputs, arguments)
                if first.termination == "undefined" and relation is check_outcome_refinement:
                    break
                second = interpret_function(after, inputs, arguments)
                agree = relation(first, second).bits
                if not agree and first.doubt and first.choice == BUFFER_SHARING_CHOICE:
                    agree = _compare_with_shared_buffers(before, after, inputs, relation)
            except Unsupported as error:
                reason, overrun_count = str(error), overrun_count + isinstance(error, LimitReached)
                break
            if agree and (first.termination == "undefined" or not (first.doubt or second.doubt)):
                trial_count += first.termination != "undefined"
                break
            if agree and first.is_poison:
                break
            if not agree and not is_inconclusive(first, second, relation):
                counterexample = Counterexample(inputs, tuple(arguments), first, second)
                return Verdict("refuted", counterexample=counterexample)
            if agree and first.doubt:
                doubted_count += inputs is sample
            else:
                open_reason = describe_unspecified_choice(first, second)
    trial_count += 0 if open_reason else doubted_count
    if trial_count:
        return Verdict("tested", open_reason, trials=trial_count, is_open=bool(open_reason))
    return Verdict("unknown", open_reason or reason, is_open=bool(open_reason))
