"""`eggfold why-not`: report a rule's nearest match in a program, and why it did not change the program."""

import argparse

from eggfold.api.input_program import load_input_program
from eggfold.api.optimization import Optimizer
from eggfold.api.why_not import diagnose_rule
from eggfold.cli.files import get_display_name, read_input, write_output
from eggfold.cli.options import add_options, read_options
from eggfold.frontends.mlir import source


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="the rule's name")
    parser.add_argument("input", metavar="FILE", nargs="?", default="-", help="text or bytecode (default: -)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    optimizer = Optimizer(read_options(args))
    context = source.create_context(source.load_bindings(args.bindings))
    program = load_input_program(read_input(args.input), optimizer, get_display_name(args.input), context)
    diagnosis = diagnose_rule(args.rule, program, optimizer)
    write_output("-", diagnosis.model_dump_json(indent=2) + "\n" if args.json else str(diagnosis))
    return 0
