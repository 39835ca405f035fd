"""`eggfold experiment`: run the study that a TOML file describes."""

import argparse
from collections import Counter
from pathlib import Path

from eggfold.cli.options import add_options, warn_about_unused_options
from eggfold.cli.progress import ProgressBar
from eggfold.experiments.runner import experiment


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC.toml")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="runs recorded there are reused")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")
    parser.add_argument("--retry", action="store_true", help="repeat the runs that failed before")
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    warn_about_unused_options(args, "jobs")
    with ProgressBar("run") as progress:
        execution_options = {"jobs": args.jobs, "scheduler": args.scheduler, "retry": args.retry}
        results = experiment(
            args.spec, args.output, progress=progress, say=progress.print_message, **execution_options
        )
    status_counts = Counter(row.status for row in results.rows)
    counts = ", ".join(f"{count} {status}" for status, count in status_counts.most_common())
    print(f"{len(results.rows)} rows ({counts}); {results.executed} runs done, {results.reused} reused")
    print(Path(args.output, "report.html"))
    return 0 if status_counts["ok"] and not status_counts["lost"] else 1
