"""The default extractor: local search that counts a shared value once.

It starts from the current program, and switches one class at a time to a node that lowers the true total
cost, or keeps it and comes earlier in the term order. A value is shared only where it dominates:
elsewhere elaboration recomputes it, so a switch is charged for it again.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from eggfold.engine.extraction.order import TermOrder
from eggfold.engine.extraction.problem import ExtractionResult, Node, Problem
from eggfold.engine.extraction.scopes import Site, is_shared, merge_sites

MAX_PASSES = 4
"""One switch can make another profitable. Later passes gain little, and the next round recovers that."""

MAX_VISITED_CLASSES = 512
"""Classes visited to evaluate one switch. Beyond it the switch is rejected, or its savings are ignored."""


def find_sccs(problem: Problem) -> Iterator[list[int]]:
    """Yield the strongly connected components of the classes, children first (Tarjan's algorithm)."""
    classes = problem.classes
    finished_index = len(classes)
    lowlink: dict[int, int] = {}
    path: list[int] = []
    for root in problem.roots:
        stack: list[tuple[int, int, Iterator[int]]] = [] if root in lowlink else [(root, -1, iter(()))]
        while stack:
            class_id, path_index, children = stack.pop()
            if path_index < 0:
                path_index = lowlink[class_id] = len(path)
                path.append(class_id)
                children = iter([child for node in classes[class_id] for child in node.children])
            for child in children:
                if child not in lowlink:
                    stack += [(class_id, path_index, children), (child, -1, children)]
                    break
                lowlink[class_id] = min(lowlink[class_id], lowlink[child])
            else:
                if lowlink[class_id] == path_index:
                    yield path[path_index:][::-1]
                    lowlink.update(dict.fromkeys(path[path_index:], finished_index))
                    del path[path_index:]
                else:
                    lowlink[stack[-1][0]] = min(lowlink[stack[-1][0]], lowlink[class_id])


class _LocalSearch:
    def __init__(self, problem: Problem) -> None:
        self.classes = problem.classes
        self.limit_reached_classes = problem.unfinished
        self.sites = dict(problem.sites)
        self.choice = problem.first_choice()
        self.order = TermOrder(self.choice.__getitem__)
        needed = problem.needed(self.choice)
        self.weights = {class_id: problem.weights.get(class_id, 1.0) for class_id in needed}
        self.use_counts = Counter(problem.roots)
        self.use_counts.update([child for class_id in needed for child in self.choice[class_id].children])
        self.estimates: dict[int, float] = {}
        self.max_use_count = 0  # a class with at most this many uses is not assumed to stay live

    def improve_class(self, class_id: int, cycle: set[int]) -> bool:
        """Choose the best node for `class_id` again, and return whether the total cost decreased."""
        current, nodes = self.choice[class_id], self.classes[class_id]
        is_needed = self.use_counts[class_id] > 0
        breaks_ties = not is_needed or class_id not in self.limit_reached_classes
        best, best_cost = current, 0 if is_needed else self._estimate_cost(current)
        for node in nodes:
            if node is not current:
                cost = (
                    self._evaluate_switch(class_id, node, commit=False)
                    if is_needed
                    else self._estimate_cost(node)
                )
                is_better = cost < best_cost or (
                    breaks_ties and cost == best_cost < math.inf and self.order.is_node_before(node, best)
                )
                if is_better and not (cycle and self._may_reach_class(node, class_id, cycle)):
                    best, best_cost = node, cost
        if best is not current:
            if is_needed:
                self._evaluate_switch(class_id, best, commit=True)
            self.choice[class_id] = best
        self.order.invalidate_class(class_id)
        self.estimates[class_id] = self._estimate_cost(best) if is_needed else best_cost
        return is_needed and best_cost < 0

    def skip_class(self, class_id: int) -> None:
        """Update the cached data of a needed class that has a single node."""
        self.order.invalidate_class(class_id)
        if self.use_counts[class_id] <= self.max_use_count:
            self.estimates[class_id] = self._estimate_cost(self.choice[class_id])

    def _estimate_cost(self, node: Node) -> float:
        """Return the cost that `node` would add to that of the classes that are assumed to stay live."""
        total, uses, estimates = node.cost, self.use_counts, self.estimates
        for child in set(node.children):
            if uses[child] <= self.max_use_count:
                total += estimates[child] if child in estimates else self._estimate_unvisited_cost(child)
        return total

    def _estimate_unvisited_cost(self, class_id: int) -> float:
        """Return a shallow cost estimate for a class of a cycle that has not been visited yet."""
        node = self.choice[class_id]
        unshared = [child for child in node.children if self.use_counts[child] <= self.max_use_count]
        return node.cost + sum([self.estimates.get(child, self.choice[child].cost) for child in unshared])

    def _may_reach_class(self, node: Node, class_id: int, cycle: set[int]) -> bool:
        seen = cycle.intersection(node.children)
        stack = list(seen)
        while stack and class_id not in seen and len(seen) < MAX_VISITED_CLASSES:
            unvisited = cycle.intersection(self.choice[stack.pop()].children) - seen
            seen |= unvisited
            stack += unvisited
        return bool(stack)

    def _evaluate_switch(self, class_id: int, node: Node, commit: bool) -> float:
        """Return the change in total cost if `class_id` switches to `node`. With `commit`, update the counts.

        A class that becomes needed is computed at the sites of `class_id`, and gets the same weight.
        """
        choice, uses, weights = self.choice, self.use_counts, self.weights
        weight = weights[class_id]
        terms = [node.cost * weight, -choice[class_id].cost * weight]
        counts: dict[int, int] = {}
        sites = self.sites.get(class_id)
        reused: list[int] = []
        stack = list(node.children)
        while stack:
            child = stack.pop()
            count = counts[child] = counts.get(child, uses[child]) + 1
            if sites and uses[child]:
                reused.append(child)
            if count == 1:
                terms.append(choice[child].cost * weight)
                stack += choice[child].children
                if commit:
                    weights[child] = weight
                    if sites:
                        self.sites[child] = sites
                elif len(terms) > 8 * MAX_VISITED_CLASSES:
                    return math.inf
        stack = list(choice[class_id].children)
        limit = math.inf if commit else 2 * len(terms) + MAX_VISITED_CLASSES
        while stack and len(terms) < limit:
            child = stack.pop()
            count = counts[child] = counts.get(child, uses[child]) - 1
            if count == 0:
                terms.append(-choice[child].cost * weights.get(child, weight))
                stack += choice[child].children
        if sites:
            recomputed = self._find_recomputed(reused, sites)
            if commit:
                self.sites |= {child: merge_sites(self.sites[child], sites) for child in recomputed}
            elif len(recomputed) > MAX_VISITED_CLASSES:
                return math.inf
            terms += [choice[child].cost * weight for child in recomputed]
        if commit:
            dict.update(uses, counts)
        return math.fsum(terms)

    def _find_recomputed(self, reused: list[int], sites: Sequence[Site]) -> set[int]:
        """Return the classes among `reused` and their operands that are not shared at `sites`."""
        recomputed: set[int] = set()
        while reused and len(recomputed) <= MAX_VISITED_CLASSES:
            child = reused.pop()
            if child not in recomputed and child in self.sites and not is_shared(self.sites[child], sites):
                recomputed.add(child)
                reused += self.choice[child].children
        return recomputed


def greedy(problem: Problem) -> ExtractionResult:
    search = _LocalSearch(problem)
    sccs = list(find_sccs(problem))
    last_improving_pass = -1
    for pass_index in range(MAX_PASSES):
        # A switch may remove a class's only use, so passes alternately assume that it does and does not.
        search.max_use_count, search.estimates = 1 - pass_index % 2, {}
        for component in sccs:
            cycle = set(component) if len(component) > 1 or _has_self_loop(problem, component[0]) else set()
            for class_id in component * (2 if len(component) > 1 else 1):
                if len(problem.classes[class_id]) == 1 and search.use_counts[class_id]:
                    search.skip_class(class_id)
                elif search.improve_class(class_id, cycle):
                    last_improving_pass = pass_index
        if pass_index > max(last_improving_pass, 0):
            break
    return search.choice


def _has_self_loop(problem: Problem, class_id: int) -> bool:
    nodes = problem.classes[class_id]
    return len(nodes) > 1 and any(class_id in node.children for node in nodes)
