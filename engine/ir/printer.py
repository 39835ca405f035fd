"""Printing ops of the program model in MLIR's generic syntax."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from eggfold.engine.ir.attributes import print_attribute, quote_string
from eggfold.engine.ir.operations import Block, Op, Ssa

_IDENTIFIER = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
_MAX_INDENT = 40  # keeps the output size linear in the op count, however deep the nesting


def list_external_values(op: Op) -> list[Ssa]:
    """Return the values that `op` or its nested ops use but do not define, in order of first use."""
    ops = op.walk()
    inside = {*ops, *(block for nested in ops for region in nested.regions for block in region.blocks)}
    return list(
        dict.fromkeys(value for nested in ops for value in nested.operands if value.owner not in inside)
    )


def list_external_blocks(op: Op) -> list[Block]:
    return list(dict.fromkeys(op.successors))


def print_op(op: Op) -> str:
    """Return text that MLIR can parse, unless `op` contains a blob. External values are `%in0` and so on."""
    return _GenericPrinter(op).print_root()


def _print_dictionary(attrs: Mapping[str, Any]) -> str:
    names = (name if _IDENTIFIER.fullmatch(name) else quote_string(name) for name in attrs)
    entries = (
        f"{name} = {print_attribute(value)}" for name, value in zip(names, attrs.values(), strict=True)
    )
    return "{" + ", ".join(entries) + "}"


def _join_with_commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


class _GenericPrinter:
    def __init__(self, root: Op) -> None:
        self._root = root
        self._external_names = {
            value: f"%in{index}" for index, value in enumerate(list_external_values(root))
        }
        self._value_names: dict[Ssa, str] = {}
        self._block_names: dict[Block, str] = {}

    def print_root(self) -> str:
        lines = []
        stack: list[tuple[int, Op | Block | str]] = [(0, self._root)]
        while stack:
            depth, item = stack.pop()
            if isinstance(item, Block):
                line = self._print_block_label(item)
                stack += [(depth + 1, op) for op in item][::-1]
            elif isinstance(item, Op):
                line = self._print_op_prefix(item) + (" ({" if item.regions else self._print_op_suffix(item))
                for position, region in enumerate(reversed(item.regions)):
                    stack.append((depth, "}, {" if position else "})" + self._print_op_suffix(item)))
                    stack += [(depth, block) for block in reversed(region.blocks)]
            else:
                line = item
            lines.append("  " * min(depth, _MAX_INDENT) + line)
        return "\n".join(lines)

    def _get_value_name(self, value: Ssa) -> str:
        return self._external_names.get(value) or self._value_names.setdefault(
            value, f"%{len(self._value_names)}"
        )

    def _get_block_name(self, block: Block) -> str:
        return self._block_names.setdefault(block, f"^bb{len(self._block_names)}")

    def _print_block_label(self, block: Block) -> str:
        arguments = _join_with_commas(
            f"{self._get_value_name(value)}: {value.type}" for value in block.arguments
        )
        return (
            f"{self._get_block_name(block)}({arguments}):" if arguments else f"{self._get_block_name(block)}:"
        )

    def _print_op_prefix(self, op: Op) -> str:
        text = f"{_join_with_commas(map(self._get_value_name, op.results))} = " if op.results else ""
        text += (
            f"{quote_string(op.head.mlir_name)}({_join_with_commas(map(self._get_value_name, op.operands))})"
        )
        if op.successors:
            text += f"[{_join_with_commas(map(self._get_block_name, op.successors))}]"
        properties = {name: value for name, value in op.attrs.items() if name in op.head.traits.properties}
        return f"{text} <{_print_dictionary(properties)}>" if properties else text

    def _print_op_suffix(self, op: Op) -> str:
        attrs = {name: value for name, value in op.attrs.items() if name not in op.head.traits.properties}
        operand_types = _join_with_commas(value.type for value in op.operands)
        signature = f" : ({operand_types}) -> ({_join_with_commas(op.head.result_types)})"
        return f" {_print_dictionary(attrs)}{signature}" if attrs else signature
