"""Random definitions for a match's operands, and random users for its results.

A rule that inspects its operands' definitions or its result's users does not fire on the pattern alone.
"""

import random
from collections.abc import Collection, Iterator, Sequence

from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.constants import Constant, get_element_width
from eggfold.engine.ir.heads import RESULT, Head
from eggfold.engine.ir.operations import Block, Op, Ssa
from eggfold.engine.ir.types import Type
from eggfold.engine.language.terms import Var
from eggfold.engine.verification.rules.cases import MlirBackend
from eggfold.engine.verification.rules.expressions import REUSE_PROBABILITY, Expression, ExpressionGenerator
from eggfold.engine.verification.rules.hints import Hints
from eggfold.engine.verification.rules.type_assignments import TypedLeaf, TypedPattern, TypeEnumerator

USER_PROBABILITY = 0.8
"""The probability that a result gets a generated user, for a rule that reads `users`."""

Seed = TypedPattern | Op
"""A typed pattern, or a function of one block."""

Definitions = dict[str, Expression]
"""Keyed by the name of a pattern variable or of a function argument."""


class _FunctionBuilder:
    """A function under construction, whose arguments are not all known yet."""

    def __init__(self) -> None:
        self.ops: list[Op] = []
        self._arguments: list[Ssa] = []
        self._values: dict[Expression, Ssa] = {}

    def add_op(self, head: Head, operands: Sequence[Ssa]) -> tuple[Ssa, ...]:
        self.ops.append(Op(head, tuple(operands)))
        return self.ops[-1].results

    def add_expression(self, expression: Expression) -> Ssa:
        if expression not in self._values:
            if expression.head:
                results = self.add_op(expression.head, [*map(self.add_expression, expression.operands)])
                self._values[expression] = results[expression.position]
            else:
                self._values[expression] = Block([expression.type]).arguments[0]
                self._arguments.append(self._values[expression])
        return self._values[expression]

    def build_function(self, backend: MlirBackend, results: Sequence[Ssa]) -> Op:
        block = Block(value.type for value in self._arguments)
        values = dict(zip(self._arguments, block.arguments, strict=True))
        for op in self.ops:
            block.insert_op(clone_op(op, values))
        return backend.build_function(block, [values[value] for value in results])


class ContextGenerator:
    def __init__(
        self,
        backend: MlirBackend,
        type_enumerator: TypeEnumerator,
        hints: Hints,
        seed: str,
        inspected: Collection[str],
    ) -> None:
        """`inspected` has the names of the variables whose definitions the rule is known to read."""
        self._backend, self._hints, self._inspected_variables, self._random = (
            backend,
            hints,
            inspected,
            random.Random(seed),
        )
        self._expressions = ExpressionGenerator(backend, type_enumerator, hints, self._random)
        self._fired: list[tuple[Seed, Definitions]] = []
        self._seed: Seed | None = None
        self._definitions: Definitions = {}

    def generate_programs(self, seeds: Sequence[Seed]) -> Iterator[Op]:
        """Yield an infinite stream of functions, each built around one of `seeds`."""
        rng, weights = self._random, list(map(_get_weight, seeds))
        while True:
            seed, definitions = rng.choices(seeds, weights)[0], dict[str, Expression]()
            if self._fired and rng.random() < REUSE_PROBABILITY:
                seed, definitions = rng.choice(self._fired)
                redefined = rng.choice(list(definitions))
                definitions = {
                    name: expression for name, expression in definitions.items() if name != redefined
                }
            self._seed, self._definitions, builder = seed, definitions, _FunctionBuilder()
            results = (
                self._add_function(builder, seed)
                if isinstance(seed, Op)
                else self._add_pattern(builder, seed)
            )
            yield builder.build_function(
                self._backend, self._add_users(builder, results) if self._hints.reads_users else results
            )

    def keep_last_program(self) -> None:
        """Build later programs from the definitions in the last one, on which the rule fired."""
        if self._seed and self._definitions:
            self._fired.append((self._seed, self._definitions))
        for expression in self._definitions.values():
            self._expressions.save_for_reuse(expression)

    def _add_variable(
        self, builder: _FunctionBuilder, name: str, type: Type, is_constant: bool = False
    ) -> Ssa:
        """Define `name`. Unless inspected, it is often an argument, so the solver tries every value."""
        if name not in self._definitions:
            generator = self._expressions
            is_defined = name in self._inspected_variables or self._random.random() < 0.5
            make_expression = generator.generate_expression if is_defined else generator.make_argument
            self._definitions[name] = generator.make_constant(type) if is_constant else make_expression(type)
        return builder.add_expression(self._definitions[name])

    def _add_function(self, builder: _FunctionBuilder, function: Op) -> Sequence[Ssa]:
        values = {x: self._add_variable(builder, f"%{x.position}", x.type) for x in function.body.arguments}
        *body, terminator = function.body
        builder.ops += [clone_op(op, values) for op in body]
        return [values[value] for value in terminator.operands]

    def _add_pattern(
        self, builder: _FunctionBuilder, pattern_node: TypedPattern | TypedLeaf
    ) -> Sequence[Ssa]:
        if isinstance(pattern_node, TypedPattern):
            operands = [self._add_pattern(builder, operand) for operand in pattern_node.operands]
            if pattern_node.name == RESULT:
                return [operands[0][pattern_node.position]]
            head = self._expressions.make_head(pattern_node.call, pattern_node.name, pattern_node.signature)
            return builder.add_op(head, [results[0] for results in operands])
        if isinstance(pattern_node.pattern, Var):
            return [
                self._add_variable(
                    builder, pattern_node.name, pattern_node.type, pattern_node.pattern.is_constant
                )
            ]
        literal = self._expressions.make_constant(
            pattern_node.type, Constant.of(pattern_node.pattern, pattern_node.type)
        )
        return [builder.add_expression(literal)]

    def _add_users(self, builder: _FunctionBuilder, results: Sequence[Ssa]) -> list[Ssa]:
        """Add users of `results`, and sometimes of a value in the match. Return the function's results."""
        rng, generator, returned = self._random, self._expressions, []
        inner = [value for op in builder.ops for value in op.results]
        for value in [*results, *rng.sample(inner, min(len(inner), rng.randrange(2)))]:
            for _ in range(rng.choice([1, 1, 2])):
                user = (
                    generator.choose_op(value.type, is_result=False)
                    if rng.random() < USER_PROBABILITY
                    else None
                )
                if user is None:
                    returned.append(value)
                    continue
                index = rng.choice([i for i, type in enumerate(user.operand_types) if type == value.type])
                operands = [
                    value if i == index else builder.add_expression(generator.generate_expression(type, 0))
                    for i, type in enumerate(user.operand_types)
                ]
                returned += builder.add_op(user, operands)
        return returned


def _get_weight(seed: Seed) -> int:
    """Return the sampling weight. At narrow types, off-by-one errors show most and the solver is fastest."""
    width = max(map(get_element_width, seed.types)) if isinstance(seed, TypedPattern) else 8
    return 8 if 1 < width <= 4 else 4 if width == 8 else 1
