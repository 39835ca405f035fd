"""Verification cases: one firing of a rule, as a function before it and a function after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.heads import Head, HeadTable
from eggfold.engine.ir.operations import Block, Op, Ssa
from eggfold.engine.ir.printer import print_op
from eggfold.engine.semantics.inputs import Inputs


class MlirBackend(Protocol):
    """The services of MLIR and its dialects that rule verification needs."""

    heads: HeadTable
    inputs: Inputs
    """The base input configuration, which describes the values of opaque types."""

    def build_function(self, body: Block, results: Sequence[Ssa]) -> Op:
        """Return a function that runs `body` and returns `results`."""

    def parse_functions(self, text: str) -> list[Op]:
        """Return the functions of the program `text`, or none if it is invalid."""

    def filter_valid_programs(self, texts: Sequence[str]) -> list[str]:
        """Return the `texts` that are valid programs. Unlike `parse_functions`, this is safe on any text."""

    def diagnose_op(self, op: Op) -> str | None:
        """Return the verifier's diagnostic for `op`, or None if `op` is valid."""

    def crashes_verifier(self, op: Op) -> bool:
        """Return whether `diagnose_op` would crash the process."""

    def has_verifier(self, name: str) -> bool:
        """Return whether the op `name` has a verifier."""

    def render_op(self, op: Op) -> str: ...


@dataclass(frozen=True)
class ProofObligation:
    is_equality: bool
    non_poison_arguments: frozenset[int] = frozenset()
    """The indices of the arguments that are assumed not to be poison."""
    has_equal_dynamic_sizes: bool = False
    """Whether the obligation covers only inputs whose dynamic sizes are all equal."""


REFINEMENT_OBLIGATION = ProofObligation(is_equality=False)


@dataclass(frozen=True, eq=False)
class VerificationCase:
    before: Op
    after: Op
    obligations: tuple[ProofObligation, ...] = (REFINEMENT_OBLIGATION,)
    changed_heads: tuple[Head, ...] = ()
    """The ops that the rule removes or adds, each of which needs semantics."""
    fast_math: bool = False
    constant_arguments: frozenset[int] = frozenset()
    """The indices of the arguments that represent an arbitrary constant."""
    build_full_case: Callable[[], VerificationCase | None] | None = None
    """For a slice of a function: builds the case of the same firing in the whole function."""
    needs_context: bool = False
    """Whether the rule inspected more than the slice, so that only the whole function can refute it."""
    argument_classes: tuple[int, ...] = ()
    """The e-class that each argument represents."""
    path_condition: Callable[[Sequence[Any]], list[Any]] | None = None
    """Builds the solver's assumptions about the arguments. The obligations do not cover other inputs."""

    @cached_property
    def key(self) -> tuple[object, ...]:
        return (
            print_op(self.before),
            print_op(self.after),
            self.obligations,
            self.fast_math,
            self.path_condition,
        )


def duplicate_function(function: Op, values: dict[Ssa, Ssa] | None = None) -> Op:
    """Return a clone that resolves the symbols around `function`, although their block does not list it."""
    copy = clone_op(function, values)
    copy.block = function.block
    return copy


def find_corresponding_op(op: Op, function: Op, copy: Op) -> Op:
    """Return the op of `copy` that corresponds to `op` in `function`."""
    return copy.walk()[function.walk().index(op)]
