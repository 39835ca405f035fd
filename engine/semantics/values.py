"""Run-time values, and their conversion from types and constants.

A value of an opaque type (neither a number nor a container, such as a shape) is a one-dimensional `Shaped`
of index-width words.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.floats import FLOAT_FORMATS
from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.floats import Complex, Float
from eggfold.engine.semantics.integers import Bits, Integer
from eggfold.engine.semantics.reals import Real, to_finite_fraction
from eggfold.engine.semantics.termination import LimitReached, UndefinedBehavior, Unsupported

ElementValue = Integer | Float | Complex
type Point = tuple[int, ...]

MAX_VALUE_ELEMENTS = 1 << 18
"""The maximum element count of a value or buffer. It is limited because each element is a Python object."""


def count_shape_elements(shape: Sequence[int]) -> int:
    """Return the element count of `shape`. Raise `LimitReached` if it exceeds `MAX_VALUE_ELEMENTS`."""
    if (element_count := math.prod(shape)) > MAX_VALUE_ELEMENTS:
        raise LimitReached(f"a value of more than {MAX_VALUE_ELEMENTS} elements")
    return element_count


def iterate_indices(shape: Sequence[int]) -> Iterator[Point]:
    """Iterate over every index tuple of `shape`, in row-major order."""
    return itertools.product(*map(range, shape)) if count_shape_elements(shape) else iter(())


def is_in_bounds(point: Sequence[int], shape: Sequence[int]) -> bool:
    return all(0 <= i < size for i, size in zip(point, shape, strict=True))


class Shaped:
    """An immutable vector or tensor: a concrete `shape`, and the elements (`lanes`) in row-major order."""

    __slots__ = ("lanes", "shape")

    def __init__(self, shape: Iterable[int], lanes: Iterable[Any]) -> None:
        self.shape, self.lanes = tuple(shape), list(lanes)

    @staticmethod
    def build(shape: Sequence[int], element_at: Callable[[Point], Any]) -> Shaped:
        return Shaped(shape, map(element_at, iterate_indices(shape)))

    @staticmethod
    def filled(shape: Sequence[int], element: Any) -> Shaped:
        return Shaped(shape, [element] * count_shape_elements(shape))

    @staticmethod
    def row(lanes: Sequence[Any]) -> Shaped:
        return Shaped([len(lanes)], lanes)

    def get_flat_index(self, point: Sequence[int]) -> int:
        flat_index = 0
        for i, size in zip(point, self.shape, strict=True):
            if not 0 <= i < size:
                raise UndefinedBehavior(f"position {list(point)} is outside the shape {list(self.shape)}")
            flat_index = flat_index * size + i
        return flat_index

    def __getitem__(self, point: Sequence[int]) -> Any:
        return self.lanes[self.get_flat_index(point)]

    def items(self) -> Iterator[tuple[Point, Any]]:
        return zip(iterate_indices(self.shape), self.lanes, strict=True)

    def updated(self, updates: Iterable[tuple[Sequence[int], Any]]) -> Shaped:
        result = Shaped(self.shape, self.lanes)
        for point, element in updates:
            result.lanes[self.get_flat_index(point)] = element
        return result

    def reshaped(self, shape: Sequence[int]) -> Shaped:
        if math.prod(shape) != len(self.lanes):
            raise UndefinedBehavior(f"the shape {list(self.shape)} cannot become {list(shape)}")
        return Shaped(shape, self.lanes)

    def transposed(self, permutation: Sequence[int]) -> Shaped:
        """Return the transpose whose dimension i is dimension `permutation[i]` of this value."""
        inverse = sorted(range(len(permutation)), key=permutation.__getitem__)
        return Shaped.build(
            [self.shape[d] for d in permutation], lambda point: self[[point[d] for d in inverse]]
        )

    def where(self, condition: Integer, other: Shaped) -> Shaped:
        if self.shape != other.shape:
            raise Unsupported("a choice between values of different shapes")
        return Shaped(
            self.shape, (a.where(condition, b) for a, b in zip(self.lanes, other.lanes, strict=True))
        )

    def propagate_poison(self, poison: Bits) -> Shaped:
        return Shaped(self.shape, (element.propagate_poison(poison) for element in self.lanes))

    def __repr__(self) -> str:
        items = list(map(repr, self.lanes))
        for size in reversed(self.shape if items else ()):
            items = [f"[{', '.join(items[i : i + size])}]" for i in range(0, len(items), size)]
        return items[0] if items else f"[] of shape {list(self.shape)}"


def select(condition: Integer, a: Any, b: Any) -> Any:
    """Return `a` if `condition` holds, else `b`. One of `a` and `b` may be a Python number."""
    if isinstance(a, int | float):
        a = b.coerce_number(a)
    return a.where(condition, a.coerce_number(b) if isinstance(b, int | float) else b)


@dataclass(frozen=True)
class Target:
    """The parameters that MLIR leaves to the target machine."""

    index_width: int = 64
    vscale: int = 2
    reals: Literal["flagged", "all"] | None = None
    """Model floats as real numbers, with no rounding in the ops flagged `reassoc`, or in all ops."""
    remainder_traps: bool = False
    """Whether the signed remainder of the minimum by -1 is undefined, as after lowering to LLVM, or is 0."""

    def get_element_width(self, type: Type) -> int:
        """Return the bit width of one element of `type`."""
        element = type.element
        if element.inner:
            return 2 * element.inner.width
        return self.index_width if element.kind in ("index", "other") else element.width

    def get_static_shape(self, type: Type) -> Point:
        if not type.is_ranked or None in type.shape:
            raise Unsupported(f"a value of {type} whose shape is unknown")
        flags = type.scalable or (False,) * type.rank
        return tuple(n * self.vscale if flag else n for n, flag in zip(type.sizes, flags, strict=True))

    def make_element(self, element_type: Type, bits: Bits, poison: Bits = 0) -> Any:
        """Return the element of type `element_type` with the bit pattern `bits`."""
        kind = element_type.kind
        if kind == "float":
            format = FLOAT_FORMATS[element_type.name]
            if not self.reals:
                return Float(format, bits, poison)
            if not isinstance(bits, int):
                raise Unsupported("a real number made from unknown bits")
            return Real(format, to_finite_fraction(format.decode_bits(bits)), poison, self.reals == "all")
        if kind == "complex" and element_type.inner and element_type.inner.kind == "float":
            packed, part_width = Integer(2 * element_type.inner.width, bits), element_type.inner.width
            parts = packed.zext(part_width), packed.lshr(part_width).zext(part_width)
            return Complex(*(self.make_element(element_type.inner, part.bits, poison) for part in parts))
        width = element_type.width if kind == "integer" else self.index_width
        if element_type.inner:
            raise Unsupported(f"an element of type {element_type}")
        return Integer(width, bits & (1 << width) - 1 if isinstance(bits, int) else bits, poison)

    def has_type(self, value: Any, type: Type) -> bool:
        """Return False if `value` is a numeric vector or tensor whose shape or elements are not `type`'s."""
        if (
            not isinstance(value, Shaped)
            or not type.is_shaped
            or type.element.kind not in ("integer", "index", "float")
        ):
            return True
        expected = getattr(self.make_element(type.element, 0), "format", None) or self.get_element_width(type)
        actual = {
            getattr(element, "format", None) or getattr(element, "width", None) for element in value.lanes
        }
        has_shape = (
            value.shape == self.get_static_shape(type)
            if type.kind == "vector"
            else is_compatible_shape(value.shape, type)
        )
        return has_shape and actual <= {expected}

    def make_poison(self, type: Type) -> Any:
        if type.kind == "memref":
            raise Unsupported(f"poison of type {type}")
        if type.kind == "other":
            return Shaped.row([self.make_element(type, 0, 1)])
        return (
            Shaped.filled(self.get_static_shape(type), self.make_poison(type.element))
            if type.is_shaped
            else self.make_element(type, 0, 1)
        )

    def evaluate_constant(self, constant: Constant) -> Any:
        type = constant.type
        if constant.is_poison:
            return self.make_poison(type)
        elements = [self.make_element(type.element, bits) for bits in constant.bits]
        if type.kind == "other" or (type.shape == (None,) and len(elements) != 1):
            return Shaped.row(elements)
        if not type.is_shaped:
            return elements[0]
        shape = self.get_static_shape(type)
        if len(elements) not in (1, count_shape_elements(shape)):
            raise Unsupported(f"a constant of {type} that is not a splat")
        return Shaped.filled(shape, elements[0]) if len(elements) == 1 else Shaped(shape, elements)


def to_bit_pattern(element: ElementValue) -> Integer:
    """Return the bit pattern of `element` as an integer."""
    return (
        concatenate_bits([element.re.pattern, element.im.pattern])
        if isinstance(element, Complex)
        else (element.pattern if isinstance(element, Float) else element)
    )


def concatenate_bits(parts: Sequence[Integer]) -> Integer:
    """Concatenate `parts` into one integer, with the first part in the least significant bits."""
    width = sum(part.width for part in parts)
    result = Integer(width, 0)
    for index, part in enumerate(parts):
        result |= part.zext(width) << index * part.width
    return result


def get_float_components(element: Any) -> tuple[Float, ...]:
    return (
        (element,)
        if isinstance(element, Float)
        else (element.re, element.im)
        if isinstance(element, Complex)
        else ()
    )


def is_compatible_shape(shape: Sequence[int], type: Type) -> bool:
    """Return whether a tensor or memref of `type` can have `shape`."""
    sizes = zip(shape, type.shape, strict=False)
    return not type.is_ranked or (len(shape) == type.rank and all(m in (n, None) for n, m in sizes))
