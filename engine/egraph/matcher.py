"""Top-down matching of a pattern at one root node, without egglog."""

from collections.abc import Iterator, Sequence
from typing import Any

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.queries import NodeSignature, Query
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import Head
from eggfold.engine.language.rules import Rule
from eggfold.engine.language.terms import Call, Var
from eggfold.engine.language.values import Value


def collect_signatures(graph: EGraph) -> list[NodeSignature]:
    return list(dict.fromkeys(map(NodeSignature.from_head, dict.fromkeys(graph.heads))))


def match_query(graph: EGraph, query: Query, root: int) -> Iterator[tuple[list[int], list[int]]]:
    """For each match of `query` at `root`, yield the node of each atom and the operand classes of all."""
    stack: list[tuple[list[int], list[int]]] = [([], [])]
    while stack:
        nodes, operand_classes = stack.pop()
        if len(nodes) == len(query.atoms):
            if query.satisfies_constraints(operand_classes, graph.constant):
                yield nodes, operand_classes
            continue
        atom = query.atoms[len(nodes)]
        class_id = root if atom.operand_index is None else operand_classes[atom.operand_index]
        extended = []
        for node in (
            [class_id] if atom.operand_index is None else [class_id, *graph.members.get(class_id, ())]
        ):
            head, args = graph.heads[node], [graph.find(arg) for arg in graph.args[node]]
            if NodeSignature.from_head(head) == atom.signature:
                orders = [args, args[::-1]] if head.is_commutative and len(args) == 2 else [args]
                extended += [([*nodes, node], operand_classes + order) for order in orders]
        stack += reversed(extended)


def bind_variables(
    graph: EGraph, query: Query, heads: Sequence[Head], operand_classes: Sequence[int], root: int
) -> dict[str, Any] | None:
    """Return the binding of each variable, or None if a constraint that egglog does not check fails."""
    if not query.satisfies_constraints(operand_classes, graph.constant):
        return None
    values = [Value(graph, operand) for operand in operand_classes]
    bindings: dict[str, Any] = {}
    for (call, signature, start, operand), head in zip(query.atoms, heads, strict=True):
        matched = Value(
            graph,
            root if operand is None else operand_classes[operand],
            head,
            operand_classes[start : start + signature.width],
        )
        if operand is None:
            bindings["root"] = matched
        if call.label:
            bindings[call.label] = matched
        required = call.get_required_attributes(head.traits)
        constraints = [(expected, head.attrs.get(key)) for key, expected in required.items()]
        if call.types is not None:
            constraints.append((call.types, head.type if isinstance(call.types, Var) else head.result_types))
        for expected, actual in constraints:
            if isinstance(expected, Var):
                expected = bindings.setdefault(expected.name, actual)
            if (tuple(expected) if isinstance(expected, list) else expected) != actual:
                return None
    for name, indices in query.variables.items():
        actual = [values[operand] for operand in indices] if isinstance(indices, tuple) else values[indices]
        if bindings.setdefault(name, actual) != actual:
            return None
    return bindings


def search_pattern(
    graph: EGraph, pattern: Call, dialects: DeclaredDialects
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each node that `pattern` matches, with its bindings. A match may be yielded twice."""
    present = collect_signatures(graph)
    rule = Rule("pattern", "equality", pattern, "<pattern>", 1)
    queries = CompiledRuleSet([rule], dialects).compile_queries(present, present)
    for root in range(len(graph)):
        for query in queries if root not in graph.subsumed else ():
            for nodes, operand_classes in match_query(graph, query, root):
                bindings = bind_variables(
                    graph, query, [graph.heads[node] for node in nodes], operand_classes, root
                )
                if bindings is not None:
                    del bindings["root"]
                    yield root, bindings
