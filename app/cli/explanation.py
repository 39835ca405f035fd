"""`eggfold explain`: the steps from the input to the output."""

import argparse
import sys

from eggfold.api.explanation import RecordedRun
from eggfold.cli import viewer as viewer_cli
from eggfold.viewer.document import build_viewer_for_run

NOT_REPLAYED_STATUS = 3


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-steps", metavar="N", type=int, help="for a function; by default, fewer for a large one"
    )
    viewer_cli.add_arguments(parser)


def run_command(args: argparse.Namespace) -> int:
    recorded_run = RecordedRun(*viewer_cli.load_program_and_optimizer(args), args.function, args.max_steps)
    explanation = recorded_run.build_explanation()
    viewer_cli.write_result(args, explanation, lambda: build_viewer_for_run(recorded_run))
    if not explanation.replayed:
        print("warning: some steps were not replayed; a higher --max-steps may help", file=sys.stderr)
    return 0 if explanation.replayed else NOT_REPLAYED_STATUS
