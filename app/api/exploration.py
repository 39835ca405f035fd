"""The Python API for enumerating equivalent programs and for matching patterns in an e-graph."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eggfold.api.input_program import InputProgram, get_display_name, load_input_program
from eggfold.api.labels import EGraphLabels
from eggfold.api.optimization import Optimizer, get_optimizer
from eggfold.config.options import Options
from eggfold.engine import Block, Call, Effect, Op, Region, Ssa, Value
from eggfold.engine.egraph.matcher import search_pattern
from eggfold.engine.errors import OptionError
from eggfold.engine.explanation.normalization import FingerprintCache
from eggfold.engine.explanation.recorder import snapshot_function
from eggfold.engine.exploration.programs import find_cheapest_programs, find_marker
from eggfold.engine.exploration.session import ExplorationSession
from eggfold.engine.ir.attributes import Verbatim, print_attribute
from eggfold.engine.ir.clones import clone_op
from eggfold.engine.ir.dead_code import preserve_unused_results
from eggfold.engine.ir.heads import KEEP, HeadTable
from eggfold.engine.ir.printer import list_external_values
from eggfold.engine.language.pattern_parser import parse_pattern
from eggfold.engine.locking import synchronized
from eggfold.engine.saturation.limits import StopReason
from eggfold.frontends.mlir.source import SPLIT_MARKER

DEFAULT_PROGRAM_COUNT, DEFAULT_TERM_COUNT, DEFAULT_MATCH_COUNT = 10, 100, 1000
"""The default values of `k`."""


class Alternative(BaseModel):
    model_config = ConfigDict(frozen=True)

    cost: float
    mlir: str


class PatternMatch(BaseModel):
    model_config = ConfigDict(frozen=True)

    value: str
    """The name of the e-class: that of a value of the program, or `%e` followed by the class ID."""
    op: str
    bindings: dict[str, str]
    definitions: dict[str, str]
    """An e-node for each `%e` value that the match references."""

    def __str__(self) -> str:
        bindings = ", ".join(f"{variable} = {value}" for variable, value in self.bindings.items())
        lines = [f"{self.value} = {self.op}", *([f"  with {bindings}"] if bindings else [])]
        return "\n".join(lines + [f"  where {name} = {op}" for name, op in self.definitions.items()])


class FunctionListing(BaseModel):
    """The results for one function, or for one of its values."""

    model_config = ConfigDict(frozen=True)

    function: str
    value: str | None = None
    pattern: str | None = None
    stop_reason: StopReason
    complete: bool
    """Whether the list is exhaustive. Restructuring rules contribute only the results that `opt` produces."""
    alternatives: list[Alternative] = []
    matches: list[PatternMatch] = []

    def format_text(self) -> str:
        heading = self.function + (f" {self.value}" if self.value else "")
        total = f"{len(self.alternatives or self.matches)}{'' if self.complete else ' or more'}"
        if self.pattern:
            return "\n".join([f"{heading}: matches: {total}", *map(str, self.matches), ""])
        return f"{SPLIT_MARKER}\n".join(
            f"// {heading}: {rank} of {total}, cost {alternative.cost:g}\n{alternative.mlir}"
            for rank, alternative in enumerate(self.alternatives, 1)
        )


class Exploration(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    functions: list[FunctionListing]

    def __str__(self) -> str:
        separator = "\n" if any(listing.pattern for listing in self.functions) else f"{SPLIT_MARKER}\n"
        return separator.join(listing.format_text() for listing in self.functions)


def create_session(heads: HeadTable, optimizer: Optimizer) -> ExplorationSession:
    pipeline = optimizer.pipeline(heads)
    return ExplorationSession(
        heads, optimizer.library.compile_rules(), pipeline.cost_cache, pipeline.fast_math
    )


def find_matches(
    session: ExplorationSession,
    function_index: int,
    input_program: InputProgram,
    pattern: Call,
    optimizer: Optimizer,
) -> Iterator[PatternMatch]:
    """Yield the distinct matches of `pattern` in the session's function at `function_index`."""
    graph, labels = session.graph, EGraphLabels(session.record_round(function_index, {}), input_program)
    reachable = session.build_problem(
        function_index, optimizer.pipeline(input_program.heads).cost_cache
    ).classes
    seen: set[Hashable] = set()
    for root, bindings in search_pattern(graph, pattern, optimizer.library.dialects):
        if (
            graph.find(root) not in reachable
            and graph.function_index[graph.origin_node[root]] != function_index
        ):
            continue
        formatted_bindings, referenced = {}, list(graph.get_operands(root))
        for variable, binding in bindings.items():
            items = binding if isinstance(binding, list) else [binding]
            referenced += [item.id for item in items if isinstance(item, Value)]
            item_texts = [
                labels.get_class_name(i.id)
                if isinstance(i, Value)
                else "none"
                if i is None
                else print_attribute(i)
                for i in items
            ]
            formatted_bindings[variable] = (
                f"[{', '.join(item_texts)}]" if isinstance(binding, list) else item_texts[0]
            )
        key = (
            graph.find(root),
            graph.heads[root],
            *sorted(map(graph.find, graph.args[root])),
            *formatted_bindings.values(),
        )
        if key not in seen:
            seen.add(key)
            unnamed = [
                graph.find(node)
                for node in referenced
                if labels.get_class_name(node) == f"%e{graph.find(node)}"
            ]
            definitions = {labels.get_class_name(node): labels.format_node(node) for node in unnamed}
            yield PatternMatch(
                value=labels.get_class_name(root),
                op=labels.format_node(root),
                bindings=formatted_bindings,
                definitions=definitions,
            )


