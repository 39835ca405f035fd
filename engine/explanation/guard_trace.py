"""Finding the line at which a rule's guard or function rejected a match."""

import linecache
import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any

from eggfold.engine.language.rules import Function, Rule


class ReturnTracer:
    """Traces the next call of a function, and records the line at which it returns."""

    def __init__(self, function: Function) -> None:
        self._code = function.__code__
        self._line = self._code.co_firstlineno
        self._previous_profiler = sys.getprofile()
        sys.setprofile(self._handle_event)

    def _handle_event(self, frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame.f_code is self._code:
            self._line = frame.f_lineno
            self.stop_tracing()

    def stop_tracing(self) -> None:
        sys.setprofile(self._previous_profiler)

    def __str__(self) -> str:
        file = self._code.co_filename
        linecache.checkcache(file)
        text = linecache.getline(file, self._line).strip()
        return f"{file}:{self._line}: {text}".removesuffix(": ")


def call_traced(rule: Rule, function: Function, bindings: Mapping[str, Any]) -> tuple[Any, ReturnTracer]:
    tracer = ReturnTracer(function)
    try:
        return rule.call_with_bindings(function, bindings), tracer
    finally:
        tracer.stop_tracing()
