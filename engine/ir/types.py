"""MLIR types. Two types are equal exactly when their assembly text is equal."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

TypeKind = Literal["integer", "index", "float", "complex", "vector", "tensor", "memref", "other"]
Extent = int | None
"""A size, stride or offset; None stands for `?`."""

INDEX_WIDTH = 64


def _print_extent(extent: Extent) -> str:
    return "?" if extent is None else str(extent)


@dataclass(frozen=True)
class Strided:
    """The layout `strided<[strides], offset: offset>`."""

    strides: tuple[Extent, ...]
    offset: Extent = 0

    def __str__(self) -> str:
        offset = "" if self.offset == 0 else f", offset: {_print_extent(self.offset)}"
        return f"strided<[{', '.join(map(_print_extent, self.strides))}]{offset}>"


@dataclass(frozen=True, eq=False, repr=False)
class Type:
    """Build one with `scalar`, `integer`, `vector`, `tensor`, `memref` or `make_complex`."""

    kind: TypeKind
    name: str = ""  # the assembly text of a type that has no element type
    width: int = 0  # of an integer, index or float
    inner: Type | None = None
    shape: tuple[Extent, ...] = ()
    is_ranked: bool = True
    scalable: tuple[bool, ...] = ()  # one flag for each dimension of a vector
    layout: Strided | str | None = None  # None is the identity; a str is any non-strided layout
    annotation: str | None = None  # a tensor's encoding, or a memref's memory space
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", self.name or self._print_type())

    def _print_type(self) -> str:
        scalable = self.scalable or (False,) * len(self.shape)
        sizes = [
            f"[{n}]x" if s else f"{_print_extent(n)}x" for n, s in zip(self.shape, scalable, strict=True)
        ]
        suffix = "".join(f", {part}" for part in (self.layout, self.annotation) if part is not None)
        return f"{self.kind}<{''.join(sizes) if self.is_ranked else '*x'}{self.inner}{suffix}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    @property
    def is_shaped(self) -> bool:
        return self.kind in ("vector", "tensor", "memref")

    @property
    def element(self) -> Type:
        """The element type of a shaped type; for any other type, the type itself."""
        return self.inner if self.inner and self.kind != "complex" else self

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_scalable(self) -> bool:
        return any(self.scalable)

    @property
    def is_static(self) -> bool:
        """Whether the number of elements is known."""
        return self.is_ranked and None not in self.shape and not self.is_scalable

    @property
    def sizes(self) -> tuple[int, ...]:
        """The shape of a vector, or of another type with no `?` in it."""
        if not self.is_ranked or None in self.shape:
            raise ValueError(f"{self} has no static shape")
        return tuple(size for size in self.shape if size is not None)

    @property
    def count(self) -> int | None:
        """The number of elements: 1 for a scalar, None if it is not static."""
        return math.prod(self.sizes) if self.is_static else None

    @property
    def strided(self) -> Strided | None:
        """The strides and offset of a memref, also for the identity layout."""
        if self.kind != "memref" or not self.is_ranked or isinstance(self.layout, str):
            return None
        if self.layout:
            return self.layout
        strides: list[Extent] = []
        stride: Extent = 1
        for size in reversed(self.shape):
            strides.append(stride)
            stride = None if size is None or stride is None else stride * size
        return Strided(tuple(reversed(strides)))

    def with_element(self, element: Type) -> Type:
        return replace(self, inner=element) if self.is_shaped else element

    def with_shape(self, shape: Iterable[Extent], scalable: Iterable[bool] = ()) -> Type:
        if self.kind == "vector":
            return vector(shape, self.element, scalable)
        return replace(self, shape=tuple(shape), is_ranked=True)

    def with_layout(self, layout: Strided | None) -> Type:
        return replace(self, layout=layout)


def scalar(name: str) -> Type:
    """Return the unparameterized type called `name`: `i8`, `index`, `bf16`, `!shape.size`."""
    if name == "index":
        return Type("index", name, INDEX_WIDTH)
    if match := re.fullmatch(r"[su]?i(\d+)", name):
        return Type("integer", name, int(match[1]))
    if match := re.fullmatch(r"[bt]?f(\d+)(E\w+)?", name):
        return Type("float", name, 19 if name == "tf32" else int(match[1]))
    return Type("other", name)


def integer(width: int) -> Type:
    return Type("integer", f"i{width}", width)


def make_complex(element: Type) -> Type:
    return Type("complex", inner=element)


def vector(shape: Iterable[Extent], element: Type, scalable: Iterable[bool] = ()) -> Type:
    sizes = tuple(shape)
    return Type("vector", inner=element, shape=sizes, scalable=tuple(scalable) or (False,) * len(sizes))


def tensor(shape: Iterable[Extent] | None, element: Type, encoding: str | None = None) -> Type:
    """Return a tensor type, which is unranked if `shape` is None."""
    sizes = () if shape is None else tuple(shape)
    return Type("tensor", inner=element, shape=sizes, is_ranked=shape is not None, annotation=encoding)


def memref(
    shape: Iterable[Extent] | None,
    element: Type,
    layout: Strided | str | None = None,
    space: str | None = None,
) -> Type:
    """Return a memref type, which is unranked if `shape` is None."""
    sizes = () if shape is None else tuple(shape)
    is_ranked = shape is not None
    return Type("memref", inner=element, shape=sizes, is_ranked=is_ranked, layout=layout, annotation=space)


INDEX = scalar("index")
I1, I8, I16, I32, I64 = map(integer, (1, 8, 16, 32, 64))
F16, F32, F64 = map(scalar, ("f16", "f32", "f64"))
