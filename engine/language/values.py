"""The view of the e-graph that a rule's function receives."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from eggfold.engine.ir.attributes import OPERAND_SEGMENT_SIZES
from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import LEAF, OPAQUE, RESULT, Head, HeadTable
from eggfold.engine.ir.operations import Ssa
from eggfold.engine.ir.types import Type
from eggfold.engine.language.terms import Call, Closure, EClassTerm, Operand, Ops, RegionBuilder


class EGraphView(Protocol):
    """The members of `EGraph` that `Value` and `Analysis` use."""

    head_table: HeadTable
    heads: list[Head]
    args: list[tuple[int, ...]]
    origin_node: list[int]
    ssa_values: dict[int, Ssa]
    region_owners: dict[int, int]
    analysis_data: dict[tuple[object, int], Any]
    analysis_depth: int

    def inspect_class(self, node: int) -> int: ...

    def get_class_id(self, node: int) -> int: ...

    def get_constant(self, node: int) -> Constant | None: ...

    def is_poison(self, node: int) -> bool: ...

    def get_users(self, node: int) -> list[int | None]: ...


class Value(EClassTerm):
    """An e-class. Values are `==` when they are known to be the same.

    `op`, `attrs`, `operands` and similar properties describe the matched e-node if the pattern names its op,
    and otherwise the class's representative. A rewrite plan that depends only on matched e-nodes is cached
    by heads and constants; one that inspects a representative is not cached.
    """

    __slots__ = ("_args", "_head", "graph", "id")

    def __init__(
        self, graph: EGraphView, id: int, head: Head | None = None, args: Sequence[int] = ()
    ) -> None:
        self.graph = graph
        self.id = id
        self._head = head
        self._args = args

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.graph.get_class_id(self.id) == self.graph.get_class_id(
            other.id
        )

    def __hash__(self) -> int:
        return self.graph.get_class_id(self.id)

    def __repr__(self) -> str:
        return f"%{self.id}"

    @property
    def types(self) -> tuple[Type, ...]:
        return (self._head or self.graph.heads[self.id]).result_types

    @property
    def type(self) -> Type:
        return (self._head or self.graph.heads[self.id]).result_types[0]

    @property
    def constant(self) -> Constant | None:
        """The value, if it is a constant other than poison."""
        return self.graph.get_constant(self.id)

    @property
    def integer(self) -> int | None:
        """The signed value of an integer constant, scalar or splat."""
        constant = self.constant
        return constant.signed if constant else None

    @property
    def is_poison(self) -> bool:
        return self.graph.is_poison(self.id)

    def _get_node(self) -> tuple[Head, Sequence[int]]:
        if self._head:
            return self._head, self._args
        node = self.graph.inspect_class(self.id)
        return self.graph.heads[node], self.graph.args[node]

    def _get_defining_node(self) -> tuple[Head, Sequence[int]]:
        head, args = self._get_node()
        return Value(self.graph, args[0])._get_node() if head.name == RESULT else (head, args)

    @property
    def head(self) -> Head:
        return self._get_defining_node()[0]

    @property
    def op(self) -> str | None:
        """The name of the defining op, or None for a block argument or an unknown op's result."""
        name = self.head.name
        return None if name == LEAF else name

    @property
    def attrs(self) -> Mapping[str, Any]:
        return self.head.attrs

    @property
    def operands(self) -> list[Value]:
        head, args = self._get_defining_node()
        return [Value(self.graph, arg) for arg in args[: len(head.operand_types)]]

    @property
    def groups(self) -> list[list[Value]]:
        return self.head.group_operands(self.operands)

    @property
    def body(self) -> Closure | None:
        """The op's region, if it has one and the region is pure."""
        head, args = self._get_defining_node()
        if head.body is None or head.body is OPAQUE:
            return None
        return Closure(head.body, tuple(Value(self.graph, arg) for arg in args[len(head.operand_types) :]))

    @property
    def after(self) -> Value:
        """For a read or a write, the last write that may have changed its buffer."""
        return Value(self.graph, self._get_defining_node()[1][-1])

    @property
    def position(self) -> int:
        """The index of this value among its op's results or its block's arguments."""
        head, _ = self._get_node()
        if head.name == RESULT:
            return int(head.attrs["position"])
        return self.ssa.position if head.name == LEAF and self.ssa else 0

    @property
    def ssa(self) -> Ssa | None:
        """The program's SSA value, for a block argument or the result of an op that is not pure."""
        return self.graph.ssa_values.get(self.graph.origin_node[self.graph.inspect_class(self.id)])

    @property
    def argument_of(self) -> Value | None:
        """For an argument of a region's entry block, the op that owns the region."""
        owner = self.graph.region_owners.get(self.graph.inspect_class(self.id))
        return None if owner is None else Value(self.graph, owner)

    @property
    def users(self) -> list[Value | None]:
        """One entry for each use in the program; None is a user that the e-graph does not model."""
        self.graph.inspect_class(self.id)
        return [None if user is None else Value(self.graph, user) for user in self.graph.get_users(self.id)]

    def accepts_types(self, operand_types: Sequence[Type], result_types: Sequence[Type]) -> bool:
        """Return whether the same op, which must have no regions, is valid with these types."""
        head, heads = self.head, self.graph.head_table
        inherent = {key: value for key, value in head.attrs.items() if key not in head.discardable}
        return heads.verify_head(heads.intern_head(head.name, inherent, operand_types, result_types))

    def rebuild(
        self,
        *operands: Operand,
        type: Type | Sequence[Type] | None = None,
        body: RegionBuilder | Closure | None = None,
        **attrs: Any,
    ) -> Call:
        """Return the same op on `operands`, keeping the types, region and attributes that are not passed.

        An attribute passed as None is removed.
        """
        head = self.head
        if body is None and head.body:
            body = self.body or Closure(OPAQUE, ())
        inherited = dict(head.attrs)
        if any(isinstance(operand, list | tuple) for operand in operands):
            inherited.pop(OPERAND_SEGMENT_SIZES, None)
        types = head.result_types if type is None else type
        return Call(Ops((head.name,)), operands, inherited | attrs, _to_type_tuple(types), body, origin=head)


