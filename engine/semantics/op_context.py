"""The `op` argument of a `@meaning` function: the op's static data, and its access to the execution."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from eggfold.engine.ir.attributes import DYNAMIC
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.operations import Op, Region
from eggfold.engine.ir.types import Type
from eggfold.engine.semantics.floats import Float
from eggfold.engine.semantics.integers import Bits, Integer, or_bits
from eggfold.engine.semantics.termination import LimitReached, ProgramStopped, UndefinedBehavior, Unsupported
from eggfold.engine.semantics.values import ElementValue, Point, Target, get_float_components, to_bit_pattern

if TYPE_CHECKING:
    from eggfold.engine.semantics.inputs import Inputs
    from eggfold.engine.semantics.memory import Buffer, MemrefValue
    from eggfold.engine.semantics.races import RaceDetector


@dataclass(frozen=True)
class Jump:
    """The result of a terminator's semantics. If `successor` is None, control leaves the region."""

    successor: int | None
    values: Sequence[Any]


class ProgramPath:
    """One control-flow path through a program. Concrete inputs have only one; a proof explores them all."""

    def __init__(self, target: Target, steps: int) -> None:
        self.target = target
        self.remaining_steps = steps
        self.doubt: Bits = 0
        """Set if the run made a choice that MLIR leaves unspecified, so that another run could differ."""
        self.choice = ""
        """The description of the first such choice."""

    def set_doubt(self, condition: Bits, choice: str) -> None:
        self.doubt, self.choice = or_bits(self.doubt, condition), self.choice or choice

    def consume_steps(self, steps: int) -> None:
        self.remaining_steps -= steps
        if self.remaining_steps < 0:
            raise LimitReached("the step limit")

    def take_branch(self, condition: Bits) -> bool:
        return bool(self.concretize_bits(condition, 1))

    def concretize_bits(self, bits: Bits, width: int) -> int:
        """Return the concrete value that `bits` has on this path."""
        if not isinstance(bits, int):
            raise Unsupported("a choice that depends on unknown inputs")
        return bits


class ExecutionContext(Protocol):
    """The state and operations available as `op.interpreter`. `Interpreter` implements them."""

    epoch: int
    inputs: Inputs
    is_entry_point: bool
    region_state: dict[Op | None, Any]
    races: RaceDetector
    stack: list[Buffer]

    def run_region(self, region: Region, arguments: Sequence[Any]) -> list[Any]: ...

    def call_function(self, function: Op, arguments: Sequence[Any]) -> list[Any]: ...

    def run_conditional(
        self, op: OpContext, condition: Integer, then_region: int, else_region: int
    ) -> list[Any]: ...

    def get_operand_values(self, op: Op) -> list[Any]: ...

    def lookup_symbol(self, user: Op, reference: str) -> Op | None: ...

    def precedes_return(self, op: Op) -> bool: ...

    def allocate_memref(self, type: Type, shape: Point) -> MemrefValue: ...

    def enter_allocation_scope(self) -> AbstractContextManager[None]: ...

    def make_contents(self, element_type: Type) -> Callable[[int], Any]: ...

    def get_global_buffer(
        self, name: str, element_type: Type, initial: Callable[[int], Any] | None
    ) -> Buffer: ...

    def get_private_global(
        self, name: str, element_type: Type, initial: Callable[[int], Any] | None
    ) -> Buffer: ...

    def run_external_op(
        self, head: Head, operands: Sequence[Any], callee: str | None = None
    ) -> list[Any]: ...

    def record_event(self, head: Head, operands: Sequence[Any]) -> None: ...

    def record_atomic(self, head: Head, view: MemrefValue, point: Point) -> None: ...


