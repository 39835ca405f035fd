import re
from pathlib import Path

import pytest

from eggfold.api.verification.rules.checker import RuleChecker

CHECKER = RuleChecker([Path(__file__).with_name("unsound_rules.py")])
RULES = {rule.name: rule for rule in CHECKER.rules}

UNDEFINED, NOT_EQUAL = "has undefined behaviour", "use refine"
RESULTS_DIFFER = f"the results differ|{UNDEFINED}"
"""An incorrect address reads another element or is out of bounds, depending on the counterexample."""

INVALID, MISTYPED = "fails MLIR's verifier", "the replacement has type"
REASONS = {
    "quotient_by_self_as_equality": NOT_EQUAL,
    "shifted_zero_as_equality": NOT_EQUAL,
    "speculate_division": UNDEFINED,
    "float_op_on_integers": INVALID,
    "shape_of_assumes_its_type": INVALID,
    "shape_of_assumes_a_dynamic_length": MISTYPED,
    "extract_ignores_scalable_dimensions": INVALID,
    "rank_ignores_the_result_type": INVALID,
    "offset_becomes_a_symbol": INVALID,
}


@pytest.mark.parametrize("name", [name for name in RULES if name != "sound_transfer"])
def test_unsound_rule_is_refuted_with_expected_reason(name):
    verdict = CHECKER.check_rule(RULES[name])
    assert verdict.kind == "refuted", verdict
    assert re.search(REASONS.get(name, RESULTS_DIFFER), verdict.reason), verdict
    if name not in REASONS:
        assert verdict.refutation.result_before != verdict.refutation.result_after


@pytest.mark.slow
def test_transfer_fold_with_all_checks_passes():
    verdict = CHECKER.check_rule(RULES["sound_transfer"])
    assert verdict.kind == "tested" and verdict.firings > 0, verdict
