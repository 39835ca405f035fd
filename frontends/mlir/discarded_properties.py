"""Detection of properties in generic form that MLIR's parser would discard without a diagnostic."""

import re

from eggfold.frontends.mlir.diagnostics import SourceDiagnostic
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.scanner import (
    SPACE,
    STRING,
    STRING_OR_COMMENT,
    get_line_and_column,
    parse_dictionary,
)

# A dictionary without nested braces is captured, so that duplicates are parsed only once.
_OP_WITH_PROPERTIES = re.compile(
    rb'"(?P<name>[\w$.]++)"%(space)s\((?:[^)/]++|%(inert)s)*+\)%(space)s(?:\[[^\]]*+\]%(space)s)?<%(space)s'
    rb'(?=(?P<flat>\{(?:[^{}"/]++|%(string)s)*+\})|\{)|%(inert)s'
    % {b"space": SPACE, b"string": STRING, b"inert": STRING_OR_COMMENT}
)
_PROPERTIES_START = re.compile(rb"<%s\{" % SPACE)


def find_discarded_property(text: bytes, registry: OpRegistry) -> SourceDiagnostic | None:
    if not _PROPERTIES_START.search(text):
        return None
    checked: set[tuple[bytes, ...]] = set()
    for op in _OP_WITH_PROPERTIES.finditer(text):
        key = op.group("name", "flat")
        if not key[0] or key in checked:
            continue
        if key[1]:
            checked.add(key)
        name = key[0].decode()
        for entry in parse_dictionary(text, op.end()) if registry.has_op(name) else ():
            attribute = entry.key.decode(errors="replace")
            if not registry.is_property(name, attribute):
                cause = f"{name} has no property '{attribute}' in these MLIR bindings, which would discard it"
                return SourceDiagnostic(*get_line_and_column(text, entry.start), cause)
    return None
