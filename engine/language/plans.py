"""Converting a replacement term to a plan: a sequence of typed ops to add to the e-graph or the program."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES, DenseArray
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import OPAQUE, RESULT, Head, HeadTable, RegionTerm, TermOp, get_dialect
from eggfold.engine.ir.operations import Ssa
from eggfold.engine.ir.types import I32, INDEX, Type
from eggfold.engine.language.attribute_inheritance import MatchedOps, NewOp, assign_attributes
from eggfold.engine.language.terms import (
    Call,
    Closure,
    EClassTerm,
    Ops,
    RegionBuilder,
    RegionParameter,
    Term,
    Var,
    Variadic,
)

PlanInput = EClassTerm | Ssa | RegionParameter


class MalformedTermError(Exception):
    """The term is invalid, which is an error in the rule."""


class InexpressibleTermError(Exception):
    """The term is valid, but cannot be built for this match, so the rule fails to match."""


@dataclass(frozen=True)
class ReplacementPlan:
    """Values are indexed as in a `RegionTerm`: the inputs, then the results of each of `ops`."""

    inputs: tuple[PlanInput, ...]
    ops: tuple[TermOp, ...]
    outputs: tuple[int, ...]

    @property
    def is_erasure(self) -> bool:
        """Whether the plan produces only constants and existing values."""
        return all(term_op.head.constant for term_op in self.ops)


@dataclass
class ReplacementPlanner:
    """During planning, input `i` has the index `~i`, because the number of inputs is not yet known."""

    heads: HeadTable
    bindings: Mapping[str, Any] = field(default_factory=dict)
    chosen_ops: Mapping[Ops, str] = field(default_factory=dict)  # the op name that each choice of ops matched
    root: Head | None = None  # the op that is being replaced
    is_illegal: Callable[[Head], bool] = lambda head: False
    _calls: dict[int, Call] = field(default_factory=dict)  # by index in `_ops`
    _inputs: dict[PlanInput, int] = field(default_factory=dict)
    _ops: list[TermOp] = field(default_factory=list)
    _types: dict[int, Type] = field(default_factory=dict)
    _built: dict[Call, list[int]] = field(default_factory=dict)
    _result_count: int = 0

    def build_plan(
        self, replacement: Term | Sequence[Term], types: Sequence[Type], match: MatchedOps | None = None
    ) -> ReplacementPlan:
        """Plan values of `types` from `replacement`: one op with as many results, or one term for each.

        The new ops inherit the discardable attributes of `match`.
        """
        if isinstance(replacement, Call) and len(types) != 1:
            outputs = self._plan_call(replacement, tuple(types), is_root=True)
        else:
            terms = replacement if isinstance(replacement, list | tuple) else [replacement]
            if len(terms) != len(types):
                raise MalformedTermError(
                    f"the replacement has {len(terms)} values, but the op has {len(types)}"
                )
            outputs = [
                self._plan_term(term, type, is_root=True) for term, type in zip(terms, types, strict=True)
            ]
        if (actual_types := [self._types[output] for output in outputs]) != list(types):
            actual, expected = (", ".join(map(str, type_list)) for type_list in (actual_types, types))
            raise MalformedTermError(
                f"the replacement has type {actual}, but the matched op has type {expected}"
            )
        if match:
            self._inherit_attributes(match, outputs)
        return self._finalize_plan(outputs)

    def _inherit_attributes(self, match: MatchedOps, outputs: list[int]) -> None:
        term_ops = self._ops
        if not term_ops or not any(
            head.discardable for head in (*match.heads, *(term_op.head for term_op in term_ops))
        ):
            return
        ops = [
            NewOp(head, call.origin, call.attrs)
            if (call := self._calls.get(index))
            else NewOp(head, None, ())
            for index, (head, _) in enumerate(term_ops)
        ]
        replaces_root = outputs == list(
            range(self._result_count - len(term_ops[-1].head.result_types), self._result_count)
        )
        heads = assign_attributes(self.heads, match, ops, replaces_root)
        if heads is None:
            raise InexpressibleTermError("an op with a sharding or a layout attribute must keep its shape")
        self._ops = [TermOp(head, term_op.operands) for head, term_op in zip(heads, term_ops, strict=True)]

    def _finalize_plan(self, outputs: Sequence[int]) -> ReplacementPlan:
        input_count = len(self._inputs)

        def resolve_indices(refs: Sequence[int]) -> tuple[int, ...]:
            return tuple([~ref if ref < 0 else ref + input_count for ref in refs])

        term_ops = tuple([TermOp(head, resolve_indices(refs)) for head, refs in self._ops])
        return ReplacementPlan(tuple(self._inputs), term_ops, resolve_indices(outputs))

    def _resolve_variable(self, item: Any) -> Any:
        if not isinstance(item, Var):
            return item
        if item.name not in self.bindings:
            raise MalformedTermError(f"the pattern binds no variable called {item.name}")
        return self.bindings[item.name]

    def _plan_term(
        self, term: Any, expected: Type | None, is_root: bool = False, user: str | None = None
    ) -> int:
        """Plan `term` and return its value index. `user` names the op that has `term` as an operand."""
        term = self._resolve_variable(term)
        if isinstance(term, PlanInput):
            ref = self._inputs.setdefault(term, ~len(self._inputs))
            self._types[ref] = term.type
            return ref
        if isinstance(term, Call):
            results = self._plan_call(term, (expected,) if expected else None, is_root)
            if len(results) != 1:
                raise MalformedTermError(f"{term.ops} has {len(results)} results; pick one with .result(n)")
            return results[0]
        if isinstance(term, int | float):
            term = Constant.of(term, expected or INDEX)
        if not isinstance(term, Constant):
            raise MalformedTermError(f"{term!r} is not a term")
        return self._emit_op(TermOp(self._materialize_constant(term, user), ()))[0]

    def _materialize_constant(self, value: Constant, user: str | None) -> Head:
        """Prefer the dialect of `user`, and then that of `root` unless it is being lowered."""
        dialects = [get_dialect(user)] if user else []
        root = self.root
        if (
            root
            and not self.is_illegal(root)
            and (not user or self.heads.materialize_constant(value, [root.dialect]))
        ):
            dialects.append(root.dialect)
        head = self.heads.materialize_constant(value, dialects)
        if head is None:
            kind = "poison" if value.is_poison else "a constant"
            raise InexpressibleTermError(f"no op can materialize {kind} of type {value.type} here")
        return head

    def _emit_op(self, term_op: TermOp) -> list[int]:
        self._ops.append(term_op)
        refs = list(range(self._result_count, self._result_count + len(term_op.head.result_types)))
        self._result_count += len(refs)
        self._types.update(zip(refs, term_op.head.result_types, strict=True))
        return refs

    def _flatten_operands(self, operands: Sequence[Any]) -> list[Any]:
        flat: list[Any] = []
        for operand in operands:
            item = self._resolve_variable(operand.var if isinstance(operand, Variadic) else operand)
            flat += self._flatten_operands(item) if isinstance(item, list | tuple) else [item]
        return flat

    def _plan_call(self, call: Call, expected: tuple[Type, ...] | None, is_root: bool = False) -> list[int]:
        if call in self._built:
            return self._built[call]
        name = self.chosen_ops.get(call.ops) or (call.ops.names[0] if len(call.ops.names) == 1 else None)
        if name is None:
            raise MalformedTermError(f"the pattern does not determine which of {call.ops} to build")
        if name == RESULT:
            assert isinstance(call.operands[0], Call)
            return [self._plan_call(call.operands[0], None)[self._resolve_variable(call.attrs["position"])]]
        traits = self.heads.registry.get_traits(name)
        attrs = {key: self._resolve_variable(value) for key, value in call.attrs.items()}
        if any(isinstance(operand, list | tuple) for operand in call.operands):
            attrs[OPERAND_SEGMENT_SIZES] = DenseArray(
                [len(self._flatten_operands([group])) for group in call.operands], I32
            )
        declared = self._resolve_variable(call.types)
        declared = declared.type if isinstance(declared, EClassTerm) else declared
        types = (declared,) if isinstance(declared, Type) else declared
        if types is None and is_root:
            types = expected

        operands = self._flatten_operands(call.operands)
        refs = {
            i: self._plan_term(t, None, user=name)
            for i, t in enumerate(operands)
            if not isinstance(t, int | float)
        }
        # A literal has type index, or in an elementwise op the type of the last non-literal operand.
        sibling_types = [self._types[ref] for i, ref in refs.items() if i or len(operands) < 3]
        # The latter also holds in a dialect with exclusive constants, none of which has type index.
        infers_literal_type = traits.elementwise or self.heads.has_exclusive_constants(get_dialect(name))
        literal_type = (
            next(iter([*sibling_types[::-1], *(types or expected or ())]), None)
            if infers_literal_type
            else None
        )
        operand_refs = [
            refs[i] if i in refs else self._plan_term(term, literal_type, user=name)
            for i, term in enumerate(operands)
        ]
        operand_types = [self._types[ref] for ref in operand_refs]

        if types is None and traits.result:
            inferred = traits.result(operand_types, attrs)
            types = (inferred,) if isinstance(inferred, Type) else inferred
        if types is None:
            types = operand_types[:1] or expected
        if types is None:
            raise MalformedTermError(f"the type of {name} cannot be inferred; give type=")
        body, captured = self._plan_region(call.body) if call.body else (None, [])
        head = self.heads.intern_head(name, attrs, operand_types, types, body)
        self._calls[len(self._ops)] = call
        self._built[call] = self._emit_op(TermOp(head, (*operand_refs, *captured)))
        return self._built[call]

    def _plan_region(self, region: RegionBuilder | Closure) -> tuple[RegionTerm, list[int]]:
        if isinstance(region, Closure):
            if region.body is OPAQUE:
                raise InexpressibleTermError("the op's regions are not pure")
            return region.body, [self._plan_term(term, None) for term in region.captures]
        inner = ReplacementPlanner(self.heads, self.bindings, self.chosen_ops, self.root, self.is_illegal)
        for parameter in region.parameters:
            inner._plan_term(parameter, None)
        inner._plan_call(region.terminator, (), is_root=True)
        plan = inner._finalize_plan(())
        captured = plan.inputs[len(region.parameters) :]
        arguments = tuple(parameter.type for parameter in region.parameters)
        body = RegionTerm(arguments, tuple(value.type for value in captured), plan.ops)
        return body, [self._plan_term(value, None) for value in captured]
