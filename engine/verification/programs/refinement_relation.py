"""Whether one e-class refines another.

The second refines the first if they are the same e-class; if a refinement edge leads from the first to an
e-class that the second refines; or if they contain the same op, perhaps without its flags in the second, on
operands that refine. No edge is ever followed backwards.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.ir.heads import LEAF
from eggfold.engine.verification.programs.flags import drop_flags

ClassPair = tuple[int, int]
"""The query whether the second e-class refines the first."""

JUSTIFICATIONS_PER_NODE = 16
BASE_JUSTIFICATIONS = 20_000
"""These limit the justifications tried: two large e-classes have too many to try them all."""


class Justification(NamedTuple):
    """Proves a pair of e-classes if all of `premises` hold."""

    premises: tuple[ClassPair, ...]
    node: int | None = None
    """The e-node of the first e-class that matches one of the second, or None for a refinement edge."""


class RefinementRelation:
    """The refinement relation of the e-graph in its current state."""

    def __init__(self, graph: EGraph, pairs: Iterable[ClassPair]) -> None:
        self._graph = graph
        self._edges: dict[int, dict[int, None]] = {}
        for old, new in graph.refinements:
            self._edges.setdefault(graph.find(old), {})[graph.find(new)] = None
        self._nodes_by_op_name: dict[int, dict[str, list[int]]] = {}
        self._proved: dict[ClassPair, Justification] = {}
        self._compute_fixpoint([(graph.find(a), graph.find(b)) for a, b in pairs])

    def is_refined_by(self, first: int, second: int) -> bool:
        return (self._graph.find(first), self._graph.find(second)) in self._proved

    def traverse_proof(self, pairs: Iterable[ClassPair]) -> Iterator[tuple[int, Justification]]:
        """Yield each first-side e-class in the proofs of the `pairs` that hold, with its justification."""
        pending = list(dict.fromkeys((self._graph.find(a), self._graph.find(b)) for a, b in pairs))
        seen = set(pending)
        for pair in pending:
            if (justification := self._proved.get(pair)) and pair[0] != pair[1]:
                yield pair[0], justification
                pending += [premise for premise in justification.premises if premise not in seen]
                seen.update(justification.premises)

    def _compute_fixpoint(self, pairs: list[ClassPair]) -> None:
        """Compute the least fixpoint, so that a cycle proves nothing.

        The premises of a justification are explored one at a time, so one that fails prunes the others.
        """
        proved, seen = self._proved, set(pairs)
        blocked: dict[ClassPair, list[tuple[ClassPair, Justification, list[ClassPair]]]] = {}
        remaining_budget = BASE_JUSTIFICATIONS + JUSTIFICATIONS_PER_NODE * len(self._graph)
        for pair in pairs:
            for justification in self._find_justifications(*pair):
                if pair in proved or (remaining_budget := remaining_budget - 1) < 0:
                    break
                ready = [(pair, justification, sorted(justification.premises))]
                while ready:
                    conclusion, candidate, unproved = attempt = ready.pop()
                    if conclusion in proved:
                        continue
                    while unproved and unproved[-1] in proved:
                        unproved.pop()
                    if not unproved:
                        proved[conclusion] = candidate
                        ready += blocked.pop(conclusion, ())
                        continue
                    blocked.setdefault(premise := unproved[-1], []).append(attempt)
                    if premise not in seen:
                        seen.add(premise)
                        pairs.append(premise)

    def _group_nodes_by_op_name(self, class_id: int) -> dict[str, list[int]]:
        if class_id not in self._nodes_by_op_name:
            self._nodes_by_op_name[class_id] = {}
            for node in (class_id, *self._graph.members.get(class_id, ())):
                self._nodes_by_op_name[class_id].setdefault(self._graph.heads[node].name, []).append(node)
        return self._nodes_by_op_name[class_id]

    def _find_justifications(self, first: int, second: int) -> Iterator[Justification]:
        graph = self._graph
        if first == second:
            yield Justification(())
            return
        yield from (Justification(((target, second),)) for target in self._edges.get(first, ()))
        for name, nodes in self._group_nodes_by_op_name(first).items():
            for lhs, rhs in product(
                nodes, self._group_nodes_by_op_name(second).get(name, ()) if name != LEAF else ()
            ):
                head = graph.heads[lhs]
                if graph.heads[rhs] in (head, drop_flags(head, graph.head_table)):
                    a, b = ([graph.find(arg) for arg in graph.args[node]] for node in (lhs, rhs))
                    for order in (b, b[::-1]) if head.is_commutative and len(b) == 2 else (b,):
                        premises = tuple(
                            [
                                operand_pair
                                for operand_pair in zip(a, order, strict=True)
                                if operand_pair[0] != operand_pair[1]
                            ]
                        )
                        if not any(map(self._is_unprovable, premises)):
                            yield Justification(premises, lhs)

    def _is_unprovable(self, pair: ClassPair) -> bool:
        """Return whether `pair` cannot hold, because its first e-class is a leaf that nothing refines.

        This rejects two loads from different addresses without traversing their chains of memory tokens.
        """
        graph, (first, second) = self._graph, pair
        is_leaf = not graph.args[first] and not graph.members.get(first)
        return first != second and is_leaf and first not in self._edges and not graph.heads[first].has_flags
