"""Reads a live op into the model. The main loop runs once per op of a program, so it is tuned for speed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from eggfold.engine.ir.heads import UNKNOWN_SUFFIX, Head, HeadTable
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.frontends.mlir.bindings import to_list, walk_ops
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter
from eggfold.frontends.mlir.conversion.properties import PropertyConverter


@dataclass
class ModelSnapshot:
    """The model as it was read, which is still the state of the live module."""

    operands: dict[Op, tuple[Ssa, ...]] = field(default_factory=dict)
    successors: dict[Op, tuple[Block, ...]] = field(default_factory=dict)
    blocks: dict[Op, list[list[Block]]] = field(default_factory=dict)
    ops: dict[Block, list[Op]] = field(default_factory=dict)
    free_values: list[Ssa] = field(default_factory=list)
    """The values that the root uses but does not define."""


class ModuleReader:
    def __init__(
        self, heads: HeadTable, attributes: AttributeConverter, properties: PropertyConverter
    ) -> None:
        self._heads = heads
        self._attributes = attributes
        self._types = attributes.types
        self._properties = properties
        self._values: dict[Any, Ssa] = {}
        self._blocks: dict[Any, Block] = {}
        self._heads_by_key: dict[tuple[Any, ...], Head] = {}
        self.snapshot = ModelSnapshot()

    def read_op(self, root: Any, unread: Collection[Any] = ()) -> Op:
        """Return the model of `root`, without the regions of the ops in `unread`."""
        handles = walk_ops(root, unread)
        handles[0] = root  # this handle keeps the module alive for the lifetime of the model

        values, heads_by_key, original_operands = self._values, self._heads_by_key, self.snapshot.operands
        find_value = values.get
        forward_users: list[Op] = []  # ops that use a value before it is defined
        pending_blocks: list[tuple[Block, int]] = []  # blocks, each with its count of unread ops
        block, remaining = Block(), 1
        for handle in handles:
            uses = handle.operands
            count = len(uses)
            operands: tuple[Any, ...]
            if count == 2:
                operands = (find_value(uses[0]), find_value(uses[1]))
            else:
                operands = tuple([find_value(uses[i]) for i in range(count)]) if count else ()
            if has_forward_reference := None in operands:
                types = [self._types.read_type(use.type).text for use in to_list(uses)]
            else:
                types = [operand.type.text for operand in operands]
            key = [handle.name, count, *types]
            results = handle.results
            count = len(results)
            results = [results[0]] if count == 1 else to_list(results) if count else []
            for result in results:
                key.append(result.type)
            key.append(None)
            attributes = handle.attributes
            for i in range(len(attributes)):
                entry = attributes[i]
                key += entry.name, entry.attr
            key_tuple = tuple(key)
            head = heads_by_key.get(key_tuple) or self._create_head(handle, key_tuple)

            op = Op(head, operands, (), (), handle, handle)
            original_operands[op] = operands
            for value in op.results:
                value.handle = result = results[value.position]
                values[result] = value
            if has_forward_reference:
                forward_users.append(op)

            if not remaining:
                block, remaining = pending_blocks.pop()
            block.insert_op(op)
            remaining -= 1
            if len(handle.regions) and handle not in unread:
                if remaining:
                    pending_blocks.append((block, remaining))
                pending_blocks += reversed(self._read_regions(op))
                remaining = 0

        self._resolve_references(forward_users)
        model = next(iter(original_operands))
        model.remove_from_block()
        return model

    def _create_head(self, handle: Any, key: tuple[Any, ...]) -> Head:
        """Create the head of `handle`.

        `key` holds the name, the operand count and types, the result types, None, and the attributes.
        """
        name, operand_count = key[:2]
        result_count = len(handle.results)
        entries = key[3 + operand_count + result_count :]
        handles = dict(zip(entries[::2], entries[1::2], strict=True))
        attrs = {attribute: self._attributes.read_attribute(value) for attribute, value in handles.items()}
        is_exposed = self._properties.should_expose_properties(name)
        hidden = self._properties.read_properties(handle) if is_exposed else {}
        if not self._are_attributes_declared(name, handles, hidden):
            name += UNKNOWN_SUFFIX
        operand_types = [self._types.read_type(use.type) for use in to_list(handle.operands)]
        result_types = [
            self._types.read_type(type) for type in key[2 + operand_count : 2 + operand_count + result_count]
        ]
        head = self._heads.intern_head(name, attrs | hidden, operand_types, result_types, handle=handle)
        if not is_exposed:
            self._heads_by_key[key] = head
        return head

    def _are_attributes_declared(self, name: str, attributes: dict[str, Any], hidden: Iterable[str]) -> bool:
        """Return whether the traits of `name` list all of `hidden` and all non-default inherent attrs."""
        traits, registry = self._heads.registry.get_traits(name), self._properties.registry
        unlisted = {key: value for key, value in attributes.items() if not traits.supports_attribute(key)}
        return all(map(traits.supports_attribute, hidden)) and not any(
            registry.has_op(name)
            and registry.is_property(name, key)
            and not registry.is_default(name, key, value)
            for key, value in unlisted.items()
        )

    def _read_regions(self, op: Op) -> list[tuple[Block, int]]:
        """Create the regions and blocks of `op`, and return each non-empty block with its op count."""
        handles = [list(region.blocks) for region in to_list(op.handle.regions)]
        blocks = self.snapshot.blocks[op] = [
            [self._read_block(block) for block in region_blocks] for region_blocks in handles
        ]
        op.regions = tuple(map(Region, blocks))
        for region in op.regions:
            region.op = op
        op_counts = [
            (block, len(block.handle.operations)) for region_blocks in blocks for block in region_blocks
        ]
        return [pair for pair in op_counts if pair[1]]

    def _read_block(self, handle: Any) -> Block:
        arguments = to_list(handle.arguments)
        block = self._blocks[handle] = Block(
            [self._types.read_type(argument.type) for argument in arguments], handle
        )
        for value, argument in zip(block.arguments, arguments, strict=True):
            value.handle = argument
            self._values[argument] = value
        return block

    def _resolve_references(self, forward_users: list[Op]) -> None:
        """Resolve the operands of `forward_users` and all successors, and record each block's ops."""
        snapshot = self.snapshot
        for op in forward_users:
            op.operands = snapshot.operands[op] = tuple(map(self._resolve_value, to_list(op.handle.operands)))
        for block in self._blocks.values():
            snapshot.ops[block] = list(block)
            if (last := block.last) and (targets := to_list(last.handle.successors)):
                last.successors = snapshot.successors[last] = tuple(
                    self._blocks[target] for target in targets
                )

    def _resolve_value(self, handle: Any) -> Ssa:
        if handle not in self._values:
            value = self._values[handle] = Block([self._types.read_type(handle.type)]).arguments[0]
            value.handle = handle
            self.snapshot.free_values.append(value)
        return self._values[handle]
