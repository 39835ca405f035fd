"""`eggfold explore`: list equivalent programs, the terms of a value, or the matches of a pattern."""

import argparse

from eggfold.api.exploration import (
    DEFAULT_MATCH_COUNT,
    DEFAULT_PROGRAM_COUNT,
    DEFAULT_TERM_COUNT,
    ProgramExplorer,
)
from eggfold.cli import viewer as viewer_cli
from eggfold.viewer.document import HtmlViewer
from eggfold.viewer.workbench import Workbench


def configure_parser(parser: argparse.ArgumentParser) -> None:
    defaults = (
        f"{DEFAULT_PROGRAM_COUNT} programs, {DEFAULT_TERM_COUNT} terms or {DEFAULT_MATCH_COUNT} matches"
    )
    parser.add_argument("-k", metavar="N", type=int, help=f"list at most N (default: {defaults})")
    query_group = parser.add_mutually_exclusive_group()
    query_group.add_argument(
        "--value", metavar="NAME", help="list equivalent terms for this value, such as %%0"
    )
    query_group.add_argument("--pattern", metavar="PATTERN", help="match this, such as 'arith.addi(x, y)'")
    viewer_cli.add_arguments(parser)


def run_command(args: argparse.Namespace) -> int:
    program, optimizer = viewer_cli.load_program_and_optimizer(args)

    def build_viewer() -> HtmlViewer:
        workbench = Workbench.from_input_program(program, optimizer, args.function)
        workbench.run()
        return workbench.page()

    viewer_cli.write_result(
        args,
        ProgramExplorer(program, optimizer).explore_program(args.k, args.function, args.value, args.pattern),
        build_viewer,
    )
    return 0
