"""The observable outcome of a run, and the relations under which one outcome may replace another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from eggfold.engine.ir.heads import Head
from eggfold.engine.semantics.floats import Complex, Float
from eggfold.engine.semantics.integers import FALSE, TRUE, Bits, Integer, and_conditions
from eggfold.engine.semantics.memory import Buffer, MemrefValue
from eggfold.engine.semantics.reals import Real
from eggfold.engine.semantics.unspecified import Unspecified
from eggfold.engine.semantics.values import Shaped

MemorySnapshot = Mapping[str, Buffer]
"""Copies of the buffers that external code can reach, by name."""


class Event(NamedTuple):
    """A print, or an op whose effects are unknown."""

    head: Head
    operands: tuple[Any, ...]
    memory: MemorySnapshot
    key: object
    """Two events with equal keys have the same behaviour on the same operands and memory."""


@dataclass(frozen=True, eq=False)
class Outcome:
    termination: Literal["returned", "stopped", "undefined"]
    results: tuple[Any, ...] = ()
    events: tuple[Event, ...] = ()
    memory: MemorySnapshot = field(default_factory=dict)
    doubt: Bits = 0
    """Set if this is only one of the outcomes that MLIR allows."""
    reason: str = ""
    choice: str = ""
    """The description of what is unspecified, if `is_open` is set."""
    uses_unspecified: bool = False
    """Whether the run computed with uninitialized contents, or returned one such element twice."""

    @property
    def is_open(self) -> Bits:
        """Whether another run on the same inputs could have an outcome that this one does not cover."""
        return 1 if self.uses_unspecified else self.doubt

    @property
    def is_poison(self) -> bool:
        """Whether the run, which must be on concrete inputs, had no effects and returned only poison."""
        has_effects = self.events or any(buffer.written for buffer in self.memory.values())
        return bool(self.results) and not has_effects and all(getattr(x, "poison", 0) for x in self.results)

    def __str__(self) -> str:
        lines = [f"{event.head.mlir_name}({', '.join(map(repr, event.operands))})" for event in self.events]
        if self.termination != "returned":
            return "\n".join([*lines, f"{self.termination}: {self.reason}"])
        for name, buffer in self.memory.items():
            lines += [f"{name}[{index}] = {element}" for index, element in sorted(buffer.written.items())]
            lines += [f"{name} is freed"] * buffer.is_freed
        return "\n".join([*lines, f"returns {', '.join(map(repr, self.results)) or 'nothing'}"])


def check_outcome_refinement(before: Outcome, after: Outcome) -> Integer:
    """Return whether `after` may replace `before`, as an i1 that is symbolic if the inputs were."""
    return _OutcomeComparator(exact_nans=True).compare_outcomes(before, after)


def check_outcome_equality(before: Outcome, after: Outcome) -> Integer:
    """Return whether `after` refines `before` and is no more defined, except that it may fix a NaN's bits."""
    return check_outcome_refinement(before, after) & _OutcomeComparator(exact_nans=False).compare_outcomes(
        after, before
    )


@dataclass(frozen=True)
class _OutcomeComparator:
    exact_nans: bool
    _bindings: dict[str, Any] = field(default_factory=dict)
    """By name, the element of the second outcome that each unspecified element of the first is bound to."""

    def compare_outcomes(self, a: Outcome, b: Outcome) -> Integer:
        if a.termination == "undefined":
            return TRUE
        if a.termination != b.termination or len(a.events) != len(b.events):
            return FALSE
        conditions = [self.compare_values(a.results, b.results), *self.compare_memory(a.memory, b.memory)]
        for x, y in zip(a.events, b.events, strict=True):
            conditions += [self.compare_values((x.key, x.operands), (y.key, y.operands))]
            conditions += self.compare_memory(x.memory, y.memory)
        return and_conditions(conditions)

    def compare_memory(self, a: MemorySnapshot, b: MemorySnapshot) -> Iterator[Integer]:
        for name in sorted(a.keys() | b.keys()):
            x, y = a.get(name) or _make_initial_buffer(b[name]), b.get(name) or _make_initial_buffer(a[name])
            if x.is_freed != y.is_freed or x.element != y.element:
                yield FALSE
            elif not x.is_freed:
                for i in sorted(x.written.keys() | y.written.keys()):
                    yield self.compare_values(x.peek_element(i), y.peek_element(i))

    def compare_values(self, a: Any, b: Any) -> Integer:
        if isinstance(a, Unspecified) or isinstance(b, Unspecified):
            return self.compare_unspecified(a, b)
        if type(a) is not type(b):
            return FALSE
        match a:
            case Integer() | Float():
                return Integer(1, a.poison) | (
                    ~Integer(1, b.poison) & Integer(1, self.compare_elements(a, b).bits)
                )
            case Complex():
                return self.compare_values((a.re, a.im), (b.re, b.im))
            case Shaped():
                return self.compare_values(a.lanes, b.lanes) if a.shape == b.shape else FALSE
            case MemrefValue():
                is_same = (
                    _get_address_key(a) == _get_address_key(b) and a.buffer.alignment <= b.buffer.alignment
                )
                return TRUE if a.is_poison or (is_same and not b.is_poison) else FALSE
            case tuple() | list():
                return (
                    and_conditions(map(self.compare_values, a, b, strict=False))
                    if len(a) == len(b)
                    else FALSE
                )
        return TRUE if a == b else FALSE

    def compare_unspecified(self, a: Any, b: Any) -> Integer:
        """Compare elements of which at least one is unspecified.

        An unspecified element may be any value except poison, and has the same value at every occurrence.
        """
        if not isinstance(a, Integer | Float) or not isinstance(b, Integer | Float):
            return FALSE
        if not isinstance(a, Unspecified):
            return Integer(1, a.poison)
        if (bound_element := self._bindings.setdefault(a.name, b)) is b:
            return ~Integer(1, b.poison)
        if isinstance(bound_element, Unspecified):
            return TRUE if isinstance(b, Unspecified) and bound_element.name == b.name else FALSE
        return self.compare_values(bound_element, b)

    def compare_elements(self, a: Any, b: Any) -> Integer:
        if isinstance(a, Real):
            return a.eq(b)
        if isinstance(a, Integer):
            return a.eq(b) if a.width == b.width else FALSE
        if a.format is not b.format:
            return FALSE
        same_bits: Integer = a.pattern.eq(b.pattern) & ~Integer(1, b.free)
        if isinstance(a.free, int) and not a.free and self.exact_nans:
            return same_bits
        free, both_nan = Integer(1, a.free), a.is_nan & b.is_nan
        allowed: Integer = (free if self.exact_nans else free | Integer(1, b.free)) & both_nan
        return same_bits | allowed | Integer(1, (free & a.is_zero & b.is_zero).bits)


def _make_initial_buffer(buffer: Buffer) -> Buffer:
    """Return `buffer` in its initial state, to represent a global that one run never referenced."""
    return Buffer(buffer.element, buffer.size, buffer.initial)


def _get_address_key(view: MemrefValue) -> tuple[Any, ...]:
    """Return what determines the elements that `view` accesses. The stride of a unit dimension does not."""
    strides = [stride for stride, size in zip(view.strides, view.shape, strict=True) if size > 1]
    location = (view.buffer.name, view.byte_shift, view.offset, strides) if all(view.shape) else ()
    return view.element, view.shape, *location
