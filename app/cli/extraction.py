"""`eggfold extract`: run an extractor on an e-graph in egraph-serialize JSON."""

import argparse

from eggfold.api.egraph_formats import extract
from eggfold.cli.files import check_writable, get_display_name, read_input, write_output
from eggfold.cli.options import add_options, warn_about_unused_options

PAUSE_COLLECTOR = True


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="GRAPH.json", nargs="?", default="-", help="default: -")
    parser.add_argument("-o", "--output", metavar="OUT", default="-", help="replaced only on success")
    parser.add_argument(
        "--root",
        metavar="CLASS",
        action="append",
        default=[],
        help="extract this class, not the file's roots",
    )
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    warn_about_unused_options(args, "extractor", "extractor_time_limit")
    check_writable(args.output)
    graph, name = read_input(args.input), get_display_name(args.input)
    result = extract(graph, args.extractor or "greedy", args.extractor_time_limit, args.root, name)
    write_output(args.output, result.model_dump_json(indent=2) + "\n")
    return 0
