"""Checking that a real caller can reproduce a counterexample that the interpreter found."""

from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.visibility import is_public
from eggfold.engine.semantics.concrete_comparison import Counterexample
from eggfold.engine.semantics.preconditions import (
    ALIGN_ATTRIBUTE,
    RANGE_ATTRIBUTE,
    find_arguments_with_attribute,
)
from eggfold.engine.verification.programs.symbols import (
    SIGNATURE,
    SymbolResolver,
    find_references,
    has_body,
    is_function,
)


def find_rejection_reason(example: Counterexample, first: Op, second: Op, symbols: SymbolResolver) -> str:
    """Return why `example` does not refute that `second` may replace `first`, or an empty string."""
    # The interpreter generates arbitrary behaviour for an op without semantics. An event with a signature
    # is a call made by the caller.
    lhs_heads, rhs_heads = (
        [e.head for e in run.events if not e.head.traits.meaning and SIGNATURE not in e.head.attrs]
        for run in (example.before, example.after)
    )
    if unmodelled := [head for head in lhs_heads + rhs_heads if head.result_types or lhs_heads != rhs_heads]:
        return f"{unmodelled[0].mlir_name} has no meaning"
    is_aligned = example.after.termination == "undefined" and find_arguments_with_attribute(
        first, ALIGN_ATTRIBUTE
    )
    if is_aligned or find_arguments_with_attribute(first, RANGE_ATTRIBUTE):
        attribute = ALIGN_ATTRIBUTE if is_aligned else RANGE_ATTRIBUTE
        return f"{attribute} restricts the arguments, and is not modelled"
    return _find_mismatched_symbol(first, second, symbols)


def _find_mismatched_symbol(first: Op, second: Op, symbols: SymbolResolver) -> str:
    ops = [*symbols.collect_reachable_ops(first), *symbols.collect_reachable_ops(second)]
    for reference in dict.fromkeys(reference for op in ops for reference in find_references(op)):
        lhs, rhs = (symbols.resolve_reference(function, reference) for function in (first, second))
        if lhs and rhs and is_function(lhs) and has_body(lhs) != has_body(rhs):
            return "one program defines a callee that the other only declares"
        if lhs and rhs and not is_function(lhs) and is_public(rhs) and not is_public(lhs):
            return "the second program makes a private global public"
    return ""
