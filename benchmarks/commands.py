"""Time each command as a process, and its Python function when warm, on a small and a large input."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from measurement import (
    EGGFOLD,
    check_result,
    describe_hardware,
    format_duration,
    format_ratio,
    make_argument_parser,
    measure_call,
    measure_process,
    print_table,
)
from shapes import generate_program

import eggfold

STUDY = """version = 1
title = "Folds and algebra"
inputs = ["part*.mlir"]

[grid]
rules = [["folds"], ["folds", "algebra"]]
"""


@dataclass
class BenchmarkInput:
    """A program of loop kernels, and the directory for the input files that are derived from it."""

    ops: int
    directory: Path

    @cached_property
    def text(self) -> str:
        return generate_program("kernels", self.ops)

    def write_file(self, name: str, text: str) -> Path:
        (self.directory / name).write_text(text)
        return self.directory / name

    @cached_property
    def path(self) -> Path:
        return self.write_file("input.mlir", self.text)


Workload = tuple[str, list[object], Callable[[], object]]
"""A description of the input, the command's arguments, and a call whose result is true on success."""


def prepare_opt(sample: BenchmarkInput) -> Workload:
    return f"{sample.ops:,} ops", [sample.path], lambda: eggfold.optimize(sample.text).report.firings


def prepare_check(sample: BenchmarkInput) -> Workload:
    pattern, description = ("add_zero", "one rule") if sample.ops <= 100 else ("add_*", "the rules `add_*`")
    return description, ["--only", pattern, "--jobs", 1], lambda: eggfold.check(only=pattern).ok


def prepare_equiv(sample: BenchmarkInput) -> Workload:
    optimized = eggfold.optimize(sample.text).program
    paths: list[object] = [sample.path, sample.write_file("optimized.mlir", optimized)]
    return f"{sample.ops:,} ops, optimized", paths, lambda: eggfold.equiv(sample.text, optimized).status == 0


def prepare_explain(sample: BenchmarkInput) -> Workload:
    return f"{sample.ops:,} ops", [sample.path], lambda: eggfold.explain(sample.text).replayed


def prepare_explore(sample: BenchmarkInput) -> Workload:
    return f"{sample.ops:,} ops", [sample.path], lambda: eggfold.explore(sample.text).functions


def prepare_extract(sample: BenchmarkInput) -> Workload:
    graph = sample.write_file("graph.json", eggfold.export(generate_program("flat", sample.ops)))
    return f"the e-graph of {sample.ops:,} ops", [graph], lambda: eggfold.extract(graph).choices


def prepare_experiment(sample: BenchmarkInput) -> Workload:
    file_count = max(sample.ops // 500, 1)
    for index in range(file_count):
        sample.write_file(
            f"part{index}.mlir", generate_program("kernels", sample.ops // file_count + 50 * index)
        )
    spec = sample.write_file("study.toml", STUDY)

    def run_study() -> bool:
        return all(row.status == "ok" for row in eggfold.experiment(spec, mkdtemp(dir=sample.directory)).rows)

    return f"{2 * file_count} runs", [spec, "-o", sample.directory / "results"], run_study


COMMANDS = {
    "opt": prepare_opt,
    "check": prepare_check,
    "equiv": prepare_equiv,
    "explain": prepare_explain,
    "explore": prepare_explore,
    "extract": prepare_extract,
    "experiment": prepare_experiment,
}


def measure_command(name: str, sample: BenchmarkInput, runs: int):
    description, argv, function = COMMANDS[name](sample)
    command_usage = measure_process([*EGGFOLD, name, *argv])
    call_usage = measure_call(
        lambda: check_result(function(), f"eggfold.{name} did not return the expected result"), runs
    )
    opt_usage = measure_process([*EGGFOLD, "opt", sample.path]) if name != "opt" else command_usage
    time_ratio = "" if name == "check" else format_ratio(command_usage.seconds, opt_usage.seconds)
    return (
        f"`{name}`",
        description,
        format_duration(command_usage.seconds),
        f"{command_usage.megabytes:.0f} MB",
        time_ratio,
        format_duration(call_usage.seconds),
    )


def main():
    parser = make_argument_parser(__doc__, COMMANDS)
    parser.add_argument("--ops", type=int, default=2000, help="in the large input (default: %(default)s)")
    args = parser.parse_args()
    # The calls on the small input warm the function for the large one.
    sizes = {50: 2} if args.quick else {50: 3, args.ops: 1}
    with TemporaryDirectory() as directory:
        samples = {ops: BenchmarkInput(ops, Path(mkdtemp(dir=directory))) for ops in sizes}
        rows = (
            measure_command(name, samples[ops], runs) for name in args.only for ops, runs in sizes.items()
        )
        print_table(
            ("Command", "Input", "Process time", "Memory", "Relative to `opt`", "Warm Python call"), rows
        )
    print(describe_hardware())


if __name__ == "__main__":
    main()
