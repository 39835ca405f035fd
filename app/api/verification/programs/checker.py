"""The Python API for comparing two programs."""

import math
import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from eggfold.api.explanation import describe_steps
from eggfold.api.input_program import InputProgram, get_context, get_display_name
from eggfold.api.optimization import Optimizer, get_optimizer
from eggfold.api.verification.counterexamples import describe_counterexample
from eggfold.api.verification.programs.results import Comparison, Equivalence, MismatchLocation
from eggfold.config.options import Options
from eggfold.engine import Op
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.engine.explanation.flat_explanation import Explainer
from eggfold.engine.ir.attributes import find_blobs, quote_string
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.ir.printer import print_op
from eggfold.engine.locking import synchronized
from eggfold.engine.verification.programs.checker import EquivalenceChecker
from eggfold.engine.verification.programs.private_symbols import reclassify_private_results
from eggfold.engine.verification.programs.results import EquivalenceResult, OpPair
from eggfold.engine.verification.programs.rewrite_proof import RewriteProver
from eggfold.engine.verification.programs.semantic_comparison import EquivalenceSettings
from eggfold.engine.verification.programs.symbols import (
    NAME,
    SIGNATURE,
    SymbolResolver,
    has_body,
    is_function,
    is_symbol_table,
    pair_members,
    parse_reference,
)
from eggfold.frontends.mlir.conversion.comparable import ComparableProgram
from eggfold.frontends.mlir.conversion.properties import OPAQUE_PROPERTIES
from eggfold.frontends.mlir.conversion.value_names import ValueNamer
from eggfold.frontends.mlir.renderer import render_op
from eggfold.rules.shape.semantics import VARIABLE_LENGTH_TYPES

_BLOB_PLACEHOLDER = re.compile(r"#eggfold\.blob<\d+>")


class ProgramComparator:
    """Compares any number of program pairs with one set of `equiv` options."""

    def __init__(
        self, optimizer: Optimizer, explain: bool, poison_inputs: bool, solver_time_limit: float
    ) -> None:
        if not 0 <= solver_time_limit < math.inf:
            raise OptionError("error: option solver_time_limit: it must be a number of seconds, 0 or more")
        self._optimizer, self._explain = optimizer, explain
        self._settings = EquivalenceSettings(
            solver_time_limit, poison_inputs, optimizer.options.fast_math, VARIABLE_LENGTH_TYPES
        )

    def create_heads(self) -> HeadTable:
        """Create the `Heads` that both programs of a pair must share."""
        return HeadTable(self._optimizer.library.dialects)

    def read_program(self, program: Any, heads: HeadTable, name: str, context: Any = None) -> InputProgram:
        return InputProgram(
            program, heads, name, context, ComparableProgram, self._optimizer.options.mlir_version
        )

    def compare_programs(
        self, first: InputProgram, second: InputProgram, functions: Sequence[str] | None
    ) -> list[Comparison]:
        if functions:
            pairs = [OpPair(_find_function(first, functions[0]), _find_function(second, functions[-1]))]
        else:
            pairs = pair_members(first.root, second.root)
            _check_overlap(pairs, first, second)
        optimizer, max_op_count = (
            self._optimizer,
            max((len(function.walk()) for function in first.functions), default=0),
        )
        make_pipeline = partial(optimizer.pipeline, first.heads)
        prover = RewriteProver(make_pipeline, optimizer.options.keep_unused, self._explain, max_op_count)
        builtin_names = {rule.name for rule in optimizer.library.builtin_rules}
        checker = EquivalenceChecker(prover, self._settings, builtin_names.__contains__)
        results = checker.compare_pairs(pairs, () if functions else first.functions)
        if not functions:
            results = reclassify_private_results(results)
        return [
            self._build_comparison(pair, result, (first, second), prover.explainer)
            for pair, result in results.items()
            if result.kind != "equal" or any(op and has_body(op) and not is_symbol_table(op) for op in pair)
        ]

    def _build_comparison(
        self,
        pair: OpPair,
        result: EquivalenceResult,
        programs: tuple[InputProgram, InputProgram],
        explainer: Explainer,
    ) -> Comparison:
        first, second = pair
        printers = [
            _FunctionPrinter(op or program.root, program) for op, program in zip(pair, programs, strict=True)
        ]
        details: dict[str, Any] = {}
        if first and second and is_function(first) and is_function(second):
            if first.attrs[SIGNATURE] != second.attrs[SIGNATURE]:
                details["signatures"] = str(first.attrs[SIGNATURE]), str(second.attrs[SIGNATURE])
            if result.counterexample:
                names = [programs[0].source_names.get(v, f"%arg{v.position}") for v in first.body.arguments]
                types = [
                    type for op in first.walk() for type in (*op.head.operand_types, *op.head.result_types)
                ]
                is_scalable = any(type.is_scalable for type in types)
                details["counterexample"] = describe_counterexample(result.counterexample, names, is_scalable)
        if result.first_mismatch:
            lhs_op, rhs_op = result.first_mismatch
            details["parting"] = MismatchLocation(
                first=printers[0].format_first_line(lhs_op, result.optimized_function),
                second=printers[1].format_first_line(rhs_op),
                rewritten=printers[0].format_op(result.optimized_function)
                if result.optimized_function
                else None,
            )
        if self._explain and result.holds:

            def print_function(function: Op) -> str:
                return printers[bool(second and function.location is second.location)].format_op(function)

            details["steps"] = describe_steps(result.steps, explainer, print_function)
        return Comparison(
            first=_format_symbol_path(first) if first else None,
            second=_format_symbol_path(second) if second else None,
            verdict=result.kind,
            method=result.method,
            rules=list(result.rules),
            reason=result.reason.replace(OPAQUE_PROPERTIES, "properties"),
            trials=result.trials,
            **details,
        )


