"""`eggfold equiv`: whether one program may replace another."""

import argparse
import sys
from contextlib import redirect_stdout

from eggfold.api.optimization import Optimizer
from eggfold.api.verification.programs.checker import ProgramComparator
from eggfold.api.verification.programs.results import Comparison, Equivalence
from eggfold.cli.files import get_display_name, read_input, write_output
from eggfold.cli.mlir_opt_flags import add_split_flag
from eggfold.cli.options import add_options, read_options
from eggfold.cli.progress import ProgressBar
from eggfold.engine.errors import InputError, OptionError
from eggfold.engine.verification.programs.semantic_comparison import EquivalenceSettings
from eggfold.frontends.mlir import source

BAD_INPUT_STATUS = 2


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 if B may replace A, 1 if they differ, 2 for bad input, 3 if unknown."
    parser.add_argument("first", metavar="A", help="the original: text or bytecode, or - for stdin")
    parser.add_argument(
        "second", metavar="B", nargs="?", help="its replacement (default: A, with --functions)"
    )
    parser.add_argument("--functions", metavar=("F", "G"), nargs=2, help="compare just F in A with G in B")
    parser.add_argument("--explain", action="store_true", help="show the steps of each proof by rules")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--no-poison-inputs", action="store_true", help="assume that no input is poison")
    parser.add_argument(
        "--solver-time-limit",
        metavar="SECONDS",
        type=float,
        default=EquivalenceSettings.seconds,
        help="for a function (default: %(default)g)",
    )
    add_split_flag(parser, "compare the chunks between markers in order")
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    if args.second is None and not args.functions:
        raise OptionError("error: specify a second file, or --functions F G to compare within one file")
    if args.first == args.second == "-":
        raise OptionError("error: only one of the programs can come from stdin")
    with redirect_stdout(sys.stderr):  # Stdout carries only the result, whatever a user's rule prints.
        optimizer = Optimizer(read_options(args))
    comparer = ProgramComparator(optimizer, args.explain, not args.no_poison_inputs, args.solver_time_limit)
    ir = source.load_bindings(args.bindings)
    paths = [path for path in (args.first, args.second) if path is not None]
    names = [get_display_name(path) for path in paths]
    chunks_by_file = [
        source.split_chunks(data, args.split_input_file) if args.split_input_file else [source.Chunk(data)]
        for data in map(read_input, paths)
    ]
    chunk_count = len(chunks_by_file[0])
    if chunk_count != len(chunks_by_file[-1]):
        raise InputError(
            f"error: {names[0]} splits into {chunk_count} parts, and {names[1]} into {len(chunks_by_file[1])}"
        )

    comparisons: list[Comparison] = []
    context_pools = [source.ContextPool(ir) for _ in chunks_by_file]
    with ProgressBar("chunk") as progress, redirect_stdout(sys.stderr):
        for index, chunks in enumerate(zip(*chunks_by_file, strict=True)):
            progress(index, chunk_count)
            heads = comparer.create_heads()
            programs = [
                comparer.read_program(
                    b"\n" * (chunk.first_line - 1) + chunk.data,
                    heads,
                    name,
                    context_pool.get_context(chunk.data),
                )
                for chunk, name, context_pool in zip(chunks, names, context_pools, strict=True)
            ]
            chunk_comparisons = comparer.compare_programs(programs[0], programs[-1], args.functions)
            comparisons += [
                comparison.model_copy(update={"chunk": index + 1 if chunk_count > 1 else None})
                for comparison in chunk_comparisons
            ]
    result = Equivalence(functions=comparisons)
    write_output("-", result.model_dump_json(indent=2) + "\n" if args.json else str(result))
    return result.status
