"""Runs a rule together with the other rules, to collect its firings and to detect whether it is redundant."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from eggfold import rules as builtin_rules
from eggfold.api.verification.rules.mlir_backend import BindingsBackend
from eggfold.config.rule_registry import RuleRegistry
from eggfold.engine import CostModel, Op, Rule
from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.egraph.queries import iter_pattern_calls
from eggfold.engine.errors import RuleError
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.ir.printer import print_op
from eggfold.engine.language.terms import Call, Var
from eggfold.engine.pipeline import Pipeline
from eggfold.engine.saturation.limits import Limits
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.verification.rules.cases import VerificationCase, duplicate_function
from eggfold.engine.verification.rules.validation import CaseCollector

SAMPLE_COUNT = 8
"""The number of firings on which the other rules are tried first."""

SEARCH_LIMITS = Limits(max_nodes=40)
"""A rule that the others derive only by a long search is useful, and that search would delay its verdict."""

MAX_PRUNED_RULES = 8
MAX_CONFIRMED_FIRINGS = 400
"""A rule with more firings than this is never reported as redundant."""


class RedundancyChecker:
    def __init__(self, registry: RuleRegistry, backend: BindingsBackend) -> None:
        self._registry, self._backend = registry, backend
        self._user_rules = [rule for rule in registry.rules if rule not in registry.builtin_rules]
        # A built-in rule file that is checked by its path is loaded twice.
        files = {os.path.realpath(rule.file) for rule in self._user_rules}
        builtin = (rule for name in builtin_rules.PHASES for rule in builtin_rules.load_rule_set(name).rules)
        self._builtin_rules = [rule for rule in builtin if os.path.realpath(rule.file) not in files]

    def _compile_rules(self, user_rules: Sequence[Rule]) -> CompiledRuleSet:
        exploring_rules = [
            r
            for name, phase in builtin_rules.PHASES.items()
            if phase
            for r in builtin_rules.load_rule_set(name).rules
        ]
        return CompiledRuleSet(
            [*self._builtin_rules, *user_rules],
            self._registry.dialects,
            frozenset(self._builtin_rules),
            exploring_rules,
        )

    def _optimize_function(
        self,
        function: Op,
        rule_set: CompiledRuleSet,
        fast_math: bool,
        limits: Limits,
        observer: Observer | None = None,
    ) -> list[str]:
        """Optimize `function` in place, and return the names of the rules that fired."""
        pipeline = Pipeline(
            self._backend.heads, [rule_set], CostCache(CostModel()), limits, fast_math, observer=observer
        )
        pipeline.optimize_functions({function: len(function.walk())})
        return list(+pipeline.statistics.firings)

    def collect_firings(self, rule: Rule, texts: Iterable[str]) -> list[VerificationCase]:
        """Return the firings of `rule` when the programs in `texts` are optimized with all rules."""
        cases: list[VerificationCase] = []

        def record_firing(fired_rule: Rule, case: VerificationCase | None) -> None:
            if case and fired_rule is rule:
                # The function is about to be rewritten.
                full_case = case.build_full_case and case.build_full_case()
                cases.append(replace(case, build_full_case=lambda: full_case))

        rule_set = self._compile_rules(self._user_rules)
        for function in (function for text in texts for function in self._backend.parse_functions(text)):
            collector = CaseCollector(lambda heads: self._backend, True, record_firing)
            with suppress(RuleError):  # Another rule's error is reported in that rule's verdict.
                self._optimize_function(function, rule_set, True, Limits(), collector)
        return cases

    def find_implying_rules(self, rule: Rule, cases: Sequence[VerificationCase]) -> list[str]:
        """Return the built-in and earlier rules that rewrite both sides of each case to one program, if any.

        Constants that `rule` does not read stay symbolic. The result is empty unless all can be symbolic.
        """
        variable_count = len(_list_variables(rule.pattern))
        if len(cases) > MAX_CONFIRMED_FIRINGS or all(
            len(case.before.body.arguments) < variable_count for case in cases
        ):
            return []
        rule_set = self._compile_rules(self._user_rules[: self._user_rules.index(rule)])
        sampled = cases[:: -(-len(cases) // SAMPLE_COUNT)]
        used_rules = self._find_proving_rules(rule_set, sampled)
        rules_by_name = {other.name: other for other in rule_set.rules}

        def compile_subset(names: Sequence[str]) -> CompiledRuleSet:
            return CompiledRuleSet(
                [rules_by_name[name] for name in names], rule_set.dialects, rule_set.warn_on_error
            )

        # Saturation also fires irrelevant rules, so try to omit each in turn.
        for omitted in used_rules[::-1] if 1 < len(used_rules) <= MAX_PRUNED_RULES else ():
            others = [name for name in used_rules if name != omitted]
            if self._find_proving_rules(compile_subset(others), sampled):
                used_rules = others
        if used_rules and self._find_proving_rules(compile_subset(used_rules), cases):
            return used_rules
        return self._find_proving_rules(rule_set, cases) if used_rules else []

    def _find_proving_rules(self, rule_set: CompiledRuleSet, cases: Sequence[VerificationCase]) -> list[str]:
        """Return the rules that fire if both sides of each case optimize to the same program, else `[]`."""
        used_rules: dict[str, None] = {}
        for case in cases:
            sides = [duplicate_function(case.before), duplicate_function(case.after)]
            try:
                for side in sides:
                    used_rules |= dict.fromkeys(
                        self._optimize_function(side, rule_set, case.fast_math, SEARCH_LIMITS)
                    )
            except RuleError:
                return []
            if print_op(sides[0]) != print_op(sides[1]):
                return []
        return list(used_rules)


def _list_variables(pattern: Call) -> set[Var]:
    return {
        operand
        for call in iter_pattern_calls(pattern)
        for operand in call.operands
        if isinstance(operand, Var)
    }
