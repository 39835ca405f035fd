"""The numbers, types and ops that a rule's code mentions. A rule is most likely to be wrong near those."""

import dis
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import CodeType, FunctionType
from typing import Any

from eggfold import engine
from eggfold.engine.ir.floats import FLOAT_FORMATS
from eggfold.engine.ir.types import Type, integer, scalar
from eggfold.engine.language.rules import Rule
from eggfold.engine.language.terms import Call, Dialect, Ops
from eggfold.engine.language.values import Analysis

MAX_OBJECTS = 2000
"""The number of functions, containers and constants that are inspected for one rule."""

MAX_NUMBERS, MAX_WIDTHS, MAX_SIZES = 32, 8, 4
"""The number of hints of each kind that are used. Those nearest to the rule's own function come first."""

MAX_WIDTH, MAX_SIZE = 1024, 1024
SMALL_NUMBER = 4
"""Numbers up to this magnitude are always tried, and need no hint."""

RARE_WIDTHS, LONG_SIZE = (7, 16, 33, 128), 17
"""Tried for every rule, besides the widths and sizes of `COMMON_TYPES` and of the examples."""

_ENGINE_DIRECTORY = os.path.dirname(engine.__file__)
_WORD = re.compile(r"[\w.]+")


@dataclass
class Hints:
    numbers: list[int | float] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """From strings and attribute names. They may be the names of types and ops."""
    dialects: list[Dialect] = field(default_factory=list)
    functions: list[FunctionType] = field(default_factory=list)
    """The rule's function and guard, and those outside the engine that they may call."""
    analyses: list[FunctionType] = field(default_factory=list)

    @cached_property
    def values(self) -> list[int | float]:
        """Test values for constants and inputs. An integer may also be a bound or a number of bits."""
        values: list[int | float] = []
        for number in self._unusual_numbers:
            values += [number, -number]
            if isinstance(number, int):
                values += [number - 1, number + 1]
                values += [(1 << number) - 1, 1 << number] if 0 < number <= MAX_WIDTH else []
        return list(dict.fromkeys(values))

    @cached_property
    def _unusual_numbers(self) -> list[int | float]:
        numbers = (int(n) if isinstance(n, float) and n.is_integer() else n for n in self.numbers)
        unusual = (n for n in numbers if isinstance(n, float) or abs(n) > SMALL_NUMBER)
        return list(dict.fromkeys(unusual))[:MAX_NUMBERS]

    def _list_counts(self, limit: int) -> list[int]:
        return [n for n in self._unusual_numbers if isinstance(n, int) and 0 < n <= limit]

    @cached_property
    def types(self) -> list[Type]:
        """Scalar types to try. A number may be a width, or a mask whose bit length is a width."""
        lengths = [n.bit_length() for n in self._unusual_numbers if isinstance(n, int) and abs(n) > MAX_WIDTH]
        named = [int(word[1:]) for word in self.words if re.fullmatch(r"i\d{1,3}", word)]
        widths = [
            *named,
            *(n + extra_bits for n in (*self._list_counts(MAX_WIDTH), *lengths) for extra_bits in (0, 1)),
        ]
        widths = [*dict.fromkeys(width for width in widths if width <= MAX_WIDTH + 1)][:MAX_WIDTHS]
        floats = [scalar(word) for word in self.words if word in FLOAT_FORMATS]
        return list(dict.fromkeys([*map(integer, (*RARE_WIDTHS, *widths)), *floats]))

    @cached_property
    def sizes(self) -> list[int]:
        """Sizes of a dimension to try."""
        mentioned = (size for n in self._list_counts(MAX_SIZE)[:MAX_SIZES] for size in (n, 2 * n + 1))
        return list(dict.fromkeys([LONG_SIZE, *mentioned]))

    @cached_property
    def op_names(self) -> list[str]:
        """Candidate op names, most of which do not exist."""
        words = dict.fromkeys(self.words)
        qualified = (dialect[word.removesuffix("_")].names[0] for dialect in self.dialects for word in words)
        return list(dict.fromkeys([*(word for word in words if "." in word), *qualified]))

    def list_local_functions(self) -> list[FunctionType]:
        """Return the functions that are defined in the file of the first function or of an analysis."""
        files = {function.__code__.co_filename for function in (*self.functions[:1], *self.analyses)}
        return [function for function in self.functions if function.__code__.co_filename in files]

    @property
    def reads_users(self) -> bool:
        return "users" in self.words


def collect_hints(rule: Rule) -> Hints:
    """Collect hints from the rule's terms and code, and from the objects they refer to, breadth first."""
    hints = Hints()
    pending: list[Any] = [rule.function, rule.guard, rule.pattern, rule.replacement]
    seen: set[int] = set()
    for item in pending:
        if id(item) not in seen and len(seen) < MAX_OBJECTS:
            seen.add(id(item))
            pending += _inspect_object(item, hints)
    return hints


def _inspect_object(item: Any, hints: Hints) -> Iterator[Any]:
    """Add the hints in `item` to `hints`, and yield the objects that it refers to."""
    match item:
        case int() | float() if not isinstance(item, bool) and (isinstance(item, int) or math.isfinite(item)):
            hints.numbers.append(item)
        case Type():
            yield from (str(item.element), *item.shape)
        case str():
            hints.words += _WORD.findall(item)
        case Dialect():
            hints.dialects.append(item)
        case Ops():
            hints.words += item.names
        case Call():
            yield from (item.ops, item.operands, item.attrs, item.types, item.after)
        case Analysis() if isinstance(item.function, FunctionType):
            hints.analyses.append(item.function)
            yield item.function
        case FunctionType() if not item.__code__.co_filename.startswith(_ENGINE_DIRECTORY):
            hints.functions.append(item)
            yield from (item.__defaults__, item.__kwdefaults__)
            yield from (cell.cell_contents for cell in item.__closure__ or ())
            yield from _list_references(item)
        case partial():
            yield from (item.func, item.args, item.keywords)
        case Mapping():
            yield from (*item.keys(), *item.values())
        case set() | frozenset():
            yield from sorted(item, key=repr)
        case list() | tuple():
            yield from item
        case range():
            yield from (item.start, item.stop)
        case _ if callable(item):
            yield getattr(item, "__wrapped__", None)


def list_code(code: CodeType) -> list[CodeType]:
    """Return `code` and the code objects of the lambdas, generators and functions nested in it."""
    return [
        code,
        *(nested for inner in code.co_consts if isinstance(inner, CodeType) for nested in list_code(inner)),
    ]


def _list_references(function: FunctionType) -> Iterator[Any]:
    for code in list_code(function.__code__):
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_GLOBAL":
                yield function.__globals__.get(instruction.argval)
            elif instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_ATTR"):
                yield instruction.argval
