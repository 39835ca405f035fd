"""The cheapest distinct programs that may replace a function."""

from bisect import bisect_left, insort
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.explanation.normalization import normalize_function
from eggfold.engine.explanation.recorder import snapshot_function
from eggfold.engine.exploration.session import ExplorationSession
from eggfold.engine.extraction.enumeration import ChoiceEnumerator
from eggfold.engine.ir.heads import KEEP
from eggfold.engine.ir.operations import Op
from eggfold.engine.pipeline import Pipeline
from eggfold.engine.saturation.limits import STOP_REASONS, StopReason

MAX_GRAPHS, MAX_TOTAL_OPS = 8, 800
"""Patterns do not match through a directed edge, so a program that follows one gets a separate e-graph.
Beyond the two for the seeds, the e-graphs may start from `MAX_TOTAL_OPS` ops in total."""

ATTEMPTS_PER_PROGRAM = 8
"""Different extraction results can give the same program."""

ProgramEvaluator = Callable[[Op], tuple[Hashable, float] | None]
"""Returns the deduplication key and the cost of a version of the function, or None to skip that version."""


@dataclass
class EnumerationResult:
    programs: list[tuple[Op, float]]
    is_complete: bool  # the rules give no others, restructuring aside
    stop: StopReason


def find_marker(function: Op) -> Op | None:
    """Return the op that marks the single value being explored, or None."""
    return next((op for op in function.walk() if op.name == KEEP and op.attrs), None)


def find_cheapest_programs(
    function: Op, pipeline: Pipeline, rule_set: CompiledRuleSet, count: int, evaluate: ProgramEvaluator
) -> EnumerationResult:
    """Search from `function`, from its optimized version, and from the cheapest programs that refine them."""
    optimized, original = snapshot_function(function), snapshot_function(function)
    pipeline.optimize_functions({optimized: len(optimized.walk())})
    normalize_function(original, pipeline.heads)
    ranking = _Ranking(count, evaluate)
    seeds = [ranking.add_program(optimized), ranking.add_program(original)][
        ::-1
    ]  # the original has the better names
    stops, is_complete = set(pipeline.statistics.stop_reasons), True
    for _ in range(min(max(MAX_TOTAL_OPS // len(original.walk()), len(seeds)), MAX_GRAPHS)):
        if (program := ranking.take_unexplored_program(seeds)) is None:
            break
        session = ExplorationSession(
            pipeline.heads, rule_set, pipeline.cost_cache, pipeline.fast_math, keeps_all=True
        )
        session.add_function(program)
        stops.add(session.run_rules(pipeline.limits))
        is_complete &= _enumerate_programs(session, pipeline, ranking)
    stop = max(stops, key=STOP_REASONS.index, default=STOP_REASONS[0])
    is_complete &= stop == "saturated" and ranking.is_complete
    return EnumerationResult(
        [ranking.programs[key] for key in ranking.get_cheapest_keys()], is_complete, stop
    )


class _Ranking:
    """The distinct programs found so far."""

    def __init__(self, count: int, evaluate: ProgramEvaluator) -> None:
        self.count = count
        self.programs: dict[Hashable, tuple[Op, float]] = {}
        self._evaluate = evaluate
        self._costs: list[float] = []  # sorted
        self._explored: set[Hashable] = set()  # programs whose terms are all in an e-graph that was searched

    def add_program(self, program: Op, is_explored: bool = False) -> Hashable:
        if (evaluation := self._evaluate(program)) is None:
            return None
        key, cost = evaluation
        if key not in self.programs:
            self.programs[key] = program, cost
            insort(self._costs, cost)
        if is_explored:
            self._explored.add(key)
        return key

    def get_cheapest_keys(self) -> list[Hashable]:
        return sorted(self.programs, key=lambda key: self.programs[key][1])[: self.count]

    def is_outranked(self, key: Hashable) -> bool:
        return key in self.programs and bisect_left(self._costs, self.programs[key][1]) >= self.count

    def take_unexplored_program(self, seeds: Sequence[Hashable]) -> Op | None:
        """Return the next program to search from, and mark it as explored."""
        for key in (*seeds, *self.get_cheapest_keys()):
            if key in self.programs and key not in self._explored:
                self._explored.add(key)
                return self.programs[key][0]
        return None

    @property
    def is_complete(self) -> bool:
        return self._explored >= self.programs.keys() and len(self.programs) <= self.count


def _enumerate_programs(session: ExplorationSession, pipeline: Pipeline, ranking: _Ranking) -> bool:
    """Add the cheapest programs of `session` to `ranking`, and return whether that enumerated all of them."""
    problem, lowered = session.build_problem(0, pipeline.cost_cache), session.functions[0]
    if marker := find_marker(lowered.function):
        problem = replace(problem, roots=[session.graph.find(lowered.classes[marker.operands[0]])])
    choices = ChoiceEnumerator(problem, {**problem.first_choice(), **pipeline.extractor(problem)})
    keys: set[Hashable] = set()
    for attempt_count, choice in enumerate(choices):
        if len(keys) > ranking.count or attempt_count > ATTEMPTS_PER_PROGRAM * ranking.count:
            return False
        key = ranking.add_program(
            session.elaborate_function(0, choice), not any(n.is_refinement for n in choice.values())
        )
        if ranking.is_outranked(key):
            return False
        keys.add(key)
    return not choices.is_incomplete
