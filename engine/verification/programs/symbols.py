"""Pairing the members of two modules, and finding those on which a function depends."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from eggfold.engine.ir.attributes import Array, Blob, Verbatim, quote_string
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Effect, Regions
from eggfold.engine.ir.types import Type
from eggfold.engine.ir.visibility import SYMBOL_VISIBILITY, is_public
from eggfold.engine.pipeline import is_symbol_table_member
from eggfold.engine.verification.programs.results import OpPair

NAME, SIGNATURE = "sym_name", "function_type"

_PART = r'@("(?:[^"\\]|\\.)*"|[\w$.]+)'
_REFERENCE = re.compile(rf"{_PART}(?:::{_PART})*")

SymbolReference = tuple[str, ...]
"""The components of `@outer::@inner`, each quoted and escaped as in MLIR."""


def is_function(op: Op) -> bool:
    return SIGNATURE in op.attrs


def has_body(op: Op) -> bool:
    return bool(op.regions and op.regions[0].blocks)


def is_symbol_table(op: Op) -> bool:
    """Return whether `op` is a module that contains only members."""
    blocks = [block for region in op.regions for block in region.blocks]
    if op.head.traits.regions is not Regions.ISOLATED or is_function(op) or len(blocks) != 1:
        return False
    return not blocks[0].arguments and all(map(is_symbol_table_member, blocks[0]))


def get_semantic_attributes(op: Op) -> dict[str, Any]:
    """Return the attributes that affect the behaviour of the symbol `op`."""
    return {name: value for name, value in op.attrs.items() if name not in (NAME, SYMBOL_VISIBILITY)}


def pair_members(first: Op, second: Op) -> list[OpPair]:
    """Pair members by name, and unnamed members by order. The two modules form a pair too."""
    pairs, pending = [], [OpPair(first, second)]
    while pending:
        pairs.append(pending.pop())
        lhs, rhs = pairs[-1]
        if lhs and rhs and is_symbol_table(lhs) and is_symbol_table(rhs):
            lhs_members, rhs_members = _collect_members(lhs), _collect_members(rhs)
            pending += reversed(
                [OpPair(lhs_members.get(key), rhs_members.get(key)) for key in lhs_members | rhs_members]
            )
    return pairs


def _collect_members(table: Op) -> dict[str | int, Op]:
    indices = count()
    members: dict[str | int, Op] = {}
    for op in table.body:
        name = op.attrs.get(NAME)
        members[name if isinstance(name, str) and name not in members else next(indices)] = op
    return members


def parse_reference(text: str) -> SymbolReference:
    return tuple(part if part.startswith('"') else quote_string(part) for part in re.findall(_PART, text))


def find_references(op: Op) -> Iterator[SymbolReference]:
    pending = list(op.attrs.values())
    for value in pending:
        if isinstance(value, Array):
            pending += value
        elif isinstance(value, Verbatim | Type | Blob):
            text = value.elided_text if isinstance(value, Blob) else str(value)
            yield from (parse_reference(match[0]) for match in _REFERENCE.finditer(text))


class SymbolResolver:
    def __init__(self) -> None:
        self._tables: dict[Op, dict[str, Op]] = {}

    def _get_table(self, scope: Op) -> dict[str, Op]:
        if scope not in self._tables:
            ops = [op for region in scope.regions for block in region.blocks for op in block]
            self._tables[scope] = {quote_string(str(op.attrs[NAME])): op for op in ops if NAME in op.attrs}
        return self._tables[scope]

    def resolve_in_scope(self, scope: Op, reference: SymbolReference) -> Op | None:
        symbol: Op | None = scope
        for part in reference:
            symbol = self._get_table(symbol).get(part) if symbol else None
        return symbol

    def resolve_reference(self, user: Op, reference: SymbolReference) -> Op | None:
        scope = user.parent
        while scope and reference[0] not in self._get_table(scope):
            scope = scope.parent
        return self.resolve_in_scope(scope, reference) if scope else None

    def find_dependencies(self, first: Op, second: Op) -> list[OpPair]:
        """Return the pairs that must hold for each symbol to behave in `second` as it does in `first`."""
        nested_ops, dependencies = set(second.walk()[1:]), dict[OpPair, None]()
        for op in second.walk():
            for reference in find_references(op):
                if (target := self.resolve_reference(op, reference)) not in nested_ops:
                    dependencies[OpPair(self.resolve_reference(first, reference), target)] = None
        return [dependency for pair in dependencies for dependency in _expand_pair(pair)]

    def find_callee(self, op: Op) -> Op | None:
        """Return the function whose body the interpreter runs for `op`, or None."""
        if op.head.effect is not Effect.UNKNOWN or not op.head.traits.meaning:
            return None
        return next(self._find_referenced_functions(op), None)

    def _find_referenced_functions(self, op: Op) -> Iterator[Op]:
        targets = (self.resolve_reference(op, reference) for reference in find_references(op))
        return (target for target in targets if target and is_function(target) and has_body(target))

    def collect_reachable_ops(self, function: Op) -> list[Op]:
        """Return the ops in `function` and in all the functions that it references, transitively."""
        ops, seen = function.walk()[1:], {function}
        for op in ops:
            for referenced in self._find_referenced_functions(op):
                if referenced not in seen:
                    seen.add(referenced)
                    ops += referenced.walk()[1:]
        return ops

    def find_private_data(self, ops: Iterable[Op]) -> set[Op]:
        """Return the private symbols, other than functions, that `ops` refer to."""
        targets = (self.resolve_reference(op, reference) for op in ops for reference in find_references(op))
        return {target for target in targets if target and not is_function(target) and not is_public(target)}

    def find_external_dependencies(self, first: Op, second: Op) -> list[OpPair]:
        """Like `find_dependencies`, for a proof that runs the bodies of callees and assumes only the rest."""
        dependencies: dict[OpPair, None] = {}
        for function in (first, second):
            for op in self.collect_reachable_ops(function):
                for reference in () if self.find_callee(op) else find_references(op):
                    pair = OpPair(
                        self.resolve_reference(first, reference), self.resolve_reference(second, reference)
                    )
                    # A program cannot use a symbol that it does not declare.
                    if pair.first and pair.second:
                        dependencies[pair] = None
        return [dependency for pair in dependencies for dependency in _expand_pair(pair)]


def _expand_pair(pair: OpPair) -> list[OpPair]:
    if pair.first is pair.second:
        return []
    return pair_members(pair.first, pair.second) if pair.first and pair.second else [pair]
