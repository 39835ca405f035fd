"""Export of a saturated e-graph, and extraction from a serialized e-graph of any origin."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eggfold.api.optimization import get_optimizer
from eggfold.config.options import Options
from eggfold.config.strategies import CheckedExtractor, find_extractor
from eggfold.engine.errors import InputError, OptionError
from eggfold.engine.extraction.problem import Extractor
from eggfold.engine.extraction.validation import validate_choice
from eggfold.engine.ir.dead_code import preserve_unused_results
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.locking import synchronized
from eggfold.engine.pipeline import collect_functions
from eggfold.frontends.egraph_formats.egg import write_egg
from eggfold.frontends.egraph_formats.labelled import LabelledGraph
from eggfold.frontends.egraph_formats.serialized import read_json, write_json
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion import LiveProgram

FORMATS = {"json": write_json, "egg": write_egg}


@synchronized
def export(program: Any, format: str = "json", options: Options | None = None, **changes: Any) -> str:
    """Saturate all functions once, in one e-graph, with the last phase's rules. The program is unchanged."""
    if format not in FORMATS:
        raise OptionError(f"error: there is no format called {format}; give one of {', '.join(FORMATS)}")
    optimizer = get_optimizer(options, **changes)
    if isinstance(program, str | bytes):
        program = source.parse_source(
            program, "<input>", source.create_context(source.load_bindings())
        ).module
    live_program = LiveProgram(program, HeadTable(optimizer.library.dialects))
    pipeline, functions = optimizer.pipeline(live_program.heads), collect_functions(live_program.root)
    liveness_scope = (
        preserve_unused_results(functions, live_program.heads)
        if optimizer.options.keep_unused
        else nullcontext()
    )
    with liveness_scope:
        saturation, lowered = pipeline.lower_batch(functions, pipeline.phases[-1])
        sizes = [function.op_count for function in lowered]
        saturation.apply_eager_rules(sizes)
        saturation.saturate(sizes, len(sizes))
    return FORMATS[format](
        LabelledGraph.from_egraph(saturation.graph, pipeline.cost_cache, range(len(lowered)))
    )


class ExtractionReport(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")

    version: Literal[1] = 1
    dag_cost: float
    """The cost with each e-class counted once."""
    tree_cost: float
    """The cost with each e-class counted at every use, and each root as often as it is listed."""
    gap: float | None
    """From the exact extractor: the fraction of `dag_cost` that might still be saved."""
    seconds: float
    choices: dict[str, str]
    """The chosen e-node of each e-class reachable from the roots, children first."""


@synchronized
def extract(
    graph: Path | str | bytes,
    extractor: str | Path | Extractor = "greedy",
    time_limit: float | None = None,
    roots: Sequence[str] = (),
    name: str = "<input>",
) -> ExtractionReport:
    """Extract from egraph-serialize JSON: a `Path`, or the text itself."""
    limit_option = {} if time_limit is None else {"extractor_time_limit": time_limit}
    options = Options.of(None, extractor=extractor, **limit_option)
    extraction = CheckedExtractor(find_extractor(options.extractor), options.extractor_time_limit)
    if isinstance(graph, Path):
        try:
            name, graph = str(graph), graph.read_bytes()
        except OSError as error:
            raise InputError(f"{error.filename}: error: cannot read: {error.strerror}") from None
    labelled = read_json(graph.encode() if isinstance(graph, str) else graph, name, roots)
    problem, start = labelled.problem, time.perf_counter()
    choice = validate_choice(problem, extraction(problem))
    seconds = time.perf_counter() - start
    costs, tree_costs = labelled.input_costs, dict[int, float]()
    for class_id, node in choice.items():
        tree_costs[class_id] = costs[node.id] + sum([tree_costs[child] for child in node.children])
    return ExtractionReport(
        dag_cost=sum([costs[node.id] for node in choice.values()]),
        tree_cost=sum([tree_costs[root] for root in labelled.input_roots]),
        gap=extraction.gap,
        seconds=seconds,
        choices={
            labelled.class_names[class_id]: labelled.node_names[node.id] for class_id, node in choice.items()
        },
    )
