"""Applying rules to an e-graph until nothing changes or a limit is reached.

`apply_eager_rules` runs the eager rules to a fixpoint, subsuming what they match. `saturate` then applies all
other rewrites non-destructively.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.database import Database, QueryMatch
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.saturation.budget import Budget
from eggfold.engine.saturation.forecast import would_flood
from eggfold.engine.saturation.limits import Limits
from eggfold.engine.saturation.rewrite_plans import RewritePlanCache
from eggfold.engine.saturation.rewriter import Firing, RewriteCandidate, Rewriter, RunStatistics


class SaturationListener(Protocol):
    """The callbacks that `Saturation` invokes. `Observer` implements and documents them."""

    def on_round_started(self, saturation: Saturation) -> None: ...

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None: ...

    def on_iteration_finished(self, saturation: Saturation) -> None: ...


class Saturation:
    make_budget: Callable[..., Budget] = Budget

    def __init__(
        self,
        graph: EGraph,
        rule_set: CompiledRuleSet,
        plan_cache: RewritePlanCache,
        limits: Limits,
        deadline: float,
        statistics: RunStatistics,
        observer: SaturationListener | None = None,
    ) -> None:
        self.graph = graph
        self.rule_set = rule_set
        self.statistics = statistics
        self.expanded_functions: set[int] = set()  # indices of the functions in which extraction has a choice
        self.limit_reached: set[int] = set()  # indices of the functions whose saturation stopped at a limit
        self.needs_another_round = False  # whether lowering again could give the eager rules more matches
        self._limits = limits
        self._deadline = deadline
        self._observer = observer
        self._database = Database(graph, rule_set)
        on_firing = partial(observer.on_rule_fired, self) if observer else None
        self.rewriter = Rewriter(graph, rule_set, plan_cache, self._database, statistics, on_firing)
        self._has_applied_eager_rules = False
        self._seen_matches: set[QueryMatch] = set()
        self._deferred_matches: list[
            QueryMatch
        ] = []  # deferred until `saturate`, or until a match limit increases
        if observer:
            observer.on_round_started(self)

    def apply_eager_rules(self, sizes: Sequence[int]) -> None:
        graph, rewriter = self.graph, self.rewriter
        self._has_applied_eager_rules = True
        remaining_nodes = [self._limits.get_eager_node_limit(size) for size in sizes]
        for _ in range(self._limits.max_iterations):
            if not self._has_work() or self._check_timeout():
                break
            best: RewriteCandidate | None = None
            for original_match in self._search_matches(eager_only=True):
                root = original_match[1][0] >> 1
                if best and best.nodes[0] != root:
                    self._subsume_within_limit(best, remaining_nodes)
                    best = None
                is_stale = len(original_match[1]) > 1 and not graph.subsumed.isdisjoint(
                    [r >> 1 for r in original_match[1][1:]]
                )
                for match in rewriter.canonicalize_match(original_match) if is_stale else (original_match,):
                    candidate = rewriter.evaluate_match(match)
                    if candidate and candidate.plan.is_eager:
                        best = rewriter.choose_candidate(best, candidate) if best else candidate
                    elif candidate:
                        self._deferred_matches.append(match)
            if best:
                self._subsume_within_limit(best, remaining_nodes)
            self.needs_another_round |= graph.use_lists is not None
            graph.analysis_data, graph.use_lists = {}, None
            self._end_iteration()
        if self._has_work():
            self.needs_another_round = True
            rewriter.restore_congruence()

    def _subsume_within_limit(self, candidate: RewriteCandidate, remaining_nodes: list[int]) -> None:
        graph = self.graph
        function_index, node_count = (
            graph.function_index[graph.origin_node[candidate.nodes[0]]],
            len(graph.heads),
        )
        if remaining_nodes[function_index] > 0:
            self.rewriter.apply_subsuming_rewrite(candidate)
            remaining_nodes[function_index] -= len(graph.heads) - node_count
        else:
            self.statistics.stop_reasons.add("node limit")

    def saturate(self, sizes: Sequence[int], function_count: int) -> None:
        graph, rewriter = self.graph, self.rewriter
        matches = [m for m in self._deferred_matches if m[1][0] >> 1 not in graph.subsumed]
        matches += self._search_matches(eager_only=False)
        if not matches:
            return
        live = rewriter.topological_order = graph.sort_live_classes()
        matches = [match for match in dict.fromkeys(matches) if graph.find(match[1][0] >> 1) in live]
        budget = self.make_budget(graph, self.rule_set, self._limits, sizes, function_count, matches)
        for iteration in range(self._limits.max_iterations):
            admitted, self._deferred_matches = budget.admit(matches, iteration), []
            for count, (match, is_due) in enumerate(admitted):
                if not is_due:
                    self._deferred_matches.append(match)
                elif count % 1024 == 0 and self._check_timeout():
                    break
                elif candidate := rewriter.evaluate_match(match):
                    if rewriter.apply_rewrite(candidate):
                        self.expanded_functions.add(
                            graph.function_index[graph.origin_node[candidate.nodes[0]]]
                        )
                    if candidate.plan.is_eager and self._has_applied_eager_rules:
                        # Otherwise `x = (x + 1) - 1` would generate an unbounded sequence of constants.
                        rewriter.exclude_from_matching(candidate.nodes[0])
            self._end_iteration()
            if self._check_timeout() or budget.is_spent:
                break
            matches = self._deferred_matches + self._search_next_iteration(budget)
            if not matches:
                break
        else:
            self.statistics.stop_reasons.add("iteration limit")
            self.limit_reached |= self.expanded_functions
        if budget.cut_short:
            self.statistics.stop_reasons.add("node limit")
        self.limit_reached |= budget.cut_short
        if self._database.has_pending_changes:
            rewriter.restore_congruence()

    def _search_next_iteration(self, budget: Budget) -> list[QueryMatch]:
        if not self._has_work():
            return []
        if self._database.has_pending_changes:
            self.rewriter.restore_congruence()
        budget.refund(self.graph.rebuild_hashcons())
        for node in budget.surplus():
            self.rewriter.exclude_from_matching(node)
        return self._search_matches(eager_only=False)

    def release_database(self) -> None:
        """Release the egglog instance. The graph can still be read, but not searched."""
        self._database.release_instance()

    def _has_work(self) -> bool:
        return self._database.has_pending_changes or bool(self.rewriter.retry_worklist)

    def _check_timeout(self) -> bool:
        if time.monotonic() > self._deadline:
            self.statistics.stop_reasons.add("time limit")
        return "time limit" in self.statistics.stop_reasons

    def _end_iteration(self) -> None:
        self.statistics.iterations += 1
        if self._observer:
            self._observer.on_iteration_finished(self)

    def _search_matches(self, eager_only: bool) -> list[QueryMatch]:
        """Return the new matches and those to retry, sorted by root node and then by rule priority."""
        if self._database.has_pending_changes:
            self.rewriter.restore_congruence()
        if would_flood(self.graph, self.rule_set):
            self.statistics.stop_reasons.add("node limit")
            self.limit_reached |= self.expanded_functions
            return []
        seen, priority = self._seen_matches, self.rule_set.priority
        matches = [match for match in self._database.search_matches(eager_only) if match not in seen]
        seen.update(matches)
        matches += dict.fromkeys(self.rewriter.retry_worklist)
        self.rewriter.retry_worklist = []
        matches.sort(
            key=lambda match: (match[1][0] >> 1, priority[match[0].rule], match[1], match[0].sort_key)
        )
        return matches
