"""A persistent e-graph: functions can be added and rules run in any order, and nothing is subsumed."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import FunctionLowering, LoweredFunction
from eggfold.engine.explanation.normalization import replace_operands
from eggfold.engine.explanation.recorder import RecordedRound, Recorder, snapshot_function
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.extraction.elaboration import Elaborator
from eggfold.engine.extraction.problem import ExtractionResult, Problem, build_extraction_problem
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.saturation.budget import Budget
from eggfold.engine.saturation.limits import Limits, StopReason
from eggfold.engine.saturation.rewrite_plans import RewritePlan, RewritePlanCache
from eggfold.engine.saturation.rewriter import RunStatistics
from eggfold.engine.saturation.runner import Saturation

_INITIAL_DOUBLINGS = 6
"""Initial doublings of each component's match limit, so that an iteration on a small e-graph applies all."""


class _TermPreservingPlanCache(RewritePlanCache):
    """A term that equals its own operand, or a constant, cannot be extracted from their common e-class. So
    this cache turns such a rewrite into a directed edge.
    """

    def get_plan(self, *arguments: Any, **keywords: Any) -> RewritePlan | None:
        plan = super().get_plan(*arguments, **keywords)
        if plan and plan.is_exact and all(step.head.constant for step in plan.ops):
            return replace(plan, is_exact=False)
        return plan


class _ResumedSaturation(Saturation):
    def resume_saturation(self, sizes: Sequence[int], iterations: int) -> StopReason:
        graph, rewriter = self.graph, self.rewriter
        for node in range(len(graph)):
            if graph.find(node) != node:
                self._database.union_nodes(node, graph.find(node))
        graph.roots.append(list(range(len(graph))))
        rewriter.topological_order = graph.sort_live_classes()
        graph.roots.pop()
        matches = self._search_matches(eager_only=False)
        budget = Budget(graph, self.rule_set, self._limits, sizes, 1, matches)
        for iteration in range(iterations):
            if not matches or self._check_timeout():
                break
            deferred_matches = []
            for match, is_due in budget.admit(matches, iteration + _INITIAL_DOUBLINGS):
                if not is_due:
                    deferred_matches.append(match)
                elif candidate := rewriter.evaluate_match(match):
                    rewriter.apply_rewrite(candidate)
            rewriter.restore_congruence()
            self._end_iteration()
            budget.refund(graph.rebuild_hashcons())
            matches = [] if budget.is_spent else deferred_matches + self._search_matches(eager_only=False)
        if self._check_timeout():
            return "time limit"
        return "node limit" if budget.cut_short else "iteration limit" if matches else "saturated"


class ExplorationSession:
    def __init__(
        self,
        heads: HeadTable,
        rule_set: CompiledRuleSet,
        cost_cache: CostCache,
        fast_math: bool,
        keeps_all: bool = False,
    ) -> None:
        """`rule_set` has every rule that may be run. With `keeps_all`, even `x + 0` can be extracted."""
        self.graph = EGraph(heads)
        self.functions: list[LoweredFunction] = []
        self.statistics = RunStatistics()
        self.recorder = Recorder()
        self._rule_set = rule_set
        self._plan_cache = (_TermPreservingPlanCache if keeps_all else RewritePlanCache)(
            cost_cache, fast_math
        )

    def add_function(self, function: Op) -> int:
        """Lower `function` into the e-graph and return its index. It must not change afterwards."""
        self.functions.append(
            FunctionLowering(
                self.graph, lambda head, args: None, self._rule_set.is_matched, function
            ).lower_function()
        )
        return len(self.functions) - 1

    def run_rules(self, limits: Limits, rule_set: CompiledRuleSet | None = None) -> StopReason:
        self.graph.analysis_data, self.graph.use_lists = {}, None
        self.statistics.stop_reasons.clear()
        deadline = time.monotonic() + limits.timeout_seconds
        settings = replace(limits, stop_early=False), deadline, self.statistics, self.recorder
        saturation = _ResumedSaturation(self.graph, rule_set or self._rule_set, self._plan_cache, *settings)
        stop = saturation.resume_saturation(
            [lowered.op_count for lowered in self.functions], limits.max_iterations
        )
        saturation.release_database()
        return stop

    def build_problem(self, index: int, cost_cache: CostCache) -> Problem:
        return build_extraction_problem(self.graph, cost_cache, [index])

    def record_round(self, index: int, choice: ExtractionResult) -> RecordedRound:
        return self.recorder.record_round(self.graph, self.functions[index], index, choice)

    def elaborate_function(self, index: int, choice: ExtractionResult) -> Op:
        """Return a copy of the function at `index`, rewritten to match `choice`."""
        lowered = self.functions[index]
        values: dict[Ssa, Ssa] = {}
        copy = snapshot_function(lowered.function, values)
        ops = dict(zip(lowered.function.walk(), copy.walk(), strict=True))
        lowered_copy = replace(
            lowered,
            function=copy,
            schedule=[(op and ops[op], node) for op, node in lowered.schedule],
            classes={values.get(value, value): node for value, node in lowered.classes.items()},
        )
        Elaborator(self.graph, choice, ()).elaborate_function(lowered_copy)
        replace_operands(copy.walk(), values)  # the graph's leaves are values of the original
        remove_dead_code(copy)
        return copy
