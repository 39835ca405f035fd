"""Conversion between a region of the program and a `RegionTerm`."""

from collections.abc import Mapping, Sequence
from typing import Any

from eggfold.engine.ir.heads import OPAQUE, Head, HeadTable, RegionTerm, TermOp
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.engine.ir.traits import Effect

MAX_TERM_OPS = 256
MAX_TERM_DEPTH = 4
"""A larger or deeper region stays opaque, so that the work for each op is bounded."""

HeadWithCaptures = tuple[Head, tuple[Ssa, ...]]
"""The head of an op's e-node, including its body, and the values that the body captures."""


def convert_region_to_term(
    op: Op, heads: HeadTable, nested_terms: Mapping[Op, HeadWithCaptures]
) -> HeadWithCaptures:
    """Convert the region of `op` to a term, or to `OPAQUE`. `nested_terms` has the results for nested ops."""
    opaque = heads.with_body(op.head, OPAQUE), ()
    if op.head.effect is not Effect.PURE or len(op.regions) != 1 or len(op.regions[0].blocks) != 1:
        return opaque
    indices = {argument: index for index, argument in enumerate(op.body.arguments)}
    captures: dict[Ssa, None] = {}
    term_ops: list[tuple[Head, tuple[Ssa, ...]]] = []
    defined: dict[Ssa, None] = {}
    for nested in op.body:
        head, captured = nested_terms.get(nested) or (nested.head, ())
        is_region_local = head.effect in (Effect.YIELD, Effect.FRESH) and not head.traits.allocates
        if head.body is OPAQUE or (head.is_stateful and not is_region_local) or len(term_ops) == MAX_TERM_OPS:
            return opaque
        term_ops.append((head, nested.operands + captured))
        captures |= {
            value: None for value in term_ops[-1][1] if value not in indices and value not in defined
        }
        defined |= dict.fromkeys(nested.results)
    if not term_ops or term_ops[-1][0].effect is not Effect.YIELD:
        return opaque
    for value in (*captures, *defined):
        indices[value] = len(indices)
    body = RegionTerm(
        tuple(argument.type for argument in op.body.arguments),
        tuple(value.type for value in captures),
        tuple(TermOp(head, tuple(indices[value] for value in operands)) for head, operands in term_ops),
    )
    return (
        opaque
        if _compute_nesting_depth(body) > MAX_TERM_DEPTH
        else (heads.with_body(op.head, body), tuple(captures))
    )


def _compute_nesting_depth(body: RegionTerm) -> int:
    return 1 + max(
        (_compute_nesting_depth(term_op.head.body) for term_op in body.ops if term_op.head.body), default=0
    )


def create_op_from_head(head: Head, operands: Sequence[Ssa], heads: HeadTable, location: Any) -> Op:
    """Create an op from an e-node's `head` and its `operands`, which include the captures."""
    if head.body is None:
        return Op(head, tuple(operands), location=location)
    operand_count = len(head.operand_types)
    block = Block(head.body.arguments)
    insert_term_ops(
        head.body.ops, [*block.arguments, *operands[operand_count:]], heads, block, None, location
    )
    return Op(
        heads.with_body(head, None), tuple(operands[:operand_count]), (Region([block]),), location=location
    )


def insert_term_ops(
    term_ops: Sequence[TermOp],
    values: list[Ssa],
    heads: HeadTable,
    block: Block,
    before: Op | None,
    location: Any,
) -> list[Op]:
    """Create an op in `block` for each of `term_ops`, and append their results to `values`."""
    ops = []
    for head, operand_indices in term_ops:
        ops.append(create_op_from_head(head, [values[index] for index in operand_indices], heads, location))
        block.insert_op(ops[-1], before)
        values += ops[-1].results
    return ops
