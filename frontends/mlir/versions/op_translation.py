"""Edits of live ops, so that `text_translation` can turn the output of LLVM 24 into the syntax of LLVM 22.

An inherent attribute under a temporary name is printed in the attribute dictionary. An unregistered
placeholder for an op is printed in generic form, with the value names of the module.
"""

from contextlib import suppress
from typing import Any

from eggfold.frontends.mlir.bindings import get_bindings, to_list, walk_ops
from eggfold.frontends.mlir.conversion.properties import allow_unregistered_dialects
from eggfold.frontends.mlir.diagnostics import SourceDiagnostic
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.versions import differences, op_table
from eggfold.frontends.mlir.versions.detection import OpClassifier, Version
from eggfold.frontends.mlir.versions.differences import INHERENT_SUFFIX
from eggfold.frontends.mlir.versions.printer_defects import may_have_defect, needs_generic_form

# The name of a placeholder op is one of these prefixes, followed by the name of the op that it replaces.
GENERIC_PREFIX = "eggfold.generic."
PROPERTIES_PREFIX = "eggfold.properties."  # its dictionary becomes `<{...}>`
UNQUOTED_PREFIX = "eggfold.unquoted."


class OpTranslator:
    """`generic` is whether the ops will be printed in generic form.

    `version` is 22, None for the syntax that both versions read, or 24 for the bindings' syntax, where only
    the ops with a defective printer are edited.
    """

    def __init__(self, context: Any, version: Version, generic: bool) -> None:
        self._ir, self._context = get_bindings(context), context
        self._registry = OpRegistry(context)
        self._classifier = OpClassifier(self._registry, may_have_defect)
        self._version, self._generic = version, generic

    def find_ops(self, root: Any) -> list[Any]:
        """Return the ops within `root` that must be passed to `translate_ops`."""
        if self._version == 24:
            return [] if self._generic else [op for op in walk_ops(root) if may_have_defect(op.name)]
        if self._generic:
            return self._classifier.find_ops_with_added_attributes(root)
        return self._classifier.find_candidates(root)

    def find_inexpressible_op(self, ops: list[Any]) -> SourceDiagnostic | None:
        for op in ops if self._version == 22 else ():
            if missing := self._classifier.find_missing_in_22(op, self._generic):
                return SourceDiagnostic.from_location(op.location, f"LLVM 22 does not have {missing}")
        return None

    def translate_ops(self, root: Any, ops: list[Any]) -> Any:
        """Edit `ops`, which are within `root`. Return `root`, or the placeholder that replaces it."""
        with allow_unregistered_dialects(self._context):
            for op in reversed(ops):
                if self._generic:
                    self._translate_generic(op)
                elif op == root:  # Of the handles of one op, only `root` may own it.
                    root = self._translate_custom(root)
                else:
                    self._translate_custom(op)
        return root

    def _translate_generic(self, op: Any) -> None:
        llvm22_op, attributes = op_table.get_op(op.name), op.attributes
        for key in llvm22_op.added if llvm22_op else ():
            if key not in attributes:
                continue
            value = attributes[key]
            if key in differences.DISCARDABLE_IN_22:
                del attributes[key]
                attributes[key + INHERENT_SUFFIX] = value
            elif self._registry.is_default(op.name, key, value):
                del attributes[key]
            elif flag := differences.RENAMED_FLAGS.get((key, str(value))):
                attributes[flag] = self._ir.UnitAttr.get(self._context)

    def _translate_custom(self, op: Any) -> Any:
        if needs_generic_form(op, self._registry, self._version != 24):
            return self._replace_with_generic(op, self._classifier.get_set_attributes(op))
        llvm22_op = op_table.get_op(op.name)
        if self._version == 24 or llvm22_op is None or not self._classifier.has_changed_custom_syntax(op):
            return op
        attributes = self._classifier.get_set_attributes(op)
        if self._version == 22 and differences.is_unquoted_generic(op.name):
            return self._replace_with_placeholder(op, UNQUOTED_PREFIX, attributes)
        if self._version == 22 and not llvm22_op.is_generic:
            moved = {key: value for key, value in attributes.items() if key in llvm22_op.dictionary}
            if self._move_to_dictionary(op, moved):
                return op
        return self._replace_with_generic(op, attributes)

    def _replace_with_generic(self, op: Any, attributes: dict[str, Any]) -> Any:
        is_inherent = (self._registry.is_property(op.name, key) for key in attributes)
        has_only_properties = bool(attributes) and all(is_inherent) and not len(op.regions)
        return self._replace_with_placeholder(
            op, PROPERTIES_PREFIX if has_only_properties else GENERIC_PREFIX, attributes
        )

    def _move_to_dictionary(self, op: Any, moved: dict[str, Any]) -> bool:
        """Return whether the op still verifies. The printer may crash on one that does not."""
        attributes, clause = op.attributes, differences.CLAUSES.get(op.name, {})
        defaults = self._registry.get_defaults(op.name)
        for key, value in moved.items():
            attributes[key + INHERENT_SUFFIX] = value
            if key in defaults and key not in clause:
                attributes[key] = self._ir.Attribute.parse(defaults[key], self._context)
            elif key not in clause:
                del attributes[key]
        with suppress(self._ir.MLIRError):
            return moved.keys() <= clause.keys() or bool(op.verify())
        return False

    def _replace_with_placeholder(self, op: Any, prefix: str, attributes: dict[str, Any]) -> Any:
        results = to_list(op.results)
        placeholder = self._ir.Operation.create(
            prefix + op.name,
            results=[result.type for result in results],
            operands=to_list(op.operands),
            attributes=attributes,
            successors=to_list(op.successors),
            regions=len(op.regions),
            loc=op.location,
            ip=False if op.parent is None else self._ir.InsertionPoint(op),
        ).operation
        for old, new in zip(results, to_list(placeholder.results), strict=True):
            old.replace_all_uses_with(new)
        for old, new in zip(to_list(op.regions), to_list(placeholder.regions), strict=True):
            for block in list(old.blocks):
                block.append_to(new)
        op.erase()
        return placeholder
