"""Time and peak memory of `eggfold opt` at n and 10n ops, and on a model that is nearly all weights."""

import re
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
    measure_process,
    print_table,
)
from shapes import SHAPES, generate_model, generate_program

WEIGHTS = {"resources": True, "hex": False}
DEFAULT_ROWS = ["flat", "kernels", "nests", "blocks", *WEIGHTS]

PARSE_AND_PRINT = """
import sys
from iree.compiler import ir
module = ir.Module.parseFile(sys.argv[1], ir.Context())
module.operation.print(file=open(sys.argv[2], "wb"), binary=True, assume_verified=True)
"""


def measure_opt(path, rules):
    return measure_process([*EGGFOLD, "opt", path, "--rules", rules, "-o", path.with_suffix(".out")])


def measure_scaling(shape, ops, rules, path):
    usages = []
    for size in (0, ops // 10, ops):
        path.write_text(generate_program(shape, size))
        usages.append(measure_opt(path, rules))
    baseline, small, large = usages
    net_cpu_seconds = [usage.cpu_seconds - baseline.cpu_seconds for usage in (large, small)]
    return (
        f"`{shape}`",
        *(f"{format_duration(usage.seconds)}, {usage.megabytes:.0f} MB" for usage in (small, large)),
        format_ratio(large.seconds, small.seconds),
        format_ratio(*net_cpu_seconds)
        if net_cpu_seconds[1] > baseline.cpu_seconds / 4
        else "too small to tell",
        format_ratio(large.megabytes, small.megabytes),
    )


def measure_weights(encoding, megabytes, rules, path):
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in generate_model(megabytes, WEIGHTS[encoding]))
    eggfold_usage, output = measure_opt(path, rules), path.with_suffix(".out")
    check_result(output.stat().st_size > 0.99 * 2 * (megabytes << 20), "weights are missing from the output")
    check_result(not re.search(rb"arith\.mulf", output.read_bytes()), "the model was not optimized")
    baseline_usage = measure_process([sys.executable, "-c", PARSE_AND_PRINT, path, output])
    return (
        f"{megabytes} MB as {encoding}",
        *(
            f"{format_duration(usage.seconds)}, {usage.megabytes:.0f} MB"
            for usage in (eggfold_usage, baseline_usage)
        ),
        format_ratio(eggfold_usage.seconds, baseline_usage.seconds),
        format_ratio(eggfold_usage.megabytes, baseline_usage.megabytes),
    )


def main():
    parser = make_argument_parser(__doc__, [*SHAPES, *WEIGHTS])
    parser.set_defaults(only=DEFAULT_ROWS)
    parser.add_argument("--ops", type=int, default=100_000, help="the larger size (default: %(default)s)")
    parser.add_argument("--megabytes", type=int, default=500, help="of weights (default: %(default)s)")
    parser.add_argument("--rules", default="folds,algebra")
    args = parser.parse_args()
    ops, megabytes = (300, 2) if args.quick else (args.ops, args.megabytes)
    with TemporaryDirectory() as directory:
        path = Path(directory, "input.mlir")
        if shapes := [name for name in args.only if name in SHAPES]:
            header = (
                "Shape",
                f"{ops // 10:,} ops",
                f"{ops:,} ops",
                "Time ratio",
                "CPU time ratio, without start-up",
                "Memory ratio",
            )
            print_table(header, (measure_scaling(shape, ops, args.rules, path) for shape in shapes))
        if encodings := [name for name in args.only if name in WEIGHTS]:
            header = "Weights", "eggfold", "Parsing and printing", "Time", "Memory"
            print_table(
                header, (measure_weights(encoding, megabytes, args.rules, path) for encoding in encodings)
            )
    print(describe_hardware())


if __name__ == "__main__":
    main()
