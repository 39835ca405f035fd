"""Variants of an example that change one value, attribute or operand, which text mutation cannot do.

They are generated without validity checks, in generic form; the parser and verifier filter out invalid ones.
"""

import random
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

from eggfold.engine.ir.affine import AffineMap
from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES, Array, DenseArray, Int, Verbatim
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.operations import Op, Ssa
from eggfold.engine.ir.printer import print_op
from eggfold.engine.ir.types import F32, I1, I8, I32, INDEX, Strided, Type, make_complex, vector
from eggfold.engine.verification.programs.symbols import NAME, SIGNATURE
from eggfold.engine.verification.rules.cases import MlirBackend

OBSERVER_OP_NAME = "unknown.op"
"""An unregistered op, which observes its operands and may write all memory that it can reach."""

MAX_DENSE_ELEMENTS = 64

_FIXED_ATTRIBUTES = (OPERAND_SEGMENT_SIZES, SIGNATURE, NAME)


class Mutator:
    """Edits a private copy of a program. Its heads are not interned, so it can only be printed."""

    def __init__(self, root: Op, backend: MlirBackend, rng: random.Random) -> None:
        self._root, self._backend, self._random = clone_op(root), backend, rng
        self._ops = self._root.walk()
        for op in self._ops:
            op.head = copy(op.head)
        self._inner_ops = [op for op in self._ops if op.parent and _find_function(op)]

    def mutate_program(self) -> str:
        rng = self._random
        changes = [self._change_type, self._change_attribute, self._change_size]
        changes += [self._change_operand, self._insert_observer]
        # The legal types and attributes of an op without a verifier are unknown.
        is_verified = all(
            self._backend.has_verifier(op.head.mlir_name) or op.name == OBSERVER_OP_NAME for op in self._ops
        )
        for change in (
            rng.choices(
                changes, [5 * is_verified, 5 * is_verified, 2 * is_verified, 3, 1], k=rng.choice([1, 1, 2])
            )
            if self._inner_ops
            else ()
        ):
            change()
        for function in (op for op in self._ops if SIGNATURE in op.attrs and op.regions[0].blocks):
            _update_signature(function)
        return print_op(self._root)

    def _list_values(self) -> list[Ssa]:
        blocks = (block for op in self._ops for region in op.regions for block in region.blocks)
        return [
            *(x for op in self._ops for x in op.results),
            *(x for block in blocks for x in block.arguments),
        ]

    def _change_type(self) -> None:
        """Change the type of one shaped value, of all with its type, or (likewise) of all with its kind."""
        rng, values = self._random, self._list_values()
        if not (shaped := [value for value in values if value.type.is_shaped]):
            return
        chosen, seed, scope = rng.choice(shaped), rng.random(), rng.randrange(3)
        old = chosen.type
        for value in shaped:
            if (value is chosen, value.type == old, value.type.kind == old.kind)[scope]:
                value.type = _change_shaped_type(value.type, random.Random(seed))
        for op in self._ops:
            types = tuple(value.type for value in op.results)
            if types != op.head.result_types and op.head.constant:
                op.head.attrs = {
                    name: self._make_constant(types[0]) if isinstance(value, Constant) else value
                    for name, value in op.attrs.items()
                }
            op.head.result_types = types

    def _change_size(self) -> None:
        """Change one dimension of a result, and the entries of its op's attributes that hold that size."""
        results = [x for op in self._inner_ops for x in op.results if x.type.shape and not op.head.constant]
        if not results:
            return
        value = self._random.choice(results)
        op, type, d = value.definer, value.type, self._random.randrange(value.type.rank)
        assert op is not None
        old, new = type.shape[d], self._random.choice([1, 1, 2, 3])
        value.type = type.with_shape([*type.shape[:d], new, *type.shape[d + 1 :]], type.scalable)
        op.head.result_types = tuple(result.type for result in op.results)
        op.head.attrs = {
            name: items.__class__([*items[:d], new, *items[d + 1 :]])
            if items.__class__ in (tuple, Array) and items[d : d + 1] == (old,) and "stride" not in name
            else items
            for name, items in op.attrs.items()
        }

    def _make_constant(self, type: Type) -> Constant:
        count = type.count or 1
        is_dense = (
            type.element.kind != "complex" and count <= MAX_DENSE_ELEMENTS and self._random.random() < 0.6
        )
        return Constant.of(
            [self._random.choice([0, 0, 1, 1, 2, 3, 5, -1]) for _ in range(count if is_dense else 1)], type
        )

    def _change_attribute(self) -> None:
        entries = [(op, name) for op in self._ops for name in op.attrs if name not in _FIXED_ATTRIBUTES]
        if entries:
            op, name = self._random.choice(entries)
            op.head.attrs = attrs = dict(op.attrs)
            attrs[name] = self._change_value(attrs[name])
            if attrs[name] is None:
                del attrs[name]

    def _change_value(self, value: Any) -> Any:
        """Return a random attribute of the same kind as `value`, or None to remove the attribute."""
        rng = self._random
        match value:
            case Constant() if not value.is_poison and value.type.element.kind != "other":
                return self._make_constant(value.type)
            case bool():
                return not value
            case Int():
                return Int(rng.randrange(4), value.type)
            case int():
                return rng.randrange(4) if value >= 0 else value
            case AffineMap() if value.results:
                results, index = list(value.results), rng.randrange(len(value.results))
                if rng.random() < 0.5:
                    results[index - 1], results[index] = results[index], results[index - 1]
                else:
                    results[index] = results[index] * rng.choice([0, 1, 1, 2]) + rng.randrange(2)
                return AffineMap(value.dims, value.symbols, tuple(results))
            case tuple() if value:
                items, index = list(value), rng.randrange(len(value))
                if rng.random() < 0.3:
                    items[index - 1], items[index] = items[index], items[index - 1]
                elif (item := self._change_value(items[index])) is not None:
                    items[index] = item
                if isinstance(value, DenseArray):
                    return DenseArray(items, value.element)
                return Array(items) if isinstance(value, Array) else tuple(items)
        return None

    def _change_operand(self) -> None:
        """Replace an operand with a new argument, a constant, poison, or another value of the same type."""
        rng = self._random
        if not (uses := [(op, index) for op in self._inner_ops for index in range(len(op.operands))]):
            return
        op, index = rng.choice(uses)
        type, function = op.operands[index].type, _find_function(op)
        assert function is not None
        choice, is_numeric = (
            rng.random(),
            type.kind != "memref" and type.is_static and type.element.kind != "other",
        )
        if choice < 0.45 and is_numeric:
            head = self._backend.heads.materialize_constant(
                Constant.poison(type) if choice < 0.04 else self._make_constant(type)
            )
            if head is None:
                return
            function.body.insert_op(constant_op := Op(copy(head), ()), function.body.first)
            self._ops.append(constant_op)
            value = constant_op.results[0]
        elif choice < 0.75:
            value = Ssa(type, function.body, len(function.body.arguments))
            function.body.arguments += (value,)
        else:
            value = rng.choice([candidate for candidate in self._list_values() if candidate.type == type])
        op.operands = (*op.operands[:index], value, *op.operands[index + 1 :])

    def _insert_observer(self) -> None:
        rng = self._random
        if operands := [value for op in self._inner_ops for value in op.operands]:
            value, before = rng.choice(operands), rng.choice(self._inner_ops)
            assert before.block is not None
            before.block.insert_op(
                Op(self._backend.heads.intern_head(OBSERVER_OP_NAME, {}, [value.type], ()), (value,)), before
            )


