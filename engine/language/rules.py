"""Rules and rule sets."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType
from typing import Any, Literal, Protocol, overload

from eggfold.engine.errors import DeclarationError, RuleError, find_last_line, format_exception
from eggfold.engine.ir.dialects import Declaration
from eggfold.engine.language.terms import Call, Replacement, Term, format_term

RuleKind = Literal["equality", "refinement", "restructuring"]
Function = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    kind: RuleKind
    pattern: Call
    file: str
    line: int
    replacement: Replacement = None
    function: Function | None = None
    guard: Function | None = None
    eager: bool = False
    examples: tuple[str, ...] = ()

    @property
    def identity(self) -> str:
        """A one-line description: the function's docstring, or else the two sides of the rule."""
        if self.function and self.function.__doc__:
            return " ".join(self.function.__doc__.split())
        rhs = "..." if self.function else format_term(self.replacement)
        condition = ", under a guard" if self.guard else ""
        return f"{self.pattern} {'=' if self.kind == 'equality' else '=>'} {rhs}{condition}"

    def make_error(self, cause: str, line: int | None = None) -> RuleError:
        return RuleError(f"{self.file}:{line or self.line}:1: error: rule {self.name}: {cause}")

    def compute_replacement(self, bindings: Mapping[str, Any]) -> Replacement:
        """Return the right-hand side for `bindings`, or None if the rule fails to match."""
        if self.guard and not self.call_with_bindings(self.guard, bindings):
            return None
        return self.call_with_bindings(self.function, bindings) if self.function else self.replacement

    def call_with_bindings(self, function: Function, bindings: Mapping[str, Any]) -> Any:
        """Call the rule's function or guard, passing each required parameter the binding of its name."""
        code = function.__code__
        required = code.co_varnames[: code.co_argcount - len(function.__defaults__ or ())]
        for name in required:
            if name not in bindings:
                raise self.make_error(f"the pattern binds no variable called {name}")
        return self.call_user_function(function, *[bindings[name] for name in required])

    def call_user_function(self, function: Function, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except DeclarationError:
            raise
        except (Exception, SystemExit) as error:
            raise self.make_error(format_exception(error), find_last_line(error, self.file)) from error


@dataclass(frozen=True)
class RuleDecorator:
    """A decorator that completes `rule` with the decorated function."""

    rule: Rule

    def __call__(self, function: Function) -> Rule:
        return replace(self.rule, function=function)


class _RuleFactory(Protocol):
    @overload
    def __call__(
        self,
        pattern: Call,
        replacement: Term | list[Term],
        *,
        when: Function | None = None,
        eager: bool = False,
        name: str = "",
        examples: Iterable[str] = (),
    ) -> Rule: ...

    @overload
    def __call__(
        self,
        pattern: Call,
        *,
        when: Function | None = None,
        eager: bool = False,
        name: str = "",
        examples: Iterable[str] = (),
    ) -> Callable[[Function], Rule]: ...


def _make_rule_factory(kind: RuleKind, doc: str) -> _RuleFactory:
    def declare_rule(
        pattern: Call,
        replacement: Replacement = None,
        *,
        when: Function | None = None,
        eager: bool = False,
        name: str = "",
        examples: Iterable[str] = (),
    ) -> Any:
        caller = sys._getframe(1)
        location = caller.f_code.co_filename, caller.f_lineno
        rule = Rule(name, kind, pattern, *location, replacement, None, when, eager, tuple(examples))
        check_rule_arguments(rule, examples)
        return rule if replacement is not None else RuleDecorator(rule)

    declare_rule.__doc__ = doc
    return declare_rule


def check_rule_arguments(rule: Rule, examples: Iterable[str]) -> None:
    if not isinstance(rule.pattern, Call):
        actual = getattr(rule.pattern, "__name__", rule.pattern)
        cause = f"a pattern must be an op with its operands, such as arith.addi(x, y), not {actual}"
        raise RuleError(f"{rule.file}:{rule.line}:1: error: {cause}")
    if isinstance(examples, str):
        raise RuleError(f"{rule.file}:{rule.line}:1: error: examples= takes a list of programs")


rewrite = _make_rule_factory(
    "equality", "Both sides have the same value, and are undefined for the same inputs."
)
refine = _make_rule_factory(
    "refinement", "The right side may replace the left, but is not always equal to it."
)


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules and declarations. A set with a later `phase` is added once the earlier phases have finished."""

    name: str
    rules: tuple[Rule, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    phase: int = 0
    modules: tuple[ModuleType, ...] = ()
    """The modules that the rules and declarations were collected from."""

    @staticmethod
    def collect(name: str, modules: Iterable[ModuleType], phase: int = 0) -> RuleSet:
        """Collect the rules and declarations in the globals of `modules`, including those in lists.

        A rule without a name is named after its variable.
        """
        variable_names: dict[Rule | Declaration, str] = {}
        modules = tuple(modules)
        for module in modules:
            for variable, item in _iter_definitions(module):
                variable_names.setdefault(item, variable)
        rules = [
            replace(r, name=r.name or label) for r, label in variable_names.items() if isinstance(r, Rule)
        ]
        declarations = tuple(d for d in variable_names if isinstance(d, Declaration))
        return RuleSet(name, tuple(rules), declarations, phase, modules)

    @cached_property
    def by_name(self) -> Mapping[str, Rule]:
        return {rule.name: rule for rule in self.rules}


def _iter_definitions(module: ModuleType) -> Iterator[tuple[str, Rule | Declaration]]:
    for variable, value in vars(module).items():
        if isinstance(value, Rule | Declaration):
            yield variable, value
        elif isinstance(value, list | tuple):
            for position, item in enumerate(value, 1):
                if isinstance(item, Rule | Declaration):
                    yield f"{variable}_{position}", item
