"""The flags that every command shares."""

import argparse
import sys
from typing import Any

from eggfold.config.options import Options
from eggfold.frontends.mlir.source import DEFAULT_BINDINGS, load_bindings


def _add_rule_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    name_list: dict[str, Any] = {"type": _parse_name_list, "action": "extend"}
    group.add_argument("--rules", metavar="A,B", help="use exactly these rule sets or .py files", **name_list)
    group.add_argument("--add-rules", metavar="A,B", help="use these rule sets or .py files too", **name_list)
    group.add_argument("--disable", metavar="NAME", help="disable these rules", **name_list)
    group.add_argument(
        "--fast-math",
        action="store_true",
        default=None,
        help="allow rules that change floating-point results",
    )


def _add_extractor_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("extraction")
    group.add_argument(
        "--extractor", metavar="NAME|FILE", help="greedy (default), tree, exact, or a .py file"
    )
    group.add_argument(
        "--extractor-time-limit",
        metavar="SECONDS",
        type=float,
        help="for each exact extraction (default: 10)",
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each field of `Options`, and `--bindings`."""
    _add_rule_options(parser)
    goal = parser.add_argument_group("goal")
    goal.add_argument("--cost", metavar="NAME|FILE", help="the cost model")
    goal.add_argument(
        "--lower",
        metavar="DIALECT",
        type=_parse_name_list,
        action="extend",
        help="make this dialect's ops illegal",
    )
    goal.add_argument(
        "--keep-unused", action="store_true", default=None, help="count results that are never used as live"
    )
    _add_extractor_options(parser)
    schedule = parser.add_argument_group("schedule")
    schedule.add_argument(
        "--schedule", metavar="NAME|FILE", help="default, all, backoff, greedy, or a .py file"
    )
    schedule.add_argument(
        "--phase", dest="phases", metavar="A,B", action="append", help="the rule sets of a phase; repeat it"
    )
    limits = parser.add_argument_group("limits")
    limits.add_argument("--node-limit", metavar="N", type=int, help="new e-nodes for a function in one round")
    limits.add_argument("--iteration-limit", metavar="N", type=int, help="stop after N iterations")
    limits.add_argument("--time-limit", metavar="SECONDS", type=float, help="stop saturating after this long")
    parser.add_argument("-j", "--jobs", metavar="N", type=_parse_job_count, help="use up to N processes")
    parser.add_argument(
        "--mlir-version", type=int, choices=(22, 24), help="write this LLVM's syntax (default: the input's)"
    )
    parser.add_argument(
        "--bindings",
        metavar="MODULE",
        default=DEFAULT_BINDINGS,
        help="the MLIR Python bindings that read and write the program (default: %(default)s)",
    )


def read_options(args: argparse.Namespace) -> Options:
    """Build `Options` from `args`. Omitted flags keep their defaults."""
    if args.bindings != DEFAULT_BINDINGS:
        load_bindings(args.bindings)  # Rule files are validated against all imported bindings.
    specified = {
        name: value for name in Options.model_fields if (value := getattr(args, name, None)) is not None
    }
    return Options.of(**specified)


def warn_about_unused_options(args: argparse.Namespace, *used: str) -> None:
    """Warn about each shared flag that is set in `args`, unless `used` names its field."""
    specified = [name for name in Options.model_fields if getattr(args, name) is not None]
    for name in [*specified, *["bindings"] * (args.bindings != DEFAULT_BINDINGS)]:
        if name not in used:
            flag = "phase" if name == "phases" else name.replace("_", "-")
            print(f"warning: --{flag} has no effect on this command", file=sys.stderr)


def _parse_job_count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def _parse_name_list(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
