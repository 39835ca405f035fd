"""Argument attributes that restrict what a caller may pass."""

import re

from eggfold.engine.ir.operations import Op

NOALIAS_ATTRIBUTE, NOUNDEF_ATTRIBUTE, RANGE_ATTRIBUTE, ALIGN_ATTRIBUTE = (
    "llvm.noalias",
    "llvm.noundef",
    "llvm.range",
    "llvm.align",
)

_STRING_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"')


def find_arguments_with_attribute(function: Op, attribute: str) -> list[int]:
    """Return the indices of the arguments of `function` that have `attribute`."""
    entry = re.compile(rf"(?:^\{{|, ){re.escape(attribute)}(?: =|[,}}])")
    dictionaries = function.attrs.get("arg_attrs", ())
    return [
        index for index, text in enumerate(dictionaries) if entry.search(_STRING_LITERAL.sub("", str(text)))
    ]
