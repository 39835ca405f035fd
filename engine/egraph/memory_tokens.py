"""Memory tokens, which model the writes that a read can observe.

Buffers are partitioned into disjoint alias classes: one for each allocation, and one for all of a function's
arguments. A buffer of unknown origin may alias any of them. Each alias class has a chain of tokens, and a
read or write takes the current token of its alias class as its last operand.
"""

from collections.abc import Callable, Sequence

from eggfold.engine.ir.operations import Block, Op, Ssa
from eggfold.engine.ir.traits import Effect, Regions

AliasClass = Op | str
ARGUMENT_MEMORY, ANY_MEMORY = "outside", "anywhere"

MAX_ALIAS_CLASSES = 16
"""Bounds the work for each region. Discarding the token of an alias class is sound: it only loses folds."""


class AliasAnalysis:
    """The alias class of each buffer, and the alias classes that each op with regions may write."""

    def __init__(self, ops: Sequence[Op]) -> None:
        self._alias_classes: dict[Ssa, AliasClass] = {}
        self.written: dict[Op, set[AliasClass]] = {}
        for op in ops:
            traits = op.head.traits
            if traits.views is not None and op.results:
                self._alias_classes[op.results[0]] = self.get_alias_class(op.operands[traits.views])
            elif traits.allocates:
                self._alias_classes[op.results[0]] = op
        for op in reversed(ops[1:]):
            effect = op.head.effect
            if effect is Effect.UNKNOWN or effect is Effect.WRITE:
                alias_class = self.get_accessed_class(op) if effect is Effect.WRITE else ANY_MEMORY
                if op.regions:
                    self.written.setdefault(op, set()).add(alias_class)
                self._record_parent_writes(op, {alias_class})
            if op.regions and op in self.written:
                self._record_parent_writes(op, self.written[op])

    def _record_parent_writes(self, op: Op, alias_classes: set[AliasClass]) -> None:
        assert op.parent is not None
        written = self.written.setdefault(op.parent, set())
        written |= alias_classes if len(written) < MAX_ALIAS_CLASSES else {ANY_MEMORY}

    def get_alias_class(self, value: Ssa) -> AliasClass:
        if value in self._alias_classes:
            return self._alias_classes[value]
        block = value.owner
        if isinstance(block, Block) and block.region and block.region.blocks[0] is block:
            parent = block.region.op
            if parent and parent.head.traits.regions is Regions.ISOLATED:
                return ARGUMENT_MEMORY
        return ANY_MEMORY

    def get_accessed_class(self, op: Op) -> AliasClass:
        return self.get_alias_class(op.buffer) if op.buffer else ANY_MEMORY


class MemoryTokens:
    """The token of each alias class at one program point. A class without an entry gets a fresh token."""

    def __init__(self, make_token: Callable[[], int], tokens: dict[AliasClass, int] | None = None) -> None:
        self._make_token = make_token
        self._tokens = tokens or {}

    def copy(self) -> MemoryTokens:
        return MemoryTokens(self._make_token, dict(self._tokens))

    def get_token(self, alias_class: AliasClass) -> int:
        if alias_class not in self._tokens:
            self._set_token(alias_class, self._make_token())
        return self._tokens[alias_class]

    def record_write(self, alias_class: AliasClass, token: int | None = None) -> None:
        if alias_class == ANY_MEMORY:
            self._tokens.clear()
        else:
            self._tokens.pop(ANY_MEMORY, None)
            self._tokens.pop(alias_class, None)
        if token is not None:
            self._set_token(alias_class, token)

    def _set_token(self, alias_class: AliasClass, token: int) -> None:
        if len(self._tokens) == MAX_ALIAS_CLASSES:
            del self._tokens[next(iter(self._tokens))]
        self._tokens[alias_class] = token
