"""Schedulers, which decide in each iteration how many of each rule's matches are applied."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from eggfold.engine.egraph.database import QueryMatch
from eggfold.engine.errors import OptionError
from eggfold.engine.saturation.budget import Budget
from eggfold.engine.saturation.runner import Saturation

UNLIMITED_ITERATION = 64
"""An iteration number at which the default schedule's doubling match limits defer no match."""


class Scheduler:
    """Applies every match immediately. Subclass it for a custom schedule; each e-graph gets one instance."""

    def select(self, iteration: int, matches: Mapping[str, int]) -> Mapping[str, int]:
        """Return how many of each rule's pending `matches` to apply now. The rest are deferred."""
        return matches


class BackOff(Scheduler):
    """Bans a rule that exceeds `match_limit` for `ban_length` iterations. Each ban doubles both for it."""

    match_limit = 64
    ban_length = 2

    def __init__(self) -> None:
        self._ban_counts: Counter[str] = Counter()
        self._banned_until: dict[str, int] = {}

    def select(self, iteration: int, matches: Mapping[str, int]) -> Mapping[str, int]:
        allowed = {}
        for rule, count in matches.items():
            if self._banned_until.get(rule, 0) > iteration:
                continue
            if count <= self.match_limit << self._ban_counts[rule]:
                allowed[rule] = count
            else:
                self._banned_until[rule] = iteration + (self.ban_length << self._ban_counts[rule])
                self._ban_counts[rule] += 1
        if matches and not allowed:
            # Every rule with matches is banned, so shorten the bans instead of running empty iterations.
            skipped_iterations = min(self._banned_until[rule] for rule in matches) - iteration - 1
            self._banned_until = {
                rule: until - skipped_iterations for rule, until in self._banned_until.items()
            }
        return allowed


class _ScheduledBudget(Budget):
    """The limits on nodes and matches hold under every scheduler."""

    def __init__(self, make_scheduler: Callable[[], Scheduler], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._make_scheduler = make_scheduler
        self._scheduler: Scheduler | None = None

    def admit(self, matches: Sequence[QueryMatch], iteration: int) -> Iterator[tuple[QueryMatch, bool]]:
        try:
            self._scheduler = self._scheduler or self._make_scheduler()
            selected = self._scheduler.select(iteration, Counter(query.rule.name for query, _ in matches))
            remaining = Counter({rule: int(count) for rule, count in selected.items()})
        except (Exception, SystemExit) as error:
            raise OptionError(f"error: the scheduler failed: {error!r}") from error
        admitted = []
        for match in matches:
            remaining[match[0].rule.name] -= 1
            if remaining[match[0].rule.name] >= 0:
                admitted.append(match)
            else:
                yield match, False
        yield from super().admit(admitted, UNLIMITED_ITERATION)
        self.is_spent &= len(admitted) == len(matches)


def make_saturation_factory(make_scheduler: Callable[[], Scheduler]) -> Callable[..., Saturation]:
    def make_saturation(*arguments: Any) -> Saturation:
        saturation = Saturation(*arguments)
        saturation.make_budget = partial(_ScheduledBudget, make_scheduler)
        return saturation

    return make_saturation
