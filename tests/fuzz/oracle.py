"""Optimizing programs, and deciding whether each output may replace its input.

eggfold's interpreter checks that the output refines the input. mlir-runner is the independent oracle: the
input runs at -O0, and the output at -O0 and -O2.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from eggfold.engine.semantics.floats import Float
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.interpreter import interpret_function
from eggfold.engine.semantics.outcomes import Outcome, check_outcome_refinement
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.unspecified import Unspecified
from eggfold.engine.semantics.values import Target
from tests.fuzz import lowering
from tests.fuzz.miscompilations import is_miscompiled
from tests.fuzz.text import FuzzProgram, get_functions, parse_module, print_ops

SAME = "printed the same"
SAME_WITHOUT_FOLDS = "printed the same once mlir-opt was kept from folding"
SAME_AT_EACH_LEVEL = "printed the same at each level, though -O2 changes what the input does"
SAME_BUT_UNEXPECTED = "printed the same, though not what the interpreter does"
INPUT_NOT_RUN = "were only interpreted, since MLIR cannot run the input"
OUTPUT_NOT_RUN = "were only interpreted, since mlir-opt cannot lower the valid output"
MISCOMPILED = "were only interpreted, since they differ and hold an op that mlir-opt lowers wrongly"
OPTIMIZER_ERROR = "the optimizer fails"
INVALID = "mlir-opt rejects the output"
NOT_REFINED = "the output does not refine the input in the interpreter"
DIFFERENT = "the output prints different values under mlir-runner"
FAILURE_VERDICTS = (OPTIMIZER_ERROR, INVALID, NOT_REFINED, DIFFERENT)


@dataclass
class Trial:
    """A well-defined program, with its optimized output and its verdict once they are known."""

    program: FuzzProgram
    expected: Outcome
    output: FuzzProgram | None = None
    verdict: str | None = None
    detail: str = ""
    batch: tuple[FuzzProgram, ...] = ()
    """All programs that were optimized in the same module. They share e-graphs and budgets."""

    @staticmethod
    def from_program(program):
        """Return a trial, or None unless `program` is well defined and what it prints is fully specified."""
        outcome = interpret_program(program)
        is_defined = outcome.termination == "returned" and not outcome.is_open
        is_printable = all(event.head.name == "vector.print" and event.operands for event in outcome.events)
        if (
            is_defined
            and is_printable
            and not any(
                element.poison or isinstance(element, Unspecified)
                for element in _list_printed_elements(outcome)
            )
        ):
            return Trial(program, outcome)
        return None


def interpret_program(program):
    try:
        inputs = Inputs(target=Target(remainder_traps=True))
        return interpret_function(
            get_functions(parse_module(str(program)))["main"], inputs, is_entry_point=True
        )
    except Unsupported as error:
        return Outcome("undefined", reason=str(error))


def optimize_trials(trials, optimizer):
    """Set each trial's `output`, or the verdict `OPTIMIZER_ERROR`. Return the firing count of each rule."""
    batch = tuple(trial.program for trial in trials)
    modules = "".join(f"module {{\n{program.kernel}{program.declarations}}}\n" for program in batch)
    module = parse_module(f"module {{\n{modules}}}")
    for trial in trials:
        trial.batch = batch
    try:
        report = optimizer.run(module)
        assert not report.faults, report.faults
    except Exception as error:
        fired = sum((optimize_trials([trial], optimizer) for trial in trials if len(trials) > 1), Counter())
        if not any(trial.verdict for trial in trials):
            trials[0].verdict, trials[0].batch = OPTIMIZER_ERROR, batch
            trials[0].detail = f"{type(error).__name__}: {error}"
        return fired
    for trial, inner in zip(trials, module.body.operations, strict=True):
        ops = [op for op in inner.body.operations if not getattr(op, "is_external", False)]
        trial.output = replace(trial.program, kernel=print_ops(ops))
    return Counter(report.firings)


