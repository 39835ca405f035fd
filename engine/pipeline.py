"""Optimizing a program: lower, saturate, extract, elaborate and restructure, repeated to a fixpoint."""

import math
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import FunctionLowering, LoweredFunction
from eggfold.engine.errors import RuleError
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.extraction.elaboration import Elaborator
from eggfold.engine.extraction.greedy import greedy
from eggfold.engine.extraction.problem import ExtractionResult, Extractor, build_extraction_problem
from eggfold.engine.extraction.scopes import find_sites
from eggfold.engine.ir.checkpoints import Checkpoint
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Block, Op
from eggfold.engine.ir.traits import Effect, Regions
from eggfold.engine.language.editor import Editor
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.limits import Limits, StopReason
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.saturation.rewrite_plans import Restriction, RewritePlanCache
from eggfold.engine.saturation.rewriter import RunStatistics
from eggfold.engine.saturation.runner import Saturation

BATCH_OPS = 10_000
"""Small functions share an e-graph of about this many ops, to amortize egglog's overhead and bound memory."""

LARGE_FUNCTION_OPS = 5000
"""A function with more ops gets its budget for expansive rules only once. Each new budget would improve it
slightly, so the number of rounds would grow with its size."""

MAX_IDLE_ROUNDS = 2
"""Rounds that may only break ties, with the same cost and op count, before a function gets no more."""

COST_TOLERANCE = 1e-12
"""The relative error of a total that is summed in another order."""


def collect_functions(root: Op, unread: Container[Op] = ()) -> list[Op]:
    """Return the ops whose contents are optimized together: functions, or a module that defines values.

    The ops in `unread` have bodies that the model omits.
    """
    functions, stack = [], [root]
    while stack:
        op = stack.pop()
        blocks = [block for region in op.regions for block in region.blocks]
        is_symbol_table = (
            len(blocks) == 1 and not blocks[0].arguments and all(map(is_symbol_table_member, blocks[0]))
        )
        if is_symbol_table and op.head.traits.regions is Regions.ISOLATED:
            stack += reversed(list(blocks[0]))
        elif (blocks or op in unread) and op.head.traits.regions is not Regions.FIXED:
            functions.append(op)
    return functions


def is_symbol_table_member(op: Op) -> bool:
    """Return whether `op` is a self-contained member of a symbol table, such as a function or a global."""
    is_self_contained = op.head.effect is Effect.UNKNOWN or op.head.traits.regions is Regions.ISOLATED
    return is_self_contained and not op.operands and not op.results


class _RoundResult(NamedTuple):
    cost: float
    op_count: int
    restructured_by: set[str]


def _list_recent_rules(history: list[_RoundResult]) -> set[str]:
    """Return the restructuring rules that are still editing. One that a rewrite undoes may skip a round."""
    return {name for result in history[-MAX_IDLE_ROUNDS:] for name in result.restructured_by}


