"""Synthesis of instances of a scalar pattern that, where possible, cover all matches with their types.

A variable or constant stays symbolic until the rule's Python is seen to query it. From then on it takes
each binding that could change the query's result. Flags that the rule never reads only make the left-hand
side less defined, and so need no instances of their own.
"""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from types import EllipsisType
from typing import Any

from eggfold.engine.errors import RuleError
from eggfold.engine.ir.constants import Constant, get_element_width
from eggfold.engine.ir.heads import RESULT
from eggfold.engine.ir.types import I8, vector
from eggfold.engine.language.terms import Call, Var
from eggfold.engine.verification.rules.case_verification import run_mlir_verifier
from eggfold.engine.verification.rules.cases import VerificationCase
from eggfold.engine.verification.rules.edge_values import list_edge_values
from eggfold.engine.verification.rules.matcher import RuleMatch, RuleMatcher
from eggfold.engine.verification.rules.query_log import (
    ALL_ATTRIBUTES,
    CONSTANT,
    DEFINITION,
    IDENTITY,
    POISON,
    QueryLoggingGraph,
    collect_property_queries,
)
from eggfold.engine.verification.rules.slices import FiringSlice
from eggfold.engine.verification.rules.symbolic_execution import (
    ConcretizationError,
    ExecutionPath,
    PathCondition,
    SymbolicExecutor,
)
from eggfold.engine.verification.rules.type_assignments import (
    NARROW_TYPES,
    ZERO_WIDTH_TYPE,
    TypedLeaf,
    TypedPattern,
    TypeEnumerator,
    get_attribute_values,
)

MAX_EXHAUSTIVE_INSTANCES = 700
"""The instance limit for one choice of ops and types: every i8 constant, or two i3 and a predicate."""

SAMPLE_COUNT = 40
"""The number of instances that are sampled when there are too many to enumerate."""

RARE_CONFIGURATION_LIMITS = {False: 240, True: 4000}
"""The total number of instances at all rare types, keyed by whether the check is thorough."""

MAX_RARE_PATH_CONFIGURATIONS = 8
"""At a rare type, the solver searches all constants only if there are at most this many configurations."""

SYMBOL, ANY_CONSTANT = None, ...
LeafBinding = Constant | str | EllipsisType | None
"""A variable's binding: a constant, an earlier variable's name, a symbolic constant, or a symbol."""

_SAMPLED_CONSTANTS_REASON = "it reads constants, of which only some were tried"


class _NewPropertyQueried(Exception):
    """The rule queried a new property, so the instances generated so far do not cover all matches."""


@dataclass(frozen=True)
class InstanceFamily:
    typed_pattern: TypedPattern
    cases: list[VerificationCase]
    proof_gap: str
    """Why the cases do not cover every firing with these ops and types; empty if they do."""
    path_cases: list[VerificationCase] | None = None
    """If set, these cover every firing, each under its path condition, and `cases` are only samples."""

    @property
    def has_firings(self) -> bool:
        return bool(self.cases or self.path_cases)


