"""The rewrite plan of a rule for a match, cached by the match's heads, constants and repeated operands."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.matcher import bind_variables
from eggfold.engine.egraph.queries import Query
from eggfold.engine.errors import RuleError
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.ir.heads import OPAQUE, Head, TermOp
from eggfold.engine.ir.traits import Effect
from eggfold.engine.language.attribute_inheritance import MatchedOps
from eggfold.engine.language.plans import (
    InexpressibleTermError,
    MalformedTermError,
    ReplacementPlan,
    ReplacementPlanner,
)
from eggfold.engine.language.rules import Rule
from eggfold.engine.language.terms import Term
from eggfold.engine.language.values import Value


@dataclass(frozen=True, slots=True)
class RewritePlan:
    """A replacement plan whose `inputs` are operand indices of the match."""

    inputs: tuple[int, ...]
    ops: tuple[TermOp, ...]
    outputs: tuple[int, ...]
    replaces_root: bool  # the last of `ops` replaces the matched op, with all its results and its effect
    is_exact: bool  # the two sides may share a class
    is_eager: bool  # the right side may subsume the left immediately
    loses_flags: bool
    cost: float


RESTRUCTURE_PLAN = RewritePlan((), (), (), False, False, False, False, 0)
"""The sentinel plan for a match of a restructuring rule's pattern."""


class Restriction(IntEnum):
    """Which rewrites apply, from most to fewest. An *erasure* produces only constants and existing values."""

    NONE = auto()
    EAGER_ERASURES = auto()
    """No other rewrite is eager, so extraction decides on each."""
    ONLY_ERASURES = auto()
    NO_REWRITES = auto()


