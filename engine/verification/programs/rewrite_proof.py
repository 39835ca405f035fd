"""Proving by the rules that one function refines another."""

from collections.abc import Callable, Collection, Iterator, Mapping

from eggfold.engine.explanation.flat_explanation import SEARCH_BUDGET
from eggfold.engine.explanation.steps import ProofStep, has_gap
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.structural_equivalence import has_equivalent_regions
from eggfold.engine.ir.traits import Effect
from eggfold.engine.pipeline import Pipeline
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.verification.programs.forward_optimization import ForwardOptimizer
from eggfold.engine.verification.programs.joint_saturation import JointSaturation, StrictPlanCache
from eggfold.engine.verification.programs.product_program import SkeletonMismatch
from eggfold.engine.verification.programs.proof_steps import ProofExplainer
from eggfold.engine.verification.programs.results import EquivalenceResult, FirstMismatch
from eggfold.engine.verification.programs.totality import TotalityAnalysis

MAX_RECORDED_OPS = 200
"""A chain of steps names only the rules that a proof needs, but each step copies the function. For a function
with more ops, the chain is built only on request, and all the rules that fired are named instead."""


class RewriteProver:
    def __init__(
        self,
        make_pipeline: Callable[[Observer], Pipeline],
        keep_unused: bool,
        should_explain: bool,
        max_op_count: int,
    ) -> None:
        self._optimizer = ForwardOptimizer(records_steps=should_explain or max_op_count <= MAX_RECORDED_OPS)
        self._pipeline = make_pipeline(self._optimizer)
        self._keep_unused = keep_unused
        self.explainer = ProofExplainer(
            self._pipeline, SEARCH_BUDGET if should_explain else 0, self._refines_structurally
        )
        self._totality = TotalityAnalysis(self._pipeline.heads)
        self._plan_cache = StrictPlanCache(self._pipeline, self._totality)

    def compare_functions(
        self, goals: Mapping[Op, Op], other_functions: Collection[Op]
    ) -> dict[Op, EquivalenceResult]:
        """Compare each function with its goal.

        `other_functions` are optimized too, since the functions of a program share a budget.
        """
        results = {}
        for first, second in goals.items():
            if has_equivalent_regions(first, second):
                results[first] = EquivalenceResult("equal", "structure")
            elif isinstance(
                attempt := self._attempt_proof(first, second, should_saturate=False), JointSaturation
            ):
                results[first] = self._build_result(None, attempt)
        if remaining_goals := {first: second for first, second in goals.items() if first not in results}:
            optimized_functions = self._optimizer.optimize_functions(
                self._pipeline, {**dict.fromkeys(other_functions), **remaining_goals}, self._keep_unused
            )
            results |= {
                first: self._compare_optimized(first, optimized_functions[first], second)
                for first, second in remaining_goals.items()
            }
        return results

    def prove_refinement(self, first: Op, second: Op) -> bool:
        """Return whether joint saturation, with no prior optimization, proves `second` to refine `first`."""
        return isinstance(self._attempt_proof(first, second, should_saturate=True), JointSaturation)

    def _refines_structurally(self, first: Op, second: Op) -> bool:
        return isinstance(self._attempt_proof(first, second, should_saturate=False), JointSaturation)

    def _compare_optimized(self, first: Op, optimized: Op, second: Op) -> EquivalenceResult:
        if has_equivalent_regions(optimized, second):
            return self._build_result(optimized, None)
        if isinstance(
            attempt := self._attempt_proof(optimized, second, should_saturate=False), JointSaturation
        ):
            return self._build_result(optimized, attempt)
        if not has_equivalent_regions(first, optimized) and isinstance(
            attempt := self._attempt_proof(first, second, True), JointSaturation
        ):
            return self._build_result(None, attempt)
        if isinstance(
            attempt := self._attempt_proof(optimized, second, should_saturate=True), JointSaturation
        ):
            return self._build_result(optimized, attempt)
        return EquivalenceResult("unknown", optimized_function=optimized, first_mismatch=attempt)

    def _attempt_proof(self, first: Op, second: Op, should_saturate: bool) -> JointSaturation | FirstMismatch:
        mismatches: list[FirstMismatch] = []
        for include_pure_regions in _enumerate_region_modes(second):
            try:
                attempt = JointSaturation(first, second, self._pipeline, self._totality, include_pure_regions)
            except SkeletonMismatch as mismatch:
                return mismatches[0] if mismatches else mismatch.first_mismatch
            if should_saturate and not attempt.is_proved:
                attempt.saturate_graph(self._plan_cache)
            if attempt.is_proved:
                return attempt
            mismatches.append(attempt.find_first_mismatch())
        return mismatches[-1]

    def _build_result(self, optimized: Op | None, attempt: JointSaturation | None) -> EquivalenceResult:
        """Build the result for a function that was optimized to `optimized` and then proved by `attempt`."""
        fired = [rule.name for rule in self._optimizer.get_fired_rules(optimized)] if optimized else []
        fired += attempt.statistics.firings if attempt else ()
        steps: list[ProofStep] = []
        if self._optimizer.records_steps:
            steps += self.explainer.explain_run(optimized) if optimized else ()
            steps += attempt.explain_proof(self.explainer) if attempt else ()
        is_complete = bool(steps) and not has_gap(steps)
        rules = list(dict.fromkeys([step.rule.name for step in steps if step.rule] if is_complete else fired))
        return EquivalenceResult("refines", "rules" if rules else "structure", rules=rules, steps=steps)


def _enumerate_region_modes(function: Op) -> Iterator[bool]:
    """Yield values for `include_pure_regions`: a pure region is first a value, then part of the skeleton."""
    yield False
    if any(op.regions and op.head.effect is Effect.PURE for op in function.walk()[1:]):
        yield True
