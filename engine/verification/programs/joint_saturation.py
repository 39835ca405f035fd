"""Two functions in one e-graph, which is saturated until the second is proved to refine the first.

Nothing is subsumed and nothing is removed: an eager refinement of the second function would hide poison
that it has and the first does not.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import NO_NODE, FunctionLowering, LoweredFunction
from eggfold.engine.egraph.queries import Query
from eggfold.engine.explanation.flat_explanation import Explainer
from eggfold.engine.explanation.recorder import RecordedRound, Recorder
from eggfold.engine.explanation.steps import ProofStep
from eggfold.engine.extraction.problem import Node, to_extraction_node
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.plans import ReplacementPlan
from eggfold.engine.pipeline import Pipeline
from eggfold.engine.saturation.rewrite_plans import RewritePlan, RewritePlanCache
from eggfold.engine.saturation.rewriter import RunStatistics
from eggfold.engine.saturation.runner import Saturation
from eggfold.engine.verification.programs.product_program import ProductProgram, RefinementGoal
from eggfold.engine.verification.programs.refinement_relation import ClassPair, RefinementRelation
from eggfold.engine.verification.programs.results import FirstMismatch
from eggfold.engine.verification.programs.totality import TotalityAnalysis

MAX_CLASS_SIZE = 80
"""Saturation stops once an e-class has more e-nodes; a seven-term sum has 63. Since `x + 0` is never subsumed
here, e-classes become cyclic, and the next search would find many times as many matches."""


class StrictPlanCache(RewritePlanCache):
    """A plan cache in which a rewrite that may widen the bounds of an access is not an equality.

    A load through a view is undefined past the view's end, where the load from its source is not. The
    optimizer never applies such a rewrite in reverse, but a comparison would.
    """

    def __init__(self, pipeline: Pipeline, totality: TotalityAnalysis) -> None:
        super().__init__(pipeline.cost_cache, pipeline.fast_math)
        self._totality = totality

    def _classify_rewrite(
        self, graph: EGraph, query: Query, heads: Sequence[Head], slots: list[int], plan: ReplacementPlan
    ) -> RewritePlan:
        rewrite_plan = super()._classify_rewrite(graph, query, heads, slots, plan)
        is_exact = rewrite_plan.is_exact and all(map(self._totality.has_no_bounds, heads))
        return replace(rewrite_plan, is_exact=is_exact)


class _StopSaturation(Exception):
    pass


class JointSaturation(Recorder):
    """Raises `SkeletonMismatch` if the skeletons differ."""

    def __init__(
        self,
        first: Op,
        second: Op,
        pipeline: Pipeline,
        totality: TotalityAnalysis,
        include_pure_regions: bool,
    ) -> None:
        super().__init__()
        self.statistics = RunStatistics()
        self._functions = first, second
        self._pipeline = pipeline
        self._product = ProductProgram(first, second, pipeline.heads, totality, include_pure_regions)
        self._graph = EGraph(pipeline.heads)
        is_matched = pipeline.phases[-1].is_matched
        self._lowered = FunctionLowering(
            self._graph, lambda head, args: None, is_matched, self._product.function
        ).lower_function()
        self._saturation: Saturation | None = None
        self._graph_size: tuple[int, int, int] | None = None  # the size of the e-graph at the last goal check
        self._check_goals()

    def _get_class_pairs(self, goals: Sequence[RefinementGoal]) -> list[ClassPair]:
        classes = self._lowered.classes
        return [(classes[value], classes[goal.target]) for goal in goals for value in goal.sources]

    def _check_goals(self) -> None:
        graph, goals = self._graph, self._product.goals
        if self._graph_size == (graph_size := (len(graph), len(graph.merges), len(graph.refinements))):
            return
        self._graph_size = graph_size
        self._relation = relation = RefinementRelation(self._graph, self._get_class_pairs(goals))
        self._unproved_goals = [
            goal
            for goal in goals
            if not any(relation.is_refined_by(*q) for q in self._get_class_pairs([goal]))
        ]

    @property
    def is_proved(self) -> bool:
        return not self._unproved_goals

    def saturate_graph(self, plan_cache: StrictPlanCache) -> None:
        pipeline, limits = self._pipeline, self._pipeline.limits
        settings = (
            replace(limits, stop_early=False),
            time.monotonic() + limits.timeout_seconds,
            self.statistics,
            self,
        )
        self._saturation = Saturation(self._graph, pipeline.phases[-1], plan_cache, *settings)
        with suppress(_StopSaturation):
            self._saturation.saturate([self._lowered.op_count], 1)
            self._check_goals()
        self._saturation.release_database()

    def on_iteration_finished(self, saturation: Saturation) -> None:
        self._check_goals()
        if self.is_proved or max(map(len, self._graph.members.values()), default=0) > MAX_CLASS_SIZE:
            raise _StopSaturation

    def find_first_mismatch(self) -> FirstMismatch:
        """Descend from the first unproved goal to the ops that cause the mismatch."""
        goal, classes, originals = self._unproved_goals[0], self._lowered.classes, self._product.originals
        if goal.first_mismatch.first is None:
            return goal.first_mismatch
        mismatch, lhs, rhs = goal.first_mismatch, goal.sources[0].definer, goal.target.definer
        seen: set[Op] = set()
        while lhs and rhs and lhs is not rhs and lhs not in seen:
            seen.add(lhs)
            mismatch = FirstMismatch(originals[lhs], originals[rhs])
            pairs = zip(lhs.operands, rhs.operands, strict=True) if lhs.head is rhs.head else ()
            unproved_operands = [
                (a, b) for a, b in pairs if not self._relation.is_refined_by(classes[a], classes[b])
            ]
            lhs, rhs = (
                (unproved_operands[0][0].definer, unproved_operands[0][1].definer)
                if len(unproved_operands) == 1
                else (None, None)
            )
        return mismatch

    def explain_proof(self, explainer: Explainer) -> list[ProofStep]:
        """Return the steps that rewrite the first function to the terms of the second.

        Where the second has two terms for one value, the second is rewritten instead.
        """
        if self._saturation is None:
            return explainer.find_builtin_steps(*self._functions)
        choice = self._choose_nodes()
        return explainer.explain_joint_saturation(self._record_side(0, choice), self._record_side(1, choice))

    def _choose_nodes(self) -> dict[int, Node]:
        graph, classes, choice = self._graph, self._lowered.classes, dict[int, Node]()
        for op in self._product.inserted_ops:
            choice.setdefault(
                graph.find(classes[op.results[0]]), to_extraction_node(graph, classes[op.results[0]])
            )
        for leaf in graph.ssa_values:
            choice[graph.find(leaf)] = to_extraction_node(graph, leaf)
        for class_id, justification in self._relation.traverse_proof(
            self._get_class_pairs(self._product.goals)
        ):
            if class_id in choice:
                continue
            if justification.node is not None:
                choice[class_id] = to_extraction_node(graph, justification.node)
            elif not _has_refinement_path(choice, target := justification.premises[0][0], class_id):
                choice[class_id] = Node(~target, (target,), 0, "")
        return choice

    def _record_side(self, side: int, choice: dict[int, Node]) -> RecordedRound:
        assert self._saturation
        nodes, classes = dict(self._lowered.schedule), self._lowered.classes
        lowered = LoweredFunction(
            self._functions[side],
            schedule=[(op, nodes.get(copy, NO_NODE)) for op, copy in self._product.ops[side].items()],
            classes={v: classes[copy] for v, copy in self._product.values[side].items() if copy in classes},
        )
        return self.record_round(self._saturation, lowered, 0, choice)


def _has_refinement_path(choice: dict[int, Node], start: int, end: int) -> bool:
    while start != end and start in choice and choice[start].is_refinement:
        start = choice[start].children[0]
    return start == end
