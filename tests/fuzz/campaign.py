"""Optimize random programs under random options, and compare what they print before and after.

    python -m tests.fuzz FIRST_SEED COUNT

Each failure is reduced, and printed with its options and the rules that fire on it.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from eggfold.testing.mlir_runner import MlirRunner
from tests.fuzz import mutants, oracle, programs
from tests.fuzz.attributes import add_discardable_attributes
from tests.fuzz.options import make_random_optimizer
from tests.fuzz.oracle import DIFFERENT, FAILURE_VERDICTS, INVALID, Trial
from tests.fuzz.reducer import reduce_list, reduce_program

BATCH_SIZE = 50
"""This many consecutive seeds, starting at a multiple of it, share their options and one module."""


def make_trial(seed):
    """Return a trial of the first well-defined program for `seed`. A third have discardable attributes."""
    sources = [mutants.generate_mutant_programs(seed // 2)] * (seed % 2 == 0) + [
        programs.generate_programs(seed)
    ]
    trial = next(filter(None, (Trial.from_program(program) for source in sources for program in source)))
    if seed % 3 == 0:
        return Trial.from_program(add_discardable_attributes(trial.program, random.Random(seed)))
    return trial


@dataclass(frozen=True)
class FuzzFailure:
    trial: Trial
    options: str
    fired: Counter

    def __str__(self):
        trial = self.trial
        lines = [f"{trial.verdict}: {trial.detail}", f"options: {self.options}"]
        lines += [f"rules that fired: {' '.join(sorted(self.fired))}", f"// The input:\n{trial.program}"]
        lines += [f"// In the same module:\n{other.kernel}" for other in trial.batch[1:]]
        return "\n".join(lines + ([f"// The output:\n{trial.output.kernel}"] if trial.output else []))


def reduce_failure(trial, optimizer, options, runner):
    """Return the smallest failure found that has the same verdict as `trial`."""
    smallest = FuzzFailure(trial, options, Counter())

    def reproduces_failure(program, others):
        nonlocal smallest
        if not (smaller := Trial.from_program(program)):
            return False
        fired = oracle.optimize_trials([smaller, *map(Trial.from_program, others)], optimizer)
        oracle.interpret_trials([smaller])
        if trial.verdict in (DIFFERENT, INVALID):
            oracle.execute_trials([smaller], runner)
        if smaller.verdict == trial.verdict:
            smallest = FuzzFailure(smaller, options, fired)
        return smaller.verdict == trial.verdict

    batch_programs = [program for program in trial.batch if program is not trial.program]
    others = reduce_list(batch_programs, lambda others: reproduces_failure(trial.program, others))
    reduce_program(trial.program, lambda program: reproduces_failure(program, others))
    return smallest


@dataclass
class Campaign:
    runner: MlirRunner
    options: dict = field(default_factory=dict)
    """Options passed to every optimizer in addition to the random ones."""
    counts: Counter = field(default_factory=Counter)
    fired: Counter = field(default_factory=Counter)

    def find_failures(self, seeds):
        """Run `seeds`, and yield `(seed, failure)` for each failure as it is found."""
        for batch_index, batch in groupby(seeds, lambda seed: seed // BATCH_SIZE):
            optimizer, options = make_random_optimizer(batch_index * BATCH_SIZE, **self.options)
            trials = {seed: make_trial(seed) for seed in batch}
            self.run_trials(list(trials.values()), optimizer)
            for seed, trial in trials.items():
                if trial.verdict in FAILURE_VERDICTS:
                    yield seed, reduce_failure(trial, optimizer, options, self.runner)

    def run_trials(self, trials, optimizer):
        self.fired += oracle.optimize_trials(trials, optimizer)
        oracle.interpret_trials(trials)
        oracle.execute_trials(trials, self.runner)
        self.counts.update(trial.verdict for trial in trials)
