"""Tracing one rule through a run, and keeping the match that came closest to affecting the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol, get_args

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import LoweredFunction
from eggfold.engine.egraph.matcher import bind_variables
from eggfold.engine.explanation.guard_trace import ReturnTracer, call_traced
from eggfold.engine.explanation.partial_matches import PartialMatch, PartialMatcher
from eggfold.engine.extraction.problem import ExtractionResult, Node, Problem, build_extraction_problem
from eggfold.engine.ir.heads import OPAQUE
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.plans import InexpressibleTermError
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.saturation.rewrite_plans import RewritePlanCache
from eggfold.engine.saturation.rewriter import Firing
from eggfold.engine.saturation.runner import Saturation

Cause = Literal[
    "absent",
    "folded",
    "pattern",
    "unused",
    "guard",
    "function",
    "unchanged",
    "displaced",
    "limit",
    "cost",
    "fired",
]
"""In increasing order of progress towards affecting the result."""


@dataclass(frozen=True)
class MatchFailure:
    cause: Cause
    reason: str
    score: float = 0
    ops: Sequence[str] = ()
    location: str | None = None
    costs: tuple[float, float] | None = None  # with the rule, and with the chosen alternative

    @property
    def progress(self) -> tuple[int, float]:
        return get_args(Cause).index(self.cause), self.score


class NodePrinter(Protocol):
    """Prints the e-nodes of one round as the user wrote them."""

    def format_name(self, node: int) -> str: ...

    def format_nodes(self, nodes: Sequence[int]) -> tuple[list[str], str | None]: ...


class RuleTracer(Observer):
    plan_cache: RewritePlanCache
    """The plan cache of the observed pipeline."""

    def __init__(
        self,
        rule: Rule,
        create_printer: Callable[[EGraph, Sequence[LoweredFunction]], NodePrinter],
        print_op: Callable[[Op, Op], tuple[list[str], str | None]],
    ) -> None:
        self.closest_match = MatchFailure(
            "absent", f"the program has no {rule.pattern.ops} that can be rewritten"
        )
        self._rule = rule
        self._create_printer = create_printer
        self._print_op = print_op
        self._firings: list[tuple[Firing, range]] = []  # each with the nodes that it created
        self._derived_nodes: set[int] = (
            set()
        )  # nodes that the rule created, or that other rules created from those
        self._derived_rewrites: list[
            tuple[int, int]
        ] = []  # the (old, new) nodes of other rules' rewrites of those
        self._subsumed: dict[int, Firing] = {}
        self._pending_attempt: tuple[ReturnTracer, list[str], str | None] | None = None

    def _is_closer(self, failure: MatchFailure) -> bool:
        return failure.progress > self.closest_match.progress

    def _record_outcome(
        self, failure: MatchFailure, printer: NodePrinter | None = None, nodes: Sequence[int] = ()
    ) -> None:
        if self._is_closer(failure):
            ops, location = printer.format_nodes(nodes) if printer else (failure.ops, failure.location)
            self.closest_match = replace(failure, ops=ops, location=location)

    def on_round_started(self, saturation: Saturation) -> None:
        self._firings, self._derived_nodes, self._derived_rewrites, self._subsumed = [], set(), [], {}

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None:
        rule, head = firing.query.rule, firing.heads[0]
        new_nodes = range(firing.first_new_node, len(saturation.graph))
        if rule is self._rule:
            self._firings.append((firing, new_nodes))
            self._derived_nodes.update(new_nodes)
        elif not self._derived_nodes.isdisjoint(firing.nodes):
            self._derived_nodes.update(new_nodes)
            self._derived_rewrites += firing.pairs
        elif firing.is_subsuming and firing.nodes:
            self._subsumed[firing.nodes[0]] = firing
        elif firing.is_subsuming and self._rule.pattern.ops.matches_op(head.name, head.traits):
            reason = f"rule {rule.name} folded {head.name} on constants before any other rule was tried"
            self._record_outcome(MatchFailure("folded", reason))

    def on_restructure_attempt(self, rule: Rule, op: Op, function: Op) -> None:
        self.finish_attempt()
        if rule is self._rule and rule.function and self.closest_match.cause != "fired":
            ops, location = self._print_op(op, function)
            self._pending_attempt = ReturnTracer(rule.function), ops, location

    def on_restructured(self, rule: Rule, function: Op) -> None:
        if rule is self._rule and self._pending_attempt:
            self._record_outcome(
                MatchFailure("fired", "it edited the program", 0, *self._pending_attempt[1:])
            )

    def finish_attempt(self) -> None:
        """Record the outcome of the last restructuring attempt, and stop tracing it."""
        if self._pending_attempt:
            (return_tracer, ops, location), self._pending_attempt = self._pending_attempt, None
            return_tracer.stop_tracing()
            self._record_outcome(
                MatchFailure(
                    "function", f"the function made no edit, and ended at {return_tracer}", 0, ops, location
                )
            )

    def on_extracted(
        self, saturation: Saturation, lowered_functions: Sequence[LoweredFunction], choice: ExtractionResult
    ) -> None:
        if self.closest_match.cause == "fired":
            return
        graph, printer = saturation.graph, self._create_printer(saturation.graph, lowered_functions)
        problems: dict[int, Problem] = {}
        for firing, new_nodes in self._firings:
            if firing.is_subsuming:
                self._record_outcome(
                    MatchFailure("fired", "it replaced the match at once"), printer, firing.nodes
                )
                return
            function_index = graph.function_index[graph.origin_node[firing.nodes[0]]]
            if function_index not in problems:
                problems[function_index] = build_extraction_problem(
                    graph, self.plan_cache.cost_cache, [function_index]
                )
            outcome = _compare_costs(graph, problems[function_index], choice, firing, new_nodes)
            self._record_outcome(outcome, printer, firing.nodes)
            if outcome.cause == "fired":
                return
        if self._firings:
            if any(self._uses_derived_node(graph, problem, choice) for problem in problems.values()):
                reason = "other rules rewrote its replacement, and extraction chose their result"
                self._record_outcome(MatchFailure("fired", reason), printer, self._firings[0][0].nodes)
            return
        matcher, live, ops = (
            PartialMatcher(graph, self._rule, printer.format_name),
            graph.sort_live_classes(),
            self._rule.pattern.ops,
        )
        for node, head in enumerate(graph.heads[:]):
            for match in matcher.find_matches(node) if ops.matches_op(head.name, head.traits) else ():
                if failure := self._diagnose_match(saturation, match, graph.find(node) in live):
                    self._record_outcome(failure, printer, match.nodes)

    def _uses_derived_node(self, graph: EGraph, problem: Problem, choice: ExtractionResult) -> bool:
        chosen = _complete_choice(problem, choice)
        used = {class_id: chosen[class_id].id for class_id in problem.needed(chosen)}
        changed = {class_id: node for class_id, node in used.items() if node != class_id}
        is_reached = (
            changed.get(graph.find(old)) in (new, ~graph.find(new)) for old, new in self._derived_rewrites
        )
        return any(is_reached) or not self._derived_nodes.isdisjoint(changed.values())

    def _diagnose_match(
        self, saturation: Saturation, match: PartialMatch, is_live: bool
    ) -> MatchFailure | None:
        graph, rule = saturation.graph, self._rule
        if match.failure_reason:
            return MatchFailure("pattern", match.failure_reason, match.score)
        subsuming_firing = next(
            (self._subsumed[node] for node in match.nodes if node in self._subsumed), None
        )
        if rule.kind == "restructuring":
            return (
                MatchFailure("unused", f"rule {subsuming_firing.query.rule.name} replaced it first")
                if subsuming_firing
                else None
            )
        heads = [graph.heads[node] for node in match.nodes]
        plan = self.plan_cache.get_plan(graph, match.query, heads, list(match.slots), match.nodes[0], [rule])
        if plan is None:
            return self._diagnose_rejection(graph, match)
        if subsuming_firing:
            reason = (
                f"rule {subsuming_firing.query.rule.name} replaced {subsuming_firing.heads[0].name} first"
            )
            if subsuming_firing.nodes[0] != match.nodes[0]:
                return MatchFailure("displaced", f"{reason}, which is inside the match")
            costs = plan.cost, subsuming_firing.plan.cost
            reason += f", by a term that costs {costs[1]:g}; this rule's costs {costs[0]:g}"
            return MatchFailure("displaced", reason, 1, costs=costs)
        if rule not in saturation.rule_set.priority:
            return None
        if stops := sorted(saturation.statistics.stop_reasons):
            return MatchFailure("limit", f"the run reached its {stops[0]} before it applied this match")
        if not is_live:
            return MatchFailure("unused", "nothing uses the result; --keep-unused would count it as live")
        return MatchFailure("unchanged", "the replacement is already in the e-class of the match")

    def _diagnose_rejection(self, graph: EGraph, match: PartialMatch) -> MatchFailure:
        rule, heads = self._rule, [graph.heads[node] for node in match.nodes]
        if rule.name in self.plan_cache.rule_errors:
            return MatchFailure("function", self.plan_cache.rule_errors.pop(rule.name))
        bindings = bind_variables(graph, match.query, heads, match.slots, match.nodes[0]) or {}
        bindings["fast_math"] = self.plan_cache.fast_math
        if rule.guard:
            passes, return_tracer = call_traced(rule, rule.guard, bindings)
            if not passes:
                return MatchFailure("guard", f"the guard gave {passes!r} at {return_tracer}")
        replacement = rule.replacement
        if rule.function:
            replacement, return_tracer = call_traced(rule, rule.function, bindings)
            if replacement is None:
                return MatchFailure("function", f"the function gave None at {return_tracer}")
        reason = "the op has successors, or a region that is not pure; use @restructure"
        try:
            if replacement is not None and heads[0].body is not OPAQUE:
                self.plan_cache.plan_replacement(graph, match.query, heads, bindings, replacement)
        except InexpressibleTermError as error:
            reason = str(error)
        return MatchFailure("function", f"the replacement cannot be built: {reason}", 1)


def _complete_choice(problem: Problem, choice: ExtractionResult) -> dict[int, Node]:
    return {class_id: choice.get(class_id, nodes[0]) for class_id, nodes in problem.classes.items()}


def _compare_costs(
    graph: EGraph, problem: Problem, choice: ExtractionResult, firing: Firing, new_nodes: range
) -> MatchFailure:
    """Compare the cost of `choice` with that of the same choice, changed to use `firing`."""
    chosen = _complete_choice(problem, choice)
    needed, forced = problem.needed(chosen), dict(chosen)
    for node in new_nodes:
        if replacement := _find_extraction_node(graph, problem, node):
            forced[graph.find(node)] = replacement
    is_used, winner_name = False, None
    for old, new in firing.pairs:
        class_id = graph.find(old)
        if class_id not in problem.classes:
            continue
        edge = (node for node in problem.classes[class_id] if node.id == ~graph.find(new))
        replacement = (
            _find_extraction_node(graph, problem, new) if graph.find(new) == class_id else next(edge, None)
        )
        # A replacement that is an existing value has no new e-node: any but the matched one counts as a use.
        is_value = graph.find(new) == class_id and not firing.plan.replaces_root
        forced[class_id], winner = replacement or chosen[class_id], chosen[class_id]
        if class_id in needed:
            is_used |= (
                winner.id != old if is_value else replacement is not None and winner.id == replacement.id
            )
            winner_name = graph.heads[~winner.id if winner.is_refinement else winner.id].name
    if is_used:
        return MatchFailure("fired", "extraction chose its replacement")
    if winner_name is None:
        return MatchFailure("cost", "it applied, but the result does not use the value that it rewrote", -1)
    forced_cost, chosen_cost = problem.cost(forced), problem.cost(chosen)
    reason = (
        f"with its replacement the function costs {forced_cost:g}, "
        f"and with {winner_name} in that place {chosen_cost:g}"
    )
    if forced_cost == chosen_cost:
        reason += "; a tie goes to the canonical form, unless the rule has eager=True"
    elif forced_cost < chosen_cost:
        reason += "; the extractor missed the cheaper choice, or the two terms depend on each other"
    return MatchFailure("cost", reason, 0, costs=(forced_cost, chosen_cost))


def _find_extraction_node(graph: EGraph, problem: Problem, node: int) -> Node | None:
    """Return the entry for `node` in `problem`, which may be a congruent duplicate, or None."""
    children = sorted(map(graph.find, graph.get_operands(node)))
    candidates = [entry for entry in problem.classes.get(graph.find(node), ()) if not entry.is_refinement]
    duplicates = (
        f for f in candidates if graph.heads[f.id] is graph.heads[node] and sorted(f.children) == children
    )
    return next((candidate for candidate in candidates if candidate.id == node), None) or next(
        duplicates, None
    )
