"""Wrappers that report the user's source line when a trait function of an op fails."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from numbers import Real
from typing import Any

from eggfold.engine import Constant, Type
from eggfold.engine.errors import DeclarationError, EggfoldError, find_last_line, format_exception
from eggfold.engine.ir.dialects import Declaration
from eggfold.engine.semantics.declarations import Meaning
from eggfold.engine.semantics.termination import ProgramStopped, UndefinedBehavior, Unsupported

Function = Callable[..., Any]


def _to_result_list(result: Any) -> list[Any]:
    return list(result) if isinstance(result, list | tuple) else [result]


_RESULT_CHECKS: Mapping[str, tuple[Callable[[Any], bool], str]] = {
    "result": (
        lambda r: all(isinstance(type, Type) for type in _to_result_list(r)),
        "a type or a list of types",
    ),
    "constant": (lambda r: r is None or isinstance(r, Constant), "constant(number, type) or None"),
    "materialize": (lambda r: r is None or isinstance(r, Mapping), "a dict of attributes or None"),
    "meaning": (
        lambda r: not any(isinstance(value, int | float) for value in _to_result_list(r)),
        "an element, such as x + 1 or x.like(0)",
    ),
    **dict.fromkeys(("cost", "use_cost", "work"), (lambda r: isinstance(r, Real), "a number")),
}


def wrap_trait_functions(declaration: Declaration) -> Declaration:
    """Return a copy of `declaration` whose functions raise `DeclarationError` on an error or a bad result."""
    traits, ops = dict(declaration.traits), " | ".join(declaration.names)
    for trait, value in declaration.traits.items():
        if isinstance(value, Meaning):
            traits[trait] = replace(value, function=_wrap_function(value.function, trait, ops))
        elif callable(value):
            traits[trait] = _wrap_function(value, trait, ops)
    return Declaration(declaration.names, traits)


def _wrap_function(function: Function, trait: str, ops: str) -> Function:
    code = getattr(function, "__code__", None)
    if code is None:
        return function

    def make_error(message: str, line: int | None = None) -> DeclarationError:
        location = f"{code.co_filename}:{line or code.co_firstlineno}:1"
        return DeclarationError(f"{location}: error: the {trait} of {ops}: {message}")

    @wraps(function)
    def call_checked(*arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except EggfoldError, ProgramStopped, UndefinedBehavior, Unsupported:
            raise
        except Exception as error:
            raise make_error(format_exception(error), find_last_line(error, code.co_filename)) from error
        if trait in _RESULT_CHECKS and not _RESULT_CHECKS[trait][0](result):
            raise make_error(f"the function must return {_RESULT_CHECKS[trait][1]}, not {result!r}")
        return result

    return call_checked
