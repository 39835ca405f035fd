"""Affine expressions, maps and sets. This module does not simplify them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

AffineOperator = Literal["+", "*", "floordiv", "ceildiv", "mod"]


@dataclass(frozen=True)
class Expr:
    """`+`, `-`, `*`, `//` (floordiv), `%` (mod) and `ceildiv` build larger expressions."""

    kind: AffineOperator | Literal["dim", "symbol", "constant"]
    value: int = 0  # a constant's value, or the position of a dimension or symbol
    operands: tuple[Expr, ...] = ()

    def _build_binary(self, kind: AffineOperator, other: Expr | int) -> Expr:
        return Expr(kind, operands=(self, to_affine_expr(other)))

    def __add__(self, other: Expr | int) -> Expr:
        return self._build_binary("+", other)

    def __mul__(self, other: Expr | int) -> Expr:
        return self._build_binary("*", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Expr | int) -> Expr:
        return self + other * -1

    def __floordiv__(self, other: Expr | int) -> Expr:
        return self._build_binary("floordiv", other)

    def __mod__(self, other: Expr | int) -> Expr:
        return self._build_binary("mod", other)

    def ceildiv(self, other: Expr | int) -> Expr:
        return self._build_binary("ceildiv", other)

    def leaves(self) -> Iterator[Expr]:
        if not self.operands:
            yield self
        for operand in self.operands:
            yield from operand.leaves()

    def evaluate(self, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> Any:
        """Evaluate over ints, over expressions (a substitution), or over any type with these operators."""
        if not self.operands:
            return (
                self.value
                if self.kind == "constant"
                else (dims if self.kind == "dim" else symbols)[self.value]
            )
        left, right = (operand.evaluate(dims, symbols) for operand in self.operands)
        if isinstance(left, int) and isinstance(right, Expr):
            left = to_affine_expr(left)
        match self.kind:
            case "+":
                return left + right
            case "*":
                return left * right
            case "floordiv":
                return left // right
            case "mod":
                return left % right
        return -(-left // right) if isinstance(left, int) else left.ceildiv(right)

    def __str__(self) -> str:
        if self.operands:
            return f"({self.operands[0]} {self.kind} {self.operands[1]})"
        return str(self.value) if self.kind == "constant" else f"{self.kind[0]}{self.value}"


def to_affine_expr(value: Expr | int) -> Expr:
    return value if isinstance(value, Expr) else Expr("constant", value)


def make_affine_dim(position: int) -> Expr:
    return Expr("dim", position)


def make_affine_symbol(position: int) -> Expr:
    return Expr("symbol", position)


def _format_inputs(dim_count: int, symbol_count: int) -> str:
    symbol_list = f"[{', '.join(f's{i}' for i in range(symbol_count))}]" if symbol_count else ""
    return f"({', '.join(f'd{i}' for i in range(dim_count))}){symbol_list}"


@dataclass(frozen=True)
class AffineMap:
    dims: int
    symbols: int
    results: tuple[Expr, ...]

    @staticmethod
    def projection(dim_count: int, kept: Sequence[int]) -> AffineMap:
        """Return the map whose results are the dimensions at the positions in `kept`, in that order."""
        return AffineMap(dim_count, 0, tuple(map(make_affine_dim, kept)))

    @property
    def positions(self) -> tuple[int | None, ...]:
        """For each result, the position of its dimension, or None if it is not a plain dimension."""
        return tuple(result.value if result.kind == "dim" else None for result in self.results)

    @property
    def is_identity(self) -> bool:
        return self.positions == tuple(range(self.dims))

    def __str__(self) -> str:
        return (
            f"affine_map<{_format_inputs(self.dims, self.symbols)} -> ({', '.join(map(str, self.results))})>"
        )


@dataclass(frozen=True)
class IntegerSet:
    dims: int
    symbols: int
    constraints: tuple[Expr, ...]
    equalities: tuple[bool, ...]  # for each constraint: `== 0` if true, else `>= 0`

    def __str__(self) -> str:
        pairs = zip(self.constraints, self.equalities, strict=True)
        constraint_list = ", ".join(
            f"{expr} {'==' if is_equality else '>='} 0" for expr, is_equality in pairs
        )
        return f"affine_set<{_format_inputs(self.dims, self.symbols)} : ({constraint_list})>"
