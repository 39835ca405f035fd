"""Sharing out the growth of an e-graph.

Each function has two allowances of nodes and matches: a lean one for the rules that only rearrange, which
are the ones that explode, and an ample one for the rest. Within a function, ops that the first matches
connect form a *patch*. Every patch has the same quota, which doubles in each iteration, so the tame
patches finish before an explosive one has spent the allowance.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.database import QueryMatch
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.saturation.limits import Limits

FIRST_QUOTA = 8
"""The rearranging matches that one patch may use in the first iteration."""

MAX_FORMS = 256
"""A class with more nodes is rewritten no further. Nothing stops a search midway, and the number of its
matches is a product of class sizes."""


class Budget:
    def __init__(
        self,
        graph: EGraph,
        book: CompiledRuleSet,
        limits: Limits,
        sizes: Sequence[int],
        functions: int,
        matches: Sequence[QueryMatch],
    ) -> None:
        self.cut_short: set[int] = set()  # the units that reached a limit
        self.is_spent = False
        self._graph = graph
        self._book = book
        self._allowances = [limits.compute_budgets(size, functions) for size in sizes]
        self._mixed = [limits.get_distributive_match_limit(size) for size in sizes]
        self._pairs = [ample.matches // 2 for ample, _ in self._allowances]
        self._spent: Counter[int] = Counter()
        self._closed: set[int] = set()
        self._above: dict[int, int] = {}
        for query, rows in matches:
            if query.rule in book.expansive_rules:
                for row in rows[1:]:
                    self._above[self._patch(graph.origin_node[row >> 1])] = self._patch(
                        graph.origin_node[rows[0] >> 1]
                    )

    def _patch(self, home: int) -> int:
        above = self._above
        while (next_up := above.get(home, home)) != home:
            above[home] = home = above.get(next_up, next_up)
        return home

    def refund(self, duplicates: Sequence[int]) -> None:
        """Nodes that turned out to exist already cost nothing."""
        graph = self._graph
        for node in duplicates:
            for allowance in self._allowances[graph.function_index[graph.origin_node[node]]]:
                allowance.nodes += 1

    def surplus(self) -> list[int]:
        """The nodes to match no more, so that the next search finds about as much as can be afforded.

        A pattern of two ops matches once for each *pair* of a node and a form of its operand. The classes
        that make the most pairs are closed, and keep only their leaders.
        """
        graph, find = self._graph, self._graph.find
        closed = {find(name) for name in self._closed}
        closed.update(name for name, nodes in graph.members.items() if len(nodes) > MAX_FORMS)
        forms = {name: nodes for name, nodes in graph.members.items() if name not in closed}
        uses = Counter(find(arg) for nodes in forms.values() for node in nodes for arg in graph.args[node])
        room = list(self._pairs)
        for pairs, name in sorted((uses[name] * len(nodes), name) for name, nodes in forms.items()):
            unit = graph.function_index[graph.origin_node[name]]
            room[unit] -= pairs
            if room[unit] < 0:
                closed.add(name)
        self._closed = closed
        self.cut_short.update(graph.function_index[graph.origin_node[name]] for name in closed)
        return [node for name in closed for node in graph.members.get(name, ())]

    def admit(self, matches: Sequence[QueryMatch], iteration: int) -> Iterator[tuple[QueryMatch, bool]]:
        """Each match that can be afforded, and whether it is due. Apply one before asking for the next."""
        graph, rearranging, spent = self._graph, self._book.expansive_rules, self._spent
        quota = FIRST_QUOTA << iteration
        self.is_spent = bool(matches)
        for match in matches:
            home = graph.origin_node[match[1][0] >> 1]
            is_lean = match[0].rule in rearranging
            allowance = self._allowances[graph.function_index[home]][is_lean]
            name = graph.find(match[1][0] >> 1)
            if name in self._closed or allowance.nodes <= 0 or allowance.matches <= 0:
                self.cut_short.add(graph.function_index[home])
                continue
            self.is_spent = False
            if len(graph.members.get(name, ())) > MAX_FORMS:
                yield match, False  # some of them may turn out to be duplicates
                continue
            if is_lean:
                patch = self._patch(home)
                if spent[patch] >= quota:
                    yield match, False
                    continue
                spent[patch] += 1
                if match[0].rule in self._book.distributive_rules:
                    allowance.matches = min(allowance.matches, self._mixed[graph.function_index[home]])
            before = len(graph.heads)
            yield match, True
            allowance.nodes -= len(graph.heads) - before
            allowance.matches -= 1
