"""Replaying one round on a copy of the function, one rule at a time.

The recording only says which rule to try where; each step is made by matching the rule again. Eager rules
are applied in the order in which they fired. Then, from the last op up, each op is rewritten along the
firings to the e-node that extraction chose. Before each firing, its operands are rewritten to the e-nodes
that it matched.
"""

from contextlib import suppress

from eggfold.engine.explanation.normalization import eliminate_common_subexpressions, replace_operands
from eggfold.engine.explanation.proof_graph import CanonicalNode, ProofEdge, ProofGraph
from eggfold.engine.explanation.recorder import IrEntity, RecordedRound, snapshot_function, to_entity
from eggfold.engine.explanation.step_replay import (
    FunctionMatcher,
    RewriteStep,
    StepReplayer,
    get_entity_op,
    get_operand_entities,
)
from eggfold.engine.explanation.steps import DEAD_CODE, VALUE_COPYING, VALUE_NUMBERING, ProofStep, verify_step
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.heads import OPAQUE, RESULT
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.ir.region_terms import create_op_from_head
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.rewriter import Firing

MAX_DEPTH = 24
"""The maximum length of a chain of firings that depend on one another. It also bounds the recursion here."""

MAX_ATTEMPTS = 64
"""The number of firings that are tried to rewrite one op to one e-node."""


class _StepLimitReached(Exception):
    pass


def derive_steps(
    round: RecordedRound, proof_graph: ProofGraph, replayer: StepReplayer, max_steps: int
) -> list[ProofStep]:
    """Return up to about `max_steps` steps from the lowered function towards the round's extraction result.

    The steps may stop before they reach it.
    """
    derivation = _Derivation(round, proof_graph, replayer, max_steps)
    with suppress(_StepLimitReached):
        derivation.replay_round()
    return derivation.steps


