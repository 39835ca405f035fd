"""Translation validation of each rule firing while a program is optimized."""

from collections import Counter
from typing import Any

from eggfold.api.optimization import Optimizer, Progress
from eggfold.api.report import Report
from eggfold.api.verification.rules.mlir_backend import BindingsBackend
from eggfold.api.verification.rules.results import Refutation
from eggfold.engine import Rule
from eggfold.engine.errors import RuleError
from eggfold.engine.locking import synchronized
from eggfold.engine.verification.rules.case_verification import VerificationResult, verify_case
from eggfold.engine.verification.rules.cases import VerificationCase
from eggfold.engine.verification.rules.validation import CaseCollector
from eggfold.engine.verification.rules.verifier import SEARCH_EFFORT

TRIAL_COUNT = 16


class Validator:
    """Runs an optimizer, and raises `RuleError` at the first unsound firing, with the module unchanged."""

    def __init__(self, optimizer: Optimizer) -> None:
        self._optimizer = optimizer
        self.counts: Counter[str] = Counter()
        """The number of firings that were proved, tested and unchecked."""
        self.unchecked: dict[str, str] = {}
        """For each rule with an unchecked firing, the reason."""

    @synchronized
    def run(self, module: Any, progress: Progress | None = None) -> Report:
        cached_results: dict[object, VerificationResult] = {}

        def validate_firing(rule: Rule, case: VerificationCase | None) -> None:
            if case is None:
                self._record_result(
                    rule, "unknown", "it depends on more of the program than can be checked with it"
                )
                return
            result = cached_results.get(case.key) or verify_case(
                case, collector.backend, TRIAL_COUNT, SEARCH_EFFORT
            )
            if result.kind == "refuted":
                refutation = Refutation.from_result(result, collector.backend)
                raise _UnsoundFiringError(
                    str(rule.make_error(f"a firing on this program is wrong: {result.reason}\n{refutation}"))
                )
            if result.case is case:
                cached_results[case.key] = result
            self._record_result(rule, result.kind, result.reason)

        fast_math = self._optimizer.options.fast_math
        collector = CaseCollector(
            lambda heads: BindingsBackend(heads, module.context), fast_math, validate_firing
        )
        try:
            return self._optimizer.run(module, progress, collector)
        except _UnsoundFiringError:
            raise
        except RuleError:
            # An unsound firing that is not checked yet may have caused this error, so it takes precedence.
            collector.flush_cases()
            raise

    def _record_result(self, rule: Rule, kind: str, reason: str) -> None:
        self.counts[kind if kind != "unknown" else "unchecked"] += 1
        if kind == "unknown":
            self.unchecked.setdefault(rule.name, reason)

    def summary(self) -> str:
        warnings = [
            f"warning: a firing of {rule} is unchecked: {reason}" for rule, reason in self.unchecked.items()
        ]
        counts = ", ".join(f"{self.counts[kind]} {kind}" for kind in ("proved", "tested", "unchecked"))
        return "\n".join([*warnings, f"note: rule firings: {counts}"])


class _UnsoundFiringError(RuleError):
    pass
