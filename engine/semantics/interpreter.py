"""The interpreter, which executes the ops of the program model by their semantics."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from eggfold.engine.ir.operations import Op, Region, Ssa
from eggfold.engine.ir.traits import Effect
from eggfold.engine.semantics.environment import Environment
from eggfold.engine.semantics.inputs import Inputs
from eggfold.engine.semantics.integers import Bits, Integer, select_bits
from eggfold.engine.semantics.memory import Buffer, MemrefValue
from eggfold.engine.semantics.op_context import Jump, OpContext, ProgramPath
from eggfold.engine.semantics.outcomes import Event, Outcome
from eggfold.engine.semantics.preconditions import NOALIAS_ATTRIBUTE, find_arguments_with_attribute
from eggfold.engine.semantics.termination import (
    LimitReached,
    ProgramStopped,
    ResultTypeMismatch,
    UndefinedBehavior,
    Unsupported,
)
from eggfold.engine.semantics.unspecified import has_repeated_unspecified_element

MAX_NESTING_DEPTH = 64
"""The maximum nesting of calls and regions combined. It keeps a run within Python's recursion limit."""


class _NestedBranchError(Exception):
    """A region whose results were to be merged branches on a symbolic value itself."""


class _StraightLinePath(ProgramPath):
    def concretize_bits(self, bits: Bits, width: int) -> int:
        if not isinstance(bits, int):
            raise _NestedBranchError
        return bits


def interpret_function(
    function: Op,
    inputs: Inputs,
    arguments: Sequence[Any] | None = None,
    path: ProgramPath | None = None,
    is_entry_point: bool = False,
) -> Outcome:
    """Run the first region of `function`. Raise `Unsupported` if the outcome cannot be determined.

    If `arguments` is None, they come from `inputs`. So do the contents of mutable globals, unless
    `is_entry_point` is set, in which case the globals have their initial values.
    """
    path = path or ProgramPath(inputs.target, inputs.step_limit)
    path.doubt, path.choice = 0, ""
    interpreter = Interpreter(inputs, path, is_entry_point)
    try:
        _call_public_function(interpreter, function, inputs.earlier_call)
        argument_values = make_arguments(function, inputs) if arguments is None else arguments
        results = interpreter.call_function(function, interpreter.import_values(argument_values))
        if inputs.later_call:
            interpreter.expose_buffers(results)  # The caller holds these buffers during that call.
            _call_public_function(interpreter, function, inputs.later_call)
        outcome = Outcome("returned", tuple(results), memory=interpreter.expose_buffers(results))
    except (UndefinedBehavior, ProgramStopped) as error:
        outcome = Outcome(
            "undefined" if isinstance(error, UndefinedBehavior) else "stopped", reason=str(error)
        )
    observed_values = [outcome.results, *(event.operands for event in interpreter.events)]
    observed_values += [tuple(buffer.written.values()) for buffer in outcome.memory.values()]
    uses_unspecified = interpreter.uses_unspecified or (
        interpreter.has_allocations and has_repeated_unspecified_element(observed_values)
    )
    return replace(
        outcome,
        events=tuple(interpreter.events),
        doubt=path.doubt,
        choice=path.choice or "uninitialized contents" * uses_unspecified,
        uses_unspecified=uses_unspecified,
    )


def _call_public_function(interpreter: Interpreter, function: Op, name: str | None) -> None:
    """Run the sibling `name` of `function`, if any, and record its arguments and results as an event."""
    if name and (callee := interpreter.lookup_symbol(function, name)):
        parameters = callee.body.arguments
        arguments = interpreter.import_values(
            [interpreter.inputs.make_value(x.type, f"{name} %arg{x.position}") for x in parameters]
        )
        results = interpreter.call_function(callee, arguments)
        interpreter.events.append(
            Event(callee.head, (*arguments, *results), interpreter.expose_buffers(results), name)
        )


def make_arguments(function: Op, inputs: Inputs) -> list[Any]:
    return [inputs.make_value(value.type, f"%arg{value.position}") for value in function.body.arguments]


