"""Everything about an op that is known statically, interned so that identity is equality."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES, Array, print_attribute
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.traits import Effect, Traits
from eggfold.engine.ir.types import Type

# The engine's internal ops, which never reach MLIR.
LEAF = "eggfold.leaf"  # a block argument, the result of an unknown op, a memory token or an identity token
RESULT = "eggfold.result"  # one result of an op that has several
KEEP = "eggfold.keep"  # a use that keeps a value alive

UNKNOWN_SUFFIX = " (with an unknown attribute)"
"""Appended to the name of a declared op, so that no trait, rule or semantics applies to it."""


def get_dialect(name: str) -> str:
    return name.partition(".")[0]


class TermOp(NamedTuple):
    """One op of a straight-line program whose values are numbered in order of definition."""

    head: Head
    operands: tuple[int, ...]


@dataclass(frozen=True)
class RegionTerm:
    """A pure single-block region as an immutable term.

    Its values are indexed in this order: the block's arguments, the captures, then the results of `ops`.
    The captures are operands of the e-node, after the op's operands. The last of `ops` is the terminator.
    """

    arguments: tuple[Type, ...]
    captures: tuple[Type, ...]
    ops: tuple[TermOp, ...]


OPAQUE = RegionTerm((), (), ())
"""The body of an e-node whose op has regions that cannot be converted to a term."""


class Head:
    """An op without its operands. Only `HeadTable` creates instances."""

    __slots__ = (
        "attrs",
        "body",
        "constant",
        "discardable",
        "effect",
        "has_declared_effect",
        "id",
        "is_commutative",
        "is_stateful",
        "is_unique",
        "name",
        "operand_types",
        "result_types",
        "sort_key",
        "traits",
    )
    name: str
    attrs: Mapping[str, Any]
    discardable: frozenset[str]  # the names in `attrs` that are not part of the op's definition
    operand_types: tuple[Type, ...]
    result_types: tuple[Type, ...]
    body: RegionTerm | None  # set on e-nodes only: an `Op` owns its regions directly
    traits: Traits[Head]
    effect: Effect
    has_declared_effect: bool  # otherwise `effect` is inferred, and implies nothing about aliasing of results
    is_commutative: bool
    is_unique: bool  # its e-nodes are never congruent, even with equal operands
    is_stateful: bool  # its e-node has an extra last operand: a memory token or an identity token
    constant: Constant | None
    sort_key: str  # orders heads independently of the order in which the input created them
    id: int

    @property
    def type(self) -> Type:
        return self.result_types[0]

    @property
    def mlir_name(self) -> str:
        return self.name.removesuffix(UNKNOWN_SUFFIX)

    @property
    def dialect(self) -> str:
        return get_dialect(self.name)

    @property
    def has_flags(self) -> bool:
        return any(flag in self.attrs for flag in self.traits.flags)

    def group_operands[T](self, operands: Sequence[T]) -> list[list[T]]:
        """Split `operands` into groups according to `operandSegmentSizes`."""
        groups, start = [], 0
        for size in self.attrs.get(OPERAND_SEGMENT_SIZES) or [1] * len(self.operand_types):
            groups.append(list(operands[start : start + size]))
            start += size
        return groups

    def __repr__(self) -> str:
        return self.sort_key


type Materializer = Callable[[Constant], Mapping[str, Any] | None]


class DialectRegistry(Protocol):
    def get_traits(self, name: str) -> Traits[Head]: ...

    def is_declared(self, name: str) -> bool: ...

    def has_declared_effect(self, name: str) -> bool: ...

    @property
    def constant_ops(self) -> Sequence[tuple[str, Materializer]]: ...


class HeadTable:
    """The interned heads of one program."""

    def __init__(self, registry: DialectRegistry) -> None:
        self.registry = registry
        self.infer_traits: Callable[[Head, Any], Traits[Head]] | None = None
        """Set by a frontend, for ops whose effect is not declared. It takes the head and an op's handle."""
        self.is_inherent: Callable[[str, str], bool] = lambda name, attribute: "." not in attribute
        """Replaced by a frontend. It takes the names of an op and of an attribute that no trait lists."""
        self.verify_head: Callable[[Head], bool] = lambda head: True
        """Replaced by a frontend. It returns whether a regionless op with this head is valid in isolation."""
        self._by_sort_key: dict[str, Head] = {}
        self._constants: dict[tuple[Constant, str | None], Head | None] = {}
        self._with_body: dict[tuple[Head, RegionTerm | None], Head] = {}

    def intern_head(
        self,
        name: str,
        attrs: Mapping[str, Any],
        operand_types: Sequence[Type],
        result_types: Sequence[Type],
        body: RegionTerm | None = None,
        handle: Any = None,
    ) -> Head:
        """Return the interned head. Unset flags are dropped and defaults added, so equivalent ops share one.

        `handle` is the frontend's handle of an op that has this head.
        """
        traits = self.registry.get_traits(name)
        all_attrs = {**traits.defaults, **attrs} if traits.defaults else attrs
        printed = {
            key: print_attribute(all_attrs[key]) for key in sorted(all_attrs) if all_attrs[key] is not None
        }
        printed = {key: text for key, text in printed.items() if traits.flags.get(key) != text}
        sort_key = f"{name} {printed} {list(operand_types)} -> {list(result_types)} {body or ''}"
        head = self._by_sort_key.get(sort_key)
        if head is None:
            head = self._by_sort_key[sort_key] = Head()
            head.name, head.traits, head.body, head.sort_key = name, traits, body, sort_key
            head.attrs = {key: _freeze_attribute(all_attrs[key]) for key in printed}
            head.discardable = frozenset([key for key in printed if self.is_discardable(name, key)])
            head.operand_types, head.result_types = tuple(operand_types), tuple(result_types)
            head.id = len(self._by_sort_key)
            head.has_declared_effect = self.registry.has_declared_effect(name)
            if self.infer_traits and not head.has_declared_effect:
                bodiless = self.intern_head(name, attrs, operand_types, result_types) if body else None
                traits = head.traits = bodiless.traits if bodiless else self.infer_traits(head, handle)
            has_no_memref = all(type.kind != "memref" for type in (*operand_types, *result_types))
            head.effect = Effect.PURE if traits.pure_on_values and has_no_memref else traits.effect
            head.is_stateful = head.effect is not Effect.PURE or body is OPAQUE
            commutative = traits.commutative
            head.is_unique = bool(traits.unique and traits.unique(head))
            head.is_commutative = commutative(head) if callable(commutative) else commutative
            head.constant = traits.constant(head) if traits.constant else None
        return head

    def is_discardable(self, name: str, attribute: str) -> bool:
        """Return whether `attribute` would be discardable on an op called `name`."""
        if name in (LEAF, RESULT, KEEP) or self.registry.get_traits(name).lists_attribute(attribute):
            return False
        return not self.is_inherent(name.removesuffix(UNKNOWN_SUFFIX), attribute)

    def with_body(self, head: Head, body: RegionTerm | None) -> Head:
        if (head, body) not in self._with_body:
            new_head = self.intern_head(head.name, head.attrs, head.operand_types, head.result_types, body)
            self._with_body[head, body] = new_head
        return self._with_body[head, body]

    def materialize_constant(self, value: Constant, dialects: Sequence[str] = ()) -> Head | None:
        """Return the head that materializes `value`, from the first of `dialects` that can, or else from any.

        A dialect with exclusive constants ends the search, even if it cannot materialize `value`.
        """
        for dialect in dialects:
            if (head := self._materialize_in_dialect(value, dialect)) or self.has_exclusive_constants(
                dialect
            ):
                return head
        return self._materialize_in_dialect(value, None)

    def has_exclusive_constants(self, dialect: str) -> bool:
        return dialect in self._exclusive_dialects

    @cached_property
    def _exclusive_dialects(self) -> set[str]:
        names = [name for name, _ in self.registry.constant_ops]
        return {get_dialect(name) for name in names if self.registry.get_traits(name).exclusive}

    def _materialize_in_dialect(self, value: Constant, dialect: str | None) -> Head | None:
        """Return the first op of `dialect` that can materialize `value`; for None, any non-exclusive op."""
        if (value, dialect) not in self._constants:
            heads = (
                self._try_constant_op(name, materialize, value)
                for name, materialize in self.registry.constant_ops
                if (get_dialect(name) == dialect if dialect else not self.registry.get_traits(name).exclusive)
            )
            self._constants[value, dialect] = next(filter(None, heads), None)
        return self._constants[value, dialect]

    def _try_constant_op(self, name: str, materialize: Materializer, value: Constant) -> Head | None:
        # A materializer that expects only numbers may raise on poison, or return the attributes of a number.
        with suppress(Exception) if value.is_poison else nullcontext():
            if (attrs := materialize(value)) is not None:
                head = self.intern_head(name, attrs, (), (value.type,))
                return head if not value.is_poison or head.constant == value else None
        return None


def _freeze_attribute(value: Any) -> Any:
    return Array(map(_freeze_attribute, value)) if isinstance(value, list) else value
