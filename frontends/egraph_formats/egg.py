"""Export of an e-graph as a standalone egglog program that builds the graph and extracts each root."""

import re
import warnings

from eggfold.engine.errors import CostWarning
from eggfold.frontends.egraph_formats.labelled import REFINEMENT, LabelledGraph

COST_SCALE = 64
"""egglog's costs are integers, and the built-in cost models use multiples of 1/64."""

MAX_COST = 2**48
"""Low enough that egglog's 64-bit cost sums do not overflow."""

NODES_PER_RULE = 500
"""One command per node would take time quadratic in the node count."""

_HEADER = f"""; An e-graph from eggfold, format version 1. Costs are in units of 1/{COST_SCALE}.
(sort Value)
(constructor class (i64) Value :unextractable)
"""


def write_egg(graph: LabelledGraph) -> str:
    constructors: dict[tuple[object, ...], str] = {}
    declarations, unions, rounded_costs = [], [], dict[float, float]()
    for class_id, nodes in graph.problem.classes.items():
        for node in nodes:
            op = graph.ops[node.id]
            # Congruence must not merge two leaves, two effects, or two values with the same refinement.
            is_unique = isinstance(node.label, int) or op == REFINEMENT
            op_text = "leaf" if op.startswith("%") else op
            cost = min(round(node.cost * COST_SCALE), MAX_COST)
            if cost != node.cost * COST_SCALE:
                rounded_costs.setdefault(node.cost, cost / COST_SCALE)
            key = op_text if is_unique else node.label, is_unique, len(node.children), cost
            if key not in constructors:
                identifier = re.sub(r"[^A-Za-z0-9_.]", "_", op_text.partition(" ")[0])
                constructors[key] = f"op{len(constructors)}-{identifier}"
                sorts = " ".join(["i64"] * is_unique + ["Value"] * len(node.children))
                comment = ascii(f"{op_text} : {graph.types[class_id]}")[1:-1]
                declarations.append(
                    f"(constructor {constructors[key]} ({sorts}) Value :cost {cost}) ; {comment}"
                )
            parts = [
                constructors[key],
                *[str(class_id)] * is_unique,
                *(f"(class {c})" for c in node.children),
            ]
            unions.append(f"  (union (class {class_id}) ({' '.join(parts)}))")
    if rounded_costs:
        examples = ", ".join(
            f"{old:g} as {new:g}" for old, new in sorted(rounded_costs.items(), reverse=True)[:3]
        )
        warnings.warn(
            f"egglog's costs are bounded integers, so the export has {examples}", CostWarning, stacklevel=1
        )
    chunks = (unions[start : start + NODES_PER_RULE] for start in range(0, len(unions), NODES_PER_RULE))
    rules = ["\n".join(["(rule () (", *chunk, ") :ruleset build)"]) for chunk in chunks]
    extractions = [f"(extract (class {root}))" for root in graph.problem.roots]
    return (
        _HEADER + "\n".join([*declarations, "(ruleset build)", *rules, "(run build 1)", *extractions]) + "\n"
    )
