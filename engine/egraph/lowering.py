"""Lowering a function to e-nodes, with a schedule that records the position of each op."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.memory_tokens import ANY_MEMORY, AliasAnalysis, MemoryTokens
from eggfold.engine.ir.dominance import build_dominator_tree
from eggfold.engine.ir.heads import OPAQUE, Head
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.engine.ir.region_terms import HeadWithCaptures, convert_region_to_term
from eggfold.engine.ir.traits import Effect, Regions

NO_NODE = -1
OPEN_SCOPE, OPEN_ISOLATED_SCOPE, CLOSE_SCOPE = range(3)
"""Scope markers in a schedule. Inside an isolated scope, no value from outside may gain a use."""

type Traversal = Iterator[Traversal]
"""A generator that yields its nested traversals, so that deep regions cannot overflow Python's stack."""


def run_traversal(traversal: Traversal) -> None:
    stack = [traversal]
    while stack:
        nested = next(stack[-1], None)
        if nested is None:
            stack.pop()
        else:
            stack.append(nested)


@dataclass
class LoweredFunction:
    function: Op
    op_count: int = 0
    schedule: list[tuple[Op | None, int]] = field(default_factory=list)  # in dominance order
    classes: dict[Ssa, int] = field(default_factory=dict)
    region_terms: dict[Op, HeadWithCaptures] = field(default_factory=dict)


