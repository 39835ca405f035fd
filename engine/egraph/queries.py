"""Compiling a pattern to queries: one for each alternative in which it can match the program's signatures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import Head
from eggfold.engine.language.rules import Rule
from eggfold.engine.language.terms import ANY, Call, Ops, Var, Variadic

MAX_COLUMNS = 16
"""egglog stores this many operands of a node. Later ones can match variables or literals, but not ops."""

MAX_INNER_WIDTH = 512
"""A wider op matches only as a pattern's root, since a match at each user would process all its operands."""

LiteralConstraint = str
"""A constraint on a constant: the `repr` of the number that it must equal, or `ANY_CONSTANT`."""
ANY_CONSTANT = "constant"


def matches_literal(constant: Constant | None, literal: LiteralConstraint) -> bool:
    if constant is None or constant.is_poison:
        return False
    if literal == ANY_CONSTANT:
        return True
    return constant.equals(int(literal) if literal.lstrip("-").isdigit() else float(literal))


class NodeSignature(NamedTuple):
    """The properties of a node that determine whether a pattern's operand list can match it."""

    name: str
    operand_count: int
    segments: tuple[int, ...] | None
    width: int  # the number of operands, captures and tokens
    is_stateful: bool

    @staticmethod
    def from_head(head: Head) -> NodeSignature:
        operand_count = len(head.operand_types)
        width = operand_count + (len(head.body.captures) if head.body else 0) + head.is_stateful
        segments = head.attrs.get(OPERAND_SEGMENT_SIZES)
        return NodeSignature(head.name, operand_count, segments and tuple(segments), width, head.is_stateful)


class QueryAtom(NamedTuple):
    """One op of a pattern. An *operand index* refers to the concatenated operands of all atoms of a query."""

    call: Call
    signature: NodeSignature
    first_operand_index: int  # the operand index of its first operand
    operand_index: int | None  # the operand index at which another atom uses it; None for the root


@dataclass(frozen=True, eq=False)
class Query:
    rule: Rule
    atoms: tuple[QueryAtom, ...] = ()
    variables: Mapping[str, int | tuple[int, ...]] = field(default_factory=dict)  # name to operand indices
    equal_operands: tuple[tuple[int, int], ...] = ()
    literals: tuple[tuple[int, LiteralConstraint], ...] = ()
    chosen_ops: Mapping[Ops, str] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return sum(atom.signature.width for atom in self.atoms)

    def satisfies_constraints(self, operand_classes: Sequence[int], constants: Sequence[Head | None]) -> bool:
        """Return whether `operand_classes` satisfy the pattern's repeated variables and literals."""
        for operand_index, literal in self.literals:
            head = constants[operand_classes[operand_index]]
            if not head or not matches_literal(head.constant, literal):
                return False
        return all(operand_classes[first] == operand_classes[second] for first, second in self.equal_operands)

    @cached_property
    def reads_constants(self) -> bool:
        """Whether the rewrite plan can depend on the values of constant operands."""
        is_hidden = not all(self.is_egglog_column(operand_index) for operand_index, _ in self.literals)
        return is_hidden or bool(self.rule.function or self.rule.guard)

    @cached_property
    def consumer_producer_pairs(self) -> frozenset[tuple[NodeSignature, NodeSignature | None]]:
        """The (consumer, producer) signatures that a match requires. A producer of None is a constant."""
        consumers = [atom.signature for atom in self.atoms for _ in range(atom.signature.width)]
        inner = [
            (consumers[atom.operand_index], atom.signature)
            for atom in self.atoms
            if atom.operand_index is not None
        ]
        return frozenset([*inner, *((consumers[operand_index], None) for operand_index, _ in self.literals)])

    @cached_property
    def sort_key(self) -> str:
        """Orders the queries of one rule that match the same nodes, independently of compilation order."""
        return repr((self.variables, self.literals, [atom.operand_index for atom in self.atoms]))

    def is_egglog_column(self, operand_index: int) -> bool:
        return any(
            0 <= operand_index - atom.first_operand_index < min(atom.signature.width, MAX_COLUMNS)
            for atom in self.atoms
        )


MatchGoal = tuple[Any, int | tuple[int, ...] | None]
"""A subpattern, and the operand index or indices that it must match."""


def iter_pattern_calls(pattern: Any) -> Iterator[Call]:
    """Yield every op of `pattern`, in preorder."""
    if isinstance(pattern, Call):
        yield pattern
        yield from iter_pattern_calls([*pattern.operands, pattern.after])
    elif isinstance(pattern, list | tuple):
        for subpattern in pattern:
            yield from iter_pattern_calls(subpattern)


