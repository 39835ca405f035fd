"""What the engine may assume about an op. The defaults assume nothing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.types import Type


class Effect(Enum):
    PURE = auto()
    """The results depend only on the operands. It may be undefined for some operands, as a division is."""
    READ = auto()
    """It reads the buffer given by `Traits.buffer`, and does nothing else."""
    WRITE = auto()
    """It changes the buffer given by `Traits.buffer`, and no other."""
    FRESH = auto()
    """It is removable if unused, but no other op has the same result: an allocation, a loop's index."""
    STAY = auto()
    """It cannot be removed, but writes no buffer: an assertion, a print, a branch."""
    YIELD = auto()
    """It terminates a region and passes its operands to the parent op."""
    NESTED = auto()
    """It has the effects of the ops in its regions."""
    UNKNOWN = auto()
    """It may read and write anything."""


class Regions(Enum):
    UNKNOWN = auto()
    """They may run at any time, and may be isolated from above."""
    ISOLATED = auto()
    """They are isolated from above, like a function's body."""
    ONCE = auto()
    """At most one of them runs, in place, once."""
    LOOP = auto()
    """They run in place, any number of times."""
    FIXED = auto()
    """The op prescribes their contents, which are never optimized."""


@dataclass(frozen=True)
class Traits[HeadT]:
    """`HeadT` is always `Head`. It is a type parameter because each `Head` holds its traits."""

    effect: Effect = Effect.UNKNOWN
    buffer: int = 0
    """Which operand a READ or WRITE accesses."""
    pure_on_values: bool = False
    """The op is PURE, whatever `effect` says, when no operand or result is a memref."""
    unique: Callable[[HeadT], bool] | None = None
    """Whether two equal reads have different results even with the same memory token, as two copies do."""
    allocates: bool = False
    """The first result is a buffer that overlaps no other."""
    views: int | None = None
    """The operand whose memory the first result shares."""
    regions: Regions = Regions.UNKNOWN
    concurrent: bool = False
    """Its regions may run on several threads at once."""
    commutative: bool | Callable[[HeadT], bool] = False
    """Its two operands may be swapped: always, or with the attributes that the function accepts."""
    elementwise: bool = False
    """It acts on each element independently, so literals take the type of the other operands."""
    attributes: Collection[str] | None = None
    """The inherent attributes that its rules and semantics support, besides those that other traits name.
    An op with any other is treated as an unknown op. None accepts all."""
    explicit: Collection[str] = ()
    """Attributes that change the result. A pattern that names the op matches these only if it names them."""
    flags: Mapping[str, str] = field(default_factory=dict)
    """Poison-generating and fast-math flag attributes, each with the assembly text of its unset value."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Other optional attributes, with their default values."""
    properties: tuple[str, ...] = ()
    """Attributes kept in `<{...}>` that MLIR does not list: an unregistered op's, or ones native to C++."""
    operands: Sequence[Type] | None = None
    """The only operand types that an unregistered op takes. The checker otherwise tries the scalar types."""
    result: Callable[[Sequence[Type], Mapping[str, Any]], Type | Sequence[Type]] | None = None
    """The result types, from the operand types and attributes. By default, the first operand's type."""
    constant: Callable[[HeadT], Constant | None] | None = None
    """The value of an op that is a constant."""
    materialize: Callable[[Constant], Mapping[str, Any] | None] | None = None
    """Returns the attributes with which this op materializes a constant, or None if it cannot."""
    exclusive: bool = False
    """With `materialize`: only its dialect's ops get this constant, and they get no other dialect's."""
    cost: float | Callable[[HeadT], float] | None = None
    """A number is the cost for each element of the result; a function returns the total cost."""
    use_cost: Callable[[HeadT], float] | None = None
    """The cost added to each user of the result, such as the addressing of an access through a view."""
    work: Callable[[HeadT], float] | None = None
    """The number of arithmetic operations, where that is not one for each element of an elementwise op."""
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """For rule verification: every value that an attribute can have. None means that it is absent."""
    samples: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Like `choices`, but not exhaustive. A rule that depends on such an attribute is tested, not proved."""
    meaning: Callable[..., Any] | None = None
    """The op's semantics, for constant folding and rule verification."""

    def supports_attribute(self, attribute: str) -> bool:
        return self.attributes is None or self.lists_attribute(attribute)

    def lists_attribute(self, attribute: str) -> bool:
        """Return whether some trait names `attribute`, which makes it inherent."""
        name_lists = self.attributes or (), self.explicit, self.flags, self.defaults, self.properties
        return attribute in (OPERAND_SEGMENT_SIZES, "resultSegmentSizes") or any(
            attribute in names for names in name_lists
        )


def _is_position(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_cost(value: Any) -> bool:
    return value is None or callable(value) or (isinstance(value, int | float) and value >= 0)


def _is_name_list(value: Any) -> bool:
    return isinstance(value, tuple | list) and all(isinstance(name, str) for name in value)


def _is_type_list(value: Any) -> bool:
    return isinstance(value, tuple | list) and all(isinstance(type, Type) for type in value)


_BOOL_VALIDATOR = (lambda value: isinstance(value, bool), "True or False")
_MAPPING_VALIDATOR = (lambda value: isinstance(value, Mapping), "a dict by the names of attributes")
_FUNCTION_VALIDATOR = (lambda value: value is None or callable(value), "a function")

TRAIT_VALIDATORS: Mapping[str, tuple[Callable[[Any], bool], str]] = {
    "effect": (lambda value: isinstance(value, Effect), "an Effect, such as Effect.PURE"),
    "regions": (lambda value: isinstance(value, Regions), "one of Regions, such as Regions.LOOP"),
    "buffer": (_is_position, "the position of an operand"),
    "views": (lambda value: value is None or _is_position(value), "the position of an operand"),
    "commutative": (lambda value: isinstance(value, bool) or callable(value), "True, False or a function"),
    "attributes": (lambda value: value is None or _is_name_list(value), "a list of names"),
    **dict.fromkeys(("explicit", "properties"), (_is_name_list, "a list of names")),
    "operands": (_is_type_list, "a list of types"),
    "cost": (_is_cost, "a number, 0 or more, or a function"),
    **dict.fromkeys(
        ("pure_on_values", "allocates", "concurrent", "elementwise", "exclusive"), _BOOL_VALIDATOR
    ),
    **dict.fromkeys(("flags", "defaults", "choices", "samples"), _MAPPING_VALIDATOR),
    **dict.fromkeys(
        ("result", "constant", "materialize", "use_cost", "work", "meaning", "unique"), _FUNCTION_VALIDATOR
    ),
}
"""For each trait, a predicate on its value, and a description of the expected value for error messages."""