class _Derivation:
    def __init__(
        self, round: RecordedRound, proof_graph: ProofGraph, replayer: StepReplayer, max_steps: int
    ) -> None:
        self.steps: list[ProofStep] = []
        self._round, self._proof_graph, self._replayer, self._max_steps = (
            round,
            proof_graph,
            replayer,
            max_steps,
        )
        self._firings = round.history.firings
        values: dict[Ssa, Ssa] = {}
        self._function = snapshot_function(round.function, values)
        self._matcher: FunctionMatcher | None = None
        self._enodes: dict[IrEntity, CanonicalNode] = {}
        self._levels: dict[Op, int] = {}  # the number of enclosing regions that are terms
        graph, nodes = proof_graph.graph, round.nodes
        for value, copy in values.items():
            if value in nodes:
                self._enodes[copy] = proof_graph.canonicalize_node(nodes[value])
        for op, copy_op in zip(round.function.walk(), self._function.walk(), strict=True):
            if op in nodes:
                head = graph.heads[nodes[op]]
                is_folded = head.constant is not None and bool(op.operands)
                operands = (nodes[to_entity(value)] for value in op.operands)
                enode = (
                    proof_graph.make_node(nodes[op], op.head, operands)
                    if is_folded
                    else proof_graph.canonicalize_node(nodes[op])
                )
                self._enodes[copy_op] = enode
            parent_enode = self._enodes.get(copy_op.parent) if copy_op.parent else None
            is_in_value = parent_enode is not None and parent_enode.head.body not in (None, OPAQUE)
            self._levels[copy_op] = self._levels.get(copy_op.parent or copy_op, 0) + is_in_value

    def replay_round(self) -> None:
        if eliminate_common_subexpressions(self._function):
            self._record_step(VALUE_NUMBERING)
        if remove_dead_code(self._function):
            self._record_step(DEAD_CODE)
        # An e-node contains its region as it was lowered, so outer ops are rewritten before nested ops.
        for level in range(max(self._levels.values()) + 1):
            self._replay_eager_firings(level)
            self._rewrite_to_chosen_nodes(level)

    def _record_step(
        self, name: str, rule: Rule | None = None, site: Op | None = None, is_reversed: bool = False
    ) -> None:
        before = self.steps[-1].after if self.steps else self._round.function
        self.steps.append(ProofStep(name, before, snapshot_function(self._function), rule, is_reversed, site))
        self._matcher = None
        if len(self.steps) >= self._max_steps:
            raise _StepLimitReached

    def _collect_entities(self, level: int) -> list[IrEntity]:
        ops = [op for op in self._function.walk() if self._levels.get(op) == level]
        return [entity for op in ops for entity in (op, *op.results) if entity in self._enodes]

    def _replay_eager_firings(self, level: int) -> None:
        attempted: set[tuple[IrEntity, int]] = set()
        while pending := [
            (entity, firing_index)
            for entity in self._collect_entities(level)
            for firing_index in self._proof_graph.subsuming_firings.get(self._enodes[entity], ())
            if (entity, firing_index) not in attempted and not self._has_chosen_node(entity)
        ]:
            entity, firing_index = min(pending, key=lambda pair: pair[1])
            attempted.add((entity, firing_index))
            if self._apply_firing(entity, firing_index) is not None and eliminate_common_subexpressions(
                self._function
            ):
                self._record_step(VALUE_NUMBERING)

    def _has_chosen_node(self, entity: IrEntity) -> bool:
        return self._enodes[entity] == self._proof_graph.get_chosen_node(
            self._enodes[entity].class_id, self._round.choice
        )

    def _rewrite_to_chosen_nodes(self, level: int) -> None:
        attempted: set[IrEntity] = set()
        while pending := [
            p for p in self._collect_entities(level) if p not in attempted and not self._has_chosen_node(p)
        ]:
            entity = pending[-1]
            attempted.add(entity)
            goal = self._proof_graph.get_chosen_node(self._enodes[entity].class_id, self._round.choice)
            self._rewrite_entity(entity, goal, len(self._firings), 0)

    def _rewrite_entity(
        self, entity: IrEntity, goal: CanonicalNode, firing_limit: int, depth: int
    ) -> IrEntity | None:
        """Rewrite `entity` until its e-node is `goal`. Return the resulting entity, or None on failure."""
        excluded_edges: set[ProofEdge] = set()
        for _ in range(MAX_ATTEMPTS if depth < MAX_DEPTH else 0):
            enode = self._enodes.get(entity)
            if enode is None or enode == goal:
                return entity if enode else None
            if isinstance(entity, Ssa) and not entity.definer:
                return None
            path = self._proof_graph.find_path(enode, goal, firing_limit, excluded_edges)
            path = path or self._proof_graph.find_path(enode, goal, len(self._firings), excluded_edges)
            if not path:
                return None
            apply_edge = self._replay_firing_reversed if path[0].is_reversed else self._replay_firing
            excluded_edges.add(path[0])
            entity = apply_edge(entity, path[0].firing_index, depth + 1) or entity
        return None

    def _replay_firing(self, entity: IrEntity, firing_index: int, depth: int) -> IrEntity | None:
        firing = self._firings[firing_index]
        is_single_result = isinstance(entity, Ssa) and firing.heads[0].name != RESULT
        root = get_entity_op(entity) if is_single_result else entity
        matched: list[IrEntity | None] = [root]
        for atom, node in zip(firing.query.atoms[1:], firing.nodes[1:], strict=False):
            assert atom.operand_index is not None
            owner = max(
                k
                for k, other in enumerate(firing.query.atoms)
                if other.first_operand_index <= atom.operand_index
            )
            user = matched[min(owner, len(matched) - 1)]
            matched.append(
                user
                and self._rewrite_operand(
                    user, self._proof_graph.canonicalize_node(node), firing_index, depth
                )
            )
        outputs = self._apply_firing(root, firing_index)
        if outputs is None:
            # The rule depended on more than its pattern: a constant, a repeated value, or a representative.
            for user in filter(None, matched):
                self._restore_representatives(user, matched, firing_index, depth)
            outputs = self._apply_firing(root, firing_index)
        position = entity.position if is_single_result and isinstance(entity, Ssa) else 0
        return outputs[position] if outputs else None

    def _rewrite_operand(
        self, user: IrEntity, goal: CanonicalNode, firing_limit: int, depth: int
    ) -> IrEntity | None:
        """Rewrite the operand of `user` that is in the e-class of `goal` to `goal`."""
        operands = [
            p
            for p in get_operand_entities(user)
            if p in self._enodes and self._enodes[p].class_id == goal.class_id
        ]
        for operand in operands:
            if self._enodes[operand] == goal:
                return operand
        if not operands or not self._proof_graph.find_path(
            self._enodes[operands[0]], goal, len(self._firings), ()
        ):
            return None
        return self._rewrite_entity(
            self._unshare_operand(get_entity_op(user), operands[0]), goal, firing_limit, depth
        )

    def _restore_representatives(
        self, user: IrEntity, preserved: list[IrEntity | None], firing_limit: int, depth: int
    ) -> None:
        """Rewrite each transitive operand of `user` to the representative of its e-class."""
        pending, seen = [user], set(preserved)
        while pending and len(seen) < 4 * MAX_ATTEMPTS:
            user = pending.pop()
            for operand in get_operand_entities(user):
                if operand in self._enodes and operand not in seen:
                    rewritten = self._rewrite_operand(
                        user,
                        self._proof_graph.canonicalize_node(self._enodes[operand].class_id),
                        firing_limit,
                        depth,
                    )
                    seen |= {operand, rewritten}
                    pending += [rewritten] if rewritten else []

    def _unshare_operand(self, user: Op, operand: IrEntity) -> IrEntity:
        """Copy `operand` for `user` if it is shared, so that rewriting it does not affect its other users."""
        if not isinstance(operand, Op) or len(operand.results) != 1 or self._enodes[operand].head.is_stateful:
            return operand
        value, user_ops = operand.results[0], user.walk()
        if not any(value in op.operands for op in self._function.walk() if op not in user_ops):
            return operand
        copy = clone_op(operand)
        assert operand.block is not None
        operand.block.insert_op(copy, operand.next)
        self._enodes[copy], self._levels[copy] = self._enodes[operand], self._levels[operand]
        replace_operands(user_ops, {value: copy.results[0]})
        self._record_step(VALUE_COPYING)
        return copy

    def _apply_firing(self, entity: IrEntity, firing_index: int) -> list[IrEntity] | None:
        """Apply the firing's rule at `entity` if it gives the recorded replacement. Return its outputs."""
        firing, replacement, op = (
            self._firings[firing_index],
            self._proof_graph.get_replacement_nodes(firing_index),
            get_entity_op(entity),
        )
        self._matcher = self._matcher or FunctionMatcher(self._replayer, self._function)
        rewrites = [
            rewrite
            for rewrite in self._matcher.find_rewrites(firing.query.rule, entity)
            if self._score_match(rewrite, firing)
        ]
        if not rewrites or replacement is None:
            return None
        rewrite = max(rewrites, key=lambda rewrite: self._score_match(rewrite, firing))
        new_ops, outputs = self._replayer.apply_rewrite(self._function, rewrite)
        for new, enode in zip(new_ops, replacement, strict=True):
            self._enodes[new], self._levels[new] = enode, self._levels[op]
            if len(new.results) > 1:
                self._enodes.update(zip(new.results, self._proof_graph.get_result_nodes(enode), strict=False))
        # The last new op may be rewritten further, so it is deduplicated only if it is a constant.
        replaces_op = rewrite.plan.replaces_root
        eliminate_common_subexpressions(
            self._function,
            [new for new in new_ops if not (replaces_op and new is new_ops[-1]) or not new.operands],
        )
        remove_dead_code(self._function)
        self._record_step(firing.query.rule.name, firing.query.rule, op)
        return [new_ops[-1]] if replaces_op and len(outputs) != 1 else [to_entity(value) for value in outputs]

    def _score_match(self, rewrite: RewriteStep, firing: Firing) -> int:
        """Score how well a new match agrees with the recorded `firing`. Return 0 if they are incompatible."""
        new_plan, recorded_plan, find = rewrite.plan, firing.plan, self._proof_graph.graph.find
        shapes = [[h.name if h.body else h for h, _ in plan.ops] for plan in (new_plan, recorded_plan)]
        if shapes[0] != shapes[1] or new_plan.outputs != recorded_plan.outputs:
            return 0
        enodes = [self._enodes.get(to_entity(value)) for value in rewrite.inputs]
        expected_classes = [find(firing.operand_classes[slot]) for slot in recorded_plan.inputs]
        agreement_count = sum(
            enode is not None and enode.class_id == n
            for enode, n in zip(enodes, expected_classes, strict=False)
        )
        return 1 + agreement_count + (new_plan.ops == recorded_plan.ops)

    def _replay_firing_reversed(self, entity: IrEntity, firing_index: int, depth: int) -> IrEntity | None:
        """Replace the right-hand side of an exact equality at `entity` with its left-hand side."""
        firing, replacement = (
            self._firings[firing_index],
            self._proof_graph.get_replacement_nodes(firing_index),
        )
        if replacement is None or not isinstance(entity, Op) or len(entity.results) != 1 or not firing.nodes:
            return None
        matched: dict[int, IrEntity] = {}  # by value index in the replacement
        input_count, steps = len(firing.plan.inputs), firing.plan.ops
        if any(len(head.result_types) != 1 for head, _ in steps):
            return None
        matched[input_count + len(steps) - 1] = entity
        for step_index in reversed(range(len(steps))):
            user = matched.get(input_count + step_index)
            for ref in steps[step_index].operands:
                if (
                    user
                    and ref >= input_count
                    and (
                        inner := self._rewrite_operand(
                            user, replacement[ref - input_count], firing_index, depth
                        )
                    )
                ):
                    matched[ref] = inner
        for is_retry in (False, True):
            users = list(matched.values())
            for user in users if is_retry else ():
                self._restore_representatives(user, [*users], firing_index, depth)
            operands = [p for user in users for p in get_operand_entities(user) if p in self._enodes]
            # An inner op may share a variable's e-class, and is bound to it only if nothing else is.
            entities_by_class = {
                self._enodes[p].class_id: p for p in sorted(operands, key=lambda p: p not in users)
            }
            new_ops = self._build_lhs(firing, entities_by_class, entity)
            if new_ops and self._apply_reversed_rule(firing.query.rule, entity, new_ops):
                return new_ops[-1]
        return None

    def _apply_reversed_rule(self, rule: Rule, entity: Op, new_ops: list[Op]) -> bool:
        """Replace `entity` with `new_ops`, if `rule` rewrites them back to it. Return whether it does."""
        assert entity.block is not None
        before, old, new = snapshot_function(self._function), entity.results[0], new_ops[-1].results[0]
        ops = self._function.walk()
        replace_operands(ops, {old: new})
        for op in new_ops:
            entity.block.insert_op(op, entity)
        if not verify_step(
            ProofStep(rule.name, before, snapshot_function(self._function), rule, is_reversed=True),
            self._replayer,
        ):
            replace_operands(ops, {new: old})
            for op in new_ops:
                op.remove_from_block()
            return False
        eliminate_common_subexpressions(self._function, new_ops[:-1])
        remove_dead_code(self._function)
        self._record_step(rule.name, rule, is_reversed=True)
        return True

    def _build_lhs(self, firing: Firing, entities_by_class: dict[int, IrEntity], site: Op) -> list[Op] | None:
        """Build the ops that `firing` matched, detached and with the root last, on `entities_by_class`."""
        graph, new_ops = self._proof_graph.graph, []

        def create_op(node: int, operands: list[IrEntity]) -> Op:
            values = [p.results[0] if isinstance(p, Op) else p for p in operands]
            new_ops.append(
                op := create_op_from_head(graph.heads[node], values, graph.head_table, site.location)
            )
            self._enodes[op], self._levels[op] = self._proof_graph.canonicalize_node(node), self._levels[site]
            return op

        class_ids = [graph.find(slot) for slot in firing.operand_classes]
        slot_entities = {
            slot: entities_by_class[class_id]
            for slot, class_id in enumerate(class_ids)
            if class_id in entities_by_class
        }
        slot_entities |= {
            slot: create_op(class_id, [])
            for slot, class_id in enumerate(class_ids)
            if graph.constant[class_id]
        }
        for atom, node in reversed(list(zip(firing.query.atoms, firing.nodes, strict=True))):
            head, slots = (
                graph.heads[node],
                range(atom.first_operand_index, atom.first_operand_index + len(graph.get_operands(node))),
            )
            if (
                not all(slot in slot_entities for slot in slots)
                or len(head.result_types) != 1
                or head.body is OPAQUE
            ):
                return None
            op = create_op(node, [slot_entities[slot] for slot in slots])
            if atom.operand_index is not None:
                slot_entities[atom.operand_index] = op
        return new_ops
