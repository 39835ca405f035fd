"""All knowledge of dialects: a package for each, with its traits, semantics, rules and `.mlir` tests.

A module that defines rules names their set in `RULE_SET`. The declarations of all other modules hold
whichever sets are chosen.
"""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType

from eggfold.engine import Ops, RuleSet, declare

PHASES = {"folds": 0, "algebra": 1}
"""The phase of each built-in rule set."""

_MATERIALIZER_ORDER = (
    "arith",
    "ub",
    "index",
    "complex",
    "shape",
    "stablehlo",
    "chlo",
    "tosa",
    "llvm",
    "spirv",
)
"""The dialects that have constant ops. An op whose own dialect cannot materialize a constant gets the first
non-exclusive op that can."""


@cache
def _import_modules() -> list[ModuleType]:
    return [import_module(info.name) for info in walk_packages(__path__, f"{__name__}.")]


def list_modules(set_name: str | None) -> list[ModuleType]:
    """Return the modules whose `RULE_SET` is `set_name`, sorted by name. None selects those without one."""
    return [module for module in _import_modules() if getattr(module, "RULE_SET", None) == set_name]


@cache
def load_rule_set(name: str) -> RuleSet:
    return RuleSet.collect(name, list_modules(name), PHASES[name])


@cache
def load_dialects() -> RuleSet:
    """Return the traits and semantics of the built-in dialects."""
    first_modules = [import_module(f"{__name__}.{dialect}.traits") for dialect in _MATERIALIZER_ORDER]
    declared = RuleSet.collect("dialects", dict.fromkeys([*first_modules, *list_modules(None)]))
    names = dict.fromkeys(name for declaration in declared.declarations for name in declaration.names)
    # Later declarations override this one, so a declared op has no attributes unless its dialect lists them.
    no_attributes = declare(Ops(tuple(names)), attributes=())
    return replace(declared, declarations=(no_attributes, *declared.declarations))
