"""`eggfold export`: write the saturated e-graph of a program for other tools."""

import argparse

from eggfold.api.egraph_formats import FORMATS, export
from eggfold.cli.files import check_writable, get_display_name, read_input, write_output
from eggfold.cli.options import add_options, read_options
from eggfold.frontends.mlir import source

PAUSE_COLLECTOR = True


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE", nargs="?", default="-", help="text or bytecode (default: -)")
    parser.add_argument("-o", "--output", metavar="OUT", default="-", help="replaced only on success")
    parser.add_argument("--format", choices=FORMATS, help="default: egg if OUT ends in .egg, and else json")
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    check_writable(args.output)
    options = read_options(args)
    context = source.create_context(source.load_bindings(args.bindings))
    module = source.parse_source(read_input(args.input), get_display_name(args.input), context).module
    format = args.format or ("egg" if args.output.endswith(".egg") else "json")
    write_output(args.output, export(module, format, options))
    return 0
