"""Matching a pattern at one e-node without egglog, to find where it fails. Subsumed e-nodes are included."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.matcher import bind_variables
from eggfold.engine.egraph.queries import (
    MAX_COLUMNS,
    MatchGoal,
    NodeSignature,
    Query,
    extend_with_call,
    extend_with_leaf,
)
from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.floats import decode_float
from eggfold.engine.ir.heads import LEAF, RESULT, Head
from eggfold.engine.language.rules import Rule
from eggfold.engine.language.terms import Call, Var

MAX_MATCH_STEPS = 5000
"""The limit on matching steps at one e-node. The number of alternatives is a product of e-class sizes."""


@dataclass(frozen=True)
class PartialMatch:
    """A match, or the part of one that succeeded before it failed with `failure_reason`."""

    query: Query
    nodes: tuple[int, ...] = ()
    slots: tuple[int, ...] = ()
    score: float = 0  # how much of the pattern matched
    failure_reason: str | None = None


class PartialMatcher:
    def __init__(self, graph: EGraph, rule: Rule, format_name: Callable[[int], str]) -> None:
        self._graph = graph
        self._rule = rule
        self._format_name = format_name
        self._members: dict[int, list[int]] = {}
        for node in range(len(graph)):
            self._members.setdefault(graph.find(node), []).append(node)

    def find_matches(self, root: int) -> Iterator[PartialMatch]:
        """Yield every complete or failed match of the pattern at `root`."""
        pending = list(self._match_call(PartialMatch(Query(self._rule)), self._rule.pattern, None, root, []))
        for _ in range(MAX_MATCH_STEPS):
            if not pending:
                return
            match, goals = pending.pop()
            if match.failure_reason or not goals:
                yield match if match.failure_reason else self._check_bindings(match)
                continue
            (pattern, operand_index), *remaining_goals = goals
            assert operand_index is not None
            if isinstance(pattern, Call) and isinstance(operand_index, int):
                for node in reversed(self._members[match.slots[operand_index]]):
                    pending += self._match_call(match, pattern, operand_index, node, remaining_goals)
            else:
                pending.append((self._match_leaf(match, pattern, operand_index), remaining_goals))

    def _match_call(
        self, match: PartialMatch, call: Call, slot: int | None, node: int, remaining_goals: list[MatchGoal]
    ) -> Iterator[tuple[PartialMatch, list[MatchGoal]]]:
        graph, head = self._graph, self._graph.heads[node]
        if not call.ops.matches_op(head.name, head.traits):
            failure_reason = (
                f"{self._format_name(node)} {self._describe_origin(node)}, where the pattern has {call}"
            )
            yield (
                replace(match, score=match.score + 0.25 * (head.name != LEAF), failure_reason=failure_reason),
                [],
            )
            return
        match = replace(match, nodes=(*match.nodes, node), score=match.score + 0.5)
        alternatives = list(extend_with_call(match.query, call, slot, [NodeSignature.from_head(head)]))
        reason = (
            _describe_constraint_mismatch(call, head)
            if alternatives
            else _describe_structure_mismatch(match.query, call, slot, head)
        )
        if reason:
            yield replace(match, score=match.score + 0.25 * bool(alternatives), failure_reason=reason), []
            return
        args = tuple(map(graph.find, graph.args[node]))
        for order in (args[::-1], args) if head.is_commutative and len(args) == 2 else (args,):
            for query, goals in reversed(alternatives):
                yield (
                    PartialMatch(query, match.nodes, match.slots + order, match.score + 0.5),
                    goals + remaining_goals,
                )

    def _describe_origin(self, node: int) -> str:
        graph, head = self._graph, self._graph.heads[node]
        if head.name == RESULT:
            return f"is one of several results of {graph.heads[graph.args[node][0]].name}"
        if head.name != LEAF:
            return f"comes from {head.name}"
        if value := graph.ssa_values.get(node):
            return f"comes from {value.definer.name}" if value.definer else "is a block argument"
        return "is not known to follow from one write"

    def _match_leaf(
        self, match: PartialMatch, pattern: Var | float, operand_index: int | tuple[int, ...]
    ) -> PartialMatch:
        graph, slots = self._graph, match.slots
        query = extend_with_leaf(match.query, pattern, operand_index)
        if query and query.satisfies_constraints(slots, graph.constant):
            is_constraint = (query.literals, query.equal_operands) != (
                match.query.literals,
                match.query.equal_operands,
            )
            return replace(match, query=query, score=match.score + is_constraint)
        if query is None:
            return replace(
                match, failure_reason=f"the two operand sequences bound to {pattern} differ in length"
            )
        for first, second in query.equal_operands:
            if slots[first] != slots[second]:
                first_name, second_name = self._format_name(slots[first]), self._format_name(slots[second])
                return replace(
                    match,
                    failure_reason=f"{pattern} stands twice, "
                    f"but {first_name} and {second_name} are not the same",
                )
        classes = [
            slots[slot] for slot in (operand_index if isinstance(operand_index, tuple) else (operand_index,))
        ]
        value = next((class_id for class_id in classes if not graph.constant[class_id]), classes[0])
        expected = f"the constant {pattern}" if isinstance(pattern, Var) else pattern
        constant_head = graph.constant[value]
        if constant_head is None or constant_head.constant is None:
            return replace(
                match,
                failure_reason=f"{self._format_name(value)} is not a constant, "
                f"where the pattern has {expected}",
            )
        actual = "poison" if constant_head.constant.is_poison else _format_constant(constant_head)
        failure_reason = f"{self._format_name(value)} is {actual}, where the pattern has {expected}"
        if not isinstance(pattern, Var) and isinstance(pattern, float) != (
            constant_head.type.element.kind == "float"
        ):
            failure_reason += "; an int matches integers only, and a float only floats"
        return replace(match, score=match.score + 0.25, failure_reason=failure_reason)

    def _check_bindings(self, match: PartialMatch) -> PartialMatch:
        heads = [self._graph.heads[node] for node in match.nodes]
        if bind_variables(self._graph, match.query, heads, match.slots, match.nodes[0]) is None:
            return replace(
                match, failure_reason="a name that stands twice in the pattern meets two different things"
            )
        return match


def _format_constant(head: Head) -> str:
    constant = head.constant
    assert constant is not None
    if constant.is_splat and constant.type.element.kind == "float":
        return f"{decode_float(constant.bits[0], constant.type.element)} : {constant.type}"
    return f"{constant.signed} : {constant.type}" if constant.signed is not None else "not uniform"


def _describe_structure_mismatch(query: Query, call: Call, slot: int | None, head: Head) -> str:
    if slot is not None and not query.is_egglog_column(slot):
        return f"only the first {MAX_COLUMNS} operands of an op can hold a pattern such as {call}"
    if query.chosen_ops.get(call.ops, head.name) != head.name:
        return f"{call.ops} matches {query.chosen_ops[call.ops]} in one position, and {head.name} in another"
    if call.after is not None and not head.is_stateful:
        return f"{head.name} is pure, so it has no after="
    signature = NodeSignature.from_head(head)
    if not any(isinstance(operand, list | tuple) for operand in call.operands):
        count = f"{signature.operand_count} operand{'s' * (signature.operand_count != 1)}"
        return f"{head.name} has {count} here, which {call} does not match"
    groups = f"groups of {list(signature.segments)}" if signature.segments else "no groups of"
    return f"{head.name} has {groups} operands, which the lists in {call} do not match"


def _describe_constraint_mismatch(call: Call, head: Head) -> str | None:
    for key, expected in call.get_required_attributes(head.traits).items():
        actual = head.attrs.get(key)
        if (
            not isinstance(expected, Var)
            and (tuple(expected) if isinstance(expected, list) else expected) != actual
        ):
            actual_text = f"no attribute {key}" if actual is None else f"{key} = {print_attribute(actual)}"
            hint = f" (it has {', '.join(head.attrs)})" if actual is None and head.attrs else ""
            expected_text = "none" if expected is None else print_attribute(expected)
            return f"{head.name} has {actual_text}{hint}, where the pattern has {expected_text}"
    if isinstance(call.types, tuple) and call.types != head.result_types:
        actual_types, expected_text = (
            ", ".join(map(str, types)) for types in (head.result_types, call.types)
        )
        return f"{head.name} has type {actual_types}, where the pattern has {expected_text}"
    return None
