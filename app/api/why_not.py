"""The Python API for diagnosing why a rule does not change a program."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from pydantic import BaseModel, ConfigDict

from eggfold.api.input_program import InputProgram, get_display_name, load_input_program
from eggfold.api.optimization import Optimizer, get_optimizer
from eggfold.config.options import Options
from eggfold.engine import Op, Rule, Ssa
from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import LoweredFunction
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.engine.explanation.match_failures import Cause, RuleTracer
from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.dead_code import preserve_unused_results
from eggfold.engine.ir.heads import RESULT
from eggfold.engine.locking import synchronized
from eggfold.frontends.mlir.diagnostics import IN_MEMORY_FILE_NAME

_HEADINGS = {
    "absent": "never matched",
    "folded": "was not tried",
    "pattern": "was stopped by its pattern",
    "unused": "was not tried",
    "guard": "was stopped by its guard",
    "function": "matched, but declined",
    "unchanged": "matched, but changes nothing",
    "displaced": "lost to an eager rule",
    "limit": "was stopped by a limit",
    "cost": "lost on cost",
    "fired": "fired",
}


class Diagnosis(BaseModel):
    model_config = ConfigDict(frozen=True)

    rule: str
    cause: Cause
    reason: str
    place: str | None = None
    """The source location of the nearest match."""
    ops: tuple[str, ...] = ()
    """The nearest match in MLIR, its root last."""
    costs: tuple[float, float] | None = None
    """The cost with this rule, and with the alternative that was extracted."""

    @property
    def fired(self) -> bool:
        return self.cause == "fired"

    def __str__(self) -> str:
        lines = [f"{self.rule} {_HEADINGS[self.cause]}: {self.reason}"]
        if self.ops:
            lines.append(f"{'match' if self.fired else 'nearest match'}, at {self.place}:")
            lines += [f"  {line}" for op in self.ops for line in op.splitlines()]
        return "\n".join(lines) + "\n"


@synchronized
def why_not(rule: str | Rule, program: Any, options: Options | None = None, **changes: Any) -> Diagnosis:
    """Diagnose how close `rule` comes to changing the program. A `Rule` is added to those of `options`."""
    options = Options.of(options, **changes)
    if isinstance(rule, Rule) and rule not in options.sources:
        options = Options.of(options, add_rules=(*options.add_rules, rule))
    optimizer = get_optimizer(options)
    return diagnose_rule(rule, load_input_program(program, optimizer), optimizer)


def diagnose_rule(rule_or_name: str | Rule, program: InputProgram, optimizer: Optimizer) -> Diagnosis:
    rule = _find_rule(rule_or_name, optimizer.library.rules)
    tracer = RuleTracer(
        rule, partial(_EGraphNodePrinter, program), partial(_format_op_with_location, program)
    )
    pipeline = optimizer.pipeline(program.heads, tracer)
    tracer.plan_cache = pipeline.plan_cache
    try:
        with preserve_unused_results(
            program.functions if optimizer.options.keep_unused else [], program.heads
        ):
            pipeline.optimize_functions({function: len(function.walk()) for function in program.functions})
    finally:
        tracer.finish_attempt()
    closest_match = tracer.closest_match
    return Diagnosis(
        rule=rule.name,
        cause=closest_match.cause,
        reason=closest_match.reason,
        place=closest_match.location,
        ops=tuple(closest_match.ops),
        costs=closest_match.costs,
    )


def _find_rule(rule_or_name: str | Rule, rules: Sequence[Rule]) -> Rule:
    for rule in rules:
        if rule.name == rule_or_name or (
            isinstance(rule_or_name, Rule) and rule.pattern is rule_or_name.pattern
        ):
            return rule
    name = rule_or_name if isinstance(rule_or_name, str) else rule_or_name.name
    hint = format_suggestion(name, [rule.name for rule in rules]) or "; name its file with --add-rules"
    raise OptionError(f"error: no rule in use is called {name}{hint}")


def _format_op_with_location(program: InputProgram, op: Op, function: Op) -> tuple[list[str], str]:
    return [program.format_op(op, function)], _format_location(program, op, function)


def _format_location(program: InputProgram, op: Op | None, function: Op) -> str:
    location = str(op.location.location) if op and op.location is not None else ""
    match = re.search(r'"([^"]*)":(\d+):(\d+)', location)
    if not match:
        return get_display_name(function)
    file_name = program.name if match[1] == IN_MEMORY_FILE_NAME else match[1]
    return f"{file_name}:{match[2]}:{match[3]} in {get_display_name(function)}"


class _EGraphNodePrinter:
    """Prints e-nodes with the program's value names. Values that rules created are `%new0` and so on."""

    def __init__(self, program: InputProgram, graph: EGraph, functions: Sequence[LoweredFunction]) -> None:
        self._program = program
        self._graph = graph
        self._functions = functions
        self._generated_names: dict[int, str] = {}

    @cached_property
    def _ops(self) -> dict[int, Op]:
        return {node: op for lowered in self._functions for op, node in reversed(lowered.schedule) if op}

    @cached_property
    def _names(self) -> dict[int, str]:
        node_names: dict[int, str] = {}
        for lowered in self._functions:
            names: dict[Ssa, str] = self._program.get_value_names(lowered.function)
            node_names |= {
                node: names[value] for value, node in reversed(lowered.classes.items()) if value in names
            }
        return {self._graph.find(node): name for node, name in node_names.items()} | node_names

    def format_name(self, node: int) -> str:
        class_id = self._graph.find(node)
        if not self._graph.heads[node].result_types:
            return "the state of memory"
        source_name = self._names.get(node) or self._names.get(class_id)
        return source_name or self._generated_names.setdefault(class_id, f"%new{len(self._generated_names)}")

    def format_nodes(self, nodes: Sequence[int]) -> tuple[list[str], str | None]:
        if not nodes:
            return [], None
        graph, origin_node = self._graph, self._graph.origin_node[nodes[0]]
        function = self._functions[graph.function_index[origin_node]].function
        printed_nodes = [node for node in dict.fromkeys(reversed(nodes)) if graph.heads[node].name != RESULT]
        return [self._format_node(node, function) for node in printed_nodes], _format_location(
            self._program, self._ops.get(origin_node), function
        )

    def _format_node(self, node: int, function: Op) -> str:
        if node in self._ops:
            return self._program.format_op(self._ops[node], function)
        head = self._graph.heads[node]
        operands = ", ".join(map(self.format_name, self._graph.args[node][: len(head.operand_types)]))
        attrs = ", ".join(f"{key} = {print_attribute(value)}" for key, value in head.attrs.items())
        operand_types, result_types = (
            ", ".join(map(str, types)) for types in (head.operand_types, head.result_types)
        )
        result = f"{self.format_name(node)} = " if result_types else ""
        attrs = f" {{{attrs}}}" if attrs else ""
        signature = f"({operand_types}) -> ({result_types})"
        return f'{result}"{head.name}"({operands}){attrs} : {signature}  // made by a rule'
