"""The program model, the rule language, saturation and extraction. It knows no op by name.

This module exports what a rule file needs.
"""

from eggfold.engine.extraction.costs import CostModel
from eggfold.engine.ir import floats, types
from eggfold.engine.ir.affine import (
    AffineMap,
    AffineOperator,
    Expr,
    IntegerSet,
    make_affine_dim,
    make_affine_symbol,
    to_affine_expr,
)
from eggfold.engine.ir.attributes import (
    DYNAMIC,
    OPERAND_SEGMENT_SIZES,
    UNIT,
    Array,
    Blob,
    DenseArray,
    Int,
    Verbatim,
    print_attribute,
)
from eggfold.engine.ir.constants import MAX_CONSTANT_ELEMENTS, Constant, get_element_width, to_signed
from eggfold.engine.ir.dialects import Declaration, declare
from eggfold.engine.ir.heads import Head, Materializer
from eggfold.engine.ir.operations import Block, Op, Region, Ssa
from eggfold.engine.ir.structural_equivalence import has_equivalent_regions
from eggfold.engine.ir.traits import Effect, Regions, Traits
from eggfold.engine.ir.types import F16, F32, F64, I1, I8, I16, I32, I64, INDEX, Extent, Strided, Type
from eggfold.engine.ir.visibility import is_public
from eggfold.engine.language.editor import Editor, restructure
from eggfold.engine.language.rules import Rule, RuleSet, refine, rewrite
from eggfold.engine.language.terms import (
    ANY,
    Call,
    Dialect,
    Ops,
    Replacement,
    Term,
    any_op,
    constant,
    constants,
    poison,
    region,
    variables,
)
from eggfold.engine.language.values import Value, analysis
from eggfold.engine.semantics.constant_folding import fold_constants
from eggfold.engine.semantics.declarations import Meaning, SemanticsFunction, meaning, whole_meaning
from eggfold.engine.semantics.floats import Complex, Float
from eggfold.engine.semantics.integers import FALSE, TRUE, Integer, and_conditions, or_bits
from eggfold.engine.semantics.memory import (
    BUFFER_SHARING_CHOICE,
    MemrefValue,
    compute_row_major_strides,
    make_memref_value,
)
from eggfold.engine.semantics.op_context import Jump, OpContext
from eggfold.engine.semantics.reals import Real
from eggfold.engine.semantics.termination import ResultTypeMismatch, UndefinedBehavior, Unsupported
from eggfold.engine.semantics.values import (
    ElementValue,
    Point,
    Shaped,
    concatenate_bits,
    count_shape_elements,
    get_float_components,
    is_compatible_shape,
    is_in_bounds,
    iterate_indices,
    select,
)

__all__ = [  # noqa: RUF022 (sorted within each group)
    # Rules, patterns and cost models
    "ANY",
    "Call",
    "CostModel",
    "Dialect",
    "Editor",
    "Ops",
    "Replacement",
    "Rule",
    "RuleSet",
    "Term",
    "Value",
    "analysis",
    "any_op",
    "constant",
    "constants",
    "poison",
    "refine",
    "region",
    "restructure",
    "rewrite",
    "variables",
    # Operations
    "Block",
    "Head",
    "Op",
    "Region",
    "Ssa",
    "is_public",
    "has_equivalent_regions",
    # Traits
    "Declaration",
    "Effect",
    "Materializer",
    "Regions",
    "Traits",
    "declare",
    # Types
    "F16",
    "F32",
    "F64",
    "I1",
    "I8",
    "I16",
    "I32",
    "I64",
    "INDEX",
    "Extent",
    "Strided",
    "Type",
    "types",
    # Attributes and constants
    "DYNAMIC",
    "MAX_CONSTANT_ELEMENTS",
    "OPERAND_SEGMENT_SIZES",
    "UNIT",
    "Array",
    "Blob",
    "Constant",
    "DenseArray",
    "Int",
    "Verbatim",
    "floats",
    "get_element_width",
    "print_attribute",
    "to_signed",
    # Affine maps
    "AffineMap",
    "Expr",
    "IntegerSet",
    "AffineOperator",
    "to_affine_expr",
    "make_affine_dim",
    "make_affine_symbol",
    # Semantics: declarations, control flow and errors
    "SemanticsFunction",
    "Jump",
    "Meaning",
    "ResultTypeMismatch",
    "OpContext",
    "UndefinedBehavior",
    "Unsupported",
    "fold_constants",
    "meaning",
    "whole_meaning",
    # Semantics: values and memory
    "FALSE",
    "BUFFER_SHARING_CHOICE",
    "TRUE",
    "Complex",
    "Float",
    "Integer",
    "ElementValue",
    "Point",
    "Real",
    "Shaped",
    "MemrefValue",
    "is_compatible_shape",
    "count_shape_elements",
    "or_bits",
    "and_conditions",
    "get_float_components",
    "is_in_bounds",
    "concatenate_bits",
    "make_memref_value",
    "iterate_indices",
    "compute_row_major_strides",
    "select",
]
