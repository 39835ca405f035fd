"""The input and output handling that `explain` and `explore` share."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import BaseModel

from eggfold.api.input_program import InputProgram, load_input_program
from eggfold.api.optimization import Optimizer
from eggfold.cli.files import check_writable, get_display_name, read_input, write_output
from eggfold.cli.options import add_options, read_options
from eggfold.frontends.mlir import source

if TYPE_CHECKING:
    from eggfold.viewer.document import HtmlViewer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE", nargs="?", default="-", help="text or bytecode (default: -)")
    parser.add_argument("--function", metavar="NAME", help="only this function")
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print JSON")
    group.add_argument("--html", metavar="OUT", help="write a page with the steps and the e-graph")
    group.add_argument("--dot", metavar="OUT", help="write the e-graph for Graphviz")
    add_options(parser)


def load_program_and_optimizer(args: argparse.Namespace) -> tuple[InputProgram, Optimizer]:
    for path in filter(None, (args.html, args.dot)):
        check_writable(path)
    optimizer = Optimizer(read_options(args))
    context = source.create_context(source.load_bindings(args.bindings))
    return load_input_program(
        read_input(args.input), optimizer, get_display_name(args.input), context
    ), optimizer


def write_result(args: argparse.Namespace, result: BaseModel, build_viewer: Callable[[], HtmlViewer]) -> None:
    if args.html or args.dot:
        viewer = build_viewer()
        for path, render in ((args.html, viewer.html), (args.dot, viewer.dot)):
            if path:
                write_output(path, render())
    if "-" not in (args.html, args.dot):
        write_output("-", result.model_dump_json(indent=2) + "\n" if args.json else str(result))
