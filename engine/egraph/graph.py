"""The table of e-nodes. egglog stores the same nodes, matches rules on them and computes their congruence
closure. This module assigns each node an id, and stores the data that extraction and rules need.
"""

from typing import Any

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import LEAF, RESULT, Head, HeadTable
from eggfold.engine.ir.operations import Ssa
from eggfold.engine.ir.types import Type


class ConstantConflictError(Exception):
    def __init__(self, first: int, second: int) -> None:
        self.classes = first, second


class EGraph:
    """Any node of an e-class identifies it, and `find` returns its canonical id.

    That is its *representative*: the node that the program currently uses. Representatives form no cycle.
    """

    def __init__(self, head_table: HeadTable) -> None:
        self.head_table = head_table
        # By node:
        self.heads: list[Head] = []
        self.args: list[tuple[int, ...]] = []
        self.origin_node: list[
            int
        ] = []  # the lowered node that it derives from, which locates it in the program
        self.parent: list[int] = []
        # By canonical class:
        self.constant: list[Head | None] = []
        # By lowered node:
        self.function_index: list[int] = []
        self.loop_depth: list[int] = []
        self.ssa_values: dict[int, Ssa] = {}
        self.region_owners: dict[int, int] = {}

        self.roots: list[list[int]] = []  # for each function, the nodes that its effects and terminators use
        self.members: dict[int, list[int]] = {}  # by canonical class, its live nodes but the representative
        self.results: dict[int, list[int]] = {}  # for each multi-result node, the nodes of its results
        self.subsumed: set[int] = set()  # nodes that are no longer matched or extracted
        self.refinements: dict[tuple[int, int], bool] = {}  # by (from, to): whether the cost must decrease
        self.hashcons: dict[tuple[Head, tuple[int, ...]], int] = {}
        self.merges: list[tuple[int, int]] = []  # (source, target) of each merge
        self._hashcons_merge_count = 0  # `len(merges)` when the hashcons was last rebuilt
        self._leaf_heads: dict[Type | None, Head] = {}

        # The classes that rule functions inspected, and the data computed for them:
        self.inspected: list[int] = []
        self.analysis_data: dict[tuple[object, int], Any] = {}
        self.analysis_depth = 0
        self.use_lists: dict[int, list[int | None]] | None = None

    def __len__(self) -> int:
        return len(self.heads)

    def find(self, node: int) -> int:
        parent = self.parent
        while (next_node := parent[node]) != node:
            parent[node] = node = parent[next_node]
        return node

    def _append_node(self, head: Head, args: tuple[int, ...], origin_node: int | None) -> int:
        node = len(self.heads)
        self.heads.append(head)
        self.args.append(args)
        self.origin_node.append(node if origin_node is None else origin_node)
        self.parent.append(node)
        self.constant.append(head if head.constant else None)
        return node

    def add_leaf(self, type: Type | None = None) -> int:
        """Add a node that equals no other. Without `type`, it is a memory token or an identity token."""
        if type not in self._leaf_heads:
            self._leaf_heads[type] = self.head_table.intern_head(LEAF, {}, (), (type,) if type else ())
        return self._append_node(self._leaf_heads[type], (), None)

    def add_node(self, head: Head, args: tuple[int, ...], origin_node: int | None = None) -> int:
        """Find or add the node with the canonical `args`. Congruence later merges a hashcons miss."""
        if head.is_commutative and len(args) == 2 and args[0] > args[1]:
            args = args[1], args[0]
        node = self.hashcons.get((head, args))
        if node is None or head.is_unique:
            node = self.hashcons[head, args] = self._append_node(head, args, origin_node)
            if len(head.result_types) > 1:
                self.results[node] = [
                    self._append_node(
                        self.head_table.intern_head(RESULT, {"position": k}, (type,), (type,)),
                        (node,),
                        origin_node,
                    )
                    for k, type in enumerate(head.result_types)
                ]
        return node

    def rebuild_hashcons(self) -> list[int]:
        """Rebuild the hashcons, if enough classes have merged. Subsume and return the duplicate nodes."""
        if (len(self.merges) - self._hashcons_merge_count) * 32 < len(self):
            return []
        self._hashcons_merge_count = len(self.merges)
        find, hashcons, duplicates = self.find, self.hashcons, []
        for node, (head, stale_args) in enumerate(zip(self.heads, self.args, strict=True)):
            args = tuple([find(arg) for arg in stale_args])
            if not args or node in self.subsumed or head.name == RESULT:
                continue
            swap = head.is_commutative and len(args) == 2 and args[0] > args[1]
            key = head, args[::-1] if swap else args
            duplicate = hashcons.get(key, node)
            if duplicate < node and find(duplicate) == find(node) != node and duplicate not in self.subsumed:
                duplicates.append(node)
            elif duplicate not in self.subsumed:
                hashcons[key] = min(duplicate, node)
        self.subsumed.update(duplicates)
        for class_id in {find(node) for node in duplicates}:
            self.members[class_id] = [node for node in self.members[class_id] if node not in self.subsumed]
        return duplicates

    def merge_classes(self, source: int, target: int) -> None:
        """Merge the canonical class `source` into `target`, whose representative is kept."""
        source_constant, target_constant = self.constant[source], self.constant[target]
        if source_constant and target_constant and source_constant.constant != target_constant.constant:
            raise ConstantConflictError(source, target)
        self.parent[source] = target
        self.merges.append((source, target))
        if source not in self.subsumed:
            source_members, target_members = self.members.pop(source, []), self.members.get(target, [])
            larger, smaller = (
                (source_members, target_members)
                if len(source_members) > len(target_members)
                else (target_members, source_members)
            )
            larger += [*smaller, source]
            self.members[target] = larger

    def get_operands(self, node: int) -> tuple[int, ...]:
        """Return the operands of `node`, without its memory token or identity token."""
        args = self.args[node]
        return args[:-1] if self.heads[node].is_stateful else args

    def inspect_class(self, node: int) -> int:
        """Return the representative of `node`, and record it as a dependency of the running rule."""
        class_id = self.find(node)
        self.inspected.append(class_id)
        return class_id

    def get_class_id(self, node: int) -> int:
        """Return `find(node)`, for rule functions. The verifier logs calls of this and the next two."""
        return self.find(node)

    def get_constant(self, node: int) -> Constant | None:
        """Return the value of the class of `node`, if it is a constant other than poison."""
        head = self.constant[self.find(node)]
        return head.constant if head and head.constant and not head.constant.is_poison else None

    def is_poison(self, node: int) -> bool:
        head = self.constant[self.find(node)]
        return bool(head and head.constant and head.constant.is_poison)

    def get_users(self, node: int) -> list[int | None]:
        if self.use_lists is None:
            self.use_lists = {}
            for roots in self.roots:
                for root in roots:
                    self.use_lists.setdefault(self.find(root), []).append(None)
            for user in self.sort_live_classes():
                for arg in self.get_operands(user):
                    self.use_lists.setdefault(self.find(arg), []).append(user)
        return self.use_lists.get(self.find(node), [])

    def sort_live_classes(self, functions: set[int] | None = None) -> dict[int, int]:
        """Map the live classes to topological indices, with each representative after its operands.

        If `functions` is given, only the classes that the functions with these indices use are live.
        """
        find, args = self.find, self.args
        order: dict[int, int] = {}
        visited: set[int] = set()
        selected_roots = (
            roots for index, roots in enumerate(self.roots) if functions is None or index in functions
        )
        stack = [find(root) for roots in selected_roots for root in roots][::-1]
        while stack:
            top = stack.pop()
            if top < 0:
                order[~top] = len(order)
            elif top not in visited:
                visited.add(top)
                stack.append(~top)
                stack += [find(arg) for arg in args[top]]
        return order
