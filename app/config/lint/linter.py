"""Linting of user rules as they are loaded. The tests apply the same checks to the built-in rules."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eggfold import rules as builtin_rules
from eggfold.config.lint.ops import OpChecker
from eggfold.config.lint.source_text import RuleFile
from eggfold.config.lint.traits import wrap_trait_functions
from eggfold.engine import RuleSet
from eggfold.engine.errors import RuleError
from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.language.validation import validate_rule


def lint_rule_sets(sets: Sequence[RuleSet]) -> list[RuleSet]:
    """Lint the user's sets, and return all sets, with the user's trait functions wrapped to report errors.

    A rule may name an op that any of `sets` declares.
    """
    declarations = [
        declaration
        for rule_set in (builtin_rules.load_dialects(), *sets)
        for declaration in rule_set.declarations
    ]
    op_checker = OpChecker(declarations, DeclaredDialects(declarations))
    user_sets = [rule_set for rule_set in sets if not _is_builtin(rule_set)]
    for rule_set in user_sets:
        lint_rule_set(rule_set, op_checker)
    return [
        replace(s, declarations=tuple(map(wrap_trait_functions, s.declarations))) if s in user_sets else s
        for s in sets
    ]


def _is_builtin(rule_set: RuleSet) -> bool:
    files = {rule.file for rule in rule_set.rules}
    return bool(files) and all(Path(file).is_relative_to(builtin_rules.__path__[0]) for file in files)


def lint_rule_set(rule_set: RuleSet, op_checker: OpChecker) -> None:
    """Raise `RuleError` for the first lint error in `rule_set`."""
    files = [RuleFile(module) for module in rule_set.modules]
    for file in files:
        file.check_uncollected_definitions(rule_set.rules)
        for name, line, column in file.find_op_names():
            op_checker.check_name(name, file.name, line, column)
    if files and not rule_set.rules and not rule_set.declarations:
        hint = "a rule is a global variable, as in `name = rewrite(pattern, replacement)`"
        raise RuleError(f"{files[0].name}:1:1: error: there are no rules or declarations here; {hint}")
    for rule in rule_set.rules:
        validate_rule(rule)
        op_checker.check_rule(rule)
        for file in files:
            file.check_comparisons(rule)
