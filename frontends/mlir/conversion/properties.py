"""Properties that `op.attributes` hides: an unregistered op's, and those that are native to C++.

The bindings cannot get or set them, so they are read by printing and written by parsing.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from eggfold.engine.ir.attributes import find_blobs, print_attribute, quote_string
from eggfold.engine.ir.heads import DialectRegistry, Head
from eggfold.engine.ir.traits import Effect
from eggfold.frontends.mlir.bindings import to_list
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter, is_lossless, print_elided_op
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.scratch import ScratchRegion

OPAQUE_PROPERTIES = "eggfold.properties"
"""The key in `Head.attrs` for properties that have no lossless text: a blob that holds an `OpTemplate`."""

_PROPERTIES_START = re.compile(r'"(?:[^"\\]|\\.)*"\([^)]*\)(?:\[[^\]]*\])? <')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|->|>=|[<>]')


@contextmanager
def allow_unregistered_dialects(context: Any) -> Iterator[None]:
    was_allowed, context.allow_unregistered_dialects = context.allow_unregistered_dialects, True
    try:
        yield
    finally:
        context.allow_unregistered_dialects = was_allowed


def _print_properties(op: Any, scratch: ScratchRegion) -> str | None:
    # Printing an op in place numbers every value of its function, so print a detached copy.
    copy = scratch.clone_without_regions(op)
    text = print_elided_op(copy)
    copy.erase()
    start = _PROPERTIES_START.search(text)
    if not start or start.start() != text.index('"'):
        return None
    depth = 1
    for token in _TOKEN.finditer(text, start.end()):
        depth += {"<": 1, ">": -1}.get(token[0], 0)
        if not depth:
            return text[start.end() : token.start()]
    return text


class OpTemplate(NamedTuple):
    """A copy of an op that outlives the original and uses no value or block of its program."""

    op: Any
    context: Any
    owner: ScratchRegion


def make_template(op: Any, context: Any, owner: ScratchRegion) -> OpTemplate:
    copy = owner.clone_without_regions(op)
    owner.block.append(copy)
    for index, operand in enumerate(to_list(copy.operands)):
        copy.operands[index] = owner.create_value(operand.type)
    for index in range(len(copy.successors)):
        copy.successors[index] = owner.block
    return OpTemplate(copy, context, owner)


class PropertyConverter:
    def __init__(
        self, ir: Any, context: Any, attributes: AttributeConverter, dialects: DialectRegistry | None
    ) -> None:
        self._ir = ir
        self._context = context
        self._attributes = attributes
        self._dialects = dialects
        self._scratch = ScratchRegion(ir, context)
        self._property_names: dict[str, set[str]] = {}
        self.registry = OpRegistry(context)

    def should_expose_properties(self, name: str) -> bool:
        """Return whether ops called `name` have hidden properties that the engine needs to compare them."""
        if self._dialects is None:
            return False
        if self.registry.has_op(name):
            return bool(
                self._dialects.get_traits(name).properties or self.registry.list_native_properties(name)
            )
        return self._dialects.is_declared(name)

    def may_have_hidden_properties(self, head: Head) -> bool:
        """Return whether ops with `head` may have properties that are not in `head.attrs`."""
        is_declared = self._dialects is None or self._dialects.is_declared(head.name)
        return not is_declared and head.effect is Effect.UNKNOWN

    def is_inherent(self, name: str, attribute: str) -> bool:
        """Return whether `attribute` of a head called `name` is a hidden property or otherwise inherent."""
        is_hidden = attribute == OPAQUE_PROPERTIES or attribute in self._property_names.get(name, ())
        return is_hidden or self.registry.is_inherent(name, attribute)

    def read_properties(self, op: Any) -> dict[str, Any]:
        text = _print_properties(op, self._scratch)
        if text is None:
            return {}
        properties = self._parse_entries(text) if text.startswith("{") and is_lossless(text) else None
        visible = set(op.attributes)
        if properties and self._context.is_registered_operation(op.name):
            properties = {name: value for name, value in properties.items() if name not in visible}
        if properties is None or visible & properties.keys() or any(find_blobs(properties.values())):
            return self._make_opaque(op)
        self._property_names.setdefault(op.name, set()).update(properties)
        return properties

    def read_opaque_properties(self, op: Any) -> dict[str, Any]:
        """Like `read_properties`, but return all hidden properties together as one blob."""
        properties = self.read_properties(op)
        return self._make_opaque(op) if properties and OPAQUE_PROPERTIES not in properties else properties

    def _make_opaque(self, op: Any) -> dict[str, Any]:
        return {
            OPAQUE_PROPERTIES: self._attributes.create_blob(make_template(op, self._context, self._scratch))
        }

    def _parse_entries(self, text: str) -> dict[str, Any] | None:
        try:
            entries = self._ir.Attribute.parse(text, self._context)
        except self._ir.MLIRError:
            return None
        named_attributes = (entries[i] for i in range(len(entries)))
        return {entry.name: self._attributes.read_attribute(entry.attr) for entry in named_attributes}

    def get_properties(self, head: Head) -> dict[str, Any]:
        """Return the attributes of `head` that are stored as properties."""
        names = {*head.traits.properties, *self._property_names.get(head.mlir_name, ())}
        return {name: value for name, value in head.attrs.items() if name in names}

    def parse_op_with_properties(
        self, head: Head, properties: Mapping[str, Any], region_count: int, successor_count: int
    ) -> Any:
        """Return a holder op whose first block starts with a new op that has `head` and `properties`."""
        if any(find_blobs(properties.values())):
            raise ValueError(f"large data cannot be made a property of {head.name}")
        if self._context.is_registered_operation(head.mlir_name):
            # The parser verifies the op, so it needs the ordinary attributes too.
            properties = {name: value for name, value in head.attrs.items() if not any(find_blobs([value]))}
        inputs = [f"%{i}" for i in range(len(head.operand_types))]
        arguments = ", ".join(
            f"{name}: {type}" for name, type in zip(inputs, head.operand_types, strict=True)
        )
        entries = ", ".join(
            f"{quote_string(name)} = {print_attribute(value)}" for name, value in properties.items()
        )
        targets = f"[{', '.join(['^exit'] * successor_count)}]" if successor_count else ""
        bodies = f"({', '.join(['{}'] * region_count)})" if region_count else ""
        operand_types, result_types = (
            ", ".join(map(str, t)) for t in (head.operand_types, head.result_types)
        )
        text = f""""eggfold.scratch"() ({{
          ^entry({arguments}):
            {quote_string(head.mlir_name)}({", ".join(inputs)}){targets} <{{{entries}}}> {bodies}
              : ({operand_types}) -> ({result_types})
            {'^exit: "eggfold.scratch"() : () -> ()' if successor_count else ""}
        }}) : () -> ()"""
        with allow_unregistered_dialects(self._context):
            return self._ir.Operation.parse(text, context=self._context).operation
