"""Which queries can match at all.

A pattern of two ops has a query for each pair of their signatures, and egglog pays for compiling every
one. Few of those pairs are ever joined in a program, so a query waits until its own are.
"""

from collections.abc import Mapping

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.queries import NodeSignature, Query
from eggfold.engine.ir.heads import Head

_CONSTANT = 1


class Joints:
    """Sets of signatures are bit masks, in which the lowest bit stands for any constant."""

    def __init__(
        self, graph: EGraph, signatures: Mapping[NodeSignature, int], numbers: Mapping[Head, int]
    ) -> None:
        self._graph = graph
        self._signatures = signatures
        self._numbers = numbers
        self._forms: list[int] = []  # by class, the signatures of its nodes
        self._users: list[int] = []  # by class, the signatures of the nodes that use it
        self._used: dict[int, int] = {}  # by signature, those of its nodes' operands
        self._merges = 0

    def update(self) -> None:
        graph, forms, users, used, numbers = self._graph, self._forms, self._users, self._used, self._numbers
        for head, args in zip(graph.heads[len(forms) :], graph.args[len(forms) :], strict=True):
            bit = 2 << numbers[head] if head in numbers else 0
            forms.append(bit | _CONSTANT if head.constant else bit)
            users.append(0)
            if args:
                mask = used.get(bit, 0)
                for arg in args:
                    users[arg] |= bit
                    mask |= forms[arg]
                used[bit] = mask
        for loser, winner in graph.merges[self._merges :]:
            forms[winner] |= 0 if loser in graph.subsumed else forms[loser]
            waiting = users[winner] = users[winner] | users[loser]
            while waiting:
                bit = waiting & -waiting
                used[bit] |= forms[winner]
                waiting ^= bit
        self._merges = len(graph.merges)

    def may_match(self, query: Query) -> bool:
        signatures, used = self._signatures, self._used
        return all(
            used.get(2 << signatures[outer], 0) & (2 << signatures[inner] if inner else _CONSTANT)
            for outer, inner in query.consumer_producer_pairs
        )
