"""The `eggfold` command.

A subcommand is a module with `configure_parser(parser)` and `run_command(args) -> int`, imported only when
selected. It reports bad input by raising `EggfoldError`, and may set `BAD_INPUT_STATUS` if it uses status 1
for something else. It may set `PAUSE_COLLECTOR` to disable garbage collection if nearly all its allocations
stay live. Ctrl-C terminates the process immediately, except that `files.open_output()` first removes its
temporary file.
"""

import argparse
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from eggfold.cli.parser import CommandParser
from eggfold.engine.errors import CostWarning, EggfoldError

COMMANDS = {
    "opt": ("eggfold.cli.optimization", "optimize MLIR, as a replacement for mlir-opt"),
    "equiv": ("eggfold.cli.verification.programs", "decide whether one program may replace another"),
    "explain": ("eggfold.cli.explanation", "show the steps from the input to the output"),
    "check": ("eggfold.cli.verification.rules", "prove, test or refute rules"),
    "explore": ("eggfold.cli.exploration", "list equivalent programs, or match a pattern in the e-graph"),
    "why-not": ("eggfold.cli.why_not", "show the nearest match of a rule, and why it failed"),
    "rules": ("eggfold.cli.rules", "list the rules"),
    "export": ("eggfold.cli.export", "write the saturated e-graph as JSON or as an egglog program"),
    "extract": ("eggfold.cli.extraction", "run an extractor on a serialized e-graph"),
    "experiment": ("eggfold.cli.experiments", "run the study that a TOML file describes"),
}

# The exit statuses that a shell reports for a process terminated by SIGINT and by SIGPIPE.
INTERRUPTED_STATUS, BROKEN_PIPE_STATUS = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without `argv`, also change process-wide settings."""
    if argv is not None:
        return _dispatch_command(list(argv))
    # Python would handle Ctrl-C only after MLIR or egglog returns, which can take a long time.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.stderr is None:  # `print` would send messages to stdout, and workers could not start.
        _discard_output(2)
        sys.stderr = io.StringIO()
    warnings.formatwarning = _format_warning
    gc.disable()
    status = _dispatch_command(sys.argv[1:], resume_collector=True)
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:  # `status` already reports this, and Python would report it again as it exits.
        _discard_output(1)
    # Freeing a large program object by object takes seconds, so the final collection must skip it.
    gc.freeze()
    return status


def _discard_output(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    os.set_inheritable(descriptor, True)


def _format_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, line: str | None = None
) -> str:
    location = "" if category is CostWarning else f"{filename}:{lineno}:1: "
    return f"{location}warning: {message}\n"


def _dispatch_command(argv: list[str], resume_collector: bool = False) -> int:
    bad_input_status = 1
    try:
        name = argv[0] if argv and argv[0] in COMMANDS else _build_top_level_parser().parse_args(argv).command
        module, summary = COMMANDS[name]
        command = import_module(module)
        if resume_collector and not getattr(command, "PAUSE_COLLECTOR", False):
            gc.enable()
        bad_input_status = getattr(command, "BAD_INPUT_STATUS", bad_input_status)
        parser = CommandParser(f"eggfold {name}", description=summary, allow_abbrev=False)
        command.configure_parser(parser)
        status: int = command.run_command(parser.parse_command(argv[1:]))
        if sys.stdout:
            sys.stdout.flush()
        return status
    except SystemExit as exit_request:
        if isinstance(exit_request.code, str):
            print(exit_request.code, file=sys.stderr)
            return bad_input_status
        return exit_request.code or 0
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except BrokenPipeError:
        return BROKEN_PIPE_STATUS
    except EggfoldError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename or 'eggfold'}: error: {error.strerror or error}", file=sys.stderr)
    except MemoryError:
        print("eggfold: error: out of memory", file=sys.stderr)
    return bad_input_status


class _VersionAction(argparse.Action):
    """Look up the version lazily. argparse's version action needs it up front, which slows every startup."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("eggfold", version("eggfold"))
        parser.exit()


def _build_top_level_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("eggfold", description="Rewrite MLIR by equality saturation.")
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
