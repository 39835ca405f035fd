"""Bounding the matches of a search before it starts, since nothing can stop one midway.

A pattern of k ops can match as often as the product of k class sizes. The shipped rules are written with
that in mind, so only a user's are looked at.
"""

from collections import Counter, defaultdict
from math import prod

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.queries import NodeSignature, Query

MATCHES, MATCHES_PER_NODE = 250_000, 64
"""One query may find so many matches in any graph, and so many more for each node."""

Rows = dict[NodeSignature, list[tuple[int, tuple[int, ...]]]]
"""The class and the operands' classes of each node that can be matched."""


def would_flood(graph: EGraph, book: CompiledRuleSet) -> bool:
    """Whether one of the user's patterns may have more matches than it is safe to look for."""
    if not book.max_user_pattern_size or not graph.members:
        return False
    limit = MATCHES + MATCHES_PER_NODE * len(graph)
    widest = 2 * (1 + max(map(len, graph.members.values())))
    if 2 * len(graph) * widest ** (book.max_user_pattern_size - 1) <= limit:
        return False
    rows = _rows(graph)
    queries = (query for query in book.compile_queries(rows, rows) if query.rule not in book.warn_on_error)
    return any(_most_matches(query, rows, graph) > limit for query in queries if len(query.atoms) > 1)


def _rows(graph: EGraph) -> Rows:
    rows: Rows = defaultdict(list)
    for node, (head, args) in enumerate(zip(graph.heads, graph.args, strict=True)):
        if node not in graph.subsumed:
            operands = tuple(map(graph.find, args))
            ways = [operands, operands[::-1]] if head.is_commutative and len(args) == 2 else [operands]
            rows[NodeSignature.from_head(head)] += [(graph.find(node), way) for way in ways]
    return {signature: list(set(found)) for signature, found in rows.items()}


def _most_matches(query: Query, rows: Rows, graph: EGraph) -> int:
    """The matches if every variable stood once, and any constant passed for a literal."""
    ways: dict[int | None, Counter[int]] = {}  # for each inner op's slot, its matches by class
    for _, signature, start, slot in reversed(query.atoms):
        columns = range(signature.width)
        inner = [(column, ways[start + column]) for column in columns if start + column in ways]
        literals = [place - start for place, _ in query.literals if place - start in columns]
        counts: Counter[int] = Counter()
        for owner, operands in rows[signature]:
            if all(graph.constant[operands[column]] for column in literals):
                counts[owner] += prod(found[operands[column]] for column, found in inner)
        ways[slot] = counts
    return ways[None].total()
