"""Applying one rule at one op or value, with a direct matcher: no search, no unions and no egglog."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import NO_NODE, FunctionLowering
from eggfold.engine.egraph.matcher import collect_signatures, match_query
from eggfold.engine.egraph.queries import NodeSignature, Query
from eggfold.engine.errors import RuleError
from eggfold.engine.explanation.normalization import (
    FingerprintCache,
    eliminate_common_subexpressions,
    replace_operands,
)
from eggfold.engine.explanation.recorder import IrEntity, snapshot_function, to_entity
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.heads import RESULT, HeadTable
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.ir.printer import list_external_values
from eggfold.engine.ir.region_terms import insert_term_ops
from eggfold.engine.language.editor import Editor
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.rewrite_plans import RewritePlan, RewritePlanCache


class RewriteStep(NamedTuple):
    entity: IrEntity
    plan: RewritePlan
    inputs: Sequence[Ssa]


def get_entity_op(entity: IrEntity) -> Op:
    op = entity if isinstance(entity, Op) else entity.definer
    assert op is not None
    return op


class StepReplayer:
    """Applies and checks steps, with a given rule set and its settings."""

    def __init__(self, heads: HeadTable, rule_set: CompiledRuleSet, plan_cache: RewritePlanCache) -> None:
        self.heads = heads
        self.rule_set = rule_set
        self.plan_cache = plan_cache
        self.compute_fingerprint = FingerprintCache(heads).compute_fingerprint
        self._single_rule_sets: dict[Rule, CompiledRuleSet] = {}

    def get_queries(self, rule: Rule, present_signatures: Sequence[NodeSignature]) -> list[Query]:
        if rule not in self._single_rule_sets:
            self._single_rule_sets[rule] = CompiledRuleSet([rule], self.rule_set.dialects)
        return self._single_rule_sets[rule].compile_queries(present_signatures, present_signatures)

    def generate_outcomes(
        self,
        function: Op,
        rule: Rule,
        near: Op | None = None,
        start_index: int = 0,
        fold_constants: bool = False,
    ) -> Iterator[tuple[Op, bool]]:
        """Yield the result of each single application of `rule`, and whether it is an exact equality.

        With `near`, try only ops of its name that derive from the same op of the input. The ops are tried
        in order of distance from `start_index`. With `fold_constants`, also yield each result with its new
        ops on constants folded.
        """
        return self._generate_outcomes(
            FunctionMatcher(self, function), function, rule, near, start_index, fold_constants
        )

    def generate_all_outcomes(
        self, function: Op, rules: Iterable[Rule], fold_constants: bool
    ) -> Iterator[tuple[Rule, Op, bool]]:
        matcher = FunctionMatcher(self, function)
        return (
            (rule, *outcome)
            for rule in rules
            for outcome in self._generate_outcomes(matcher, function, rule, None, 0, fold_constants)
        )

    def _generate_outcomes(
        self,
        matcher: FunctionMatcher,
        function: Op,
        rule: Rule,
        near: Op | None,
        start_index: int,
        fold_constants: bool,
    ) -> Iterator[tuple[Op, bool]]:
        is_result = RESULT in rule.pattern.ops
        for index, op in sorted(enumerate(function.walk()), key=lambda pair: abs(pair[0] - start_index)):
            if not index or (near and (op.location is not near.location or op.name != near.name)):
                continue
            if rule.kind == "restructuring":
                if rule.pattern.ops.matches_op(op.name, op.head.traits):
                    copy = snapshot_function(function)
                    if self._apply_restructuring(copy, rule, copy.walk()[index]):
                        yield copy, False
                continue
            entities: Sequence[IrEntity] = op.results if is_result else [op]
            for rewrite in (
                rewrite for entity in entities for rewrite in matcher.find_rewrites(rule, entity)
            ):
                values: dict[Ssa, Ssa] = {}
                copy = snapshot_function(function, values)
                entity = values[rewrite.entity] if isinstance(rewrite.entity, Ssa) else copy.walk()[index]
                new_ops, _ = self.apply_rewrite(
                    copy, RewriteStep(entity, rewrite.plan, [values.get(v, v) for v in rewrite.inputs])
                )
                eliminate_common_subexpressions(copy, new_ops)
                remove_dead_code(copy)
                yield copy, rewrite.plan.is_exact
                if fold_constants and (folded := self._fold_new_ops(copy, new_ops)):
                    yield folded, rewrite.plan.is_exact

    def _fold_new_ops(self, function: Op, new_ops: Sequence[Op]) -> Op | None:
        """Return a copy with `new_ops` on constants folded, as in the e-graph, or None if none folds."""
        copy, fold_count = snapshot_function(function), 0
        for original, op in zip(function.walk(), copy.walk(), strict=True):
            if original in new_ops and not op.head.has_flags and all(value.constant for value in op.operands):
                matcher = FunctionMatcher(self, copy)
                rewrites = (
                    rewrite
                    for query in self.rule_set.get_constant_queries(op.head)
                    for rewrite in matcher.find_rewrites(query.rule, op)
                )
                if rewrite := next(rewrites, None):
                    self.apply_rewrite(copy, rewrite)
                    fold_count += 1
        return copy if fold_count else None

    def _apply_restructuring(self, function: Op, rule: Rule, op: Op) -> bool:
        editor = Editor(function, self.heads, {}, self.plan_cache.cost_cache.is_illegal)
        try:
            editor.apply_rule(rule, op)
        except RuleError:
            return False
        return editor.edit_count > 0

    def apply_rewrite(self, function: Op, rewrite: RewriteStep) -> tuple[list[Op], list[Ssa]]:
        """Apply `rewrite` to `function`. Return the new ops, and the values that replace the old results."""
        op, values = get_entity_op(rewrite.entity), list(rewrite.inputs)
        assert op.block is not None
        new_ops = insert_term_ops(rewrite.plan.ops, values, self.heads, op.block, op, op.location)
        outputs = [values[output] for output in rewrite.plan.outputs]
        results = op.results if rewrite.entity is op else (rewrite.entity,)
        new_op_set = {inner for new in new_ops for inner in new.walk()}
        replacements = {old: new for old, new in zip(results, outputs, strict=True) if isinstance(old, Ssa)}
        replace_operands([user for user in function.walk() if user not in new_op_set], replacements)
        if rewrite.entity is op and not any(value.owner is op for value in rewrite.inputs):
            op.remove_from_block()
        return new_ops, outputs


class FunctionMatcher:
    """Matches rules in one function. It is valid until the function changes."""

    def __init__(self, replayer: StepReplayer, function: Op) -> None:
        self._replayer = replayer
        self._graph = EGraph(replayer.heads)
        self._lowered = FunctionLowering(
            self._graph, lambda head, args: None, replayer.rule_set.is_matched, function
        ).lower_function()
        self._nodes = {op: node for op, node in self._lowered.schedule if op and node != NO_NODE}

    @cached_property
    def _signatures(self) -> list[NodeSignature]:
        return collect_signatures(self._graph)

    def find_rewrites(self, rule: Rule, entity: IrEntity) -> Iterator[RewriteStep]:
        graph = self._graph
        root = self._nodes.get(entity) if isinstance(entity, Op) else self._lowered.classes.get(entity)
        if root is None or not rule.pattern.ops.matches_op(graph.heads[root].name, graph.heads[root].traits):
            return
        for query in self._replayer.get_queries(rule, self._signatures):
            for nodes, slots in match_query(graph, query, root):
                heads = [graph.heads[node] for node in nodes]
                plan = self._replayer.plan_cache.get_plan(graph, query, heads, slots, root, (rule,))
                if plan:
                    inputs = [
                        self._find_dominating_value(slots[slot], get_entity_op(entity))
                        for slot in plan.inputs
                    ]
                    yield RewriteStep(entity, plan, inputs)

    def _find_dominating_value(self, node: int, user: Op) -> Ssa:
        """Return a value for `node` that dominates `user`: the nearest before it, or else the first one."""
        classes = self._lowered.classes
        for value in user.operands:
            if classes.get(value) == node:
                return value
        op: Op | None = user
        while op:
            previous = op.previous
            for value in (*previous.results, *previous.operands) if previous else ():
                if classes.get(value) == node:
                    return value
            op = previous or op.parent
        return next(value for value, value_node in classes.items() if value_node == node)


def get_operand_entities(entity: IrEntity) -> list[IrEntity]:
    """Return the entities of an e-node's operands: the op's operands, then the captures of its regions."""
    if isinstance(entity, Ssa):
        return [entity.owner] if isinstance(entity.owner, Op) else []
    outside = set(list_external_values(entity))
    captured = dict.fromkeys(value for op in entity.walk()[1:] for value in op.operands if value in outside)
    return [to_entity(value) for value in (*entity.operands, *captured)]
