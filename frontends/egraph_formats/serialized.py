"""The JSON of egraph-serialize, which extraction-gym and egglog's visualizer read."""

import codecs
import json
import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eggfold.engine.errors import InputError
from eggfold.engine.extraction.costs import INFINITE_COST
from eggfold.engine.extraction.problem import Node, Problem
from eggfold.engine.extraction.tree import tree, with_initial_choice
from eggfold.engine.extraction.validation import InvalidChoiceError, validate_choice
from eggfold.frontends.egraph_formats.labelled import LabelledGraph

_COST_SCALE = 2.0**-200
"""Multiplies all costs if one is near `INFINITE`. A power of two preserves every comparison of sums."""


class _SerializedNode(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    op: str
    eclass: str
    children: list[str] = []
    cost: Annotated[float, Field(ge=0, strict=True)] | None = 1.0
    """JSON has no infinity, and egglog writes null for the cost of a node that it omitted."""
    subsumed: bool = False


class _ProducerInfo(BaseModel):
    version: Literal[1]


class _SerializedGraph(BaseModel):
    """Other keys are ignored, as in egraph-serialize's reader."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    nodes: dict[str, _SerializedNode]
    root_eclasses: list[str] = []
    eggfold: _ProducerInfo | None = None


def write_json(graph: LabelledGraph) -> str:
    classes, names = graph.problem.classes, graph.node_names
    nodes = {
        names[node.id]: {
            "op": graph.ops[node.id],
            "children": [names[classes[child][0].id] for child in node.children],
            "eclass": graph.class_names[class_id],
            "cost": node.cost,
            "subsumed": False,
        }
        for class_id, members in classes.items()
        for node in members
    }
    document: dict[str, Any] = {
        "eggfold": {"version": 1},
        "nodes": nodes,
        "root_eclasses": [graph.class_names[root] for root in graph.problem.roots],
        "class_data": {graph.class_names[class_id]: {"type": type} for class_id, type in graph.types.items()},
    }
    return json.dumps(document) + "\n"


def read_json(data: bytes, file: str, roots: Sequence[str] = ()) -> LabelledGraph:
    """Parse an e-graph, dropping nodes that are subsumed or represent no finite term.

    If `roots` is not empty, it overrides the file's `root_eclasses`.
    """
    try:
        document = _SerializedGraph.model_validate_json(data.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        first_error = error.errors()[0]
        location = ".".join(map(str, first_error["loc"])) or "this is not a serialized e-graph"
        raise InputError(f"{file}: error: {location}: {first_error['msg']}") from None
    class_ids = {name: n for n, name in enumerate(dict.fromkeys(n.eclass for n in document.nodes.values()))}
    # A child is the name of a node, which represents its e-class; some writers name the e-class itself.
    child_class_ids = class_ids | {name: class_ids[node.eclass] for name, node in document.nodes.items()}
    problem = Problem({index: [] for index in class_ids.values()}, [])
    costs = [math.inf if node.cost is None else node.cost for node in document.nodes.values()]
    scale = _COST_SCALE if any(INFINITE_COST * _COST_SCALE < cost < math.inf for cost in costs) else 1.0
    for index, (name, node) in enumerate(document.nodes.items()):
        if missing_children := [child for child in node.children if child not in child_class_ids]:
            raise InputError(
                f"{file}: error: node {name} has the child {missing_children[0]}, which does not exist"
            )
        if not node.subsumed:
            children = tuple([child_class_ids[child] for child in node.children])
            cost = min(costs[index] * scale, INFINITE_COST)
            problem.classes[class_ids[node.eclass]].append(Node(index, children, cost, node.op))

    tree_choice = tree(problem)
    for root in dict.fromkeys(roots or document.root_eclasses):
        if root not in class_ids or class_ids[root] not in tree_choice:
            cause = "has no finite term" if root in class_ids else "does not exist"
            raise InputError(f"{file}: error: the root class {root} {cause}")
        problem.roots.append(class_ids[root])
    input_roots = [class_ids[root] for root in roots or document.root_eclasses]
    if not problem.roots and class_ids:
        raise InputError(f"{file}: error: root_eclasses is empty; name a class with --root")
    problem.classes = {
        name: [node for node in nodes if all(child in tree_choice for child in node.children)]
        for name, nodes in problem.classes.items()
        if name in tree_choice
    }
    if not (document.eggfold and _is_first_choice_valid(problem)):
        problem = with_initial_choice(problem, tree_choice)
    ops = [node.op for node in document.nodes.values()]
    class_names = {index: name for name, index in class_ids.items()}
    return LabelledGraph(
        problem, list(document.nodes), ops, class_names, input_costs=costs, input_roots=input_roots
    )


def _is_first_choice_valid(problem: Problem) -> bool:
    try:
        validate_choice(Problem(problem.classes, list(problem.classes)), problem.first_choice())
    except InvalidChoiceError:
        return False
    return True
