"""The rule verifier's `MlirBackend`, implemented with the MLIR Python bindings."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from eggfold.engine import Block, Op, Region, Ssa, Type, Verbatim
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.printer import print_op
from eggfold.engine.pipeline import collect_functions
from eggfold.engine.processes import map_isolated
from eggfold.engine.semantics.inputs import Inputs
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter
from eggfold.frontends.mlir.conversion.interfaces import TraitInference
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.renderer import find_verifier_error, render_op
from eggfold.frontends.mlir.validity import is_valid_program, try_parse_module
from eggfold.rules.shape.semantics import VARIABLE_LENGTH_TYPES
from eggfold.rules.shape.traits import WITNESS


class BindingsBackend:
    inputs = Inputs(variable_length_types=VARIABLE_LENGTH_TYPES, boolean_types=(WITNESS,))

    def __init__(self, heads: HeadTable, context: Any = None) -> None:
        self.heads = heads
        self._safe_signatures: set[tuple[str, ...]] = set()
        # The programs are small, and other jobs use the cores.
        self.context = context or source.create_context(source.load_bindings(), use_threads=False)
        attributes = AttributeConverter(get_bindings(self.context), self.context)
        self._registry = OpRegistry(self.context)
        inference = TraitInference(self.context, attributes, self._registry)
        heads.infer_traits, heads.verify_head = inference, inference.verify_head
        heads.is_inherent = self._registry.is_inherent

    def build_function(self, body: Block, results: Sequence[Ssa]) -> Op:
        argument_types, result_types = (
            [value.type for value in body.arguments],
            [value.type for value in results],
        )
        body.insert_op(Op(self.heads.intern_head("func.return", {}, result_types, ()), tuple(results)))
        signature = Verbatim(
            f"({', '.join(map(str, argument_types))}) -> ({', '.join(map(str, result_types))})"
        )
        head = self.heads.intern_head("func.func", {"sym_name": "f", "function_type": signature}, (), ())
        return Op(head, (), (Region([body]),))

    def parse_functions(self, text: str) -> list[Op]:
        module = try_parse_module(text, self.context)
        functions = [] if module is None else collect_functions(LiveProgram(module, self.heads).root)
        return [function for function in functions if not _find_trait_violation(function)]

    def filter_valid_programs(self, texts: Sequence[str]) -> list[str]:
        """Return the valid programs among `texts`. MLIR's verifiers crash on some invalid ones."""
        return list(compress(texts, map_isolated(is_valid_program, texts)))

    def diagnose_op(self, op: Op) -> str | None:
        return _find_trait_violation(op) or find_verifier_error(op, self.context)

    def crashes_verifier(self, op: Op) -> bool:
        """Return whether `op` crashes MLIR's verifier.

        Some verifiers cast a type before checking its kind, so each new combination of an op name and type
        kinds is first verified in a separate process.
        """
        heads = (nested_op.head for nested_op in op.walk())
        signatures = {(h.name, *(type.kind for type in (*h.operand_types, *h.result_types))) for h in heads}
        if signatures <= self._safe_signatures:
            return False
        if map_isolated(is_valid_program, [print_op(op)]) == [None]:
            return True
        self._safe_signatures |= signatures
        return False

    def has_verifier(self, name: str) -> bool:
        return self._registry.has_op(name)

    def render_op(self, op: Op) -> str:
        try:
            return render_op(op, self.context, brief=True)
        except ValueError:
            return print_op(op)


def _find_trait_violation(root: Op) -> str | None:
    """Return an error if an op violates its `operands` or `result` trait. MLIR skips unregistered ops."""
    for head in (op.head for op in root.walk()):
        operands, infer = head.traits.operands, head.traits.result
        if operands is None:
            continue
        if tuple(operands) != head.operand_types:
            return f"'{head.name}' op takes {list(operands)}, not {list(head.operand_types)}"
        results = infer(operands, head.attrs) if infer else head.result_types
        if ((results,) if isinstance(results, Type) else tuple(results)) != head.result_types:
            return f"'{head.name}' op gives {results}, not {list(head.result_types)}"
    return None
