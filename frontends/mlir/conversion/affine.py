"""Conversion of affine maps and sets from MLIR to the model."""

import re
from typing import Any

from eggfold.engine.ir.affine import (
    AffineMap,
    AffineOperator,
    Expr,
    IntegerSet,
    make_affine_dim,
    make_affine_symbol,
    to_affine_expr,
)

MAX_DEPTH = 100
"""Expressions are walked recursively, so a deeper one is left as text."""

_OPERATORS: dict[str, AffineOperator] = {
    "AffineAddExpr": "+",
    "AffineMulExpr": "*",
    "AffineFloorDivExpr": "floordiv",
    "AffineModExpr": "mod",
    "AffineCeilDivExpr": "ceildiv",
}
_COMPARISON = re.compile(r" (>=|==) 0")


class AffineDepthError(Exception):
    pass


def read_map(ir: Any, attribute: Any) -> AffineMap:
    handle = attribute.value
    results = handle.results
    exprs = tuple(_read_expr(ir, results[i], 0) for i in range(len(results)))
    return AffineMap(handle.n_dims, handle.n_symbols, exprs)


def read_set(ir: Any, attribute: Any) -> IntegerSet:
    """Convert a set attribute. The bindings cannot inspect one, so parse its constraints as map results."""
    text = str(attribute)
    map_text = _COMPARISON.sub("", text).replace("affine_set", "affine_map").replace(" : ", " -> ")
    constraints = read_map(ir, ir.Attribute.parse(map_text, attribute.context))
    equalities = tuple(comparison == "==" for comparison in _COMPARISON.findall(text))
    return IntegerSet(constraints.dims, constraints.symbols, constraints.results, equalities)


def _read_expr(ir: Any, handle: Any, depth: int) -> Expr:
    if depth > MAX_DEPTH:
        raise AffineDepthError
    text = str(handle)
    if text[1:].isdigit() and text[0] in "ds":
        return (make_affine_dim if text[0] == "d" else make_affine_symbol)(int(text[1:]))
    if text.removeprefix("-").isdigit():
        return to_affine_expr(int(text))
    for name, operator in _OPERATORS.items():
        try:
            binary = getattr(ir, name)(handle)
        except ValueError:
            continue
        operands = _read_expr(ir, binary.lhs, depth + 1), _read_expr(ir, binary.rhs, depth + 1)
        return Expr(operator, operands=operands)
    raise ValueError(f"{text} is not a known kind of affine expression")