class ProgramExplorer:
    def __init__(self, input_program: InputProgram, optimizer: Optimizer) -> None:
        self._input_program = input_program
        self._optimizer = optimizer
        self._rule_set = optimizer.library.compile_rules()
        self._compute_fingerprint = FingerprintCache(input_program.heads).compute_fingerprint

    def explore_program(
        self, k: int | None, function: str | None, value: str | None, pattern: str | Call | None
    ) -> Exploration:
        if k is not None and k < 1:
            raise OptionError("error: option k: it must be at least 1")
        if value is not None and pattern is not None:
            raise OptionError("error: give a value or a pattern, not both")
        input_program = self._input_program
        functions = input_program.functions if function is None else [input_program.find_function(function)]
        with (
            preserve_unused_results(functions, input_program.heads)
            if self._optimizer.options.keep_unused
            else nullcontext()
        ):
            if pattern is not None:
                call = parse_pattern(pattern) if isinstance(pattern, str) else pattern
                listings = [
                    self._list_matches(function_op, call, k or DEFAULT_MATCH_COUNT)
                    for function_op in functions
                ]
            elif value is not None:
                listings = [
                    self._list_terms(*match, k or DEFAULT_TERM_COUNT)
                    for match in input_program.find_values(value, functions)
                ]
            else:
                listings = [
                    self._list_programs(function_op, k or DEFAULT_PROGRAM_COUNT) for function_op in functions
                ]
        return Exploration(functions=listings)

    def _list_matches(self, function: Op, pattern: Call, max_count: int) -> FunctionListing:
        session = create_session(self._input_program.heads, self._optimizer)
        session.add_function(function)
        stop_reason = session.run_rules(self._optimizer.options.limits)
        matches = list(
            islice(find_matches(session, 0, self._input_program, pattern, self._optimizer), max_count + 1)
        )
        return FunctionListing(
            function=get_display_name(function),
            pattern=str(pattern),
            stop_reason=stop_reason,
            complete=stop_reason == "saturated" and len(matches) <= max_count,
            matches=matches[:max_count],
        )

    def _list_programs(self, function: Op, max_count: int) -> FunctionListing:
        pipeline = self._optimizer.pipeline(self._input_program.heads)
        result = find_cheapest_programs(
            function,
            pipeline,
            self._rule_set,
            max_count,
            lambda op: (self._compute_fingerprint(op), pipeline.cost_cache.compute_total_cost(op.walk())),
        )
        alternatives = [
            Alternative(cost=cost, mlir=self._input_program.format_module({function: program}, whole=False))
            for program, cost in result.programs
        ]
        return FunctionListing(
            function=get_display_name(function),
            stop_reason=result.stop,
            complete=result.is_complete,
            alternatives=alternatives,
        )

    def _list_terms(self, function_op: Op, value: Ssa, max_count: int) -> FunctionListing:
        input_program, pipeline = self._input_program, self._optimizer.pipeline(self._input_program.heads)
        values: dict[Ssa, Ssa] = {}
        marked = snapshot_function(function_op, values)
        copied_value = values[value]
        if copied_value.block is None or (
            copied_value.definer and copied_value.definer.next is None and copied_value.definer.successors
        ):
            raise OptionError(
                f"{input_program.name}: error: {input_program.source_names[value]} is the result of a branch"
            )
        marker = Op(
            input_program.heads.intern_head(KEEP, {"focus": True}, [copied_value.type], ()), (copied_value,)
        )
        copied_value.block.insert_op(
            marker, copied_value.definer.next if copied_value.definer else copied_value.block.first
        )
        slices: dict[Op, tuple[Op, dict[Ssa, str]]] = {}

        def evaluate_program(program: Op) -> tuple[Hashable, float] | None:
            if (program_marker := find_marker(program)) is None:
                return None
            function, names = slices[program] = self._build_slice_function(
                program, program_marker.operands[0]
            )
            argument_names = [names[argument] for argument in function.body.arguments]
            return (
                self._compute_fingerprint(function),
                *argument_names,
            ), pipeline.cost_cache.compute_total_cost(function.walk())

        result = find_cheapest_programs(marked, pipeline, self._rule_set, max_count, evaluate_program)
        alternatives = [
            Alternative(cost=cost, mlir=input_program.render_op(*slices[program], brief=False) + "\n")
            for program, cost in result.programs
        ]
        return FunctionListing(
            function=get_display_name(function_op),
            value=input_program.source_names[value],
            stop_reason=result.stop,
            complete=result.is_complete,
            alternatives=alternatives,
        )

    def _build_slice_function(self, function: Op, value: Ssa) -> tuple[Op, dict[Ssa, str]]:
        """Build a function that computes only `value`, taking effect results and block arguments."""
        heads, names = self._input_program.heads, self._input_program.get_value_names(function)
        ops = _compute_backward_slice(function, value)
        used = {value, *(operand for op in ops for operand in list_external_values(op))}
        inputs = [original for original in names if original in used and original.owner not in ops]
        block = Block(original.type for original in inputs)
        values = dict(zip(inputs, block.arguments, strict=True))
        for op in ops:
            block.insert_op(clone_op(op, values))
        block.insert_op(Op(heads.intern_head("func.return", {}, [value.type], ()), (values[value],)))
        signature = Verbatim(f"({', '.join(str(original.type) for original in inputs)}) -> ({value.type})")
        head = heads.intern_head("func.func", {"sym_name": "value", "function_type": signature}, (), ())
        argument_names = {
            values[original]: names[original].replace("%", "%r").replace("#", "_")
            for original in inputs
            if "#" in names[original]
        }
        return Op(head, (), (Region([block]),)), {
            copy: names[original] for original, copy in values.items()
        } | argument_names


def _compute_backward_slice(function: Op, value: Ssa) -> Sequence[Op]:
    """Return, in program order, the pure ops that `value` depends on, and its defining op if that is a read.

    An op that references a symbol would be invalid outside its module, so the slice ends there too.
    """
    slice_ops: set[Op] = set()
    worklist = [value]
    while worklist:
        op = worklist.pop().definer
        if op is None or op in slice_ops or any("@" in inner.head.sort_key for inner in op.walk()):
            continue
        if op.head.effect is Effect.PURE or (op is value.definer and op.head.effect is Effect.READ):
            slice_ops.add(op)
            worklist += list_external_values(op)
    return [op for op in function.walk() if op in slice_ops]


@synchronized
def explore(
    program: Any,
    options: Options | None = None,
    *,
    k: int | None = None,
    function: str | None = None,
    value: str | None = None,
    pattern: str | Call | None = None,
    **changes: Any,
) -> Exploration:
    """List the `k` cheapest programs for each function, or terms for `value`, or matches of `pattern`."""
    optimizer = get_optimizer(options, **changes)
    return ProgramExplorer(load_input_program(program, optimizer), optimizer).explore_program(
        k, function, value, pattern
    )