def _find_function(op: Op) -> Op | None:
    scope = op.parent
    while scope and SIGNATURE not in scope.attrs:
        scope = scope.parent
    return scope


def _update_signature(function: Op) -> None:
    exits = [block.last for block in function.regions[0].blocks if block.last and not block.last.successors]
    if exits and str(function.attrs[SIGNATURE]).startswith("("):
        argument_types, result_types = (
            ", ".join(str(x.type) for x in xs) for xs in (function.body.arguments, exits[0].operands)
        )
        function.head.attrs = {
            **function.attrs,
            SIGNATURE: Verbatim(f"({argument_types}) -> ({result_types})"),
        }


def _change_shaped_type(type: Type, rng: random.Random) -> Type:
    shape, scalable = list(type.shape), list(type.scalable)
    changes: list[Callable[[], Type]] = [
        lambda: type.with_element(
            rng.choice([I1, I8, I32, INDEX, F32, make_complex(F32), vector([2], type.element)])
        ),
        lambda: type.with_shape([rng.choice([1, 2]), *shape], [False, *scalable]),
    ]
    if shape:
        d = rng.choice([0, -1, rng.randrange(len(shape))]) % len(shape)

        def resize_dimension(size: int | None) -> Type:
            return type.with_shape([*shape[:d], size, *shape[d + 1 :]], scalable)

        changes += [lambda: resize_dimension(rng.choice([0, 1, 1, 2, 3, 4]))] * 3
        changes += [lambda: type.with_shape(shape[:d] + shape[d + 1 :], scalable[:d] + scalable[d + 1 :])]
        if type.kind == "vector":
            changes += [lambda: vector(shape, type.element, [s != (i == d) for i, s in enumerate(scalable)])]
        else:
            changes += [lambda: resize_dimension(None)] * 3
    if type.kind != "vector":
        changes += [lambda: replace(type, shape=(), is_ranked=False, layout=None)]
        changes += [lambda: replace(type, annotation='"encoded"' if type.kind == "tensor" else "1")]
    if type.kind == "memref" and shape:
        strides = (None,) * (len(shape) - 1)
        changes += [lambda: type.with_layout(Strided((*strides, rng.choice([1, 1, 2, None])), None))] * 3
    return rng.choice(changes)()


def generate_structural_variants(text: str, backend: MlirBackend, seed: str) -> Iterator[str]:
    """Yield an infinite stream of variants of `text`, with duplicates. Yield none if `text` is invalid."""
    root = next(iter(backend.parse_functions(text)), None)
    while root and root.parent:
        root = root.parent
    rng = random.Random(f"{seed}/{text}")
    while root:
        yield Mutator(root, backend, rng).mutate_program()
