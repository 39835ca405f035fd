"""The total order on terms that breaks ties and orders commutative operands.

Of two terms, the first is the one that is smaller as a tree, then the taller, then the one with the lesser
label, then the one whose operands come first from the left. A label is an op's `sort_key`, or the index of a
leaf among the arguments and effects. So the order does not depend on names, on the order of pure ops, or
on the order in which commutative operands were written.
"""

from collections.abc import Callable

from eggfold.engine.extraction.problem import Node

MAX_TERM_SIZE = 1 << 40
"""As trees, terms can be exponentially large. Sizes saturate at this value."""

TermSummary = tuple[int, int, str | int, tuple[int, ...]]
"""A term's size, its height negated, its label, and its children in order. A leaf has size 1, an op
without operands 0, and any other op at least 2, so that only labels of one type are ever compared."""


class TermOrder:
    def __init__(self, get_chosen_node: Callable[[int], Node]) -> None:
        self._get_chosen_node = get_chosen_node
        self._summaries: dict[int, TermSummary] = {}
        self._comparison_cache: dict[tuple[int, int], bool] = {}

    def invalidate_class(self, class_id: int) -> None:
        self._summaries.pop(class_id, None)

    def _summarize_class(self, class_id: int) -> TermSummary:
        summaries = self._summaries
        stack = [] if class_id in summaries else [class_id]
        while stack:
            node = self._get_chosen_node(stack[-1])
            missing = [] if isinstance(node.label, int) else [c for c in node.children if c not in summaries]
            if missing:
                stack += missing
            else:
                summaries[stack.pop()] = self._summarize_node(node)
        return summaries[class_id]

    def _summarize_node(self, node: Node) -> TermSummary:
        id, children, _, label, commutes = node
        if id < 0:
            return self._summarize_class(children[0])
        if isinstance(label, int):
            return 1, 0, label, ()
        size, depth = 2 if children else 0, 1
        for child in children:
            summary = self._summaries.get(child) or self._summarize_class(child)
            size += summary[0]
            if summary[1] < depth:
                depth = summary[1]
        if commutes and len(children) == 2 and self.is_swapped(*children):
            children = children[::-1]
        return size if size < MAX_TERM_SIZE else MAX_TERM_SIZE, depth - 1, label, children

    def is_swapped(self, first: int, second: int) -> bool:
        """Return whether commutative operands are out of order: the taller goes first, a constant last."""
        left = self._summaries.get(first) or self._summarize_class(first)
        right = self._summaries.get(second) or self._summarize_class(second)
        if left[1] != right[1]:
            return left[1] > right[1]
        return left[0] < right[0] if left[0] != right[0] else self._is_summary_before(right, left)

    def is_node_before(self, first: Node, second: Node) -> bool:
        return self._is_summary_before(self._summarize_node(first), self._summarize_node(second))

    def _is_summary_before(self, left: TermSummary, right: TermSummary) -> bool:
        path = []
        while left[:3] == right[:3]:
            pairs = zip(left[3], right[3], strict=False)
            pair = next(
                (
                    p
                    for p in pairs
                    if p[0] != p[1] and self._summarize_class(p[0]) != self._summarize_class(p[1])
                ),
                None,
            )
            if pair is None or pair in self._comparison_cache:
                is_before = bool(pair and self._comparison_cache[pair])
                break
            path.append(pair)
            left, right = self._summarize_class(pair[0]), self._summarize_class(pair[1])
        else:
            is_before = left[:3] < right[:3]
        self._comparison_cache.update(dict.fromkeys(path, is_before))
        return is_before
