"""An observer that counts and times each rule in each iteration."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from eggfold.engine.egraph.database import QueryMatch
from eggfold.engine.egraph.lowering import LoweredFunction
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.saturation.rewriter import Firing, RewriteCandidate
from eggfold.engine.saturation.rule_usage import FiringRecord, find_used_firings
from eggfold.engine.saturation.runner import Saturation


@dataclass
class RuleProfile:
    """The counts and the time of one rule."""

    matches: int = 0
    firings: int = 0
    nodes: int = 0
    unions: int = 0
    """Classes merged, and refinement edges added."""
    used: int = 0
    """Firings that the program extracted at the end of their round depends on."""
    seconds: float = 0.0


@dataclass
class IterationProfile:
    round: int
    nodes: int
    classes: int
    seconds: float
    """The total time, including egglog's search and, in the first iteration of a round, lowering."""
    rules: dict[str, RuleProfile] = field(default_factory=dict)


class Profiler(Observer):
    def __init__(self) -> None:
        self.iterations: list[IterationProfile] = []
        self._round = 0
        self._rule_profiles: defaultdict[str, RuleProfile] = defaultdict(RuleProfile)
        self._firings: list[FiringRecord] = []
        self._firing_profiles: list[RuleProfile] = []  # for each of `_firings`, the profile that counts it
        self._start_time = 0.0

    def on_round_started(self, saturation: Saturation) -> None:
        self._round += 1
        self._start_time = perf_counter()
        # Wrapping these methods here keeps all timer calls out of a run that is not profiled.
        rewriter = saturation.rewriter
        vars(rewriter).update(
            evaluate_match=self._wrap_with_timer(rewriter.evaluate_match, is_match=True),
            apply_subsuming_rewrite=self._wrap_with_timer(rewriter.apply_subsuming_rewrite),
            apply_rewrite=self._wrap_with_timer(rewriter.apply_rewrite),
        )

    def _wrap_with_timer[Tried: (QueryMatch, RewriteCandidate), T](
        self, method: Callable[[Tried], T], is_match: bool = False
    ) -> Callable[[Tried], T]:
        def call_timed(match: Tried) -> T:
            start = perf_counter()
            result = method(match)
            profile = self._rule_profiles[match[0].rule.name]
            profile.matches += is_match
            profile.seconds += perf_counter() - start
            return result

        return call_timed

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None:
        profile, new_nodes = (
            self._rule_profiles[firing.query.rule.name],
            range(firing.first_new_node, len(saturation.graph)),
        )
        profile.matches += not firing.nodes
        profile.firings += 1
        profile.nodes += len(new_nodes)
        profile.unions += sum(old != new for old, new in firing.pairs)
        self._firings.append(FiringRecord(firing.nodes, new_nodes, firing.pairs))
        self._firing_profiles.append(profile)

    def on_iteration_finished(self, saturation: Saturation) -> None:
        graph = saturation.graph
        seconds = perf_counter() - self._start_time
        classes = sum(node == parent for node, parent in enumerate(graph.parent))
        self.iterations.append(
            IterationProfile(self._round, len(graph), classes, seconds, dict(self._rule_profiles))
        )
        self._rule_profiles.clear()
        self._start_time = perf_counter()

    def on_extracted(
        self, saturation: Saturation, functions: Sequence[LoweredFunction], choice: ExtractionResult
    ) -> None:
        if self._rule_profiles or not self.iterations or self.iterations[-1].round != self._round:
            self.on_iteration_finished(saturation)
        for index in find_used_firings(saturation.graph, choice, self._firings):
            self._firing_profiles[index].used += 1
        self._firings, self._firing_profiles = [], []

    def on_restructure_attempt(self, rule: Rule, op: Op, function: Op) -> None:
        self._start_time = perf_counter()

    def on_restructured(self, rule: Rule, function: Op) -> None:
        profile = self.iterations[-1].rules.setdefault(rule.name, RuleProfile())
        profile.firings += 1
        profile.used += 1
        profile.seconds += perf_counter() - self._start_time
