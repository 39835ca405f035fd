"""The decorators that declare an op's semantics.

@meaning(my.double)
def double(op, x):
    return x + x
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from eggfold.engine.ir.dialects import Declaration, OpSelector, declare
from eggfold.engine.ir.heads import Head
from eggfold.engine.semantics.integers import Bits, or_bits
from eggfold.engine.semantics.op_context import OpContext
from eggfold.engine.semantics.termination import Unsupported
from eggfold.engine.semantics.values import Shaped

SemanticsFunction = Callable[..., Any]
"""Takes the `OpContext` and the operands. Returns a result, a list or tuple of results, or None if none."""


@dataclass(frozen=True)
class Meaning:
    function: SemanticsFunction
    is_scalar: bool
    is_strict: bool
    is_portable: bool
    is_elementwise: bool = False

    def applies_elementwise(self, head: Head) -> bool:
        return self.is_scalar and (self.is_elementwise or head.traits.elementwise)

    def __call__(self, op: OpContext, operands: Sequence[Any]) -> Any:
        if not self.is_scalar:
            return _to_result_list(self.function(op, *operands))
        if not any(type.kind in ("vector", "tensor") for type in op.head.operand_types):
            # A value of an opaque type is a `Shaped` of words. Scalar semantics take its single word.
            results = self.evaluate_element(
                op, [_get_single_word(x) if isinstance(x, Shaped) else x for x in operands]
            )
            if any(type.kind == "other" for type in op.head.result_types):
                typed_results = zip(results, op.head.result_types, strict=True)
                return [Shaped.row([x]) if type.kind == "other" else x for x, type in typed_results]
            return results
        if not self.applies_elementwise(op.head):
            raise Unsupported(f"{op.name} has scalar semantics, and is not declared elementwise")
        shaped_operands = [operand for operand in operands if isinstance(operand, Shaped)]
        shape, element_count = shaped_operands[0].shape, len(shaped_operands[0].lanes)
        op.require(all(operand.shape == shape for operand in shaped_operands), "the operands differ in shape")
        op.path.consume_steps(element_count)
        columns = [x.lanes if isinstance(x, Shaped) else [x] * element_count for x in operands]
        rows = [self.evaluate_element(op, elements) for elements in zip(*columns, strict=True)]
        return [Shaped(shape, [row[i] for row in rows]) for i in range(len(op.head.result_types))]

    def evaluate_element(self, op: OpContext, operands: Sequence[Any]) -> list[Any]:
        """Return the results for `operands`, which holds one element of each operand."""
        results: list[Any] = _to_result_list(self.function(op, *operands))
        poison: Bits = 0
        for operand in operands if self.is_strict else ():
            poison = or_bits(poison, getattr(operand, "poison", 0))
        return (
            results
            if isinstance(poison, int) and not poison
            else [x.propagate_poison(poison) for x in results]
        )


def _get_single_word(words: Shaped) -> Any:
    if len(words.lanes) != 1:
        raise Unsupported("scalar semantics applied to a value of several words")
    return words.lanes[0]


def _to_result_list(results: Any) -> Any:
    return [] if results is None else list(results) if isinstance(results, list | tuple) else [results]


def meaning(
    ops: OpSelector | str, strict: bool = True, portable: bool = False, elementwise: bool = False
) -> Callable[[SemanticsFunction], Declaration]:
    """Declare the scalar semantics of `ops`, applied per element if the traits or `elementwise` say so.

    Poison in any operand makes every result poison, unless `strict` is False. A `portable` op folds only if
    the result holds for both 32-bit and 64-bit indices.
    """
    return lambda function: declare(ops, meaning=Meaning(function, True, strict, portable, elementwise))


def whole_meaning(ops: OpSelector | str) -> Callable[[SemanticsFunction], Declaration]:
    """Declare the semantics of `ops` on whole values: vectors, tensors and memrefs are passed unchanged."""
    return lambda function: declare(ops, meaning=Meaning(function, False, False, False))
