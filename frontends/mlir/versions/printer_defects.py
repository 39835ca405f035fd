"""Ops whose custom printer, in LLVM 22 or 24, emits text that a parser rejects or that omits an attribute."""

from functools import cache
from typing import Any

from eggfold.frontends.mlir.bindings import get_bindings, to_list
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.versions.differences import is_unquoted_generic

_WITHOUT_RESULT_NUMBERS = frozenset(
    ("affine.parallel", "cf.switch", "gpu.warp_execute_on_lane_0", "llvm.switch", "spirv.Switch")
)
"""The parser rejects an operand such as `%0#1`."""

_WITHOUT_DICTIONARY = frozenset(
    (
        *("affine.dma_start", "affine.dma_wait", "llvm.landingpad", "memref.prefetch", "pdl.operation"),
        *("scf.reduce", "transform.func.cast_and_call", "vector.outerproduct"),
        *(
            f"spirv.{name}"
            for name in ("BranchConditional", "CompositeExtract", "CompositeInsert", "Constant")
        ),
        *(
            f"spirv.{name}"
            for name in ("EntryPoint", "ExecutionMode", "SpecConstant", "SpecConstantComposite")
        ),
        *("spirv.Store", "spirv.mlir.loop", "spirv.mlir.selection"),
    )
)
"""Discardable attributes are not printed, or not where the parser expects them."""

_WITH_OPTIONAL_STRING = frozenset(("pdl.operation",))
"""The parser misreads the quoted name of a following generic-form op as a trailing optional string."""

_WITH_REQUIRED_OPERANDS = frozenset(("linalg.generic",))
"""Without operands, the parser misreads the region as an attribute dictionary."""

_WITH_CHANGED_OPERAND_SYNTAX = frozenset(
    (
        "nvvm.cp.async.bulk.tensor.global.shared.cta",
        *(f"amdgpu.raw_buffer_{name}" for name in ("load", "store")),
        *(f"amdgpu.raw_buffer_atomic_{name}" for name in ("cmpswap", "fadd", "fmax", "smax", "umin")),
    )
)
"""The last group of operands is optional, and LLVM 22 and LLVM 24 write it differently."""


@cache
def may_have_defect(name: str) -> bool:
    tables = _WITHOUT_RESULT_NUMBERS, _WITHOUT_DICTIONARY, _WITH_OPTIONAL_STRING, _WITH_CHANGED_OPERAND_SYNTAX
    return any(name in table for table in (*tables, _WITH_REQUIRED_OPERANDS)) or is_unquoted_generic(name)


def needs_generic_form(op: Any, registry: OpRegistry, is_for_22: bool) -> bool:
    """Return whether the custom syntax of `op` is defective.

    `is_for_22` is whether LLVM 22 must read the text. Ops after `op` must already have their placeholders.
    """
    name, ir = op.name, get_bindings(op)
    if not may_have_defect(name) or not registry.has_op(name):
        return False
    discardable = [
        entry.attr for entry in to_list(op.attributes) if not registry.is_property(name, entry.name)
    ]
    if is_unquoted_generic(name):  # LLVM 22 parses some of these dictionaries itself, and expects a `=`.
        return is_for_22 and any(isinstance(value, ir.UnitAttr) for value in discardable)
    if name in _WITH_REQUIRED_OPERANDS:
        return not len(op.operands)
    if name in _WITH_CHANGED_OPERAND_SYNTAX:
        return is_for_22 and to_list(op.attributes["operandSegmentSizes"])[-1] > 0
    if name in _WITHOUT_RESULT_NUMBERS:
        return any(_has_result_number(value, ir) for value in to_list(op.operands))
    if name in _WITH_OPTIONAL_STRING and not len(op.operands) and "opName" not in op.attributes:
        next_op = _get_next_op(op)
        if next_op is not None and not len(next_op.results) and not registry.has_op(next_op.name):
            return True
    return bool(discardable)


def _has_result_number(value: Any, ir: Any) -> bool:
    return not isinstance(value.owner, ir.Block) and len(value.owner.results) > 1


def _get_next_op(op: Any) -> Any:
    if op.parent is None:
        return None
    ops = (sibling.operation for sibling in op.block.operations)
    next(sibling for sibling in ops if sibling == op)
    return next(ops, None)
