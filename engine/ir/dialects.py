"""Declaring the traits of ops, and looking them up by op name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

from eggfold.engine.errors import format_suggestion
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import KEEP, LEAF, RESULT, UNKNOWN_SUFFIX, Head
from eggfold.engine.ir.traits import TRAIT_VALIDATORS, Effect, Traits


class OpSelector(Protocol):
    @property
    def names(self) -> tuple[str, ...]:
        """Op names, or `dialect.*` for every op of a dialect."""


@dataclass(frozen=True, eq=False)
class Declaration:
    names: tuple[str, ...]
    traits: Mapping[str, Any]


def declare(ops: OpSelector | str, **traits: Any) -> Declaration:
    """Declare traits for `ops`, or for `"dialect.*"`. The keywords are the fields of `Traits`."""
    names = (ops,) if isinstance(ops, str) else getattr(ops, "names", None)
    if not names or not isinstance(names, tuple) or not all("." in name for name in names):
        raise TypeError('name the ops to declare as my.add, my("add mul") or "my.*", without operands')
    for trait, value in traits.items():
        if trait not in Traits.__dataclass_fields__:
            hint = (
                "; write effect=Effect.PURE"
                if trait == "pure"
                else format_suggestion(trait, TRAIT_VALIDATORS)
            )
            raise TypeError(f"there is no trait called {trait}{hint}")
        if trait in TRAIT_VALIDATORS and not TRAIT_VALIDATORS[trait][0](value):
            raise TypeError(f"the trait {trait} must be {TRAIT_VALIDATORS[trait][1]}, not {value!r}")
    return Declaration(names, traits)


class DeclaredDialects:
    """The traits of every op: those of its dialect, overridden by the op's own in declaration order."""

    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self._declared: dict[str, dict[str, Any]] = {
            LEAF: {"effect": Effect.PURE, "cost": 0},
            RESULT: {"effect": Effect.PURE, "cost": 0},
            KEEP: {"effect": Effect.STAY, "cost": 0},
        }
        self._resolved: dict[str, Traits[Head]] = {}
        for declaration in declarations:
            for name in declaration.names:
                self._declared.setdefault(name, {}).update(declaration.traits)

    @property
    def names(self) -> list[str]:
        return list(self._declared)

    def is_declared(self, name: str) -> bool:
        return name in self._declared or _get_dialect_wildcard(name) in self._declared

    def has_declared_effect(self, name: str) -> bool:
        declared = (self._declared.get(key, {}) for key in (name, _get_dialect_wildcard(name)))
        return any("effect" in traits or "pure_on_values" in traits for traits in declared)

    def get_traits(self, name: str) -> Traits[Head]:
        if name not in self._resolved:
            dialect_traits = Traits(**self._declared.get(_get_dialect_wildcard(name), {}))
            self._resolved[name] = replace(dialect_traits, **self._declared.get(name, {}))
        return self._resolved[name]

    @cached_property
    def constant_ops(self) -> list[tuple[str, Callable[[Constant], Mapping[str, Any] | None]]]:
        return [
            (name, traits["materialize"])
            for name, traits in self._declared.items()
            if traits.get("materialize")
        ]


def _get_dialect_wildcard(name: str) -> str:
    return "" if name.endswith(UNKNOWN_SUFFIX) else name.partition(".")[0] + ".*"
