"""Folds of branches between blocks, and of assertions."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from eggfold.engine import (
    ANY,
    I1,
    I32,
    Blob,
    Block,
    Constant,
    DenseArray,
    Editor,
    Effect,
    Op,
    Ssa,
    constants,
    restructure,
    types,
)
from eggfold.rules.dialects import arith, cf, ub
from eggfold.rules.generic.region_edits import keep_arguments, match_negation, select_items

RULE_SET = "folds"

c = constants("c")
branches = cf("br cond_br switch")

MAX_SKIPPED_BLOCKS = 16
"""The most empty blocks that one edge skips in a round. A longer chain may be an infinite loop."""


class Edge(NamedTuple):
    target: Block
    arguments: tuple[Ssa, ...]


def get_edges(op: Op) -> list[Edge]:
    """Return the outgoing edges of the branch `op`. The first edge of a switch is its default."""
    values = iter(op.operands[op.name not in cf.br :])
    return [Edge(target, tuple(islice(values, len(target.arguments)))) for target in op.successors]


def _get_case_values(op: Op) -> Sequence[int]:
    return op.attrs["case_values"].lanes if len(op.successors) > 1 else ()


def _has_decoded_cases(op: Op) -> bool:
    """Return whether the case values are decoded. Those of a huge switch are an opaque `Blob`."""
    return not isinstance(op.attrs.get("case_values"), Blob)


def replace_branch(
    op: Op, new_edges: Sequence[Edge], edit: Editor, cases: Sequence[int] | None = None
) -> None:
    """Replace the branch `op` with one that has `new_edges`; with a single edge it is unconditional."""
    targets, groups = [edge.target for edge in new_edges], [edge.arguments for edge in new_edges]
    if len(new_edges) == 1:
        edit.create(cf.br, groups[0], [], op, successors=targets, **(op.attrs if op.name in cf.br else {}))
    elif op.name in cf.cond_br:
        edit.create(op.name, [op.operands[0], *groups], [], op, successors=targets, **op.attrs)
    else:
        type = types.vector([len(new_edges) - 1], op.operands[0].type)
        values = op.attrs["case_values"] if cases is None else Constant.of(cases, type)
        operands = [op.operands[:1], groups[0], [value for group in groups[1:] for value in group]]
        sizes = DenseArray(map(len, groups[1:]), I32)
        edit.create(
            op.name, operands, [], op, successors=targets, case_values=values, case_operand_segments=sizes
        )
    edit.erase(op)


def _get_taken_edge(op: Op, value: int) -> Edge:
    if op.name in cf.cond_br:
        return get_edges(op)[not value]
    return get_edges(op)[_get_case_values(op).index(value) + 1 if value in _get_case_values(op) else 0]


@restructure((cf.cond_br | cf.switch)(c, *ANY))
def branch_on_constant(op: Op, edit: Editor) -> None:
    """A branch on a constant is an unconditional branch."""
    constant = op.operands[0].constant
    if constant and constant.unsigned is not None and _has_decoded_cases(op):
        replace_branch(op, [_get_taken_edge(op, constant.unsigned)], edit)


def _find_unique_branch_to(block: Block | None, edit: Editor) -> Op | None:
    """Return the branch to `block`, if exactly one edge enters `block`."""
    users = edit.users(block) if block else []
    return users[0] if len(users) == 1 and users[0].successors.count(block) == 1 else None


@restructure(cf.cond_br(*ANY))
def branch_condition_is_known(op: Op, edit: Editor) -> None:
    """In a block that only one edge of a branch enters, its condition is true or false."""
    condition = op.operands[0]
    for target, value in zip(op.successors, (-1, 0), strict=True):
        users = [user for user in edit.users(condition) if user.block is target]
        if (
            users
            and not condition.constant
            and _find_unique_branch_to(target, edit)
            and target is not op.block
        ):
            known = edit.build(value, I1, target.first or users[0])
            edit.replace_uses(condition, known, users.__contains__)


@restructure(cf.switch(*ANY))
def switch_cases(op: Op, edit: Editor) -> None:
    """A switch drops the cases that equal its default, and those that the preceding switch decides."""
    default, *case_edges = get_edges(op)
    if not _has_decoded_cases(op) or len(set(_get_case_values(op))) < len(case_edges):
        return  # of two equal cases the first is taken, and dropping it would expose the second
    predecessor, excluded = _find_unique_branch_to(op.block, edit), set[int]()
    is_switch = (
        predecessor
        and predecessor is not op
        and predecessor.name == op.name
        and _has_decoded_cases(predecessor)
    )
    if predecessor and is_switch and predecessor.operands[0] is op.operands[0]:
        if successor_index := predecessor.successors.index(op.block):
            replace_branch(
                op, [_get_taken_edge(op, _get_case_values(predecessor)[successor_index - 1])], edit
            )
            return
        excluded = set(_get_case_values(predecessor))
    kept = {
        case: edge
        for case, edge in zip(_get_case_values(op), case_edges, strict=True)
        if edge != default and case not in excluded
    }
    if len(kept) < len(case_edges) or not case_edges:
        replace_branch(op, [default, *kept.values()], edit, list(kept))


def _build_select(condition: Ssa, first: Ssa, second: Ssa, before: Op, edit: Editor) -> Ssa:
    return (
        first if first is second else edit.build(arith.select(condition, first, second), first.type, before)
    )


@restructure(cf.cond_br(*ANY))
def branch_both_ways_alike(op: Op, edit: Editor) -> None:
    """Two edges to one block merge, with selects for the arguments that differ if no other edge enters."""
    first, second = get_edges(op)
    if first == second or (first.target is second.target and len(edit.users(first.target)) == 1):
        pairs = zip(first.arguments, second.arguments, strict=True)
        selected = [_build_select(op.operands[0], a, b, op, edit) for a, b in pairs]
        replace_branch(op, [Edge(first.target, tuple(selected))], edit)


@restructure(cf.cond_br(*ANY))
def branch_to_twin_blocks(op: Op, edit: Editor) -> None:
    """Two equivalent exit blocks merge, with a select for a returned value that differs."""
    first, second = op.successors
    if (
        first.arguments
        or second.arguments
        or not all(_find_unique_branch_to(successor, edit) for successor in op.successors)
    ):
        return
    value_map: dict[Ssa, Ssa] = {}
    for first_op, second_op in zip(first, second, strict=False):
        operands = tuple(value_map.get(value, value) for value in second_op.operands)
        if (
            first_op.head is not second_op.head
            or first_op.regions
            or first_op.successors
            or second_op.successors
        ):
            return
        if first_op.head.effect is Effect.UNKNOWN and not edit.heads.registry.is_declared(first_op.name):
            return  # an undeclared op may have properties that are not visible in its attributes
        if first_op.next and operands != first_op.operands:
            return
        value_map.update(zip(second_op.results, first_op.results, strict=True))
    pairs = list(zip(first_op.operands, operands, strict=True))
    if sum(a is not b for a, b in pairs) <= 1 and not any(b.block is second for _, b in pairs):
        edit.rebuild(first_op, [_build_select(op.operands[0], a, b, first_op, edit) for a, b in pairs])
        replace_branch(op, [Edge(first, ())], edit)


@restructure(cf.cond_br(*ANY))
def branch_to_unreachable(op: Op, edit: Editor) -> None:
    """An edge that leads directly to undefined behaviour is not taken."""
    for dropped, kept in (get_edges(op), get_edges(op)[::-1]):
        if dropped.target.first and dropped.target.first.name in ub.unreachable:
            replace_branch(op, [kept], edit)
            return


@restructure(cf.cond_br(arith.xori(ANY, -1), *ANY))
def branch_on_negation(op: Op, edit: Editor) -> None:
    """A branch on a negation is the branch with its edges exchanged."""
    if (condition := match_negation(op.operands[0])) and len(op.attrs) == 1:
        first, second = get_edges(op)
        operands = [(condition,), second.arguments, first.arguments]
        edit.create(op.name, operands, [], op, successors=op.successors[::-1])
        edit.erase(op)


def _skip_empty_blocks(edge: Edge, edit: Editor) -> Edge:
    """Return `edge` forwarded past the blocks that contain only an unconditional branch."""
    current = edge
    visited: dict[Block, Edge] = {}
    for _ in range(MAX_SKIPPED_BLOCKS):
        block, first_op = current.target, current.target.first
        if visited.setdefault(block, current) is not current:
            return visited[block]
        if not first_op or first_op.name not in cf.br or first_op.attrs:
            return current
        if any(user is not first_op for argument in block.arguments for user in edit.users(argument)):
            return current
        passed = [
            current.arguments[value.position] if value.owner is block else value
            for value in first_op.operands
        ]
        current = Edge(first_op.successors[0], tuple(passed))
    return edge


@restructure(branches(*ANY))
def branch_past_empty_block(op: Op, edit: Editor) -> None:
    """An edge to a block that contains only an unconditional branch goes directly to its successor."""
    if (forwarded := [_skip_empty_blocks(edge, edit) for edge in get_edges(op)]) != get_edges(op):
        replace_branch(op, forwarded, edit)


@restructure(cf.br(*ANY))
def merge_blocks(op: Op, edit: Editor) -> None:
    """A block that only one unconditional branch enters merges into its predecessor."""
    (target,) = op.successors
    if op.block and target is not op.block and _find_unique_branch_to(target, edit):
        edit.splice(target, op.operands, op.block)
        edit.erase(op)


@restructure(branches(*ANY))
def block_arguments(op: Op, edit: Editor) -> None:
    """A block argument is removed if it is unused, or if every edge passes either it or one other value."""
    for target in op.successors:
        users = edit.users(target) if target.arguments else []
        if not users or users[0] is not op or any(user.name not in branches for user in users):
            continue
        incoming = [edge.arguments for user in users for edge in get_edges(user) if edge.target is target]
        kept = []
        for argument in target.arguments:
            passed = {arguments[argument.position] for arguments in incoming} - {argument}
            if len(passed) == 1 and next(iter(passed)).block is not target:
                edit.replace_uses(argument, passed.pop())
            elif edit.is_used(argument):
                kept.append(argument.position)
        if len(kept) < len(target.arguments) and target.region:
            new_block = keep_arguments(target, kept, edit)
            edit.place_block(new_block, target.region, target)
            for user in users:
                new_edges = [
                    Edge(new_block, tuple(select_items(e.arguments, kept))) if e.target is target else e
                    for e in get_edges(user)
                ]
                replace_branch(user, new_edges, edit)
            return


@restructure(cf.assert_(-1))
def assert_true(op: Op, edit: Editor) -> None:
    """An assertion that holds does nothing."""
    if op.operands[0].integer:
        edit.erase(op)
