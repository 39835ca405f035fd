"""Queries about the ops and dialects that are registered in an MLIR context."""

import re
from itertools import product
from typing import Any

from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.scanner import parse_dictionary
from eggfold.frontends.mlir.scratch import ScratchRegion

# The verifier first checks the region, result and operand counts, in that order and with these messages.
_REGION_OR_RESULT_COUNT_ERROR = re.compile(
    r"op (?:requires|expected) (?:zero|one|\d+)(?: or more)? (?:region|result)"
)
_OPERAND_COUNT_ERROR = re.compile(r"op (?:requires|expected) (zero|a single|\d+)( or more)? operand")

# The bindings cannot list an op's attributes, so they are probed. The results hold for all of their contexts.
_PROPERTIES: dict[tuple[Any, str, str], bool] = {}
_NATIVE_PROPERTIES: dict[tuple[Any, str], list[str]] = {}
_DEFAULTS: dict[tuple[Any, str], dict[str, str]] = {}


class OpRegistry:
    def __init__(self, context: Any) -> None:
        self._context = context
        self._ir = get_bindings(context)
        self._registered: dict[str, bool] = {}

    def has_dialect(self, prefix: str) -> bool:
        try:
            self._context.get_dialect_descriptor(prefix)
        except ValueError:
            return False
        return True

    def has_op(self, name: str) -> bool:
        if name not in self._registered:
            has_dialect = self.has_dialect(name.partition(".")[0])
            self._registered[name] = has_dialect and self._context.is_registered_operation(name)
        return self._registered[name]

    def is_property(self, name: str, attribute: str) -> bool:
        """Return whether the registered op `name` stores `attribute` as a property, not as discardable."""
        key = self._ir, name, attribute
        if key not in _PROPERTIES:
            # The op drops a value of the wrong type, so only a discardable attribute is always printed.
            unit = self._ir.UnitAttr.get(self._context)
            properties, discardable = self._print_attributes(self._create_op(name, {attribute: unit}))
            _PROPERTIES[key] = attribute in properties or not discardable
        return _PROPERTIES[key]

    def is_inherent(self, name: str, attribute: str) -> bool:
        """Like `is_property`. On an unregistered op, only a name with a dialect prefix is discardable."""
        return self.is_property(name, attribute) if self.has_op(name) else "." not in attribute

    def get_defaults(self, name: str) -> dict[str, str]:
        """Return the text of each attribute that the registered op `name` has when none is given."""
        key = self._ir, name
        if key not in _DEFAULTS:
            attributes = self._create_op(name, {}).attributes
            _DEFAULTS[key] = {attribute: str(attributes[attribute]) for attribute in attributes}
        return _DEFAULTS[key]

    def is_default(self, name: str, attribute: str, value: Any) -> bool:
        default = self.get_defaults(name).get(attribute)
        return default is not None and default == str(value)

    def list_native_properties(self, name: str) -> list[str]:
        """Return the properties of the registered op `name` that are C++ values, and not attributes."""
        key = self._ir, name
        if key not in _NATIVE_PROPERTIES:
            properties, _ = self._print_attributes(self._create_op(name, {}))
            _NATIVE_PROPERTIES[key] = [
                attribute for attribute in properties if attribute not in self.get_defaults(name)
            ]
        return _NATIVE_PROPERTIES[key]

    def _create_op(self, name: str, attributes: dict[str, Any]) -> Any:
        location = self._ir.Location.unknown(self._context)
        return self._ir.Operation.create(name, attributes=attributes, loc=location, ip=False).operation

    def _print_attributes(self, op: Any) -> tuple[list[str], bool]:
        """Return the names in the `<{...}>` of an op without operands, and whether a `{...}` follows."""
        flags = {"print_generic_op_form": True, "assume_verified": True, "use_local_scope": True}
        text = op.get_asm(binary=True, **flags).partition(b"()")[2]
        entries = parse_dictionary(text, len(b" <")) if text.startswith(b" <{") else []
        end = entries[-1].end + len(b"}>") if entries else 0
        return [entry.key.decode() for entry in entries], text.startswith(b" {", end)

    def find_expected_operand_count(self, name: str, operand_count: int) -> tuple[int, bool] | None:
        """If the op `name` rejects `operand_count`, return its operand count and whether more are allowed."""
        for region_count, result_count in product(range(3), (1, 0, 2)):
            message = self._probe_verifier(name, operand_count, result_count, region_count)
            if match := _OPERAND_COUNT_ERROR.search(message):
                return int({"zero": "0", "a single": "1"}.get(match[1], match[1])), bool(match[2])
            if not _REGION_OR_RESULT_COUNT_ERROR.search(message):
                break
        return None

    def _probe_verifier(self, name: str, operand_count: int, result_count: int, region_count: int) -> str:
        """Return the verifier's error for an op with these counts, or "". The bindings expose no arity."""
        ir, context = self._ir, self._context
        # The verifiers of tosa crash on some other types.
        scratch, type = ScratchRegion(ir, context), ir.Type.parse("tensor<1xf32>", context)
        values = [scratch.create_value(type) for _ in range(operand_count)]
        location = ir.Location.unknown(context)
        op = ir.Operation.create(
            name, [type] * result_count, values, regions=region_count, loc=location, ip=False
        )
        scratch.block.append(op)
        try:
            op.verify()
        except ir.MLIRError as error:
            return str(error)
        finally:
            scratch.erase_all()
        return ""
