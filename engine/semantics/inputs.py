"""Values for a function's arguments, and for everything else that comes from external code.

Each value is determined by a name, so two programs that request the same name get the same value.
"""

import math
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from eggfold.engine.ir.floats import FLOAT_FORMATS, FloatFormat
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.types import INDEX, Type
from eggfold.engine.semantics.floats import Complex
from eggfold.engine.semantics.memory import Buffer, make_memref_value
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.values import Point, Shaped, Target, count_shape_elements

DEFAULT_STEP_LIMIT = 100_000
MAX_DYNAMIC_SIZE = 32
"""Larger dynamic sizes slow a test down without finding more counterexamples."""

PAGE_BYTES = 4096
HINT_PROBABILITY = 0.3
"""The probability that an element is drawn from `Inputs.hints`, for odd seeds."""


@dataclass(frozen=True)
class Inputs:
    """Seeded random inputs. `seed` also selects the ranks, sizes and strides that types leave dynamic."""

    seed: int = 0
    target: Target = field(default_factory=Target)
    largest_size: int = 4
    with_poison: bool = True
    aliased: bool = False
    """Whether memrefs with the same element type view one buffer. Otherwise each has a separate buffer."""
    variable_length_types: Collection[Type] = ()
    """Opaque types whose values have a variable number of words, such as a shape. Others have one word."""
    boolean_types: Collection[Type] = ()
    """Opaque types whose single word is 0 or 1."""
    non_poison_arguments: Collection[str] = ()
    """The arguments, such as `%arg0`, that are never poison."""
    sizes_agree: bool = False
    """Whether all dynamic sizes are equal, for every seed."""
    step_limit: int = DEFAULT_STEP_LIMIT
    """The step limit. A longer run raises `LimitReached`."""
    integral_floats: bool = False
    """Whether floats are small integers, whose sums and products need no rounding."""
    shares_buffers: bool = False
    """Whether an op that may return either a buffer or a copy of it returns the buffer."""
    checks_types: bool = False
    """Whether a result that does not have its declared type raises `ResultTypeMismatch`."""
    hints: Sequence[int | float] = ()
    """Numbers from which elements are drawn, in addition to the usual edge values."""
    is_public_view: bool = False
    """Whether private globals start with their initial values, and outcomes hold only what a caller sees."""
    earlier_call: str | None = None
    """A function that the caller runs first, in the same program."""
    later_call: str | None = None
    """A function that the caller runs afterwards."""

    def may_be_poison(self, name: str) -> bool:
        return self.with_poison and re.split(r"[\[.@]", name, maxsplit=1)[0] not in self.non_poison_arguments

    def _make_rng(self, name: str) -> random.Random:
        return random.Random(f"{self.seed}/{name}")

    @property
    def _is_conservative(self) -> bool:
        """Whether sizes and indices are conservative (even seeds): most programs are undefined otherwise."""
        return self.seed % 2 == 0

    def make_value(self, type: Type, name: str) -> Any:
        if type.kind == "memref":
            buffer_name = f"memory of {type.element}" if self.aliased else name
            padding = self._make_rng(f"{name} gap").randrange(3)
            return make_memref_value(
                self.make_buffer(type.element, buffer_name),
                type,
                self.choose_shape(type, name),
                self.target,
                padding,
            )
        if type.is_shaped:
            shape = self.choose_shape(type, name)
            return Shaped(
                shape,
                (self.make_value(type.element, f"{name}[{i}]") for i in range(count_shape_elements(shape))),
            )
        if type in self.boolean_types:
            return Shaped.row([self.make_word(name) & 1])
        if type.kind == "other":
            length = self._make_rng(name).randrange(4) if type in self.variable_length_types else 1
            return Shaped.row([self.make_word(f"{name}[{i}]") for i in range(length)])
        if not type.inner:
            return self.make_element(type, name)
        if type.inner.kind != "float":
            raise Unsupported(f"a value of type {type}")
        return Complex(
            self.make_element(type.inner, f"{name}.re"), self.make_element(type.inner, f"{name}.im")
        )

    def make_buffer(self, element_type: Type, name: str, epoch: int = 0) -> Buffer:
        """Return the external buffer `name`, with its contents after `epoch` writes by unknown ops."""
        return Buffer(
            element_type, None, lambda index: self.make_value(element_type, f"{name}@{epoch}[{index}]"), name
        )

    def choose_shape(self, type: Type, name: str) -> Point:
        if type.kind == "vector":
            return self.target.get_static_shape(type)
        rng = self._make_rng(f"{name} shape")
        common_size = max(1, self.largest_size - self._make_rng("size").choice([0, 0, 1, 2]))
        sizes = type.shape if type.is_ranked else (None,) * rng.randrange(4)
        min_size = int(rng.random() > 0.1)
        use_common_size = self._is_conservative or self.sizes_agree
        return tuple(
            size
            if size is not None
            else common_size
            if use_common_size
            else rng.randint(min_size, self.largest_size)
            for size in sizes
        )

    def make_word(self, name: str) -> Any:
        """Return one word of an opaque value."""
        return self.target.make_element(INDEX, self._make_rng(name).randint(0, self.largest_size))

    def get_address(self, name: str) -> Any:
        """Return the address of the buffer `name`, in units of its guaranteed alignment."""
        rng = self._make_rng(f"{name} address")
        return self.target.make_element(INDEX, PAGE_BYTES * rng.randint(1, 9) + rng.choice([0, 0, 0, 1, 2]))

    def make_element(self, element_type: Type, name: str) -> Any:
        rng = self._make_rng(name)
        poison = int(self.seed % 8 == 7 and self.may_be_poison(name) and rng.random() < 0.2)
        if (
            self.hints
            and self.seed % 2
            and rng.random() < HINT_PROBABILITY
            and not self._has_restricted_floats(element_type)
        ):
            number = rng.choice(self.hints)
            if element_type.kind == "float":
                return self.target.make_element(
                    element_type, _round_to_nearest(FLOAT_FORMATS[element_type.name], number), poison
                )
            return self.target.make_element(element_type, int(number), poison)
        if element_type.kind == "float":
            return self.target.make_element(
                element_type, self._sample_float(rng, FLOAT_FORMATS[element_type.name]), poison
            )
        if self.seed % 4 == 0 or (
            element_type.kind == "index" and (self._is_conservative or rng.random() < 0.5)
        ):
            max_size = self.largest_size
            low, high = self._make_rng("range").choice([(0, 1), (0, 2), (1, 2), (0, max_size), (1, max_size)])
            return self.target.make_element(element_type, rng.randint(low, high), poison)
        return self.target.make_element(
            element_type, _sample_integer(rng, self.target.get_element_width(element_type)), poison
        )

    def _has_restricted_floats(self, element_type: Type) -> bool:
        return element_type.kind == "float" and (self.integral_floats or bool(self.target.reals))

    def _sample_float(self, rng: random.Random, format: FloatFormat) -> int:
        if self.integral_floats:
            return _round_to_nearest(format, Fraction(rng.randint(-2, 3)))
        draw = rng.random()
        if draw < 0.3 or self.target.reals or self.seed % 4 == 0:
            return _round_to_nearest(format, Fraction(rng.randint(-12, 12), rng.choice([1, 1, 2, 3, 10])))
        if draw < 0.75:
            specials = [_round_to_nearest(format, n) for n in (0.0, 0.0, 0.5, 1.0, 2.0, math.inf, math.nan)]
            edges = [1, format.max_finite_bits, _round_to_nearest(format, Fraction(2) ** format.min_exponent)]
            return rng.choice([*specials, *edges]) | rng.choice([0, format.sign_mask])
        bits = rng.getrandbits(format.width)
        return (
            _round_to_nearest(format, format.decode_bits(bits)) if format.has_explicit_leading_bit else bits
        )