class RewritePlanCache:
    def __init__(
        self, cost_cache: CostCache, fast_math: bool, restriction: Restriction = Restriction.NONE
    ) -> None:
        self.cost_cache = cost_cache
        self._restriction = restriction
        self.rule_errors: dict[str, str] = {}  # by rule name, the first error of each rule in `warn_on_error`
        self.built_ops: set[tuple[str, str]] = set()  # (rule name, op name) for each op in a plan
        self.fast_math = fast_math
        self._plans: dict[tuple[Any, ...], RewritePlan | None] = {}

    def get_plan(
        self,
        graph: EGraph,
        query: Query,
        heads: Sequence[Head],
        operand_classes: list[int],
        root: int,
        warn_on_error: Collection[Rule],
    ) -> RewritePlan | None:
        """Return the plan for a match, or None if the rule fails to match.

        Classes from outside the pattern that the replacement uses are appended to `operand_classes`.
        `graph.inspected` lists the classes that the rule inspected; if there are any, the plan is not cached.
        """
        constants: list[Any] = [graph.constant[class_id] for class_id in operand_classes]
        if not query.reads_constants:
            constants = [head and head.constant.is_poison for head in constants]
        repeats = len(set(operand_classes)) < len(operand_classes) and tuple(
            [operand_classes.index(class_id) for class_id in operand_classes]
        )
        key = (query, repeats, *heads, *constants)
        graph.inspected = []
        if key in self._plans:
            return self._plans[key]
        try:
            plan = self._instantiate_rhs(graph, query, heads, operand_classes, root)
        except RuleError as error:
            if query.rule not in warn_on_error:
                raise
            self.rule_errors.setdefault(query.rule.name, str(error))
            plan = None
        if not graph.inspected:
            self._plans[key] = plan
        return plan

    def _instantiate_rhs(
        self, graph: EGraph, query: Query, heads: Sequence[Head], operand_classes: list[int], root: int
    ) -> RewritePlan | None:
        rule = query.rule
        bindings = bind_variables(graph, query, heads, operand_classes, root)
        if bindings is None:
            return None
        if rule.kind == "restructuring":
            return RESTRUCTURE_PLAN
        bindings["fast_math"] = self.fast_math
        replacement = rule.compute_replacement(bindings)
        if replacement is None or heads[0].body is OPAQUE or self._restriction is Restriction.NO_REWRITES:
            return None
        try:
            plan = self.plan_replacement(graph, query, heads, bindings, replacement)
        except InexpressibleTermError:
            return None
        except MalformedTermError as error:
            raise rule.make_error(str(error)) from None
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            raise rule.make_error(f"the replacement cannot be built: {error}") from error
        if self._restriction is Restriction.ONLY_ERASURES and not plan.is_erasure:
            return None
        self.built_ops.update((rule.name, term_op.head.name) for term_op in plan.ops)
        return self._classify_rewrite(graph, query, heads, operand_classes, plan)

    def plan_replacement(
        self,
        graph: EGraph,
        query: Query,
        heads: Sequence[Head],
        bindings: Mapping[str, Any],
        replacement: Term | Sequence[Term],
    ) -> ReplacementPlan:
        match = MatchedOps(heads, {key for atom in query.atoms for key in atom.call.attrs})
        planner = ReplacementPlanner(
            graph.head_table, bindings, query.chosen_ops, match.root, self.cost_cache.is_illegal
        )
        return planner.build_plan(replacement, heads[0].result_types, match)

    def _classify_rewrite(
        self,
        graph: EGraph,
        query: Query,
        heads: Sequence[Head],
        operand_classes: list[int],
        plan: ReplacementPlan,
    ) -> RewritePlan:
        rule, root, term_ops = query.rule, heads[0], plan.ops
        value_count = len(plan.inputs) + sum(len(term_op.head.result_types) for term_op in term_ops)
        replaces_root = bool(term_ops) and plan.outputs == tuple(
            range(value_count - len(term_ops[-1].head.result_types), value_count)
        )
        _check_effects(rule, root, term_ops, replaces_root)
        used = [graph.find(value.id) for value in plan.inputs if isinstance(value, Value)]
        if len(used) < len(plan.inputs):
            raise rule.make_error("the replacement uses a value that does not come from the match")
        width = len(operand_classes)
        operand_classes += [value for value in used if value not in operand_classes]
        if len(operand_classes) > width:
            graph.inspected.append(operand_classes[-1])

        # The sides are interchangeable only if the right one keeps every operand and flag of the left.
        kept = {
            index for index, value in enumerate(operand_classes) if value in used or graph.get_constant(value)
        }
        if term_ops and term_ops[-1].head.is_stateful:
            kept.add(query.atoms[0].signature.width - 1)
        replaced_heads: list[Head] = []
        stack, drops_operand = [0], False
        while stack:
            atom = query.atoms[stack[-1]]
            replaced_heads.append(heads[stack.pop()])
            for index in (
                set(range(atom.first_operand_index, atom.first_operand_index + atom.signature.width)) - kept
            ):
                inner = [i for i, other in enumerate(query.atoms) if other.operand_index == index]
                stack += inner
                drops_operand |= not inner
        has_flags = any(
            head.has_flags or (head.constant and head.constant.is_poison) for head in replaced_heads
        )
        is_exact = (
            rule.kind == "equality" and len(operand_classes) == width and not drops_operand and not has_flags
        )
        loses_flags = has_flags and not any(term_op.head.has_flags for term_op in term_ops)

        cost_cache = self.cost_cache
        use_costs = [cost_cache.get_use_cost(graph.heads[value]) for value in used]
        # An op on constants is folded as it is built, and so is free.
        is_constant = [bool(graph.constant[value]) for value in used]
        cost = 0.0
        for head, refs in term_ops:
            folds = bool(refs and head.traits.meaning) and all(is_constant[ref] for ref in refs)
            is_constant += [folds or bool(head.constant)] * len(head.result_types)
            if not folds or head.is_stateful or head.body:
                cost += cost_cache.get_op_cost(head) + sum(
                    use_costs[ref] for ref in refs if ref < len(use_costs)
                )
        lhs_cost = sum(cost_cache.get_op_cost(head) for head in heads) + sum(
            cost_cache.get_use_cost(head) for head in heads[1:]
        )
        lhs_cost += sum(use_costs)
        is_eager = (
            plan.is_erasure or (rule.eager and self._restriction is Restriction.NONE)
        ) and cost <= lhs_cost
        inputs = tuple(operand_classes.index(value) for value in used)
        return RewritePlan(
            inputs, term_ops, plan.outputs, replaces_root, is_exact, is_eager, loses_flags, cost
        )


def _check_effects(rule: Rule, root: Head, term_ops: Sequence[TermOp], replaces_root: bool) -> None:
    """Raise unless only the op that replaces `root` has an effect, and that is the effect of `root`.

    A replacement without effects may only replace a pure op, a read, or a write without results.
    """
    effects = [term_op.head for term_op in term_ops if term_op.head.is_stateful]
    if effects and not (
        replaces_root and effects == [term_ops[-1].head] and effects[0].effect is root.effect
    ):
        raise rule.make_error(
            f"{effects[0].name} is not declared pure, so it can only replace an op like itself"
        )
    is_removable = root.effect in (Effect.PURE, Effect.READ)
    if not effects and not is_removable and not (root.effect is Effect.WRITE and not root.result_types):
        raise rule.make_error(f"{root.name} is not declared pure; declare its effect, or use @restructure")
