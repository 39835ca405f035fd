"""Elements of uninitialized tensors and buffers. Each holds some value of its type, and is never poison.

An op that only moves such an element preserves the object. An op that computes with it reads `bits`.
"""

from collections.abc import Callable, Iterable
from typing import Any

from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.floats import Complex, Float
from eggfold.engine.semantics.integers import Bits, Integer
from eggfold.engine.semantics.reals import Real
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.values import Shaped, Target, count_shape_elements

ElementReader = Callable[[Type, str], Any]
"""Takes an element's type and name, and returns the value that the element has in this run."""


class Unspecified:
    """A mixin for an element class, so that `bits` is generated only when an op computes with the element."""

    __slots__ = ()
    name: str
    element: Type
    read_element: ElementReader

    @property
    def bits(self) -> Bits:
        return self.read_element(self.element, self.name).bits

    @bits.setter
    def bits(self, value: Bits) -> None:
        """Ignore the placeholder that the constructor of the element class assigns."""

    def propagate_poison(self, poison: Bits) -> Any:
        if isinstance(poison, int) and not poison:
            return self
        return self.read_element(self.element, self.name).propagate_poison(poison)

    def __repr__(self) -> str:
        return "unspecified"


class _UnspecifiedInteger(Unspecified, Integer):
    pass


class _UnspecifiedFloat(Unspecified, Float):
    pass


class _UnspecifiedReal(Unspecified, Real):
    pass


def make_unspecified(type: Type, name: str, target: Target, read_element: ElementReader) -> Any:
    """Return an uninitialized value of the element type `type`, whose elements' names start with `name`."""
    if type.kind == "memref":
        raise Unsupported(f"an uninitialized element of type {type}")
    if type.is_shaped:
        shape = target.get_static_shape(type)
        names = (f"{name}[{index}]" for index in range(count_shape_elements(shape)))
        return Shaped(
            shape,
            (make_unspecified(type.element, element_name, target, read_element) for element_name in names),
        )
    if type.inner and type.inner.kind == "float":
        return Complex(
            *(make_unspecified(type.inner, name + part, target, read_element) for part in (".re", ".im"))
        )
    element: Unspecified
    match zero := target.make_element(type, 0):
        case Real():
            element = _UnspecifiedReal(zero.format, 0, is_exact=zero.is_exact)
        case Float():
            element = _UnspecifiedFloat(zero.format, 0)
        case _:
            element = _UnspecifiedInteger(zero.width, 0)
    element.name, element.element, element.read_element = name, type, read_element
    return Shaped.row([element]) if type.kind == "other" else element


def has_repeated_unspecified_element(values: Iterable[Any]) -> bool:
    """Return whether an unspecified element occurs twice. MLIR does not guarantee that copies are equal."""
    pending, names = list(values), []
    for value in pending:
        match value:
            case Unspecified():
                names.append(value.name)
            case Shaped():
                pending += value.lanes
            case Complex():
                pending += (value.re, value.im)
            case tuple():
                pending += value
    return len(set(names)) < len(names)
