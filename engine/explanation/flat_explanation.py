"""Converting a recording to a short chain of steps."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, takewhile

from eggfold.engine.explanation.derivation import derive_steps
from eggfold.engine.explanation.normalization import (
    eliminate_common_subexpressions,
    is_structurally_identical,
)
from eggfold.engine.explanation.proof_graph import ProofGraph
from eggfold.engine.explanation.proof_search import ProofSearch, build_initial_paths
from eggfold.engine.explanation.recorder import (
    EGraphHistory,
    RecordedEdit,
    RecordedRound,
    Recorder,
    snapshot_function,
)
from eggfold.engine.explanation.step_replay import StepReplayer
from eggfold.engine.explanation.steps import (
    CANONICAL_ORDERING,
    DEAD_CODE,
    GAP,
    VALUE_NUMBERING,
    ProofStep,
    has_gap,
    verify_step,
)
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.pipeline import Pipeline

SHORTENING_BUDGET = 60_000
"""The ops that may be visited in trying to eliminate steps: enough for 30 steps of a function of 100 ops."""

SEARCH_BUDGET = 20_000
"""The ops that may be visited in searching for the steps that a recording does not provide."""

SHORT_CHAIN_LENGTH = 6
"""Eliminating a step means replaying the later ones. Only up to this length are all of them always tried."""


class Explainer:
    """Explains the rewrites of a pipeline whose observer is a `Recorder`."""

    def __init__(self, pipeline: Pipeline, search_budget: int = SEARCH_BUDGET) -> None:
        assert isinstance(pipeline.observer, Recorder)
        self.recorder = pipeline.observer
        self.replayer = StepReplayer(pipeline.heads, pipeline.phases[-1], pipeline.plan_cache)
        self._search_budget = search_budget
        self._remaining_budget = 0
        self._proof_graphs: dict[tuple[int, int], ProofGraph] = {}

    def explain_run(self, function: Op) -> list[ProofStep]:
        """Return the steps from `function` as it was when the pipeline started to its current state."""
        events = self.recorder.events.get(function, [])
        starts = [event.before if isinstance(event, RecordedEdit) else event.function for event in events]
        ends = [*starts[1:], snapshot_function(function)]
        steps: list[ProofStep] = []
        max_steps = self.recorder.get_step_limit(starts[0] if starts else function)
        for event, start, end in zip(events, starts, ends, strict=False):
            if len(steps) >= max_steps:
                steps += self.find_builtin_steps(start, ends[-1])
                break
            if isinstance(event, RecordedEdit):
                steps.append(ProofStep(event.rule.name, start, event.after, event.rule, site=event.site))
                steps += self.find_builtin_steps(event.after, end)
            else:
                steps += self._derive_chain(event, end, max_steps - len(steps))
        steps = self._shorten_chain(steps)
        # The two print identically, but only the engine's version has the locations of the output.
        return [*steps[:-1], replace(steps[-1], after=ends[-1])] if steps else []

    def explain_round(self, round: RecordedRound, end: Op) -> list[ProofStep]:
        """Return the steps from the function of `round`, through the e-nodes of its choice, to `end`."""
        return self._shorten_chain(
            self._derive_chain(round, end, self.recorder.get_step_limit(round.function))
        )

    def explain_joint_saturation(self, first: RecordedRound, second: RecordedRound) -> list[ProofStep]:
        """Return the steps between two jointly saturated functions, rewriting both to the chosen e-nodes."""
        start, end, compute_fingerprint = first.function, second.function, self.replayer.compute_fingerprint
        forward_steps = self._shorten_chain(self._derive_steps(first, self.recorder.get_step_limit(start)))
        backward_steps: list[ProofStep] = []
        if compute_fingerprint(forward_steps[-1].after if forward_steps else start) != compute_fingerprint(
            end
        ):
            reversed_steps = map(
                ProofStep.reverse_direction,
                self._shorten_chain(self._derive_steps(second, self.recorder.get_step_limit(end))),
            )
            backward_steps = list(takewhile(self.verify_step, reversed_steps))[::-1]
        return self._connect_chains(start, forward_steps, backward_steps, end, first.history)

    def _derive_steps(self, round: RecordedRound, max_steps: int) -> list[ProofStep]:
        return derive_steps(round, self._get_proof_graph(round.history), self.replayer, max_steps)

    def _derive_chain(self, round: RecordedRound, end: Op, max_steps: int) -> list[ProofStep]:
        steps = self._derive_steps(round, max_steps)
        if len(steps) >= max_steps:
            return steps + self.find_builtin_steps(steps[-1].after, end)
        return self._connect_chains(round.function, steps, [], end, round.history)

    def _connect_chains(
        self,
        start: Op,
        forward_steps: list[ProofStep],
        backward_steps: list[ProofStep],
        end: Op,
        history: EGraphHistory,
    ) -> list[ProofStep]:
        """Connect `forward_steps`, which begin at `start`, to `backward_steps`, which finish at `end`."""
        connecting_steps = self.find_builtin_steps(
            forward_steps[-1].after if forward_steps else start,
            backward_steps[0].before if backward_steps else end,
        )
        if has_gap(connecting_steps) and self._search_budget:
            proof_search = ProofSearch(self.replayer, self._compute_invariant_key, self._connect_without_gap)
            paths = build_initial_paths(start, forward_steps, backward_steps, end)
            if (
                chain := proof_search.find_chain(paths, history.get_fired_rules(), self._search_budget)
            ) is not None:
                return chain
        return [*forward_steps, *connecting_steps, *backward_steps]

    def _compute_invariant_key(self, function: Op) -> Hashable:
        """Return a key for `function` that no built-in step changes."""
        return self.replayer.compute_fingerprint(function)

    def _connect_without_gap(self, start: Op, end: Op) -> list[ProofStep] | None:
        steps = self.find_builtin_steps(start, end)
        return None if has_gap(steps) else steps

    def verify_step(self, step: ProofStep) -> bool:
        return verify_step(step, self.replayer)

    def _get_proof_graph(self, history: EGraphHistory) -> ProofGraph:
        key = id(history), len(history.firings)
        if key not in self._proof_graphs:
            self._proof_graphs[key] = ProofGraph(history)
        return self._proof_graphs[key]

    def find_builtin_steps(self, start: Op, end: Op) -> list[ProofStep]:
        """Return the built-in steps from `start` to `end`, or a gap if they do not suffice."""
        if is_structurally_identical(start, end):
            return []
        if self.replayer.compute_fingerprint(start) != self.replayer.compute_fingerprint(end):
            return [ProofStep(GAP, start, end)]
        steps = []
        for name, action in (
            (VALUE_NUMBERING, eliminate_common_subexpressions),
            (DEAD_CODE, remove_dead_code),
        ):
            copy = snapshot_function(start)
            if action(copy) and len(copy.walk()) >= len(end.walk()):
                steps.append(ProofStep(name, start, copy))
                start = copy
        if not is_structurally_identical(start, end):
            steps.append(
                ProofStep(
                    VALUE_NUMBERING if len(end.walk()) < len(start.walk()) else CANONICAL_ORDERING, start, end
                )
            )
        return steps

    def _shorten_chain(self, steps: list[ProofStep]) -> list[ProofStep]:
        """Eliminate each rule application without which the other steps still reach the same function."""
        self._remaining_budget = 0 if has_gap(steps) else SHORTENING_BUDGET
        get_uses, is_short = cache(_collect_uses), len(steps) <= SHORT_CHAIN_LENGTH
        for index in reversed(range(len(steps))):
            if steps[index].rule and self._remaining_budget > 0:
                tail = steps[index:]
                max_steps = len(tail) if is_short else _compute_use_lifetime(tail, get_uses)
                if max_steps and (rest := self._replay_without_first(tail, max_steps)) is not None:
                    steps[index:] = rest
        merged: list[ProofStep] = []
        for step in steps:
            if merged and step.rule is None and step.name == merged[-1].name:
                step = replace(step, before=merged.pop().before)
            merged.append(step)
        return merged

    def _replay_without_first(self, steps: Sequence[ProofStep], max_steps: int) -> list[ProofStep] | None:
        """Replay `steps` without the first. Return None unless they rejoin the chain within `max_steps`."""
        compute_fingerprint, current = self.replayer.compute_fingerprint, steps[0].before
        replayed: list[ProofStep] = []
        for index, step in enumerate(steps[:max_steps]):
            if index and step.rule:
                self._remaining_budget -= len(current.walk())
                outcomes = (
                    self.replayer.generate_outcomes(current, step.rule, step.site) if step.site else iter(())
                )
                candidates = [outcome for outcome, _ in islice(outcomes, 4)]
                if not candidates or self._remaining_budget < 0:
                    return None
                after = next(
                    (
                        candidate
                        for candidate in candidates
                        if compute_fingerprint(candidate) == compute_fingerprint(step.after)
                    ),
                    candidates[0],
                )
                replayed.append(replace(step, before=current, after=after))
                current = after
            if (step.rule or not index) and compute_fingerprint(current) == compute_fingerprint(step.after):
                rest = list(steps[index + 1 :])
                end = step.after
                while rest and rest[0].rule is None:
                    end = rest.pop(0).after
                return replayed + self.find_builtin_steps(current, end) + rest
        return None


def _compute_use_lifetime(steps: Sequence[ProofStep], get_uses: Callable[[Op], set[Hashable]]) -> int:
    """Return the number of steps after which the uses that `steps[0]` created are gone; 0 if one remains.

    A chain without `steps[0]` is likely to rejoin this chain only within that many steps.
    """
    new_uses = get_uses(steps[0].after) - get_uses(steps[0].before)
    if not new_uses:
        return len(steps)
    if not new_uses.isdisjoint(get_uses(steps[-1].after)):
        return 0
    return next(count for count, step in enumerate(steps, 1) if new_uses.isdisjoint(get_uses(step.after)))


def _collect_uses(function: Op) -> set[Hashable]:
    """Return the def-use edges of `function` by source location, which a replacement op inherits."""

    def get_origin(value: Ssa) -> Hashable:
        op = value.definer or value.owner.parent
        return id(op and op.location), value.definer is None, value.position

    return {(id(op.location), get_origin(value)) for op in function.walk() for value in op.operands}
