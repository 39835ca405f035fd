"""Formatting of a counterexample: its inputs, and the observable behavior of each function."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from pydantic import BaseModel, ConfigDict

from eggfold.engine.ir.attributes import Verbatim
from eggfold.engine.semantics.concrete_comparison import Counterexample
from eggfold.engine.semantics.memory import MemrefValue
from eggfold.engine.semantics.outcomes import Event, MemorySnapshot, Outcome
from eggfold.engine.semantics.values import Shaped
from eggfold.engine.verification.programs.symbols import NAME, SIGNATURE

MAX_MEMREF_ELEMENTS = 64
"""The contents of a memref with more elements are not printed."""

MAX_BUFFER_ELEMENTS = 256
"""The maximum number of elements printed for a global, or for the writes to one buffer."""


class CounterexampleReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    inputs: dict[str, str]
    """The arguments, the globals, and the results of external calls."""
    first: list[str]
    """The trace of the first function: its events, its memory writes, and how it terminated."""
    second: list[str]
    needs_poison: bool
    """Whether an input is poison, and no counterexample without poison was found."""


def describe_counterexample(
    example: Counterexample, argument_names: Sequence[str], is_scalable: bool
) -> CounterexampleReport:
    """Format a counterexample. `argument_names` has one name for each of its arguments."""
    pairs = list(zip(argument_names, example.arguments, strict=True))
    views = {name: value for name, value in pairs if isinstance(value, MemrefValue)}
    inputs = {name: _format_argument(name, value, views) for name, value in pairs}
    for outcome in (example.before, example.after):
        for event_index, event in enumerate(outcome.events):
            for position, type in enumerate(event.head.result_types):
                value = example.inputs.make_value(type, f"event {event_index}#{position}")
                inputs.setdefault(f"result {position} of event {event_index + 1}", format_value(value))
        for name, buffer in outcome.memory.items():
            if name.startswith("@") and buffer.size is not None and not buffer.is_read_only:
                initial = example.inputs.make_buffer(buffer.element, name).initial
                inputs[name] = repr(
                    Shaped.row([initial(i) for i in range(min(buffer.size, MAX_BUFFER_ELEMENTS))])
                )
    if other_call := example.inputs.earlier_call or example.inputs.later_call:
        inputs["order of calls"] = (
            f"{other_call} runs {'first' if example.inputs.earlier_call else 'afterwards'}"
        )
    if is_scalable:
        inputs["vscale"] = str(example.inputs.target.vscale)
    return CounterexampleReport(
        inputs=inputs,
        first=list(_format_trace(example.before, views)),
        second=list(_format_trace(example.after, views)),
        needs_poison=example.inputs.with_poison and any("poison" in text for text in inputs.values()),
    )


def format_value(value: object) -> str:
    if (
        isinstance(value, MemrefValue)
        and not value.is_poison
        and all(size <= MAX_MEMREF_ELEMENTS for size in value.shape)
    ):
        contents = value.contents
        return f"{value}, holding {contents}" if len(contents.lanes) <= MAX_MEMREF_ELEMENTS else str(value)
    return repr(value)


def _format_argument(name: str, value: Any, views: dict[str, MemrefValue]) -> str:
    aliases = (
        other for other, view in views.items() if name in views and view.buffer.name == value.buffer.name
    )
    owner = next(aliases, name)
    return format_value(value) + f", in the buffer of {owner}" * (owner != name)


def _format_trace(outcome: Outcome, views: dict[str, MemrefValue]) -> Iterator[str]:
    for event in outcome.events:
        yield from _format_memory_changes(event.memory, views)
        yield _format_event(event)
    yield from _format_memory_changes(outcome.memory, views)
    if outcome.termination == "returned":
        yield f"returns {_format_values(outcome.results) or 'nothing'}"
    else:
        yield f"{'is undefined' if outcome.termination == 'undefined' else 'stops'}: {outcome.reason}"


def _format_values(values: Sequence[Any]) -> str:
    """Format `values`. A view of a read-only buffer includes its contents, which cannot have changed."""
    return ", ".join(
        format_value(x) if isinstance(x, MemrefValue) and x.buffer.is_read_only else repr(x) for x in values
    )


def _format_event(event: Event) -> str:
    if SIGNATURE in event.head.attrs:
        values = _format_values(event.operands)
        return f"the caller runs @{event.head.attrs[NAME]}, whose arguments and results are ({values})"
    symbols = [
        text for text in event.head.attrs.values() if isinstance(text, Verbatim) and text.startswith("@")
    ]
    return f"{' '.join([event.head.mlir_name, *symbols])}({_format_values(event.operands)})"


def _format_memory_changes(memory: MemorySnapshot, views: dict[str, MemrefValue]) -> Iterator[str]:
    for name, buffer in memory.items():
        owner = next((argument for argument, view in views.items() if view.buffer.name == name), name)
        writes = [
            f"[{i}] = {element}" for i, element in islice(sorted(buffer.written.items()), MAX_BUFFER_ELEMENTS)
        ]
        if buffer.is_freed:
            yield f"frees {owner}"
        elif writes:
            yield f"leaves in the buffer of {owner}: {', '.join(writes)}"
