"""Terms: the patterns that rules match, and the replacements that they produce."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from eggfold.engine.ir.constants import Constant
from eggfold.engine.ir.heads import RESULT, Head, RegionTerm
from eggfold.engine.ir.operations import Ssa
from eggfold.engine.ir.traits import Traits
from eggfold.engine.ir.types import Type

type Term = Call | Var | EClassTerm | Ssa | RegionParameter | Constant | int | float
type Operand = Term | Variadic | Sequence[Term | Variadic]
type Replacement = Term | Sequence[Term] | None


class EClassTerm:
    """A leaf of a term that refers to an existing e-class. `Value` is the implementation."""

    __slots__ = ()

    @property
    def type(self) -> Type:
        raise NotImplementedError


@dataclass(frozen=True)
class Var:
    """Matches any value or attribute. `*x` matches a range of operands, and `x @ pattern` names a match."""

    name: str
    is_constant: bool = False

    def __iter__(self) -> Iterator[Variadic]:
        yield Variadic(self)

    def __matmul__(self, pattern: Call) -> Call:
        return replace(pattern, label=self.name)

    def __str__(self) -> str:
        return self.name


ANY = Var("_")
"""Matches anything and binds nothing."""


def variables(names: str) -> Any:
    """Return one variable for each name in `names`; for a single name, the variable itself."""
    result = [Var(name) for name in names.replace(",", " ").split()]
    return result if len(result) > 1 else result[0]


def constants(names: str) -> Any:
    """Like `variables`, but these match constants only."""
    result = [Var(name, is_constant=True) for name in names.replace(",", " ").split()]
    return result if len(result) > 1 else result[0]


@dataclass(frozen=True)
class Variadic:
    """A variadic range of operands, written `*x`."""

    var: Var

    def __str__(self) -> str:
        return f"*{self.var}"


@dataclass(frozen=True, eq=False)
class RegionParameter:
    """An argument of a region that a replacement builds."""

    type: Type


@dataclass(frozen=True, eq=False)
class RegionBuilder:
    """A region under construction."""

    parameters: tuple[RegionParameter, ...]
    terminator: Call


def region(types: Sequence[Type], build: Callable[..., Call]) -> RegionBuilder:
    """Return a single-block region. `build` takes the block's arguments and returns its terminator."""
    parameters = tuple(RegionParameter(type) for type in types)
    return RegionBuilder(parameters, build(*parameters))


@dataclass(frozen=True, eq=False)
class Closure:
    """The pure region of a matched op. Calling it returns the terms that it yields for the arguments."""

    body: RegionTerm
    captures: tuple[Term, ...]

    def __call__(self, *arguments: Term) -> list[Term]:
        values: list[Term] = [*arguments, *self.captures]
        for head, refs in self.body.ops[:-1]:
            operand_count = len(head.operand_types)
            inner = (
                Closure(head.body, tuple(values[ref] for ref in refs[operand_count:])) if head.body else None
            )
            operands = tuple(values[ref] for ref in refs[:operand_count])
            call = Call(Ops((head.name,)), operands, head.attrs, head.result_types, inner, origin=head)
            values += [call] if len(head.result_types) == 1 else call.results(len(head.result_types))
        return [values[ref] for ref in self.body.ops[-1].operands]

    @property
    def op_names(self) -> list[str]:
        """The names of the region's ops, excluding the terminator."""
        return [term_op.head.name for term_op in self.body.ops[:-1]]


@dataclass(frozen=True, eq=False)
class Call:
    """An op applied to operands. A list among them is one group of `operandSegmentSizes`."""

    ops: Ops
    operands: tuple[Operand, ...]
    attrs: Mapping[str, Any] = field(default_factory=dict)
    types: tuple[Type, ...] | Var | None = None
    body: RegionBuilder | Closure | None = None
    after: Call | Var | None = None
    label: str | None = None
    origin: Head | None = None  # the op that this one rebuilds

    def result(self, position: int | Var) -> Call:
        """Select one result of a multi-result op. In a pattern, a variable as `position` matches any."""
        return Call(Ops((RESULT,)), (self,), {"position": position})

    def get_required_attributes(self, traits: Traits[Head]) -> Mapping[str, Any]:
        """Return the attribute values that the pattern requires of an op with `traits`. None means absent."""
        if not traits.explicit or not self.ops.names:
            return self.attrs
        return {**dict.fromkeys(traits.explicit), **self.attrs}

    def results(self, count: int) -> list[Term]:
        return [self.result(position) for position in range(count)]

    def __str__(self) -> str:
        if RESULT in self.ops:
            return f"{self.operands[0]}.result({self.attrs['position']})"
        keywords = {**self.attrs, "after": self.after}
        parts = [
            *map(format_term, self.operands),
            *(f"{k}={v}" for k, v in keywords.items() if v is not None),
        ]
        return f"{f'{self.label} @ ' if self.label else ''}{self.ops}({', '.join(parts)})"


def format_term(term: Any) -> str:
    return f"[{', '.join(map(format_term, term))}]" if isinstance(term, list | tuple) else str(term)


@dataclass(frozen=True, eq=False)
class Ops:
    """One op, or a choice of ops: `arith.andi | arith.ori`.

    Every occurrence of the same `Ops` object in a rule denotes the same op.
    """

    names: tuple[str, ...]
    predicate: Callable[[Traits[Head]], bool] | None = None
    description: str = ""

    def __or__(self, other: Ops) -> Ops:
        if self.predicate or other.predicate:
            raise TypeError("any_op(...) cannot be combined with |")
        return Ops(self.names + other.names)

    def __call__(
        self,
        *operands: Operand,
        type: Type | Sequence[Type] | Var | None = None,
        body: RegionBuilder | Closure | None = None,
        after: Call | Var | None = None,
        **attrs: Any,
    ) -> Call:
        """Apply the op. `type` is the result types, and `after` matches the last write that the op sees."""
        types = (type,) if isinstance(type, Type) else tuple(type) if isinstance(type, Sequence) else type
        return Call(self, operands, attrs, types, body, after)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def matches_op(self, name: str, traits: Traits[Head]) -> bool:
        return self.predicate(traits) if self.predicate else name in self.names

    def __str__(self) -> str:
        text = self.description or " | ".join(self.names)
        return text if len(self.names) == 1 else f"({text})"


def any_op(description: str, test: Callable[[Traits[Head]], bool]) -> Ops:
    """Return a choice of every op whose traits satisfy `test`."""
    return Ops((), test, description)


class Dialect:
    """`arith = Dialect("arith")` provides `arith.addi`. Use `scf.if_` and `llvm["intr.abs"]` for op names
    that are Python keywords or not identifiers.
    """

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getitem__(self, name: str) -> Ops:
        return Ops((f"{self._prefix}.{name}",))

    def __getattr__(self, name: str) -> Ops:
        if name.startswith("_"):
            raise AttributeError(name)
        ops = self.__dict__[name] = self[name.removesuffix("_")]
        return ops

    def __call__(self, names: str) -> Ops:
        """Return a choice of the ops in `names`: `arith("andi ori xori")`."""
        return Ops(tuple(f"{self._prefix}.{name}" for name in names.split()))


def constant(numbers: int | float | Sequence[int | float], type: Type) -> Constant:
    """Return a scalar or a splat from one number, or a dense constant from all its elements."""
    return Constant.of(numbers, type)


def poison(type: Type) -> Constant:
    return Constant.poison(type)
