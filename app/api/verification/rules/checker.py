"""The Python API for checking rules."""

import os
import warnings
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pickle import PicklingError
from typing import Any

from eggfold.api.verification.rules.examples import ExampleLoader
from eggfold.api.verification.rules.mlir_backend import BindingsBackend
from eggfold.api.verification.rules.redundancy import RedundancyChecker
from eggfold.api.verification.rules.results import CheckReport, Refutation, RuleVerdict
from eggfold.config.options import Options, RuleSource
from eggfold.config.rule_registry import load_registry
from eggfold.engine import Rule
from eggfold.engine.egraph.queries import iter_pattern_calls
from eggfold.engine.errors import OptionError, RuleError, format_suggestion
from eggfold.engine.ir.heads import RESULT, HeadTable
from eggfold.engine.locking import synchronized
from eggfold.engine.processes import WorkerCrashError, WorkerPool, pickle_arguments, unpickle_arguments
from eggfold.engine.verification.rules.coverage import Coverage
from eggfold.engine.verification.rules.matcher import RuleMatcher
from eggfold.engine.verification.rules.search import (
    search_contexts,
    search_structural_variants,
    search_text_variants,
)
from eggfold.engine.verification.rules.type_assignments import TypeEnumerator
from eggfold.engine.verification.rules.verifier import RuleRefutedError, RuleVerifier, mentions_pattern_ops
from eggfold.rules import PHASES

RULE_EXAMPLE_FIRINGS = 24
SHARED_EXAMPLE_FIRINGS = 24
VARIANT_FIRINGS = 16
VARIANT_ATTEMPTS = 120
STRUCTURAL_ATTEMPTS = 60
CONTEXT_ATTEMPTS = 40
"""Budgets for each built-in rule. They count firings and not seconds, so that verdicts are deterministic."""

THOROUGH_SCALE = 8
"""The budget multiplier for a thorough check, which user rules always get: they are few, and new.

The number of generated contexts grows by its square.
"""

STRUCTURAL_GENERATIONS = 3
"""In a thorough check, variants are mutated again, for this many generations in total."""

RULES_PER_PROCESS = 8
"""By default, a process is started only for at least this many rules, which amortize its start."""


