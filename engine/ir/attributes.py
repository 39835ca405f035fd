"""Attributes as native Python values, and their assembly format in MLIR.

| MLIR | Python |
|---|---|
| `3 : i64`, `true`, `"text"`, `unit` | `3`, `True`, `"text"`, `UNIT` |
| `3 : i32`, `3 : index` | `Int(3, I32)`, `Int(3, INDEX)`, which are ints |
| `array<i64: 1, 2>` | `(1, 2)` |
| `array<i32: 1, 2>`, `array<i1: true>` | `DenseArray((1, 2), I32)`, which is a tuple |
| `[a, b]` | `Array((a, b))`, which is a tuple; a rule may write a list |
| `1.0 : f32`, `dense<...>`, integers past 64 bits | `Constant` |
| a type, `affine_map<...>`, `affine_set<...>` | `Type`, `AffineMap`, `IntegerSet` |
| `@symbol`, `#dialect.attribute<...>`, dictionaries | `Verbatim("...")`, which is a str |
| large dense data, resources, `distinct[...]` | `Blob` |
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from eggfold.engine.ir.affine import AffineMap, IntegerSet
from eggfold.engine.ir.constants import Constant, get_element_width, to_signed
from eggfold.engine.ir.types import Type

DYNAMIC = -(1 << 63)
"""The sentinel in a static array for an entry that an operand supplies."""

OPERAND_SEGMENT_SIZES = "operandSegmentSizes"


class Verbatim(str):
    """An attribute that is represented only by its assembly text."""

    __slots__ = ()


UNIT = Verbatim("unit")


class Int(int):
    type: Type

    def __new__(cls, value: int, type: Type) -> Int:
        self = super().__new__(cls, value)
        self.type = type
        return self

    def __getnewargs__(self) -> tuple[int, Type]:  # type: ignore[override]
        return int(self), self.type


class Array(tuple[Any, ...]):
    __slots__ = ()


class DenseArray(tuple[int, ...]):
    element: Type

    def __new__(cls, values: Iterable[int], element: Type) -> DenseArray:
        self = super().__new__(cls, values)
        self.element = element
        return self

    def __getnewargs__(self) -> tuple[tuple[int, ...], Type]:
        return tuple(self), self.element


@dataclass(frozen=True)
class Blob:
    """An attribute that is never printed. The frontend gives equal blobs the same `id`."""

    id: int
    handle: Any = field(compare=False)
    elided_text: str = field(default="", compare=False)
    """The text without large data, to search for symbol references. Set only when programs are compared."""


def find_blobs(values: Iterable[Any]) -> Iterator[Blob]:
    for value in values:
        if isinstance(value, Blob):
            yield value
        elif isinstance(value, Array | list):
            yield from find_blobs(value)


def print_attribute(value: Any) -> str:
    """Return `value` in MLIR's assembly format. Two attributes are equal exactly when these strings are."""
    match value:
        case bool():
            return "true" if value else "false"
        case Int():
            return f"{int(value)} : {value.type}"
        case int():
            return f"{value} : i64"
        case Verbatim() | Type() | AffineMap() | IntegerSet():
            return str(value)
        case str():
            return quote_string(value)
        case Array() | list():
            return f"[{', '.join(map(print_attribute, value))}]"
        case tuple():
            element = value.element.text if isinstance(value, DenseArray) else "i64"
            items = (print_attribute(bool(item)) if element == "i1" else f"{item:d}" for item in value)
            return f"array<{element}: {', '.join(items)}>" if value else f"array<{element}>"
        case Constant():
            return _print_constant(value)
        case Blob():
            return f"#eggfold.blob<{value.id}>"
    raise TypeError(f"{value!r} is not an attribute value")


def quote_string(text: str) -> str:
    data = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data) + '"'


def _print_element(bits: int, element: Type) -> str:
    if element.inner:
        high, low = divmod(bits, 1 << element.inner.width)
        return f"({_print_element(low, element.inner)}, {_print_element(high, element.inner)})"
    if element.kind == "float":
        return f"0x{bits:X}"
    if element.text == "i1":
        return print_attribute(bool(bits))
    return str(bits if element.name.startswith("u") else to_signed(bits, get_element_width(element)))


def _print_constant(constant: Constant) -> str:
    type = constant.type
    items = [_print_element(bits, type.element) for bits in constant.bits]
    if not type.is_shaped:
        return items[0] if type.text == "i1" else f"{items[0]} : {type}"
    if len(items) > 1:
        for size in reversed(type.sizes):
            items = [f"[{', '.join(items[i : i + size])}]" for i in range(0, len(items), size)]
    return f"dense<{items[0] if items else ''}> : {type}"
