"""A step of an explanation, and the check that it holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from eggfold.engine.explanation.normalization import is_structurally_identical
from eggfold.engine.explanation.step_replay import StepReplayer
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.rules import Rule

DEAD_CODE = "dead-code removal"
VALUE_NUMBERING = "value numbering"
CANONICAL_ORDERING = "canonical order"
VALUE_COPYING = "copy of a shared value"
GAP = "several rewrites"
"""Rewrites that could not be decomposed, or that exceeded the step limit. Such a step does not replay."""


@dataclass(frozen=True)
class ProofStep:
    """A function before and after one application of `rule`, or one built-in step if `rule` is None."""

    name: str
    before: Op
    after: Op
    rule: Rule | None = None
    is_reversed: bool = False  # an exact equality, applied from right to left
    site: Op | None = None  # a hint for shortening chains, which `verify_step` never reads

    def reverse_direction(self) -> ProofStep:
        return ProofStep(
            self.name, self.after, self.before, self.rule, bool(self.rule) and not self.is_reversed
        )


def has_gap(steps: Iterable[ProofStep]) -> bool:
    return any(step.name == GAP for step in steps)


def verify_step(step: ProofStep, replayer: StepReplayer) -> bool:
    """Return whether `step` follows from its two functions and its rule alone."""
    start, end = (step.after, step.before) if step.is_reversed else (step.before, step.after)
    if step.rule is None:
        return replayer.compute_fingerprint(start) == replayer.compute_fingerprint(end)
    return any(
        is_structurally_identical(outcome, end)
        or replayer.compute_fingerprint(outcome) == replayer.compute_fingerprint(end)
        for outcome, is_exact in replayer.generate_outcomes(
            start, step.rule, None, _find_last_change(start, end), step.is_reversed
        )
        if is_exact or not step.is_reversed
    )


def _find_last_change(start: Op, end: Op) -> int:
    """Return the index of the last op of `start` whose head differs in `end`: the likeliest rewrite site."""
    ops = start.walk()
    pairs = zip(reversed(ops), reversed(end.walk()), strict=False)
    return len(ops) - 1 - next((k for k, (lhs, rhs) in enumerate(pairs) if lhs.head is not rhs.head), 0)
