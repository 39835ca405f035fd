"""Restructuring rules, and the edits that they can make to the program."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES, DenseArray
from eggfold.engine.ir.heads import Head, HeadTable
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.engine.ir.region_terms import insert_term_ops
from eggfold.engine.ir.traits import Effect, Regions
from eggfold.engine.ir.types import I32, Type
from eggfold.engine.language.plans import ReplacementPlanner
from eggfold.engine.language.replacements import ReplacementTracker
from eggfold.engine.language.rules import Rule, RuleDecorator, check_rule_arguments
from eggfold.engine.language.terms import Call, Ops, Term

Operands = Sequence[Ssa | Sequence[Ssa]]
"""A list among the operands is one group of `operandSegmentSizes`."""

_NO_EFFECT = frozenset((Effect.PURE, Effect.NESTED, Effect.YIELD))


def _iter_nested_ops(region: Region) -> Iterator[Op]:
    """Yield the ops of `region` at any depth, lazily."""
    stack = [region]
    while stack:
        for block in stack.pop().blocks:
            for op in block:
                yield op
                stack += op.regions


class Editor:
    """Edits one function and maintains its use lists. Ops that an edit leaves unused are removed later."""

    def __init__(
        self,
        function: Op,
        heads: HeadTable,
        symbols: dict[Block, dict[str, Op]],
        is_illegal: Callable[[Head], bool] = lambda head: False,
    ) -> None:
        self.heads = heads
        self._is_illegal = is_illegal
        self.edit_count = 0
        self._symbol_tables = symbols
        self._last_block_index = 0
        self._ops: set[Op] = set()
        self._users: dict[Ssa | Block, dict[Op, None]] = {}
        self._register_ops(function.walk())
        self.has_invalid_attribute = False
        """Whether an edit changed the shape of an op that has a sharding or a layout attribute."""
        self._root: Op | None = None
        self._replacements = ReplacementTracker(heads)

    def apply_rule(self, rule: Rule, op: Op) -> Collection[str]:
        """Run a restructuring rule on `op`, and return the names of the ops that it creates.

        The new ops inherit the discardable attributes of the ops that they replace.
        """
        assert rule.function is not None
        self._root, self._replacements = op, ReplacementTracker(self.heads)
        rule.call_user_function(rule.function, op, self)
        self.has_invalid_attribute |= not self._replacements.transfer_attributes(op, self._ops)
        return self._replacements.new_op_names

    def _register_ops(self, ops: Iterable[Op]) -> None:
        users = self._users
        for op in ops:
            self._ops.add(op)
            for value in op.operands:
                users.setdefault(value, {})[op] = None
            for block in op.successors:
                users.setdefault(block, {})[op] = None

    def _drop_uses(self, op: Op) -> None:
        all_used: list[Ssa | Block] = [*op.operands, *op.successors]
        for used in all_used:
            self._users[used].pop(op, None)

    @property
    def op_count(self) -> int:
        """The number of ops in the function."""
        return len(self._ops)

    def contains_op(self, op: Op) -> bool:
        """Return whether `op` is still part of the function."""
        return op in self._ops

    def users(self, value: Ssa | Block, within: Region | None = None) -> list[Op]:
        """Return the ops that use a value or branch to a block, without duplicates."""
        users = self._users.get(value, {})
        if within is None:
            return list(users)
        # Iterate over the region or over the users, whichever is smaller.
        inside = list(islice(_iter_nested_ops(within), len(users) + 1))
        if len(inside) <= len(users):
            return [op for op in inside if op in users]
        return [op for op in users if self.is_inside(op, within)]

    def is_used(self, value: Ssa) -> bool:
        return bool(self._users.get(value))

    def is_illegal(self, op: Op) -> bool:
        """Return whether the dialect of `op` is being lowered, so that any replacement is preferable."""
        return self._is_illegal(op.head)

    def effects(self, op: Op) -> set[Effect]:
        """Return the effects of `op` and its nested ops. The set is empty for a pure op."""
        return {inner.head.effect for inner in (op.walk() if op.regions else (op,))} - _NO_EFFECT

    def is_inside(self, item: Ssa | Op, scope: Op | Region) -> bool:
        """Return whether `item` is defined inside `scope`, which is a region or an op with regions."""
        block = item.block
        while block and block.region and block.region.op:
            if scope is block.region or scope is block.region.op:
                return True
            block = block.region.op.block
        return False

    def symbol(self, name: str, user: Op) -> Op | None:
        """Return the op that `@name` resolves to in the symbol table nearest to `user`, or None."""
        block = user.block
        while block and block.parent:
            parent = block.parent
            if parent.head.traits.regions in (Regions.ISOLATED, Regions.UNKNOWN):
                if block not in self._symbol_tables:
                    self._symbol_tables[block] = {
                        op.attrs["sym_name"]: op for op in block if "sym_name" in op.attrs
                    }
                if self._symbol_tables[block]:
                    return self._symbol_tables[block].get(name.removeprefix("@"))
            block = parent.block
        return None

    def build(self, term: Term, type: Type, before: Op) -> Ssa:
        """Insert the ops of `term` in front of `before`, and return the term's value."""
        return self._build_terms([term], [type], before, self._root)[0]

    def _build_terms(
        self, terms: Term | Sequence[Term], types: Sequence[Type], before: Op, replaced: Op | None
    ) -> list[Ssa]:
        """Insert the ops of `terms` in front of `before`. Constants use the dialect of `replaced`."""
        assert before.block is not None
        planner = ReplacementPlanner(
            self.heads, root=replaced.head if replaced else None, is_illegal=self._is_illegal
        )
        plan = planner.build_plan(terms, types)
        values = [value for value in plan.inputs if isinstance(value, Ssa)]
        for op in insert_term_ops(plan.ops, values, self.heads, before.block, before, before.location):
            self._register_ops(op.walk())
            self._replacements.record_new(op, before)
        return [values[output] for output in plan.outputs]

    def create(
        self,
        ops: Ops | str,
        operands: Operands,
        types: Sequence[Type],
        at: Op | Block,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        **attrs: Any,
    ) -> Op:
        """Create an op before the op `at`, or at the end of the block `at`. It takes over `regions`."""
        groups = [[operand] if isinstance(operand, Ssa) else list(operand) for operand in operands]
        if not all(isinstance(operand, Ssa) for operand in operands):
            attrs[OPERAND_SEGMENT_SIZES] = DenseArray(map(len, groups), I32)
        flat_operands = tuple(value for group in groups for value in group)
        name = ops if isinstance(ops, str) else ops.names[0]
        head = self.heads.intern_head(name, attrs, [value.type for value in flat_operands], types)
        owner = next((region.op for region in regions if region.op), at)
        for region in regions:
            if region.op:
                region.op.regions = tuple(other for other in region.op.regions if other is not region)
        neighbor = at if isinstance(at, Op) else at.last or at.parent
        op = Op(
            head, flat_operands, tuple(regions), tuple(successors), neighbor.location if neighbor else None
        )
        self._insert_op(op, at)
        self._register_ops([op])
        self._replacements.record_new(op, owner, attrs)
        return op

    def rebuild(self, op: Op, operands: Operands, types: Sequence[Type] | None = None, **attrs: Any) -> Op:
        """Create a copy of `op` with other `operands` or `attrs`, which takes its regions and successors.

        Without `types`, the new op replaces `op`. With `types`, the caller must replace `op`.
        """
        result_types = op.head.result_types if types is None else types
        new = self.create(op.name, operands, result_types, op, op.regions, op.successors, **op.attrs | attrs)
        self._replacements.record_old(op, new)
        if types is None:
            self.replace(op, new.results)
        return new

    def replace(self, op: Op, replacement: Term | Sequence[Term]) -> None:
        """Replace the results of `op`, by one op with as many results or by a term each, and erase `op`."""
        for old, new in zip(
            op.results, self._build_terms(replacement, op.head.result_types, op, op), strict=True
        ):
            self.replace_uses(old, new)
        self.erase(op)

    def replace_uses(self, old: Ssa, new: Ssa, where: Callable[[Op], bool] | Region | None = None) -> None:
        """Replace `old` by `new` in all users, or in those that `where`, a predicate or a region, selects."""
        if old.type != new.type:
            raise TypeError(f"a value of type {new.type} cannot replace one of type {old.type}")
        if where is None and old.definer:
            self._replacements.record_old(old.definer, new.definer)
        for user in self.users(old, where if isinstance(where, Region) else None) if old is not new else ():
            if not callable(where) or where(user):
                del self._users[old][user]
                self._users.setdefault(new, {})[user] = None
                user.operands = tuple(new if operand is old else operand for operand in user.operands)
                self.edit_count += 1

    def erase(self, op: Op) -> None:
        """Erase `op` and its nested ops. Its results must be unused."""
        for inner in op.walk():
            self._drop_uses(inner)
            self._ops.remove(inner)
        self._replacements.record_old(op)
        op.remove_from_block()
        self.edit_count += 1

    def move(self, op: Op, at: Op | Block) -> None:
        """Move `op` before the op `at`, or to the end of the block `at`."""
        op.remove_from_block()
        self._insert_op(op, at)

    def _insert_op(self, op: Op, at: Op | Block) -> None:
        block = at if isinstance(at, Block) else at.block
        assert block is not None
        block.insert_op(op, at if isinstance(at, Op) else None)
        self.edit_count += 1

    def splice(self, block: Block, arguments: Sequence[Ssa | None], at: Op | Block) -> None:
        """Move all ops of `block` to `at`, substituting `arguments` (None if unused) for its arguments."""
        for old, new in zip(block.arguments, arguments, strict=True):
            if new is not None:
                self.replace_uses(old, new)
        for op in block:
            self.move(op, at)

    def inline(self, block: Block, arguments: Sequence[Ssa | None], at: Op | Block) -> list[Ssa]:
        """Like `splice`, but erase the terminator and return its operands."""
        terminator = block.terminator
        self.splice(block, arguments, at)
        self.erase(terminator)
        return list(terminator.operands)

    def position(self, block: Block) -> int:
        """Return the index of `block` in its region. Edits are local, so search near the previous result."""
        assert block.region is not None
        blocks, search_radius = block.region.blocks, 16
        while True:
            with suppress(ValueError):
                self._last_block_index = blocks.index(
                    block,
                    max(self._last_block_index - search_radius, 0),
                    self._last_block_index + search_radius,
                )
                return self._last_block_index
            assert search_radius < self._last_block_index + len(blocks), "the block is not in its region"
            search_radius *= 4

    def place_block(self, block: Block, region: Region, before: Block | None = None) -> None:
        """Move `block` into `region`, in front of `before` or at the end."""
        self.remove_block(block)
        region.blocks.insert(self.position(before) if before else len(region.blocks), block)
        block.region = region

    def remove_block(self, block: Block) -> None:
        """Remove `block` from its region. Unreachable blocks are removed automatically."""
        if block.region:
            del block.region.blocks[self.position(block)]
            block.region = None
        self.edit_count += 1


def restructure(
    pattern: Call, *, name: str = "", examples: Iterable[str] = ()
) -> Callable[[Callable[[Op, Editor], object]], Rule]:
    """Declare a rule that edits regions, blocks or effects. It runs on each matching op, between rounds."""
    caller = sys._getframe(1)
    rule = Rule(name, "restructuring", pattern, caller.f_code.co_filename, caller.f_lineno)
    check_rule_arguments(rule, examples)
    return RuleDecorator(replace(rule, examples=tuple(examples)))
