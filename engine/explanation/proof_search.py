"""Searching for the steps that a recording does not provide.

An e-graph contains all terms for a value at once, and a function only one. So the chains that follow the
firings from two functions may have no function in common. This bidirectional search continues from every
function on both chains, until built-in steps connect a pair of them.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from eggfold.engine.explanation.step_replay import StepReplayer
from eggfold.engine.explanation.steps import ProofStep
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.rules import Rule

Connector = Callable[[Op, Op], list[ProofStep] | None]
"""Returns the built-in steps from one function to another, or None if they do not suffice."""


class SearchPath(NamedTuple):
    """A function, and the steps from the start to it or, if `is_backward`, from it to the end."""

    function: Op
    steps: Sequence[ProofStep]
    is_backward: bool


def build_initial_paths(
    start: Op, forward_steps: Sequence[ProofStep], backward_steps: Sequence[ProofStep], end: Op
) -> list[SearchPath]:
    """Return a path for each function of `forward_steps` from `start`, and of `backward_steps` to `end`."""
    return [
        *(
            SearchPath(step.after, forward_steps[: k + 1], False)
            for k, step in reversed(list(enumerate(forward_steps)))
        ),
        SearchPath(start, (), False),
        *(SearchPath(step.before, backward_steps[k:], True) for k, step in enumerate(backward_steps)),
        SearchPath(end, (), True),
    ]


class ProofSearch:
    def __init__(
        self, replayer: StepReplayer, compute_key: Callable[[Op], Hashable], connect: Connector
    ) -> None:
        """Only functions for which `compute_key` returns the same key are passed to `connect`."""
        self._replayer, self._compute_key, self._connect = replayer, compute_key, connect

    def find_chain(
        self, initial_paths: Sequence[SearchPath], rules: Collection[Rule], budget: int
    ) -> list[ProofStep] | None:
        """Return a complete chain, or None if none is found before `budget` ops have been visited."""
        target_histograms = {
            initial_path.is_backward: _count_ops_by_name(initial_path.function)
            for initial_path in reversed(initial_paths)
        }
        queues: dict[bool, list[tuple[int, int, int, SearchPath]]] = {False: [], True: []}
        paths_by_key: dict[tuple[bool, Hashable], list[SearchPath]] = {}
        seen: set[tuple[bool, int]] = set()
        sequence_numbers, side, depth = count(), False, 0
        new_paths: Iterator[SearchPath] = iter(initial_paths)
        while True:
            for path in new_paths:
                function, _, is_backward = path
                histogram = _count_ops_by_name(function)
                if depth and (budget := budget - histogram.total()) < 0:
                    return None
                if (identity := (is_backward, self._replayer.compute_fingerprint(function))) in seen:
                    continue
                seen.add(identity)
                key = self._compute_key(function)
                for other in paths_by_key.get((not is_backward, key), ()):
                    first, second = (other, path) if is_backward else (path, other)
                    if (connecting_steps := self._connect(first.function, second.function)) is not None:
                        return [*first.steps, *connecting_steps, *second.steps]
                paths_by_key.setdefault((is_backward, key), []).append(path)
                target_histogram = target_histograms[not is_backward]
                distance = (histogram - target_histogram).total() + (target_histogram - histogram).total()
                heapq.heappush(queues[is_backward], (depth + distance, next(sequence_numbers), depth, path))
            side = not side if queues[not side] else side
            if not queues[side] or budget <= 0:
                return None
            _, _, depth, path = heapq.heappop(queues[side])
            budget -= len(path.function.walk())
            new_paths, depth = self._extend_path(path, rules), depth + 1

    def _extend_path(self, path: SearchPath, rules: Collection[Rule]) -> Iterator[SearchPath]:
        """Yield the one-step extensions of `path`. A backward path can use only exact equalities."""
        function, steps, is_backward = path
        for rule, outcome, is_exact in self._replayer.generate_all_outcomes(
            function, rules, fold_constants=is_backward
        ):
            if not is_backward:
                yield SearchPath(outcome, [*steps, ProofStep(rule.name, function, outcome, rule)], False)
            elif is_exact:
                yield SearchPath(outcome, [ProofStep(rule.name, outcome, function, rule, True), *steps], True)


def _count_ops_by_name(function: Op) -> Counter[str]:
    return Counter(op.name for op in function.walk())
