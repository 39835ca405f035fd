"""Applying one match to the e-graph.

There are two modes. `apply_subsuming_rewrite` subsumes the matched node. It is used while each class has one
live node, and is then sound for refinements too, because no class has another node that could become stale.
`apply_rewrite` subsumes nothing: an exact equality merges two classes, and any other rewrite adds a directed
edge that extraction may follow. So all nodes of a class always agree in poison and definedness.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.database import Database, QueryMatch
from eggfold.engine.egraph.graph import ConstantConflictError, EGraph
from eggfold.engine.egraph.queries import NodeSignature, Query
from eggfold.engine.errors import RuleError
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import Head
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.limits import StopReason
from eggfold.engine.saturation.rewrite_plans import RESTRUCTURE_PLAN, RewritePlan, RewritePlanCache

MAX_DEPENDENCIES = 64
"""A failed match is retried when an operand class changes, or one of the first so many that it inspected."""


@dataclass(frozen=True)
class Firing:
    query: Query
    heads: Sequence[Head]  # one for each atom
    nodes: Sequence[int]  # likewise; empty if the op was folded before it became a node
    operand_classes: Sequence[int]
    plan: RewritePlan
    pairs: Sequence[tuple[int, int]]  # each node that was rewritten, and its replacement
    first_new_node: int  # this firing added the nodes from this id on
    is_subsuming: bool  # the left side is subsumed, and not only merged with the right


@dataclass
class RunStatistics:
    firings: Counter[str] = field(default_factory=Counter)
    growth: Counter[str] = field(default_factory=Counter)  # new nodes by rule
    iterations: int = 0
    rounds: int = 0
    nodes: int = 0
    stop_reasons: set[StopReason] = field(default_factory=set)
    unfinished: set[str] = field(default_factory=set)  # restructuring rules that were editing at a limit
    reverted: set[str] = field(default_factory=set)  # restructuring rules whose edits were undone

    def merge_from(self, other: RunStatistics) -> None:
        self.firings += other.firings
        self.growth += other.growth
        self.iterations += other.iterations
        self.rounds += other.rounds
        self.nodes += other.nodes
        self.stop_reasons |= other.stop_reasons
        self.unfinished |= other.unfinished
        self.reverted |= other.reverted


class RewriteCandidate(NamedTuple):
    query: Query
    heads: list[Head]
    nodes: list[int]
    operand_classes: list[int]
    plan: RewritePlan


class Rewriter:
    def __init__(
        self,
        graph: EGraph,
        rule_set: CompiledRuleSet,
        plan_cache: RewritePlanCache,
        database: Database,
        statistics: RunStatistics,
        on_firing: Callable[[Firing], None] | None,
    ) -> None:
        self.restructuring_matches: dict[
            tuple[Rule, int], None
        ] = {}  # each restructuring rule and matched root node
        self.retry_worklist: list[QueryMatch] = []
        self.topological_order: dict[int, int] | None = (
            None  # topological order of live classes; None until `saturate`
        )
        self._graph = graph
        self._rule_set = rule_set
        self._plan_cache = plan_cache
        self._database = database
        self._statistics = statistics
        self._on_firing = on_firing
        self._failed_matches: dict[
            int, list[QueryMatch]
        ] = {}  # by the classes whose change could make them succeed
        self._is_inexact = False  # whether the replacement being built is a refinement despite an exact plan
        self._excluded_nodes: set[int] = set()
        self._refined: set[int] = set()
        self._unions: list[tuple[Rule, int]] = []
        self._fold_queries: dict[Head, list[Query]] = {}

    def evaluate_match(self, match: QueryMatch) -> RewriteCandidate | None:
        """Return the candidate rewrite for `match`, or None if a node is not live or the rule fails to match.

        A match of a restructuring rule is recorded in `restructuring_matches` instead.
        """
        graph, (query, rows) = self._graph, match
        nodes = [row >> 1 for row in rows]
        if not (graph.subsumed.isdisjoint(nodes) and self._excluded_nodes.isdisjoint(nodes)):
            return None
        heads, operand_classes = [graph.heads[node] for node in nodes], self._get_operand_classes(rows)
        plan = self._plan_cache.get_plan(
            graph, query, heads, operand_classes, nodes[0], self._rule_set.warn_on_error
        )
        if plan is RESTRUCTURE_PLAN:
            self.restructuring_matches[query.rule, nodes[0]] = None
        elif plan:
            return RewriteCandidate(query, heads, nodes, operand_classes, plan)
        else:
            for dependency in {*operand_classes, *graph.inspected[:MAX_DEPENDENCIES]}:
                if not graph.constant[dependency]:
                    self._failed_matches.setdefault(dependency, []).append(match)
        return None

    def _get_operand_classes(self, rows: Sequence[int]) -> list[int]:
        args, parent, find = self._graph.args, self._graph.parent, self._graph.find
        return [
            arg if parent[arg] == arg else find(arg)
            for row in rows
            for arg in (args[row >> 1][::-1] if row & 1 else args[row >> 1])
        ]

    def canonicalize_match(self, match: QueryMatch) -> Iterator[QueryMatch]:
        """Yield `match` with its inner nodes replaced by representatives, so a chain folds in one pass."""
        graph, (query, rows) = self._graph, match
        alternatives = [rows[:1]]
        for atom in query.atoms[1:]:
            assert atom.operand_index is not None
            representatives = [
                (alternative, self._get_operand_classes(alternative)[atom.operand_index])
                for alternative in alternatives
            ]
            alternatives = [
                (*alternative, 2 * node + swapped)
                for alternative, node in representatives
                if NodeSignature.from_head(graph.heads[node]) == atom.signature
                for swapped in range(1 + (graph.heads[node].is_commutative and atom.signature.width == 2))
            ]
        return (
            (query, alternative)
            for alternative in alternatives
            if query.satisfies_constraints(self._get_operand_classes(alternative), graph.constant)
        )

    def choose_candidate(self, first: RewriteCandidate, second: RewriteCandidate) -> RewriteCandidate:
        """Choose between two eager rewrites of one node.

        Prefer the cheaper, then a constant in the matched op's dialect, then `first`.
        """
        rules = [first.query.rule, second.query.rule]
        if rules[0].kind == rules[1].kind == "equality":
            values = [self._get_constant_result(first), self._get_constant_result(second)]
            if all(values) and values[0] != values[1]:
                raise _make_unsoundness_error(rules, values)
        if first.plan.cost == second.plan.cost and first.plan.ops and second.plan.ops:
            first_head, second_head = first.plan.ops[-1].head, second.plan.ops[-1].head
            is_same_constant = first_head.constant is not None and first_head.constant == second_head.constant
            if is_same_constant and first_head.dialect != second_head.dialect == first.heads[0].dialect:
                return second
        return second if second.plan.cost < first.plan.cost else first

    def _get_constant_result(self, candidate: RewriteCandidate) -> Constant | None:
        plan, constant = candidate.plan, self._graph.constant
        if len(plan.outputs) != 1 or len(plan.ops) + len(plan.inputs) != 1:
            return None
        head = plan.ops[0].head if plan.ops else constant[candidate.operand_classes[plan.inputs[0]]]
        return head.constant if head and head.constant and not head.constant.is_poison else None

    def fold_constants(
        self, head: Head, args: tuple[int, ...], origin_node: int | None = None
    ) -> list[int] | None:
        """Return the results of an op on constants, if a rule folds it. A chain of folds needs no search."""
        graph = self._graph
        for arg in args:
            if not graph.constant[arg]:
                return None
        if head not in self._fold_queries:
            self._fold_queries[head] = self._rule_set.get_constant_queries(head)
        for query in self._fold_queries[head]:
            operand_classes, first_new = list(args), len(graph)
            if not query.satisfies_constraints(operand_classes, graph.constant):
                continue
            plan = self._plan_cache.get_plan(
                graph, query, [head], operand_classes, args[0], self._rule_set.warn_on_error
            )
            if plan and plan.is_eager and all(term_op.head.constant for term_op in plan.ops):
                values = [operand_classes[index] for index in plan.inputs]
                values += [graph.find(graph.add_node(term_op.head, (), origin_node)) for term_op in plan.ops]
                outputs = [values[output] for output in plan.outputs]
                self._is_inexact |= head.has_flags
                self._statistics.firings[query.rule.name] += 1
                if self._on_firing:
                    pairs = [(output, output) for output in outputs]
                    self._on_firing(Firing(query, [head], (), operand_classes, plan, pairs, first_new, True))
                return outputs
        return None

    def _build_replacement(self, candidate: RewriteCandidate, is_subsuming: bool) -> list[tuple[int, int]]:
        """Add the replacement's nodes, and return each rewritten node paired with its replacement."""
        query, _, (root, *_), operand_classes, plan = candidate
        graph, refined = self._graph, self._refined
        find, origin_node, first_new = graph.find, graph.origin_node[root], len(graph.heads)
        values = [find(operand_classes[index]) for index in plan.inputs]
        self._is_inexact, last_node = False, None
        for head, refs in plan.ops:
            args = tuple([values[ref] for ref in refs])
            if head.is_stateful:
                args += (find(graph.args[root][-1]),)
            elif (
                args and graph.constant[args[0]] and (folded := self.fold_constants(head, args, origin_node))
            ):
                values += folded
                last_node = None
                continue
            last_node = graph.add_node(head, args, origin_node)
            if last_node in refined:
                self._is_inexact = True
            if len(head.result_types) == 1:
                values.append(find(last_node))
            else:
                values += [find(result) for result in graph.results.get(last_node, ())]
        if plan.replaces_root and last_node is not None and last_node not in refined:
            pairs = [(root, last_node)]
        elif plan.outputs:
            outputs = [values[output] for output in plan.outputs]
            pairs = list(zip(graph.results.get(root, [root]), outputs, strict=True))
        else:
            # The token of an erased write is replaced by its input token.
            pairs = [(root, graph.args[root][-1] if last_node is None else last_node)]
        for old, new in pairs[:]:
            if is_subsuming and find(old) in values:
                return []
            if find(old) == find(new):
                pairs.remove((old, new))
        if pairs:
            self._statistics.firings[query.rule.name] += 1
            self._statistics.growth[query.rule.name] += len(graph.heads) - first_new
            if self._on_firing:
                self._on_firing(Firing(*candidate, pairs, first_new, is_subsuming))
        return pairs

    def apply_subsuming_rewrite(self, candidate: RewriteCandidate) -> None:
        graph, root = self._graph, candidate.nodes[0]
        pairs = self._build_replacement(candidate, is_subsuming=True)
        for old, new in pairs:
            if old not in graph.subsumed:
                self._subsume_node(old, is_refined=self._is_inexact or not candidate.plan.is_exact)
                self._database.union_nodes(old, new)
                self._unions.append((candidate.query.rule, old))
                self._merge_classes(graph.find(old), graph.find(new))
        if pairs and root not in graph.subsumed:
            self._subsume_node(root, is_refined=True)

    def _subsume_node(self, node: int, is_refined: bool) -> None:
        self._graph.subsumed.add(node)
        self._database.subsume_node(node)
        if is_refined:
            self._refined.add(node)

    def apply_rewrite(self, candidate: RewriteCandidate) -> bool:
        """Apply `candidate` without subsuming the matched node, and return whether the graph changed."""
        graph, plan = self._graph, candidate.plan
        pairs = self._build_replacement(candidate, is_subsuming=False)
        for old, new in pairs:
            # Functions share constant nodes, so a union of two would change the dialect of every use.
            are_constants = self._are_equal_constants(old, new)
            if plan.is_exact and not self._is_inexact and not are_constants:
                self._unions.append((candidate.query.rule, old))
                self._database.union_nodes(old, new)
                self._merge_in_order(graph.find(old), graph.find(new))
            else:
                constant = graph.constant[graph.find(new)]
                is_other_dialect = constant is not None and constant.dialect != candidate.heads[0].dialect
                requires_lower_cost = plan.loses_flags or are_constants or is_other_dialect
                graph.refinements[old, new] = graph.refinements.get((old, new), True) and requires_lower_cost
        return bool(pairs)

    def _are_equal_constants(self, first: int, second: int) -> bool:
        """Return whether the classes of `first` and `second` are different ops for one constant."""
        first_head, second_head = (self._graph.constant[self._graph.find(node)] for node in (first, second))
        return bool(
            first_head
            and second_head
            and first_head is not second_head
            and first_head.constant == second_head.constant
        )

    def exclude_from_matching(self, node: int) -> None:
        """Exclude `node` from further matches. It can still be extracted."""
        if node not in self._excluded_nodes:
            self._excluded_nodes.add(node)
            self._database.subsume_node(node)

    def restore_congruence(self) -> None:
        """Restore congruence in egglog, and apply the resulting unions to the graph."""
        graph = self._graph
        for first, second in sorted(self._database.restore_congruence()):
            first, second = graph.find(first), graph.find(second)
            if first == second:
                continue
            if self.topological_order is None:
                # The two representatives are congruent, and egglog keeps the row of the older one.
                graph.subsumed.add(max(first, second))
                self._merge_classes(max(first, second), min(first, second))
            else:
                self._merge_in_order(first, second)

    def _merge_in_order(self, first: int, second: int) -> None:
        """Merge two classes. A constant or else the earlier one stays representative, so no cycle forms."""
        rank, constant = self.topological_order, self._graph.constant
        assert rank is not None
        if first != second and not (constant[first] and self._are_equal_constants(first, second)):
            first_key = not constant[first], rank.get(first, len(rank) + first)
            second_key = not constant[second], rank.get(second, len(rank) + second)
            self._merge_classes(*((first, second) if first_key > second_key else (second, first)))

    def _merge_classes(self, source: int, target: int) -> None:
        graph = self._graph
        try:
            graph.merge_classes(source, target)
        except ConstantConflictError:
            rules = [rule for rule, node in self._unions if graph.find(node) in (source, target)]
            values = [graph.heads[source].constant, graph.heads[target].constant]
            raise _make_unsoundness_error(rules or [rule for rule, _ in self._unions], values) from None
        if graph.constant[target] and self.topological_order is not None:
            # A constant needs no other e-node, and these would produce an unbounded number of matches.
            for node in graph.members.pop(target, ()):
                self._database.subsume_node(node)
                graph.subsumed.add(node)
        if source in self._failed_matches:
            self.retry_worklist += self._failed_matches.pop(source)


def _make_unsoundness_error(rules: Sequence[Rule], values: Sequence[Constant | None]) -> RuleError:
    first, second = (value and (value.bits if value.signed is None else value.signed) for value in values)
    rule_list = ", ".join(f"{rule.name} ({rule.file}:{rule.line})" for rule in dict.fromkeys(rules))
    cause = f"the constants {first} and {second} became equal, so one of these rules is unsound: {rule_list}"
    return rules[-1].make_error(cause)
