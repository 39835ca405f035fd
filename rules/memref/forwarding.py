"""Store-to-load forwarding, and elimination of redundant loads and of redundant or dead stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from eggfold.engine import (
    ANY,
    AffineMap,
    Editor,
    Op,
    Ops,
    Replacement,
    Type,
    Value,
    constants,
    refine,
    restructure,
    variables,
)
from eggfold.rules.analysis.aliasing import Footprint, convert_to_index, may_write
from eggfold.rules.analysis.buffers import iter_preceding_ops
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.dialects import affine, arith, memref, vector

RULE_SET = "folds"

m, x, at, beside, state, last, first = variables("m x at beside state last first")
here, there = constants("here there")

MAX_SCAN_DISTANCE = 32
"""The maximum number of stores that a load scans for a value to forward."""


def make_load_ops() -> Ops:
    return memref.load | vector.load | affine("load vector_load")


def make_store_ops() -> Ops:
    return memref.store | vector.store | affine("store vector_store")


_LOADS, _STORES = make_load_ops(), make_store_ops()


@dataclass(frozen=True)
class Access:
    """The elements that a load or a store accesses, and the type of the value that it transfers."""

    footprint: Footprint
    value_type: Type

    @staticmethod
    def from_op(op: Value | Op) -> Access:
        head, is_store = op.head, op.head.name in _STORES
        buffer, *operands = list[Any](op.operands)[is_store:]
        type, rank, index_map = (
            head.operand_types[0] if is_store else head.type,
            buffer.type.rank,
            head.attrs.get("map"),
        )
        start: Sequence[Index | int]
        if isinstance(index_map, AffineMap):
            start = Index.apply_map(index_map, operands)
        elif index_map is None:
            start = list(map(convert_to_index, operands))
        else:  # The map is too deep to be parsed, so each index is a distinct unknown.
            unknowns: list[Any] = [object() for _ in range(rank)]
            start = list(map(Index.from_value, unknowns))
        if type == buffer.type.element or (type.count == 1 and not type.is_scalable):
            return Access(Footprint(buffer, start, (1,) * rank), type)
        lane_counts = [
            inf if is_scalable else size for size, is_scalable in zip(type.sizes, type.scalable, strict=True)
        ]
        extents = ([1] * rank + lane_counts)[len(lane_counts) :]
        return Access(Footprint(buffer, start, extents, may_cross_rows=True), type)

    def may_overlap(self, other: Access) -> bool:
        return self.footprint.may_overlap(other.footprint)


def _forward_stored_value(root: Value, last: Value) -> Replacement:
    """A load returns the value last stored at its location, if no later store may overlap that location."""
    loaded = Access.from_op(root)
    for _ in range(MAX_SCAN_DISTANCE):
        if last.op not in _STORES:
            break
        written = Access.from_op(last)
        if written == loaded:
            return None if written.footprint.may_overlap_itself else last.operands[0]
        if written.may_overlap(loaded):
            break
        last = last.after
    return None


def _expand_index(value: Value) -> Index:
    """Return `value` as an expression in its operands, so that `i + 1` provably differs from `i`."""
    if value.op in affine.apply and isinstance(value.attrs["map"], AffineMap):
        return Index.apply_map(value.attrs["map"], value.operands)[0]
    return (
        Index.from_value(value.operands[0]) + value.operands[1]
        if value.op in arith.addi
        else Index.from_value(value)
    )


@refine(memref.load(m, *at, after=memref.store(ANY, m, *beside, after=memref.store(x, m, *at))), eager=True)
def load_past_neighbour(m: Value, x: Value, at: list[Value], beside: list[Value]) -> Replacement:
    """A load returns the value stored at its location, past one store at a constant distance from it."""
    if len(at) != len(beside):
        return None
    loaded, stored = (
        Footprint(m, list(map(_expand_index, indices)), (1,) * len(at)) for indices in (at, beside)
    )
    return None if stored.may_overlap(loaded) else x


def _is_same_access(root: Value, first: Value) -> bool:
    return Access.from_op(root) == Access.from_op(first)


load_of_store = refine(make_load_ops()(m, *ANY, after=last @ make_store_ops()(ANY, m, *ANY)), eager=True)(
    _forward_stored_value
)

store_of_loaded = refine(
    make_store_ops()(first @ make_load_ops()(m, *at, after=state), m, *at, after=state),
    [],
    when=_is_same_access,
)
store_of_stored = refine(
    make_store_ops()(x, m, *at, after=first @ make_store_ops()(x, m, *at)), [], when=_is_same_access
)


@restructure(_STORES(ANY, m, *at, after=_STORES(ANY, m, *at)))
def store_over_store(op: Op, editor: Editor) -> None:
    """A store is erased if it is overwritten before any op can read it."""
    written = Access.from_op(op)
    for earlier in iter_preceding_ops(op):
        if earlier.name in _STORES and Access.from_op(earlier) == written:
            editor.erase(earlier)
            return
        if earlier.name not in _STORES and editor.effects(earlier):
            return


@restructure(_LOADS(m, *here, after=make_store_ops()(ANY, m, *there)))
def load_of_loaded(op: Op, editor: Editor) -> None:
    """A load reuses an earlier load of its location, if no op between them may write that location."""
    loaded = Access.from_op(op)
    for earlier in iter_preceding_ops(op):
        if earlier.name in _LOADS and Access.from_op(earlier) == loaded:
            editor.replace(op, earlier.results)
            return
        is_store = earlier.name in _STORES
        if Access.from_op(earlier).may_overlap(loaded) if is_store else may_write(earlier, op.operands[0]):
            return
