"""Which ops are defined on all operands. No trait states this: it is derived from each op's semantics."""

import math
from collections.abc import Sequence

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import RESULT, Head, HeadTable
from eggfold.engine.semantics.op_context import OpContext, ProgramPath
from eggfold.engine.semantics.termination import ProgramStopped, UndefinedBehavior, Unsupported
from eggfold.engine.semantics.values import Target

SEMANTICS_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

MAX_ELEMENTS = 256
"""An op with more elements in one type is not evaluated, and so counts as possibly undefined."""


class TotalityAnalysis:
    def __init__(self, heads: HeadTable) -> None:
        self._heads = heads
        self._cache: dict[tuple[Head, tuple[Constant | None, ...]], bool] = {}

    def is_total(self, head: Head, constants: Sequence[Constant | None] = ()) -> bool:
        """Return whether the op is always defined. `constants` has each operand's constant value, or None."""
        if head.is_stateful:
            return False
        if head.name == RESULT or (not head.operand_types and not head.body):
            return True
        key = head, tuple(constants) or (None,) * len(head.operand_types)
        if key not in self._cache:
            self._cache[key] = self._evaluates_without_branching(*key)
        return self._cache[key]

    def has_no_bounds(self, head: Head) -> bool:
        """Return whether the op is total, or takes only entire containers whose shapes are verified."""
        types = (*head.operand_types, *head.result_types)
        takes_entire_containers = all(
            type.is_shaped and type.is_static and type.element.kind != "index" for type in types
        )
        return (
            takes_entire_containers and not head.is_stateful and not head.traits.elementwise
        ) or self.is_total(head)

    def _evaluates_without_branching(self, head: Head, constants: Sequence[Constant | None]) -> bool:
        """Return whether the semantics of `head` evaluate on symbolic operands without branching.

        Semantics that can be undefined must branch on the operands, which a concrete path rejects.
        """
        from eggfold.engine.semantics.prover import SolverInputs

        types = (*head.operand_types, *head.result_types)
        if head.body or not all(type.is_static and type.kind not in ("memref", "other") for type in types):
            return False
        if head.traits.elementwise and any(type.is_shaped for type in types):
            operands, results = (
                [t.element for t in shaped_types] for shaped_types in (head.operand_types, head.result_types)
            )
            head, constants = (
                self._heads.intern_head(head.name, head.attrs, operands, results),
                [None] * len(operands),
            )
        elif any(math.prod(type.sizes) > MAX_ELEMENTS for type in types):
            return False
        target, symbolic_inputs = Target(), SolverInputs()
        try:
            values = [
                target.evaluate_constant(constant)
                if constant
                else symbolic_inputs.make_value(type, str(index))
                for index, (type, constant) in enumerate(zip(head.operand_types, constants, strict=True))
            ]
            OpContext(head, ProgramPath(target, 16 * MAX_ELEMENTS)).compute_results(values)
        except (Unsupported, UndefinedBehavior, ProgramStopped, *SEMANTICS_ERRORS):
            return False
        return True
