"""Reductions and products."""

from eggfold.engine import ANY, Replacement, Term, Value, refine, variables
from eggfold.rules.dialects import arith, vector
from eggfold.rules.vector.axes import get_axis_extent
from eggfold.rules.vector.lanes import build_extract

RULE_SET = "folds"

a, b, v, acc, product = variables("a b v acc product")

_ARITH_OP_NAMES = {"and": "andi", "or": "ori", "xor": "xori"}
"""The combining kinds, other than add and mul, whose arith op has a different name."""


def _get_combining_kind(op: Value) -> str:
    return str(op.attrs.get("kind", "add")).removeprefix("#vector.kind<").removesuffix(">")


def _build_combining_op(reduction: Value, acc: Value, lanes: Term) -> Term | None:
    """Build the arith op that combines `lanes` with `acc` as `reduction` does.

    Return None for signed, unsigned or opaque types, on which arith has no ops.
    """
    kind, element = _get_combining_kind(reduction), acc.type.element
    if element.kind == "other" or element.text.startswith(("si", "ui")):
        return None
    name = kind + ("f" if element.kind == "float" else "i") if kind in ("add", "mul") else kind
    if name.endswith("f") != (element.kind == "float"):
        return None  # the verifier of multi_reduction accepts any kind
    flags = reduction.attrs.get("fastmath") if element.kind == "float" else None
    return arith[_ARITH_OP_NAMES.get(name, name)](lanes, acc, fastmath=flags)


@refine(vector.reduction(v, *acc), eager=True)
def vector_reduction_of_one_lane(v: Value, acc: list[Value], root: Value) -> Replacement:
    """A reduction of one lane is that lane, combined with the accumulator.

    A float sum without an accumulator is not folded: it may start from 0.0, which turns -0.0 into 0.0.
    """
    if v.type.count != 1 or (not acc and _get_combining_kind(root) == "add" and root.type.kind == "float"):
        return None
    lane = build_extract(v, [0] * v.type.rank)
    return _build_combining_op(root, acc[0], lane) if acc else lane


@refine(vector.multi_reduction(v, acc), eager=True)
def vector_multi_reduction_of_unit_axes(v: Value, acc: Value, root: Value) -> Replacement:
    """A reduction along unit axes, or none, combines each lane with the accumulator."""
    if any(get_axis_extent(v.type, axis) != (1, False) for axis in root.attrs["reduction_dims"]):
        return None
    if not root.type.is_shaped:
        return _build_combining_op(root, acc, build_extract(v, [0] * v.type.rank))
    return _build_combining_op(root, acc, v if v.type == root.type else vector.shape_cast(v, type=root.type))


@refine(arith.addi(product @ vector("contract outerproduct")(a, b, 0), acc))
def vector_integer_sum_into_product(a: Value, b: Value, acc: Value, product: Value) -> Replacement:
    """contract(a, b, 0) + acc = contract(a, b, acc), and likewise for an outer product."""
    return product.rebuild(a, b, acc) if _get_combining_kind(product) == "add" else None


@refine(arith.addf(product @ vector.contract(a, b, 0.0), acc))
def vector_float_sum_into_product(
    a: Value, b: Value, acc: Value, product: Value, fast_math: bool
) -> Replacement:
    """contract(a, b, 0.0) + acc => contract(a, b, acc) under fast-math, since it reorders the sum."""
    return (
        product.rebuild(a, b, acc, fastmath=None)
        if fast_math and _get_combining_kind(product) == "add"
        else None
    )


_PRODUCT_OPS = vector("contract outerproduct")
vector_product_with_zero = [
    refine(
        _PRODUCT_OPS(*factors, acc),
        acc,
        when=lambda root: _get_combining_kind(root) == "add",
        name=f"vector_zero_{side}_factor",
    )
    for side, factors in (("left", (0, ANY)), ("right", (ANY, 0)))
]
vector_fma_by_one = refine(vector.fma(a, 1.0, acc), arith.addf(a, acc), eager=True)
vector_fma_of_one = refine(vector.fma(1.0, b, acc), arith.addf(b, acc), eager=True)
vector_fma_plus_nothing = refine(vector.fma(a, b, -0.0), arith.mulf(a, b), eager=True)
