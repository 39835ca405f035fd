"""Detection of data races: two iterations of a parallel loop access one location, and at least one writes."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

ALL_MEMORY = "all memory"
"""The location that every access to a buffer reads, and that an op with unknown effects writes."""

_MULTIPLE_READERS = object()


@dataclass
class ParallelLoop:
    iteration: Hashable = None
    """Set by the loop. Accesses with equal values of `iteration` are ordered."""
    has_race: bool = False
    _readers: dict[Hashable, Hashable] = field(default_factory=dict)
    _writers: dict[Hashable, Hashable] = field(default_factory=dict)

    def record_access(self, location: Hashable, is_write: bool) -> None:
        iteration = self.iteration
        if self._writers.get(location, iteration) != iteration:
            self.has_race = True
        if is_write:
            self.has_race |= self._readers.get(location, iteration) != iteration
            self._writers[location] = iteration
        elif self._readers.setdefault(location, iteration) != iteration:
            self._readers[location] = _MULTIPLE_READERS


class RaceDetector:
    """Tracks the parallel loops that are executing, outermost first."""

    def __init__(self) -> None:
        self.loops: list[ParallelLoop] = []

    @contextmanager
    def enter_loop(self) -> Iterator[ParallelLoop]:
        self.loops.append(loop := ParallelLoop())
        try:
            yield loop
        finally:
            self.loops = [other for other in self.loops if other is not loop]

    def record_access(self, location: Hashable, is_write: bool) -> None:
        for loop in self.loops:
            loop.record_access(location, is_write)
