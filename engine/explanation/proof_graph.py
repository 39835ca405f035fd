"""A recorded e-graph as a proof graph: its vertices are canonical e-nodes, and its edges are firings."""

import heapq
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from eggfold.engine.explanation.recorder import EGraphHistory
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.heads import Head
from eggfold.engine.saturation.rewriter import Firing

REVERSED_EDGE_WEIGHT = 3
"""The weight of a right-to-left step, which is harder to read. A left-to-right step has weight 1."""


class CanonicalNode(NamedTuple):
    """An e-node up to congruence."""

    class_id: int
    head: Head
    operands: tuple[int, ...]
    memory_token: int | None = None


class ProofEdge(NamedTuple):
    firing_index: int  # into `EGraphHistory.firings`
    target: CanonicalNode
    is_reversed: bool = False


class ProofGraph:
    def __init__(self, history: EGraphHistory) -> None:
        self.history = history
        self.graph = graph = history.graph
        self.subsuming_firings: dict[CanonicalNode, list[int]] = {}  # the firings that subsumed each e-node
        self._classes: dict[tuple[Head, tuple[int, ...]], int] = {}
        self._edges: dict[CanonicalNode, list[ProofEdge]] = {}
        self._folded: dict[tuple[Head, tuple[int, ...]], list[int]] = {}
        for node in range(len(graph)):
            enode = self.canonicalize_node(node)
            self._classes[enode[1:3]] = enode.class_id
        for firing in history.firings:
            if not firing.nodes:
                key = self.make_node(0, firing.heads[0], firing.operand_classes)[1:3]
                self._folded[key] = [graph.find(new) for _, new in firing.pairs]
        for firing_index, firing in enumerate(history.firings):
            self._add_edges(firing_index, firing)

    def make_node(self, class_id: int, head: Head, operands: Iterable[int]) -> CanonicalNode:
        classes = tuple(map(self.graph.find, operands))
        is_swapped = head.is_commutative and len(classes) == 2 and classes[0] > classes[1]
        return CanonicalNode(self.graph.find(class_id), head, classes[::-1] if is_swapped else classes)

    def canonicalize_node(self, node: int) -> CanonicalNode:
        return self.make_node(node, self.graph.heads[node], self.graph.get_operands(node))._replace(
            memory_token=self._get_memory_token(node)
        )

    def _get_memory_token(self, node: int) -> int | None:
        return self.graph.find(self.graph.args[node][-1]) if self.graph.heads[node].is_stateful else None

    def get_chosen_node(self, class_id: int, choice: ExtractionResult) -> CanonicalNode:
        class_id = self.graph.find(class_id)
        while (node := choice.get(class_id)) and node.is_refinement:
            class_id = node.children[0]
        return self.canonicalize_node(node.id if node else class_id)

    def get_root_node(self, firing: Firing) -> CanonicalNode:
        if firing.nodes:
            return self.canonicalize_node(firing.nodes[0])
        return self.make_node(firing.pairs[0][0], firing.heads[0], firing.operand_classes)

    def get_result_nodes(self, enode: CanonicalNode) -> list[CanonicalNode]:
        """Return the e-node of each result of `enode`, or of its value if the op was folded on creation."""
        result_count = len(enode.head.result_types)
        if result_count < 2:
            return [enode] * result_count
        if enode[1:3] in self._folded:
            return [self.canonicalize_node(node) for node in self._folded[enode[1:3]]]
        return [self.canonicalize_node(node) for node in self.graph.results.get(enode.class_id, ())]

    def get_replacement_nodes(self, firing_index: int) -> list[CanonicalNode] | None:
        """Return the e-node of each op in the replacement of a firing, or None if one has no e-class."""
        firing = self.history.firings[firing_index]
        new_classes = {
            enode[1:3]: enode.class_id
            for enode in map(
                self.canonicalize_node, range(firing.first_new_node, self.history.node_counts[firing_index])
            )
        }
        values, enodes = [firing.operand_classes[slot] for slot in firing.plan.inputs], []
        for head, refs in firing.plan.ops:
            key = self.make_node(0, head, [values[ref] for ref in refs])[1:3]
            class_id = (
                self._folded[key][0] if key in self._folded else new_classes.get(key, self._classes.get(key))
            )
            if head.is_stateful:
                class_id = self.graph.find(firing.pairs[0][1])
            if class_id is None:
                return None
            enodes.append(
                CanonicalNode(
                    class_id, *key, self._get_memory_token(firing.nodes[0]) if head.is_stateful else None
                )
            )
            values += [result.class_id for result in self.get_result_nodes(enodes[-1])]
        return enodes

    def _add_edges(self, firing_index: int, firing: Firing) -> None:
        root, plan = self.get_root_node(firing), firing.plan
        if firing.is_subsuming:
            self.subsuming_firings.setdefault(root, []).append(firing_index)
        for old, new in firing.pairs:
            start, end = self.canonicalize_node(old) if firing.nodes else root, self.canonicalize_node(new)
            if (
                plan.replaces_root
                and len(root.head.result_types) < 2
                and (replacement := self.get_replacement_nodes(firing_index))
            ):
                end = replacement[-1]
            self._edges.setdefault(start, []).append(ProofEdge(firing_index, end))
            if plan.is_exact and plan.replaces_root and start.class_id == end.class_id and start == root:
                self._edges.setdefault(end, []).append(ProofEdge(firing_index, start, True))

    def find_path(
        self,
        start: CanonicalNode,
        goal: CanonicalNode,
        firing_limit: int,
        excluded_edges: Collection[ProofEdge],
    ) -> Sequence[ProofEdge] | None:
        """Return the shortest path that uses only firings below `firing_limit`; earlier firings win ties."""
        queue: list[tuple[int, int, int, CanonicalNode, tuple[ProofEdge, ...]]] = [(0, 0, 0, start, ())]
        seen: set[CanonicalNode] = set()
        sequence_number = 0
        while queue:
            length, latest_firing, _, enode, path = heapq.heappop(queue)
            if enode == goal:
                return path
            if enode not in seen:
                seen.add(enode)
                for edge in self._edges.get(enode, ()):
                    if (
                        edge.firing_index < firing_limit
                        and edge.target not in seen
                        and edge not in excluded_edges
                    ):
                        sequence_number += 1
                        new_length = length + (REVERSED_EDGE_WEIGHT if edge.is_reversed else 1)
                        heapq.heappush(
                            queue,
                            (
                                new_length,
                                max(latest_firing, edge.firing_index),
                                sequence_number,
                                edge.target,
                                (*path, edge),
                            ),
                        )
        return None
