"""Verification of the proof obligations of one case."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from eggfold.engine.ir.heads import RESULT, Head
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Effect
from eggfold.engine.semantics.concrete_comparison import Counterexample, Verdict, find_counterexample
from eggfold.engine.semantics.declarations import Meaning
from eggfold.engine.semantics.inputs import Inputs, sample_inputs
from eggfold.engine.semantics.outcomes import check_outcome_equality, check_outcome_refinement
from eggfold.engine.semantics.prover import SolverLimits, is_proof_general, prove_relation
from eggfold.engine.semantics.values import Target
from eggfold.engine.verification.rules.cases import MlirBackend, ProofObligation, VerificationCase

MAX_STEPS = 6_000
MAX_SOLVER_STEPS = 400
"""A step on solver terms costs a hundred times as much as a concrete one."""

MAX_ELEMENTS, MAX_SOLVER_ELEMENTS = 4096, 64
MAX_DYNAMIC_ELEMENTS, MAX_SAMPLED_ELEMENTS = 256, 16_384
MAX_SAMPLES_PER_TRIAL = 8
"""The maximum number of inputs sampled per requested trial, as many programs are undefined on most inputs."""

ALWAYS_UNDEFINED_REASON = "the matched ops are undefined on every input"


@dataclass(frozen=True)
class VerificationResult:
    kind: Literal["proved", "tested", "refuted", "unknown"]
    case: VerificationCase
    reason: str = ""
    counterexample: Counterexample | None = None
    is_nondeterministic: bool = False
    """For an "unknown" result: the two sides differed, but `case.before` may have several legal results."""


def verify_case(
    case: VerificationCase,
    backend: MlirBackend,
    trials: int,
    effort: SolverLimits | None = None,
    hints: Sequence[int | float] = (),
) -> VerificationResult:
    """Run both sides of `case` on `trials` inputs, and if `effort` is set, also pass them to the solver.

    The result is "proved" only if the case's types leave no shape, stride or aliasing unspecified.
    """
    result = _verify_obligations(case, backend, trials, effort, hints)
    is_inconclusive = result.kind == "unknown" or (result.kind == "refuted" and case.needs_context)
    if not is_inconclusive:
        return result
    if full_case := case.build_full_case and case.build_full_case():
        return _verify_obligations(full_case, backend, trials, effort, hints)
    if result.kind == "unknown":
        return result
    return VerificationResult(
        "unknown", case, "it depends on more of the program than can be checked with it"
    )


def run_mlir_verifier(case: VerificationCase, backend: MlirBackend) -> VerificationResult | None:
    """Return a result if MLIR's verifier rejects `case.after`, and otherwise None."""
    if (diagnostic := backend.diagnose_op(case.after)) is None:
        return None
    if (before_diagnostic := backend.diagnose_op(case.before)) is not None:
        return VerificationResult(
            "unknown", case, f"the matched ops do not verify on their own: {before_diagnostic}"
        )
    return VerificationResult("refuted", case, f"the replacement fails MLIR's verifier: {diagnostic}")


def _verify_obligations(
    case: VerificationCase,
    backend: MlirBackend,
    trials: int,
    effort: SolverLimits | None,
    hints: Sequence[int | float],
) -> VerificationResult:
    if verifier_result := run_mlir_verifier(case, backend):
        return verifier_result
    if missing := [head.name for head in case.changed_heads if not _has_semantics(head)]:
        return VerificationResult("unknown", case, f"{missing[0]} has no meaning")
    if not all(_is_within_element_limit(side, MAX_ELEMENTS) for side in (case.before, case.after)):
        return VerificationResult("unknown", case, f"a value has more than {MAX_ELEMENTS} elements")
    verdicts = []
    for obligation in case.obligations:
        for target in _list_targets(case):
            base_inputs = replace(
                backend.inputs,
                target=target,
                hints=hints,
                non_poison_arguments={f"%arg{i}" for i in obligation.non_poison_arguments},
            )
            verdict = _compare_sides(
                case,
                obligation,
                replace(base_inputs, step_limit=MAX_STEPS, sizes_agree=obligation.has_equal_dynamic_sizes),
                trials,
                effort,
            )
            if verdict.counterexample:
                return VerificationResult(
                    "refuted", case, _describe_mismatch(verdict.counterexample), verdict.counterexample
                )
            verdicts.append(verdict)
    if unknown := [verdict for verdict in verdicts if verdict.kind == "unknown"]:
        return VerificationResult("unknown", case, unknown[0].reason, is_nondeterministic=unknown[0].is_open)
    reason = next((verdict.reason for verdict in verdicts if verdict.reason), "")
    return VerificationResult(
        "proved" if all(verdict.kind == "proved" for verdict in verdicts) else "tested", case, reason
    )


def _has_semantics(head: Head) -> bool:
    return bool(head.traits.meaning or head.constant) or head.name == RESULT or head.effect is Effect.YIELD