def _to_type_tuple(types: Type | Sequence[Type]) -> tuple[Type, ...]:
    return (types,) if isinstance(types, Type) else tuple(types)


class _AnalysisDepthExceeded(BaseException):
    """Unwinds an analysis at the depth limit. It evaluates `value` first, and then retries the callers."""

    def __init__(self, analysis: Analysis[Any], value: Value) -> None:
        self.request = analysis, value


class Analysis[T]:
    """An e-class analysis: data for each value, computed once from that of its operands, at any depth."""

    _MAX_DEPTH = 40

    def __init__(self, function: Callable[[Value], T]) -> None:
        self.function = function
        self.__doc__ = function.__doc__

    def __call__(self, value: Value) -> T:
        if value.graph.analysis_depth:
            return self._evaluate_cached(value)
        stack: list[tuple[Analysis[Any], Value]] = [(self, value)]
        while True:
            try:
                analysis, current = stack[-1]
                data: T = analysis._evaluate_cached(current)
            except _AnalysisDepthExceeded as depth_limit:
                stack.append(depth_limit.request)
                continue
            stack.pop()
            if not stack:
                return data

    def _evaluate_cached(self, value: Value) -> T:
        graph = value.graph
        key = self, graph.inspect_class(value.id)
        if key not in graph.analysis_data:
            if graph.analysis_depth > self._MAX_DEPTH:
                raise _AnalysisDepthExceeded(self, value)
            graph.analysis_depth += 1
            try:
                graph.analysis_data[key] = self.function(Value(graph, value.id))
            finally:
                graph.analysis_depth -= 1
        data: T = graph.analysis_data[key]
        return data


def analysis[T](function: Callable[[Value], T]) -> Analysis[T]:
    """Declare an e-class analysis. The function may call the analysis itself on the value's operands."""
    return Analysis(function)
