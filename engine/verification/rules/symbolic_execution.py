"""Symbolic execution of a rule's Python code, which covers every value of a constant at once.

The rule receives a `SymbolicInt` instead of an int. Arithmetic on it builds a formula, and each comparison
forks into every feasible branch. An operation that it cannot model exactly aborts the execution.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import z3

from eggfold.engine.ir.constants import Constant, get_element_width
from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.integers import Integer

MAX_PATHS, MAX_COMPARISONS, MAX_BITS = 512, 64, 512
"""Limits on a rule's paths for one match, the comparisons on one path, and a formula's bit width."""

FEASIBILITY_RLIMIT = 200_000
"""z3's `rlimit` for checking whether a path is feasible."""


class ConcretizationError(BaseException):
    """The rule needs a concrete value. Not an `Exception`, so that it is not reported as the rule's error."""


class Formula(NamedTuple):
    """A comparison, or an integer expression that fits in `bits` signed bits and so never overflows."""

    operation: str
    bits: int
    operands: tuple[Any, ...]


ExecutionPath = tuple[tuple[Formula, bool], ...]


def _to_formula(value: object) -> Formula | None:
    if type(value) is SymbolicInt:
        return value._formula
    if type(value) is int or type(value) is bool:
        return Formula("literal", value.bit_length() + 1, (int(value),))
    return None


def _make_arithmetic_method(
    operation: str, is_reflected: bool = False
) -> Callable[[SymbolicInt, object], SymbolicInt]:
    def apply_operator(self: SymbolicInt, other: object) -> SymbolicInt:
        a, b = self._formula, _to_formula(other) or self._reject_operation()
        bits = a.bits + b.bits if operation == "mul" else max(a.bits, b.bits) + (operation in ("add", "sub"))
        if bits > MAX_BITS:
            self._reject_operation()
        return SymbolicInt(Formula(operation, bits, (b, a) if is_reflected else (a, b)), self._executor)

    return apply_operator


def _make_comparison_method(
    operation: str, expected: bool, is_reflected: bool = False
) -> Callable[[SymbolicInt, object], bool]:
    def compare_operands(self: SymbolicInt, other: object) -> bool:
        if other is None and operation == "eq":
            return not expected
        a, b = self._formula, _to_formula(other) or self._reject_operation()
        condition = Formula(operation, max(a.bits, b.bits), (b, a) if is_reflected else (a, b))
        return self._executor.choose_branch(condition) == expected

    return compare_operands


class _OpaqueInt:
    """Rejects every operation of an int, including `isinstance` and `hash`."""

    _executor: SymbolicExecutor

    def _reject_operation(self, *_: object) -> NoReturn:
        self._executor.abort_execution()

    __getattr__ = __hash__ = __index__ = __int__ = __float__ = __repr__ = __format__ = _reject_operation
    __truediv__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __divmod__ = __rdivmod__ = _reject_operation
    __pow__ = __rpow__ = __rlshift__ = __rrshift__ = __round__ = __trunc__ = __reduce_ex__ = _reject_operation
    __class__ = property(_reject_operation)


class SymbolicInt(_OpaqueInt):
    def __init__(self, formula: Formula, executor: SymbolicExecutor) -> None:
        self._formula, self._executor = formula, executor

    __add__ = __radd__ = _make_arithmetic_method("add")
    __mul__ = __rmul__ = _make_arithmetic_method("mul")
    __and__ = __rand__ = _make_arithmetic_method("and_")
    __or__ = __ror__ = _make_arithmetic_method("or_")
    __xor__ = __rxor__ = _make_arithmetic_method("xor")
    __sub__, __rsub__ = _make_arithmetic_method("sub"), _make_arithmetic_method("sub", is_reflected=True)
    __eq__, __ne__ = _make_comparison_method("eq", True), _make_comparison_method("eq", False)
    __lt__, __ge__ = _make_comparison_method("lt", True), _make_comparison_method("lt", False)
    __gt__, __le__ = (
        _make_comparison_method("lt", True, is_reflected=True),
        _make_comparison_method("lt", False, is_reflected=True),
    )
    __hash__ = _OpaqueInt._reject_operation

    def __bool__(self) -> bool:
        return self != 0

    def __pos__(self) -> SymbolicInt:
        return self

    def __neg__(self) -> SymbolicInt:
        return 0 - self

    def __invert__(self) -> SymbolicInt:
        return self ^ -1

    def __abs__(self) -> SymbolicInt:
        return -self if self < 0 else self

    def _check_shift_count(self, count: object) -> int:
        return count if type(count) is int and 0 <= count <= MAX_BITS else self._reject_operation()

    def _get_exact_log2(self, power: object) -> int:
        is_power = type(power) is int and power > 0 and power.bit_count() == 1
        return power.bit_length() - 1 if type(power) is int and is_power else self._reject_operation()

    def __lshift__(self, count: object) -> SymbolicInt:
        return self * (1 << self._check_shift_count(count))

    def __rshift__(self, count: object) -> SymbolicInt:
        a, b = self._formula, _to_formula(self._check_shift_count(count)) or self._reject_operation()
        return SymbolicInt(Formula("rshift", max(a.bits, b.bits), (a, b)), self._executor)

    def __floordiv__(self, power: object) -> SymbolicInt:
        return self >> self._get_exact_log2(power)

    def __mod__(self, power: object) -> SymbolicInt:
        return self & (1 << self._get_exact_log2(power)) - 1


