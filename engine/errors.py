"""Errors in the user's input. The text of each is the whole message: `file:line:col: error: cause`."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches


class EggfoldError(Exception):
    pass


class InputError(EggfoldError):
    """The program cannot be read."""


class RuleError(EggfoldError):
    """A rule or a rule file is invalid."""


class OptionError(EggfoldError):
    """An option or a cost model is invalid."""


class DeclarationError(EggfoldError):
    """A function in an op's traits raised. The error is not attributed to the rule that called it."""


class CostWarning(UserWarning):
    """A cost was rounded or capped to fit an export format."""


class RuleWarning(UserWarning):
    """A rule is allowed, but probably not what its author meant."""


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """Return a "did you mean" suffix for an error about the unknown `name`, or "" if none is similar."""

    def score_similarity(other: str) -> tuple[float, int]:
        return SequenceMatcher(None, other, name).ratio(), sum(map(str.__eq__, name, other, strict=False))

    candidates = get_close_matches(name, list(known_names), n=5)
    return f"; did you mean {max(candidates, key=score_similarity)}?" if candidates else ""


def find_last_line(error: BaseException, file: str) -> int | None:
    """Return the line of the innermost traceback frame of `error` that is in `file`."""
    line, frame = None, error.__traceback__
    while frame:
        line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == file else line
        frame = frame.tb_next
    return line


_OPERATOR_ERROR_PATTERN = r"(unsupported operand|bad operand|'[<>=]+' not supported).*"
_HINTS = {
    _OPERATOR_ERROR_PATTERN
    + "'Value'": "a matched value is not a number: read its .integer, or apply an op to it",
    _OPERATOR_ERROR_PATTERN
    + "'(Var|Call|Parameter)'": "Python's operators build no terms: name the op, as in "
    "arith.addi(x, y), and put a condition in when=lambda x: ...",
    r"name '\w+' is not defined": 'make a dialect with Dialect("..."), and variables with variables("...")',
    "'Rule' object is not callable": "a rule has a right side or decorates a function, but not both",
    "'Call' object is not callable": "this op already has its operands",
}


def format_exception(error: BaseException) -> str:
    """Format an exception from user code, with a hint if it matches a common mistake."""
    hints = [text for pattern, text in _HINTS.items() if re.match(pattern, str(error))]
    return "; ".join([f"{type(error).__name__}: {error}", *hints[:1]])
