"""Ops, blocks and regions. A frontend reads them from MLIR, the engine edits them, and the frontend
writes the edits back. `handle` and `location` belong to the frontend: a new object has no handle.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.types import Type


class Ssa:
    """An op's result or a block's argument."""

    __slots__ = ("handle", "owner", "position", "type")

    def __init__(self, type: Type, owner: Op | Block, position: int, handle: Any = None) -> None:
        self.type = type
        self.owner = owner
        self.position = position
        self.handle = handle

    @property
    def definer(self) -> Op | None:
        return self.owner if isinstance(self.owner, Op) else None

    @property
    def block(self) -> Block | None:
        return self.owner.block if isinstance(self.owner, Op) else self.owner

    @property
    def constant(self) -> Constant | None:
        return self.owner.head.constant if isinstance(self.owner, Op) else None

    @property
    def integer(self) -> int | None:
        """The signed value of an integer constant, scalar or splat."""
        constant = self.constant
        return constant.signed if constant else None


class Op:
    """`operands` and `successors` are reassigned, never mutated. Only a new op's `head` may be reassigned."""

    __slots__ = (
        "block",
        "handle",
        "head",
        "location",
        "next",
        "operands",
        "previous",
        "regions",
        "results",
        "successors",
    )

    def __init__(
        self,
        head: Head,
        operands: tuple[Ssa, ...],
        regions: tuple[Region, ...] = (),
        successors: tuple[Block, ...] = (),
        location: Any = None,
        handle: Any = None,
    ) -> None:
        self.head = head
        self.operands = operands
        types = head.result_types
        self.results: tuple[Ssa, ...] = (
            (Ssa(types[0], self, 0),)
            if len(types) == 1
            else tuple([Ssa(type, self, position) for position, type in enumerate(types)])
        )
        self.regions = regions
        self.successors = successors
        self.location = location  # copied to the ops that replace this one
        self.handle = handle
        self.block: Block | None = None
        self.previous: Op | None = None
        self.next: Op | None = None
        for region in regions:
            region.op = self

    @property
    def name(self) -> str:
        return self.head.name

    @property
    def attrs(self) -> Any:
        return self.head.attrs

    @property
    def groups(self) -> list[list[Ssa]]:
        return self.head.group_operands(self.operands)

    @property
    def buffer(self) -> Ssa | None:
        """The operand that a read or write accesses. If None, the op may access any memory."""
        position = self.head.traits.buffer
        return self.operands[position] if position < len(self.operands) else None

    @property
    def parent(self) -> Op | None:
        return self.block.parent if self.block else None

    @property
    def body(self) -> Block:
        """The entry block of the first region."""
        return self.regions[0].blocks[0]

    def remove_from_block(self) -> None:
        """Remove the op from its block."""
        block, previous, next_op = self.block, self.previous, self.next
        assert block is not None
        if previous:
            previous.next = next_op
        else:
            block.first = next_op
        if next_op:
            next_op.previous = previous
        else:
            block.last = previous
        self.block = self.previous = self.next = None

    def walk(self) -> list[Op]:
        """Return this op and all nested ops, in preorder."""
        ops = [self]
        stack = [block.first for region in self.regions for block in region.blocks][::-1]
        while stack:
            op = stack.pop()
            while op:
                ops.append(op)
                if op.regions:
                    stack.append(op.next)
                    stack += [block.first for region in op.regions for block in region.blocks][::-1]
                    break
                op = op.next
        return ops

    def __repr__(self) -> str:
        return f"<{self.head}>"


class Block:
    """A doubly linked list of ops, so that insertion and removal take constant time."""

    __slots__ = ("arguments", "first", "handle", "last", "region")

    def __init__(self, types: Iterable[Type] = (), handle: Any = None) -> None:
        self.arguments = tuple([Ssa(type, self, position) for position, type in enumerate(types)])
        self.handle = handle
        self.region: Region | None = None
        self.first: Op | None = None
        self.last: Op | None = None

    @property
    def parent(self) -> Op | None:
        return self.region.op if self.region else None

    @property
    def terminator(self) -> Op:
        assert self.last is not None
        return self.last

    def insert_op(self, op: Op, before: Op | None = None) -> None:
        """Insert the detached `op` in front of `before`, or at the end if `before` is None."""
        previous = before.previous if before else self.last
        op.block, op.previous, op.next = self, previous, before
        if previous:
            previous.next = op
        else:
            self.first = op
        if before:
            before.previous = op
        else:
            self.last = op

    def __iter__(self) -> Iterator[Op]:
        """Yield the ops in order. The caller may remove the op that was just yielded."""
        op = self.first
        while op:
            next_op = op.next
            yield op
            op = next_op


class Region:
    __slots__ = ("blocks", "op")

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks = list(blocks)
        self.op: Op | None = None
        for block in blocks:
            block.region = self
