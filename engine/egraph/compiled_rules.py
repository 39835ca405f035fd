"""The rules of one phase, compiled on demand for the ops that occur."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from eggfold.engine.egraph.queries import ANY_CONSTANT, NodeSignature, Query, compile_rule, iter_pattern_calls
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import RESULT, Head
from eggfold.engine.language.rules import Rule
from eggfold.engine.language.terms import Call, Ops


class CompiledRuleSet:
    """An error in one of `warn_on_error` counts as a failed match. In any other rule it stops the run.

    The `algebraic_rules` that do not shrink their match are *expansive*, and get the smaller budget.
    """

    def __init__(
        self,
        rules: Sequence[Rule],
        dialects: DeclaredDialects,
        warn_on_error: Collection[Rule] = (),
        algebraic_rules: Iterable[Rule] = (),
    ) -> None:
        self.rules = rules
        self.dialects = dialects
        self.warn_on_error = warn_on_error
        self.expansive_rules = {rule for rule in algebraic_rules if _is_expansive(rule)}
        self.distributive_rules = {rule for rule in self.expansive_rules if _is_distributive(rule)}
        user_rules = (rule for rule in rules if rule not in warn_on_error)
        self.max_user_pattern_size = max(
            (len(list(iter_pattern_calls(rule.pattern))) for rule in user_rules), default=0
        )
        self.idle_instances: list[Any] = []  # at most one idle egglog instance that has these rules compiled
        self.priority = {rule: index for index, rule in enumerate(rules)}
        self._ops = {
            rule: list({call.ops: None for call in iter_pattern_calls(rule.pattern)}) for rule in rules
        }
        self._by_name: dict[str, list[Rule]] = {}
        self._by_predicate = [(ops, rule) for rule in rules for ops in self._ops[rule] if ops.predicate]
        for rule in rules:
            for name in {name: None for ops in self._ops[rule] for name in ops.names}:
                self._by_name.setdefault(name, []).append(rule)
        self._rules_by_op: dict[str, list[Rule]] = {}
        self._compiled: dict[tuple[Rule, tuple[tuple[NodeSignature, ...], ...]], list[Query]] = {}
        self._interned: dict[object, Query] = {}
        self._constant_queries: dict[NodeSignature, list[Query]] = {}

    def find_rules_for_op(self, name: str) -> list[Rule]:
        if name not in self._rules_by_op:
            traits = self.dialects.get_traits(name)
            tested = [rule for ops, rule in self._by_predicate if ops.matches_op(name, traits)]
            self._rules_by_op[name] = self._by_name.get(name, []) + tested
        return self._rules_by_op[name]

    def has_new_applicable_rule(self, earlier: CompiledRuleSet, names: Collection[str]) -> bool:
        """Return whether `earlier` lacks a rule whose pattern needs only ops that are in `names`."""
        present = {name: self.dialects.get_traits(name) for name in (*names, RESULT)}
        return any(
            all(any(ops.matches_op(*op) for op in present.items()) for ops in self._ops[rule])
            for name in names
            for rule in self.find_rules_for_op(name)
            if rule not in earlier.priority
        )

    def is_matched(self, head: Head) -> bool:
        return bool(self.find_rules_for_op(head.name))

    def compile_queries(
        self, signatures: Collection[NodeSignature], new_signatures: Iterable[NodeSignature]
    ) -> list[Query]:
        """Return the queries over `signatures` of the rules that mention an op in `new_signatures`."""
        by_name: dict[str, list[NodeSignature]] = {}
        for signature in signatures:
            by_name.setdefault(signature.name, []).append(signature)
        signatures_by_ops: dict[Ops, tuple[NodeSignature, ...]] = {}

        def find_signatures(ops: Ops) -> tuple[NodeSignature, ...]:
            if ops not in signatures_by_ops:
                tested = (name for name in by_name if ops.matches_op(name, self.dialects.get_traits(name)))
                signatures_by_ops[ops] = tuple(
                    [s for name in ops.names or tested for s in by_name.get(name, ())]
                )
            return signatures_by_ops[ops]

        result: list[Query] = []
        for rule in {
            rule: None for signature in new_signatures for rule in self.find_rules_for_op(signature.name)
        }:
            key = rule, tuple([find_signatures(ops) for ops in self._ops[rule]])
            if all(key[1]):
                if key not in self._compiled:
                    self._compiled[key] = [
                        self._intern_query(query) for query in compile_rule(rule, find_signatures)
                    ]
                result += self._compiled[key]
        return result

    def _intern_query(self, query: Query) -> Query:
        key = query.rule, query.atoms, tuple(query.variables.items()), query.equal_operands, query.literals
        return self._interned.setdefault(key, query)

    def get_constant_queries(self, head: Head) -> list[Query]:
        """Return the queries that only require `head`'s op with constant operands, and so need no search."""
        signature = NodeSignature.from_head(head)
        if signature not in self._constant_queries:
            expected = tuple((index, ANY_CONSTANT) for index in range(signature.width))
            self._constant_queries[signature] = [
                query
                for query in self.compile_queries([signature], [signature])
                if len(query.atoms) == 1
                and query.literals == expected
                and expected
                and not query.equal_operands
                if query.rule.kind != "restructuring"
            ]
        return self._constant_queries[signature]


def _is_expansive(rule: Rule) -> bool:
    if rule.eager or not isinstance(rule.replacement, Call):
        return False
    return len(list(iter_pattern_calls(rule.replacement))) >= len(list(iter_pattern_calls(rule.pattern)))


def _is_distributive(rule: Rule) -> bool:
    """Return whether `rule` involves more than one op, as distributivity does and associativity does not."""
    assert isinstance(rule.replacement, Call)
    return (
        len({call.ops for side in (rule.pattern, rule.replacement) for call in iter_pattern_calls(side)}) > 1
    )
