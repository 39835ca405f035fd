"""Optimal extraction as an integer program, solved by HiGHS.

The problem is split into subproblems that share no optional class, and each starts from the greedy choice.
A subproblem keeps that choice unless a cheaper one is found, so ties are broken as they are by default.
"""

import math
import time
from collections import defaultdict
from dataclasses import dataclass

from eggfold.engine.extraction.greedy import find_sccs, greedy
from eggfold.engine.extraction.integer_program import IntegerProgram
from eggfold.engine.extraction.problem import ExtractionResult, Node, Problem
from eggfold.engine.extraction.tree import tree, with_initial_choice
from eggfold.engine.extraction.validation import InvalidChoiceError, validate_choice

MAX_COST_RATIO, REDUCED_COST_RATIO = 2.0**40, 2.0**16
"""If a cost exceeds the sum of all lower ones by the first factor, it is scaled to exceed it by the second.

All higher costs are scaled with it, and so keep their ratios.
"""


@dataclass(frozen=True)
class ExactSolution:
    choice: ExtractionResult
    cost: float
    lower_bound: float
    """A lower bound on the cost of every choice, within the solver's tolerance."""

    @property
    def gap(self) -> float:
        """The fraction of the cost that might still be saved: 0 if the choice is optimal."""
        return max(0.0, 1 - self.lower_bound / self.cost) if self.cost else 0.0


def extract_exact(problem: Problem, seconds: float = math.inf) -> ExactSolution:
    """Return the cheapest choice, or the best one found within `seconds`."""
    choice, tree_based_choice = dict(greedy(problem)), greedy(with_initial_choice(problem, tree(problem)))
    deadline, unproved_cost = time.monotonic() + seconds, 0.0
    subproblems = sorted(_split_problem(problem), key=lambda subproblem: len(subproblem.classes))
    for index, subproblem in enumerate(subproblems):
        best, other = (_restrict_choice(candidate, subproblem) for candidate in (choice, tree_based_choice))
        best = other if _compute_cost_difference(subproblem, best, other) > 0 else best
        cheapest_roots = {
            root: min(subproblem.classes[root], key=lambda node: node.cost) for root in subproblem.roots
        }
        bound, is_optimal = 0.0, False
        if (
            _compute_cost_difference(subproblem, best, cheapest_roots) > 0
            and (remaining_seconds := deadline - time.monotonic()) > 0
        ):
            # Small subproblems come first, and seldom use all of their time limit.
            solved, bound, is_optimal = _solve_subproblem(
                subproblem, best, remaining_seconds / min(len(subproblems) - index, 2)
            )
            best = solved if _compute_cost_difference(subproblem, best, solved) > 0 else best
        for class_id, node in best.items():
            choice[class_id] = problem.classes[class_id][subproblem.classes[class_id].index(node)]
        if not is_optimal:
            unproved_cost += max(
                0.0,
                min(
                    _compute_cost_difference(subproblem, best, cheapest_roots), subproblem.cost(best) - bound
                ),
            )
    needed = validate_choice(problem, choice)
    return ExactSolution(needed, problem.cost(needed), problem.cost(needed) - unproved_cost)


def _compute_cost_difference(subproblem: Problem, first: ExtractionResult, second: ExtractionResult) -> float:
    """Return the cost of `first` minus that of `second`, in one sum, so that a huge common cost cancels."""
    signed = [(sign, *item) for sign, nodes in ((1, first), (-1, second)) for item in nodes.items()]
    return math.fsum(
        sign * node.cost * subproblem.weights.get(class_id, 1) for sign, class_id, node in signed
    )


def _restrict_choice(choice: ExtractionResult, subproblem: Problem) -> dict[int, Node]:
    return validate_choice(
        subproblem,
        {class_id: _restrict_node(choice[class_id], subproblem) for class_id in subproblem.classes},
    )


def _restrict_node(node: Node, subproblem: Problem) -> Node:
    return node._replace(children=tuple([child for child in node.children if child in subproblem.classes]))


