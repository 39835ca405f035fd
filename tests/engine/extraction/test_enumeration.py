import random
from itertools import islice, product

import pytest

from eggfold.engine.extraction.enumeration import ChoiceEnumerator
from eggfold.engine.extraction.problem import Node, Problem


def make_random_problem(seed):
    """Return a random acyclic problem: the children of an e-class have smaller ids."""
    rng, classes = random.Random(seed), {0: [Node(0, (), 0, "")]}
    for class_id in range(1, 7):
        operands = [tuple(rng.choices(range(class_id), k=2)) for _ in range(3)]
        classes[class_id] = [
            Node(3 * class_id + k, children, rng.randint(1, 20), "") for k, children in enumerate(operands)
        ]
    return Problem(classes, [5, 6], {3: 10})


@pytest.mark.parametrize("seed", range(8))
def test_enumerator_yields_each_choice_once_in_cost_order(seed):
    problem = make_random_problem(seed)
    all_choices = (
        dict(zip(problem.classes, nodes, strict=True)) for nodes in product(*problem.classes.values())
    )
    costs = {
        frozenset(choice[class_id].id for class_id in problem.needed(choice)): problem.cost(choice)
        for choice in all_choices
    }
    choices = ChoiceEnumerator(problem, problem.first_choice())
    assert [problem.cost(choice) for choice in choices] == sorted(costs.values())
    assert not choices.is_incomplete


def test_enumerator_yields_cheapest_choices_of_large_problem_first():
    """Each e-class has a more expensive e-node, and the last e-classes have the smallest extra cost."""
    classes = {k: [Node(2 * k, (), 0, ""), Node(2 * k + 1, (), 2.0**-k, "")] for k in range(1000)}
    problem = Problem(classes, list(classes))
    cheapest_choices = islice(ChoiceEnumerator(problem, problem.first_choice()), 10)
    assert [problem.cost(choice) for choice in cheapest_choices] == [k * 2.0**-999 for k in range(10)]
