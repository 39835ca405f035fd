"""Which ops LLVM 22 and LLVM 24 write differently, and which syntax an input has."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

from eggfold.frontends.mlir.bindings import to_list, walk_ops
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.scanner import find_in_code
from eggfold.frontends.mlir.versions import differences, op_table
from eggfold.frontends.mlir.versions.blobs import AMBIGUOUS_BOOLEANS

type Version = Literal[22, 24] | None
"""None is the syntax that both versions read."""

_BOOLEAN_BLOB = re.compile(rb'dense<"">\s*:\s*\w+<(?:\d+x)+i1[,>]|xi1> = dense<"">')


def is_misread_by_24(text: bytes) -> bool:
    """Return whether LLVM 24 accepts older syntax in `text`, but reads wrong values or keeps invalid ones."""
    return bool(AMBIGUOUS_BOOLEANS.search(text) or re.search(differences.DATA_LAYOUT.pattern, text))


def _list_changed_attributes(name: str, llvm22_op: op_table.Llvm22Op) -> Iterable[str]:
    """Return the attributes of the op `name` whose custom syntax differs between the versions."""
    return llvm22_op.attributes if differences.is_unquoted_generic(name) else llvm22_op.dictionary


class OpClassifier:
    """Finds the ops that may differ between versions, and all whose name passes `is_always_candidate`."""

    def __init__(
        self, registry: OpRegistry, is_always_candidate: Callable[[str], bool] = lambda name: False
    ) -> None:
        self.registry = registry
        self._is_always_candidate = is_always_candidate
        self._relevant_attributes: dict[str, tuple[str, ...] | None] = {}

    def find_candidates(self, root: Any) -> list[Any]:
        """Return the ops that may differ. This loop runs for every op, so it only looks up names."""
        relevant, candidates = self._relevant_attributes, []
        for op in walk_ops(root):
            name = op.name
            keys = relevant[name] if name in relevant else self._list_relevant_attributes(name)
            if keys is None or (keys and self._has_any_attribute(op, name, keys)):
                candidates.append(op)
        return candidates

    def find_ops_with_added_attributes(self, root: Any) -> list[Any]:
        """Return the ops whose generic form may have something that LLVM 22 lacks."""
        ops = []
        for op in walk_ops(root):
            llvm22_op = op_table.get_op(name := op.name)
            if bool(llvm22_op.added) if llvm22_op else op_table.is_added_op(name):
                ops.append(op)
        return ops

    def _list_relevant_attributes(self, name: str) -> tuple[str, ...] | None:
        """Return the attributes that make an op called `name` differ, or None if it may differ regardless."""
        keys: tuple[str, ...] | None = ()
        if self._is_always_candidate(name):
            keys = None
        elif (llvm22_op := op_table.get_op(name)) and self.registry.has_op(name):
            is_special = name in differences.SUBSTITUTED_OPS or name in differences.ADDED_OPERAND_GROUPS
            if is_special or llvm22_op.is_generic:
                keys = None
            else:
                keys = (*_list_changed_attributes(name, llvm22_op), *llvm22_op.added)
        elif op_table.is_added_op(name) and self.registry.has_op(name):
            keys = None
        self._relevant_attributes[name] = keys
        return keys

    def get_set_attributes(self, op: Any) -> dict[str, Any]:
        """Return the attributes of `op`, except inherent ones that have their default value."""
        name = op.name
        return {
            entry.name: value
            for entry in to_list(op.attributes)
            if not self.registry.is_default(name, entry.name, value := entry.attr)
            or entry.name.endswith("SegmentSizes")
        }

    def has_changed_custom_syntax(self, op: Any) -> bool:
        llvm22_op = op_table.get_op(name := op.name)
        if llvm22_op is None:
            return False
        keys = _list_changed_attributes(name, llvm22_op)
        return (
            llvm22_op.is_generic
            or name in differences.SUBSTITUTED_OPS
            or self._has_any_attribute(op, name, keys)
        )

    def _has_any_attribute(self, op: Any, name: str, keys: Iterable[str]) -> bool:
        """Return whether `op` has one of the attributes `keys` with a non-default value."""
        attributes = op.attributes
        for key in keys:
            if key in attributes and not (
                key in self.registry.get_defaults(name)
                and self.registry.is_default(name, key, attributes[key])
            ):
                return True
        return False

    def find_missing_in_22(self, op: Any, generic: bool = False) -> str | None:
        """Describe `op`, or an attribute of it, if LLVM 22 cannot express it."""
        name, llvm22_op = op.name, op_table.get_op(op.name)
        if llvm22_op is None:
            return f"the op {name}" if op_table.is_added_op(name) and self.registry.has_op(name) else None
        if name in differences.ADDED_OPERAND_GROUPS and to_list(op.attributes["operandSegmentSizes"])[-1]:
            return f"the last group of operands of {name}"
        if llvm22_op.attributes.issuperset(op.attributes):
            return None
        for key, value in self.get_set_attributes(op).items():
            is_known = key in llvm22_op.attributes or key in differences.DISCARDABLE_IN_22
            if is_known or key.endswith("SegmentSizes") or not self.registry.is_property(name, key):
                continue
            is_hidden = key in differences.RENAMED_IN_GENERIC_FORM and not generic
            if not is_hidden and (key, str(value)) not in differences.RENAMED_FLAGS:
                return f"the attribute '{key}' of {name}"
        return None


def detect_version(module: Any, outline: bytes, registry: OpRegistry) -> Version:
    """Detect the syntax of a `module` that LLVM 24 parsed untranslated.

    `outline` is its text without hexadecimal strings.
    """
    enums = op_table.list_enum_attributes()
    may_have_enum = not enums.isdisjoint(re.findall(rb"#\w+\.\w+", outline))
    if may_have_enum and any(match[0] in enums for match in find_in_code(rb"#\w+\.\w+", outline)):
        return 24
    if _BOOLEAN_BLOB.search(outline):
        return 24
    classifier = OpClassifier(registry)
    quoted: dict[str, bool] = {}
    for op in classifier.find_candidates(module.operation):
        if (name := op.name) not in quoted:
            quoted[name] = f'"{name}"('.encode() in outline
        if quoted[name]:
            is_specific = name in differences.ADDED_OPERAND_GROUPS or name.startswith("llvm.intr.masked.")
        else:
            is_specific = classifier.has_changed_custom_syntax(op)
        if is_specific or classifier.find_missing_in_22(op):
            return 24
    return None
