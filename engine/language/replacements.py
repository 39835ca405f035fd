"""Pairing the ops that one run of a restructuring rule removes with those that it creates."""

from collections.abc import Collection

from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Block, Op
from eggfold.engine.language.attribute_inheritance import (
    inherit_attributes,
    invalidates_attribute,
    remove_leaked_attributes,
)


class ReplacementTracker:
    def __init__(self, heads: HeadTable) -> None:
        self._heads = heads
        self._explicit_attributes: dict[
            Op, Collection[str]
        ] = {}  # for each new op, the attributes that the rule set
        self._by_anchor: dict[Op | Block, list[Op]] = {}
        self._by_name: dict[str, list[Op]] = {}
        self._replaced_ops: dict[
            Op, list[Op]
        ] = {}  # for each replaced op, the ops whose results replace its results

    @property
    def new_op_names(self) -> Collection[str]:
        return self._by_name.keys()

    def record_new(self, op: Op, anchor: Op | Block, explicit_attributes: Collection[str] = ()) -> None:
        """Record a created `op`. `anchor` is the op whose regions it took, or else its insertion point."""
        self._explicit_attributes[op] = explicit_attributes
        self._by_anchor.setdefault(anchor, []).append(op)
        self._by_name.setdefault(op.name, []).append(op)

    def record_old(self, op: Op, definer: Op | None = None) -> None:
        """Record that `op` was erased, or that a result of `definer` replaced all uses of a result of it."""
        if op.head.discardable:
            self._replaced_ops.setdefault(op, []).extend([definer] if definer else [])

    def transfer_attributes(self, root: Op, live: Collection[Op]) -> bool:
        """Update the heads of the new ops in `live`. Return False if that invalidates an attribute."""
        for op in self._explicit_attributes:
            op.head = remove_leaked_attributes(self._heads, op.head, [root.head])
        is_valid = True
        for old in sorted(self._replaced_ops, key=lambda op: op is not root):
            if new := self._find_replacement(old, live):
                new.head = inherit_attributes(self._heads, old.head, new.head, self._explicit_attributes[new])
                is_valid &= not invalidates_attribute(old.head, new.head)
        return is_valid

    def _find_replacement(self, old: Op, live: Collection[Op]) -> Op | None:
        """Return the new op that replaces `old`: one of the same name, or else of the same kind."""
        anchored = [op for op in self._by_anchor.get(old, ()) if op in live and not op.head.constant]
        same_name_ops = self._by_name.get(old.name, [])
        definers = [
            op
            for op in self._replaced_ops[old]
            if op in self._explicit_attributes and op in live and not op.head.constant
        ]
        for candidates in (definers, anchored[::-1], same_name_ops if len(same_name_ops) == 1 else []):
            if new := next((op for op in candidates if op.name == old.name and op in live), None):
                return None if new.head.constant else new
        candidates = definers if old.results else [op for op in anchored[::-1] if not op.results]
        kind = old.head.effect, old.head.traits.regions
        return next((op for op in candidates if (op.head.effect, op.head.traits.regions) == kind), None)
