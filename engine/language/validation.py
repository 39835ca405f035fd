"""Static validation of a rule, before it is applied to any program."""

import inspect
from annotationlib import Format
from collections.abc import Iterator
from typing import Any

from eggfold.engine.errors import format_suggestion
from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.types import Type
from eggfold.engine.language.rules import Function, Rule
from eggfold.engine.language.terms import ANY, Call, Ops, RegionBuilder, RegionParameter, Var, Variadic

IMPLICIT_PARAMETERS = ("root", "fast_math")
"""Every rule function and guard may take these parameters, besides the pattern's variables."""


def iter_subterms(term: Any) -> Iterator[Any]:
    """Yield `term` and its operands at any depth. Lists of operands are flattened."""
    stack, visited = [term], set()
    while stack:
        subterm = stack.pop()
        if isinstance(subterm, list | tuple):
            stack += reversed(subterm)
        elif not isinstance(subterm, Call):
            yield subterm
        elif subterm not in visited:
            visited.add(subterm)
            yield subterm
            stack += [subterm.body.terminator] if isinstance(subterm.body, RegionBuilder) else []
            stack += [subterm.operands] if subterm.after is None else [subterm.after, subterm.operands]


def collect_value_variables(pattern: Call) -> set[str]:
    """Return the names of the variables of `pattern` that bind exactly one value."""
    names = {subterm.name for subterm in iter_subterms(pattern) if isinstance(subterm, Var)}
    return (names | {call.label for call in _collect_calls(pattern) if call.label}) - {ANY.name}


def _collect_calls(term: Any) -> list[Call]:
    return [subterm for subterm in iter_subterms(term) if isinstance(subterm, Call)]


def _collect_variadic_variables(term: Any) -> set[str]:
    return {subterm.var.name for subterm in iter_subterms(term) if isinstance(subterm, Variadic)}


def _collect_static_variables(term: Any) -> set[str]:
    static_values = (value for call in _collect_calls(term) for value in (*call.attrs.values(), call.types))
    return {value.name for value in static_values if isinstance(value, Var)}


def validate_rule(rule: Rule) -> None:
    """Raise a `RuleError` for the first error in `rule`."""
    _check_pattern(rule)
    pattern = rule.pattern
    bound = (
        collect_value_variables(pattern)
        | _collect_variadic_variables(pattern)
        | _collect_static_variables(pattern)
    ) - {ANY.name}
    if reserved := bound & {*IMPLICIT_PARAMETERS} - {pattern.label}:
        raise rule.make_error(f"{min(reserved)} is passed to every rule, so no variable can have that name")
    if rule.guard is not None:
        _check_parameters(rule, rule.guard, "guard", bound)
    if rule.kind == "restructuring":
        if not inspect.isfunction(rule.function) or not _accepts_argument_count(rule.function, 2):
            raise rule.make_error("a restructuring function takes two parameters: the op and an editor")
    elif rule.function is not None:
        _check_parameters(rule, rule.function, "function", bound)
    else:
        _check_replacement(rule, bound)


def _accepts_argument_count(function: Function, argument_count: int) -> bool:
    try:
        inspect.signature(function, annotation_format=Format.STRING).bind(*[None] * argument_count)
    except TypeError:
        return False
    return True


def _check_pattern(rule: Rule) -> None:
    for subterm in iter_subterms(rule.pattern):
        if isinstance(subterm, Call):
            _check_keywords(rule, subterm)
            if subterm.body:
                raise rule.make_error(
                    f"a pattern cannot match the region of {subterm.ops}; read .body in a function"
                )
        elif isinstance(subterm, Constant):
            raise rule.make_error(
                "a pattern matches a constant by a plain number, or by one of constants(...)"
            )
        elif not isinstance(subterm, Var | Variadic | int | float):
            raise rule.make_error(f"{_describe_term(subterm)} is not allowed in a pattern")


def _check_keywords(rule: Rule, call: Call) -> None:
    types = call.types if isinstance(call.types, tuple) else () if call.types is None else (call.types,)
    if not all(isinstance(type, Type | Var) for type in types):
        raise rule.make_error(f"type= of {call.ops} takes a type, such as I32 or types.scalar('!my.type')")
    for name, value in call.attrs.items():
        try:
            if value is not None and not isinstance(value, Var):
                print_attribute(value)
        except TypeError, ValueError, AttributeError:
            hint = "; write constant(number, type)" if isinstance(value, float) else ""
            raise rule.make_error(f"{_describe_term(value)} cannot be the attribute {name}{hint}") from None


def _describe_term(subterm: Any) -> str:
    if isinstance(subterm, Ops):
        return f"{subterm}, without its operands in parentheses,"
    return str(subterm) if isinstance(subterm, Call) else repr(subterm)


def _check_replacement(rule: Rule, bound: set[str]) -> None:
    rhs = rule.replacement
    if callable(rhs) and not isinstance(rhs, Ops):
        raise rule.make_error("to compute the right side, decorate the function with @rewrite(pattern)")
    choices = {call.ops for call in _collect_calls(rule.pattern)}
    for subterm in iter_subterms(rhs):
        if isinstance(subterm, Call):
            _check_keywords(rule, subterm)
            if len(subterm.ops.names) != 1 and subterm.ops not in choices:
                cause = "name the choice once, and use that name on both sides"
                raise rule.make_error(
                    f"the pattern does not determine which of {subterm.ops} to build; {cause}"
                )
        elif not isinstance(subterm, Var | Variadic | RegionParameter | Constant | int | float):
            raise rule.make_error(f"{_describe_term(subterm)} is not a term")
    used = {subterm.name for subterm in iter_subterms(rhs) if isinstance(subterm, Var)}
    for name in sorted(
        (used | _collect_variadic_variables(rhs) | _collect_static_variables(rhs))
        - bound
        - {*IMPLICIT_PARAMETERS}
    ):
        raise rule.make_error(_format_unbound_variable("ANY" if name == ANY.name else name, bound))


def _check_parameters(rule: Rule, function: Any, role: str, bound: set[str]) -> None:
    if not inspect.isfunction(function):
        raise rule.make_error(
            f"the {role} must be a def or a lambda, such as `lambda x: ...`, not {function!r}"
        )
    for name, parameter in inspect.signature(
        function, follow_wrapped=False, annotation_format=Format.STRING
    ).parameters.items():
        is_required = parameter.default is parameter.empty
        if parameter.kind is parameter.KEYWORD_ONLY and is_required:
            raise rule.make_error(f"the {role}'s parameter {name} cannot be keyword-only")
        is_positional = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        if is_positional and is_required and name not in bound and name not in IMPLICIT_PARAMETERS:
            raise rule.make_error(
                f"the {role} takes {name}, "
                f"but {_format_unbound_variable(name, bound | {*IMPLICIT_PARAMETERS})}"
            )


def _format_unbound_variable(name: str, bound: set[str]) -> str:
    available = f"; there is only {', '.join(sorted(bound))}" if bound else ""
    return f"the pattern binds no variable called {name}{format_suggestion(name, bound) or available}"
