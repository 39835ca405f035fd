"""Every extractor, on seeded random e-graphs with cycles, against brute force."""

import itertools
import runpy

import pytest

from eggfold.engine.extraction.costs import ILLEGAL_COST
from eggfold.engine.extraction.exact import extract_exact
from eggfold.engine.extraction.greedy import find_sccs, greedy
from eggfold.engine.extraction.problem import Node, Problem
from eggfold.engine.extraction.tree import tree
from eggfold.engine.extraction.validation import InvalidChoiceError, validate_choice
from tests.paths import BENCHMARKS_DIRECTORY

random_problem = runpy.run_path(BENCHMARKS_DIRECTORY / "extraction_gap.py")["generate_random_problem"]


def is_valid_choice(problem, choice):
    """Return whether `choice` is valid for `problem`, independently of `validate_choice`."""
    visited, needed = set(), problem.needed(choice)
    while ready := {c for c in needed - visited if visited.issuperset(choice[c].children)}:
        visited |= ready
    return visited == needed and all(choice[c] in problem.classes[c] for c in needed)


def list_valid_choices(problem):
    all_choices = (
        dict(zip(problem.classes, nodes, strict=True))
        for nodes in itertools.product(*problem.classes.values())
    )
    return [choice for choice in all_choices if is_valid_choice(problem, choice)]


def compute_tree_cost(problem, choice, class_id):
    node_cost = choice[class_id].cost * problem.weights.get(class_id, 1)
    return node_cost + sum(compute_tree_cost(problem, choice, child) for child in choice[class_id].children)


def test_extractors_against_brute_force():
    cyclic_count = suboptimal_greedy_count = 0
    for seed in range(250):
        problem = random_problem(seed)
        choices = list_valid_choices(problem)
        solution, tree_choice, greedy_choice = extract_exact(problem), tree(problem), greedy(problem)
        assert all(
            is_valid_choice(problem, choice) for choice in (solution.choice, tree_choice, greedy_choice)
        ), seed
        assert problem.cost(solution.choice) == solution.cost == min(map(problem.cost, choices)), seed
        assert solution.gap == 0, seed
        root = problem.roots[0]
        assert compute_tree_cost(problem, tree_choice, root) == min(
            compute_tree_cost(problem, c, root) for c in choices
        ), seed
        cyclic_count += any(len(component) > 1 for component in find_sccs(problem))
        suboptimal_greedy_count += solution.cost < problem.cost(greedy_choice)
    assert cyclic_count > 100 and suboptimal_greedy_count > 5


@pytest.mark.parametrize("seconds", [0, 0.05])
def test_exact_on_timeout_is_no_worse_than_greedy_and_has_valid_bound(seconds):
    for seed in range(3):
        problem = random_problem(seed, 120)
        time_limited = extract_exact(problem, seconds)
        assert is_valid_choice(problem, time_limited.choice)
        assert (
            time_limited.lower_bound - 1e-6
            <= extract_exact(problem).cost
            <= time_limited.cost
            <= problem.cost(greedy(problem))
        )
        assert time_limited.gap > 0 or seconds


def make_sharing_problem(scale=1.0):
    """Return a problem whose shared e-class lowers the cost only if both roots use it."""
    nodes = {root: [Node(root, (), 4 * scale, "unshared"), Node(root + 3, (2,), 0, "use")] for root in (0, 1)}
    return Problem(nodes | {2: [Node(2, (), 6 * scale, "shared")]}, [0, 1])


@pytest.mark.parametrize("scale", [2.0**-40, 1, 2.0**70])
def test_exact_is_invariant_under_cost_scaling(scale):
    assert extract_exact(make_sharing_problem(scale)).cost == 6 * scale


def test_exact_finds_sharing_despite_unavoidable_illegal_op():
    problem = make_sharing_problem()
    problem.classes[9] = [Node(9, (0,), ILLEGAL_COST, "a"), Node(10, (0, 2), ILLEGAL_COST, "b")]
    problem.roots.append(9)
    choice = extract_exact(problem).choice
    assert choice[0].label == choice[1].label == "use"


def test_exact_breaks_ties_like_greedy():
    problem = Problem({0: [Node(0, (1,), 1, "b"), Node(1, (1,), 1, "a")], 1: [Node(2, (), 1, "c")]}, [0])
    assert extract_exact(problem).choice == greedy(problem)


def test_extractors_handle_deep_problem_without_recursion():
    classes = {0: [Node(0, (), 1, "x")]} | {c: [Node(c, (c - 1, c - 1), 1, "f")] for c in range(1, 5000)}
    problem = Problem(classes, [4999])
    assert extract_exact(problem).cost == problem.cost(validate_choice(problem, tree(problem))) == 5000


@pytest.mark.parametrize(
    ("node_indices", "cause"),
    [({0: (0, 0)}, "no node"), ({0: (1, 0)}, "not a node"), ({0: (0, 0), 1: (1, 1)}, "cycle")],
)
def test_validate_choice_rejects_invalid_choice(node_indices, cause):
    problem = Problem({0: [Node(0, (1,), 1, "f")], 1: [Node(1, (), 1, "x"), Node(2, (0,), 1, "g")]}, [0])
    with pytest.raises(InvalidChoiceError, match=cause):
        validate_choice(
            problem,
            {
                class_id: problem.classes[source_class][index]
                for class_id, (source_class, index) in node_indices.items()
            },
        )
