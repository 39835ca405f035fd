"""The statistics that the report shows, computed from the result rows."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean, median

from eggfold.api.profile import Profile
from eggfold.engine.saturation.profiler import IterationProfile, RuleProfile
from eggfold.experiments.results import Row


@dataclass
class ConfigurationSummary:
    name: str
    is_baseline: bool
    reference: str
    """The name of the first baseline with the same cost model, or "the input" if there is none."""
    run_count: int = 0
    failure_count: int = 0
    limit_reached_count: int = 0
    """The number of inputs on which saturation stopped at a limit."""
    costs: dict[str, float] = field(default_factory=dict)  # These four dicts are keyed by input.
    input_ratios: dict[str, float] = field(default_factory=dict)
    reference_ratios: dict[str, float] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    gap: float | None = None

    @property
    def verdicts(self) -> tuple[int, int, int]:
        """The numbers of inputs on which the cost is below, equal to and above that of the reference."""
        ratios = self.reference_ratios.values()
        return sum(r < 1 for r in ratios), sum(r == 1 for r in ratios), sum(r > 1 for r in ratios)


@dataclass
class AblationResult:
    """The effect of disabling one rule or rule set in one configuration."""

    configuration: str
    name: str
    fired_count: int
    worse_count: int
    better_count: int
    failure_count: int
    change: float
    """The relative change in cost, from the geometric mean over all inputs."""
    node_change: float
    """The change in the e-node count, summed over the inputs on which the rule or set fired."""


def compute_cost_ratio(cost: float, reference: float) -> float:
    """Return the ratio of `cost` to `reference`. Both are incremented by 1, since a cost may be 0."""
    return round((cost + 1) / (reference + 1), 12)


def compute_geometric_mean(ratios: Collection[float]) -> float | None:
    return geometric_mean([max(value, 1e-12) for value in ratios]) if ratios else None


def _group_rows(rows: Sequence[Row]) -> dict[tuple[str, str], dict[str, list[Row]]]:
    """Group the repeats by configuration and ablated rule or set, and then by input."""
    groups: dict[tuple[str, str], dict[str, list[Row]]] = {}
    for row in rows:
        groups.setdefault((row.configuration, row.left_out), defaultdict(list))[row.input].append(row)
    return groups


def _compute_median(repeats: Sequence[Row], metric: str) -> float | None:
    values = [getattr(row, metric) for row in repeats if row.status == "ok"]
    return float(median(values)) if values else None


def summarize_configurations(rows: Sequence[Row]) -> list[ConfigurationSummary]:
    """Summarize each configuration. Baselines come first in `rows`, so a reference is complete when used."""
    references: dict[str, ConfigurationSummary] = {}
    summaries = []
    for (name, _), inputs in _group_rows([row for row in rows if not row.left_out]).items():
        configuration_rows = [row for repeats in inputs.values() for row in repeats]
        summary = ConfigurationSummary(
            name, configuration_rows[0].is_baseline, "the input", len(configuration_rows)
        )
        reference = references.get(configuration_rows[0].cost_model, summary if summary.is_baseline else None)
        if reference:
            references[configuration_rows[0].cost_model], summary.reference = reference, reference.name
        summary.failure_count = sum(row.status != "ok" for row in configuration_rows)
        summary.limit_reached_count = len(
            {row.input for row in configuration_rows if row.stop_reason.endswith("limit")}
        )
        summary.gap = max((row.gap for row in configuration_rows if row.gap is not None), default=None)
        for input, repeats in inputs.items():
            if (cost := _compute_median(repeats, "cost_after")) is not None:
                summary.costs[input], summary.seconds[input] = cost, _compute_median(repeats, "seconds") or 0
                summary.input_ratios[input] = compute_cost_ratio(
                    cost, _compute_median(repeats, "cost_before") or 0
                )
                if not reference:
                    summary.reference_ratios[input] = summary.input_ratios[input]
                elif input in reference.costs:
                    summary.reference_ratios[input] = compute_cost_ratio(cost, reference.costs[input])
        summaries.append(summary)
    return summaries


def summarize_ablations(rows: Sequence[Row]) -> list[AblationResult]:
    """Return a result for each ablation, sorted by descending increase in cost."""
    groups, results = _group_rows(rows), []
    for (configuration, name), inputs in groups.items():
        if not name:
            continue
        unablated_inputs = groups[configuration, ""]
        ratios, node_change = [], 0.0
        for input, repeats in inputs.items():
            if (cost := _compute_median(repeats, "cost_after")) is not None:
                ratios.append(
                    compute_cost_ratio(cost, _compute_median(unablated_inputs[input], "cost_after") or 0)
                )
                node_change += (_compute_median(repeats, "nodes") or 0) - (
                    _compute_median(unablated_inputs[input], "nodes") or 0
                )
        unchanged_count = sum(
            _compute_median(unablated_inputs[input_name], "cost_after") is not None
            for input_name in unablated_inputs.keys() - inputs.keys()
        )
        all_ratios = ratios + [1.0] * unchanged_count
        counts = (
            len(inputs),
            sum(r > 1 for r in ratios),
            sum(r < 1 for r in ratios),
            len(inputs) - len(ratios),
        )
        results.append(
            AblationResult(
                configuration, name, *counts, (compute_geometric_mean(all_ratios) or 1) - 1, node_change
            )
        )
    return sorted(results, key=lambda result: (-result.change, result.node_change, result.name))


def compute_rule_totals(rows: Sequence[Row]) -> dict[tuple[str, str], RuleProfile]:
    """Return the totals by configuration and rule, sorted by descending number of created e-nodes."""
    iterations: defaultdict[str, list[IterationProfile]] = defaultdict(list)
    for row in rows:
        iterations[row.configuration] += row.profile.iterations if row.profile else []
    profiles = {name: Profile(iterations=records) for name, records in iterations.items()}
    totals = {
        (name, rule): rule_profile
        for name, profile in profiles.items()
        for rule, rule_profile in profile.rules.items()
    }
    return dict(sorted(totals.items(), key=lambda item: -item[1].nodes))
