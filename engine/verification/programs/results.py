"""The result of comparing a pair of ops."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from eggfold.engine.explanation.steps import ProofStep
from eggfold.engine.ir.operations import Op
from eggfold.engine.semantics.concrete_comparison import Counterexample

Kind = Literal["equal", "refines", "differs", "unknown"]
Method = Literal["structure", "rules", "solver"]


class OpPair(NamedTuple):
    """An op of the first program and the op of the same name in the second. One of them may be missing."""

    first: Op | None
    second: Op | None


class FirstMismatch(NamedTuple):
    """The first ops that could not be matched. None denotes an argument, or the end of a block."""

    first: Op | None
    second: Op | None


@dataclass(frozen=True)
class EquivalenceResult:
    kind: Kind
    method: Method | None = None
    reason: str = ""
    rules: Sequence[str] = ()
    steps: Sequence[ProofStep] = ()
    counterexample: Counterexample | None = None
    optimized_function: Op | None = None
    """The first function after optimization, to which `first_mismatch` refers."""
    first_mismatch: FirstMismatch | None = None
    trials: int = 0

    @property
    def holds(self) -> bool:
        return self.kind in ("equal", "refines")
