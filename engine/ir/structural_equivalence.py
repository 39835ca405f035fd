"""Structural equivalence of ops: equality up to value names and the order of commutative operands."""

from eggfold.engine.ir.operations import Op, Ssa


def has_equivalent_regions(lhs: Op, rhs: Op) -> bool:
    """Return whether the regions of the two ops are structurally equivalent. Their own heads are ignored."""
    lhs_ops, rhs_ops = lhs.walk(), rhs.walk()
    if len(lhs_ops) != len(rhs_ops) or any(
        a.head is not b.head for a, b in zip(lhs_ops[1:], rhs_ops[1:], strict=True)
    ):
        return False
    return _encode_structure(lhs_ops) == _encode_structure(rhs_ops)


def _encode_structure(ops: list[Op]) -> list[object]:
    """Return the block structure, operands and successors of `ops`, with objects replaced by indices."""
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    indices: dict[object, int] = {item: index for index, item in enumerate([*ops, *blocks])}

    def encode_value(value: Ssa) -> tuple[int, int]:
        return (indices[value.owner], value.position) if value.owner in indices else (-1, id(value))

    encoding: list[object] = [[value.type for value in block.arguments] for block in blocks]
    for op in ops:
        operands = [encode_value(value) for value in op.operands]
        if op.head.is_commutative and len(operands) == 2:
            operands.sort()
        block_counts = [len(region.blocks) for region in op.regions]
        encoding.append(
            (indices.get(op.block), operands, [indices.get(b) for b in op.successors], block_counts)
        )
    return encoding
