"""The report's plots. A plot is None if the rows have no data for it."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from eggfold.experiments.results import Row
from eggfold.experiments.summaries import AblationResult, ConfigurationSummary, compute_geometric_mean

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""The Okabe-Ito palette, which is colour-blind safe."""
GREY = "#777777"
MAX_BARS = 20
MAX_LABELLED_LINES = 7
MAX_LABEL_LENGTH = 60

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A `$` in a name is not TeX.
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "pdf.fonttype": 42,  # Publishers reject Type 3 fonts.
    "svg.hashsalt": "eggfold",
}

Plot = dict[str, bytes]
"""File contents, keyed by format."""


def draw_plots(
    rows: Sequence[Row], summaries: Sequence[ConfigurationSummary], ablations: Sequence[AblationResult]
) -> dict[str, Plot | None]:
    references = {summary.reference for summary in summaries}
    reference_name = references.pop() if len(references) == 1 else "the baseline"
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        ratios = [summary.reference_ratios for summary in summaries]
        times = [{name: 1000 * time for name, time in summary.seconds.items()} for summary in summaries]
        figures = {
            "cost": _draw_strip_plot(
                summaries,
                ratios,
                compute_geometric_mean,
                f"cost relative to {_truncate_label(reference_name)}",
                reference_line=1,
            ),
            "worth": _draw_ablation_plot(ablations),
            "growth": _draw_growth_plot(rows),
            "time": _draw_strip_plot(summaries, times, median, "milliseconds"),
        }
        return {name: _serialize_figure(figure) if figure else None for name, figure in figures.items()}


def _serialize_figure(figure: Figure) -> Plot:
    files = {"svg": io.BytesIO(), "pdf": io.BytesIO()}
    for format, file in files.items():
        figure.savefig(file, format=format, metadata={"Date" if format == "svg" else "CreationDate": None})
    return {format: file.getvalue() for format, file in files.items()}


def _truncate_label(text: str) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= MAX_LABEL_LENGTH else f"…{text[1 - MAX_LABEL_LENGTH :]}"


def _create_figure(height: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(7.5, height), layout="constrained")
    return figure, figure.subplots()


def _set_log_ticks(axis: Any, values: Sequence[float]) -> None:
    span = max(values) / min(values)
    steps = (1,) if span > 300 else (1, 2, 5) if span > 6 else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def _draw_strip_plot(
    summaries: Sequence[ConfigurationSummary],
    series: Sequence[Mapping[str, float]],
    aggregate: Callable[[list[float]], float | None],
    title: str,
    reference_line: float | None = None,
) -> Figure | None:
    """Draw a strip plot: a row per configuration, a dot per input, and a bar at `aggregate(values)`."""
    strips = [[max(value, 1e-6) for value in values.values()] for values in series]
    if not any(strips):
        return None
    figure, axes = _create_figure(0.8 + min(0.42 * len(summaries), 40))
    for row_index, (summary, values) in enumerate(zip(summaries, strips, strict=True)):
        if values:
            heights = [row_index + 0.5 * ((n + 0.5) / len(values) - 0.5) for n in range(len(values))]
            colour = GREY if summary.is_baseline else COLOURS[0]
            axes.scatter(values, heights, s=16, color=colour, alpha=0.6, linewidths=0)
            axes.vlines(aggregate(values), row_index - 0.36, row_index + 0.36, color=COLOURS[1], linewidth=2)
    if reference_line:
        axes.axvline(reference_line, color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    axes.set(xscale="log", xlabel=title, ylim=(len(summaries) - 0.5, -0.5))
    axes.set_yticks(range(len(summaries)), [_truncate_label(summary.name) for summary in summaries])
    _set_log_ticks(axes.xaxis, [value for values in strips for value in values])
    axes.grid(axis="x")
    return figure


def _draw_ablation_plot(ablations: Sequence[AblationResult]) -> Figure | None:
    largest = sorted(
        (ablation for ablation in ablations if ablation.change), key=lambda ablation: -abs(ablation.change)
    )[:MAX_BARS]
    if not largest:
        return None
    largest.sort(key=lambda ablation: -ablation.change)
    has_multiple_configurations = len({ablation.configuration for ablation in ablations}) > 1
    names = [
        _truncate_label(ablation.name + f" ({ablation.configuration})" * has_multiple_configurations)
        for ablation in largest
    ]
    figure, axes = _create_figure(0.8 + 0.22 * len(largest))
    changes = [ablation.change for ablation in largest]
    bars = axes.barh(range(len(names)), changes, color=[COLOURS[change < 0] for change in changes])
    axes.bar_label(bars, [f"{change:+.1%}" for change in changes], padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="change in cost when disabled", ylim=(len(names) - 0.4, -0.6))
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    return figure


def _draw_growth_plot(rows: Sequence[Row]) -> Figure | None:
    """Plot e-nodes by iteration for each run's largest round. With a grid, label the largest input's runs."""
    curves = []
    for row in rows:
        if row.profile and row.profile.iterations:
            largest_round = max(row.profile.iterations, key=lambda iteration: iteration.nodes).round
            curves.append(
                (
                    [
                        max(iteration.nodes, 1)
                        for iteration in row.profile.iterations
                        if iteration.round == largest_round
                    ],
                    row,
                )
            )
    if not curves:
        return None
    curves.sort(key=lambda curve: -curve[0][-1])
    has_multiple_configurations = len({row.configuration for _, row in curves}) > 1
    figure, axes = _create_figure(4.2)
    legend_entries: dict[str, tuple[Any, str]] = {}
    for sizes, row in curves:
        key = row.configuration if has_multiple_configurations else row.input
        style = {"color": "#d0d0d0", "linewidth": 0.7, "zorder": 1}
        is_comparable = not has_multiple_configurations or row.input == curves[0][1].input
        if is_labelled := is_comparable and len(legend_entries) < MAX_LABELLED_LINES:
            style = {"color": COLOURS[len(legend_entries)], "marker": ".", "zorder": 3}
        (line,) = axes.plot(range(1, len(sizes) + 1), sizes, **style)
        if is_labelled:
            legend_entries[key] = (
                line,
                f"{_truncate_label(row.configuration)}, on " * has_multiple_configurations
                + _truncate_label(row.input),
            )
    axes.set(yscale="log", xlabel="iteration", ylabel="e-nodes")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _set_log_ticks(axes.yaxis, [size for sizes, _ in curves for size in sizes])
    axes.grid(axis="y")
    lines, names = zip(*legend_entries.values(), strict=True)
    figure.legend(
        lines,
        names,
        loc="outside lower center",
        ncols=1 if has_multiple_configurations else 2,
        frameon=False,
        fontsize=8,
    )
    return figure
