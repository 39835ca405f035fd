"""An extraction problem with the external names of its e-classes and e-nodes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.extraction.problem import Node, Problem, build_extraction_problem
from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.heads import LEAF

REFINEMENT = "eggfold.refine"
"""The op of a node that represents its only child, which may replace the e-class but is not equal to it."""

MAX_ATTRIBUTE_LENGTH = 60


@dataclass
class LabelledGraph:
    """Node ids count from 0, and each node belongs to one e-class."""

    problem: Problem
    node_names: list[str] = field(default_factory=list)
    ops: list[str] = field(default_factory=list)  # by node
    class_names: dict[int, str] = field(default_factory=dict)
    types: dict[int, str] = field(default_factory=dict)  # by class
    input_costs: list[float] = field(default_factory=list)
    """For an imported graph: each node's cost in the file. The costs in `problem` are finite."""
    input_roots: list[int] = field(default_factory=list)
    """For an imported graph: the roots as the file lists them, including duplicates."""

    @staticmethod
    def from_egraph(graph: EGraph, costs: CostCache, function_indices: Iterable[int]) -> LabelledGraph:
        """Label the extraction problem of `graph`, with loop weights multiplied into the costs.

        The input program's e-node stays first in each e-class.
        """
        problem = build_extraction_problem(graph, costs, function_indices)
        labelled = LabelledGraph(Problem({}, list(dict.fromkeys(problem.roots))))
        for class_id, nodes in sorted(problem.classes.items()):
            labelled.class_names[class_id] = f"c{class_id}"
            labelled.types[class_id] = ", ".join(map(str, graph.heads[class_id].result_types)) or "effect"
            members = labelled.problem.classes[class_id] = []
            for index, node in enumerate(nodes):
                cost = node.cost * problem.weights.get(class_id, 1)
                members.append(node._replace(id=len(labelled.ops), cost=cost))
                labelled.node_names.append(f"c{class_id}.{index}")
                labelled.ops.append(_format_op(graph, node))
        return labelled


def _format_op(graph: EGraph, node: Node) -> str:
    if node.is_refinement:
        return REFINEMENT
    head = graph.heads[node.id]
    if head.name == LEAF:
        return f"%{node.id}"
    texts = {key: print_attribute(value) for key, value in head.attrs.items()}
    entries = (
        f"{key} = {text if len(text) <= MAX_ATTRIBUTE_LENGTH else '...'}" for key, text in texts.items()
    )
    return f"{head.name} {{{', '.join(entries)}}}" if texts else head.name