def interpret_trials(trials):
    for trial in _filter_undecided(trials):
        outcome = interpret_program(trial.output)
        if not check_outcome_refinement(trial.expected, outcome).bits:
            trial.verdict, trial.detail = (
                NOT_REFINED,
                _describe_first_difference(*(str(x).splitlines() for x in (trial.expected, outcome))),
            )


def execute_trials(trials, runner):
    """Run each trial that has no verdict under mlir-runner, and set its verdict."""
    _compare_outputs(_filter_undecided(trials), runner, lowering.lower_directly, SAME)
    unconfirmed = [trial for trial in trials if trial.verdict not in (SAME, OPTIMIZER_ERROR, NOT_REFINED)]
    _compare_outputs(unconfirmed, runner, lowering.lower_without_folds, SAME_WITHOUT_FOLDS)
    for trial in unconfirmed:
        if trial.verdict == DIFFERENT and (is_miscompiled(trial.program) or is_miscompiled(trial.output)):
            trial.verdict = MISCOMPILED
    not_run = [trial for trial in unconfirmed if trial.verdict in (INPUT_NOT_RUN, OUTPUT_NOT_RUN)]
    before = lowering.verify_programs(runner, [str(trial.program) for trial in not_run])
    after = lowering.verify_programs(runner, [str(trial.output) for trial in not_run])
    for trial, was_valid, is_valid in zip(not_run, before, after, strict=True):
        if was_valid and not is_valid:
            trial.verdict = INVALID


def _filter_undecided(trials):
    return [trial for trial in trials if not trial.verdict]


def _compare_outputs(trials, runner, lower, success_verdict):
    """Set verdicts using `lower`. An earlier `DIFFERENT` is kept unless both programs run and agree."""
    lowered = lower(runner, [str(item) for trial in trials for item in (trial.program, trial.output)])
    runnable = []
    for trial, before, after in zip(trials, lowered[::2], lowered[1::2], strict=True):
        if before and after:
            runnable.append((trial, before, after))
        else:
            trial.verdict = trial.verdict or (OUTPUT_NOT_RUN if before else INPUT_NOT_RUN)
    inputs, outputs = [item[1] for item in runnable], [item[2] for item in runnable]
    runs = [lowering.run_programs(runner, *job) for job in ((inputs, 0), (outputs, 0), (outputs, 2))]
    for (trial, lowered_input, _), before, *after in zip(runnable, *runs, strict=True):
        if before is None:
            trial.verdict = trial.verdict or INPUT_NOT_RUN
        elif after == [before, before] and not _matches_outcome(before, trial.expected):
            # MLIR may have made the same unsound fold in the input as the optimizer did.
            trial.verdict = SAME_BUT_UNEXPECTED
        elif after == [before, before]:
            trial.verdict = SAME if trial.verdict in (INPUT_NOT_RUN, OUTPUT_NOT_RUN) else success_verdict
        elif after[0] == before and lowering.run_programs(runner, [lowered_input], 2) == after[1:]:
            trial.verdict = SAME_AT_EACH_LEVEL
        else:
            level, lines = (0, after[0]) if after[0] != before else (2, after[1])
            trial.verdict, trial.detail = (
                DIFFERENT,
                f"at -O{level}, {_describe_first_difference(before, lines or ['a crash'])}",
            )


def _list_printed_elements(outcome):
    return [
        element for event in outcome.events for element in getattr(event.operands[0], "lanes", event.operands)
    ]


def _matches_outcome(lines, outcome):
    def matches_element(token, element):
        if isinstance(element, Float):
            return token == f"{float(element.format.decode_bits(element.bits)):g}" or bool(element.free)
        return token.lstrip("-").isdigit() and int(token) % (1 << element.width) == element.bits

    tokens, elements = re.findall(r"[^\s(),]+", " ".join(lines)), _list_printed_elements(outcome)
    return len(tokens) == len(elements) and all(map(matches_element, tokens, elements, strict=False))


def _describe_first_difference(before, after):
    pairs = enumerate(zip([*before, "the end"], [*after, "the end"], strict=False), 1)
    return next((f"line {i} was `{x}` and is `{y}`" for i, (x, y) in pairs if x != y), "in a hidden bit")
