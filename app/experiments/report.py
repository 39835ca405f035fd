"""The HTML report of an experiment: a single file, without scripts, that works offline."""

import json
from base64 import b64encode
from pathlib import Path
from statistics import median

from jinja2 import Environment, StrictUndefined

from eggfold.experiments.plots import draw_plots
from eggfold.experiments.results import Results
from eggfold.experiments.summaries import (
    compute_geometric_mean,
    compute_rule_totals,
    summarize_ablations,
    summarize_configurations,
)

MAX_RULE_ROWS = 15
"""The row limit of the growth table. results.json lists every rule."""


def render_report(results: Results) -> dict[str, bytes | None]:
    """Return the report's files by name. None marks an absent plot, which an earlier report may have had."""
    rows = results.rows
    summaries, ablations = summarize_configurations(rows), summarize_ablations(rows)
    plots = draw_plots(rows, summaries, ablations)
    cost_models = {row.configuration: row.cost_model for row in rows}
    min_costs: dict[tuple[str, str], float] = {}
    for summary in summaries:
        for input, cost in summary.costs.items():
            key = input, cost_models[summary.name]
            min_costs[key] = min(cost, min_costs.get(key, cost))
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        format_number=_format_number,
        geometric_mean=compute_geometric_mean,
        median=lambda v: median(v) if v else None,
    )
    report_html = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8")).render(
        results=results,
        provenance=results.provenance,
        spec=json.dumps(results.provenance.spec, indent=2, ensure_ascii=False),
        summaries=summaries,
        has_multiple_configurations=sum(not summary.is_baseline for summary in summaries) > 1,
        cost_models=cost_models,
        min_costs=min_costs,
        costs_before={(row.input, row.cost_model): row.cost_before for row in rows if row.status == "ok"},
        ablations=ablations,
        rules=list(compute_rule_totals(rows).items())[:MAX_RULE_ROWS],
        failures=[row for row in rows if row.status != "ok"],
        plots={name: b64encode(plot["svg"]).decode() for name, plot in plots.items() if plot},
    )
    files = {
        f"plots/{name}.{extension}": plot[extension] if plot else None
        for name, plot in plots.items()
        for extension in ("svg", "pdf")
    }
    return files | {"report.html": report_html.encode()}


def _format_number(value: float | None, format: str = "") -> str:
    if value is None:
        return "\N{EN DASH}"
    return f"{value:{format}}" if format else f"{value:,.2f}".rstrip("0").rstrip(".")