def _split_problem(problem: Problem) -> list[Problem]:
    """Split `problem` into independent subproblems.

    A class that every choice needs is a root of its subproblem, and is free for its users in the others.
    """
    classes = problem.classes
    scc_indices = {
        class_id: scc_index for scc_index, members in enumerate(find_sccs(problem)) for class_id in members
    }
    forced, stack = set(problem.roots), list(problem.roots)
    while stack:
        unvisited = set.intersection(*(set(node.children) for node in classes[stack.pop()])) - forced
        forced |= unvisited
        stack += unvisited
    neighbours: defaultdict[int, list[int]] = defaultdict(list)
    for class_id in scc_indices:
        for child in {child for node in classes[class_id] for child in node.children}:
            if child not in forced or scc_indices[child] == scc_indices[class_id]:
                neighbours[class_id].append(child)
                neighbours[child].append(class_id)
    subproblems, seen = [], set()
    for first in scc_indices:
        if first in seen or len(classes[first]) == 1:
            continue
        members = [first]
        seen.add(first)
        for class_id in members:
            unvisited = set(neighbours[class_id]) - seen
            seen |= unvisited
            members += sorted(unvisited)
        subproblem = Problem(
            {class_id: [] for class_id in members}, [n for n in members if n in forced], problem.weights
        )
        subproblem.classes = {
            class_id: [_restrict_node(node, subproblem) for node in classes[class_id]] for class_id in members
        }
        subproblems.append(subproblem)
    return subproblems


def _compute_scaled_costs(subproblem: Problem, start: ExtractionResult) -> dict[tuple[int, int], float]:
    """Return the cost of each node that could improve on `start`, by class and node index.

    A ratio between costs that is too large for the solver's precision is reduced.
    """
    upper_bound = subproblem.cost(start)
    costs = {
        (class_id, node_index): cost
        for class_id, nodes in subproblem.classes.items()
        for node_index, node in enumerate(nodes)
        if (cost := node.cost * subproblem.weights.get(class_id, 1)) <= upper_bound
        and class_id not in node.children
    }
    scaled, total, scale = {}, 0.0, 1.0
    for key, cost in sorted(costs.items(), key=lambda item: item[1]):
        if total and cost * scale > MAX_COST_RATIO * total:
            scale = REDUCED_COST_RATIO * total / cost
        scaled[key] = cost * scale
        total += scaled[key]
    return {key: scaled[key] for key in costs}


def _solve_subproblem(
    subproblem: Problem, start: dict[int, Node], seconds: float
) -> tuple[dict[int, Node], float, bool]:
    """Return the best choice found, a lower bound, and whether it is optimal. `start` is in postorder."""
    program = IntegerProgram()
    roots = set(subproblem.roots)
    is_needed = {
        class_id: program.add_variable(class_id in start, lower=class_id in roots)
        for class_id in subproblem.classes
    }
    is_chosen: dict[int, dict[int, int]] = {class_id: {} for class_id in subproblem.classes}
    for (class_id, node_index), cost in _compute_scaled_costs(subproblem, start).items():
        is_start = class_id in start and subproblem.classes[class_id].index(start[class_id]) == node_index
        is_chosen[class_id][node_index] = program.add_variable(is_start, cost=cost, is_integer=True)

    # Within a cycle of classes, each class has a higher level than the children of its chosen node.
    order = {class_id: index for index, class_id in enumerate(start)}
    levels: dict[int, tuple[int, int, int]] = {}
    for index, cycle in enumerate(find_sccs(subproblem)):
        for level, class_id in enumerate(sorted(cycle, key=lambda n: order.get(n, -1)) * (len(cycle) > 1)):
            levels[class_id] = program.add_variable(level, upper=len(cycle) - 1), index, len(cycle)

    edges: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for class_id, variables in is_chosen.items():
        program.add_constraint({is_needed[class_id]: -1} | dict.fromkeys(variables.values(), 1), 0, 0)
        for node_index, variable in variables.items():
            for child in set(subproblem.classes[class_id][node_index].children):
                edges[class_id, child].append(variable)
    for (class_id, child), users in edges.items():
        program.add_constraint({is_needed[child]: -1} | dict.fromkeys(users, 1), upper=0)
        if class_id in levels and child in levels and levels[class_id][1] == levels[child][1]:
            (above, _, size), below = levels[class_id], levels[child][0]
            program.add_constraint({below: 1, above: -1} | dict.fromkeys(users, size), upper=size - 1)
            if class_id < child and (child, class_id) in edges:  # Implied, but it tightens the relaxation.
                program.add_constraint(
                    {is_needed[class_id]: -1} | dict.fromkeys(users + edges[child, class_id], 1), upper=0
                )

    values, bound, is_optimal = program.minimize_cost(seconds)
    choice = {
        class_id: subproblem.classes[class_id][node_index]
        for class_id, variables in is_chosen.items()
        for node_index, variable in variables.items()
        if values[variable] > 0.5
    }
    try:
        return validate_choice(subproblem, choice), bound, is_optimal
    except InvalidChoiceError:  # Within its tolerances, the solver may accept a very long cycle.
        return start, bound, False
