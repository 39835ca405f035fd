"""`eggfold rules`: list the rules, or write their reference page."""

import argparse
import re
import sys
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

import eggfold.rules
from eggfold.cli.files import write_output
from eggfold.cli.options import add_options, read_options, warn_about_unused_options
from eggfold.config.plugins import list_installed_packs
from eggfold.config.rule_registry import load_registry, resolve_rule_set
from eggfold.engine.errors import EggfoldError, OptionError
from eggfold.engine.language.rules import Rule, RuleSet

RulesBySet = dict[str, list[Rule]]


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pattern",
        metavar="PATTERN",
        nargs="?",
        default="",
        help="text to find in a rule's name, set, pattern or identity; * and ? are wildcards",
    )
    parser.add_argument("--markdown", action="store_true", help="write a reference page")
    parser.add_argument("-o", "--output", metavar="OUT", default="-", help="replaced only on success")
    add_options(parser)


def run_command(args: argparse.Namespace) -> int:
    warn_about_unused_options(args, "rules", "add_rules", "phases", "disable")
    packs: list[RuleSet] = []
    if args.rules is None and args.phases is None:  # List every set, not only those enabled by default.
        args.rules = list(eggfold.rules.PHASES)
        packs = [] if args.markdown else _load_installed_packs(args.add_rules or ())
    listing = {
        loaded_set.name: matching_rules
        for loaded_set in (*load_registry(read_options(args)).rule_sets, *packs)
        if (
            matching_rules := [
                rule for rule in loaded_set.rules if _matches_pattern(args.pattern, rule, loaded_set.name)
            ]
        )
    }
    if args.pattern and not listing:
        raise OptionError(f"error: no rule matches {args.pattern}")
    write_output(args.output, _format_markdown(listing) if args.markdown else _format_plain_text(listing))
    return 0


def _load_installed_packs(selected_names: Collection[str]) -> list[RuleSet]:
    """Load the installed rule packs not in `selected_names`. Warn about and skip any that fails to load."""
    packs = []
    for name in list_installed_packs():
        try:
            packs += [] if name in selected_names else [resolve_rule_set(name)]
        except EggfoldError as error:
            print(str(error).replace(": error: ", ": warning: ", 1), file=sys.stderr)
    return packs


def _matches_pattern(pattern: str, rule: Rule, set_name: str) -> bool:
    texts = rule.name, set_name, str(rule.pattern), rule.identity
    return any(fnmatchcase(text.lower(), f"*{pattern.lower().replace('[', '[[]')}*") for text in texts)


def _format_plain_text(listing: RulesBySet) -> str:
    return "".join(
        f"{rule.name}  ({rule.kind}, {set_name})  {rule.file}:{rule.line}\n    {rule.identity}\n"
        for set_name, rules in listing.items()
        for rule in rules
    )


def _format_markdown(listing: RulesBySet) -> str:
    lines = ["# Rules", "", "`eggfold rules --markdown` generates this page from the rules."]
    for set_name, rules in listing.items():
        lines += ["", f"## {_format_code_span(set_name)}"]
        for file in dict.fromkeys(rule.file for rule in rules):
            lines += [
                "",
                f"### {_format_code_span(_get_project_path(file))}",
                "",
                "| Rule | Kind | Identity |",
                "|---|---|---|",
            ]
            lines += [
                f"| {_format_code_span(rule.name)} | {rule.kind} | {_format_code_span(rule.identity)} |"
                for rule in rules
                if rule.file == file
            ]
    return "\n".join(lines) + "\n"


def _get_project_path(file: str) -> str:
    path, builtin_directory = Path(file).resolve(), Path(eggfold.rules.__file__).resolve().parent
    return (
        path.relative_to(builtin_directory.parent).as_posix()
        if path.is_relative_to(builtin_directory)
        else path.name
    )


def _format_code_span(text: str) -> str:
    """Return `text` as a Markdown code span that is safe in a table cell and never renders as markup."""
    return "`" + re.sub(r"\s+", " ", text).replace("`", "").replace("|", r"\|") + "`"
