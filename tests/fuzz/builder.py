"""A builder for the text of a random function, which tracks the values in scope."""

from contextlib import contextmanager
from dataclasses import dataclass

INTEGER_TYPES = ["i1", "i8", "i32", "i32", "i64", "index"]


@dataclass(frozen=True)
class GeneratedValue:
    name: str
    type: str
    shape: tuple = ()  # at run time
    strides: tuple = ()  # as in the type; None is `?`
    offset: int | None = 0
    bound: int | None = None  # exclusive upper bound of an index
    is_dimension: bool = False  # whether it is a valid affine dimension

    def __str__(self):
        return self.name


def format_size(size):
    return "?" if size is None else str(size)


def format_shaped_type(kind, shape, element="i32", layout=""):
    return f"{kind}<{''.join(f'{format_size(size)}x' for size in shape)}{element}{layout}>"


def join_commas(items):
    return ", ".join(map(str, items))


def format_nested_list(items, shape):
    for size in reversed(shape):
        items = [f"[{join_commas(items[i : i + size])}]" for i in range(0, len(items), size)]
    return items[0]


def generate_literal(rng, type):
    if type[0] == "f":
        special = {"f32": ["0x7FC00000", "0x7F800000"], "f64": ["0x7FF8000000000000", "0xFFF0000000000000"]}
        return rng.choice(
            ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "-7.25", "1.0e30", *special[type]]
        )
    width = 64 if type == "index" else int(type[1:])
    sign = 1 << (width - 1)
    edge_values = [0, 0, 1, 1, -1, -1, 2, 3, 4, 7, 8, -2, sign, sign - 1, width - 1, rng.getrandbits(width)]
    return str((rng.choice(edge_values) + sign) % (2 * sign) - sign)


class RandomFunctionBuilder:
    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.values = []
        self.depth = 0
        self._name_count = 0

    def draw_bool(self, probability):
        return self.rng.random() < probability

    def make_name(self):
        self._name_count += 1
        return f"%v{self._name_count}"

    def declare_value(self, type, **fields):
        self.values.append(GeneratedValue(self.make_name(), type, **fields))
        return self.values[-1]

    def define_value(self, text, type, **fields):
        value = self.declare_value(type, **fields)
        self.lines.append(f"{value} = {text}")
        return value

    def emit_line(self, text):
        self.lines.append(text)

    def emit_constant(self, type, number=None):
        text = generate_literal(self.rng, type) if number is None else number
        return self.define_value(f"arith.constant {text} : {type}", type)

    def pick_value(self, predicate):
        """Return a value that satisfies `predicate`, or None. Prefer recent ones, so that ops form chains."""
        candidates = [value for value in self.values if predicate(value)]
        return (
            self.rng.choice(candidates[-2:] if self.draw_bool(0.65) else candidates) if candidates else None
        )

    def pick_scalar(self, type):
        return (
            None if self.draw_bool(0.2) else self.pick_value(lambda v: v.type == type)
        ) or self.emit_constant(type)

    def pick_by_kind(self, kind, predicate=lambda value: True):
        return self.pick_value(lambda value: value.type.startswith(kind + "<") and predicate(value))

    def pick_index(self, bound, is_affine=False):
        """Return an index value less than `bound`."""
        existing = self.pick_value(
            lambda v: v.bound and v.bound <= bound and (v.is_dimension or not is_affine)
        )
        if existing and self.draw_bool(0.5):
            return existing
        if self.draw_bool(0.5):
            text = f"arith.constant {self.rng.randrange(bound)} : index"
            return self.define_value(text, "index", bound=bound, is_dimension=True)
        source = self.pick_value(lambda value: value.bound and value.is_dimension)
        scale, shift = self.rng.randrange(1, 4), self.rng.randrange(-3, 4)
        text = f"affine.apply affine_map<(d0) -> ((d0 * {scale} + {shift}) mod {bound})>({source})"
        return self.define_value(text, "index", bound=bound, is_dimension=True)

    def pick_indices(self, shape, is_affine=False):
        return join_commas([self.pick_index(size, is_affine) for size in shape])

    @contextmanager
    def enter_scope(self):
        value_count = len(self.values)
        self.depth += 1
        yield
        self.depth -= 1
        del self.values[value_count:]
