"""Per-rule, per-iteration statistics of one optimization."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eggfold.api.optimization import Optimizer, optimize
from eggfold.api.report import Report
from eggfold.config.options import Options
from eggfold.engine.locking import synchronized
from eggfold.engine.saturation.profiler import IterationProfile, Profiler, RuleProfile

GROWTH_FRACTION = 0.8
"""Growth is attributed to the fewest rules that together created this fraction of the new e-nodes."""


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    iterations: list[IterationProfile]

    @property
    def rules(self) -> dict[str, RuleProfile]:
        """The totals of each rule, in descending order of e-nodes created."""
        rows_by_rule: dict[str, list[tuple[Any, ...]]] = {}
        for iteration in self.iterations:
            for name, statistics in iteration.rules.items():
                rows_by_rule.setdefault(name, []).append(astuple(statistics))
        totals = {
            name: RuleProfile(*map(sum, zip(*rows, strict=True))) for name, rows in rows_by_rule.items()
        }
        return dict(sorted(totals.items(), key=lambda item: (-item[1].nodes, -item[1].matches, item[0])))

    @property
    def growth(self) -> dict[str, float]:
        """The rules that created most of the new e-nodes, each with its fraction."""
        rules = self.rules
        total, shares = sum(statistics.nodes for statistics in rules.values()), dict[str, float]()
        for name, statistics in rules.items():
            if statistics.nodes and sum(shares.values()) < GROWTH_FRACTION:
                shares[name] = statistics.nodes / total
        return shares

    def summary(self) -> str:
        iterations = _format_table(
            ["round", "iteration", "e-nodes", "classes", "matches", "new", "unions", "ms", "most nodes from"],
            (
                _build_iteration_row(iteration_number, iteration)
                for iteration_number, iteration in enumerate(self.iterations, 1)
            ),
        )
        rules = _format_table(
            ["matches", "firings", "new", "unions", "used", "ms", "rule"],
            (
                [*astuple(statistics)[:-1], f"{1000 * statistics.seconds:.1f}", name]
                for name, statistics in self.rules.items()
            ),
        )
        shares = ", ".join(f"{name} ({share:.0%})" for name, share in self.growth.items())
        return f"{iterations}\n\n{rules}\n\ngrowth comes from: {shares or 'no rule'}"


def _build_iteration_row(iteration_number: int, iteration: IterationProfile) -> list[object]:
    rules = iteration.rules
    counts = [
        sum(getattr(statistics, name) for statistics in rules.values())
        for name in ("matches", "nodes", "unions")
    ]
    top_rule = max(rules, key=lambda name: rules[name].nodes) if counts[1] else ""
    milliseconds = f"{1000 * iteration.seconds:.1f}"
    return [
        iteration.round,
        iteration_number,
        iteration.nodes,
        iteration.classes,
        *counts,
        milliseconds,
        top_rule,
    ]


def _format_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Format a table with right-aligned numbers and a name in the last column."""
    return "\n".join(
        f"{''.join(f'{cell:>10}' for cell in cells)}  {name}".rstrip() for *cells, name in (headers, *rows)
    )


def run_with_profiler(optimizer: Optimizer, module: Any) -> tuple[Report, Profile]:
    profiler = Profiler()
    return optimizer.run(module, observer=profiler), Profile(iterations=profiler.iterations)


@synchronized
def profile(program: Any, options: Options | None = None, **changes: Any) -> Profile:
    """Optimize as `optimize` does, and return the profile."""
    profiler = Profiler()
    optimize(program, options, observer=profiler, **changes)
    return Profile(iterations=profiler.iterations)