class RuleChecker:
    @synchronized
    def __init__(
        self,
        sources: Sequence[RuleSource] = (),
        only: str | Sequence[str] = (),
        thorough: bool = False,
        disable: Sequence[str] = (),
    ) -> None:
        self._arguments = sources, only, thorough, disable
        self.registry = load_registry(Options.of(rules=sources or tuple(PHASES), disable=disable))
        self.rules = _select_rules(self.registry.rules, [only] if isinstance(only, str) else only)
        self._thorough = thorough
        self._backend = BindingsBackend(HeadTable(self.registry.dialects))
        self._type_assignments = TypeEnumerator(self._backend)
        self._examples = ExampleLoader(self._backend.context)

    @cached_property
    def _redundancy_checker(self) -> RedundancyChecker:
        return RedundancyChecker(self.registry, self._backend)

    def check_rules(self, jobs: int | None = None) -> Iterator[RuleVerdict]:
        """Yield the verdicts in the order of the rules. By default, `jobs` depends on the number of rules."""
        default_jobs = min(os.process_cpu_count() or 1, len(self.rules) // RULES_PER_PROCESS)
        process_count = min(jobs or default_jobs, len(self.rules))
        done_count = 0
        if process_count > 1:
            try:
                for verdict in self._check_in_workers(process_count):
                    done_count += 1
                    yield verdict
            except PicklingError as error:
                warnings.warn(f"only one job was used, because {error}", RuntimeWarning, stacklevel=2)
        yield from map(self.check_rule, self.rules[done_count:])

    def _check_in_workers(self, process_count: int) -> Iterator[RuleVerdict]:
        arguments = pickle_arguments(*self._arguments)
        with WorkerPool(process_count) as pool:
            futures = [pool.submit(_check_in_worker, arguments, rule.name) for rule in self.rules]
            try:
                yield from map(pool.wait_for_result, futures)
            except WorkerCrashError:
                raise RuleError("error: a process that was checking rules has died; try --jobs 1") from None

    @synchronized
    def check_rule(self, rule: Rule) -> RuleVerdict:
        is_thorough = self._thorough or rule not in self.registry.builtin_rules
        verifier = RuleVerifier(RuleMatcher(rule, self.registry.dialects, self._backend), is_thorough)
        coverage = Coverage(verifier.matcher.hints.list_local_functions())
        rule_examples = self._examples.load_rule_examples(rule)
        fields: dict[str, Any] = {"rule": rule.name, "file": rule.file, "line": rule.line}
        try:
            with coverage.record_branches():
                self._run_verifier(verifier, rule_examples, coverage)
        except RuleRefutedError as refutation_error:
            refutation = Refutation.from_result(refutation_error.result, self._backend)
            return RuleVerdict(
                kind="refuted", reason=refutation_error.result.reason, refutation=refutation, **fields
            )
        except RuleError as error:
            location, _, cause = str(error).partition(f":1: error: rule {rule.name}: ")
            line = location.rpartition(":")[2]
            fields["line"] = int(line) if line.isdigit() else rule.line
            return RuleVerdict(kind="refuted", reason=cause or str(error), **fields)
        undecided, passed = verifier.undecided_counts, verifier.passed_cases
        fields |= {"firings": len(passed), "undecided": undecided.total()}
        if _needs_context(verifier):
            fields["unreached"] = coverage.list_unreached_lines()
        if verifier.nondeterminism_reason:
            reason = f"a firing could not be decided: {verifier.nondeterminism_reason}"
            return RuleVerdict(kind="unchecked", reason=reason, **fields)
        if not passed:
            never_fired_reason = (
                "it never fired; give it examples=[...], or a .mlir file named like its Python file"
            )
            traits = self._backend.heads.registry.get_traits
            names = (
                name for call in iter_pattern_calls(rule.pattern) for name in call.ops.names if name != RESULT
            )
            if unmodeled_op := next(
                (n for n in names if not traits(n).meaning and not traits(n).constant), None
            ):
                never_fired_reason += f"; {unmodeled_op} also needs a @meaning"
            return RuleVerdict(
                kind="unchecked",
                reason=undecided.most_common(1)[0][0] if undecided else never_fired_reason,
                **fields,
            )
        return RuleVerdict(
            kind="proved" if verifier.proved_types else "tested",
            proved_for=verifier.proved_types,
            tested_for=verifier.tested_types,
            reason=verifier.proof_gap,
            follows_from=[]
            if rule in self.registry.builtin_rules
            else self._redundancy_checker.find_implying_rules(rule, passed),
            **fields,
        )

    def _run_verifier(self, verifier: RuleVerifier, rule_examples: list[str], coverage: Coverage) -> None:
        rule = verifier.matcher.rule
        scale = THOROUGH_SCALE if verifier.is_thorough else 1
        if rule.kind != "restructuring" and self._type_assignments.supports_pattern(rule.pattern):
            verifier.verify_instances(self._type_assignments)
        is_scalar = bool(verifier.passed_cases)
        fired_examples = verifier.verify_programs(rule_examples, RULE_EXAMPLE_FIRINGS * scale)
        if not fired_examples and not is_scalar:
            # The example may need other rules to prepare the match.
            texts = [text for text in rule_examples if mentions_pattern_ops(text, rule)] or rule_examples
            verifier.verify_cases(self._redundancy_checker.collect_firings(rule, texts))
        if not is_scalar or verifier.inspected_variables:
            fired_examples += verifier.verify_programs(
                self._examples.list_shared_examples(rule), SHARED_EXAMPLE_FIRINGS * scale
            )
        if not verifier.proved_types or verifier.inspected_variables or scale > 1:
            unfired_examples = [
                text
                for text in rule_examples
                if text not in fired_examples and mentions_pattern_ops(text, rule)
            ]
            # A mutation is far likelier to be valid, and relevant, in a slice of only the matched ops.
            slices = [case.before for case in verifier.passed_cases if case.build_full_case][: 3 * scale]
            texts = [
                *map(self._backend.render_op, slices),
                *fired_examples[: 3 * scale],
                *unfired_examples[:scale],
            ]
            verifier.has_variants = True
            search_text_variants(verifier, texts, VARIANT_ATTEMPTS * scale, VARIANT_FIRINGS * scale)
            if not is_scalar:
                generation_count = STRUCTURAL_GENERATIONS if verifier.is_thorough else 1
                search_structural_variants(verifier, texts, generation_count, STRUCTURAL_ATTEMPTS * scale)
        if _needs_context(verifier):
            search_contexts(verifier, self._type_assignments, coverage, CONTEXT_ATTEMPTS * scale**2)


def _needs_context(verifier: RuleVerifier) -> bool:
    """Return whether the rule inspects ops outside its match."""
    hints, kind = verifier.matcher.hints, verifier.matcher.rule.kind
    return kind != "restructuring" and (
        bool(verifier.inspected_variables or hints.analyses) or hints.reads_users
    )


@cache
def _load_checker(pickled_arguments: bytes) -> RuleChecker:
    return RuleChecker(*unpickle_arguments(pickled_arguments))


def _check_in_worker(pickled_arguments: bytes, rule_name: str) -> RuleVerdict:
    checker = _load_checker(pickled_arguments)
    return checker.check_rule(next(rule for rule in checker.rules if rule.name == rule_name))


def _select_rules(rules: list[Rule], patterns: Sequence[str]) -> list[Rule]:
    names = [rule.name for rule in rules]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise OptionError(f"error: there is no rule called {pattern}{format_suggestion(pattern, names)}")
    if not rules:
        raise OptionError("error: there are no rules to check")
    return [rule for rule in rules if not patterns or any(fnmatchcase(rule.name, p) for p in patterns)]


@synchronized
def check(
    *rules: RuleSource, only: str | Sequence[str] = (), thorough: bool = False, jobs: int | None = 1
) -> CheckReport:
    """Prove, test or refute rules: files, names of sets, or rules. By default, all built-in rules.

    `only` has names of rules, in which `*` is a wildcard. `jobs=None` uses a process for each core.
    """
    checker = RuleChecker(rules, only, thorough)
    return CheckReport(verdicts=list(checker.check_rules(jobs)))
