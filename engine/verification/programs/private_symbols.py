"""Private symbols, which matter only through the public symbols that use them."""

from collections.abc import Mapping
from dataclasses import replace

from eggfold.engine.ir.attributes import quote_string
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.visibility import is_public
from eggfold.engine.verification.programs.results import EquivalenceResult, OpPair
from eggfold.engine.verification.programs.symbols import (
    NAME,
    SIGNATURE,
    SymbolResolver,
    find_references,
    has_body,
    is_function,
    is_symbol_table,
    parse_reference,
)


def reclassify_private_results(
    results: Mapping[OpPair, EquivalenceResult],
) -> dict[OpPair, EquivalenceResult]:
    """Reclassify each private pair that does not hold: "refines" if all public pairs hold, else "unknown".

    No proof for a public pair depends on such a private pair, since the checker retracts those that do.
    """
    made_private_result = EquivalenceResult(
        "differs", reason="it is public in the first program, and private in the second"
    )
    results = {
        OpPair(first, second): made_private_result
        if first and second and is_public(first) and not is_public(second)
        else result
        for (first, second), result in results.items()
    }
    symbols = SymbolResolver()
    tables = [pair.first for pair in results if pair.first and is_symbol_table(pair.first)]
    # A module's attribute may name an entry point.
    entry_points = {
        symbols.resolve_in_scope(table, reference) for table in tables for reference in find_references(table)
    }

    def is_visible(op: Op | None) -> bool:
        return op is not None and (op in entry_points or is_public(op))

    public = {pair: result for pair, result in results.items() if is_visible(pair.first or pair.second)}
    has_caller = any(first and is_function(first) and has_body(first) for first, _ in public)
    public_holds = has_caller and all(result.holds for result in public.values())

    def reclassify_result(result: EquivalenceResult) -> EquivalenceResult:
        if public_holds:
            return EquivalenceResult(
                "refines", reason="it is private, and every public symbol holds as it is"
            )
        if result.kind == "unknown":
            return result
        cause = result.reason or "its versions disagree on these inputs"
        consequence = "only its callers count" if has_caller else "has no public caller; try --functions"
        return replace(result, kind="unknown", reason=f"{cause}, but it is private and {consequence}")

    return {
        pair: result if result.holds or pair in public else reclassify_result(result)
        for pair, result in results.items()
    }


def find_global_users(first: Op, second: Op, symbols: SymbolResolver) -> dict[str, tuple[Op, Op]]:
    """Return by name the public siblings, in both programs, that use a private global of either function."""

    def find_globals(*functions: Op) -> set[Op]:
        return symbols.find_private_data(
            op for function in functions for op in symbols.collect_reachable_ops(function)
        )

    used_globals, users = find_globals(first, second), {}
    for lhs in first.block or () if used_globals else ():
        name = f"@{quote_string(str(lhs.attrs.get(NAME)))}"
        rhs = symbols.resolve_reference(second, parse_reference(name))
        if (
            rhs
            and all(is_function(op) and has_body(op) and is_public(op) for op in (lhs, rhs))
            and lhs.attrs[SIGNATURE] == rhs.attrs[SIGNATURE]
            and used_globals & find_globals(lhs, rhs)
        ):
            users[name] = lhs, rhs
    return users
