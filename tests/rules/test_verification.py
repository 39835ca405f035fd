"""`eggfold check` accepts a tested rule, but one on scalar integers must be proved."""

import re

import pytest

from eggfold.api.verification.rules.checker import RuleChecker
from eggfold.engine.egraph.queries import iter_pattern_calls

pytestmark = pytest.mark.slow


CHECKER = RuleChecker()
INTEGER_OP_PATTERN = re.compile(
    r"index\..*|arith\.(?!fp)(\w+i|\w+_extended|select|index_cast)|math\.(absi|ct\w+|ipowi)|ub\.poison|eggfold\..*"
)


def is_scalar_integer_rule(rule):
    op_name_sets = [call.ops.names for call in iter_pattern_calls(rule.pattern)]
    return all(names and all(map(INTEGER_OP_PATTERN.fullmatch, names)) for names in op_name_sets)


@pytest.mark.parametrize("rule", [*filter(is_scalar_integer_rule, CHECKER.rules)], ids=lambda rule: rule.name)
def test_scalar_integer_rule_is_proved(rule):
    verdict = CHECKER.check_rule(rule)
    assert verdict.kind == "proved" and not verdict.is_partly_proved, str(verdict)
