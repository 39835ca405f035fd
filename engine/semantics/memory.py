"""Buffers, and memref values, which are strided views of buffers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.races import ALL_MEMORY, RaceDetector
from eggfold.engine.semantics.termination import UndefinedBehavior, Unsupported
from eggfold.engine.semantics.values import (
    Point,
    Shaped,
    Target,
    concatenate_bits,
    is_in_bounds,
    to_bit_pattern,
)

BUFFER_SHARING_CHOICE = "whether a buffer is copied or shared"
"""The `choice` description for an op that may either copy a buffer or share it."""


@dataclass(eq=False)
class Buffer:
    """Sparse storage: only written elements are stored, so a buffer of any size is cheap."""

    element: Type
    size: int | None
    """The element count. None for the caller's memory, which is as large as any view of it requires."""
    initial: Callable[[int], Any]
    name: str | None = None
    """Set once external code can reach the buffer. Corresponding buffers of two runs have the same name."""
    written: dict[int, Any] = field(default_factory=dict)
    is_freed: bool = False
    can_free: bool = True
    is_read_only: bool = False
    origin: str = ""
    """Identifies an allocation by its order in the run, whether or not external code can reach it."""
    alignment: int = 1
    """The number of bytes that the allocation guarantees as a divisor of its address."""
    races: RaceDetector | None = None
    clone_count: int = 0
    """The number of clones that share this buffer. Each may be freed before the buffer itself is."""

    def _check_access(self, index: int, is_write: bool) -> None:
        if self.races and self.races.loops:
            self.races.record_access((self, index), is_write)
            self.races.record_access(self, False)
            self.races.record_access(ALL_MEMORY, False)
        if self.is_freed:
            raise UndefinedBehavior("an access to a buffer that was freed")
        if self.size is not None and not 0 <= index < self.size:
            raise UndefinedBehavior("an access outside the buffer")

    def load_element(self, index: int) -> Any:
        self._check_access(index, is_write=False)
        return self.peek_element(index)

    def peek_element(self, index: int) -> Any:
        return self.written[index] if index in self.written else self.initial(index)

    def store_element(self, index: int, value: Any) -> None:
        self._check_access(index, is_write=True)
        if self.is_read_only:
            raise UndefinedBehavior("a write to a buffer that is read-only")
        self.written[index] = value

    def free_storage(self) -> None:
        if self.clone_count:
            self.clone_count -= 1
            return
        if self.is_freed or not self.can_free:
            raise UndefinedBehavior("the buffer is not on the heap, or was freed before")
        if self.races:
            self.races.record_access(self, True)
        self.is_freed = True


@dataclass(frozen=True, eq=False)
class MemrefValue:
    """A strided view of `buffer`. Every access is checked against `shape`, and then against the buffer."""

    buffer: Buffer
    element: Type
    offset: int
    shape: Point
    strides: Point
    target: Target
    byte_shift: int = 0
    """The byte offset of the view's base, in a byte buffer that the view reinterprets as another type."""
    is_poison: bool = False

    def get_flat_index(self, point: Sequence[int]) -> int:
        if self.is_poison:
            raise UndefinedBehavior("an access through a memref that is poison")
        if not is_in_bounds(point, self.shape):
            raise UndefinedBehavior(f"position {list(point)} is outside the shape {list(self.shape)}")
        return self.offset + sum(i * stride for i, stride in zip(point, self.strides, strict=True))

    def _get_byte_range(self, point: Sequence[int]) -> range:
        byte_count, extra_bits = divmod(self.target.get_element_width(self.element), 8)
        if extra_bits or self.element.is_shaped or self.buffer.element.width != 8:
            raise Unsupported(f"a buffer of {self.buffer.element} seen as {self.element}")
        start = self.byte_shift + self.get_flat_index(point) * byte_count
        return range(start, start + byte_count)

    def __getitem__(self, point: Sequence[int]) -> Any:
        if self.element == self.buffer.element:
            return self.buffer.load_element(self.byte_shift + self.get_flat_index(point))
        packed = concatenate_bits(
            [self.buffer.load_element(buffer_index) for buffer_index in self._get_byte_range(point)]
        )
        return self.target.make_element(self.element, packed.bits, packed.poison)

    def write_elements(self, updates: Iterable[tuple[Sequence[int], Any]]) -> None:
        for point, value in updates:
            if self.element == self.buffer.element:
                self.buffer.store_element(self.byte_shift + self.get_flat_index(point), value)
                continue
            for byte_index, buffer_index in enumerate(self._get_byte_range(point)):
                self.buffer.store_element(buffer_index, to_bit_pattern(value).lshr(8 * byte_index).zext(8))

    @property
    def contents(self) -> Shaped:
        return Shaped.build(self.shape, self.__getitem__)

    def __repr__(self) -> str:
        return f"a view of shape {list(self.shape)}, strides {list(self.strides)} and offset {self.offset}"


def compute_row_major_strides(
    shape: Sequence[int], static_strides: Sequence[int | None] = (), padding: int = 0
) -> Point:
    """Return row-major strides for `shape`, keeping those that `static_strides` specifies.

    Each other stride is the smallest that avoids overlap, plus `padding`.
    """
    strides: list[int] = []
    extent = 1
    for size, static_stride in zip(
        reversed(shape), reversed(static_strides or [None] * len(shape)), strict=True
    ):
        strides.append(extent + padding if static_stride is None else static_stride)
        extent = max(extent, abs(strides[-1]) * size) if size and extent else 0
    return tuple(reversed(strides))


def make_memref_value(
    buffer: Buffer, type: Type, shape: Point, target: Target, padding: int = 0
) -> MemrefValue:
    """Return a memref of `type` on `buffer`. `padding` is added to each dynamic stride and offset."""
    if isinstance(type.layout, str):
        raise Unsupported(f"the layout of {type}")
    if type.layout is None:
        return MemrefValue(buffer, type.element, 0, shape, compute_row_major_strides(shape), target)
    offset = padding if type.layout.offset is None else type.layout.offset
    return MemrefValue(
        buffer,
        type.element,
        offset,
        shape,
        compute_row_major_strides(shape, type.layout.strides, padding),
        target,
    )
