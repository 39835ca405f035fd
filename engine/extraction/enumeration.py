"""Enumeration of the choices of an extraction problem, approximately in order of increasing cost.

Shared values are counted once, so costs are not additive over classes, and no ranking of subterms gives the
order. This is a best-first search from a good choice through its neighbours, which differ by one switch.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import count

from eggfold.engine.extraction.problem import ExtractionResult, Node, Problem

MAX_BUFFERED_CLASSES = 3000
"""A cheap choice may follow a costlier one, so choices with this many classes in total are buffered."""

MAX_ESTIMATE_VISITS = 64
"""The classes visited to estimate the cost of one switch, which could otherwise be all of them."""


class ChoiceEnumerator:
    """Yields choices restricted to their needed classes. `start` is acyclic and covers every class."""

    def __init__(self, problem: Problem, start: ExtractionResult) -> None:
        self.is_incomplete = False
        self._problem, self._start = problem, start

    def __iter__(self) -> Iterator[ExtractionResult]:
        buffered: list[tuple[float, int, ExtractionResult]] = []
        size = 0
        for index, (cost, choice) in enumerate(self._search_best_first()):
            heapq.heappush(buffered, (cost, index, choice))
            size += len(choice)
            while size > MAX_BUFFERED_CLASSES:
                cheapest = heapq.heappop(buffered)[2]
                size -= len(cheapest)
                yield cheapest
        yield from (choice for _, _, choice in sorted(buffered))

    def _search_best_first(self) -> Iterator[tuple[float, ExtractionResult]]:
        """Yield (cost, choice) pairs. A neighbour is queued as a switch, and built only when dequeued."""
        problem, start, counter = self._problem, self._start, count()
        queue: list[tuple[float, int, ExtractionResult, ExtractionResult]] = [(0, next(counter), {}, {})]
        seen: set[frozenset[tuple[int, int]]] = set()
        while queue:
            _, _, base, switch = heapq.heappop(queue)
            if _diff_choices({**base, **switch}, start) in seen:
                continue
            choice = _restrict_to_needed(problem, {**base, **switch}, start)
            if choice is None:
                # Applying another switch first might avoid the cycle, along a path that this search misses.
                self.is_incomplete = True
            elif (identity := _diff_choices(choice, start)) not in seen:
                seen.add(identity)
                cost = math.fsum(
                    [self._get_weighted_cost(class_id, node) for class_id, node in choice.items()]
                )
                yield cost, choice
                uses = Counter([*problem.roots, *(c for node in choice.values() for c in node.children)])
                for class_id, chosen in choice.items():
                    for node in problem.classes[class_id]:
                        if node.id != chosen.id:
                            estimate = cost + self._estimate_cost_change(choice, uses, class_id, node)
                            heapq.heappush(queue, (estimate, next(counter), choice, {class_id: node}))

    def _get_weighted_cost(self, class_id: int, node: Node) -> float:
        return node.cost * self._problem.weights.get(class_id, 1)

    def _estimate_cost_change(
        self, choice: ExtractionResult, uses: Counter[int], class_id: int, node: Node
    ) -> float:
        """Return the cost change of a switch, including classes that gain a first use or lose their last."""
        change = self._get_weighted_cost(class_id, node) - self._get_weighted_cost(class_id, choice[class_id])
        updated_uses: dict[int, int] = {}
        for step, children in ((1, node.children), (-1, choice[class_id].children)):
            pending, remaining_visits = list(children), MAX_ESTIMATE_VISITS
            while pending and remaining_visits:
                child = pending.pop()
                before = updated_uses.get(child, uses[child])
                updated_uses[child] = before + step
                if not before or not updated_uses[child]:
                    chosen = choice.get(child) or self._start[child]
                    change += step * self._get_weighted_cost(child, chosen)
                    pending += chosen.children
                    remaining_visits -= 1
        return change


def _diff_choices(choice: ExtractionResult, start: ExtractionResult) -> frozenset[tuple[int, int]]:
    return frozenset(
        [(class_id, node.id) for class_id, node in choice.items() if node.id != start[class_id].id]
    )


def _restrict_to_needed(
    problem: Problem, choice: ExtractionResult, default: ExtractionResult
) -> dict[int, Node] | None:
    """Return `choice` restricted to the classes that the roots need, or None if it has a cycle."""
    finished: dict[int, Node] = {}
    path: dict[int, Node] = {}
    stack = list(problem.roots)
    while stack:
        class_id = stack.pop()
        if class_id < 0:
            finished[~class_id] = path.pop(~class_id)
        elif class_id in path:
            return None
        elif class_id not in finished:
            node = path[class_id] = choice.get(class_id) or default[class_id]
            stack += [~class_id, *node.children]
    return finished