def compile_rule(rule: Rule, signatures: Callable[[Ops], Sequence[NodeSignature]]) -> Iterator[Query]:
    stack: list[tuple[Query, list[MatchGoal]]] = [(Query(rule), [(rule.pattern, None)])]
    while stack:
        query, goals = stack.pop()
        if not goals:
            yield query
            continue
        (pattern, target), *remaining_goals = goals
        if isinstance(pattern, Call):
            assert not isinstance(target, tuple)
            alternatives = list(extend_with_call(query, pattern, target, signatures(pattern.ops)))
            stack += [(extended, inner + remaining_goals) for extended, inner in reversed(alternatives)]
        else:
            assert target is not None
            if extended := extend_with_leaf(query, pattern, target):
                stack.append((extended, remaining_goals))


def extend_with_call(
    query: Query, call: Call, operand_index: int | None, signatures: Sequence[NodeSignature]
) -> Iterator[tuple[Query, list[MatchGoal]]]:
    if operand_index is not None and not query.is_egglog_column(operand_index):
        return
    start = query.width
    for signature in signatures:
        if query.chosen_ops.get(call.ops, signature.name) != signature.name:
            continue
        if operand_index is not None and signature.width > MAX_INNER_WIDTH:
            continue
        if call.after is not None and not signature.is_stateful:
            continue
        token_goals: list[MatchGoal] = (
            [] if call.after is None else [(call.after, start + signature.width - 1)]
        )
        for goals in _assign_operands(call.operands, signature, start):
            atoms = (*query.atoms, QueryAtom(call, signature, start, operand_index))
            yield (
                replace(query, atoms=atoms, chosen_ops={**query.chosen_ops, call.ops: signature.name}),
                goals + token_goals,
            )


def _assign_operands(
    patterns: Sequence[Any], signature: NodeSignature, start: int
) -> Iterator[list[MatchGoal]]:
    if not any(isinstance(pattern, list | tuple) for pattern in patterns):
        yield from _assign_operand_range(patterns, tuple(range(start, start + signature.operand_count)))
    elif signature.segments and len(signature.segments) == len(patterns):
        alternatives: list[list[MatchGoal]] = [[]]
        for pattern, size in zip(patterns, signature.segments, strict=True):
            group = pattern if isinstance(pattern, list | tuple) else [pattern]
            alternatives = [
                goals + group_goals
                for goals in alternatives
                for group_goals in _assign_operand_range(group, tuple(range(start, start + size)))
            ]
            start += size
        yield from alternatives


def _assign_operand_range(
    patterns: Sequence[Any], operand_indices: tuple[int, ...]
) -> Iterator[list[MatchGoal]]:
    if not patterns:
        yield from [] if operand_indices else [[]]
    elif isinstance(patterns[0], Variadic):
        max_size = len(operand_indices) - sum(not isinstance(pattern, Variadic) for pattern in patterns)
        is_last = not any(isinstance(pattern, Variadic) for pattern in patterns[1:])
        for size in [max_size] * (max_size >= 0) if is_last else range(min(max_size, MAX_COLUMNS) + 1):
            yield from (
                [(patterns[0].var, operand_indices[:size]), *r]
                for r in _assign_operand_range(patterns[1:], operand_indices[size:])
            )
    elif operand_indices:
        yield from (
            [(patterns[0], operand_indices[0]), *rest]
            for rest in _assign_operand_range(patterns[1:], operand_indices[1:])
        )


def extend_with_leaf(query: Query, pattern: Any, target: int | tuple[int, ...]) -> Query | None:
    operand_indices = target if isinstance(target, tuple) else (target,)
    if isinstance(pattern, int | float):
        literal = repr(int(pattern) if isinstance(pattern, bool) else pattern)
        return replace(query, literals=(*query.literals, (operand_indices[0], literal)))
    if not isinstance(pattern, Var):
        raise query.rule.make_error(f"{pattern!r} is not allowed in a pattern")
    if pattern.is_constant:
        query = replace(
            query,
            literals=query.literals
            + tuple((operand_index, ANY_CONSTANT) for operand_index in operand_indices),
        )
    if pattern.name == ANY.name:
        return query
    if pattern.name not in query.variables:
        return replace(query, variables={**query.variables, pattern.name: target})
    bound_target = query.variables[pattern.name]
    bound_indices = bound_target if isinstance(bound_target, tuple) else (bound_target,)
    if len(bound_indices) != len(operand_indices):
        return None
    return replace(
        query, equal_operands=query.equal_operands + tuple(zip(bound_indices, operand_indices, strict=True))
    )
