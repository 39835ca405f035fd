"""The buffers of one run, and its interactions with external code."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.traits import Effect
from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.memory import Buffer, MemrefValue, make_memref_value
from eggfold.engine.semantics.op_context import ProgramPath
from eggfold.engine.semantics.outcomes import Event, MemorySnapshot
from eggfold.engine.semantics.races import ALL_MEMORY, RaceDetector
from eggfold.engine.semantics.unspecified import make_unspecified
from eggfold.engine.semantics.values import Point


class Environment:
    def __init__(self, inputs: Inputs, path: ProgramPath) -> None:
        self.inputs, self.path = inputs, path
        self.events: list[Event] = []
        self.exposed: dict[str, Buffer] = {}
        self.epoch = 0
        """The number of times that unknown ops may have written to the exposed buffers."""
        self.races = RaceDetector()
        self.uses_unspecified = False
        self._private_globals: dict[str, Buffer] = {}
        self._escape_count = self._allocation_count = 0

    def record_event(self, head: Head, operands: Sequence[Any]) -> None:
        """Record an event that observes no memory, such as a print."""
        self.races.record_access("events", is_write=True)
        self.events.append(Event(head, tuple(operands), {}, self._get_event_key(head)))

    def record_atomic(self, head: Head, view: MemrefValue, point: Point) -> None:
        """Record an atomic update of exposed memory: another thread could tell it from a load and a store."""
        if view.buffer.name and not self.inputs.is_public_view:
            location = view.buffer.name, view.byte_shift, view.get_flat_index(point)
            self.events.append(Event(head, location, {}, "an atomic update"))

    def _get_event_key(self, head: Head, callee: str | None = None) -> object:
        """Return the key by which events of `head` are compared.

        A proof must not ignore any attribute, and a counterexample must not depend on a discardable one.
        """
        if not self.inputs.is_public_view:
            return head.sort_key
        inherent = (
            print_attribute(value) for name, value in head.attrs.items() if name not in head.discardable
        )
        return head.name, callee or [*inherent], head.operand_types, head.result_types

    def run_external_op(self, head: Head, operands: Sequence[Any], callee: str | None = None) -> list[Any]:
        """Run an op that may read all exposed memory and, unless its traits say otherwise, write it."""
        name = f"event {len(self.events)}"
        self.races.record_access(ALL_MEMORY, is_write=True)
        self.races.record_access("events", is_write=True)
        self.events.append(
            Event(head, tuple(operands), self.expose_buffers(operands), self._get_event_key(head, callee))
        )
        if head.effect is Effect.UNKNOWN:
            self.epoch += 1
            for key, buffer in self.exposed.items():
                if not buffer.is_read_only:
                    buffer.written = {}
                    buffer.initial = self.inputs.make_buffer(buffer.element, key, self.epoch).initial
        return self.import_values(
            [self.inputs.make_value(type, f"{name}#{i}") for i, type in enumerate(head.result_types)]
        )

    def import_values(self, values: Sequence[Any]) -> list[Any]:
        """Return the external `values`, with each memref redirected to this run's copy of its buffer."""
        return [
            replace(x, buffer=self._import_buffer(x.buffer)) if isinstance(x, MemrefValue) else x
            for x in values
        ]

    def _import_buffer(self, buffer: Buffer) -> Buffer:
        name = buffer.name or f"buffer {len(self.exposed)}"
        return self.exposed.setdefault(
            name, replace(buffer, name=name, written=dict(buffer.written), races=self.races)
        )

    def get_global_buffer(
        self, name: str, element_type: Type, initial: Callable[[int], Any] | None
    ) -> Buffer:
        if name not in self.exposed:
            self.exposed[name] = buffer = self.inputs.make_buffer(element_type, name, self.epoch)
            buffer.initial, buffer.can_free, buffer.races = initial or buffer.initial, False, self.races
        return self.exposed[name]

    def get_private_global(
        self, name: str, element_type: Type, initial: Callable[[int], Any] | None
    ) -> Buffer:
        """Return a global that external code reaches only if a view of it escapes.

        If `initial` is None, the global is uninitialized.
        """
        if name not in self._private_globals:
            self._private_globals[name] = buffer = self._make_buffer(element_type)
            buffer.initial, buffer.can_free = initial or buffer.initial, False
        return self._private_globals[name]

    def allocate_memref(self, type: Type, shape: Point) -> MemrefValue:
        """Return a memref on a new buffer with unspecified contents."""
        view = make_memref_value(self._make_buffer(type.element), type, shape, self.path.target)
        if all(shape):
            view.buffer.size = view.get_flat_index([size - 1 for size in shape]) + 1
        return view

    @property
    def has_allocations(self) -> bool:
        return self._allocation_count > 0

    def _make_buffer(self, element_type: Type) -> Buffer:
        contents = self.make_contents(element_type)
        return Buffer(element_type, 0, contents, origin=f"storage {self._allocation_count}", races=self.races)

    def make_contents(self, element_type: Type) -> Callable[[int], Any]:
        """Return a function from a flat index to that element of a new uninitialized tensor or buffer."""
        self._allocation_count += 1
        name, target = f"uninitialized {self._allocation_count}", self.path.target
        return lambda index: make_unspecified(
            element_type, f"{name}[{index}]", target, self._read_unspecified_element
        )

    def _read_unspecified_element(self, element_type: Type, name: str) -> Any:
        self.uses_unspecified = True
        return replace(self.inputs, with_poison=False).make_element(element_type, name)

    def expose_buffers(self, values: Sequence[Any]) -> MemorySnapshot:
        """Expose the buffers of `values` to external code, and return a snapshot of all exposed buffers."""
        pending = [
            *values,
            *(element for buffer in self.exposed.values() for element in buffer.written.values()),
        ]
        for value in pending:
            if isinstance(value, str) and self.inputs.is_public_view:
                self.path.set_doubt(1, "the address of a function")
            if isinstance(value, MemrefValue) and value.buffer.name is None:
                value.buffer.name = f"allocation {self._escape_count}"
                self._escape_count += 1
                self.exposed[value.buffer.name] = value.buffer
                pending += value.buffer.written.values()
        return {name: replace(buffer, written=dict(buffer.written)) for name, buffer in self.exposed.items()}
