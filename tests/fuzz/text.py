"""A program as text, and its conversions to a live module and to the interpreter's model."""

import io
import re
from dataclasses import dataclass
from functools import cache

from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.printer import TextPrinter
from eggfold.rules import load_dialects

ir = source.load_bindings()


@cache
def _get_context_pool():
    return source.ContextPool(ir)


@cache
def _get_dialects():
    return DeclaredDialects(load_dialects().declarations)


def parse_module(text):
    """Return the verified module for `text`. Raises `InputError`."""
    return source.parse_source(text, "<fuzz>", _get_context_pool().get_context(text)).module


def get_functions(module):
    """Return the model of each function in `module`, by name."""
    root = LiveProgram(module, HeadTable(_get_dialects())).root
    return {op.attrs["sym_name"]: op for op in root.body if op.name == "func.func"}


def print_ops(ops):
    """Print `ops` in the syntax of LLVM 22, whose tools run the programs."""
    buffer = io.BytesIO()
    for op in ops:
        TextPrinter(op, 22, "<fuzz>", local_scope=True).write_text(buffer)
        buffer.write(b"\n")
    return re.sub(r"\n+", "\n", buffer.getvalue().decode())


@dataclass(frozen=True)
class FuzzProgram:
    kernel: str
    """The functions to optimize."""
    harness: str
    """`@main` and the private functions, which build the inputs and print the results. Not optimized."""

    @staticmethod
    def from_module(module):
        texts = [print_ops([op]) for op in module.body.operations]
        harness = [text for text in texts if text.startswith(("func.func @main(", "func.func private"))]
        return FuzzProgram("".join(text for text in texts if text not in harness), "".join(harness))

    @property
    def declarations(self):
        """The declarations of the private functions in `harness`."""
        return "".join(
            f"{signature}\n" for signature in re.findall(r"(?m)^(func.func private .*) \{$", self.harness)
        )

    def __str__(self):
        return self.kernel + self.harness
