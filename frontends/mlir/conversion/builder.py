"""Creates live ops from ops of the model."""

from typing import Any, NamedTuple

from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.operations import Block, Op
from eggfold.engine.ir.types import Type
from eggfold.frontends.mlir.bindings import to_list
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter
from eggfold.frontends.mlir.conversion.properties import OPAQUE_PROPERTIES, PropertyConverter
from eggfold.frontends.mlir.scratch import ScratchRegion


class _OperationState(NamedTuple):
    types: list[Any]
    attributes: dict[str, Any]
    properties: dict[str, Any]
    is_plain: bool  # `Operation.create` suffices, because there are no hidden properties


class LiveOpBuilder:
    def __init__(
        self, ir: Any, context: Any, attributes: AttributeConverter, properties: PropertyConverter
    ) -> None:
        self._ir = ir
        self._context = context
        self._create = ir.Operation.create
        self._attributes = attributes
        self._properties = properties
        self._unknown_location = ir.Location.unknown(context)
        self._states: dict[Head, _OperationState] = {}
        self._placeholders: dict[Type, Any] = {}
        self.scratch = ScratchRegion(ir, context)
        self.incomplete_ops: list[Op] = []
        """New ops that use a placeholder for a value that did not exist yet."""
        self.failures: dict[Op, str] = {}
        """New ops that MLIR failed to create, each with the error message."""

    def create_block(self, block: Block, region: Any, owner: Op) -> None:
        """Create an empty live block for `block` at the end of `region`."""
        block.handle = region.blocks.append()
        location = owner.handle.location
        for value in block.arguments:
            value.handle = block.handle.add_argument(self._attributes.types.write_type(value.type), location)

    def create_op(self, op: Op) -> Any:
        """Create a detached live op for `op`, with empty regions."""
        try:
            handle = self._create_handle(op)
        except (self._ir.MLIRError, ValueError) as error:
            # Substitute an op that cannot verify, so that only the enclosing function is rolled back.
            self.failures[op] = f"cannot create {op.name}: {error}"
            types = [self._ir.NoneType.get(self._context)] * len(op.results)
            region_count = len(op.regions) + 2
            handle = self._create(
                "builtin.module", types, None, None, None, region_count, self._unknown_location, False
            )
        op.handle = handle = handle.operation
        if op.results:
            results = handle.results
            for value in op.results:
                value.handle = results[value.position]
        return handle

    def _create_handle(self, op: Op) -> Any:
        head, source = op.head, op.location
        state = self._states.get(head) or self._convert_head(head)
        operands = [value.handle for value in op.operands]
        if is_incomplete := not all(operands):
            operands = [value.handle or self.get_placeholder(value.type) for value in op.operands]
        targets = [block.handle or self.scratch.block for block in op.successors] if op.successors else None
        handle = None if state.is_plain else self._create_with_properties(op, state, operands, targets or [])
        if handle is None:
            location = self._unknown_location if source is None else source.location
            region_count = len(op.regions)
            handle = self._create(
                head.mlir_name,
                state.types,
                operands,
                state.attributes,
                targets,
                region_count,
                location,
                False,
            )
        if is_incomplete:
            self.incomplete_ops.append(op)
        return handle

    def get_placeholder(self, type: Type) -> Any:
        if type not in self._placeholders:
            self._placeholders[type] = self.scratch.create_value(self._attributes.types.write_type(type))
        return self._placeholders[type]

    def _convert_head(self, head: Head) -> _OperationState:
        is_registered = self._properties.registry.has_op(head.mlir_name)  # This also loads its dialect.
        properties = self._properties.get_properties(head)
        names = head.attrs.keys() - properties.keys() - {OPAQUE_PROPERTIES}
        # Omit the defaults of a registered op: an explicit one may make its syntax version-specific.
        defaults = head.traits.defaults if is_registered else {}
        explicit_names = [
            name for name in names if name not in defaults or defaults[name] != head.attrs[name]
        ]
        state = self._states[head] = _OperationState(
            [self._attributes.types.write_type(type) for type in head.result_types],
            {name: self._attributes.write_attribute(head.attrs[name]) for name in explicit_names},
            properties,
            len(names) == len(head.attrs) and not self._properties.may_have_hidden_properties(head),
        )
        return state

    def _create_with_properties(
        self, op: Op, state: _OperationState, operands: list[Any], targets: list[Any]
    ) -> Any:
        """Create `op` with its properties by parsing or cloning, then set its other fields.

        Return None if there is no suitable op to clone, and `op` has no properties that require one.
        """
        head = op.head
        if state.properties:
            holder = self._properties.parse_op_with_properties(
                head, state.properties, len(op.regions), len(targets)
            )
            handle = holder.regions[0].blocks[0].operations[0].operation
            self.scratch.take_blocks(holder)
            handle.detach_from_parent()
        else:
            source = (
                head.attrs[OPAQUE_PROPERTIES].handle.op if OPAQUE_PROPERTIES in head.attrs else op.location
            )
            if source is None or not _has_same_name_and_arity(source, op):
                if OPAQUE_PROPERTIES in head.attrs:
                    raise ValueError(
                        f"cannot copy the properties of {head.name} to an op with a different name or arity"
                    )
                return None
            handle = self.scratch.clone_without_regions(source)
            for name in set(handle.attributes) - state.attributes.keys():
                del handle.attributes[name]
        handle.location = self._unknown_location if op.location is None else op.location.location
        for name, attribute in state.attributes.items():
            handle.attributes[name] = attribute
        for result, type in zip(to_list(handle.results), state.types, strict=True):
            result.set_type(type)
        for index, operand in enumerate(operands):
            handle.operands[index] = operand
        for index, target in enumerate(targets):
            handle.successors[index] = target
        return handle


def _has_same_name_and_arity(handle: Any, op: Op) -> bool:
    fields = ("operands", "results", "regions", "successors")
    return handle.name == op.head.mlir_name and all(
        len(getattr(handle, field)) == len(getattr(op, field)) for field in fields
    )
