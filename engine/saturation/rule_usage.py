"""Finding the firings that the extracted program depends on.

A firing is used if it added a chosen node, or merged an operand with the node chosen for it, or did either
for the match of a used firing. If several firings merged the same two values, the earliest counts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.extraction.problem import ExtractionResult


class FiringRecord(NamedTuple):
    """The part of a `Firing` that usage analysis needs."""

    matched: Sequence[int]
    new_nodes: range
    pairs: Sequence[tuple[int, int]]


class _UnionForest:
    """A spanning forest of the unions that merged two classes. Each edge has the index of its firing."""

    def __init__(self, unions: Sequence[tuple[int, int, int]]) -> None:
        components: dict[int, list[int]] = {}
        adjacency: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for old, new, firing_index in unions:
            smaller, larger = sorted(
                (components.setdefault(old, [old]), components.setdefault(new, [new])), key=len
            )
            if smaller is not larger:
                larger += smaller
                components.update(dict.fromkeys(smaller, larger))
                adjacency[old].append((new, firing_index))
                adjacency[new].append((old, firing_index))
        self._parent_edges: dict[int, tuple[int, int]] = {}
        self._depth: dict[int, int] = {}
        for root in adjacency:
            pending = [] if root in self._depth else [root]
            self._depth.setdefault(root, 0)
            for node in pending:
                for other, firing_index in adjacency[node]:
                    if other not in self._depth:
                        self._parent_edges[other], self._depth[other] = (
                            (node, firing_index),
                            self._depth[node] + 1,
                        )
                        pending.append(other)

    def iter_path_firings(self, first: int, second: int) -> Iterator[int]:
        """Yield the firings on the path from `first` to `second`.

        If only congruence merged the two, yield those on the path from each to the root of its tree.
        """
        while first != second:
            if self._depth.get(first, 0) < self._depth.get(second, 0):
                first, second = second, first
            if first not in self._parent_edges:
                return
            first, firing_index = self._parent_edges[first]
            yield firing_index


def find_used_firings(graph: EGraph, choice: ExtractionResult, firings: Sequence[FiringRecord]) -> set[int]:
    find = graph.find
    creators: dict[int, int] = {}
    unions: list[tuple[int, int, int]] = []
    edges: dict[tuple[int, int], tuple[int, int, int]] = {}
    for index, firing in enumerate(firings):
        creators.update(dict.fromkeys(firing.new_nodes, index))
        for old, new in firing.pairs:
            if old == new:  # A constant, folded before its op became a node.
                creators.setdefault(new, index)
            elif find(old) == find(new):
                unions.append((old, new, index))
            else:
                edges.setdefault((find(old), find(new)), (old, new, index))
    forest = _UnionForest(unions)

    pending: list[int] = []
    visited: set[int] = set()
    worklist = [root for roots in graph.roots for root in roots]
    while worklist:
        value = worklist.pop()
        if value in visited:
            continue
        visited.add(value)
        class_id = find(value)
        chosen = choice.get(class_id)
        if chosen and chosen.is_refinement:
            node, new, index = edges[class_id, chosen.children[0]]
            pending.append(index)
            worklist.append(new)
        else:
            node = chosen.id if chosen else class_id
            pending += [creators[node]] if node in creators else []
            worklist += graph.args[node]
        pending += forest.iter_path_firings(value, node)

    used: set[int] = set()
    while pending:
        index = pending.pop()
        if index not in used:
            used.add(index)
            matched = firings[index].matched
            pending += [creators[node] for node in matched if node in creators]
            operands = [operand for node in matched for operand in graph.args[node]]
            for operand in operands:
                # An operand that matched no inner op matters if it merged with a constant or an operand.
                equivalent = [other for other in (*matched[1:], *operands) if find(other) == find(operand)]
                target = find(operand) if graph.constant[find(operand)] else equivalent[0]
                pending += forest.iter_path_firings(operand, target)
                pending += [creators[target]] if target in creators else []
    return used
