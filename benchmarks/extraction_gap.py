"""How far the greedy and tree extractors are from optimal, on seeded random e-graphs with cycles."""

import itertools
import random
from statistics import fmean

from eggfold.engine.extraction.exact import extract_exact
from eggfold.engine.extraction.greedy import greedy
from eggfold.engine.extraction.problem import Node, Problem
from eggfold.engine.extraction.tree import tree

GRAPH_COUNT = 200


def generate_random_problem(seed, size=8):
    """Return a random problem. The first node of each class uses only earlier classes; the others use any."""
    rng, ids = random.Random(seed), itertools.count()

    def generate_node(candidates):
        children = tuple(rng.choices(candidates, k=rng.choice([0, 1, 1, 2, 2, 2, 3]))) if candidates else ()
        return Node(next(ids), children, rng.choice([0, 0.25, 1, 1, 2, 3, 8, 20]), f"op{rng.randrange(4)}")

    classes = {
        c: [generate_node(range(c))] + [generate_node(range(size)) for _ in range(rng.randrange(3))]
        for c in range(size)
    }
    weights = {c: 8.0 for c in classes if rng.random() < 0.15}
    return Problem(classes, [size - 1, *rng.sample(range(size), size // 4)], weights)


def main():
    print("| Classes | Extractor | Optimal on | Mean gap | Widest gap |\n|---|---|---|---|---|")
    for size in (8, 32, 128):
        problems = [generate_random_problem(seed, size) for seed in range(GRAPH_COUNT)]
        optima = [extract_exact(problem).cost for problem in problems]
        for extractor in (greedy, tree):
            costs = [problem.cost(extractor(problem)) for problem in problems]
            gaps = [1 - optimum / cost if cost else 0 for cost, optimum in zip(costs, optima, strict=True)]
            columns = f"{gaps.count(0)} of {GRAPH_COUNT} | {fmean(gaps):.1%} | {max(gaps):.1%}"
            print(f"| {size} | `{extractor.__name__}` | {columns} |")


if __name__ == "__main__":
    main()
