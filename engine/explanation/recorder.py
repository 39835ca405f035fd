"""An observer that records the data for explanations and for the HTML viewer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import NO_NODE, LoweredFunction
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.checkpoints import Checkpoint
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.saturation.rewriter import Firing
from eggfold.engine.saturation.runner import Saturation

STEP_BUDGET = 100_000
"""Each step copies the function, so the default step limit is `max(MIN_STEPS, STEP_BUDGET // op count)`."""
MIN_STEPS = 8

IrEntity = Op | Ssa
"""What an e-node represents: an op, a block argument, or one result of an op that has several."""


def to_entity(value: Ssa) -> IrEntity:
    return value.owner if isinstance(value.owner, Op) and len(value.owner.results) == 1 else value


def snapshot_function(function: Op, values: dict[Ssa, Ssa] | None = None) -> Op:
    """Return a copy of `function` that is not linked into its block, but resolves the enclosing symbols."""
    copy = clone_op(function, values)
    copy.block = function.block
    return copy


class IterationSnapshot(NamedTuple):
    """The state of an e-graph after an iteration."""

    parent: list[int]
    subsumed: frozenset[int]
    firing_count: int


@dataclass
class EGraphHistory:
    """The firings and iteration snapshots of one e-graph."""

    graph: EGraph
    firings: list[Firing] = field(default_factory=list)
    node_counts: list[int] = field(default_factory=list)  # the number of nodes after each firing
    snapshots: list[IterationSnapshot] = field(default_factory=list)

    def get_fired_rules(self) -> list[Rule]:
        return list(dict.fromkeys(firing.query.rule for firing in self.firings))

    def record_snapshot(self) -> None:
        iteration = IterationSnapshot(
            list(self.graph.parent), frozenset(self.graph.subsumed), len(self.firings)
        )
        if not self.snapshots or iteration != self.snapshots[-1]:
            self.snapshots.append(iteration)


@dataclass
class RecordedRound:
    """One function in one e-graph: a copy of it as it was lowered, and the extraction result."""

    history: EGraphHistory
    function_index: int  # among the e-graph's functions
    function: Op
    nodes: dict[IrEntity, int]
    choice: ExtractionResult


class RecordedEdit(NamedTuple):
    """A change to a function by a restructuring rule."""

    rule: Rule
    site: Op
    before: Op
    after: Op


class Recorder(Observer):
    def __init__(self, max_steps: int | None = None) -> None:
        """`max_steps` is the step limit for each function. By default it depends on the function's size."""
        self._max_steps = max_steps
        self._remaining_edits: dict[Op, int] = {}  # each edit counts as one step
        self.events: dict[Op, list[RecordedRound | RecordedEdit]] = {}
        self._histories: dict[EGraph, EGraphHistory] = {}
        self._event_counts: dict[Checkpoint, int] = {}
        self._site: Op | None = None
        self._function: Op | None = None
        self._before: Op | None = None

    def get_step_limit(self, function: Op) -> int:
        return self._max_steps or max(MIN_STEPS, STEP_BUDGET // len(function.walk()))

    def get_history(self, saturation: Saturation | EGraph) -> EGraphHistory:
        graph = saturation if isinstance(saturation, EGraph) else saturation.graph
        if graph not in self._histories:
            self._histories[graph] = EGraphHistory(graph)
        return self._histories[graph]

    def record_round(
        self, saturation: Saturation | EGraph, lowered: LoweredFunction, index: int, choice: ExtractionResult
    ) -> RecordedRound:
        """Record a copy of the function of `lowered`, which must not have changed since it was lowered."""
        values: dict[Ssa, Ssa] = {}
        copy = snapshot_function(lowered.function, values)
        ops = dict(zip(lowered.function.walk(), copy.walk(), strict=True))
        nodes: dict[IrEntity, int] = {
            ops[op]: node for op, node in lowered.schedule if op and node != NO_NODE
        }
        nodes |= {
            to_entity(values[value]): node for value, node in lowered.classes.items() if value in values
        }
        return RecordedRound(self.get_history(saturation), index, copy, nodes, choice)

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None:
        history = self.get_history(saturation)
        history.firings.append(firing)
        history.node_counts.append(len(saturation.graph))

    def on_iteration_finished(self, saturation: Saturation) -> None:
        self.get_history(saturation).record_snapshot()

    def on_extracted(
        self, saturation: Saturation, lowered_functions: Sequence[LoweredFunction], choice: ExtractionResult
    ) -> None:
        self.get_history(saturation).record_snapshot()
        for index, lowered in enumerate(lowered_functions):
            if lowered.function not in self.events:
                self.events[lowered.function], self._remaining_edits[lowered.function] = (
                    [],
                    self.get_step_limit(lowered.function),
                )
            self.events[lowered.function].append(self.record_round(saturation, lowered, index, choice))
        self._before = None

    def on_restructure_attempt(self, rule: Rule, op: Op, function: Op) -> None:
        # A rule that fails to match leaves the function unchanged, so one copy serves until the next edit.
        if self._remaining_edits[function] and (self._before is None or self._function is not function):
            self._function, self._before = function, snapshot_function(function)
        self._site = op

    def on_restructured(self, rule: Rule, function: Op) -> None:
        if not self._remaining_edits[function]:
            return
        assert self._site and self._before
        self._remaining_edits[function] -= 1
        self.events[function].append(
            RecordedEdit(rule, self._site, self._before, snapshot_function(function))
        )
        self._before = None

    def on_checkpoint_saved(self, checkpoint: Checkpoint) -> None:
        self._event_counts[checkpoint] = len(self.events.get(checkpoint.function, ()))

    def on_checkpoint_restored(self, checkpoint: Checkpoint) -> None:
        events, count = self.events.get(checkpoint.function, []), self._event_counts[checkpoint]
        if undone_edits := sum(isinstance(event, RecordedEdit) for event in events[count:]):
            self._remaining_edits[checkpoint.function] += undone_edits
        del events[count:]
        self._before = None
