"""Which new op gets the discardable attributes of an op that a rule replaces."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.heads import RESULT, Head, HeadTable

_SHAPE_DEPENDENT = re.compile("shard|layout|shape", re.IGNORECASE)


class MatchedOps(NamedTuple):
    """The ops that a pattern matched, the root first."""

    heads: Sequence[Head]
    named_attributes: Collection[str] = ()
    """The attributes that the pattern names. These are not inherited: the rule handles them."""

    @property
    def root(self) -> Head:
        """The op that is replaced, or one of whose results is replaced."""
        return next((head for head in self.heads if head.name != RESULT), self.heads[0])


class NewOp(NamedTuple):
    """An op of a replacement."""

    head: Head
    origin: Head | None
    """The op that it was rebuilt from, if any."""
    explicit_attributes: Collection[str]
    """The attributes that the rule set or removed."""


def list_shape_dependent(head: Head) -> list[str]:
    """Return the discardable attributes that describe the shape of a result, as a sharding does."""
    return [
        key
        for key in head.discardable
        if _SHAPE_DEPENDENT.search(f"{key} {print_attribute(head.attrs[key])}")
    ]


def invalidates_attribute(old: Head, new: Head) -> bool:
    """Return whether `new` keeps a shape-dependent attribute of `old` although its result shapes differ."""
    old_shapes, new_shapes = (
        [(type.is_shaped, type.is_ranked, type.shape, type.scalable) for type in head.result_types]
        for head in (old, new)
    )
    return old_shapes != new_shapes and any(
        new.attrs.get(key) == old.attrs[key] for key in list_shape_dependent(old)
    )


def inherit_attributes(heads: HeadTable, old: Head, new: Head, excluded: Collection[str] = ()) -> Head:
    """Return `new` with the discardable attributes of `old` that it lacks, except those in `excluded`."""
    inherited = {
        key: old.attrs[key]
        for key in old.discardable
        if key not in new.attrs and key not in excluded and heads.is_discardable(new.name, key)
    }
    return _update_attributes(heads, new, inherited)


def remove_leaked_attributes(heads: HeadTable, new: Head, sources: Sequence[Head]) -> Head:
    """Return `new` without the discardable attributes that are inherent attributes of one of `sources`."""
    leaked = [
        key
        for key in new.discardable
        if any(key in source.attrs and key not in source.discardable for source in sources)
    ]
    return _update_attributes(heads, new, dict.fromkeys(leaked))


def _update_attributes(heads: HeadTable, head: Head, changes: Mapping[str, Any]) -> Head:
    if not changes:
        return head
    return heads.intern_head(
        head.name, {**head.attrs, **changes}, head.operand_types, head.result_types, head.body
    )


def assign_attributes(
    heads: HeadTable, match: MatchedOps, ops: Sequence[NewOp], replaces_root: bool
) -> list[Head] | None:
    """Return the heads of `ops` with their inherited attributes, or None if that invalidates an attribute.

    `replaces_root` is true if the last of `ops` produces all the results of `match.root`.
    """
    result = [op.head if op.origin else remove_leaked_attributes(heads, op.head, match.heads) for op in ops]
    pairs = [(op.origin, index) for index, op in enumerate(ops) if op.origin]
    for old, index, excluded in _pair_ops(match, ops, replaces_root):
        result[index] = inherit_attributes(
            heads, old, result[index], {*match.named_attributes, *ops[index].explicit_attributes, *excluded}
        )
        pairs.append((old, index))
    return None if any(invalidates_attribute(old, result[index]) for old, index in pairs) else result


def _pair_ops(
    match: MatchedOps, ops: Sequence[NewOp], replaces_root: bool
) -> list[tuple[Head, int, Collection[str]]]:
    """Return triples: a matched op, the index of the op that replaces it, and the attributes to exclude."""
    root, inner = match.root, match.heads[1:]
    indices: dict[str, list[int]] = {}
    for index, op in enumerate(ops):
        if not op.head.constant:
            indices.setdefault(op.head.name, []).append(index)
    inner_names = [head.name for head in inner]
    pairs: list[tuple[Head, int, Collection[str]]] = []
    for name in dict.fromkeys(inner_names):
        if name != root.name and len(indices.get(name, ())) == 1:
            # An op that replaces several gets the attributes on which they agree.
            first, *others = [head for head in inner if head.name == name]
            differing = [
                key
                for key in first.discardable
                if any(head.attrs.get(key) != first.attrs[key] for head in others)
            ]
            pairs.append((first, indices[name][0], differing))
    if any(op.origin is root for op in ops):
        return pairs
    if root.name in indices:
        return [(root, indices[root.name][-1], ()), *pairs]
    if not replaces_root or ops[-1].head.constant:
        return pairs
    # If the root is folded into its operand's op, only its shape-dependent attributes remain valid.
    is_absorbed = ops[-1].origin is not None or ops[-1].head.name in inner_names
    excluded = root.discardable.difference(list_shape_dependent(root)) if is_absorbed else ()
    return [*pairs, (root, len(ops) - 1, excluded)]
