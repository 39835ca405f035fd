"""Dropping flags, which is always sound: a flag only adds poison or permits fast-math rewrites."""

from eggfold.engine.explanation.recorder import snapshot_function
from eggfold.engine.ir.heads import Head, HeadTable
from eggfold.engine.ir.operations import Op


def drop_flags(head: Head, heads: HeadTable) -> Head:
    if not head.has_flags:
        return head
    attrs = {name: value for name, value in head.attrs.items() if name not in head.traits.flags}
    return heads.intern_head(head.name, attrs, head.operand_types, head.result_types, head.body)


def copy_without_flags(function: Op, heads: HeadTable) -> Op:
    """Return a copy of `function` whose ops have no flags."""
    copy = snapshot_function(function)
    for op in copy.walk()[1:]:
        op.head = drop_flags(op.head, heads)
    return copy
