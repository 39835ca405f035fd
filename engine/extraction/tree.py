"""The tree-cost extractor: each class takes its cheapest term, with a shared value counted at every use."""

from collections import defaultdict
from dataclasses import replace
from heapq import heapify, heappop, heappush

from eggfold.engine.extraction.problem import ExtractionResult, Node, Problem


def tree(problem: Problem) -> dict[int, Node]:
    """Extract by Knuth's generalization of Dijkstra's algorithm.

    It needs no valid initial choice, and omits classes with no finite term.
    """
    classes, weights = problem.classes, problem.weights
    users: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    pending_children: dict[tuple[int, int], int] = {}
    ready: list[tuple[float, int, int]] = []
    for class_id, nodes in classes.items():
        for node_index, node in enumerate(nodes):
            pending_children[class_id, node_index] = len(node.children)
            for child in node.children:
                users[child].append((class_id, node_index))
            if not node.children:
                ready.append((node.cost * weights.get(class_id, 1), node_index, class_id))
    heapify(ready)
    costs: dict[int, float] = {}
    choice: dict[int, Node] = {}
    while ready:
        cost, node_index, class_id = heappop(ready)
        if class_id in choice:
            continue
        costs[class_id], choice[class_id] = cost, classes[class_id][node_index]
        for user, node_index in users[class_id]:
            pending_children[user, node_index] -= 1
            if not pending_children[user, node_index] and user not in choice:
                node = classes[user][node_index]
                total = node.cost * weights.get(user, 1) + sum([costs[child] for child in node.children])
                heappush(ready, (total, node_index, user))
    return choice


def with_initial_choice(problem: Problem, choice: ExtractionResult) -> Problem:
    """Return a copy of `problem` in which the node from `choice` is first in each class."""
    classes = {
        class_id: [choice[class_id], *(node for node in nodes if node is not choice[class_id])]
        for class_id, nodes in problem.classes.items()
    }
    return replace(problem, classes=classes)
