"""Real-number identities on floats, which need fast-math flags on the ops, or `--fast-math`.

The new ops keep the flags that all the matched ops share.
"""

from collections.abc import Iterable

from eggfold.engine import Replacement, Value, Verbatim, refine, variables
from eggfold.rules.dialects import arith

RULE_SET = "algebra"

w, x, y, z, inner, other, product = variables("w x y z inner other product")
add, sub, mul = arith.addf, arith.subf, arith.mulf

_FAST_MATH_FLAGS = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")


def _parse_fast_math_flags(op: Value) -> Iterable[str]:
    flags = op.attrs.get("fastmath", "").partition("<")[2].rstrip(">").replace(" ", "").split(",")
    return _FAST_MATH_FLAGS if "fast" in flags else flags


def _intersect_fast_math_flags(required: str, fast_math: bool, *ops: Value) -> Verbatim | None:
    """Return the flags that `ops` share, or None if a `required` flag is missing and `fast_math` is off."""
    shared = [flag for flag in _FAST_MATH_FLAGS if all(flag in _parse_fast_math_flags(op) for op in ops)]
    if not fast_math and not set(required.split()) <= set(shared):
        return None
    return Verbatim(
        f"#arith.fastmath<{'fast' if tuple(shared) == _FAST_MATH_FLAGS else ','.join(shared) or 'none'}>"
    )


group = add | mul
term = add | sub


@refine(group(inner @ group(x, y), z))
def float_associate(root: Value, inner: Value, fast_math: bool) -> Replacement:
    """(x + y) + z = x + (y + z), and likewise for products, under `reassoc`."""
    flags = _intersect_fast_math_flags("reassoc", fast_math, root, inner)
    return group(x, group(y, z, fastmath=flags), fastmath=flags) if flags else None


@refine(term(inner @ mul(x, y), other @ mul(x, z)))
def float_factor(root: Value, inner: Value, other: Value, fast_math: bool) -> Replacement:
    """x*y ± x*z = x * (y ± z), under `reassoc` and `nsz`."""
    flags = _intersect_fast_math_flags("reassoc nsz", fast_math, root, inner, other)
    return mul(x, term(y, z, fastmath=flags), fastmath=flags) if flags else None


@refine(add(inner @ mul(product @ mul(x, w), y), other @ mul(x, z)))
def float_horner(root: Value, inner: Value, product: Value, other: Value, fast_math: bool) -> Replacement:
    """(x*w)*y + x*z = x * (w*y + z), under `reassoc` and `nsz`."""
    flags = _intersect_fast_math_flags("reassoc nsz", fast_math, root, inner, product, other)
    return mul(x, add(mul(w, y, fastmath=flags), z, fastmath=flags), fastmath=flags) if flags else None


@refine(sub(inner @ add(x, y), y))
def float_cancel_sum(root: Value, inner: Value, fast_math: bool) -> Replacement:
    """(x + y) - y = x, under `reassoc` and `nsz`."""
    return x if _intersect_fast_math_flags("reassoc nsz", fast_math, root, inner) else None


@refine(add(inner @ sub(x, y), y))
def float_cancel_difference(root: Value, inner: Value, fast_math: bool) -> Replacement:
    """(x - y) + y = x, under `reassoc` and `nsz`."""
    return x if _intersect_fast_math_flags("reassoc nsz", fast_math, root, inner) else None
