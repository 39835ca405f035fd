"""The Python API for step-by-step explanations of an optimization."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from difflib import unified_diff
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eggfold import rules as builtin_rules
from eggfold.api.input_program import InputProgram, get_display_name, load_input_program
from eggfold.api.optimization import Optimizer, get_optimizer
from eggfold.config.options import Options
from eggfold.engine import Op, Rule
from eggfold.engine.errors import OptionError
from eggfold.engine.explanation.flat_explanation import Explainer
from eggfold.engine.explanation.recorder import Recorder, snapshot_function
from eggfold.engine.explanation.steps import GAP, ProofStep
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.ir.dead_code import preserve_unused_results
from eggfold.engine.locking import synchronized
from eggfold.engine.saturation.limits import STOP_REASONS, StopReason

CONTEXT_LINES = 2


class ExplainedStep(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    """The name of the rule or of the built-in step."""
    kind: Literal["equality", "refinement", "restructuring", "built-in", "gap"]
    """A gap stands for several rewrites that were not decomposed into steps."""
    file: str | None = None
    line: int | None = None
    identity: str | None = None
    reversed: bool = False
    """Whether an exact equality was applied from right to left."""
    diff: str
    after: str
    replayed: bool
    """Whether the independent check confirmed the step."""

    def format_text(self, step_number: int) -> str:
        location = (
            f"{self.file}:{self.line}" if self.file else "built in" if self.kind == "built-in" else "no rule"
        )
        notes = ", from right to left" * self.reversed + ", NOT REPLAYED" * (not self.replayed)
        return f"{step_number}. {self.name} ({location}){notes}\n" + "".join(
            f"   {line}\n" for line in self.diff.splitlines()
        )


class FunctionExplanation(BaseModel):
    """The rewrite steps of one function."""

    model_config = ConfigDict(frozen=True)

    function: str
    before: str
    after: str
    cost_before: float
    cost_after: float
    steps: list[ExplainedStep]

    def text(self) -> str:
        if not self.steps:
            return f"{self.function}: unchanged\n"
        count = f"{len(self.steps)} step{'s' * (len(self.steps) > 1)}"
        heading = f"{self.function}: {count}, cost {self.cost_before:g} -> {self.cost_after:g}\n"
        return "\n".join(
            [heading, *(step.format_text(step_number) for step_number, step in enumerate(self.steps, 1))]
        )


class Explanation(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    stop_reason: StopReason
    functions: list[FunctionExplanation]

    @property
    def replayed(self) -> bool:
        return all(step.replayed for function in self.functions for step in function.steps)

    def __str__(self) -> str:
        return "\n".join(function.text() for function in self.functions)


def get_rule_file(rule: Rule) -> str:
    """Return the rule's file. A built-in rule's path is relative to the package, wherever it is installed."""
    path, rules_directory = Path(rule.file), Path(builtin_rules.__file__).parent
    return (
        f"rules/{path.relative_to(rules_directory).as_posix()}"
        if path.is_relative_to(rules_directory)
        else rule.file
    )


def describe_steps(
    steps: Sequence[ProofStep], explainer: Explainer, print_function: Callable[[Op], str]
) -> list[ExplainedStep]:
    """Replay and format the steps. `print_function` is `InputProgram.format_function`, or plain `render`."""
    explained_steps = []
    previous, after = None, ""
    for step in steps:
        # In an `equiv` proof, the steps switch from one function to the other, whose value names differ.
        before = (
            after if previous and previous.location is step.before.location else print_function(step.before)
        )
        rule, previous, after = step.rule, step.after, print_function(step.after)
        lines = list(unified_diff(before.splitlines(), after.splitlines(), n=CONTEXT_LINES, lineterm=""))[3:]
        explained_steps.append(
            ExplainedStep(
                name=step.name,
                kind=rule.kind if rule else "gap" if step.name == GAP else "built-in",
                file=get_rule_file(rule) if rule else None,
                line=rule.line if rule else None,
                identity=rule.identity if rule else None,
                reversed=step.is_reversed,
                diff="\n".join("   ..." if line.startswith("@@") else line for line in lines),
                after=after,
                replayed=explainer.verify_step(step),
            )
        )
    return explained_steps


def build_function_explanation(
    before: Op,
    after: Op,
    steps: Sequence[ProofStep],
    explainer: Explainer,
    program: InputProgram,
    cost_cache: CostCache,
) -> FunctionExplanation:
    return FunctionExplanation(
        function=get_display_name(before),
        before=program.format_function(before),
        steps=describe_steps(steps, explainer, program.format_function),
        after=program.format_function(after),
        cost_before=cost_cache.compute_total_cost(before.walk()),
        cost_after=cost_cache.compute_total_cost(after.walk()),
    )


class RecordedRun:
    """A recorded in-place optimization of an `InputProgram`, the same as that of `eggfold opt`."""

    def __init__(
        self,
        program: InputProgram,
        optimizer: Optimizer,
        function: str | None = None,
        max_steps: int | None = None,
    ) -> None:
        if max_steps is not None and max_steps < 1:
            raise OptionError("error: option max_steps: it must be at least 1")
        self.program = program
        self.recorder = Recorder(max_steps)
        self.pipeline = pipeline = optimizer.pipeline(program.heads, self.recorder)
        explainer = Explainer(pipeline)
        before = {
            function_op: snapshot_function(function_op)
            for function_op in (program.functions if function is None else [program.find_function(function)])
        }
        with (
            preserve_unused_results(program.functions, program.heads)
            if optimizer.options.keep_unused
            else nullcontext()
        ):
            pipeline.optimize_functions(
                {function_op: len(function_op.walk()) for function_op in program.functions}
            )
            self.explanations = {
                function_op: build_function_explanation(
                    original,
                    function_op,
                    explainer.explain_run(function_op),
                    explainer,
                    program,
                    pipeline.cost_cache,
                )
                for function_op, original in before.items()
            }

    def build_explanation(self) -> Explanation:
        stop_reason = max(
            self.pipeline.statistics.stop_reasons, key=STOP_REASONS.index, default=STOP_REASONS[0]
        )
        return Explanation(stop_reason=stop_reason, functions=list(self.explanations.values()))


def record_run(
    program: Any, options: Options | None, function: str | None, max_steps: int | None, **changes: Any
) -> RecordedRun:
    optimizer = get_optimizer(options, **changes)
    return RecordedRun(load_input_program(program, optimizer), optimizer, function, max_steps)


@synchronized
def explain(
    program: Any,
    options: Options | None = None,
    *,
    function: str | None = None,
    max_steps: int | None = None,
    **changes: Any,
) -> Explanation:
    """Explain how `optimize` changes each function. The other keywords are the fields of `Options`."""
    return record_run(program, options, function, max_steps, **changes).build_explanation()
