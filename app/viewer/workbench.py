"""An e-graph for interactive use in a script or a notebook."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from eggfold.api.explanation import build_function_explanation
from eggfold.api.exploration import Alternative, PatternMatch, create_session, find_matches
from eggfold.api.input_program import InputProgram
from eggfold.api.optimization import Optimizer, get_optimizer
from eggfold.config.options import Options
from eggfold.config.rule_registry import load_cost_model
from eggfold.engine import Call, CostModel, Op, Rule
from eggfold.engine.egraph.compiled_rules import CompiledRuleSet
from eggfold.engine.errors import OptionError, format_suggestion
from eggfold.engine.explanation.flat_explanation import Explainer
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.language.pattern_parser import parse_pattern
from eggfold.engine.locking import synchronized
from eggfold.engine.saturation.limits import StopReason
from eggfold.viewer.document import FunctionView, HtmlViewer
from eggfold.viewer.snapshots import build_snapshot

CostModelSource = str | Path | CostModel | None


class Workbench:
    """One e-graph that only grows. No rule is eager in it, and restructuring rules do not run."""

    @synchronized
    def __init__(self, *programs: Any, options: Options | None = None, **changes: Any) -> None:
        """The keywords are the fields of `Options`."""
        optimizer = get_optimizer(options, **changes)
        self._initialize_state(optimizer, HeadTable(optimizer.library.dialects))
        for program in programs:
            self.add(program)

    @classmethod
    def from_input_program(
        cls, program: InputProgram, optimizer: Optimizer, function: str | None = None
    ) -> Workbench:
        """Create a workbench for the already parsed `program`, or only for its function named `function`."""
        workbench = cls.__new__(cls)
        workbench._initialize_state(optimizer, program.heads)
        workbench._add_program(
            program, program.functions if function is None else [program.find_function(function)]
        )
        return workbench

    def _initialize_state(self, optimizer: Optimizer, heads: HeadTable) -> None:
        self._optimizer = optimizer
        self._heads = heads
        self._session = create_session(heads, optimizer)
        self._programs: list[InputProgram] = []
        self._functions: list[tuple[InputProgram, Op]] = []

    @synchronized
    def add(self, program: Any) -> int:
        """Add text, bytecode, a file's `Path` or a live module, and return the program's index."""
        is_file = isinstance(program, Path)
        name = str(program) if is_file else "<input>"
        version = self._optimizer.options.mlir_version
        input_program = InputProgram(
            program.read_bytes() if is_file else program, self._heads, name, version=version
        )
        return self._add_program(input_program, input_program.functions)

    def _add_program(self, program: InputProgram, functions: Iterable[Op]) -> int:
        self._programs.append(program)
        for function in functions:
            self._session.add_function(function)
            self._functions.append((program, function))
        return len(self._programs) - 1

    @synchronized
    def run(self, rules: str | Iterable[str] | None = None, iterations: int | None = None) -> StopReason:
        """Run the rules or sets named in `rules`, where `*` is a wildcard, and return the stop reason."""
        options, registry = self._optimizer.options, self._optimizer.library
        limits = Options.of(
            options, iteration_limit=options.iteration_limit if iterations is None else iterations
        ).limits
        if rules is None:
            return self._session.run_rules(limits)
        names = [name.strip() for name in rules.split(",")] if isinstance(rules, str) else rules
        requested_rules = {rule for name in names for rule in self._find_rules(name)}
        selected_rules = [rule for rule in registry.rules if rule in requested_rules]
        expansive_rules = registry.compile_rules().expansive_rules
        return self._session.run_rules(
            limits,
            CompiledRuleSet(selected_rules, registry.dialects, registry.builtin_rules, expansive_rules),
        )

    def _find_rules(self, name: str) -> list[Rule]:
        registry = self._optimizer.library
        matching_rules = [
            rule
            for rule_set in registry.rule_sets
            for rule in rule_set.rules
            if rule_set.name == name or fnmatchcase(rule.name, name)
        ]
        if not matching_rules:
            hint = format_suggestion(name, [rule.name for rule in registry.rules])
            raise OptionError(f"error: there is no rule or set called {name}{hint}")
        return matching_rules

    @synchronized
    def query(self, pattern: str | Call) -> list[PatternMatch]:
        """Return the matches of `pattern`, which is a pattern of the rule language or its text."""
        call = parse_pattern(pattern) if isinstance(pattern, str) else pattern
        return [
            match
            for index, (input_program, _) in enumerate(self._functions)
            for match in find_matches(self._session, index, input_program, call, self._optimizer)
        ]

    @synchronized
    def extract(self, program: int = -1, cost: CostModelSource = None) -> Alternative:
        """Return the cheapest version of `program`, by default the last added, under the model `cost`."""
        if not -len(self._programs) <= program < len(self._programs):
            raise OptionError(f"error: there is no program {program}; {len(self._programs)} were added")
        input_program, costs = self._programs[program], self._build_cost_cache(cost)
        extracted_functions = {
            function: self._session.elaborate_function(index, self._run_extractor(index, costs))
            for index, (owner, function) in enumerate(self._functions)
            if owner is input_program
        }
        return Alternative(
            cost=sum(costs.compute_total_cost(op.walk()) for op in extracted_functions.values()),
            mlir=input_program.format_module(extracted_functions),
        )

    def _build_cost_cache(self, cost: CostModelSource) -> CostCache:
        return CostCache(
            self._optimizer.model
            if cost is None
            else load_cost_model(cost, self._optimizer.library.dialects),
            self._optimizer.options.lower,
        )

    def _run_extractor(self, index: int, costs: CostCache) -> ExtractionResult:
        return self._optimizer.pipeline(self._heads).extractor(self._session.build_problem(index, costs))

    @synchronized
    def page(self, cost: CostModelSource = None) -> HtmlViewer:
        """Return a viewer of the e-graph and the steps to `extract`'s result. A notebook shows it inline."""
        costs, function_views = self._build_cost_cache(cost), []
        pipeline = replace(self._optimizer.pipeline(self._heads, self._session.recorder), cost_cache=costs)
        explainer = Explainer(pipeline)
        for index, (input_program, _) in enumerate(self._functions):
            round = self._session.record_round(index, self._run_extractor(index, costs))
            after = self._session.elaborate_function(index, round.choice)
            explanation = build_function_explanation(
                round.function, after, explainer.explain_round(round, after), explainer, input_program, costs
            )
            function_views.append(
                FunctionView(explanation, [build_snapshot(round, input_program, costs, "", after)])
            )
        return HtmlViewer(
            ", ".join(dict.fromkeys(input_program.name for input_program in self._programs)), function_views
        )

    def __repr__(self) -> str:
        graph = self._session.graph
        nodes = [
            node
            for node in range(len(graph))
            if graph.heads[node].result_types and node not in graph.subsumed
        ]
        classes = {graph.find(node) for node in nodes}
        return (
            f"<Workbench: {len(self._functions)} functions, {len(classes)} e-classes, {len(nodes)} e-nodes>"
        )

    def _repr_html_(self) -> str | None:
        return self.page()._repr_html_() if self._functions else None