def _list_targets(case: VerificationCase) -> Iterator[Target]:
    """Yield the targets to check, with a 32-bit `index` too if the semantics of all ops are portable."""
    target = Target(reals="all" if case.fast_math else None)
    yield target
    meanings = [op.head.traits.meaning for op in case.before.body if op.next and not op.head.constant]
    if meanings and all(isinstance(meaning, Meaning) and meaning.is_portable for meaning in meanings):
        yield replace(target, index_width=32)


def _compare_sides(
    case: VerificationCase,
    obligation: ProofObligation,
    base_inputs: Inputs,
    trials: int,
    effort: SolverLimits | None,
) -> Verdict:
    before, after, relation = (
        case.before,
        case.after,
        check_outcome_equality if obligation.is_equality else check_outcome_refinement,
    )
    types = [value.type for value in before.body.arguments]
    try:
        sampled_inputs = (
            ()
            if case.path_condition
            else _sample_bounded_inputs(before, MAX_SAMPLES_PER_TRIAL * trials, base_inputs)
        )
        verdict = find_counterexample(before, after, sampled_inputs, relation, max_trials=trials)
        if effort and verdict.kind != "refuted" and _is_within_element_limit(before, MAX_SOLVER_ELEMENTS):
            has_general_inputs = is_proof_general(types) and not base_inputs.target.reals
            for inputs in (
                [base_inputs]
                if has_general_inputs
                else islice(_sample_bounded_inputs(before, MAX_SAMPLES_PER_TRIAL, base_inputs), 1)
            ):
                inputs = replace(inputs, step_limit=MAX_SOLVER_STEPS)
                proof = prove_relation(
                    before, after, inputs, relation, limits=effort, premise=case.path_condition
                )
                if proof.kind == "refuted" or (
                    proof.kind == "proved" and has_general_inputs and proof.trials
                ):
                    return proof
                if proof.kind == "proved" and proof.trials and not verdict.is_open:
                    return Verdict("tested")
                if proof.kind == "proved" and has_general_inputs and not proof.trials:
                    return Verdict("unknown", ALWAYS_UNDEFINED_REASON)
                verdict = replace(
                    verdict, reason=proof.reason if case.path_condition else verdict.reason or proof.reason
                )
    except (Exception, SystemExit) as error:
        # Semantics are user code, and may receive types or attributes that they do not expect.
        return Verdict("unknown", f"the semantics of an op raised {type(error).__name__}: {error}")
    if verdict.is_open and not base_inputs.target.reals and _may_round_differently(before, after):
        # Fast-math flags permit different rounding, but not a different result over the reals.
        real_verdict = _compare_sides(
            case,
            obligation,
            replace(base_inputs, target=replace(base_inputs.target, reals="all")),
            trials,
            effort,
        )
        return verdict if real_verdict.kind == "unknown" else real_verdict
    return verdict


def _sample_bounded_inputs(function: Op, sample_count: int, base_inputs: Inputs) -> Iterator[Inputs]:
    """Yield up to `sample_count` inputs, fewer for large arguments, with a cap on dynamic element counts."""
    types = [value.type for value in function.body.arguments if value.type.kind != "memref"]
    element_count = sum(math.prod(size or base_inputs.largest_size for size in type.shape) for type in types)
    sample_count = min(sample_count, max(2, MAX_SAMPLED_ELEMENTS // max(element_count, 1)))
    dynamic_dimension_count = max(
        (value.type.shape.count(None) for value in function.body.arguments), default=0
    )
    for inputs in sample_inputs(function, sample_count, base_inputs):
        is_large = inputs.largest_size**dynamic_dimension_count > MAX_DYNAMIC_ELEMENTS
        yield replace(inputs, largest_size=base_inputs.largest_size) if is_large else inputs


def _may_round_differently(before: Op, after: Op) -> bool:
    """Return whether `before` has floats, and `after` has flags only if `before` does."""
    heads = [[op.head for op in side.walk()] for side in (before, after)]
    has_floats = any(
        type.element.kind in ("float", "complex") for head in heads[0] for type in head.result_types
    )
    had_flags, has_flags = (any(head.has_flags for head in side) for side in heads)
    return has_floats and (had_flags or not has_flags)


def _is_within_element_limit(function: Op, max_elements: int) -> bool:
    types = {type for op in function.walk() for type in (*op.head.operand_types, *op.head.result_types)}
    return all(type.kind == "memref" or (type.count or 1) <= max_elements for type in types)


def _describe_mismatch(counterexample: Counterexample) -> str:
    if check_outcome_refinement(counterexample.before, counterexample.after).bits:
        return "the sides are not equal: the right one is better defined, so use refine instead of rewrite"
    if counterexample.after.termination == "undefined":
        return "the replacement has undefined behaviour where the original has none"
    return "the results differ"
