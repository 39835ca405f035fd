"""The simplifications that MLIR applies whenever it builds or parses an affine expression.

They assume that nothing overflows: `(d0 + 8) floordiv 4` becomes `d0 floordiv 4 + 2`, and `d0 + d0` becomes
`d0 * 2`. A rule must not produce an expression that they would change in such a way.
"""

from math import gcd

from eggfold.engine import Expr


def _compute_known_divisor(expr: Expr) -> int:
    """Return a multiple of MLIR's `getLargestKnownDivisor`."""
    if not expr.operands:
        return abs(expr.value) if expr.kind == "constant" else 1
    left, right = map(_compute_known_divisor, expr.operands)
    if expr.kind == "*":
        return left * right
    if expr.kind in ("+", "mod"):
        return gcd(left, right)
    return left // right if right and left % right == 0 else 1


def _strip_coefficient(expr: Expr) -> Expr:
    return expr.operands[0] if expr.kind == "*" and expr.operands[1].kind == "constant" else expr


def is_simplified_by_mlir(expr: Expr) -> bool:
    """Return whether MLIR may merge terms, reorder factors or split a division anywhere in `expr`."""
    if not expr.operands:
        return False
    left, right = expr.operands
    if is_simplified_by_mlir(left) or is_simplified_by_mlir(right):
        return True
    if expr.kind == "+":
        return _strip_coefficient(left) == _strip_coefficient(right)
    if expr.kind == "*":
        return _strip_coefficient(left) is not left or _strip_coefficient(right) is not right
    if right.kind != "constant":
        return False
    if expr.kind == "ceildiv":
        return _strip_coefficient(left) is not left and left.operands[1].value % right.value == 0
    parts = left.operands if left.kind == "+" else (left,)
    if expr.kind == left.kind == "mod":
        parts = (left.operands[1],)
    return any(_compute_known_divisor(part) % right.value == 0 for part in parts)
