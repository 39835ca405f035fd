"""The names of values in the source file, and names that are stable while a function is rewritten."""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from typing import Any

from eggfold.engine.ir.operations import Op, Region, Ssa
from eggfold.frontends.mlir.bindings import get_bindings

_NAME = r"%[\w$.-]+"
_SOURCE_LOCATION = re.compile(r'loc\("-":(\d+):(\d+)\)')
_RESULTS = re.compile(rf"((?:{_NAME}(?:\s*:\s*\d+)?\s*,\s*)*{_NAME}(?:\s*:\s*\d+)?)\s*=\s*\Z".encode())
_MAX_LOOKBEHIND = 2048


def find_source_names(root: Op, text: bytes) -> dict[Ssa, str]:
    """Return the source names (`%x`, or `%x#1` in a group) of the values of `root`, just read from `text`.

    The parser keeps no names, so they are found by location. A value with an explicit location is omitted.
    """
    line_starts = [0, *(match.end() for match in re.finditer(rb"\n", text))]

    def find_offset(handle: Any) -> int | None:
        location = _SOURCE_LOCATION.fullmatch(str(handle.location))
        return (
            line_starts[int(location[1]) - 1] + int(location[2]) - 1
            if location and 0 < int(location[1]) <= len(line_starts)
            else None
        )

    names: dict[Ssa, str] = {}
    for op in root.walk():
        if op.results and (offset := find_offset(op.handle)) is not None:
            line_start = text.rfind(b"\n", 0, max(text.rfind(b"=", 0, offset), 0)) + 1
            match = _RESULTS.search(text, max(line_start, offset - _MAX_LOOKBEHIND), offset)
            result_names = list(_expand_result_groups(match[1].decode())) if match else []
            if len(result_names) == len(op.results):
                names.update(zip(op.results, result_names, strict=True))
        for value in _list_block_arguments(op):
            offset = find_offset(value.handle)
            if offset is not None and (match := re.compile(_NAME.encode()).match(text, offset)):
                names[value] = match[0].decode()
    return names


def get_printed_names(functions: Sequence[Op], known: Container[Ssa]) -> dict[Ssa, str]:
    """Return the names that MLIR would print for the values of `functions`, as just read, except `known`."""
    names: dict[Ssa, str] = {}
    for function in functions:
        values = [
            v for op in function.walk() for v in (*op.results, *_list_block_arguments(op)) if v not in known
        ]
        state = (
            get_bindings(function.handle).AsmState(function.handle, use_local_scope=True) if values else None
        )
        names |= {value: value.handle.get_name(state) for value in values}
    return names


def _expand_result_groups(results: str) -> Iterator[str]:
    for name, count in re.findall(rf"({_NAME})(?:\s*:\s*(\d+))?", results):
        yield from [f"{name}#{k}" for k in range(int(count))] if count and count != "1" else [name]


def _list_block_arguments(op: Op) -> list[Ssa]:
    return [value for region in op.regions for block in region.blocks for value in block.arguments]


class ValueNamer:
    """Names the values of any later version of a program, so that a diff shows only what changed.

    Replacement ops inherit the location of the op that they replace, and the last of them takes its name.
    """

    def __init__(self, root: Op, source_names: dict[Ssa, str]) -> None:
        self._names_by_key: dict[Hashable, str] = {}
        self._names_by_location: dict[Hashable, str] = {}
        keys = _compute_value_keys(root.walk())
        self._source_names = {
            source_names[value].partition("#")[0] for value in keys if value in source_names
        }
        self._counts: Counter[Hashable] = Counter()
        for value, key in keys.items():
            if value in source_names and (value.constant or not value.definer):
                self._names_by_key[key] = source_names[value]
            elif value in source_names and value.definer and value.position == 0:
                self._names_by_location[id(value.definer.location)] = source_names[value]

    def __call__(self, root: Op) -> dict[Ssa, str]:
        ops = root.walk()
        keys = _compute_value_keys(ops)
        preferred_names = {
            value: self._names_by_key[key] for value, key in keys.items() if key in self._names_by_key
        }
        last_ops = {
            id(op.location): op for op in _filter_outermost_ops(ops) if op.results and not op.head.constant
        }
        preferred_names |= {
            op.results[0]: self._names_by_location[location_id]
            for location_id, op in last_ops.items()
            if location_id in self._names_by_location
        }
        names: dict[Ssa, str] = {}
        scopes: dict[Region | None, set[str]] = {}
        for op in ops:
            if op.results:
                self._assign_names(op.results, preferred_names, keys, scopes, names)
            for value in _list_block_arguments(op):
                self._assign_names([value], preferred_names, keys, scopes, names)
        return names

    def _assign_names(
        self,
        values: Sequence[Ssa],
        preferred_names: dict[Ssa, str],
        keys: dict[Ssa, Hashable],
        scopes: dict[Region | None, set[str]],
        names: dict[Ssa, str],
    ) -> None:
        """Assign names to `values`. The results of one op are named as a group, after the first."""
        first, visible_scopes = values[0], []
        block = first.block
        while block:
            visible_scopes.append(scopes.setdefault(block.region, set()))
            block = block.parent.block if block.parent else None
        name = preferred_names.get(first, "").partition("#")[0]
        while not name or any(name in scope for scope in visible_scopes):
            name = self._names_by_key[keys[first]] = self._generate_name(first, visible_scopes)
        if visible_scopes:
            visible_scopes[0].add(name)
        names.update({v: f"{name}#{v.position}" if len(values) > 1 else name for v in values})

    def _generate_name(self, value: Ssa, visible_scopes: list[set[str]]) -> str:
        prefix = "%cst" if value.constant else "%t" if value.definer else "%arg"
        if value.integer is not None and value.type.kind in ("integer", "index"):
            prefix = f"%c{value.integer}" + ("" if value.type.kind == "index" else f"_{value.type}")
        if (
            value.constant
            and prefix not in self._source_names
            and not any(prefix in scope for scope in visible_scopes)
        ):
            return prefix
        while True:
            name = f"{prefix}{'_' * bool(value.constant)}{self._counts[prefix]}"
            self._counts[prefix] += 1
            if name not in self._source_names:
                return name


def _filter_outermost_ops(ops: list[Op]) -> list[Op]:
    """Return `ops` without those in a region that was created together with its parent op."""
    return [op for op in ops if op.parent is None or op.parent.location is not op.location]


def _compute_value_keys(ops: list[Op]) -> dict[Ssa, Hashable]:
    """Return for each value a key that identifies it across copies of the program."""
    seen: Counter[Hashable] = Counter()
    keys: dict[Ssa, Hashable] = {}
    for op in ops:
        parts = [(v, (op.head, v.position)) for v in op.results] + [
            (v, (v.type,)) for v in _list_block_arguments(op)
        ]
        for value, part in parts:
            key = id(op.location), *part
            keys[value] = key, seen[key]
            seen[key] += 1
    return keys
