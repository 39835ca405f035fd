"""The combining kinds of reductions and atomic updates."""

from typing import Any

from eggfold.engine import Float, OpContext, SemanticsFunction, Type, or_bits
from eggfold.rules.arith.semantics import BINARY

ATOMIC_KINDS = [
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxsi", "maxui"),
    *("minimumf", "minnumf", "minsi", "minui", "mulf", "muli", "ori", "xori"),
]
"""The cases of `arith::AtomicRMWKind` in order, each named after the arith op that it applies."""


def get_atomic_function(kind: int) -> SemanticsFunction:
    return BINARY.get(ATOMIC_KINDS[kind], lambda op, old, new: new)


def combine_elements(op: OpContext, kind: str, x: Any, y: Any) -> Any:
    """Combine `x` and `y` with the op that `kind`, a `#vector.kind`, names."""
    function = BINARY[kind if kind in BINARY else kind + ("f" if isinstance(x, Float) else "i")]
    return function(op, x, y).propagate_poison(or_bits(x.poison, y.poison))


def get_identity_element(op: OpContext, kind: int, type: Type) -> Any:
    """Return the identity element of the atomic `kind`, which is the result of an empty reduction."""
    name, zero = ATOMIC_KINDS[kind], op.target.make_element(type, 0)
    if type.kind == "float":
        float_identities = {"addf": "0", "mulf": "1", "maximumf": "-inf", "minimumf": "inf"}
        return zero.coerce_number(float(float_identities.get(name, "nan")))
    sign_bit = 1 << zero.width - 1
    return zero.coerce_number(
        {"muli": 1, "andi": -1, "minui": -1, "maxsi": sign_bit, "minsi": sign_bit - 1}.get(name, 0)
    )
