"""Structural equivalence of functions, up to dead code, common subexpressions, and the order of pure ops and
of commutative operands.
"""

from collections.abc import Collection, Hashable
from functools import cached_property, lru_cache

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import FunctionLowering, Traversal, run_traversal
from eggfold.engine.explanation.recorder import snapshot_function
from eggfold.engine.extraction.elaboration import Elaborator
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.dominance import list_reachable_blocks
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.engine.ir.traits import Effect, Regions

FINGERPRINT_CACHE_SIZE = 64
"""The number of cached fingerprints. Most functions are queried once, and would otherwise stay in memory."""


def normalize_function(function: Op, heads: HeadTable) -> None:
    """Apply the engine's built-in steps, and no rule, to `function` until a fixpoint."""
    while True:
        graph = EGraph(heads)
        lowered = FunctionLowering(
            graph, lambda head, args: None, lambda head: False, function
        ).lower_function()
        elaboration = Elaborator(graph, {}, ())
        elaboration.elaborate_function(lowered)
        if not (remove_dead_code(function) or elaboration.changed or elaboration.reordered):
            return


def eliminate_common_subexpressions(function: Op, candidates: Collection[Op] | None = None) -> bool:
    """Erase the pure ops that duplicate an earlier op in scope, and return whether there were any.

    If `candidates` is not None, only those ops may be erased.
    """
    available_ops: dict[Hashable, list[Op]] = {}
    replacements: dict[Ssa, Ssa] = {}
    ops = function.walk()[1:]
    scopes: dict[Block | None, Block | None] = {}  # each enclosing block, and the outermost one visible in it
    block = None
    for op in ops:
        if op.block is not block:
            block = op.block
            _update_scopes(scopes, op)
        if op.head.effect is not Effect.PURE or op.regions or not op.results:
            continue
        operands = tuple([replacements.get(value, value) for value in op.operands])
        is_unordered = op.head.is_commutative and len(operands) == 2
        earlier = available_ops.setdefault(
            (scopes[block], op.head, frozenset(operands) if is_unordered else operands), []
        )
        while earlier and earlier[-1].block not in scopes:
            earlier.pop()
        if earlier and (candidates is None or op in candidates) and not _is_fixed(op):
            replacements.update(zip(op.results, earlier[-1].results, strict=True))
            op.remove_from_block()
        else:
            earlier.append(op)
    replace_operands(ops, replacements)
    return bool(replacements)


def _update_scopes(scopes: dict[Block | None, Block | None], op: Op) -> None:
    """Update `scopes` to contain exactly the blocks that enclose `op`."""
    block, parent = op.block, op.parent
    assert parent is not None
    innermost = block if block in scopes else parent.block
    while scopes and next(reversed(scopes)) is not innermost:
        scopes.popitem()
    is_transparent = parent.head.traits.regions in (Regions.ONCE, Regions.LOOP)
    scopes.setdefault(block, scopes.get(parent.block, block) if is_transparent else block)


def _is_fixed(op: Op) -> bool:
    return op.parent is not None and op.parent.head.traits.regions is Regions.FIXED


def replace_operands(ops: Collection[Op], replacements: dict[Ssa, Ssa]) -> None:
    for op in ops if replacements else ():
        op.operands = tuple([replacements.get(value, value) for value in op.operands])


class FingerprintCache:
    """Assigns equal integers to equivalent functions. A function must not change after it is queried."""

    def __init__(self, heads: HeadTable) -> None:
        self._heads = heads
        self._term_ids: dict[Hashable, int] = {}
        self.compute_fingerprint = lru_cache(FINGERPRINT_CACHE_SIZE)(self._compute_uncached)

    def _compute_uncached(self, function: Op) -> int:
        copy = snapshot_function(function)
        remove_dead_code(copy)
        terms = _TermEncoder(copy, self._term_ids)
        if terms.may_have_duplicates:
            normalize_function(copy, self._heads)
            terms = _TermEncoder(copy, self._term_ids)
        return terms.fingerprint


class _TermEncoder:
    """Identifies a pure op by its term, and any other op by its index among the effects."""

    def __init__(self, function: Op, term_ids: dict[Hashable, int]) -> None:
        self.may_have_duplicates = False
        """Whether value numbering could change the fingerprint. Equal pure ops already share a term."""
        self._function, self._term_ids = function, term_ids
        self._value_ids: dict[Ssa, int] = {}
        self._seen: set[Hashable] = set()
        region_ids: list[int] = []
        run_traversal(self._encode_region(region, 0, region_ids) for region in function.regions)
        self.fingerprint = self._intern_term(function.head, *region_ids)

    def _intern_term(self, *parts: Hashable) -> int:
        return self._term_ids.setdefault(parts, len(self._term_ids))

    @cached_property
    def _op_indices(self) -> dict[object, int]:
        return {op: index for index, op in enumerate(self._function.walk())}

    def _encode_unvisited_value(self, value: Ssa) -> int:
        """Encode an external value by identity, and a forward reference in a graph region by op index."""
        if value.owner not in self._op_indices:
            return self._intern_term(value)
        self.may_have_duplicates = True
        return self._intern_term("early", self._op_indices[value.owner], value.position)

    def _encode_region(self, region: Region, depth: int, region_ids: list[int]) -> Traversal:
        blocks: dict[Block, int] = {
            b: k for k, b in enumerate(list_reachable_blocks(region) if region.blocks else ())
        }
        value_ids, intern_term = self._value_ids, self._intern_term
        skeleton: list[int] = []
        for block, index in blocks.items():
            for value in block.arguments:
                value_ids[value] = intern_term("argument", depth, index, value.position)
            skeleton.append(intern_term("block", *(value.type for value in block.arguments)))
            for op in block:
                head = op.head
                operands = [
                    value_ids[value] if value in value_ids else self._encode_unvisited_value(value)
                    for value in op.operands
                ]
                if head.is_commutative and len(operands) == 2:
                    operands.sort()
                inner: list[int] = []
                for nested in op.regions:
                    yield self._encode_region(nested, depth + 1, inner)
                term = intern_term(head, *operands, None, *inner, None, *map(blocks.get, op.successors))
                if head.effect is Effect.READ or (inner and head.effect is Effect.PURE):
                    # The term of a region depends on its nesting depth.
                    key = (head, *operands) if inner else term
                    self.may_have_duplicates |= key in self._seen
                    self._seen.add(key)
                if head.effect is not Effect.PURE or not op.results:
                    skeleton.append(term)
                    term = intern_term("effect", depth, len(skeleton))
                for value in op.results:
                    value_ids[value] = intern_term(term, value.position)
        region_ids.append(intern_term("region", *skeleton))


def is_structurally_identical(first: Op, second: Op) -> bool:
    """Return whether two functions print identically, op for op."""
    ops = first.walk(), second.walk()
    if [op.head for op in ops[0]] != [op.head for op in ops[1]]:
        return False
    return _encode_uses(ops[0]) == _encode_uses(ops[1])


def _encode_uses(ops: list[Op]) -> list[object]:
    """Encode each operand and successor of `ops` by the index of the op or block that it refers to."""
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    indices: dict[object, int] = {item: index for index, item in enumerate([*ops, *blocks])}
    return [
        ([(indices.get(v.owner), v.position) for v in op.operands], [*map(indices.get, op.successors)])
        for op in ops
    ] + [[len(block.arguments), indices.get(block.first)] for block in blocks]
