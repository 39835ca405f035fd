"""Greedy rewriting with the same rules: the baseline for measuring the benefit of an e-graph.

Each class keeps one e-node. A rewrite is applied if the ops that it adds cost less than those that it makes
dead, so a rewrite that keeps or raises the cost is never applied, even if it would enable a better one.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.database import QueryMatch
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.extraction.problem import to_extraction_node
from eggfold.engine.saturation.rewrite_plans import RewritePlanCache
from eggfold.engine.saturation.rewriter import RewriteCandidate
from eggfold.engine.saturation.runner import Saturation

MAX_DEAD_OPS = 2048
"""The most ops that are counted as made dead by one rewrite, which bounds the work for each match."""


class DestructiveRewriting(Saturation):
    def __init__(
        self, graph: EGraph, rule_set: CompiledRuleSet, plan_cache: RewritePlanCache, *arguments: Any
    ) -> None:
        super().__init__(graph, rule_set, plan_cache, *arguments)
        self._cost_cache = plan_cache.cost_cache

    def saturate(self, sizes: Sequence[int], program_size: int) -> None:
        remaining_nodes = [self._limits.get_eager_node_limit(size) for size in sizes]
        matches: list[QueryMatch] = []
        for _ in range(self._limits.max_iterations):
            # An unprofitable match may become profitable once another user of its operands is removed.
            matches = list(
                dict.fromkeys(matches + self._deferred_matches + self._search_matches(eager_only=False))
            )
            self._deferred_matches = []
            if not matches or self._check_timeout():
                return
            has_rewritten = self._apply_best_rewrites(matches, remaining_nodes)
            self.graph.analysis_data, self.graph.use_lists = {}, None
            self._end_iteration()
            if not has_rewritten:
                return
            self.needs_another_round = True
            self.apply_eager_rules(sizes)
        self.statistics.stop_reasons.add("iteration limit")

    def _apply_best_rewrites(self, matches: list[QueryMatch], remaining_nodes: list[int]) -> bool:
        """Apply the best rewrite of each op, unless an earlier rewrite changed a use count that it needs.

        Return whether any node was subsumed.
        """
        graph = self.graph
        live = graph.sort_live_classes()
        use_counts = Counter(graph.find(root) for roots in graph.roots for root in roots)
        use_counts.update(graph.find(operand) for node in live for operand in graph.get_operands(node))
        modified: set[int] = set()
        subsumed_count = len(graph.subsumed)
        matches = sorted((m for m in matches if m[1][0] >> 1 in live), key=lambda match: match[1][0] >> 1)
        for _, root_matches in groupby(matches, key=lambda match: match[1][0] >> 1):
            best: tuple[float, RewriteCandidate, set[int]] | None = None
            for candidate in filter(None, map(self.rewriter.evaluate_match, root_matches)):
                gain, affected = self._compute_gain(candidate, use_counts)
                if gain > (best[0] if best else 0) and modified.isdisjoint(affected):
                    best = gain, candidate, affected
            if best:
                modified |= best[2]
                self._subsume_within_limit(best[1], remaining_nodes)
        return len(graph.subsumed) > subsumed_count

    def _compute_gain(self, candidate: RewriteCandidate, use_counts: Counter[int]) -> tuple[float, set[int]]:
        """Return the cost that `candidate` saves, and the classes whose use count it changes."""
        graph = self.graph
        kept = {graph.find(candidate.operand_classes[index]) for index in candidate.plan.inputs}
        dropped_uses: Counter[int] = Counter()
        dead_nodes, saved = [candidate.nodes[0]], 0.0
        for node in dead_nodes:
            extraction_node = to_extraction_node(graph, node, self._cost_cache)
            saved += extraction_node.cost
            for child in extraction_node.children:
                dropped_uses[child] += 1
                if (
                    dropped_uses[child] == use_counts[child]
                    and child not in kept
                    and len(dead_nodes) < MAX_DEAD_OPS
                ):
                    dead_nodes.append(child)
        return saved - candidate.plan.cost, {
            n for n in (*dead_nodes, *dropped_uses, *kept) if graph.get_operands(n)
        }
