"""Extraction as a problem on a plain graph, so that an extractor needs to know nothing of MLIR."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.extraction.costs import MAX_LOOP_DEPTH, CostCache
from eggfold.engine.extraction.scopes import Site
from eggfold.engine.ir.heads import LEAF

DROPPED_FLAG_COST = 2.0**-20
"""The cost of dropping a flag such as `nsw`: any real saving outweighs it, but it decides a tie."""


class Node(NamedTuple):
    id: int
    """The id of an e-node. A refinement, which is replaced by its one child, has the id `~child`."""
    children: tuple[int, ...]
    cost: float
    label: str | int
    """Orders terms of equal cost: an op's `sort_key`, or the position of a leaf or an effect."""
    commutes: bool = False

    @property
    def is_refinement(self) -> bool:
        return self.id < 0


ExtractionResult = Mapping[int, Node]


@dataclass
class Problem:
    """Choose a node for each class that the roots need, with no cycle and at the least total cost.

    A class costs its node's cost times its weight, once. The first node of each class gives a valid choice.
    """

    classes: dict[int, list[Node]]
    roots: list[int]
    weights: dict[int, float] = field(default_factory=dict)
    unfinished: set[int] = field(default_factory=set)
    """Classes that lack some of their e-nodes because a limit was reached. A tie in those is not broken."""
    sites: Mapping[int, Sequence[Site]] = field(default_factory=dict)
    """Where the program computes a class. An unlisted class is assumed to be available everywhere."""

    def first_choice(self) -> dict[int, Node]:
        return {class_id: nodes[0] for class_id, nodes in self.classes.items()}

    def needed(self, choice: ExtractionResult) -> set[int]:
        seen = set(self.roots)
        stack = list(seen)
        while stack:
            unvisited = set(choice[stack.pop()].children) - seen
            seen |= unvisited
            stack += unvisited
        return seen

    def cost(self, choice: ExtractionResult) -> float:
        return math.fsum(
            choice[class_id].cost * self.weights.get(class_id, 1) for class_id in self.needed(choice)
        )


Extractor = Callable[[Problem], ExtractionResult]


def to_extraction_node(graph: EGraph, node: int, costs: CostCache | None = None) -> Node:
    heads, find, args = graph.heads, graph.find, graph.args[node]
    head = heads[node]
    is_stateful = head.is_stateful
    children = tuple([find(arg) for arg in (args[:-1] if is_stateful else args)])
    cost = 0.0
    if costs:
        cost = costs.get_op_cost(head) + sum([costs.get_use_cost(heads[child]) for child in children])
    label = graph.origin_node[node] if is_stateful or head.name == LEAF else head.sort_key
    return Node(node, children, cost, label, head.is_commutative)


def build_extraction_problem(
    graph: EGraph, costs: CostCache, function_indices: Iterable[int], limit_reached: Collection[int] = ()
) -> Problem:
    """Return the extraction problem for the part of `graph` that is reachable from `function_indices`."""
    find, members = graph.find, graph.members
    edges: dict[int, dict[int, bool]] = {}
    for (old, new), loses_flags in graph.refinements.items():
        if find(old) != find(new):
            targets = edges.setdefault(find(old), {})
            targets[find(new)] = targets.get(find(new), True) and loses_flags

    problem = Problem(
        {}, [find(root) for function_index in function_indices for root in graph.roots[function_index]]
    )
    stack = list(problem.roots)
    while stack:
        class_id = stack.pop()
        if class_id in problem.classes:
            continue
        nodes = [to_extraction_node(graph, class_id, costs)]
        if class_id in members:
            distinct = {_get_structural_key(graph, nodes[0]): nodes[0]}
            for node in (to_extraction_node(graph, member, costs) for member in sorted(members[class_id])):
                if class_id not in node.children:
                    distinct.setdefault(_get_structural_key(graph, node), node)
            nodes = list(distinct.values())
        if class_id in edges:
            nodes += [
                Node(~new, (new,), DROPPED_FLAG_COST * loses, "") for new, loses in edges[class_id].items()
            ]
        problem.classes[class_id] = nodes
        if (
            limit_reached
            and len(nodes) > 1
            and graph.function_index[graph.origin_node[class_id]] in limit_reached
        ):
            problem.unfinished.add(class_id)
        if depth := graph.loop_depth[graph.origin_node[class_id]]:
            problem.weights[class_id] = costs.loop_weights[min(depth, MAX_LOOP_DEPTH)]
        for node in nodes:
            stack += node.children
    return problem


def _get_structural_key(graph: EGraph, node: Node) -> object:
    return graph.heads[node.id], tuple(sorted(node.children)) if node.commutes else node.children
