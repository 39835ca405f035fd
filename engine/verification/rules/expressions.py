"""Random expressions of the ops and numbers that a rule mentions."""

import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from eggfold.engine.ir.constants import Constant, get_element_width
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.types import Type
from eggfold.engine.language.terms import Call, Ops
from eggfold.engine.verification.rules.cases import MlirBackend
from eggfold.engine.verification.rules.edge_values import list_edge_values
from eggfold.engine.verification.rules.hints import Hints
from eggfold.engine.verification.rules.type_assignments import (
    TypeEnumerator,
    TypeSignature,
    get_attribute_values,
)

MAX_DEPTH = 3

CONSTANT_PROBABILITIES = (0.6, 0.6, 0.5, 0.15)
"""The probability that an expression is a constant, indexed by the remaining depth."""

OP_PROBABILITIES = (0, 0.4, 0.6, 0.9)
"""Likewise, the probability that any other expression is an op and not an argument."""

REUSE_PROBABILITY = 0.7
"""The probability that an operand is an expression on which the rule has fired, if there is one."""

MAX_REUSED_SIZE = 4


class Expression(NamedTuple):
    """With no `head`, the argument of this `type` and `position`. Otherwise `position` is a result index."""

    type: Type
    head: Head | None = None
    operands: tuple[Expression, ...] = ()
    position: int = 0

    @property
    def size(self) -> int:
        return 1 + sum(operand.size for operand in self.operands)


class ExpressionGenerator:
    def __init__(
        self, backend: MlirBackend, type_enumerator: TypeEnumerator, hints: Hints, rng: random.Random
    ) -> None:
        self._backend, self._random = backend, rng
        self._signatures = {
            name: signatures
            for name in hints.op_names
            if (signatures := type_enumerator.list_signatures(name))
        }
        self._list_edge_values = cache(lambda type: list_edge_values(type, hints.values))
        self._list_options = cache(self._find_options)
        self._reusable: dict[Type, list[Expression]] = defaultdict(list)

    def save_for_reuse(self, expression: Expression) -> None:
        """Save `expression` for reuse as an operand, since an analysis yields facts about such operands."""
        if expression.size <= MAX_REUSED_SIZE and expression not in self._reusable[expression.type]:
            self._reusable[expression.type].append(expression)

    def make_argument(self, type: Type) -> Expression:
        return Expression(type, position=self._random.randrange(8))

    def make_constant(self, type: Type, value: Constant | None = None) -> Expression:
        rng, is_numeric = self._random, type.element.kind in ("integer", "index", "float")
        if value is None and is_numeric and type.kind != "memref" and type.is_static:
            width = get_element_width(type)
            mask = (1 << rng.randint(0, width)) - 1
            patterns = [mask, rng.getrandbits(width), rng.randint(0, width) % (1 << width)]
            value = (
                rng.choice(self._list_edge_values(type))
                if rng.random() < 0.4
                else Constant(type, (rng.choice(patterns),))
            )
        head = value and self._backend.heads.materialize_constant(value)
        return Expression(type, head) if head else self.make_argument(type)

    def generate_expression(self, type: Type, depth: int = MAX_DEPTH) -> Expression:
        rng = self._random
        if depth < MAX_DEPTH and self._reusable[type] and rng.random() < REUSE_PROBABILITY:
            return rng.choice(self._reusable[type])
        if rng.random() < CONSTANT_PROBABILITIES[depth]:
            return self.make_constant(type)
        if rng.random() < OP_PROBABILITIES[depth] and (head := self.choose_op(type, is_result=True)):
            operands = tuple(
                self.generate_expression(value_type, depth - 1) for value_type in head.operand_types
            )
            indices = [index for index, value_type in enumerate(head.result_types) if value_type == type]
            return Expression(type, head, operands, rng.choice(indices))
        return self.make_argument(type)

    def choose_op(self, type: Type, is_result: bool) -> Head | None:
        """Return a random hinted op with `type` among its results if `is_result`, else among its operands."""
        if not (options := self._list_options(type, is_result)):
            return None
        name, signatures = self._random.choice(options)
        return self.make_head(Call(Ops((name,)), ()), name, self._random.choice(signatures))

    def _find_options(self, type: Type, is_result: bool) -> list[tuple[str, list[TypeSignature]]]:
        options = []
        for name, signatures in self._signatures.items():
            if (
                type.kind in ("vector", "tensor")
                and self._backend.heads.registry.get_traits(name).elementwise
            ):
                signatures = [
                    TypeSignature(*(tuple(map(type.with_element, side)) for side in s)) for s in signatures
                ]
            if matching := [
                signature
                for signature in signatures
                if type in (signature.results if is_result else signature.operands)
            ]:
                options.append((name, matching))
        return options

    def make_head(self, call: Call, name: str, signature: TypeSignature) -> Head:
        choices = get_attribute_values(call, self._backend.heads.registry.get_traits(name))
        attrs = {key: self._random.choice(list(values)) for key, values in choices.items()}
        return self._backend.heads.intern_head(name, attrs, *signature)
