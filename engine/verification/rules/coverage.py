"""Branch coverage of a rule's Python code."""

import dis
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType

from eggfold.engine.errors import RuleError
from eggfold.engine.verification.rules.hints import list_code

_TOOL_IDS = (3, 4)
"""The ids that `sys.monitoring` reserves for no kind of tool."""

_FAILURE_OPCODES = ("LOAD_COMMON_CONSTANT", "RERAISE")
"""The opcodes that start the failure branch of an `assert` or an `except`."""

SourceSpan = tuple[str, dis.Positions]
"""A file name and a source range. The compiler may duplicate an expression; reaching any copy covers it."""


class Coverage:
    def __init__(self, functions: Iterable[FunctionType]) -> None:
        codes = {code: None for function in functions for code in list_code(function.__code__)}
        self._spans = {
            code: {
                instruction.offset: (code.co_filename, instruction.positions)
                for instruction in dis.get_instructions(code)
            }
            for code in codes
        }
        self._unreached: set[SourceSpan] = {span for code in codes for span in _list_branch_targets(code)}

    @property
    def unreached_count(self) -> int:
        return len(self._unreached)

    def list_unreached_lines(self) -> list[str]:
        lines = sorted({(os.path.basename(file), span.lineno or 0) for file, span in self._unreached})
        return [f"{file}:{line}" for file, line in lines]

    @contextmanager
    def record_branches(self) -> Iterator[None]:
        monitoring, event = sys.monitoring, sys.monitoring.events.INSTRUCTION
        tool_id = next(
            (candidate_id for candidate_id in _TOOL_IDS if monitoring.get_tool(candidate_id) is None), None
        )
        if tool_id is None:
            raise RuleError(f"error: other tools use the sys.monitoring ids {_TOOL_IDS}, and check needs one")
        monitoring.use_tool_id(tool_id, "eggfold")
        try:
            monitoring.register_callback(tool_id, event, self._mark_reached)
            for code in self._spans:
                monitoring.set_local_events(tool_id, code, event)
            monitoring.restart_events()
            yield
        finally:
            monitoring.free_tool_id(tool_id)

    def _mark_reached(self, code: CodeType, offset: int) -> object:
        self._unreached.discard(self._spans.get(code, {}).get(offset))
        return sys.monitoring.DISABLE


def _list_branch_targets(code: CodeType) -> Iterator[SourceSpan]:
    instructions = {instruction.offset: instruction for instruction in dis.get_instructions(code)}
    for _, *targets in code.co_branches():
        for target in map(instructions.get, targets):
            if (
                target
                and target.positions
                and target.positions.lineno
                and target.opname not in _FAILURE_OPCODES
            ):
                yield code.co_filename, target.positions
