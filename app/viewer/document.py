"""The HTML viewer: a single file that embeds its data, styles and scripts."""

import html
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from eggfold.api.explanation import FunctionExplanation, RecordedRun, record_run
from eggfold.config.options import Options
from eggfold.engine import Op
from eggfold.engine.explanation.normalization import is_structurally_identical
from eggfold.engine.explanation.recorder import RecordedEdit, RecordedRound
from eggfold.engine.locking import synchronized
from eggfold.viewer.dot import format_dot
from eggfold.viewer.snapshots import GraphSnapshot, build_snapshot

DATA_VERSION = 1
# Unlike dagre.min.js, this build includes the licence notices.
_DAGRE_PATH = "xstatic/pkg/dagre/data/dagre.js"
_SCRIPTS = ("model.js", "viewport.js", "graph.js", "panels.js")


@dataclass
class FunctionView:
    """The explanation and the e-graph snapshots of one function."""

    explanation: FunctionExplanation
    snapshots: list[GraphSnapshot]


@dataclass
class HtmlViewer:
    title: str
    function_views: Sequence[FunctionView]

    def html(self) -> str:
        resources = files(__package__)
        function_views = [
            {"chain": function_view.explanation.model_dump(), "drawings": function_view.snapshots}
            for function_view in self.function_views
        ]
        data = json.dumps(
            {"version": DATA_VERSION, "sheets": function_views}, default=vars, separators=(",", ":")
        )
        return Template(resources.joinpath("page.html").read_text("utf-8")).substitute(
            title=html.escape(self.title),
            style=resources.joinpath("page.css").read_text("utf-8"),
            data=data.replace("<", "\\u003c"),  # so that no string can close the script element
            dagre=Path(str(distribution("XStatic-Dagre").locate_file(_DAGRE_PATH))).read_text("utf-8"),
            script="\n".join(resources.joinpath(name).read_text("utf-8") for name in _SCRIPTS),
        )

    def dot(self) -> str:
        return format_dot(
            [
                (function_view.explanation.function, snapshot)
                for function_view in self.function_views
                for snapshot in function_view.snapshots
            ]
        )

    def _repr_html_(self) -> str:
        """Return an iframe, which isolates the viewer's styles and scripts from the notebook's."""
        style = "width:100%;height:760px;border:1px solid #d8dde5;border-radius:6px"
        return (
            f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'
        )


def build_viewer_for_run(run: RecordedRun) -> HtmlViewer:
    return HtmlViewer(
        run.program.name, [_build_function_view(run, function) for function in run.explanations]
    )


@synchronized
def view(
    program: Any,
    options: Options | None = None,
    *,
    function: str | None = None,
    max_steps: int | None = None,
    **changes: Any,
) -> HtmlViewer:
    """Return an HTML viewer for the steps that `explain` finds, with the e-graphs of that run."""
    return build_viewer_for_run(record_run(program, options, function, max_steps, **changes))


def _build_function_view(run: RecordedRun, function: Op) -> FunctionView:
    """Snapshot each round in which a rule fired, except a round that only confirms the previous result."""
    events = run.recorder.events.get(function, [])
    event_outputs = [
        *(event.before if isinstance(event, RecordedEdit) else event.function for event in events[1:]),
        function,
    ]
    rounds = [
        (event, output)
        for event, output in zip(events, event_outputs, strict=False)
        if isinstance(event, RecordedRound)
    ]
    snapshots: list[GraphSnapshot] = []
    had_choice = False
    for round_number, (round, output) in enumerate(rounds, 1):
        if not (had_choice and is_structurally_identical(round.function, output)):
            snapshots.append(
                build_snapshot(round, run.program, run.pipeline.cost_cache, f"round {round_number}", output)
            )
            had_choice = any(node in round.choice for node in round.nodes.values())
    return FunctionView(
        run.explanations[function],
        [snapshot for snapshot in snapshots if len(snapshot.iterations) > 1] or snapshots[:1],
    )