class InstanceSynthesizer:
    def __init__(self, matcher: RuleMatcher, type_enumerator: TypeEnumerator) -> None:
        self._type_enumerator, self._assignments = (
            type_enumerator,
            type_enumerator.list_assignments(matcher.rule.pattern),
        )
        self._matcher, self._heads = matcher, matcher.backend.heads
        self.queried_properties: set[tuple[str | Call, str]] = set()
        self._proof_gap = ""
        self._executor = SymbolicExecutor()

    @property
    def reads_constants(self) -> bool:
        return any(
            isinstance(subject, str) and property_name == CONSTANT
            for subject, property_name in self.queried_properties
        )

    @property
    def inspected_variables(self) -> set[str]:
        """The variables whose definitions the rule reads."""
        return {
            subject
            for subject, property_name in self.queried_properties
            if isinstance(subject, str) and property_name == DEFINITION
        }

    def list_common_families(self) -> list[InstanceFamily]:
        """Return the families at the common types, including the narrow ones if the rule reads constants."""
        while True:
            with suppress(_NewPropertyQueried):
                excluded_types = (
                    {ZERO_WIDTH_TYPE} if self.reads_constants else {ZERO_WIDTH_TYPE, *NARROW_TYPES}
                )
                families = [
                    self._build_family(t) for t in self._assignments if excluded_types.isdisjoint(t.types)
                ]
                if not any(family.cases for family in families):
                    families += [
                        self._build_family(t)
                        for t in self._assignments
                        if excluded_types.intersection(t.types)
                    ]
                families += map(
                    self._build_family,
                    self._type_enumerator.lift_to_containers([f.typed_pattern for f in families if f.cases]),
                )
                return self._filter_plausible(families)

    def list_common_assignments(self) -> list[TypedPattern]:
        """Return the type assignments at the common types, including the narrow ones."""
        return [
            typed_pattern for typed_pattern in self._assignments if ZERO_WIDTH_TYPE not in typed_pattern.types
        ]

    def list_narrow_families(self) -> list[InstanceFamily]:
        """Return the families at the narrow types, for a rule that the solver cannot prove at eight bits."""
        while True:
            with suppress(_NewPropertyQueried):
                return self._filter_plausible(
                    [self._build_family(t) for t in self._assignments if {*t.types} <= {*NARROW_TYPES}]
                )

    def list_rare_families(self, fired: Sequence[TypedPattern], is_thorough: bool) -> list[InstanceFamily]:
        """Return the families at the types and sizes that the hints add to the common ones.

        `fired` has the assignments of common types at which the rule fired.
        """
        hints, pattern = self._matcher.hints, self._matcher.rule.pattern
        assignments = self._type_enumerator.list_rare_assignments(pattern, hints.types)
        assignments += self._type_enumerator.lift_to_containers(
            fired or self._assignments, [vector([size], I8) for size in hints.sizes]
        )
        limit = RARE_CONFIGURATION_LIMITS[is_thorough] // max(len(assignments), 1) + 1
        while True:
            with suppress(_NewPropertyQueried):
                return self._filter_plausible(
                    [self._sample_family(typed_pattern, limit, is_thorough) for typed_pattern in assignments]
                )

    def _sample_family(self, typed_pattern: TypedPattern, limit: int, has_paths: bool) -> InstanceFamily:
        """Sample at most `limit` configurations. With `has_paths`, add the path cases if they are few."""
        axes = self._build_axes(typed_pattern, is_symbolic=False, max_exhaustive=0)
        rng, values = random.Random(str(typed_pattern.types)), list(axes.values())
        configurations: list[Any] = list(
            product(*values) if math.prod(map(len, values)) <= limit else _sample_configurations(values, rng)
        )
        configurations = configurations if len(configurations) <= limit else rng.sample(configurations, limit)
        cases = _deduplicate_cases(
            self._generate_cases(typed_pattern, dict(zip(axes, configuration, strict=True)))
            for configuration in configurations
        )
        paths = (
            self._build_path_cases(typed_pattern, MAX_RARE_PATH_CONFIGURATIONS)
            if has_paths and self._proof_gap == _SAMPLED_CONSTANTS_REASON
            else None
        )
        return InstanceFamily(typed_pattern, cases, "it is only sampled", paths)

    def _filter_plausible(self, families: list[InstanceFamily]) -> list[InstanceFamily]:
        """Return the families whose element kind is plausible.

        An op with no verifier may take integers or floats, but its replacement may show which.
        """
        backend = self._matcher.backend
        if all(
            name == RESULT or backend.has_verifier(name)
            for name in {n for f in families for n in f.typed_pattern.op_names}
        ):
            return families
        kinds = {
            f.typed_pattern.types[0].element.kind
            for f in families
            if f.cases and not run_mlir_verifier(f.cases[0], backend)
        }
        return [
            family for family in families if not kinds or family.typed_pattern.types[0].element.kind in kinds
        ]

    def _build_family(self, typed_pattern: TypedPattern) -> InstanceFamily:
        axes = self._build_axes(typed_pattern, is_symbolic=False)
        configurations: Any = product(*axes.values())
        if math.prod(map(len, axes.values())) > (
            SAMPLE_COUNT if self._proof_gap else 2 * MAX_EXHAUSTIVE_INSTANCES
        ):
            self._proof_gap = self._proof_gap or "it has too many combinations of attributes"
            configurations = _sample_configurations(
                list(axes.values()), random.Random(str(typed_pattern.types))
            )
        cases = _deduplicate_cases(
            self._generate_cases(typed_pattern, dict(zip(axes, configuration, strict=True)))
            for configuration in configurations
        )
        gap = self._proof_gap
        if gap == _SAMPLED_CONSTANTS_REASON and (paths := self._build_path_cases(typed_pattern)) is not None:
            return InstanceFamily(typed_pattern, cases, "", paths)
        return InstanceFamily(typed_pattern, cases, gap)

    def _build_path_cases(
        self, typed_pattern: TypedPattern, max_configurations: int = MAX_EXHAUSTIVE_INSTANCES
    ) -> list[VerificationCase] | None:
        """Return cases for all values of the constants, or None if the rule cannot be run symbolically."""
        axes = self._build_axes(typed_pattern, is_symbolic=True)
        if self._proof_gap or math.prod(map(len, axes.values())) > max_configurations:
            return None
        configurations = (
            dict(zip(axes, configuration, strict=True)) for configuration in product(*axes.values())
        )
        with suppress(ConcretizationError, RuleError):
            paths = _deduplicate_cases(
                self._generate_path_cases(typed_pattern, configuration) for configuration in configurations
            )
            return None if self._proof_gap else paths
        return None

    def _build_axes(
        self, typed_pattern: TypedPattern, is_symbolic: bool, max_exhaustive: int = MAX_EXHAUSTIVE_INSTANCES
    ) -> dict[Any, Sequence[Any]]:
        self._proof_gap = ""
        nodes = list(typed_pattern.walk_postorder())
        leaves = {p.name: p for p in nodes if isinstance(p, TypedLeaf) and isinstance(p.pattern, Var)}
        axes: dict[Any, Sequence[Any]] = {}
        for node in nodes:
            if isinstance(node, TypedPattern) and node.name != RESULT:
                axes |= {(node, key): values for key, values in self._list_attribute_values(node).items()}
        instance_count = math.prod(map(len, axes.values()))
        instance_count *= math.prod(
            1 << leaf.type.width
            for name, leaf in leaves.items()
            if (name, CONSTANT) in self.queried_properties
        )
        for name, leaf in leaves.items():
            earlier = [other for other in leaves.values() if other.name in axes]
            axes[name] = self._list_bindings(leaf, earlier, instance_count <= max_exhaustive, is_symbolic)
        return axes

    def _list_attribute_values(self, op: TypedPattern) -> dict[str, Sequence[Any]]:
        traits = self._heads.registry.get_traits(op.name)
        values, required = get_attribute_values(op.call, traits), op.call.get_required_attributes(traits)
        read = {property_name for subject, property_name in self.queried_properties if subject is op.call}
        for key in {*values, *read, *traits.flags} - {ALL_ATTRIBUTES}:
            if key in required and not isinstance(required[key], Var):
                continue
            if key in traits.flags and key not in op.call.attrs and read.isdisjoint([key, ALL_ATTRIBUTES]):
                values.pop(key, None)
            elif key not in traits.choices and (
                key in values
                or key in traits.flags
                or key in traits.defaults
                or not self._matcher.backend.has_verifier(op.name)
            ):
                self._proof_gap = f"it depends on {key}, of whose values only some were tried"
        return dict(sorted(values.items()))

    def _list_bindings(
        self, leaf: TypedLeaf, earlier: Sequence[TypedLeaf], is_exhaustive: bool, is_symbolic: bool
    ) -> list[LeafBinding]:
        assert isinstance(leaf.pattern, Var)
        queried = {
            property_name for subject, property_name in self.queried_properties if subject == leaf.name
        }
        is_constant, type = leaf.pattern.is_constant, leaf.type
        bindings: list[LeafBinding] = [] if is_constant and CONSTANT in queried else [SYMBOL]
        if CONSTANT in queried and is_symbolic and type.kind in ("integer", "index") and type.width:
            bindings.append(ANY_CONSTANT)
        elif CONSTANT in queried and is_exhaustive and type.kind in ("integer", "float"):
            bindings += [Constant(type, (bits,)) for bits in range(1 << type.width)]
        elif CONSTANT in queried:
            self._proof_gap = _SAMPLED_CONSTANTS_REASON
            bindings += list_edge_values(type, self._matcher.hints.values)
        if POISON in queried and not is_constant:
            bindings.append(Constant.poison(type))
        if IDENTITY in queried:
            bindings += [other.name for other in earlier if other.type == type]
        if DEFINITION in queried:
            self._proof_gap = "it looks beyond its pattern"
        return bindings

    def _generate_cases(
        self, typed_pattern: TypedPattern, configuration: dict[Any, Any]
    ) -> Iterator[VerificationCase]:
        graph, matcher = QueryLoggingGraph(self._heads), self._matcher
        nodes: dict[str, int] = {}
        root = self._add_pattern(graph, typed_pattern, configuration, nodes)
        for match in matcher.find_matches(graph, [] if root is None else [root]):
            for firing_slice in self._extract_slices(graph, match, nodes):
                if case := firing_slice.build_case(matcher.backend):
                    yield replace(case, needs_context=False)

    def _generate_path_cases(
        self, typed_pattern: TypedPattern, configuration: dict[Any, Any]
    ) -> Iterator[VerificationCase]:
        """Yield one case per replacement, with the path condition under which the rule produces it."""
        graph, matcher = QueryLoggingGraph(self._heads), self._matcher
        nodes: dict[str, int] = {}
        root = self._add_pattern(graph, typed_pattern, configuration, nodes)
        names = {node: name for name, node in nodes.items() if configuration[name] is ANY_CONSTANT}
        for match in matcher.find_matches(graph, [] if root is None else [root]):
            paths_by_plan: dict[object, tuple[FiringSlice, list[ExecutionPath]]] = {}
            for path, slices in self._executor.explore_paths(
                partial(self._extract_slices, graph, match, nodes)
            ):
                for firing_slice in slices:
                    paths_by_plan.setdefault((firing_slice.plan, firing_slice.fast_math), (firing_slice, []))[
                        1
                    ].append(path)
            for firing_slice, paths in paths_by_plan.values():
                case = firing_slice.build_case(matcher.backend) or self._executor.abort_execution()
                symbolic_arguments = tuple(
                    (i, names[node], get_element_width(graph.heads[node].type))
                    for i, node in enumerate(case.argument_classes)
                    if node in names
                )
                yield replace(
                    case,
                    needs_context=False,
                    path_condition=PathCondition(tuple(paths), symbolic_arguments, self._executor),
                )

    def _extract_slices(
        self, graph: QueryLoggingGraph, match: RuleMatch, nodes: dict[str, int]
    ) -> list[FiringSlice]:
        matcher, query_count = self._matcher, len(self.queried_properties)
        if matcher.rule.function or matcher.rule.guard:
            for subject, property_name in {
                q for mode in matcher.fast_math_modes for q in collect_property_queries(graph, match, mode)
            }:
                if isinstance(subject, Call):
                    self.queried_properties.add((subject, property_name))
                elif names := [name for name, node in nodes.items() if node == subject]:
                    self.queried_properties |= {(name, property_name) for name in names}
                elif not graph.constant[subject] or property_name == IDENTITY:
                    self._proof_gap = "it looks beyond its pattern"
        if len(self.queried_properties) > query_count:
            raise _NewPropertyQueried
        return list(matcher.extract_slices(graph, match))

    def _add_pattern(
        self,
        graph: QueryLoggingGraph,
        pattern: TypedPattern | TypedLeaf,
        configuration: dict[Any, Any],
        nodes: dict[str, int],
    ) -> int | None:
        """Add `pattern` to `graph`. Return its e-node, or None if a constant cannot be materialized."""
        if isinstance(pattern, TypedLeaf):
            if not isinstance(pattern.pattern, Var):
                return self._add_constant(graph, Constant.of(pattern.pattern, pattern.type))
            if pattern.name not in nodes:
                if (node := self._add_leaf(graph, pattern, configuration[pattern.name], nodes)) is None:
                    return None
                nodes[pattern.name] = node
            return nodes[pattern.name]
        built = [self._add_pattern(graph, operand, configuration, nodes) for operand in pattern.operands]
        args = tuple(node for node in built if node is not None)
        if len(args) < len(built):
            return None
        if pattern.name == RESULT:
            return graph.results.get(args[0], args)[pattern.position]
        attrs = {key[1]: value for key, value in configuration.items() if key[0] is pattern}
        return graph.add_node(self._heads.intern_head(pattern.name, attrs, *pattern.signature), args)

    def _add_leaf(
        self, graph: QueryLoggingGraph, leaf: TypedLeaf, binding: LeafBinding, nodes: dict[str, int]
    ) -> int | None:
        if isinstance(binding, str | Constant):
            return nodes.get(binding) if isinstance(binding, str) else self._add_constant(graph, binding)
        node = graph.add_leaf(leaf.type)
        if binding is ANY_CONSTANT:
            graph.symbolic_constants[node] = self._executor.make_symbolic_constant(leaf.name, leaf.type)
        if binding is ANY_CONSTANT or (isinstance(leaf.pattern, Var) and leaf.pattern.is_constant):
            # The rule does not read this value, so any constant will do.
            graph.constant[node] = self._heads.materialize_constant(Constant.of(3, leaf.type))
        return node

    def _add_constant(self, graph: QueryLoggingGraph, value: Constant) -> int | None:
        head = self._heads.materialize_constant(value)
        return None if head is None else graph.add_node(head, ())


def _deduplicate_cases(case_lists: Iterable[Iterable[VerificationCase]]) -> list[VerificationCase]:
    return list({case.key: case for cases in case_lists for case in cases}.values())


def _sample_configurations(axes: Sequence[Sequence[Any]], rng: random.Random) -> Iterator[list[Any]]:
    """Yield each value of the longest axis, then random samples.

    The first samples advance all axes in lockstep, since guards often require equal values.
    """
    for i in range(max(map(len, axes))):
        yield [axis[i % len(axis)] for axis in axes]
    for _ in range(SAMPLE_COUNT):
        yield [rng.choice(axis) for axis in axes]
