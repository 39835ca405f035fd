"""Enumeration of the type assignments of a pattern of scalar ops, by querying MLIR's verifier."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from eggfold.engine.egraph.queries import iter_pattern_calls
from eggfold.engine.ir.constants import get_element_width
from eggfold.engine.ir.heads import RESULT, Head
from eggfold.engine.ir.operations import Block, Op
from eggfold.engine.ir.traits import Traits
from eggfold.engine.ir.types import (
    F16,
    F32,
    F64,
    I1,
    I8,
    I32,
    I64,
    INDEX,
    Type,
    integer,
    make_complex,
    scalar,
    tensor,
    vector,
)
from eggfold.engine.language.terms import ANY, Call, Ops, Var
from eggfold.engine.semantics.declarations import Meaning
from eggfold.engine.verification.rules.cases import MlirBackend

NARROW_TYPES = (integer(3), integer(4))
"""Integer types at which every constant can be tried, even for a rule that reads two constants."""

ZERO_WIDTH_TYPE = integer(0)
COMMON_TYPES = (
    ZERO_WIDTH_TYPE,
    I1,
    *NARROW_TYPES,
    I8,
    I32,
    I64,
    INDEX,
    F16,
    scalar("bf16"),
    F32,
    F64,
    make_complex(F32),
)
_CONTAINER_TYPES = (vector([2], I8), tensor([None], I8))
MAX_MIXED_ASSIGNMENTS = 24
"""The number of rare type assignments with several types that are tried for one pattern."""

FALLBACK_ATTRIBUTE_VALUES = (0, 1, 2, 3, -1)
"""The values to try for an attribute with no declared values."""


class TypeSignature(NamedTuple):
    operands: tuple[Type, ...]
    results: tuple[Type, ...]


@dataclass(frozen=True)
class TypedLeaf:
    pattern: Var | int | float
    name: str
    type: Type


@dataclass(frozen=True, eq=False)
class TypedPattern:
    """An op of the pattern, with a concrete name and types."""

    call: Call
    name: str
    operands: tuple[TypedPattern | TypedLeaf, ...]
    signature: TypeSignature
    position: int = 0  # the result index, if `name` is `RESULT`

    def walk_postorder(self) -> Iterator[TypedPattern | TypedLeaf]:
        """Yield the ops and leaves of the pattern in postorder."""
        for operand in self.operands:
            yield from operand.walk_postorder() if isinstance(operand, TypedPattern) else [operand]
        yield self

    @property
    def op_names(self) -> tuple[str, ...]:
        return tuple(node.name for node in self.walk_postorder() if isinstance(node, TypedPattern))

    @property
    def types(self) -> tuple[Type, ...]:
        """The distinct types in the pattern. i1 is omitted unless it is the only one."""
        type_lists = [
            [node.type] if isinstance(node, TypedLeaf) else node.signature.results
            for node in self.walk_postorder()
        ]
        return tuple({type: None for types in type_lists for type in types if type != I1}) or (I1,)


def get_attribute_values(call: Call, traits: Traits[Head]) -> dict[str, Sequence[Any]]:
    """Return, for each attribute, the values with which the op can match `call`."""
    values = {**traits.samples, **traits.choices}
    for key, expected in call.get_required_attributes(traits).items():
        values[key] = values.get(key, FALLBACK_ATTRIBUTE_VALUES) if isinstance(expected, Var) else [expected]
    return values


class TypeEnumerator:
    def __init__(self, backend: MlirBackend, extra_types: Sequence[Type] = ()) -> None:
        self._backend, self._extra_types = backend, tuple(extra_types)
        self._verified: dict[tuple[str, str, TypeSignature], bool] = {}
        self._traits = backend.heads.registry.get_traits
        self._signatures: dict[tuple[str, int, str], list[TypeSignature]] = {}

    def supports_pattern(self, pattern: Call) -> bool:
        """Return whether every op in `pattern` acts on scalars and has a fixed number of operands."""
        for call in iter_pattern_calls(pattern):
            if call.after or not call.ops.names:
                return False
            if not all(isinstance(operand, Call | Var | int | float) for operand in call.operands):
                return False
            for name in set(call.ops.names) - {RESULT}:
                traits = self._traits(name)
                is_scalar = isinstance(traits.meaning, Meaning) and traits.meaning.is_scalar
                if not is_scalar and not (traits.constant and traits.defaults):
                    return False
        return True

    def list_assignments(self, pattern: Call) -> list[TypedPattern]:
        return sorted(self._enumerate_assignments(pattern), key=_get_width_sort_key)

    def list_rare_assignments(self, pattern: Call, types: Sequence[Type]) -> list[TypedPattern]:
        """Return assignments with a rare type of `types`: all single-type ones, and a sample of the rest."""
        rare = [type for type in types if type not in COMMON_TYPES]
        widened = TypeEnumerator(self._backend, rare)
        widened._verified = self._verified
        assignments = [
            typed_pattern
            for typed_pattern in widened.list_assignments(pattern)
            if any(type in rare for type in typed_pattern.types)
        ]
        mixed = [typed_pattern for typed_pattern in assignments if len(typed_pattern.types) > 1]
        sampled = set(random.Random(0).sample(mixed, min(len(mixed), MAX_MIXED_ASSIGNMENTS)))
        return [
            typed_pattern
            for typed_pattern in assignments
            if len(typed_pattern.types) == 1 or typed_pattern in sampled
        ]

    def list_signatures(self, name: str) -> list[TypeSignature]:
        """Return the valid signatures of the op `name`, or none unless it has scalar semantics."""
        traits = self._traits(name)
        if not isinstance(traits.meaning, Meaning) or not traits.meaning.is_scalar:
            return []
        arities = [len(traits.operands)] if traits.operands else [1, 2, 3] * self._backend.has_verifier(name)
        signature_lists = (
            self._list_valid_signatures(Call(Ops((name,)), (ANY,) * arity), name) for arity in arities
        )
        return [
            signature
            for signature in next(filter(None, signature_lists), [])
            if ZERO_WIDTH_TYPE not in (*signature.operands, *signature.results)
        ]

    def _enumerate_assignments(self, pattern: Call) -> Iterator[TypedPattern]:
        choices = list({call.ops: None for call in iter_pattern_calls(pattern)})
        for names in product(*(ops.names for ops in choices)):
            op_names = dict(zip(choices, names, strict=True))
            yield from (
                typed_pattern for typed_pattern, _ in self._assign_call_types(pattern, None, op_names, {}, "")
            )

    def _assign_call_types(
        self,
        call: Call,
        expected_type: Type | None,
        op_names: Mapping[Ops, str],
        variable_types: Mapping[str, Type],
        path: str,
    ) -> Iterator[tuple[TypedPattern, Mapping[str, Type]]]:
        if RESULT in call.ops:
            assert isinstance(call.operands[0], Call)
            for inner, bindings in self._assign_call_types(
                call.operands[0], None, op_names, variable_types, path
            ):
                for position, type in enumerate(inner.signature.results):
                    required_position = call.attrs["position"]
                    if expected_type in (None, type) and (
                        isinstance(required_position, Var) or required_position == position
                    ):
                        yield (
                            TypedPattern(call, RESULT, (inner,), TypeSignature((type,), (type,)), position),
                            bindings,
                        )
            return
        for signature in self._list_valid_signatures(call, op_names[call.ops]):
            if expected_type and signature.results != (expected_type,):
                continue
            alternatives: list[tuple[tuple[TypedPattern | TypedLeaf, ...], Mapping[str, Type]]] = [
                ((), variable_types)
            ]
            for i, (pattern, type) in enumerate(zip(call.operands, signature.operands, strict=True)):
                alternatives = [
                    ((*operands, node), extended_bindings)
                    for operands, bindings in alternatives
                    for node, extended_bindings in self._assign_operand_types(
                        pattern, type, op_names, bindings, f"{path}.{i}"
                    )
                ]
            yield from (
                (TypedPattern(call, op_names[call.ops], operands, signature), bindings)
                for operands, bindings in alternatives
            )

    def _assign_operand_types(
        self,
        pattern: Any,
        type: Type,
        op_names: Mapping[Ops, str],
        variable_types: Mapping[str, Type],
        path: str,
    ) -> Iterator[tuple[TypedPattern | TypedLeaf, Mapping[str, Type]]]:
        if isinstance(pattern, Call):
            yield from self._assign_call_types(pattern, type, op_names, variable_types, path)
        elif not isinstance(pattern, Var):
            if isinstance(pattern, float) == (type.kind == "float") and type.kind != "complex":
                yield TypedLeaf(pattern, path, type), variable_types
        elif variable_types.get(name := path if pattern.name == ANY.name else pattern.name, type) == type:
            yield TypedLeaf(pattern, name, type), {**variable_types, name: type}

    def _list_valid_signatures(self, call: Call, name: str) -> list[TypeSignature]:
        attrs = _get_first_attribute_values(call, self._traits(name))
        key = name, len(call.operands), repr(attrs)
        if key not in self._signatures:
            candidates = self._generate_candidate_signatures(name, len(call.operands), attrs)
            self._signatures[key] = [
                signature for signature in candidates if self._passes_verifier(name, attrs, signature)
            ]
        declared = call.types if isinstance(call.types, tuple) else None
        return [signature for signature in self._signatures[key] if declared in (None, signature.results)]

    def _generate_candidate_signatures(
        self, name: str, arity: int, attrs: Mapping[str, Any]
    ) -> Iterator[TypeSignature]:
        """Yield unverified signatures.

        The first or last operand's type may differ from the others, and a single operand's from the result.
        """
        has_verifier, infer = self._backend.has_verifier(name), self._traits(name).result
        candidate_types = (
            *(COMMON_TYPES if has_verifier else (*NARROW_TYPES, I8, I32, I64, F32, F64)),
            *self._extra_types,
        )
        operand_lists: dict[tuple[Type, ...], None] = {}
        for type in candidate_types:
            operand_lists[(type,) * arity] = None
            if has_verifier and arity > 1:
                operand_lists[I1, *(type,) * (arity - 1)] = None
                operand_lists |= {
                    (*(type,) * (arity - 1), last): None for last in candidate_types if last.kind != type.kind
                }
        if (declared := self._traits(name).operands) is not None:
            operand_lists = {tuple(declared): None} if len(declared) == arity else {}
        for operands in operand_lists:
            if infer and operands:
                try:
                    results = infer(operands, attrs)
                except AssertionError, AttributeError, LookupError, TypeError, ValueError:
                    continue  # `infer` handles only the operand types that the op accepts
                if results:
                    yield TypeSignature(operands, (results,) if isinstance(results, Type) else tuple(results))
            else:
                is_result_unconstrained = not arity or (has_verifier and arity == 1)
                yield from (
                    TypeSignature(operands, (type,))
                    for type in (candidate_types if is_result_unconstrained else operands[:1])
                )

    def _passes_verifier(self, name: str, attrs: Mapping[str, Any], signature: TypeSignature) -> bool:
        key = name, repr(attrs), signature
        if key not in self._verified:
            op = Op(
                self._backend.heads.intern_head(name, attrs, *signature), Block(signature.operands).arguments
            )
            self._verified[key] = self._backend.diagnose_op(op) is None
        return self._verified[key]

    def lift_to_containers(
        self, typed_patterns: Iterable[TypedPattern], containers: Sequence[Type] = _CONTAINER_TYPES
    ) -> Iterator[TypedPattern]:
        """Return the valid liftings to `containers` (vectors and tensors) of the first two choices of ops."""
        first_by_op_names: dict[tuple[str, ...], TypedPattern] = {}
        for typed_pattern in typed_patterns:
            first_by_op_names.setdefault(typed_pattern.op_names, typed_pattern)
        shaped = (
            _lift_to_container(typed_pattern, container)
            for typed_pattern in list(first_by_op_names.values())[:2]
            for container in containers
        )
        return filter(self._is_valid, shaped)

    def _is_valid(self, typed_pattern: TypedPattern) -> bool:
        for op in typed_pattern.walk_postorder():
            if isinstance(op, TypedPattern) and op.name != RESULT:
                traits = self._traits(op.name)
                if not traits.elementwise or not self._passes_verifier(
                    op.name, _get_first_attribute_values(op.call, traits), op.signature
                ):
                    return False
        return True


def _get_first_attribute_values(call: Call, traits: Traits[Head]) -> dict[str, Any]:
    return {key: values[0] for key, values in get_attribute_values(call, traits).items()}


def _lift_to_container(typed_pattern: TypedPattern, container: Type) -> TypedPattern:
    """Return `typed_pattern` with each type wrapped in `container`, a vector or tensor type."""

    def lift_types(types: Sequence[Type]) -> tuple[Type, ...]:
        return tuple(map(container.with_element, types))

    operands = tuple(
        _lift_to_container(node, container)
        if isinstance(node, TypedPattern)
        else replace(node, type=lift_types([node.type])[0])
        for node in typed_pattern.operands
    )
    return replace(
        typed_pattern, operands=operands, signature=TypeSignature(*map(lift_types, typed_pattern.signature))
    )


def _get_width_sort_key(typed_pattern: TypedPattern) -> tuple[int, int]:
    """Sort narrow types first, but i8 before narrower ones: its counterexamples are the most readable."""
    widths = [get_element_width(type) for type in typed_pattern.types]
    return (max(widths), sum(widths) - min(widths)) if max(widths) >= 8 else (9, -min(widths))
