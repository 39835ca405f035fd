"""The command `python -m tests.fuzz FIRST_SEED COUNT`. Its exit status is 1 if any seed fails."""

import sys

from eggfold import Optimizer
from eggfold.testing.mlir_runner import MlirRunner
from tests.fuzz.campaign import Campaign
from tests.fuzz.oracle import FAILURE_VERDICTS

if __name__ == "__main__":
    first_seed, seed_count = map(int, sys.argv[1:])
    campaign = Campaign(MlirRunner.find_installation())
    for seed, failure in campaign.find_failures(range(first_seed, first_seed + seed_count)):
        print(f"seed {seed}: {failure}", flush=True)
    for verdict, trial_count in campaign.counts.most_common():
        print(f"{trial_count:8} {verdict}")
    rule_names = {rule.name for rule in Optimizer().library.rules}
    unfired = sorted(rule_names - campaign.fired.keys())
    print(f"{len(rule_names) - len(unfired)} of {len(rule_names)} rules fired, but not: {' '.join(unfired)}")
    sys.exit(any(campaign.counts[verdict] for verdict in FAILURE_VERDICTS))
