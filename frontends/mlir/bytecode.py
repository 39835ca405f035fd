"""Checking bytecode before it is read, because MLIR's reader trusts its input.

Properties are stored by position, so the reader of another LLVM version can misread them silently.
Corruption in the middle of a file can make the reader crash, loop or exhaust memory. So can printing a
corrupt module that the reader accepts.
"""

import io
import math
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from eggfold.engine.processes import map_isolated
from eggfold.frontends.mlir.bindings import get_bindings, walk_ops
from eggfold.frontends.mlir.diagnostics import SourceDiagnostic, quote_path
from eggfold.frontends.mlir.nesting import NESTING_LIMIT_MESSAGE, exceeds_nesting_limit, find_excess_nesting

if sys.platform != "win32":
    import resource

# The CPU time and the bytes of memory that the isolated parse may use.
_BASE_SECONDS, _SECONDS_PER_BYTE = 3, 1e-5
_BASE_MEMORY, _MEMORY_PER_BYTE = 1 << 30, 400

MAGIC = b"ML\xefR"
# The format's version is a one-byte varint, and the producer a null-terminated string.
_PRODUCER = re.compile(re.escape(MAGIC) + rb"(?s:.)([ -~]{0,200})\0")
_LLVM_PRODUCER = re.compile(r"MLIR(\d+)\.")

type ParserFactory = Callable[[], Callable[[bytes], Any]]
"""A picklable factory of a parser with a new context. The parser returns a module or a `SourceDiagnostic`."""


def _read_producer(data: bytes) -> str | None:
    header = _PRODUCER.match(data)
    return header[1].decode() if header else None


@cache
def get_llvm_version(ir: Any) -> int:
    """Return the major version of the bindings, which only the bytecode that they write states."""
    buffer = io.BytesIO()
    context = ir.Context(load_on_create_dialects=[])
    ir.Module.create(ir.Location.unknown(context)).operation.write_bytecode(buffer)
    version = _LLVM_PRODUCER.match(_read_producer(buffer.getvalue()) or "")
    assert version, "MLIR names its version as the default producer"
    return int(version[1])


def check_producer(data: bytes, name: str, ir: Any) -> None:
    """Reject the bytecode of another LLVM version. StableHLO's portable artifacts are versioned by design."""
    producer, ir_version = _read_producer(data), get_llvm_version(ir)
    if producer is None:
        raise SourceDiagnostic(0, 0, "the header of this bytecode is damaged").to_input_error(name)
    version = _LLVM_PRODUCER.match(producer)
    if producer.startswith("StableHLO_v") or (version and int(version[1]) == ir_version):
        return
    cause = (
        f"this bytecode was written by '{producer}', and the bindings of LLVM {ir_version} could misread it"
    )
    tool = f"mlir-opt-{version[1]}" if version else "YOUR-OPT"
    advice = f"convert it to text with the version that wrote it: `{tool} {quote_path(name)} | eggfold opt`"
    raise SourceDiagnostic(0, 0, cause).to_input_error(name, advice)


def find_bytecode_error(data: bytes, make_parser: ParserFactory) -> SourceDiagnostic | None:
    """Return why `data` must not be parsed in this process, after parsing it in an isolated one."""
    (errors,) = map_isolated(partial(_list_errors, make_parser), [data])
    if errors is None:
        return SourceDiagnostic(
            0, 0, "MLIR's reader crashed or exceeded its resource limits on this bytecode"
        )
    return errors[0] if errors else None


def _list_errors(make_parser: ParserFactory, data: bytes) -> list[SourceDiagnostic] | None:
    parse_bytecode = make_parser()  # Importing the bindings must not count toward the limits.
    with _limit_resources(len(data)), suppress(Exception):  # An exception counts as a crash.
        return [error] if (error := _find_module_error(parse_bytecode(data))) else []
    return None


@contextmanager
def _limit_resources(byte_count: int) -> Iterator[None]:
    """Make this process crash if it uses more time or memory than parsing `byte_count` bytes can need."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            seconds = time.process_time() + _BASE_SECONDS + byte_count * _SECONDS_PER_BYTE
            limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: math.ceil(seconds)}
            with suppress(OSError):
                used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
                limits[resource.RLIMIT_AS] = used_bytes + _BASE_MEMORY + byte_count * _MEMORY_PER_BYTE
            for kind, limit in limits.items():
                original = resource.getrlimit(kind)
                with suppress(ValueError):  # The hard limit is lower.
                    resource.setrlimit(kind, (limit, original[1]))
                    stack.callback(resource.setrlimit, kind, original)
        yield


def _find_module_error(module: Any) -> SourceDiagnostic | None:
    if isinstance(module, SourceDiagnostic):
        return module
    if exceeds_nesting_limit(module.operation, get_bindings(module)):
        return SourceDiagnostic(0, 0, NESTING_LIMIT_MESSAGE)
    for op in walk_ops(module.operation):  # The bindings abort on a name that is not UTF-8.
        _ = op.name, list(op.attributes)
    outline = module.operation.get_asm(
        binary=True, large_elements_limit=16, large_resource_limit=16, assume_verified=True
    )
    module_body = outline.partition(b"module {")[2] or outline  # Text may omit the outermost module.
    return None if find_excess_nesting(module_body) is None else SourceDiagnostic(0, 0, NESTING_LIMIT_MESSAGE)
