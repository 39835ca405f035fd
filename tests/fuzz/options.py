"""Random options for the optimizer: limits, choices and orders of rules, cost models and strategies."""

import random
import zlib
from dataclasses import dataclass, replace

from eggfold import Optimizer
from eggfold.engine import CostModel
from eggfold.rules import load_rule_set


@dataclass(frozen=True)
class RandomCosts(CostModel):
    seed: int

    def op(self, head):
        return [0, 1, 1, 3, 10, 100][zlib.crc32(f"{self.seed}{head.sort_key}".encode()) % 6]

    def use(self, head):
        return 0


class AdversarialCosts(CostModel):
    """Prefers what the default model avoids, and so extracts any unsound e-node that an e-class contains."""

    def op(self, head):
        return 50 if head.constant else 1 / (1 + super().op(head))

    def use(self, head):
        return 0

    def __repr__(self):
        return "AdversarialCosts()"


def make_random_optimizer(seed, **fixed):
    """Return an optimizer with random options and the options in `fixed`, and a description of the former."""
    rng = random.Random(seed)
    rule_sets = [load_rule_set("folds"), load_rule_set("algebra")]
    # Disabling some rules lets the rules that they would preempt fire.
    if fraction := rng.choice([None, None, 1, 1, 0.7]):
        rule_sets = [
            replace(s, rules=tuple(rng.sample(s.rules, int(fraction * len(s.rules))))) for s in rule_sets
        ]
    options = {
        "cost": rng.choice(["default", "default", "count", "work", RandomCosts(seed), AdversarialCosts()]),
        "node_limit": rng.choice([None, 5, 20, 40, 100]),
        "iteration_limit": rng.choice([64, 64, 64, 1, 3]),
        "lower": rng.choice([(), ("shape",)]),
        "extractor": rng.choice(["greedy", "greedy", "greedy", "tree"]),
        "schedule": rng.choice(["default", "default", "default", "all", "backoff", "greedy"]),
    }
    descriptions = [f"{name}={value!r}" for name, value in options.items()]
    descriptions += [f"{fraction:.0%} of the rules, shuffled"] if fraction else []
    # On a busy machine, the time limit would change the result.
    return Optimizer(
        rules=rule_sets, time_limit=1e9, **options, **fixed
    ), f"{', '.join(descriptions)} (from seed {seed})"
