"""The steps of an equivalence proof, which has two built-in steps that the optimizer lacks."""

from collections.abc import Callable, Hashable

from eggfold.engine.explanation.flat_explanation import Explainer
from eggfold.engine.explanation.steps import ProofStep, has_gap
from eggfold.engine.ir.operations import Op
from eggfold.engine.pipeline import Pipeline
from eggfold.engine.verification.programs.flags import copy_without_flags

FLAG_DROPPING = "dropping of flags"
READ_MOTION = "moving of reads"


class ProofExplainer(Explainer):
    def __init__(
        self, pipeline: Pipeline, search_budget: int, refines_structurally: Callable[[Op, Op], bool]
    ) -> None:
        """`refines_structurally` returns whether its second function refines its first without any rule."""
        super().__init__(pipeline, search_budget=search_budget)
        self._refines_structurally = refines_structurally

    def find_builtin_steps(self, start: Op, end: Op) -> list[ProofStep]:
        steps = super().find_builtin_steps(start, end)
        if has_gap(steps) and self._refines_structurally(start, end):
            return [
                ProofStep(
                    FLAG_DROPPING
                    if self._compute_invariant_key(start) == self._compute_invariant_key(end)
                    else READ_MOTION,
                    start,
                    end,
                )
            ]
        return steps

    def verify_step(self, step: ProofStep) -> bool:
        if step.name in (FLAG_DROPPING, READ_MOTION):
            return self._refines_structurally(step.before, step.after)
        return super().verify_step(step)

    def _compute_invariant_key(self, function: Op) -> Hashable:
        return self.replayer.compute_fingerprint(copy_without_flags(function, self.replayer.heads))
