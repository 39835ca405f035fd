"""Elaboration: conversion of the chosen e-nodes back to ops.

A new op is inserted at the position of the op that it replaces, and a value is reused only where it
dominates. So the user's op order and locations are preserved, and no op is hoisted out of its guard.
"""

from collections.abc import Collection, Sequence

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import CLOSE_SCOPE, NO_NODE, OPEN_ISOLATED_SCOPE, LoweredFunction
from eggfold.engine.extraction.order import TermOrder
from eggfold.engine.extraction.problem import ExtractionResult, Node, to_extraction_node
from eggfold.engine.ir.heads import LEAF, OPAQUE, RESULT
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.ir.region_terms import create_op_from_head
from eggfold.engine.ir.traits import Effect


class _OutOfScopeError(Exception):
    """The chosen term needs an effect that has not executed at this point. The op is then left unchanged."""


class Elaborator:
    # The op being rewritten, its e-node, the insertion point, and whether the op is reused in the new term.
    _current_op: Op
    _current_node: int
    _insertion_point: Op | None
    _is_op_reused: bool

    def __init__(self, graph: EGraph, choice: ExtractionResult, tracked_classes: Collection[int]) -> None:
        self.tracked_ops: list[
            tuple[Op, int]
        ] = []  # the op emitted for each of `tracked_classes`, with its class
        self._tracked_classes = tracked_classes
        self.changed = False
        self.reordered = False
        self.removed_effects = False
        self._graph = graph
        self._choice = choice
        self._order = TermOrder(self._get_chosen_node)
        self._replacements: dict[Ssa, Ssa] = {}
        self._available: dict[int, Sequence[Ssa]] = {}
        self._scopes: list[tuple[dict[int, Sequence[Ssa]], int]] = []

    def _get_chosen_node(self, class_id: int) -> Node:
        return self._choice.get(class_id) or to_extraction_node(self._graph, class_id)

    def _resolve_refinements(self, node: int) -> tuple[int, int]:
        """Return the class that replaces `node` once refinements are followed, and its chosen node."""
        class_id = self._graph.find(node)
        while chosen := self._choice.get(class_id):
            if not chosen.is_refinement:
                return class_id, chosen.id
            class_id = chosen.children[0]
        return class_id, class_id

    def elaborate_function(self, lowered: LoweredFunction) -> None:
        self.changed = self.reordered = self.removed_effects = False
        self.tracked_ops = []
        graph, replacements, tracked_classes, resolve = (
            self._graph,
            self._replacements,
            self._tracked_classes,
            self._resolve_refinements,
        )
        heads, pure, read = graph.heads, Effect.PURE, Effect.READ
        for op, node in lowered.schedule:
            if op is None:
                self._handle_scope_event(node)
                continue
            operands = tuple([replacements.get(value, value) for value in op.operands])
            if operands != op.operands:
                original, op.operands = op.operands, operands
            else:
                original = operands
            if node == NO_NODE:
                continue
            class_id, chosen = resolve(node)
            head, available = heads[node], self._available
            if (
                class_id in available
                and (head.effect is pure or head.effect is read)
                and len(op.results) == 1
            ):
                replacements[op.results[0]] = available[class_id][0]
                op.remove_from_block()
                self.changed = True
                continue
            has_same_head = head is op.head or head.body is not None
            if (has_same_head and chosen == node and len(op.results) < 2) or head.body is OPAQUE:
                available.setdefault(class_id, op.results)
                if head.is_commutative and len(operands) == 2:
                    first, second = [graph.find(lowered.classes[value]) for value in original]
                    if self._order.is_swapped(first, second):
                        op.operands = operands[::-1]
                        self.reordered = True
                if class_id in tracked_classes:
                    self.tracked_ops.append((op, class_id))
            else:
                for value, operand in zip(original, operands, strict=True):
                    available.setdefault(resolve(lowered.classes[value])[0], (operand,))
                self._rewrite_op(op, node, [lowered.classes[value] for value in op.results])

    def _handle_scope_event(self, event: int) -> None:
        """Open or close a scope. Entries are only appended, so closing a scope drops the newest ones."""
        if event == CLOSE_SCOPE:
            self._available, size = self._scopes.pop()
            while len(self._available) > size:
                self._available.popitem()
        else:
            self._scopes.append((self._available, len(self._available)))
            if event == OPEN_ISOLATED_SCOPE:
                self._available = {}

    def _rewrite_op(self, op: Op, node: int, results: list[int]) -> None:
        graph = self._graph
        self._current_op, self._current_node, self._insertion_point, self._is_op_reused = op, node, op, False
        operands = op.operands
        try:
            if op.head.effect in (Effect.PURE, Effect.READ):
                values = [self._elaborate_class(result)[0] for result in results]
            elif self._resolve_refinements(node)[0] == self._resolve_refinements(graph.args[node][-1])[0]:
                values = []
                self.removed_effects = True
            else:
                class_id, chosen = self._resolve_refinements(node)
                values = list(
                    self._emit_op(
                        class_id, chosen, [self._elaborate_class(a)[0] for a in graph.get_operands(chosen)]
                    )
                )
        except _OutOfScopeError:
            op.operands = operands
            return
        self._replacements.update(
            (old, new) for old, new in zip(op.results, values, strict=True) if old is not new
        )
        if not self._is_op_reused:
            op.remove_from_block()
            self.changed = True

    def _elaborate_class(self, node: int) -> Sequence[Ssa]:
        """Return the values of the class of `node`, and emit ops for them unless they are available."""
        graph, available = self._graph, self._available
        target = self._resolve_refinements(node)
        stack = [target]
        while stack:
            class_id, chosen = stack[-1]
            head = graph.heads[chosen]
            if class_id in available:
                stack.pop()
            elif head.name == LEAF:
                available[class_id] = (graph.ssa_values[chosen],)
            elif head.is_stateful and not self._reads_same_memory(chosen):
                outer = next(
                    (scope[class_id] for scope, _ in reversed(self._scopes) if class_id in scope), None
                )
                if outer is None:
                    raise _OutOfScopeError
                available[class_id] = outer
            else:
                children = [self._resolve_refinements(arg) for arg in graph.get_operands(chosen)]
                if missing := [child for child in children if child[0] not in available]:
                    stack += reversed(missing)
                elif head.name == RESULT:
                    available[class_id] = (available[children[0][0]][head.attrs["position"]],)
                else:
                    available[class_id] = self._emit_op(
                        class_id, chosen, [available[child][0] for child, _ in children]
                    )
        return available[target[0]]

    def _reads_same_memory(self, chosen: int) -> bool:
        """Return whether `chosen` and the op being rewritten are both reads with the same memory token."""
        graph = self._graph
        if not (self._current_op.head.effect is graph.heads[chosen].effect is Effect.READ):
            return False
        return graph.find(graph.args[chosen][-1]) == graph.find(graph.args[self._current_node][-1])

    def _emit_op(self, class_id: int, chosen: int, operands: list[Ssa]) -> Sequence[Ssa]:
        graph, current_op = self._graph, self._current_op
        head = graph.heads[chosen]
        if head.is_commutative and len(operands) == 2:
            first, second = map(graph.find, graph.args[chosen])
            operands = operands[::-1] if self._order.is_swapped(first, second) else operands
        if not self._is_op_reused and self._can_reuse_op(chosen):
            explicit_operands = tuple(operands[: len(current_op.operands)])
            if explicit_operands != current_op.operands:
                self.changed |= explicit_operands[::-1] != current_op.operands or not head.is_commutative
                self.reordered = True
                current_op.operands = explicit_operands
            op, self._is_op_reused, self._insertion_point = current_op, True, current_op.next
        else:
            assert current_op.block is not None
            op = create_op_from_head(head, operands, graph.head_table, current_op.location)
            current_op.block.insert_op(op, self._insertion_point)
            self.changed = True
        if class_id in self._tracked_classes:
            self.tracked_ops.append((op, class_id))
        return op.results

    def _can_reuse_op(self, chosen: int) -> bool:
        """Return whether the op being rewritten can be reused for `chosen`.

        An op with a region must also have the same captures.
        """
        graph, current_op = self._graph, self._current_op
        if not current_op.regions:
            return graph.heads[chosen] is current_op.head
        operand_count = len(current_op.operands)
        captures = [
            [self._resolve_refinements(arg)[0] for arg in graph.args[node][operand_count:]]
            for node in (chosen, self._current_node)
        ]
        return graph.heads[chosen] is graph.heads[self._current_node] and captures[0] == captures[1]