@dataclass(frozen=True)
class PathCondition:
    """The condition that the symbolic constants take one of `paths`."""

    paths: tuple[ExecutionPath, ...]
    symbolic_arguments: tuple[tuple[int, str, int], ...]
    """For each symbolic constant: the index of the argument that represents it, its name and its width."""
    executor: SymbolicExecutor

    def __call__(self, arguments: Sequence[Any]) -> list[Any]:
        """Return the z3 constraints on `arguments`.

        With a 32-bit `index`, the rule sees all 64 bits of a constant and the program only the low half.
        """
        constraints = [z3.Or([z3.And(self.executor.get_constraints(path)) for path in self.paths])]
        for index, name, width in self.symbolic_arguments:
            argument = arguments[index]
            constraints.append(
                argument.bits == Integer(width, z3.BitVec(name, width)).zext(argument.width).bits
            )
        return constraints


class SymbolicExecutor:
    def __init__(self) -> None:
        self._terms: dict[Formula, Any] = {}
        self._feasibility_cache: dict[ExecutionPath, bool] = {}
        self._pending_paths: list[ExecutionPath] = []
        self._current_path: dict[Formula, bool] = {}
        self._is_aborted = False

    def make_symbolic_constant(self, name: str, type: Type) -> Constant:
        width = get_element_width(type)
        pattern: Any = SymbolicInt(Formula("unsigned", width + 1, (name, width)), self)
        return Constant(type, (pattern,))

    def explore_paths[T](self, function: Callable[[], T]) -> Iterator[tuple[ExecutionPath, T]]:
        """Yield each feasible path with the result of `function`. The paths cover all constant values."""
        self._pending_paths, self._is_aborted = [()], False
        for path in self._pending_paths:
            self._current_path = dict(path)
            result = function()
            # The rule may have caught `ConcretizationError` and continued.
            if self._is_aborted or len(self._pending_paths) > MAX_PATHS:
                self.abort_execution()
            yield tuple(self._current_path.items()), result

    def abort_execution(self) -> NoReturn:
        self._is_aborted = True
        raise ConcretizationError

    def choose_branch(self, condition: Formula) -> bool:
        if condition not in self._current_path:
            if len(self._current_path) >= MAX_COMPARISONS:
                self.abort_execution()
            true_path, false_path = (
                (*self._current_path.items(), (condition, is_true)) for is_true in (True, False)
            )
            self._current_path[condition] = self._is_feasible(true_path)
            if self._current_path[condition] and self._is_feasible(false_path):
                self._pending_paths.append(false_path)
        return self._current_path[condition]

    def _is_feasible(self, path: ExecutionPath) -> bool:
        if path not in self._feasibility_cache:
            solver = z3.SimpleSolver()
            solver.set(rlimit=FEASIBILITY_RLIMIT)
            if (status := solver.check(*self.get_constraints(path))) == z3.unknown:
                self.abort_execution()
            self._feasibility_cache[path] = status == z3.sat
        return self._feasibility_cache[path]

    def get_constraints(self, path: ExecutionPath) -> list[Any]:
        return [
            self._get_z3_term(Formula("is" if is_true else "not", 0, (condition,)))
            for condition, is_true in path
        ]

    def _get_z3_term(self, formula: Formula) -> Any:
        if formula not in self._terms:
            self._terms[formula] = self._translate_formula(*formula)
        return self._terms[formula]

    def _translate_formula(self, operation: str, bits: int, operands: tuple[Any, ...]) -> Any:
        if operation == "literal":
            return z3.BitVecVal(operands[0], bits)
        if operation == "unsigned":
            return z3.ZeroExt(bits - operands[1], z3.BitVec(*operands))
        if operation in ("is", "not"):
            return (
                self._get_z3_term(operands[0])
                if operation == "is"
                else z3.Not(self._get_z3_term(operands[0]))
            )
        return getattr(operator, operation)(
            *(z3.SignExt(bits - x.bits, self._get_z3_term(x)) for x in operands)
        )
