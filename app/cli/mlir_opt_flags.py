"""The flags of `mlir-opt` that `eggfold opt` accepts, so that a RUN line needs only another program name."""

import argparse
import re
from typing import Any

from eggfold.cli.parser import AttachedValue
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.frontends.mlir.source import SPLIT_MARKER

_SWITCHES = {
    "allow-unregistered-dialect": "accepted; unknown ops in generic form are always kept",
    "mlir-disable-threading": "use one process, unless --jobs is given",
    "mlir-print-op-generic": "print ops in generic form",
    "mlir-print-debuginfo": "print locations",
    "mlir-print-local-scope": "print attributes and types inline, without aliases",
    "emit-bytecode": "write bytecode instead of text",
}
_PASS_OPTIONS = {
    "canonicalize": (
        "cse-between-iterations",
        "disable-patterns",
        "enable-patterns",
        "max-iterations",
        "max-num-rewrites",
        "region-simplify",
        "test-convergence",
        "top-down",
    ),
    "cse": (),
}
"""These options configure MLIR's greedy driver, which eggfold does not use, so they have no effect."""

_OPTION = re.compile(r"""([^\s=]+)(?:=(?:"[^"]*"|'[^']*'|\{[^}]*\}|\S*))?""")
_PIPELINE_ELEMENT = re.compile(
    r"""\s*(?:(?P<anchor>[\w.]+)\s*\(|(?P<close>\))|,"""
    r"""|(?P<name>[\w.\-]+)\s*(?:\{(?P<options>(?:"[^"]*"|'[^']*'|\{[^}]*\}|[^{}"'])*)\})?)\s*"""
)


def add_split_flag(parser: Any, help_text: str) -> None:
    parser.add_argument(
        "--split-input-file",
        "-split-input-file",
        metavar="=MARKER",
        action=AttachedValue,
        const=SPLIT_MARKER,
        help=f"{help_text} (default marker: '{SPLIT_MARKER}')",
    )


def add_mlir_opt_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("as in mlir-opt")
    add_split_flag(group, "optimize each chunk between markers separately")
    for flag, help_text in _SWITCHES.items():
        group.add_argument(f"--{flag}", f"-{flag}", action="store_true", help=help_text)
    optional_value: dict[str, Any] = {"metavar": "=OPTIONS", "action": AttachedValue, "const": ""}
    group.add_argument(
        "--canonicalize", "-canonicalize", help="apply the rules, as by default", **optional_value
    )
    group.add_argument(
        "--cse", "-cse", help="alone, only merge equal ops and remove dead ones", **optional_value
    )
    group.add_argument("--pass-pipeline", "-pass-pipeline", "-p", help="a pipeline of canonicalize and cse")


def should_apply_rules(args: argparse.Namespace) -> bool:
    """Validate the passes in `args`. Return False if there are some, and none is `canonicalize`."""
    passes = [(name, options) for name in _PASS_OPTIONS if (options := getattr(args, name)) is not None]
    if args.pass_pipeline is not None:
        passes += _parse_pipeline(args.pass_pipeline)
    elif not passes:
        return True
    for name, options in passes:
        if name not in _PASS_OPTIONS:
            raise OptionError(f"error: cannot run the pass {name}; the only passes are canonicalize and cse")
        for option in _OPTION.findall(options):
            if option not in _PASS_OPTIONS[name]:
                hint = format_suggestion(option, _PASS_OPTIONS[name])
                raise OptionError(f"error: the pass {name} has no option {option}{hint}")
    return any(name == "canonicalize" for name, _ in passes)


def _parse_pipeline(pipeline: str) -> list[tuple[str, str]]:
    """Return the name and the options of each pass, whatever op it is anchored on."""
    passes: list[tuple[str, str]] = []
    position = depth = 0
    while depth >= 0 and (element := _PIPELINE_ELEMENT.match(pipeline, position)):
        depth += bool(element["anchor"]) - bool(element["close"])
        passes += [(element["name"], element["options"] or "")] if element["name"] else []
        position = element.end()
    if depth or position < len(pipeline):
        raise OptionError(f"error: --pass-pipeline is malformed at column {position + 1}: {pipeline}")
    return passes
