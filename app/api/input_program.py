"""An input program that is analyzed and never written back, with the value names of its source text."""

import codecs
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from eggfold.api.optimization import Optimizer
from eggfold.engine import Block, Op, Region, Ssa
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.engine.ir.attributes import quote_string
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.heads import KEEP, HeadTable
from eggfold.engine.pipeline import collect_functions
from eggfold.engine.verification.programs.symbols import NAME, is_symbol_table, parse_reference
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.conversion.value_names import ValueNamer, find_source_names, get_printed_names
from eggfold.frontends.mlir.renderer import render_op
from eggfold.frontends.mlir.versions.detection import Version


class InputProgram:
    def __init__(
        self,
        program: Any,
        heads: HeadTable,
        name: str = "<input>",
        context: Any = None,
        program_class: type[LiveProgram] = LiveProgram,
        version: Version = None,
    ) -> None:
        """`program` is text, bytecode or a live module, and is not modified.

        It is printed in the syntax of `version`, or by default in that of the input.
        """
        text = b""
        self.version = version
        if isinstance(program, str | bytes):
            text = program.encode(errors="surrogateescape") if isinstance(program, str) else program
            parsed = source.parse_source(text, name, context or source.create_context(source.load_bindings()))
            program, self.version = parsed.module, version or parsed.version
        self.name = name
        self.heads = heads
        self._live_program = program_class(program, heads)
        self.root = self._live_program.root
        self.functions = collect_functions(self.root)
        source_names = find_source_names(self.root, text.removeprefix(codecs.BOM_UTF8)) if text else {}
        self.source_names = get_printed_names(self.functions, source_names) | source_names
        self._namers = {
            function.location: ValueNamer(function, self.source_names) for function in self.functions
        }
        self._member_indices = _index_members(self.root)
        self._symbol_tables = set(filter(is_symbol_table, self._member_indices))

    def get_value_names(self, function: Op) -> dict[Ssa, str]:
        """Return the value names of one of `functions`, or of a rewritten version of it."""
        return self._namers[function.location](function)

    def format_function(self, function: Op) -> str:
        """Print one of `functions`, or a rewritten version of it, in brief syntax."""
        return self.render_op(function, self.get_value_names(function), brief=True)

    def format_op(self, op: Op, function: Op) -> str:
        """Print one op of `function` in brief syntax."""
        names = self.get_value_names(function)
        return render_op(op, self._live_program.module.context, names, True, self.version)

    def format_module(self, replacements: Mapping[Op, Op], whole: bool = True) -> str:
        """Print the program as valid MLIR, with the functions in `replacements` replaced.

        Unless `whole` is set, print only those functions and the symbols that they reference.
        """
        values: dict[Ssa, Ssa] = {}
        copies: dict[Op | None, Op] = {}
        names: dict[Ssa, str] = {}
        for op in (
            self._member_indices
            if whole
            else sorted(self._collect_required_ops(replacements), key=self._member_indices.__getitem__)
        ):
            replacement = replacements.get(op, op)
            is_module = op in self._symbol_tables
            copies[op] = Op(op.head, (), (Region([Block()]),)) if is_module else clone_op(replacement, values)
            copies[op].location = replacement.location
            if op is not self.root:
                copies[op.parent].body.insert_op(copies[op])
            if not is_module and op.location in self._namers:
                names |= {values[value]: name for value, name in self.get_value_names(replacement).items()}
        return self.render_op(copies[self.root], names, brief=False) + "\n"

    @cached_property
    def _ops_by_name(self) -> dict[str | None, list[Op]]:
        ops_by_name: dict[str | None, list[Op]] = {}
        for op in self._member_indices:
            ops_by_name.setdefault(
                quote_string(str(op.attrs[NAME])) if NAME in op.attrs else None, []
            ).append(op)
        return ops_by_name

    def _collect_required_ops(self, replacements: Mapping[Op, Op]) -> set[Op]:
        """Return the keys of `replacements`, the symbols that they need, and all enclosing modules."""
        unnamed_ops = (op for op in self._ops_by_name.get(None, ()) if not op.regions)
        worklist, required = [*replacements, *unnamed_ops], set()
        while worklist:
            if (op := worklist.pop()) not in required:
                required.add(op)
                worklist += [op.parent] if op.parent and op is not self.root else []
                heads = {
                    nested_op.head
                    for nested_op in ([op] if op in self._symbol_tables else replacements.get(op, op).walk())
                }
                for name in parse_reference(" ".join(head.sort_key for head in heads)):
                    worklist += self._ops_by_name.get(name, ())
        return required

    def find_function(self, name: str) -> Op:
        for function in self.functions:
            if get_display_name(function).removeprefix("@") == name.removeprefix("@"):
                return function
        hint = format_suggestion(name, map(get_display_name, self.functions))
        raise OptionError(f"{self.name}: error: there is no function called {name}{hint}")

    def find_values(self, name: str, functions: Sequence[Op]) -> list[tuple[Op, Ssa]]:
        """Return each value in `functions` whose source name is `name`, paired with its function."""
        name = "%" + name.removeprefix("%")
        candidates = [
            (function, value)
            for function in functions
            for value in self.get_value_names(function)
            if value in self.source_names
        ]
        matches = [
            (function, value)
            for function, value in candidates
            if self.source_names[value] in (name, f"{name}#0")
        ]
        if not matches:
            hint = format_suggestion(name, [self.source_names[value] for _, value in candidates])
            raise OptionError(f"{self.name}: error: there is no value called {name}{hint}")
        return matches

    def render_op(self, op: Op, names: Mapping[Ssa, str], brief: bool) -> str:
        if any(nested_op.head.name == KEEP for nested_op in op.walk()):
            values: dict[Ssa, Ssa] = {}
            op = clone_op(op, values)
            for marker in [nested_op for nested_op in op.walk() if nested_op.name == KEEP]:
                marker.remove_from_block()
            names = {values.get(value, value): name for value, name in names.items()}
        return render_op(op, self._live_program.module.context, names, brief, self.version)


def get_context(program: Any, optimizer: Optimizer) -> Any:
    return optimizer.contexts.get_context(program) if isinstance(program, str | bytes) else None


def load_input_program(
    program: Any, optimizer: Optimizer, name: str = "<input>", context: Any = None
) -> InputProgram:
    heads, version = HeadTable(optimizer.library.dialects), optimizer.options.mlir_version
    return InputProgram(program, heads, name, context or get_context(program, optimizer), version=version)


def _index_members(root: Op) -> dict[Op, int]:
    """Number, in pre-order, `root` and, if it is a module, the ops in it and in its nested modules."""
    members: dict[Op, int] = {}
    worklist = [root]
    while worklist:
        members[op := worklist.pop()] = len(members)
        if is_symbol_table(op):
            worklist += reversed(list(op.body))
    return members


def get_display_name(function: Op) -> str:
    return f"@{function.attrs['sym_name']}" if "sym_name" in function.attrs else function.head.mlir_name
