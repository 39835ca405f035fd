"""`eggfold check`: prove, test or refute rules."""

import argparse

from eggfold.api.verification.rules.checker import RuleChecker
from eggfold.api.verification.rules.results import CheckReport
from eggfold.cli.options import add_options, warn_about_unused_options
from eggfold.cli.progress import ProgressBar
from eggfold.rules import PHASES

BAD_INPUT_STATUS = 2


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", metavar="RULES", nargs="*", help=".py files or rule sets (default: all built-in sets)"
    )
    parser.add_argument(
        "--only", metavar="NAME", action="append", default=[], help="these rules; * is a wildcard"
    )
    parser.add_argument("--thorough", action="store_true", help="test built-in rules as long as user rules")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only failures and the counts")
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    warn_about_unused_options(args, "rules", "add_rules", "disable", "jobs")
    sources = [*args.sources, *(args.rules or ())] or [*PHASES]
    checker = RuleChecker([*sources, *(args.add_rules or ())], args.only, args.thorough, args.disable or ())
    verdicts = []
    with ProgressBar("rule") as progress:
        for verdict in checker.check_rules(args.jobs):
            verdicts.append(verdict)
            if args.quiet or args.json:
                progress(len(verdicts), len(checker.rules))
            if not args.json and not (args.quiet and verdict.ok):
                print(verdict, flush=True)
    report = CheckReport(verdicts=verdicts)
    print(report.model_dump_json(indent=2) if args.json else report.summary())
    return int(not report.ok)
