"""Optimizing the first program as `opt` would. Every intermediate version refines it, whatever the rules."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

from eggfold.engine.egraph.lowering import LoweredFunction
from eggfold.engine.explanation.recorder import Recorder, snapshot_function
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.dead_code import preserve_unused_results
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.structural_equivalence import has_equivalent_regions
from eggfold.engine.language.rules import Rule
from eggfold.engine.pipeline import Pipeline, collect_functions
from eggfold.engine.saturation.rewriter import Firing
from eggfold.engine.saturation.runner import Saturation


class ForwardOptimizer(Recorder):
    """An observer that records the rules fired in each function, and with `records_steps` the steps too."""

    def __init__(self, records_steps: bool) -> None:
        super().__init__()
        self.records_steps = records_steps
        self._targets: dict[Op, Op] = {}
        self._matched_versions: dict[Op, Op] = {}
        self._rules: dict[Op, dict[Rule, None]] = {}
        self._round_rules: dict[int, dict[Rule, None]] = {}

    def optimize_functions(
        self, pipeline: Pipeline, goals: Mapping[Op, Op | None], keep_unused: bool
    ) -> dict[Op, Op]:
        """Map each function to the version that equals its goal if there was one, and else to its last."""
        copies = {original: snapshot_function(original) for original in goals}
        self._targets = {copies[original]: goal for original, goal in goals.items() if goal}
        functions = [function for copy in copies.values() for function in collect_functions(copy)]
        with preserve_unused_results(functions, pipeline.heads) if keep_unused else nullcontext():
            pipeline.optimize_functions({function: len(function.walk()) for function in functions})
        return {original: self._matched_versions.get(copy, copy) for original, copy in copies.items()}

    def get_fired_rules(self, version: Op) -> list[Rule]:
        return list({rule: None for op in version.walk() for rule in self._rules.get(op, ())})

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None:
        graph = saturation.graph
        if firing.nodes:
            self._round_rules.setdefault(graph.function_index[graph.origin_node[firing.nodes[0]]], {})[
                firing.query.rule
            ] = None
        else:
            # A fold during lowering is attributed to that function; a fold inside a replacement, to none.
            self._round_rules.setdefault(len(graph.roots), {})[firing.query.rule] = None
        if self.records_steps:
            super().on_rule_fired(saturation, firing)

    def on_iteration_finished(self, saturation: Saturation) -> None:
        """Record no snapshot, since only the HTML viewer needs them."""

    def on_extracted(
        self, saturation: Saturation, lowered_functions: Sequence[LoweredFunction], choice: ExtractionResult
    ) -> None:
        for index, lowered in enumerate(lowered_functions):
            function = lowered.function
            if function in self._targets and has_equivalent_regions(function, self._targets[function]):
                del self._targets[function]
                version = self._matched_versions[function] = snapshot_function(function)
                self.events[version] = list(self.events.get(function, ()))
                self._rules[version] = dict(self._rules.get(function, {}))
            self._rules.setdefault(function, {}).update(self._round_rules.get(index, {}))
        self._round_rules = {}
        if self.records_steps:
            super().on_extracted(saturation, lowered_functions, choice)

    def on_restructure_attempt(self, rule: Rule, op: Op, function: Op) -> None:
        if self.records_steps:
            super().on_restructure_attempt(rule, op, function)

    def on_restructured(self, rule: Rule, function: Op) -> None:
        self._rules[function][rule] = None
        if self.records_steps:
            super().on_restructured(rule, function)