class _FunctionPrinter:
    """Prints a function, or a rewritten version of it, with the value names of its source text."""

    def __init__(self, function: Op, program: InputProgram) -> None:
        self._function, self._source_names, self._version = function, program.source_names, program.version

    @cached_property
    def _namer(self) -> ValueNamer:
        return ValueNamer(self._function, self._source_names)

    def format_op(self, function: Op, op: Op | None = None) -> str:
        op = op or function
        contexts = {
            blob.handle.context for nested_op in op.walk() for blob in find_blobs(nested_op.attrs.values())
        }
        if len(contexts) > 1:  # MLIR cannot print data from both programs in one op.
            return _BLOB_PLACEHOLDER.sub("...", print_op(op)).replace(OPAQUE_PROPERTIES, "properties")
        return render_op(op, names=self._namer(function), brief=True, version=self._version)

    def format_first_line(self, op: Op | None, function: Op | None = None) -> str | None:
        return self.format_op(function or self._function, op).partition("\n")[0] if op else None


def _format_symbol_path(op: Op) -> str:
    parts, scope = [get_display_name(op)], op.parent
    while scope and scope.parent:
        parts.append(get_display_name(scope))
        scope = scope.parent
    return "::".join(reversed(parts))


def _find_function(program: InputProgram, name: str) -> Op:
    text = (
        name
        if name.startswith("@")
        else "::".join(f"@{quote_string(part.lstrip('@'))}" for part in name.split("::"))
    )
    reference = parse_reference(text)
    function = SymbolResolver().resolve_in_scope(program.root, reference) if reference else None
    if function is None or not is_function(function):
        function_names = [_format_symbol_path(op) for op in program.root.walk() if is_function(op)]
        symbol = f"@{name.removeprefix('@')}"
        raise OptionError(
            f"{program.name}: error: there is no function {symbol}{format_suggestion(symbol, function_names)}"
        )
    return function


def _check_overlap(pairs: Sequence[OpPair], first: InputProgram, second: InputProgram) -> None:
    """Raise `OptionError` if both programs have functions but share no function name: a likely user error."""
    sides = [
        [op for op in side if op and is_function(op) and NAME in op.attrs]
        for side in zip(*pairs, strict=True)
    ]
    if all(sides) and not any(lhs and rhs and is_function(lhs) for lhs, rhs in pairs):
        example = f"--functions {_format_symbol_path(sides[0][0])} {_format_symbol_path(sides[1][0])}"
        raise OptionError(
            f"error: {first.name} and {second.name} share no function name; name two, as in {example}"
        )


@synchronized
def equiv(
    first: Any,
    second: Any = None,
    options: Options | None = None,
    *,
    functions: tuple[str, str] | None = None,
    explain: bool = False,
    poison_inputs: bool = True,
    solver_time_limit: float = EquivalenceSettings.seconds,
    **changes: Any,
) -> Equivalence:
    """Check whether `second` may replace `first`. Each is text, bytecode or a live module, and is unchanged.

    With `functions`, only those two are compared, and both are in `first` if there is no `second`. The other
    keywords are the fields of `Options`.
    """
    if functions is not None and (isinstance(functions, str) or len(functions) != 2):
        raise OptionError("error: option functions: give two names")
    if second is None and functions is None:
        raise OptionError("error: give a second program, or the names of two functions")
    optimizer = get_optimizer(options, **changes)
    comparator = ProgramComparator(optimizer, explain, poison_inputs, solver_time_limit)
    lhs = comparator.read_program(first, comparator.create_heads(), "<first>", get_context(first, optimizer))
    rhs = (
        lhs
        if second is None
        else comparator.read_program(second, lhs.heads, "<second>", get_context(second, optimizer))
    )
    return Equivalence(functions=comparator.compare_programs(lhs, rhs, functions))
