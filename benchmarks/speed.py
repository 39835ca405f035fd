"""The run time of eggfold, compared with tools that do the same job."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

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
from saturation_peers import measure_matmuls, measure_sums
from shapes import SHAPES, generate_program

from eggfold import optimize
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.passes import parse_pass_pipeline
from eggfold.testing.mlir_runner import MlirRunner

MLIR_OPT_PASSES = "-canonicalize", "-cse", "-fold-memref-alias-ops", "-canonicalize"
SMALL_INPUT = Path(__file__).parents[1] / "examples/folds/subview.mlir"
THREE_OP_TEMPLATE = """func.func @f(%a: i32, %b: i32, %c: i32) -> i32 {{
  %x = arith.{} %a, %b : i32
  %y = arith.{} %a, {} : i32
  %z = arith.{} %x, %y : i32
  return %z : i32
}}"""
WARM_INPUTS = {
    "a load of a subview": SMALL_INPUT.read_text(),
    "ab + ac": THREE_OP_TEMPLATE.format("muli", "muli", "%c", "addi"),
    "(a + b)(a - b)": THREE_OP_TEMPLATE.format("addi", "subi", "%b", "muli"),
}


def measure_large_programs(args, directory):
    ops, path = 300 if args.quick else args.ops, directory / "large.mlir"
    for shape in args.shapes:
        # mlir-opt is quadratic on a chain.
        path.write_text(generate_program(shape, size := ops // 5 if shape == "chain" else ops))
        peer_usage = measure_process(
            [MlirRunner.find_installation().mlir_opt, *MLIR_OPT_PASSES, path], args.runs
        )
        configurations = {"`folds`": ["--rules", "folds"], "default rules": []}
        if shape == "kernels":
            configurations["default rules, `--jobs 1`"] = ["--jobs", "1"]
        for rules, flags in configurations.items():
            eggfold_usage = measure_process([*EGGFOLD, "opt", *flags, path], args.runs)
            line_counts = " against ".join(
                f"{usage.output.count(chr(10)):,}" for usage in (eggfold_usage, peer_usage)
            )
            yield (
                f"`{shape}`, {size:,} ops, {rules}",
                eggfold_usage,
                "`mlir-opt`",
                peer_usage,
                f"{line_counts} lines left",
            )


def measure_small_file(args, directory):
    peer_usage = measure_process([sys.executable, "-c", "import egglog, iree.compiler.ir"], 3 * args.runs)
    eggfold_usage = measure_process([*EGGFOLD, "opt", SMALL_INPUT], 3 * args.runs)
    check_result("subview %" not in eggfold_usage.output, "the small file was not folded")
    yield "A small file", eggfold_usage, "Importing egglog and the bindings", peer_usage, ""


def measure_warm_calls(args, directory):
    for job, text in WARM_INPUTS.items():
        yield f"A warm `optimize()`: {job}", *compare_with_bindings(text, 50 * args.runs), ""


def compare_with_bindings(text, runs):
    ir = source.load_bindings()
    context = source.create_context(ir)
    passes = parse_pass_pipeline("canonicalize", context)

    def run_canonicalizer():
        module = ir.Module.parse(text, context)
        passes.run(module.operation)
        return str(module)

    return (
        measure_call(lambda: optimize(text), runs),
        "Parse, canonicalize and print",
        measure_call(run_canonicalizer, runs),
    )


BENCHMARKS = {
    "large": measure_large_programs,
    "small": measure_small_file,
    "warm": measure_warm_calls,
    "sums": measure_sums,
    "matmuls": measure_matmuls,
}


def format_row(job, eggfold_usage, peer, peer_usage, note):
    check_result(not eggfold_usage.timed_out, f"{job} did not finish")
    if peer_usage is None:
        return job, format_duration(eggfold_usage.seconds), "", "", "", note
    peer_time, time_ratio = (
        format_duration(peer_usage.seconds),
        format_ratio(eggfold_usage.seconds, peer_usage.seconds),
    )
    if peer_usage.seconds > 2 * eggfold_usage.seconds:
        time_ratio = f"1/{peer_usage.seconds / eggfold_usage.seconds:.1f}"
    if peer_usage.timed_out:
        peer_time, time_ratio = f"at least {peer_time}", f"at most {time_ratio}"
    return job, format_duration(eggfold_usage.seconds), peer, peer_time, time_ratio, note


def main():
    parser = make_argument_parser(__doc__, BENCHMARKS)
    parser.add_argument("--ops", type=int, default=100_000, help="in a large program (default: %(default)s)")
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=["kernels", "flat", "chain"])
    parser.add_argument("--runs", type=int, default=2, help="of which the fastest counts (default: 2)")
    parser.add_argument(
        "--cap", dest="timeout", type=float, default=45, help="seconds for xDSL (default: 45)"
    )
    args = parser.parse_args()
    args.runs = 1 if args.quick else args.runs
    with TemporaryDirectory() as directory:
        rows = (
            format_row(*result) for name in args.only for result in BENCHMARKS[name](args, Path(directory))
        )
        print_table(("Benchmark", "eggfold", "Baseline", "Baseline time", "Ratio", "Result"), rows)
    print(describe_hardware())


if __name__ == "__main__":
    main()
