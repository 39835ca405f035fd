"""`eggfold opt`: read MLIR, optimize it, write MLIR."""

import argparse
import gc
import io
import os
import sys
from collections import deque
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, BinaryIO

from eggfold.api.optimization import Optimizer
from eggfold.api.profile import run_with_profiler
from eggfold.cli.files import check_writable, get_display_name, open_output, read_input
from eggfold.cli.mlir_opt_flags import add_mlir_opt_flags, should_apply_rules
from eggfold.cli.options import add_options, read_options
from eggfold.cli.progress import ProgressBar
from eggfold.config.options import Options
from eggfold.engine.errors import InputError, OptionError
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.printer import TextPrinter, check_bytecode_version

PAUSE_COLLECTOR = True
MAX_DEFAULT_JOBS = 4
"""Parsing and printing are serial, so more processes would use more memory for little speedup."""

type OutputWriter = Callable[[BinaryIO], None]


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE", nargs="?", default="-", help="text or bytecode (default: -)")
    parser.add_argument("-o", "--output", metavar="OUT", default="-", help="replaced only on success")
    parser.add_argument("--stats", action="store_true", help="print statistics on stderr")
    instrumentation = parser.add_mutually_exclusive_group()
    instrumentation.add_argument(
        "--profile", action="store_true", help="report on stderr by iteration and by rule"
    )
    instrumentation.add_argument(
        "--validate", action="store_true", help="check each firing; stop at an unsound one"
    )
    add_mlir_opt_flags(parser)
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    check_writable(args.output)
    with redirect_stdout(sys.stderr):  # Stdout carries only MLIR, whatever a user's rule prints.
        optimizer = Optimizer(_choose_options(args))
    ir = source.load_bindings(args.bindings)
    if args.emit_bytecode:
        check_bytecode_version(ir, optimizer.options.mlir_version)
    name, chunks, contexts = get_display_name(args.input), _read_chunks(args, ir), source.ContextPool(ir)
    chunk_count, has_multiple_chunks = len(chunks), len(chunks) > 1
    if args.emit_bytecode and has_multiple_chunks:
        raise OptionError("error: --emit-bytecode writes one module, but the input splits into several")

    # The last module is printed directly to the output, not buffered, since its text may be gigabytes.
    buffered_output = io.BytesIO()
    write_last: OutputWriter | None = None
    failed = upgraded = False
    with ProgressBar("chunk" if has_multiple_chunks else "op") as progress, redirect_stdout(sys.stderr):
        while chunks:
            if write_last:
                write_last(buffered_output)
                write_last = None
            if len(chunks) < chunk_count:
                buffered_output.write(f"{source.SPLIT_MARKER}\n".encode())
            if has_multiple_chunks:
                progress(chunk_count - len(chunks), chunk_count)
                gc.collect(0)  # Garbage collection is disabled, and each chunk leaves reference cycles.
            try:
                parsed = _parse_chunk(chunks.popleft(), name, contexts)
                if parsed.upgraded and not upgraded:
                    progress.print_message(
                        f"{name}: note: the input was upgraded from an older MLIR's spelling"
                    )
                    upgraded = True
                if args.mlir_print_debuginfo or args.emit_bytecode:
                    source.set_location_file_name(parsed.module, name)
                for message in _optimize_module(
                    parsed.module, optimizer, args, None if has_multiple_chunks else progress
                ):
                    progress.print_message(message)
                write_last = _make_writer(parsed, name, optimizer.options, args)
            except InputError as error:
                progress.print_message(error)
                failed = True

    if not failed or args.output == "-":
        with open_output(args.output) as file:
            file.write(buffered_output.getbuffer())
            if write_last:
                write_last(file)
    return int(failed)


def _choose_options(args: argparse.Namespace) -> Options:
    if not should_apply_rules(args) and args.rules is None and args.phases is None:
        args.rules = []
    options = read_options(args)
    # By default, only built-in code runs in workers: a user's code may depend on state in this process.
    is_builtin = options.is_shipped and args.bindings == source.DEFAULT_BINDINGS
    if args.jobs is None and is_builtin and not args.mlir_disable_threading:
        return Options.of(options, jobs=min(os.process_cpu_count() or 1, MAX_DEFAULT_JOBS))
    return options


def _read_chunks(args: argparse.Namespace, ir: Any) -> deque[source.Chunk | source.ParsedModule]:
    """Return the input chunks as a queue, to free each once parsed: weights as text take twice their size."""
    if args.split_input_file:
        return deque(source.split_chunks(read_input(args.input), args.split_input_file))
    mapped = args.input != "-" and source.parse_large_file(args.input, ir)
    return deque([mapped or source.Chunk(read_input(args.input))])


def _parse_chunk(
    chunk: source.Chunk | source.ParsedModule, name: str, contexts: source.ContextPool
) -> source.ParsedModule:
    if isinstance(chunk, source.ParsedModule):
        return chunk
    return source.parse_source(chunk.data, name, contexts.get_context(chunk.data), chunk.first_line)


def _optimize_module(
    module: Any, optimizer: Optimizer, args: argparse.Namespace, progress: ProgressBar | None
) -> list[str]:
    """Optimize `module` in place, and return the messages for stderr."""
    if args.profile:
        report, profile = run_with_profiler(optimizer, module)
        messages = [profile.summary()]
    elif args.validate:
        from eggfold.api.verification.rules.validator import Validator  # It loads z3.

        validator = Validator(optimizer)
        report = validator.run(module, progress)
        messages = [validator.summary()]
    else:
        report, messages = optimizer.run(module, progress), []
    if args.jobs is None:  # The user did not request parallelism, so a serial run needs no warning.
        report = report.model_copy(update={"serial_reason": None})
    return [*messages, *report.notices(), *([report.summary()] if args.stats else [])]


def _make_writer(
    parsed: source.ParsedModule, name: str, options: Options, args: argparse.Namespace
) -> OutputWriter:
    if args.emit_bytecode:
        return parsed.module.operation.write_bytecode  # type: ignore[no-any-return]
    flags = args.mlir_print_op_generic, args.mlir_print_debuginfo, args.mlir_print_local_scope
    printer = TextPrinter(parsed.module, options.mlir_version or parsed.version, name, *flags)

    def write_text(file: BinaryIO) -> None:
        printer.write_text(file)
        file.write(b"\n")  # mlir-opt also ends its output with this newline.

    return write_text
