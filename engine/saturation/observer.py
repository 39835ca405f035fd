"""Callbacks for explanations, profiles and validation. Without an observer, the engine records nothing."""

from collections.abc import Sequence

from eggfold.engine.egraph.lowering import LoweredFunction
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.checkpoints import Checkpoint
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.rewriter import Firing
from eggfold.engine.saturation.runner import Saturation


class Observer:
    def on_round_started(self, saturation: Saturation) -> None:
        """Called when a round begins, with an empty e-graph."""

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None:
        """Called after a rule has built its replacement, and before that is merged with the match."""

    def on_iteration_finished(self, saturation: Saturation) -> None:
        """Called after the matches of one search have been applied."""

    def on_extracted(
        self, saturation: Saturation, functions: Sequence[LoweredFunction], choice: ExtractionResult
    ) -> None:
        """Called before the program is rewritten. A class not in `choice` keeps its representative."""

    def on_restructure_attempt(self, rule: Rule, op: Op, function: Op) -> None:
        """Called before the restructuring `rule` is tried on `op`."""

    def on_restructured(self, rule: Rule, function: Op) -> None:
        """Called after the restructuring `rule` has edited `function`."""

    def on_checkpoint_saved(self, checkpoint: Checkpoint) -> None:
        """Called after `checkpoint` is saved. `checkpoint.function` may later be restored to it."""

    def on_checkpoint_restored(self, checkpoint: Checkpoint) -> None:
        """Called after all edits to `checkpoint.function` since `checkpoint` was saved have been undone."""
