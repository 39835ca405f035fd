"""Statistics of optimizing a set of functions, which can be summed over the processes of one run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from eggfold.api.report import Report
from eggfold.engine import Rule
from eggfold.engine.saturation.limits import STOP_REASONS
from eggfold.engine.saturation.rewriter import RunStatistics


@dataclass
class RunSummary:
    statistics: RunStatistics
    ops_before: int
    ops_after: int
    cost_before: float
    cost_after: float
    function_count: int
    rule_errors: dict[str, str]
    """The first error of each built-in rule that failed."""
    built_ops: set[tuple[str, str]]
    """Pairs of a rule's name and the name of an op that it built."""
    gap: float | None
    illegal_ops: Counter[str]
    """Counted over the whole module, so `add_summary` leaves it unchanged."""
    verifier_errors: list[str] = field(default_factory=list)
    """A message for each function that was restored because its result did not verify."""

    def add_summary(self, other: RunSummary) -> None:
        self.statistics.merge_from(other.statistics)
        self.ops_before += other.ops_before
        self.ops_after += other.ops_after
        self.cost_before += other.cost_before
        self.cost_after += other.cost_after
        self.function_count += other.function_count
        self.rule_errors = other.rule_errors | self.rule_errors
        self.built_ops |= other.built_ops
        self.gap = None if self.gap is None else max(self.gap, other.gap or 0.0)
        self.verifier_errors += other.verifier_errors

    def build_report(
        self, user_rules: Mapping[str, Rule], seconds: float, serial_reason: str | None
    ) -> Report:
        """Build the report. Raise `RuleError` if a result did not verify after one of `user_rules` fired."""
        self._blame_invalid_result(user_rules)
        statistics = self.statistics
        expansive_rule = self._find_expansive_rule(user_rules) if statistics.stop_reasons else None
        return Report.model_construct(
            stop_reason=max(statistics.stop_reasons, key=STOP_REASONS.index, default=STOP_REASONS[0]),
            ops_before=self.ops_before,
            ops_after=self.ops_after,
            cost_before=self.cost_before,
            cost_after=self.cost_after,
            rounds=statistics.rounds,
            iterations=statistics.iterations,
            nodes=statistics.nodes,
            seconds=seconds,
            firings=dict(statistics.firings.most_common()),
            growth=dict((+statistics.growth).most_common()),
            to_blame=expansive_rule or min(statistics.unfinished & user_rules.keys(), default=None),
            unfinished=sorted(statistics.unfinished),
            reverted=sorted(statistics.reverted),
            not_lowered=dict(self.illegal_ops),
            faults=[*self.rule_errors.values(), *self.verifier_errors],
            gap=self.gap,
            serial_reason=serial_reason,
        )

    def _blame_invalid_result(self, user_rules: Mapping[str, Rule]) -> None:
        suspects = [rule for name, rule in user_rules.items() if self.statistics.firings[name]]
        if self.verifier_errors and suspects:
            message = self.verifier_errors[0]
            builders = {rule_name for rule_name, op_name in self.built_ops if f"'{op_name}'" in message}
            suspects.sort(key=lambda rule: rule.name not in builders)
            others = "".join(f"; {rule.name} fired too" for rule in suspects[1:])
            raise suspects[0].make_error(f"the result is not valid MLIR, so {message}{others}")

    def _find_expansive_rule(self, user_rules: Mapping[str, Rule]) -> str | None:
        """Return the user's rule that created the most e-nodes, unless those are few.

        Built-in rules match the e-nodes that a user's rule creates, so that rule need not have the maximum.
        """
        growth = self.statistics.growth
        name = max(user_rules, key=growth.__getitem__, default=None)
        node_count = growth[name] if name else 0
        threshold = max(self.ops_before + self.function_count, growth.total() / 20)
        return name if node_count > threshold or 0 < node_count == max(growth.values(), default=0) else None
