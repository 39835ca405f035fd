"""Mutation testing of `eggfold check`: how many mutated rules does it refute?

A mutant that passes is either proved, or has an argument for its correctness in `surviving_mutants.toml`.
Any other surviving mutant is a bug in the checker, and makes the exit status 1.
"""

import argparse
import os
import sys
import tomllib
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from rule_mutations import get_sampled_mutants

import eggfold
from eggfold.engine.processes import WorkerPool

ARGUMENTS = tomllib.loads(Path(__file__).with_name("surviving_mutants.toml").read_text())
UNEXPLAINED = "passed, and unexplained"


def classify_mutant(key):
    try:
        (verdict,) = eggfold.check(get_sampled_mutants()[key].build_rule()).verdicts
    except eggfold.EggfoldError:
        return "rejected on loading"
    if verdict.kind == "refuted":
        return "refuted"
    if verdict.kind == "unchecked":
        return "failed as unchecked"
    if verdict.kind == "proved" and not verdict.is_partly_proved:
        return "passed, and proved"
    return "passed, and argued to be right" if key in ARGUMENTS else UNEXPLAINED


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="of rule/kind/digest")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count() or 1)
    arguments = parser.parse_args()
    mutants = get_sampled_mutants()
    keys = [key for key in mutants if any(fnmatchcase(key, pattern) for pattern in arguments.only)]
    counts = Counter()
    with WorkerPool(arguments.jobs) as pool:
        futures = {key: pool.submit(classify_mutant, key) for key in keys}
        for key, future in futures.items():
            mutant, outcome = mutants[key], pool.wait_for_result(future)
            counts[outcome] += 1
            print(
                f"{key}: {outcome}\n  - {mutant.original}\n  + {mutant.mutated}", file=sys.stderr, flush=True
            )
    print("| Outcome | Mutants | Share |\n|---|---|---|")
    for outcome, count in counts.most_common():
        print(f"| {outcome} | {count} | {count / len(keys):.0%} |")
    return int(UNEXPLAINED in counts)


if __name__ == "__main__":
    sys.exit(main())