@dataclass
class Pipeline:
    """One run over one program. Each of `phases` is a rule set, which is run to a fixpoint."""

    heads: HeadTable
    phases: Sequence[CompiledRuleSet]
    cost_cache: CostCache
    limits: Limits = field(default_factory=Limits)
    fast_math: bool = False
    extractor: Extractor = greedy
    observer: Observer | None = None
    statistics: RunStatistics = field(default_factory=RunStatistics)
    schedule: Callable[..., Saturation] = Saturation
    bounds_cost: bool = False
    """Whether no function may end at a higher cost than it began with, unless it has an illegal op."""

    def __post_init__(self) -> None:
        self.plan_cache = RewritePlanCache(self.cost_cache, self.fast_math)
        self._deadline = time.monotonic() + self.limits.timeout_seconds
        self._symbol_tables: dict[Block, dict[str, Op]] = {}
        self._function_count = 1
        self._size_limit_exceeded: set[Op] = set()  # functions that restructuring has grown past the op limit
        self._invalid: set[Op] = set()  # functions in which restructuring has invalidated an attribute
        self._restructured_by: dict[Op, set[str]] = {}  # the rules that edited each function in this round
        self._restricted_plan_caches = [
            RewritePlanCache(self.cost_cache, self.fast_math, restriction)
            for restriction in list(Restriction)[1:]
        ]
        for plan_cache in self._restricted_plan_caches:
            plan_cache.rule_errors, plan_cache.built_ops = (
                self.plan_cache.rule_errors,
                self.plan_cache.built_ops,
            )

    def optimize_functions(
        self,
        sizes: dict[Op, int],
        progress: Callable[[int, int], None] | None = None,
        function_count: int | None = None,
    ) -> None:
        """Optimize the functions in `sizes`, which maps each to its op count.

        If they are only part of a program, `function_count` is that of the whole, which shares a node budget.
        """
        self._function_count, total, done = function_count or len(sizes), sum(sizes.values()), 0
        if progress:
            progress(0, total)
        for batch in split_into_batches(sizes):
            self._optimize_batch(batch)
            done += sum(sizes[function] for function in batch)
            if progress:
                progress(done, total)

    def _optimize_batch(self, batch: list[Op]) -> None:
        """Optimize `batch`, checking only each function's final cost: later rounds may offset an increase.

        A function that fails the check is restored and optimized again, with a check after each round.
        """
        rejected = self._try_unchecked(batch)
        for checkpoint in rejected:
            self._run_phases([checkpoint.function], self._run_checked_round)
        # This is what a second run would try first.
        self._try_unchecked([checkpoint.function for checkpoint in rejected if not checkpoint.is_current])

    def _try_unchecked(self, batch: list[Op]) -> list[Checkpoint]:
        """Optimize the functions in `batch`, and return the checkpoints of those that had to be restored."""
        saved = [self._save_checkpoint(function) for function in batch]
        self._run_phases(batch, self._run_round)
        return [
            checkpoint for checkpoint, max_cost in saved if not self._accept_or_restore(checkpoint, max_cost)
        ]

    def _save_checkpoint(self, function: Op) -> tuple[Checkpoint, float]:
        """Return a checkpoint of `function`, and the highest cost that it may have after later edits."""
        ops = function.walk()
        checkpoint = Checkpoint(ops)
        if self.observer:
            self.observer.on_checkpoint_saved(checkpoint)
        is_bounded = self.bounds_cost and not self.cost_cache.has_illegal_ops(ops)
        return checkpoint, self.cost_cache.compute_total_cost(ops) * (
            1 + COST_TOLERANCE
        ) if is_bounded else math.inf

    def _accept_or_restore(self, checkpoint: Checkpoint, max_cost: float) -> bool:
        """Return whether the function is valid and within `max_cost`. If not, restore `checkpoint`."""
        function = checkpoint.function
        if function not in self._invalid and (
            max_cost == math.inf or self.cost_cache.compute_total_cost(function.walk()) <= max_cost
        ):
            return True
        checkpoint.restore_function()
        self._invalid.discard(function)
        self._size_limit_exceeded.discard(function)
        if self.observer:
            self.observer.on_checkpoint_restored(checkpoint)
        return False

    def _run_phases(
        self, batch: list[Op], run_round: Callable[[list[Op], CompiledRuleSet], list[Op]]
    ) -> None:
        for earlier, rule_set in zip([None, *self.phases], self.phases, strict=False):
            names = {op.name for function in batch for op in function.walk()} if earlier else ()
            if not earlier or rule_set.has_new_applicable_rule(earlier, names):
                self._run_to_fixpoint(batch, rule_set, run_round)

    def _run_checked_round(self, batch: list[Op], rule_set: CompiledRuleSet) -> list[Op]:
        """Run a round on one function, retrying with fewer rewrites until it does not raise the cost."""
        (function,) = batch
        checkpoint, max_cost = self._save_checkpoint(function)
        for plan_cache in (self.plan_cache, *self._restricted_plan_caches):
            remaining = self._run_round(batch, rule_set, plan_cache, is_checked=True)
            if self._accept_or_restore(checkpoint, max_cost):
                return remaining
        return []

    def _run_to_fixpoint(
        self,
        batch: list[Op],
        rule_set: CompiledRuleSet,
        run_round: Callable[[list[Op], CompiledRuleSet], list[Op]],
    ) -> None:
        batch = [function for function in batch if function not in self._size_limit_exceeded]
        histories: dict[Op, list[_RoundResult]] = {function: [] for function in batch}
        for _ in range(self.limits.max_rounds):
            if not batch or "time limit" in self.statistics.stop_reasons:
                return
            self._restructured_by = {}
            batch = [
                function
                for function in run_round(batch, rule_set)
                if self._made_progress(function, histories[function])
            ]
        for function in batch:
            self._record_stop_reason("iteration limit", histories[function])

    def _made_progress(self, function: Op, history: list[_RoundResult]) -> bool:
        ops = function.walk()
        latest = _RoundResult(
            self.cost_cache.compute_total_cost(ops), len(ops), self._restructured_by.get(function, set())
        )
        history.append(latest)
        if latest.op_count > self.limits.get_op_limit(history[0].op_count):
            self._record_stop_reason("node limit", history)
            self._size_limit_exceeded.add(function)
            return False
        repeat_count = sum(
            (result.cost, result.op_count) == (latest.cost, latest.op_count) for result in history
        )
        return repeat_count <= MAX_IDLE_ROUNDS or bool(_list_recent_rules(history))

    def _record_stop_reason(self, limit: StopReason, history: list[_RoundResult]) -> None:
        self.statistics.stop_reasons.add(limit)
        self.statistics.unfinished |= _list_recent_rules(history)

    def lower_batch(
        self, batch: Sequence[Op], rule_set: CompiledRuleSet, plan_cache: RewritePlanCache | None = None
    ) -> tuple[Saturation, list[LoweredFunction]]:
        graph = EGraph(self.heads)
        saturation = self.schedule(
            graph,
            rule_set,
            plan_cache or self.plan_cache,
            self.limits,
            self._deadline,
            self.statistics,
            self.observer,
        )
        return saturation, [
            FunctionLowering(
                graph, saturation.rewriter.fold_constants, rule_set.is_matched, function
            ).lower_function()
            for function in batch
        ]

    def _run_round(
        self,
        batch: list[Op],
        rule_set: CompiledRuleSet,
        plan_cache: RewritePlanCache | None = None,
        is_checked: bool = False,
    ) -> list[Op]:
        """Run one round on `batch`, and return the functions that need another round."""
        saturation, lowered = self.lower_batch(batch, rule_set, plan_cache)
        sizes = [function.op_count for function in lowered]
        saturation.apply_eager_rules(sizes)
        saturation.saturate(sizes, self._function_count)
        saturation.release_database()
        expanded = sorted(saturation.expanded_functions)
        problem = build_extraction_problem(
            saturation.graph, self.cost_cache, expanded, saturation.limit_reached
        )
        problem.sites = find_sites(saturation.graph, [lowered[index] for index in expanded], problem.classes)
        choice = self.extractor(problem)
        self.statistics.rounds += 1
        self.statistics.nodes += len(saturation.graph)
        exhausted = {
            lowered[index].function for index in saturation.limit_reached if sizes[index] > LARGE_FUNCTION_OPS
        }
        remaining = self.apply_extraction(saturation, lowered, choice, is_checked)
        return [
            function for function in remaining if not (rule_set.expansive_rules and function in exhausted)
        ]

    def apply_extraction(
        self,
        saturation: Saturation,
        lowered: Sequence[LoweredFunction],
        choice: ExtractionResult,
        is_checked: bool = False,
    ) -> list[Op]:
        """Elaborate `choice` and restructure. Return the functions that need another round."""
        if self.observer:
            self.observer.on_extracted(saturation, lowered, choice)
        graph, remaining = saturation.graph, []
        restructuring_matches: dict[int, list[tuple[Rule, str]]] = {}
        for rule, node in sorted(
            saturation.rewriter.restructuring_matches, key=lambda pair: saturation.rule_set.priority[pair[0]]
        ):
            if node not in graph.subsumed:
                restructuring_matches.setdefault(graph.find(node), []).append((rule, graph.heads[node].name))
        elaboration = Elaborator(graph, choice, restructuring_matches)
        for index, lowered_function in enumerate(lowered):
            elaboration.elaborate_function(lowered_function)
            matches = [
                (op, rule)
                for op, class_id in elaboration.tracked_ops
                for rule, op_name in restructuring_matches[class_id]
                if op.name == op_name
            ]
            removed = remove_dead_code(lowered_function.function)
            restructure = self._restructure_checked if is_checked else self._apply_restructuring_rules
            rules = restructure(lowered_function.function, matches, saturation.rule_set) if matches else set()
            self._restructured_by[lowered_function.function] = rules
            # Eager rules reach a fixpoint, unless they were stopped or changed what lowering depends on.
            has_bodies = any(
                head.body and head.body.ops for head, _ in lowered_function.region_terms.values()
            )
            may_have_new_matches = has_bodies or index in saturation.expanded_functions
            has_changed = elaboration.changed or removed or (has_bodies and elaboration.reordered)
            lost_effects = elaboration.removed_effects or any(op.regions for op in removed)
            if (
                rules
                or lost_effects
                or (has_changed and (may_have_new_matches or saturation.needs_another_round))
            ):
                remaining.append(lowered_function.function)
        return remaining

    def _restructure_checked(
        self, function: Op, matches: list[tuple[Op, Rule]], rule_set: CompiledRuleSet
    ) -> set[str]:
        """Apply one rule at a time, and undo the edits of each that raises the cost."""
        accepted: set[str] = set()
        for rule in dict.fromkeys(rule for _, rule in matches):
            checkpoint, max_cost = self._save_checkpoint(function)
            if self._apply_restructuring_rules(
                function, [match for match in matches if match[1] is rule], rule_set
            ):
                (accepted if self._accept_or_restore(checkpoint, max_cost) else self.statistics.reverted).add(
                    rule.name
                )
        return accepted

    def _apply_restructuring_rules(
        self, function: Op, matches: list[tuple[Op, Rule]], rule_set: CompiledRuleSet
    ) -> set[str]:
        """Apply the restructuring rules in `matches`, and return the names of those that edit `function`."""
        names: set[str] = set()
        editor = Editor(function, self.heads, self._symbol_tables, self.cost_cache.is_illegal)
        for op, rule in dict.fromkeys(matches):
            if not editor.contains_op(op):
                continue
            if self.observer:
                self.observer.on_restructure_attempt(rule, op, function)
            edit_count, op_count = editor.edit_count, editor.op_count
            try:
                self.plan_cache.built_ops.update((rule.name, name) for name in editor.apply_rule(rule, op))
            except RuleError as error:
                if rule not in rule_set.warn_on_error or editor.edit_count != edit_count:
                    raise
                self.plan_cache.rule_errors.setdefault(rule.name, str(error))
            if editor.edit_count != edit_count:
                names.add(rule.name)
                self.statistics.firings[rule.name] += 1
                self.statistics.growth[rule.name] += max(editor.op_count - op_count, 0)
                if self.observer:
                    self.observer.on_restructured(rule, function)
        if editor.edit_count:
            remove_dead_code(function)
        if editor.has_invalid_attribute:
            self._invalid.add(function)
        return names


def split_into_batches[T](sizes: Mapping[T, int]) -> Iterator[list[T]]:
    """Group consecutive functions, given with their op counts, into batches of about `BATCH_OPS` ops."""
    batch: list[T] = []
    total = 0
    for function, size in sizes.items():
        if batch and total + size > BATCH_OPS:
            yield batch
            batch, total = [], 0
        batch.append(function)
        total += size
    if batch:
        yield batch