class FunctionLowering:
    def __init__(
        self,
        graph: EGraph,
        fold: Callable[[Head, tuple[int, ...]], list[int] | None],
        is_matched: Callable[[Head], bool],
        function: Op,
    ) -> None:
        self._graph = graph
        self._fold = fold
        self._is_matched = is_matched
        ops = function.walk()
        self._lowered = LoweredFunction(function, len(ops))
        self._aliases = AliasAnalysis(ops)
        self._forward_references: set[Ssa] = set()  # used before their definition, as a graph region allows
        self._roots: list[int] = []
        self._loop_depth = 0
        for op in reversed(ops[1:]):
            if op.regions:
                self._lowered.region_terms[op] = convert_region_to_term(
                    op, graph.head_table, self._lowered.region_terms
                )

    def lower_function(self) -> LoweredFunction:
        run_traversal(
            self._lower_regions(self._lowered.function, NO_NODE, MemoryTokens(self._graph.add_leaf))
        )
        self._record_node_locations()
        self._graph.roots.append(self._roots)
        return self._lowered

    def _record_node_locations(self) -> None:
        """Record the function index and loop depth of the nodes added since the last call."""
        graph = self._graph
        count = len(graph) - len(graph.function_index)
        graph.function_index += [len(graph.roots)] * count
        graph.loop_depth += [self._loop_depth] * count

    def _get_or_add_leaf(self, value: Ssa) -> int:
        classes = self._lowered.classes
        if value not in classes:
            classes[value] = self._graph.add_leaf(value.type)
            self._graph.ssa_values[classes[value]] = value
        return classes[value]

    def _get_operand_class(self, value: Ssa) -> int:
        if value not in self._lowered.classes:
            self._forward_references.add(value)
        return self._get_or_add_leaf(value)

    def _lower_regions(self, op: Op, node: int, memory: MemoryTokens) -> Traversal:
        kind, schedule = op.head.traits.regions, self._lowered.schedule
        written = self._aliases.written.get(op, ())
        if kind is Regions.FIXED:
            for inner in op.walk()[1:]:
                schedule.append((inner, NO_NODE))
                self._roots += [self._get_operand_class(value) for value in inner.operands]
        else:
            in_place = kind in (Regions.ONCE, Regions.LOOP)
            if kind is Regions.LOOP:
                for alias_class in written:
                    memory.record_write(alias_class)
            self._record_node_locations()
            self._loop_depth += kind is Regions.LOOP
            for region in op.regions:
                if region.blocks:
                    schedule.append((None, OPEN_SCOPE if in_place else OPEN_ISOLATED_SCOPE))
                    yield self._lower_region(
                        region, node, memory.copy() if in_place else MemoryTokens(self._graph.add_leaf)
                    )
                    schedule.append((None, CLOSE_SCOPE))
            self._record_node_locations()
            self._loop_depth -= kind is Regions.LOOP
        for alias_class in written:
            memory.record_write(alias_class)

    def _lower_region(self, region: Region, owner: int, memory: MemoryTokens) -> Traversal:
        entry = region.blocks[0]
        for argument in entry.arguments:
            leaf = self._get_or_add_leaf(argument)
            if owner != NO_NODE:
                self._graph.region_owners[leaf] = owner
        tree = build_dominator_tree(region) if len(region.blocks) > 1 else {entry: []}
        yield self._lower_block(entry, tree, memory)

    def _lower_block(self, block: Block, tree: dict[Block, list[Block]], memory: MemoryTokens) -> Traversal:
        graph, classes, schedule = self._graph, self._lowered.classes, self._lowered.schedule
        constant, add, forward_references, pure = (
            graph.constant,
            graph.add_node,
            self._forward_references,
            Effect.PURE,
        )
        for argument in block.arguments:
            self._get_or_add_leaf(argument)
        op = block.first
        while op:
            head, results = op.head, op.results
            try:
                args = tuple([classes[value] for value in op.operands])
            except KeyError:
                args = tuple([self._get_operand_class(value) for value in op.operands])
            if head.effect is pure and len(results) == 1 and not op.regions and not forward_references:
                folded = self._fold(head, args) if not args or constant[args[0]] else None
                node = classes[results[0]] = folded[0] if folded else add(head, args)
                schedule.append((op, node))
            else:
                node = self._lower_op(op, args, memory)
                schedule.append((op, node))
                if op.regions:
                    yield self._lower_regions(op, node, memory)
            op = op.next
        for dominated in tree[block]:
            schedule.append((None, OPEN_SCOPE))
            yield self._lower_block(dominated, tree, MemoryTokens(graph.add_leaf))
            schedule.append((None, CLOSE_SCOPE))

    def _lower_op(self, op: Op, args: tuple[int, ...], memory: MemoryTokens) -> int:
        graph, head, effect = self._graph, op.head, op.head.effect
        if op.regions:
            head, captured = self._lowered.region_terms[op]
            args += tuple([self._get_operand_class(value) for value in captured])
        elif op.successors:
            head = graph.head_table.with_body(head, OPAQUE)
        is_forward_referenced = bool(self._forward_references) and not self._forward_references.isdisjoint(
            op.results
        )
        is_unknown = effect in (Effect.UNKNOWN, Effect.STAY, Effect.YIELD) and not self._is_matched(head)
        if is_forward_referenced or is_unknown or (effect is Effect.PURE and not op.results):
            node = NO_NODE
            self._roots += args
            for value in op.results:
                self._get_or_add_leaf(value)
        else:
            if head.body is not OPAQUE and (effect is Effect.READ or effect is Effect.WRITE):
                args += (memory.get_token(self._aliases.get_accessed_class(op)),)
            elif head.is_stateful:
                args += (graph.add_leaf(),)
            node = graph.add_node(head, args)
            if head.is_stateful and (effect is not Effect.READ or head.body is OPAQUE):
                self._roots.append(node)
            for value, result in zip(op.results, graph.results.get(node, (node,)), strict=False):
                self._lowered.classes[value] = result
                if head.is_stateful:
                    graph.ssa_values.setdefault(result, value)
        if effect is Effect.WRITE:
            is_token = node != NO_NODE and not op.results and not op.regions
            memory.record_write(self._aliases.get_accessed_class(op), node if is_token else None)
        elif effect is Effect.UNKNOWN:
            memory.record_write(ANY_MEMORY)
        return node
