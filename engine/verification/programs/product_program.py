"""The product of two functions that have the same skeleton of effects, regions and blocks.

The product program is the first function with the second's pure ops and reads inserted at the corresponding
positions. The two then share their arguments, their memory tokens and the results of their effects. By
induction over an execution, the second refines the first if

- each operand of each op of the skeleton refines its counterpart, and
- each inserted op is defined wherever the first function is. So a division may not move out of its guard,
  or past a call that might never return.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from eggfold.engine.explanation.normalization import replace_operands
from eggfold.engine.explanation.recorder import snapshot_function
from eggfold.engine.ir.dominance import list_reachable_blocks
from eggfold.engine.ir.heads import KEEP, OPAQUE, HeadTable
from eggfold.engine.ir.operations import Block, Op, Ssa
from eggfold.engine.ir.region_terms import HeadWithCaptures, convert_region_to_term
from eggfold.engine.ir.traits import Effect, Regions
from eggfold.engine.verification.programs.results import FirstMismatch
from eggfold.engine.verification.programs.totality import TotalityAnalysis

MAX_WITNESSES = 32
"""The number of ops of the first function that are tried as evidence that an op of the second is defined."""


class SkeletonMismatch(Exception):
    def __init__(self, first_mismatch: FirstMismatch) -> None:
        self.first_mismatch = first_mismatch


@dataclass(frozen=True)
class RefinementGoal:
    """`target` must refine one of `sources`. All are values of the product program."""

    sources: Sequence[Ssa]
    target: Ssa
    first_mismatch: FirstMismatch


class _BlockSegment(NamedTuple):
    """A range of ops in a block in which control, once it has entered, reaches every op."""

    block: Block
    position: int


class ProductProgram:
    """Raises `SkeletonMismatch` if the skeletons differ.

    With `include_pure_regions`, pure ops with regions are part of the skeleton too.
    """

    def __init__(
        self, first: Op, second: Op, heads: HeadTable, totality: TotalityAnalysis, include_pure_regions: bool
    ) -> None:
        self.values: tuple[dict[Ssa, Ssa], dict[Ssa, Ssa]] = {}, {}
        """For each function, a map from its values to those of the product program."""
        self.function, second_copy = (
            snapshot_function(first, self.values[0]),
            snapshot_function(second, self.values[1]),
        )
        self.ops = tuple(
            dict(zip(f.walk(), c.walk(), strict=True))
            for f, c in ((first, self.function), (second, second_copy))
        )
        self.originals = {copy: op for ops in self.ops for op, copy in ops.items()}
        self.goals: list[RefinementGoal] = []
        self.inserted_ops: list[Op] = []
        self._heads = heads
        self._floating = _find_floating_ops(self.function, heads, include_pure_regions) | _find_floating_ops(
            second_copy, heads, include_pure_regions
        )
        self._shared: dict[Ssa, Ssa] = {}
        self._segments: dict[Op, _BlockSegment] = {}
        self._lhs_ops: dict[tuple[Block, str], list[Op]] = {}
        self._skeleton: list[tuple[Op, Op]] = []
        self._blocks: dict[Block, Block] = {}

        pending = [(self.function, second_copy)]
        while pending:
            pending += self._merge_regions(*pending.pop())
        replace_operands(self.ops[1].values(), self._shared)
        self.values[1].update({value: self._shared.get(copy, copy) for value, copy in self.values[1].items()})
        for lhs, rhs in self._skeleton:
            self._add_operand_goals(lhs, rhs)
        self._add_definedness_goals(totality)

    def _create_mismatch(self, lhs: Op | None, rhs: Op | None) -> FirstMismatch:
        return FirstMismatch(lhs and self.originals[lhs], rhs and self.originals[rhs])

    def _merge_regions(self, lhs: Op, rhs: Op) -> Iterator[tuple[Op, Op]]:
        """Pair the blocks of `lhs` and `rhs`, and yield the pairs of ops in them that have regions."""
        blocks = [[list_reachable_blocks(r) if r.blocks else [] for r in op.regions] for op in (lhs, rhs)]
        types = [
            [[[v.type for v in b.arguments] for b in region] for region in op_blocks] for op_blocks in blocks
        ]
        if types[0] != types[1]:
            raise SkeletonMismatch(self._create_mismatch(lhs, rhs))
        for region, rhs_region in zip(*blocks, strict=True):
            self._blocks.update(zip(rhs_region, region, strict=True))
            for block, rhs_block in zip(region, rhs_region, strict=True):
                self._shared.update(zip(rhs_block.arguments, block.arguments, strict=True))
                yield from self._merge_blocks(block, rhs_block)

    def _merge_blocks(self, block: Block, rhs_block: Block) -> Iterator[tuple[Op, Op]]:
        segment = _BlockSegment(block, 0)
        for (lhs_ops, lhs), (added, rhs) in zip_longest(
            self._split_block(block), self._split_block(rhs_block), fillvalue=([], None)
        ):
            for op in lhs_ops:
                self._lhs_ops.setdefault((block, op.name), []).append(op)
            for op in added:
                op.remove_from_block()
                block.insert_op(op, lhs)
            self.inserted_ops += added
            self._segments.update(dict.fromkeys([*lhs_ops, *added], segment))
            if lhs is None and rhs is None:
                continue
            if not (lhs and rhs and lhs.head is rhs.head):
                raise SkeletonMismatch(self._create_mismatch(lhs, rhs))
            if [self._blocks.get(successor) for successor in rhs.successors] != list(lhs.successors):
                raise SkeletonMismatch(self._create_mismatch(lhs, rhs))
            self._shared.update(zip(rhs.results, lhs.results, strict=True))
            self._skeleton.append((lhs, rhs))
            self._segments[lhs] = segment
            if lhs.regions or rhs.regions:
                yield lhs, rhs
            if lhs.regions or lhs.head.effect not in (Effect.WRITE, Effect.FRESH):
                segment = _BlockSegment(block, segment.position + 1)

    def _split_block(self, block: Block) -> list[tuple[list[Op], Op | None]]:
        """Return each skeleton op, and then None for the block's end, with the floating ops before it."""
        groups: list[tuple[list[Op], Op | None]] = []
        preceding_ops: list[Op] = []
        for op in block:
            if op in self._floating:
                preceding_ops.append(op)
            else:
                groups.append((preceding_ops, op))
                preceding_ops = []
        return [*groups, (preceding_ops, None)]

    def _add_operand_goals(self, lhs: Op, rhs: Op) -> None:
        self.ops[1][self.originals[rhs]] = lhs
        pairs = zip(lhs.operands, rhs.operands, strict=True)
        self.goals += [RefinementGoal([a], b, self._create_mismatch(lhs, rhs)) for a, b in pairs]
        if rhs.operands and lhs.block:
            keep = self._heads.intern_head(KEEP, {}, rhs.head.operand_types, ())
            lhs.block.insert_op(Op(keep, rhs.operands), lhs)

    def _add_definedness_goals(self, totality: TotalityAnalysis) -> None:
        """Add a goal for each inserted op that may be undefined.

        A term that refines a defined term is defined, and so are its subterms in the same segment.
        """
        covered = {(value.owner, self._segments[a]) for a, b in self._skeleton for value in b.operands}
        for op in reversed(self.inserted_ops):
            segment = self._segments[op]
            if (op, segment) not in covered:
                if not op.regions and totality.is_total(op.head, [value.constant for value in op.operands]):
                    continue
                sources = [witness.results[0] for witness in islice(self._find_witnesses(op), MAX_WITNESSES)]
                self.goals.append(RefinementGoal(sources, op.results[0], self._create_mismatch(None, op)))
            covered.update((value.owner, segment) for inner in op.walk() for value in inner.operands)

    def _find_witnesses(self, op: Op) -> Iterator[Op]:
        """Yield the first function's ops with the name and result types of `op` that run whenever it does."""
        segment: _BlockSegment | None = self._segments[op]
        while segment:
            block, position = segment
            assert block.region and block.parent
            entry = block.region.blocks[0]
            entry_ops = self._lhs_ops.get((entry, op.name), []) if entry is not block else []
            block_ops = [
                candidate
                for candidate in self._lhs_ops.get((block, op.name), ())
                if self._segments[candidate].position <= position
            ]
            yield from (
                candidate
                for candidate in reversed([*entry_ops, *block_ops])
                if candidate.head.result_types == op.head.result_types
            )
            segment = self._segments.get(block.parent)


def _find_floating_ops(function: Op, heads: HeadTable, include_pure_regions: bool) -> set[Op]:
    """Return the ops that only compute values, and so may have different positions in the two functions."""
    ops = function.walk()[1:]
    region_terms: dict[Op, HeadWithCaptures] = {}
    for op in reversed(ops):
        if op.regions:
            region_terms[op] = convert_region_to_term(op, heads, region_terms)
    fixed: set[Op | None] = {function} if function.head.traits.regions is Regions.FIXED else set()
    floating = set()
    for op in ops:
        if op.parent in fixed or op.head.traits.regions is Regions.FIXED:
            fixed.add(op)
        is_value = op.head.effect in (Effect.PURE, Effect.READ) and op.results and not op.successors
        is_closed = not op.regions or (not include_pure_regions and region_terms[op][0].body is not OPAQUE)
        if is_value and is_closed and op.parent not in fixed:
            floating.add(op)
    return floating