class OpContext:
    __slots__ = ("attrs", "captured", "head", "path", "program_context", "target")

    def __init__(
        self,
        head: Head,
        path: ProgramPath,
        program_context: tuple[ExecutionContext, Op] | None = None,
        captured: Sequence[Any] = (),
    ) -> None:
        self.head, self.path, self.program_context, self.captured = head, path, program_context, captured
        self.attrs: Mapping[str, Any] = head.attrs
        self.target = path.target

    @property
    def name(self) -> str:
        return self.head.mlir_name

    @property
    def type(self) -> Type:
        """The type of the first result."""
        return self.head.result_types[0]

    @property
    def width(self) -> int:
        """The bit width of one element of the first result."""
        return self.target.get_element_width(self.type)

    @property
    def shape(self) -> Point:
        """The shape of the first result, whose type must be static."""
        return self.target.get_static_shape(self.type)

    def has_flag(self, attribute: str, flag: str) -> bool:
        """Return whether `attribute`, such as `#arith.overflow<nsw, nuw>`, lists `flag`."""
        return attribute in self.attrs and flag in self.get_flags(attribute)

    def get_flags(self, attribute: str) -> list[str]:
        return str(self.attrs.get(attribute, "")).partition("<")[2].rstrip(">").replace(",", " ").split()

    def make_index(self, value: int) -> Integer:
        return Integer.from_int(value, self.target.index_width)

    def get_mixed_values(self, attribute: str, dynamic: Sequence[Integer]) -> list[Integer]:
        """Return the static array `attribute`, with each `DYNAMIC` entry taken in order from `dynamic`."""
        remaining = iter(dynamic)
        return [
            next(remaining) if entry == DYNAMIC else self.make_index(entry) for entry in self.attrs[attribute]
        ]

    def require(self, condition: Integer | bool, otherwise: str) -> None:
        """Report undefined behaviour, described by `otherwise`, if `condition` is false or poison."""
        if isinstance(condition, Integer):
            condition = not self.path.take_branch(or_bits(condition.poison, condition.bits ^ 1))
        if not condition:
            raise UndefinedBehavior(f"{self.name}: {otherwise}")

    def stop_unless(self, condition: Integer) -> None:
        """Stop the program, with defined behaviour, unless `condition` holds."""
        if not self.decide(condition):
            raise ProgramStopped(self.name)

    def decide(self, condition: Integer) -> bool:
        """Branch on `condition`. Branching on poison is undefined behaviour."""
        self.require(~Integer(1, condition.poison), "it depends on poison")
        return self.path.take_branch(condition.bits)

    def number(self, x: Integer) -> int:
        """Return the signed value of `x`. A proof enumerates the values, so `require` the bounds first."""
        if not x.is_known or x.poison:
            self.require(~Integer(1, x.poison), "it depends on poison")
        return Integer(x.width, self.path.concretize_bits(x.bits, x.width)).signed

    def resolve_size(self, x: Integer) -> int:
        self.require(x >= 0, "a size is negative")
        return self.number(x)

    def resolve_indices(self, indices: Sequence[Integer], shape: Sequence[int]) -> Point:
        """Return the concrete values of `indices`. One outside `shape` is undefined behaviour."""
        for index, size in zip(indices, shape, strict=True):
            self.require(index.ult(size), "an index is out of bounds")
        return tuple(map(self.number, indices))

    def doubt(self, condition: Integer | bool = True, choice: str = "") -> None:
        """Mark the result as only one of several allowed, and so not foldable, if `condition` holds.

        `choice` describes what is unspecified, for messages.
        """
        if isinstance(condition, Integer):
            bits = (Integer(1, condition.bits) & ~Integer(1, condition.poison)).bits
        else:
            bits = int(bool(condition))
        if not isinstance(bits, int) or bits:
            self.path.set_doubt(bits, choice or f"the result of {self.name}")

    def relax_zero_sign(self, x: Float, condition: Integer) -> Float:
        """Return `x` with an unspecified sign if `condition` holds, in which case `x` must be a zero."""
        # The comparison of outcomes accepts both signs, but a later op would see only one of them.
        if self.is_folding or not self.interpreter.precedes_return(self.op):
            self.doubt(condition, "the sign of a zero")
        return x.free_if(condition)

    def read_bits(self, element: ElementValue) -> Integer:
        """Return the bit pattern of `element`, doubted if its NaN bits or sign of zero are unspecified."""
        for part in get_float_components(element):
            self.doubt(Integer(1, part.free, part.poison), "the bits of a NaN or a zero")
        return to_bit_pattern(element)

    @property
    def interpreter(self) -> ExecutionContext:
        return self._required_program_context[0]

    @property
    def op(self) -> Op:
        return self._required_program_context[1]

    @property
    def _required_program_context(self) -> tuple[ExecutionContext, Op]:
        if self.program_context is None:
            raise Unsupported(f"{self.name} needs its enclosing program")
        return self.program_context

    def run(self, region: int, arguments: Sequence[Any] = ()) -> list[Any]:
        """Run the op's region at index `region`, and return the operands of the terminator that exits it."""
        body = self.head.body
        if self.program_context or not body:
            return self.interpreter.run_region(self.op.regions[region], arguments)
        values = [*arguments, *self.captured]
        for head, refs in body.ops[:-1]:
            operand_count = len(head.operand_types)
            inner_context = OpContext(head, self.path, captured=[values[ref] for ref in refs[operand_count:]])
            values += inner_context.compute_results([values[ref] for ref in refs[:operand_count]])
        return [values[ref] for ref in body.ops[-1].operands]

    def compute_results(self, operands: Sequence[Any]) -> Any:
        """Compute the op's results from `operands`, using its semantics."""
        self.path.consume_steps(1)
        if self.head.constant:
            return [self.target.evaluate_constant(self.head.constant)]
        if not self.head.traits.meaning:
            raise Unsupported(f"{self.name} has no meaning")
        return self.head.traits.meaning(self, operands)

    @property
    def is_folding(self) -> bool:
        return self.program_context is None

    def resolve_shape(self, dynamic: Sequence[Integer]) -> Point:
        """Return the first result's shape, with each `?` taken in order from `dynamic`."""
        remaining = iter(dynamic)
        return tuple(self.resolve_size(next(remaining)) if size is None else size for size in self.type.shape)
