"""Conversion of a firing in an e-graph to a case: sliced into a function of its variables, or in place."""

import copy
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import CLOSE_SCOPE, NO_NODE, LoweredFunction
from eggfold.engine.egraph.queries import Query
from eggfold.engine.ir.heads import LEAF, RESULT, Head
from eggfold.engine.ir.operations import Block, Op, Ssa
from eggfold.engine.ir.region_terms import create_op_from_head, insert_term_ops
from eggfold.engine.ir.traits import Effect
from eggfold.engine.saturation.rewrite_plans import RewritePlan
from eggfold.engine.verification.rules.cases import (
    REFINEMENT_OBLIGATION,
    MlirBackend,
    ProofObligation,
    VerificationCase,
    duplicate_function,
    find_corresponding_op,
)

MAX_SLICE_OPS = 64
"""The maximum number of ops in a slice, above which ops that the rule inspected are left out."""

MAX_CONTEXT_OPS = 2000
"""A firing is not checked in a function with more ops than this, since each check copies and runs it."""

SliceNode = tuple[Head, Sequence[int]]
ValueMap = dict[int, Sequence[Ssa]]


class _UnbuildableTermError(Exception):
    """The term is cyclic through its own e-class, or needs an effect that has not executed yet."""


class FiringSlice:
    """Everything that a firing depends on, captured while the e-graph is as the rule saw it."""

    def __init__(
        self,
        graph: EGraph,
        query: Query,
        heads: Sequence[Head],
        operand_classes: Sequence[int],
        root: int | None,
        plan: RewritePlan,
        inspected: Iterable[int],
        fast_math: bool,
    ) -> None:
        self.rule, self.plan, self._graph, self.fast_math = query.rule, plan, graph, fast_math
        self._root, self._match = root, (query, heads, operand_classes)
        self._inputs = [operand_classes[operand_index] for operand_index in plan.inputs]
        self._definitions: dict[int, SliceNode] = {}
        self._has_effects = heads[0].effect not in (Effect.PURE, Effect.READ, Effect.WRITE)
        self._inspects_definitions = self._needs_context = False
        for atom, head in zip(query.atoms, heads, strict=True):
            node = (
                head,
                operand_classes[
                    atom.first_operand_index : atom.first_operand_index
                    + atom.signature.width
                    - head.is_stateful
                ],
            )
            if atom.operand_index is None:
                self._root_node: SliceNode = node
            else:
                self._add_definition(operand_classes[atom.operand_index], node)
        for class_id in dict.fromkeys(inspected):
            self._inspects_definitions = True
            if graph.heads[class_id].name == LEAF:
                self._needs_context = True
            elif len(self._definitions) < MAX_SLICE_OPS:
                self._add_definition(
                    class_id,
                    (graph.heads[class_id], [graph.find(arg) for arg in graph.get_operands(class_id)]),
                )
            else:
                self._needs_context = True
        self._has_source_op = root is not None and (
            heads[0].is_stateful or graph.find(root) == graph.find(graph.origin_node[root])
        )

    def _add_definition(self, class_id: int, node: SliceNode) -> None:
        if node[0].is_stateful:
            self._has_effects = True
        else:
            head, args = self._definitions.setdefault(class_id, node)
            self._needs_context |= head is not node[0] or sorted(args) != sorted(node[1])

    def build_case(
        self, backend: MlirBackend, lowered: LoweredFunction | None = None
    ) -> VerificationCase | None:
        build_full_case = partial(self._build_full_case, backend, lowered) if lowered else None
        if not self._has_effects:
            with suppress(_UnbuildableTermError):
                return replace(self._extract_slice(backend), build_full_case=build_full_case)
            with suppress(_UnbuildableTermError):
                return replace(
                    self._unshare_classes()._extract_slice(backend), build_full_case=build_full_case
                )
        return build_full_case() if build_full_case else None

    def _unshare_classes(self) -> FiringSlice:
        """Return a copy in which each pattern op is a separate value, for a match that repeats an e-class."""
        (query, heads, operand_classes), unshared = self._match, copy.copy(self)
        class_ids = list(operand_classes)
        for atom in query.atoms[1:]:
            assert atom.operand_index is not None
            class_ids[atom.operand_index] = len(self._graph) + atom.operand_index
        unshared._root_node, *inner = [
            (
                head,
                class_ids[
                    atom.first_operand_index : atom.first_operand_index
                    + atom.signature.width
                    - head.is_stateful
                ],
            )
            for atom, head in zip(query.atoms, heads, strict=True)
        ]
        unshared._definitions = {
            len(self._graph) + (atom.operand_index or 0): node
            for atom, node in zip(query.atoms[1:], inner, strict=True)
        }
        unshared._inputs = [
            operand_classes[operand_index]
            if operand_classes[operand_index] in class_ids
            else class_ids[operand_index]
            for operand_index in self.plan.inputs
        ]
        unshared._needs_context = True
        return unshared

    def _get_definition(self, class_id: int) -> SliceNode | None:
        """Return the op that defines `class_id` in the slice, or None if the e-class becomes an argument."""
        if class_id in self._definitions:
            return self._definitions[class_id]
        head = self._graph.heads[class_id]
        return (head, ()) if head.constant else None

    def _extract_slice(self, backend: MlirBackend) -> VerificationCase:
        order = _sort_topologically([*self._root_node[1], *self._inputs], self._get_definition)
        argument_classes = [class_id for class_id in order if not self._get_definition(class_id)]
        if any(len(self._graph.heads[class_id].result_types) != 1 for class_id in argument_classes):
            raise _UnbuildableTermError
        sides = []
        for is_after in (False, True):
            block = Block(self._graph.heads[class_id].type for class_id in argument_classes)
            values: ValueMap = {
                class_id: (value,) for class_id, value in zip(argument_classes, block.arguments, strict=True)
            }
            sides.append(
                backend.build_function(
                    block, self._emit_side(is_after, values, self._get_definition, block, None)
                )
            )
        used_classes = _sort_topologically(self._inputs, self._get_definition)
        constants = frozenset(
            i for i, class_id in enumerate(argument_classes) if self._graph.constant[class_id]
        )
        dropped = frozenset(
            i
            for i, class_id in enumerate(argument_classes)
            if self._inspects_definitions or class_id not in used_classes
        )
        return VerificationCase(
            sides[0],
            sides[1],
            self._build_obligations(sides[0], constants, dropped),
            self._changed_heads,
            self.fast_math,
            constants,
            needs_context=self._needs_context,
            argument_classes=tuple(argument_classes),
        )

    @property
    def _changed_heads(self) -> tuple[Head, ...]:
        return self._root_node[0], *(step.head for step in self.plan.ops)

    def _build_obligations(
        self, before: Op, constants: frozenset[int], dropped: frozenset[int]
    ) -> tuple[ProofObligation, ...]:
        """Return the proof obligations.

        A firing that drops an operand is exact if that operand is a constant, so it must then be an equality.
        """
        if self.plan.is_exact:
            return (ProofObligation(True, constants),)
        heads = [op.head for op in before.walk()]
        has_flags_or_poison = any(
            head.has_flags or (head.constant and head.constant.is_poison) for head in heads
        )
        refinement = replace(REFINEMENT_OBLIGATION, non_poison_arguments=constants)
        if self.rule.kind != "equality" or has_flags_or_poison or self.fast_math:
            return (refinement,)
        return refinement, ProofObligation(True, constants | dropped, has_equal_dynamic_sizes=True)

    def _emit_side(
        self,
        is_after: bool,
        values: ValueMap,
        get_node: Callable[[int], SliceNode | None],
        block: Block,
        insertion_point: Op | None,
    ) -> Sequence[Ssa]:
        """Emit one side of the firing into `block`, and return its results."""
        table = self._graph.head_table

        def build_op(head: Head, args: Sequence[int]) -> Sequence[Ssa]:
            if head.name == RESULT:
                return (values[args[0]][head.attrs["position"]],)
            op = create_op_from_head(head, [values[arg][0] for arg in args], table, None)
            block.insert_op(op, insertion_point)
            return op.results

        for class_id in _sort_topologically(self._inputs if is_after else self._root_node[1], get_node):
            if node := get_node(class_id):
                values[class_id] = build_op(*node)
        if not is_after:
            return build_op(*self._root_node)
        emitted_values = [values[class_id][0] for class_id in self._inputs]
        insert_term_ops(self.plan.ops, emitted_values, table, block, insertion_point, None)
        return [emitted_values[output] for output in self.plan.outputs]

    def _build_full_case(self, backend: MlirBackend, lowered: LoweredFunction) -> VerificationCase | None:
        if self._root is None or not self._has_source_op or lowered.op_count > MAX_CONTEXT_OPS:
            return None
        origin_node = self._graph.origin_node[self._root]
        root_op, available = _find_source_op(lowered, origin_node)
        if root_op is None or root_op.head.result_types != self._root_node[0].result_types:
            return None
        try:
            before = (
                duplicate_function(lowered.function)
                if origin_node == self._root
                else self._substitute_side(lowered, root_op, available, False)
            )
            after = self._substitute_side(lowered, root_op, available, True)
        except _UnbuildableTermError:
            return None
        obligations = (ProofObligation(True),) if self.plan.is_exact else (REFINEMENT_OBLIGATION,)
        return VerificationCase(before, after, obligations, self._changed_heads, self.fast_math)

    def _substitute_side(
        self, lowered: LoweredFunction, root_op: Op, available: ValueMap, is_after: bool
    ) -> Op:
        """Return a copy of the function in which one side of the firing replaces `root_op`."""
        graph, copies = self._graph, dict[Ssa, Ssa]()
        function = duplicate_function(lowered.function, copies)
        values: ValueMap = {}

        def get_node(class_id: int) -> SliceNode | None:
            head = graph.heads[class_id]
            existing_values = available.get(class_id) or (
                [graph.ssa_values[class_id]] if class_id in graph.ssa_values else None
            )
            if not existing_values and (head.is_stateful or head.name == LEAF):
                existing_values = available.get(graph.origin_node[class_id])
                if not existing_values or tuple(value.type for value in existing_values) != head.result_types:
                    raise _UnbuildableTermError
            if existing_values:
                values[class_id] = [copies.get(value, value) for value in existing_values]
                return None
            return self._definitions.get(class_id) or (head, graph.get_operands(class_id))

        old = find_corresponding_op(root_op, lowered.function, function)
        assert old.block is not None
        new = dict(zip(old.results, self._emit_side(is_after, values, get_node, old.block, old), strict=True))
        old.remove_from_block()
        for op in function.walk():
            op.operands = tuple([new.get(value, value) for value in op.operands])
        return function


def _sort_topologically(roots: Sequence[int], get_node: Callable[[int], SliceNode | None]) -> dict[int, None]:
    """Return the e-classes reachable from `roots`, each after its operands."""
    order: dict[int, None] = {}
    entered: set[int] = set()
    stack = list(roots)[::-1]
    while stack:
        class_id = stack.pop()
        if class_id < 0:
            order[~class_id] = None
        elif class_id not in order:
            if class_id in entered:
                raise _UnbuildableTermError
            entered.add(class_id)
            node = get_node(class_id)
            stack += [~class_id, *(node[1][::-1] if node else ())]
    return order


def _find_source_op(lowered: LoweredFunction, target_node: int) -> tuple[Op | None, ValueMap]:
    """Return the first op that was lowered to `target_node`, and the values in scope there, by e-node."""
    scopes: list[ValueMap] = [{}]
    for op, node in lowered.schedule:
        if op is None:
            scopes = scopes[:-1] if node == CLOSE_SCOPE else [*scopes, {}]
        elif node == target_node:
            return op, {class_id: values for scope in scopes for class_id, values in scope.items()}
        elif node != NO_NODE:
            scopes[-1] |= {lowered.classes[value]: (value,) for value in op.results} | {node: op.results}
    return None, {}
