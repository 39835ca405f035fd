"""Collection of verification cases from the firings of a real run, as the engine applies them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from eggfold.engine.egraph.graph import EGraph
from eggfold.engine.egraph.lowering import LoweredFunction
from eggfold.engine.egraph.matcher import bind_variables
from eggfold.engine.errors import RuleError
from eggfold.engine.extraction.problem import ExtractionResult
from eggfold.engine.ir.dead_code import remove_dead_code
from eggfold.engine.ir.heads import Head, HeadTable
from eggfold.engine.ir.operations import Op
from eggfold.engine.language.rules import Rule
from eggfold.engine.saturation.observer import Observer
from eggfold.engine.saturation.rewriter import Firing
from eggfold.engine.saturation.runner import Saturation
from eggfold.engine.verification.rules.cases import MlirBackend, VerificationCase, duplicate_function
from eggfold.engine.verification.rules.slices import MAX_CONTEXT_OPS, FiringSlice


class CaseCollector(Observer):
    """Passes each firing to `on_firing` as a case, or as None if no case can be built for it."""

    backend: MlirBackend

    def __init__(
        self,
        make_backend: Callable[[HeadTable], MlirBackend],
        fast_math: bool,
        on_firing: Callable[[Rule, VerificationCase | None], None],
    ) -> None:
        self._make_backend, self._fast_math, self._on_firing = make_backend, fast_math, on_firing
        self._slices: list[tuple[FiringSlice, int | None]] = []
        self._before: tuple[Op, Head] | None = None

    def on_round_started(self, saturation: Saturation) -> None:
        self.backend = self._make_backend(saturation.graph.head_table)

    def on_rule_fired(self, saturation: Saturation, firing: Firing) -> None:
        graph, root = saturation.graph, firing.nodes[0] if firing.nodes else None
        inspected, fast_math = self._rerun_rule(graph, firing)
        firing_slice = FiringSlice(
            graph, firing.query, firing.heads, firing.operand_classes, root, firing.plan, inspected, fast_math
        )
        self._slices.append(
            (firing_slice, None if root is None else graph.function_index[graph.origin_node[root]])
        )

    def _rerun_rule(self, graph: EGraph, firing: Firing) -> tuple[list[int], bool]:
        """Return the e-classes that the rule inspects, which caches hide, and whether it needs fast-math."""
        rule, saved = firing.query.rule, (graph.inspected, graph.analysis_data)
        graph.inspected, graph.analysis_data = [], {}
        root = firing.nodes[0] if firing.nodes else firing.operand_classes[0]
        bindings = bind_variables(graph, firing.query, firing.heads, firing.operand_classes, root) or {}
        needs_fast_math = False
        with suppress(RuleError):
            needs_fast_math = (
                rule.compute_replacement({**bindings, "fast_math": False}) is None and self._fast_math
            )
            if needs_fast_math:
                rule.compute_replacement({**bindings, "fast_math": True})
        inspected, (graph.inspected, graph.analysis_data) = graph.inspected, saved
        return inspected, needs_fast_math

    def on_extracted(
        self, saturation: Saturation, functions: Sequence[LoweredFunction], choice: ExtractionResult
    ) -> None:
        self.flush_cases(functions)

    def flush_cases(self, functions: Sequence[LoweredFunction] = ()) -> None:
        """Report the firings of this round. Without `functions`, only those that can be sliced get a case."""
        slices, self._slices = self._slices, []
        for firing_slice, function_index in slices:
            self._on_firing(
                firing_slice.rule,
                firing_slice.build_case(
                    self.backend,
                    functions[function_index] if functions and function_index is not None else None,
                ),
            )

    def on_restructure_attempt(self, rule: Rule, op: Op, function: Op) -> None:
        self._before = (
            (duplicate_function(function), op.head) if len(function.walk()) <= MAX_CONTEXT_OPS else None
        )

    def on_restructured(self, rule: Rule, function: Op) -> None:
        case = None
        if self._before:
            case = VerificationCase(
                self._before[0], duplicate_function(function), changed_heads=self._before[1:]
            )
            remove_dead_code(case.after)
        self._on_firing(rule, case)
