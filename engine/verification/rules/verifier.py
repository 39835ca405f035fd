"""Verification of one rule, on instances of its pattern and on examples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from eggfold.engine.egraph.queries import iter_pattern_calls
from eggfold.engine.ir.constants import get_element_width
from eggfold.engine.ir.heads import RESULT
from eggfold.engine.ir.types import I1, Type
from eggfold.engine.language.rules import Rule
from eggfold.engine.semantics.prover import SolverLimits, reset_solver_context
from eggfold.engine.verification.rules.case_verification import (
    ALWAYS_UNDEFINED_REASON,
    VerificationResult,
    run_mlir_verifier,
    verify_case,
)
from eggfold.engine.verification.rules.cases import VerificationCase
from eggfold.engine.verification.rules.matcher import RuleMatcher
from eggfold.engine.verification.rules.synthesis import InstanceFamily, InstanceSynthesizer
from eggfold.engine.verification.rules.type_assignments import TypedPattern, TypeEnumerator
from eggfold.engine.verification.rules.well_typed import is_well_typed

PROOF_EFFORT = SolverLimits(resource_limit=600_000, max_paths=64, split_count=1, retry_on_limit=True)
"""Solver effort for a scalar instance: about a fifth of a second for each query."""

SEARCH_EFFORT = SolverLimits(resource_limit=100_000, max_paths=8)
"""Solver effort for an instance that cannot prove its rule, where only a counterexample is sought."""

MAX_SEARCHED_FIRINGS = 2
"""How many firings the solver searches, on examples or in a family of instances with a proof gap."""

MAX_SOLVER_FAILURES = 4
"""Once the solver has failed on this many choices of ops, the remaining ones are only tested."""


class RuleRefutedError(Exception):
    def __init__(self, result: VerificationResult) -> None:
        self.result = result


@dataclass
class RuleVerifier:
    """Accumulates the results for one rule. Methods raise `RuleRefutedError` at the first unsound firing."""

    matcher: RuleMatcher
    is_thorough: bool = False
    has_variants: bool = False
    """Whether the programs being tested are random mutations of others."""
    proved_types: list[str] = field(default_factory=list)
    """The types at which every firing is proved."""
    tested_types: list[str] = field(default_factory=list)
    proof_gap: str = ""
    """Why some types are only tested."""
    inspected_variables: set[str] = field(default_factory=set)
    """The variables of a scalar pattern whose definitions the rule reads."""
    passed_cases: list[VerificationCase] = field(default_factory=list)
    undecided_counts: Counter[str] = field(default_factory=Counter)
    """The number of firings with an "unknown" result, by reason."""
    nondeterminism_reason: str = ""
    """Set if the sides of a firing gave different results, and it is not known that both are legal."""
    typed_patterns: list[TypedPattern] = field(default_factory=list)
    """The type assignments of a scalar pattern."""
    _seen_keys: set[object] = field(default_factory=set)
    _solver_failures: set[tuple[bool, tuple[str, ...]]] = field(default_factory=set)

    def __post_init__(self) -> None:
        reset_solver_context()

    def _verify_and_record(
        self, case: VerificationCase, trials: int, effort: SolverLimits | None
    ) -> VerificationResult:
        result = verify_case(case, self.matcher.backend, trials, effort, self.matcher.hints.values)
        if result.kind == "refuted":
            self._report_refutation(result)
        elif result.kind == "unknown":
            self.undecided_counts[result.reason] += 1
            self.nondeterminism_reason = (
                self.nondeterminism_reason or result.reason * result.is_nondeterministic
            )
        else:
            self.passed_cases.append(case)
        return result

    def _report_refutation(self, result: VerificationResult) -> None:
        """Raise `RuleRefutedError`, unless the case is an ill-typed variant that MLIR's verifier accepts."""
        must_return = result.counterexample is None
        if not self.has_variants or is_well_typed(result.case.before, self.matcher.backend, must_return):
            raise RuleRefutedError(result)
        self.undecided_counts["the matched ops have contradictory types"] += 1

    def verify_instances(self, type_enumerator: TypeEnumerator) -> None:
        """Prove a scalar rule for each type assignment."""
        synthesizer = InstanceSynthesizer(self.matcher, type_enumerator)
        families = synthesizer.list_common_families()
        is_proved = self._prove_families(families)
        lacks_proof = not any(
            is_proved[f.typed_pattern.types]
            for f in families
            if f.has_firings and f.typed_pattern.types != (I1,)
        )
        if self._solver_failures and lacks_proof and not synthesizer.reads_constants:
            is_proved |= self._prove_families(narrow_families := synthesizer.list_narrow_families())
            families += narrow_families
        rare_families = synthesizer.list_rare_families(
            [family.typed_pattern for family in families if family.has_firings], self.is_thorough
        )
        for family in rare_families:
            self._test_family(family)
        self.inspected_variables, self.typed_patterns = (
            synthesizer.inspected_variables,
            synthesizer.list_common_assignments(),
        )
        if not any(family.has_firings for family in families):
            families, is_proved = (
                rare_families,
                {family.typed_pattern.types: False for family in rare_families},
            )
        fired_types = sorted(
            {family.typed_pattern.types for family in families if family.has_firings}, key=_get_type_sort_key
        )
        scalars = [types for types in fired_types if not types[0].is_shaped]
        # A proof at i1 alone is weak evidence for a rule that also fires on other types.
        numeric = [types for types in scalars if types != (I1,)]
        is_only_i1_proved = bool(numeric) and not any(is_proved[types] for types in numeric)
        for types in scalars:
            type_names = (
                self.proved_types if is_proved[types] and not is_only_i1_proved else self.tested_types
            )
            type_names.append("/".join(map(str, types)))
        self.tested_types += sorted({f"{types[0].kind}s" for types in fired_types if types[0].is_shaped})

    def _prove_families(self, families: Sequence[InstanceFamily]) -> dict[tuple[Type, ...], bool]:
        is_proved: dict[tuple[Type, ...], bool] = {}
        for family in families:
            types = family.typed_pattern.types
            # If the solver fails at one width, it also fails at a greater one.
            on_floats = any(type.element.kind in ("float", "complex") for type in types)
            difficulty_key = on_floats, family.typed_pattern.op_names
            failure_count = sum(floats == on_floats for floats, _ in self._solver_failures)
            skip_solver = difficulty_key in self._solver_failures or failure_count >= MAX_SOLVER_FAILURES
            gap = self._prove_family(family, skip_solver and max(map(get_element_width, types)) >= 8)
            if gap and not family.proof_gap:
                self._solver_failures.add(difficulty_key)
            self.proof_gap = self.proof_gap or gap * (not types[0].is_shaped)
            is_proved[types] = is_proved.get(types, True) and not gap
        return is_proved

    def _prove_family(self, family: InstanceFamily, skip_solver: bool) -> str:
        """Verify the cases of `family`. Return the reason why it is not proved, or "" if it is."""
        gap = family.proof_gap or "the solver reached its limit" * (skip_solver and family.has_firings)
        if family.path_cases is not None:
            # These cases ran the rule on concrete constants, so their counterexamples are the most readable.
            for case in family.cases:
                self._verify_and_record(case, 8, None)
            for case in family.path_cases:
                if not gap and (result := self._verify_and_record(case, 1, PROOF_EFFORT)).kind != "proved":
                    gap = (
                        ""
                        if result.reason == ALWAYS_UNDEFINED_REASON
                        else result.reason or "it was only tested"
                    )
            return gap
        for index, case in enumerate(family.cases):
            if gap:
                effort = SEARCH_EFFORT if index < MAX_SEARCHED_FIRINGS and not skip_solver else None
                self._verify_and_record(case, 8 if family.proof_gap else 32, effort)
            elif (
                result := self._verify_and_record(case, 1, PROOF_EFFORT)
            ).kind != "proved" and result.reason != ALWAYS_UNDEFINED_REASON:
                gap = result.reason or "its types leave sizes open, or its floats were read as real numbers"
                if (retest_result := verify_case(case, self.matcher.backend, 64)).kind == "refuted":
                    raise RuleRefutedError(retest_result)
        return gap

    def _test_family(self, family: InstanceFamily) -> None:
        for index, case in enumerate(family.cases):
            self._verify_and_record(
                case, 8, SEARCH_EFFORT if index < MAX_SEARCHED_FIRINGS and self.is_thorough else None
            )
        for case in family.path_cases or ():
            if (result := verify_case(case, self.matcher.backend, 1, SEARCH_EFFORT)).kind == "refuted":
                raise RuleRefutedError(result)

    def verify_cases(self, cases: Iterable[VerificationCase], is_searched: bool = False) -> int:
        """Test `cases`, and return how many there were."""
        count = 0
        for case in cases:
            count += 1
            if self.is_thorough and self.matcher.backend.crashes_verifier(case.after):
                raise self.matcher.rule.make_error(
                    "the replacement is so invalid that MLIR's verifier crashes"
                )
            full_case = case.build_full_case and case.build_full_case()
            if (
                full_case
                and (verifier_result := run_mlir_verifier(full_case, self.matcher.backend))
                and verifier_result.kind == "refuted"
            ):
                self._report_refutation(verifier_result)
            tested = full_case if full_case and case.needs_context else case
            key = tested.key, *(op.head.sort_key for op in tested.before.block or () if not op.regions)
            if key not in self._seen_keys:
                self._seen_keys.add(key)
                self._verify_and_record(
                    case,
                    8,
                    SEARCH_EFFORT if is_searched or len(self._seen_keys) <= MAX_SEARCHED_FIRINGS else None,
                )
        return count

    def verify_programs(self, texts: Iterable[str], max_firings: int) -> list[str]:
        """Test `texts` until `max_firings` new firings are seen. Return the texts in which the rule fired."""
        fired_texts, seen_limit = [], len(self._seen_keys) + max_firings
        for text in texts:
            if len(self._seen_keys) >= seen_limit:
                break
            if mentions_pattern_ops(text, self.matcher.rule):
                cases = (
                    case
                    for function in self.matcher.backend.parse_functions(text)
                    for case in self.matcher.generate_cases(function)
                )
                fired_texts += [text] * bool(self.verify_cases(islice(cases, max_firings)))
        return fired_texts


def mentions_pattern_ops(text: str, rule: Rule) -> bool:
    """Return whether `text` names the ops of the rule's pattern. This is far cheaper than matching."""
    name_alternatives = [
        call.ops.names
        for call in iter_pattern_calls(rule.pattern)
        if call.ops.names and RESULT not in call.ops
    ]
    return all(
        any(name in text or f" {name.partition('.')[2]} " in text for name in names)
        for names in name_alternatives
    )


def _get_type_sort_key(types: tuple[Type, ...]) -> list[tuple[bool, bool, int, str]]:
    return [(t.kind in ("float", "complex"), t.kind == "index", get_element_width(t), t.text) for t in types]
