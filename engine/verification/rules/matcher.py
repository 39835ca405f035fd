"""Enumeration of every firing of one rule in a small program, with no other rule applied, ignoring cost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import FunctionLowering
from eggfold.engine.egraph.queries import NodeSignature, Query
from eggfold.engine.extraction.costs import CostCache, OpCount
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import LEAF, Head
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.editor import Editor
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.rewrite_plans import RewritePlan, RewritePlanCache
from eggfold.engine.verification.rules.cases import (
    MlirBackend,
    VerificationCase,
    duplicate_function,
    find_corresponding_op,
)
from eggfold.engine.verification.rules.hints import collect_hints
from eggfold.engine.verification.rules.slices import FiringSlice


class RuleMatch(NamedTuple):
    query: Query
    heads: list[Head]
    operand_classes: list[int]
    root: int


class RuleMatcher:
    def __init__(self, rule: Rule, dialects: DeclaredDialects, backend: MlirBackend) -> None:
        self.rule, self.backend, self.hints = rule, backend, collect_hints(rule)
        self._compiled_rules = CompiledRuleSet([rule], dialects)
        self._costs = CostCache(OpCount())
        functions = [function.__code__ for function in (rule.function, rule.guard) if function]
        reads_fast_math = any("fast_math" in code.co_varnames[: code.co_argcount] for code in functions)
        self.fast_math_modes = (False, True) if reads_fast_math else (False,)

    def find_matches(self, graph: EGraph, roots: Sequence[int]) -> Iterator[RuleMatch]:
        """Yield the matches at `roots`, by walking down from each. Every e-class must have one e-node."""
        signatures = [NodeSignature.from_head(head) for head in graph.heads]
        present = dict.fromkeys(signature for signature in signatures if signature.name != LEAF)
        queries = self._compiled_rules.compile_queries(present, present)
        for root, query in ((root, query) for root in roots for query in queries):
            alternatives: list[tuple[list[Head], list[int]]] = [([], [])]
            for atom in query.atoms:
                candidates = [
                    (alternative, root if atom.operand_index is None else alternative[1][atom.operand_index])
                    for alternative in alternatives
                ]
                alternatives = [
                    ([*heads, graph.heads[node]], [*operand_classes, *args])
                    for (heads, operand_classes), node in candidates
                    if signatures[node] == atom.signature
                    for args in _list_operand_orders(graph, node)
                ]
            yield from (
                RuleMatch(query, *alternative, root)
                for alternative in alternatives
                if query.satisfies_constraints(alternative[1], graph.constant)
            )

    def _plan_rewrite(
        self, graph: EGraph, match: RuleMatch, fast_math: bool
    ) -> tuple[RewritePlan | None, list[int]]:
        operand_classes, graph.analysis_data = list(match.operand_classes), {}
        plan_cache = RewritePlanCache(self._costs, fast_math)
        return plan_cache.get_plan(
            graph, match.query, match.heads, operand_classes, match.root, ()
        ), operand_classes

    def extract_slices(self, graph: EGraph, match: RuleMatch) -> Iterator[FiringSlice]:
        """Yield the slice of the firing without `--fast-math`, and of the firing with it if that differs."""
        previous_plan = None
        for fast_math in self.fast_math_modes:
            plan, operand_classes = self._plan_rewrite(graph, match, fast_math)
            if plan and plan != previous_plan:
                yield FiringSlice(
                    graph,
                    match.query,
                    match.heads,
                    operand_classes,
                    match.root,
                    plan,
                    graph.inspected,
                    fast_math,
                )
            previous_plan = plan

    def generate_cases(self, function: Op) -> Iterator[VerificationCase]:
        graph = EGraph(self.backend.heads)
        lowered = FunctionLowering(
            graph, lambda head, args: None, self._compiled_rules.is_matched, function
        ).lower_function()
        matches = self.find_matches(graph, range(len(graph)))
        if self.rule.kind == "restructuring":
            roots = {match.root for match in matches if self._plan_rewrite(graph, match, False)[0]}
            cases = (
                self._build_restructuring_case(function, op)
                for op, node in lowered.schedule
                if op and node in roots
            )
        else:
            cases = (
                firing_slice.build_case(self.backend, lowered)
                for match in matches
                for firing_slice in self.extract_slices(graph, match)
            )
        return filter(None, cases)

    def _build_restructuring_case(self, function: Op, op: Op) -> VerificationCase | None:
        after = duplicate_function(function)
        editor = Editor(after, self.backend.heads, {}, lambda head: True)
        editor.apply_rule(self.rule, find_corresponding_op(op, function, after))
        if not editor.edit_count:
            return None
        remove_dead_code(after)
        return VerificationCase(function, after, changed_heads=(op.head,))


def _list_operand_orders(graph: EGraph, node: int) -> list[tuple[int, ...]]:
    args = graph.args[node]
    return (
        [args, args[::-1]]
        if graph.heads[node].is_commutative and len(set(args)) == len(args) == 2
        else [args]
    )
