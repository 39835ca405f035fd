"""A log of the properties of a match that a rule's Python reads. A proof must cover every value of each."""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.matcher import bind_variables
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.language.terms import Call
from eggfold.engine.verification.rules.matcher import RuleMatch

CONSTANT, POISON, IDENTITY, DEFINITION = "constant", "poison", "identity", "definition"
ALL_ATTRIBUTES = "*"

PropertyQuery = tuple[int | Call, str]
"""An e-class and one of the four properties above, or an op of the pattern and an attribute name."""


class QueryLoggingGraph(EGraph):
    def __init__(self, table: HeadTable) -> None:
        super().__init__(table)
        self.query_log: set[PropertyQuery] = set()
        self.symbolic_constants: dict[int, Constant] = {}

    def get_class_id(self, node: int) -> int:
        self.query_log.add((node, IDENTITY))
        return super().get_class_id(node)

    def get_constant(self, node: int) -> Constant | None:
        self.query_log.add((node, CONSTANT))
        return self.symbolic_constants.get(node) or super().get_constant(node)

    def is_poison(self, node: int) -> bool:
        self.query_log.add((node, POISON))
        return super().is_poison(node)

    def inspect_class(self, node: int) -> int:
        self.query_log.add((node, DEFINITION))
        return super().inspect_class(node)


class _QueryLoggingAttributes(Mapping[str, Any]):
    def __init__(self, attrs: Mapping[str, Any], call: Call, graph: QueryLoggingGraph) -> None:
        self._attrs, self._call, self._graph = attrs, call, graph

    def __getitem__(self, key: str) -> Any:
        self._graph.query_log.add((self._call, key))
        return self._attrs[key]

    def __iter__(self) -> Iterator[str]:
        self._graph.query_log.add((self._call, ALL_ATTRIBUTES))
        return iter(self._attrs)

    def __len__(self) -> int:
        return len(list(iter(self)))


def collect_property_queries(
    graph: QueryLoggingGraph, match: RuleMatch, fast_math: bool
) -> set[PropertyQuery]:
    """Run the rule on `match`, and return the properties that it reads."""
    heads = [copy(head) for head in match.heads]
    for head, atom in zip(heads, match.query.atoms, strict=True):
        head.attrs = _QueryLoggingAttributes(head.attrs, atom.call, graph)
    bindings = bind_variables(graph, match.query, heads, match.operand_classes, match.root)
    graph.query_log, graph.analysis_data = set(), {}
    if bindings is not None:
        match.query.rule.compute_replacement({**bindings, "fast_math": fast_math})
    queries, graph.query_log = graph.query_log, set()
    return queries