def sample_inputs(function: Op, sample_count: int, template: Inputs | None = None) -> Iterator[Inputs]:
    """Yield `sample_count` variations of `template`, as inputs for `function`.

    Some take their dynamic sizes from the static sizes in the types of `function`.
    """
    template = template or Inputs()
    types = {type for op in function.walk() for type in (*op.head.operand_types, *op.head.result_types)}
    static_sizes = sorted(
        {size for type in types for size in type.shape if size and size <= MAX_DYNAMIC_SIZE}
    )
    sizes = [template.largest_size, *static_sizes, 2 * max(static_sizes, default=template.largest_size)]
    for seed in range(template.seed, template.seed + sample_count):
        rng = random.Random(seed)
        target = replace(template.target, vscale=rng.choice([1, 2, 4]))
        yield replace(
            template, seed=seed, target=target, largest_size=rng.choice(sizes), aliased=rng.random() < 0.25
        )


def _round_to_nearest(format: FloatFormat, number: float | Fraction) -> int:
    bits = format.round_to_bits(number)
    return format.max_finite_bits if bits is None else bits


def _sample_integer(rng: random.Random, width: int) -> int:
    draw, sign = rng.random(), 1 << max(width - 1, 0)
    if draw < 0.35:
        return rng.randint(-4, 8)
    if draw < 0.6:
        return rng.choice([0, 1, -1, sign, sign - 1, sign + 1, width, width - 1])
    if draw < 0.75:
        return rng.choice([1, -1]) * (1 << rng.randrange(width or 1)) + rng.randint(-1, 1)
    return rng.getrandbits(width)
