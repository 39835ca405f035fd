"""Comparing pairs of functions: structurally, then by the rules, then by the solver, then by testing.

The rules treat a call as an opaque event, so a proof holds only if the callees are proved too. These proof
obligations are assumed together and retracted as they fail, which is sound for recursive functions too.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from eggfold.engine.egraph.lowering import Traversal, run_traversal
from eggfold.engine.ir.attributes import print_attribute
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Effect, Regions
from eggfold.engine.ir.visibility import is_public
from eggfold.engine.verification.programs.results import EquivalenceResult, FirstMismatch, OpPair
from eggfold.engine.verification.programs.rewrite_proof import RewriteProver
from eggfold.engine.verification.programs.semantic_comparison import EquivalenceSettings, SemanticComparator
from eggfold.engine.verification.programs.symbols import (
    NAME,
    SIGNATURE,
    SymbolResolver,
    get_semantic_attributes,
    has_body,
    is_function,
    is_symbol_table,
)


class EquivalenceChecker:
    def __init__(
        self, prover: RewriteProver, settings: EquivalenceSettings, is_trusted: Callable[[str], bool]
    ) -> None:
        """A proof that uses a rule rejected by `is_trusted` stands only if testing does not refute it."""
        self._prover, self._settings, self._is_trusted = prover, settings, is_trusted
        self._symbols = SymbolResolver()
        self._has_concurrency = cache(_has_concurrency)
        self._results: dict[OpPair, EquivalenceResult] = {}
        self._dependencies: dict[OpPair, list[OpPair]] = {}

    def compare_pairs(
        self, pairs: Sequence[OpPair], other_functions: Collection[Op] = ()
    ) -> dict[OpPair, EquivalenceResult]:
        pending = list(pairs)
        while pending:
            self._compare_by_rules(pending, other_functions)
            for pair in pending:
                if self._results[pair].kind == "unknown":
                    self._compare_by_semantics(pair)
            while not (pending := self._find_unchecked_dependencies()) and self._retract_invalid_proofs():
                pass
            other_functions = ()
        self._classify_equality()
        return {pair: self._results[pair] for pair in pairs}

    def _find_unchecked_dependencies(self) -> list[OpPair]:
        return list(
            {
                dependency: None
                for dependencies in self._dependencies.values()
                for dependency in dependencies
                if dependency not in self._results
            }
        )

    def _compare_by_rules(self, pairs: Sequence[OpPair], other_functions: Collection[Op]) -> None:
        goals: dict[Op, Op] = {}
        for pair in pairs:
            if result := _compare_declarations(pair):
                self._results[pair] = result
            elif pair.first and pair.second:
                goals[pair.first] = pair.second
        for function, result in self._prover.compare_functions(goals, other_functions).items():
            pair = OpPair(function, goals[function])
            self._results[pair] = result
            if not all(map(self._is_trusted, result.rules)):
                comparator = self._create_comparator(pair)
                if comparator and (counterexample := comparator.find_counterexample()):
                    reason = (
                        "one of these rules is unsound, since they prove a false equivalence: "
                        f"{', '.join(result.rules)}"
                    )
                    self._results[pair] = EquivalenceResult(
                        "differs", reason=reason, counterexample=counterexample
                    )
        for pair in pairs:
            first, second = pair
            if (
                first
                and second
                and self._results[pair].holds
                and not (is_symbol_table(first) and is_symbol_table(second))
            ):
                self._dependencies[pair] = self._symbols.find_dependencies(first, second)

    def _create_comparator(self, pair: OpPair) -> SemanticComparator | None:
        first, second = pair
        if first and second and all(is_function(op) and has_body(op) for op in (first, second)):
            return SemanticComparator(first, second, self._symbols, self._settings)
        return None

    def _compare_by_semantics(self, pair: OpPair) -> None:
        self._dependencies.pop(pair, None)
        previous_result, (first, second) = self._results[pair], pair
        if not (first and second and (comparator := self._create_comparator(pair))):
            return
        result = comparator.decide_refinement()
        if result.holds and not _find_differing_attributes(first, second):
            self._results[pair], self._dependencies[pair] = (
                result,
                self._symbols.find_external_dependencies(first, second),
            )
        elif result.kind == "differs":
            self._results[pair] = result
        else:
            reason = "; ".join(
                filter(None, [previous_result.reason or "the rules find no proof", result.reason])
            )
            self._results[pair] = replace(previous_result, reason=reason, trials=result.trials)

    def _retract_invalid_proofs(self) -> bool:
        """Retract the proofs that depend on an unproved pair, and return whether there were any."""
        failing = {
            pair: unproved
            for pair, dependencies in self._dependencies.items()
            if (
                unproved := next(
                    (dependency for dependency in dependencies if not self._can_depend_on(pair, dependency)),
                    None,
                )
            )
        }
        for pair, unproved in failing.items():
            method, symbol = self._results[pair].method, unproved.first or unproved.second
            assert symbol is not None
            name = f"@{symbol.attrs[NAME]}" if NAME in symbol.attrs else symbol.head.mlir_name
            self._results[pair] = EquivalenceResult(
                "unknown", reason=f"it uses {name}, which is not shown to be the same"
            )
            del self._dependencies[pair]
            if method != "solver":
                self._compare_by_semantics(pair)
        return bool(failing)

    def _can_depend_on(self, dependent: OpPair, pair: OpPair) -> bool:
        """Return whether the proof of `dependent` may assume `pair`.

        A caller may pass poison to its callee, even if its own inputs have none.
        """
        result = self._results[pair]
        if self._has_concurrency(dependent.second) and self._may_add_accesses(pair):
            return False
        is_general = self._settings.with_poison or result.method != "solver"
        return result.holds and is_general and None not in pair

    def _may_add_accesses(self, pair: OpPair) -> bool:
        """Return whether `pair` is, or depends on, a solver-proved function that accesses memory.

        The solver compares only the final contents of memory, not the accesses.
        """
        pending, seen = [pair], {pair}
        for current in pending:
            if current.second and current in self._results and self._results[current].method == "solver":
                ops = self._symbols.collect_reachable_ops(current.second)
                if any(op.head.effect in (Effect.READ, Effect.WRITE) for op in ops):
                    return True
            pending += [
                dependency for dependency in self._dependencies.get(current, ()) if dependency not in seen
            ]
            seen.update(self._dependencies.get(current, ()))
        return False

    def _classify_equality(self) -> None:
        """Mark a pair "equal" only if the converse is proved too, and all its dependencies are equal."""
        results = self._results
        unequal = {
            pair for pair in results if pair not in self._dependencies and results[pair].kind != "equal"
        }
        dependents: dict[OpPair, list[OpPair]] = {}
        for pair in _sort_topologically(self._dependencies):
            result, dependencies, (first, second) = results[pair], self._dependencies[pair], pair
            assert first and second
            if result.kind == "refines" and result.method != "solver":
                dependencies = dependencies + [
                    OpPair(*p[::-1]) for p in self._symbols.find_dependencies(second, first) if all(p)
                ]
            for dependency in dependencies:
                dependents.setdefault(dependency, []).append(pair)
            dependencies_are_equal = all(
                dependency in results and dependency not in unequal for dependency in dependencies
            )
            if dependencies_are_equal and (result.kind == "equal" or self._prove_converse(pair)):
                results[pair] = replace(result, kind="equal")
                continue
            # Only recursive functions have dependents that were classified before them.
            pending = [pair]
            while pending:
                if (downgraded := pending.pop()) not in unequal:
                    unequal.add(downgraded)
                    results[downgraded] = replace(results[downgraded], kind="refines")
                    pending += dependents.get(downgraded, ())

    def _prove_converse(self, pair: OpPair) -> bool:
        """Return whether `pair.first` is proved to refine `pair.second`.

        Testing can only refute. It runs first where it may save a solver call; otherwise it checks the proof.
        """
        first, second = pair
        assert first and second
        comparator = self._create_comparator(pair)

        def is_proved_by_rules() -> bool:
            return self._results[pair].method != "solver" and self._prover.prove_refinement(second, first)

        if comparator and not comparator.unsupported_reason:
            return comparator.may_be_equal() and (is_proved_by_rules() or comparator.prove_equality())
        return is_proved_by_rules() and (comparator is None or comparator.may_be_equal())


def _has_concurrency(function: Op | None) -> bool:
    traits = [op.head.traits for op in function.walk()[1:] if op.regions] if function else []
    return any(op_traits.concurrent or op_traits.regions is Regions.UNKNOWN for op_traits in traits)


def _sort_topologically(dependencies: Mapping[OpPair, Sequence[OpPair]]) -> list[OpPair]:
    """Return the pairs in post-order: each follows its dependencies, except within a cycle."""
    order: list[OpPair] = []
    seen: set[OpPair] = set()

    def visit_pair(pair: OpPair) -> Traversal:
        if pair in dependencies and pair not in seen:
            seen.add(pair)
            yield from map(visit_pair, dependencies[pair])
            order.append(pair)

    run_traversal(map(visit_pair, dependencies))
    return order


def _find_differing_attributes(first: Op, second: Op) -> list[str]:
    lhs, rhs = (
        {name: print_attribute(value) for name, value in get_semantic_attributes(op).items()}
        for op in (first, second)
    )
    return [name for name in lhs | rhs if lhs.get(name) != rhs.get(name)]


def _compare_declarations(pair: OpPair) -> EquivalenceResult | None:
    """Return the result that follows without comparing the bodies of the ops, or None."""
    first, second = pair
    if not first or not second:
        op = first or second
        assert op is not None
        side = "the first" if first else "the second"
        if NAME not in op.attrs:
            return EquivalenceResult(
                "unknown", reason=f"only {side} program has it", first_mismatch=FirstMismatch(first, second)
            )
        if first and is_public(first):
            return EquivalenceResult(
                "differs", reason="it is public, and the second program does not have it"
            )
        return EquivalenceResult("refines", reason=f"only {side} program has it")
    if is_function(first) and is_function(second) and first.attrs[SIGNATURE] != second.attrs[SIGNATURE]:
        return EquivalenceResult("differs", reason="the signatures differ")
    mismatch = FirstMismatch(first, second)
    if first.head.mlir_name != second.head.mlir_name or first.operands or second.operands:
        return EquivalenceResult(
            "unknown",
            reason=f"one is {first.head.mlir_name} and the other {second.head.mlir_name}",
            first_mismatch=mismatch,
        )
    if names := _find_differing_attributes(first, second):
        return EquivalenceResult(
            "unknown", reason=f"the attributes differ: {', '.join(names)}", first_mismatch=mismatch
        )
    if first.name != second.name:
        return EquivalenceResult("unknown", reason="the properties differ", first_mismatch=mismatch)
    if has_body(first) != has_body(second):
        return EquivalenceResult("unknown", reason="only one of them has a body", first_mismatch=mismatch)
    return (
        EquivalenceResult("equal", "structure")
        if is_symbol_table(first) and is_symbol_table(second)
        else None
    )
