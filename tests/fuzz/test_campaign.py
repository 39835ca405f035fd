import pytest

from eggfold.engine import rewrite, variables
from eggfold.rules.dialects import arith
from tests.fuzz import programs, scalars
from tests.fuzz.campaign import BATCH_SIZE, Campaign
from tests.fuzz.oracle import NOT_REFINED, SAME
from tests.fuzz.text import get_functions, parse_module

pytestmark = pytest.mark.slow


x, y = variables("x y")


@pytest.mark.parametrize("first_seed", range(0, 4 * BATCH_SIZE, BATCH_SIZE))
def test_optimization_preserves_output_of_random_programs(runner, first_seed):
    campaign = Campaign(runner)
    seeds = range(first_seed, first_seed + BATCH_SIZE)
    failures = [f"seed {seed}: {failure}" for seed, failure in campaign.find_failures(seeds)]
    assert not failures, "\n".join(failures)
    assert campaign.counts[SAME] >= 0.9 * BATCH_SIZE
    assert len(campaign.fired) >= BATCH_SIZE


def test_campaign_finds_and_reduces_unsound_rule(runner, monkeypatch):
    monkeypatch.setattr(programs, "STATEMENT_GROUPS", [[scalars.generate_integer_ops]] * 2)
    monkeypatch.setattr(programs, "CONTROL_FLOW_STATEMENTS", [scalars.generate_integer_ops])
    unsound_rule = rewrite(arith.maxui(x, y), arith.maxsi(x, y), eager=True, name="ignores_the_sign")
    _, failure = next(
        Campaign(runner, {"add_rules": [unsound_rule]}).find_failures(range(1, 2 * BATCH_SIZE, 2))
    )
    kernel = get_functions(parse_module(str(failure.trial.program)))["kernel"]
    names = [op.name for op in kernel.body if op.name != "arith.constant"]
    assert failure.trial.verdict == NOT_REFINED
    assert "arith.maxui" in names
    assert len(names) <= 4
    assert len(str(failure.trial.program).splitlines()) <= 16
    assert "rules that fired: ignores_the_sign" in str(failure)
    assert "node_limit=" in str(failure)