class Interpreter(Environment):
    """The state of one run."""

    def __init__(self, inputs: Inputs, path: ProgramPath, is_entry_point: bool) -> None:
        super().__init__(inputs, path)
        self.is_entry_point = is_entry_point
        self.region_state: dict[Op | None, Any] = {}
        """The data that an executing op passes to the ops in its regions."""
        self.stack: list[Buffer] = []
        self._values: dict[Ssa, Any] = {}
        self._symbols: dict[Op, dict[str, Op]] = {}
        self._depth = 0

    def run_region(self, region: Region, arguments: Sequence[Any]) -> list[Any]:
        if self._depth >= MAX_NESTING_DEPTH:
            raise LimitReached(f"calls and regions nested more than {MAX_NESTING_DEPTH} deep")
        self._depth += 1
        try:
            return self._run_blocks(region, arguments) if region.blocks else []
        finally:
            self._depth -= 1

    def _run_blocks(self, region: Region, arguments: Sequence[Any]) -> list[Any]:
        block = region.blocks[0]
        while True:
            self.path.consume_steps(1)
            self._values.update(zip(block.arguments, arguments, strict=True))
            for op in block:
                if jump := self._execute_op(op):
                    break
            else:
                return []
            if jump.successor is None:
                return list(jump.values)
            block, arguments = op.successors[jump.successor], jump.values

    def get_operand_values(self, op: Op) -> list[Any]:
        try:
            return [self._values[operand] for operand in op.operands]
        except KeyError:
            raise Unsupported(
                f"{op.head.mlir_name} uses a value from outside the function, or a later one"
            ) from None

    def _execute_op(self, op: Op) -> Jump | None:
        head, operands = op.head, self.get_operand_values(op)
        if head.effect is Effect.YIELD and not head.traits.meaning:
            return Jump(None, operands)
        if head.traits.meaning or head.effect not in (Effect.UNKNOWN, Effect.STAY):
            results = OpContext(head, self.path, (self, op)).compute_results(operands)
        elif op.regions or op.successors or not op.next:
            raise Unsupported(f"{head.mlir_name} has no meaning")
        else:
            results = self.run_external_op(head, operands)
        if results and isinstance(results[0], Jump):
            return results[0]
        if len(results) != len(op.results):
            raise TypeError(f"the meaning of {op.name} gave {len(results)} results, not {len(op.results)}")
        if self.inputs.checks_types and not all(
            map(self.path.target.has_type, results, head.result_types, strict=True)
        ):
            raise ResultTypeMismatch(f"a result of {head.mlir_name} does not have its type")
        self._values.update(zip(op.results, results, strict=True))
        return None

    def call_function(self, function: Op, arguments: Sequence[Any]) -> list[Any]:
        for index in find_arguments_with_attribute(function, NOALIAS_ATTRIBUTE):
            buffers = [value.buffer for value in arguments if isinstance(value, MemrefValue)]
            if isinstance(view := arguments[index], MemrefValue) and buffers.count(view.buffer) > 1:
                self.path.set_doubt(1, f"arguments that alias in spite of {NOALIAS_ATTRIBUTE}")
        caller_values, self._values = self._values, {}
        try:
            with self.enter_allocation_scope():
                return self.run_region(function.regions[0], arguments)
        finally:
            self._values = caller_values

    @contextmanager
    def enter_allocation_scope(self) -> Iterator[None]:
        stack_size = len(self.stack)
        yield
        while len(self.stack) > stack_size:
            self.stack.pop().is_freed = True

    def lookup_symbol(self, user: Op, reference: str) -> Op | None:
        """Return the op that `reference` (`@name`) names, in the nearest scope of `user` that defines it."""
        name, scope = reference.removeprefix("@").strip('"'), user.parent
        while scope:
            if scope not in self._symbols:
                ops = [op for region in scope.regions for block in region.blocks for op in block]
                self._symbols[scope] = {op.attrs["sym_name"]: op for op in ops if "sym_name" in op.attrs}
            if definition := self._symbols[scope].get(name):
                return definition
            scope = scope.parent
        return None

    def run_conditional(
        self, op: OpContext, condition: Integer, then_region: int, else_region: int
    ) -> list[Any]:
        """Run `then_region` or `else_region`. A proof merges their results if it can, and else forks."""
        nested_ops = op.op.walk()[1:] if not condition.is_known else ()
        if nested_ops and all(
            nested_op.head.effect in (Effect.PURE, Effect.READ, Effect.YIELD) for nested_op in nested_ops
        ):
            op.require(~Integer(1, condition.poison), "it depends on poison")
            if (
                merged := self._merge_branches(op, Integer(1, condition.bits), (then_region, else_region))
            ) is not None:
                return merged
        return op.run(then_region if op.decide(condition) else else_region)

    def _merge_branches(
        self, op: OpContext, condition: Integer, regions: tuple[int, int]
    ) -> list[Any] | None:
        path, branch_results, doubts, choice = self.path, [], [], ""
        try:
            for region in regions:
                self.path = _StraightLinePath(path.target, path.remaining_steps)
                branch_results.append(op.run(region))
                doubts.append(self.path.doubt)
                choice = choice or self.path.choice
                path.remaining_steps = self.path.remaining_steps
            if not all(hasattr(value, "where") for value in branch_results[0]):
                return None
            merged = [a.where(condition, b) for a, b in zip(*branch_results, strict=True)]
        except _NestedBranchError, UndefinedBehavior, Unsupported:
            return None
        finally:
            self.path = path
        op.doubt(Integer(1, select_bits(condition.bits, 1, *doubts)), choice)
        return merged

    def precedes_return(self, op: Op) -> bool:
        """Return whether only the return from the outermost function follows `op`."""
        return self._depth == 1 and op.next is not None and not op.next.next and not op.next.successors
