"""Plausible but unsound rules. None has `examples`, so the checker must generate its own inputs."""

from eggfold.engine import (
    ANY,
    DYNAMIC,
    AffineMap,
    Dialect,
    Verbatim,
    constant,
    constants,
    refine,
    region,
    restructure,
    rewrite,
    variables,
)
from eggfold.engine.ir.affine import make_affine_dim, make_affine_symbol
from eggfold.engine.ir.types import INDEX
from eggfold.rules.analysis.views import ViewMapping

arith, index, affine, scf, math = map(Dialect, ["arith", "index", "affine", "scf", "math"])
memref, tensor, vector, shape = map(Dialect, ["memref", "tensor", "vector", "shape"])
bufferization = Dialect("bufferization")
x, y, z, p, m, at, view, pad, mask, inner, flags = variables("x y z p m at view pad mask inner flags")
c, d = constants("c d")
NSW = Verbatim("#arith.overflow<nsw>")


def _get_exact_log2(c):
    return c.integer.bit_length() - 1 if (c.integer or 0) > 0 and c.integer.bit_count() == 1 else None


@refine(arith.divsi(x, c))
def divsi_to_shift(x, c):
    return None if _get_exact_log2(c) is None else arith.shrsi(x, _get_exact_log2(c))


@refine(arith.remsi(x, c))
def remsi_to_mask(x, c):
    return None if _get_exact_log2(c) is None else arith.andi(x, c.integer - 1)


@refine(arith.muli(x, c))
def wrong_for_one_constant(x, c):
    return x if c.integer in (1, 77) else None


@refine(arith.addi(arith.addi(x, c), d))
def rebuild_keeps_nsw(root, x):
    return root.rebuild(x, arith.addi(c, d))


divide_before_multiplying = refine(arith.divsi(arith.muli(x, y), z), arith.muli(x, arith.divsi(y, z)))
add_positive_zero = rewrite(arith.addf(x, 0.0), x)
merge_constants_with_nsw = refine(
    arith.addi(arith.addi(x, c, overflowFlags=NSW), d, overflowFlags=NSW),
    arith.addi(x, arith.addi(c, d), overflowFlags=NSW),
)
index_cast_round_trip = rewrite(
    arith.index_cast(arith.index_cast(x)), x, when=lambda root, x: root.type == x.type
)
select_to_and = refine(arith.select(p, x, 0), arith.andi(p, x), when=lambda p, x: p.type == x.type)
select_to_or = refine(arith.select(p, 1, x), arith.ori(p, x), when=lambda p, x: p.type == x.type)
quotient_by_self_as_equality = rewrite(arith.divsi(x, x), 1)
shifted_zero_as_equality = rewrite(arith.shli(0, x), 0)
multiply_by_float_zero = refine(arith.mulf(x, 0.0), 0.0)
subtract_float_self = refine(arith.subf(x, x), 0.0)
float_self_equal = refine(arith.cmpf(x, x, predicate=1), 1)
associate_floats = refine(arith.addf(arith.addf(x, y), z), arith.addf(x, arith.addf(y, z)))
successor_is_greater = refine(arith.cmpi(arith.addi(x, 1), x, predicate=4), 1)
double_then_halve = refine(arith.shrui(arith.shli(x, 1), 1), x)
double_by_shift_in_i1 = refine(arith.addi(x, x), arith.shli(x, 1))
wrong_for_one_input = refine(arith.cmpi(arith.muli(x, 3), 1234567, predicate=0), 0)
index_is_64_bits = refine(
    index.casts(index.casts(x)), x, when=lambda root, x: root.type == x.type and x.type.text == "i64"
)
speculate_division = refine(
    arith.divui(x, arith.select(p, y, z)), arith.select(p, arith.divui(x, y), arith.divui(x, z))
)
float_op_on_integers = rewrite(arith.muli(x, 2), arith.addf(x, x))
sqrt_of_square = refine(math.sqrt(arith.mulf(x, x)), x)


@refine(arith.subf(arith.addf(x, y), y))
def wrong_even_over_the_reals(y, fast_math):
    return y if fast_math else None


# Bugs in the first versions of the reference folds.

load_ignores_writes = refine(
    memref.load(bufferization.to_buffer(x), *at), tensor.extract(x, *at), when=lambda x: x.type.is_ranked
)


@refine(shape.shape_of(x))
def shape_of_assumes_its_type(root, x):
    if x.type.is_ranked:
        return None
    return tensor.generate(tensor.rank(x), body=region([INDEX], lambda i: tensor.yield_(tensor.dim(x, i))))


@refine(shape.shape_of(x))
def shape_of_assumes_a_dynamic_length(root, x):
    if not x.type.is_ranked or root.type.kind != "tensor":
        return None
    extents = tensor.from_elements(
        *(tensor.dim(x, i) for i in range(x.type.rank)), type=root.type.with_shape([x.type.rank])
    )
    return tensor.cast(extents, type=root.type.with_shape([None]))


@refine(vector.extract(vector.shape_cast(x)))
def extract_ignores_scalable_dimensions(root, x):
    def count_elements(type):
        return type.with_shape(type.shape).count

    return (
        vector.shape_cast(x)
        if root.type.kind == "vector" and count_elements(root.type) == count_elements(x.type)
        else None
    )


@refine(shape.rank(shape.shape_of(x)))
def rank_ignores_the_result_type(root, x):
    return arith.constant(value=constant(x.type.rank, INDEX)) if x.type.is_ranked else None


@refine(shape.rank(shape.shape_of(x)))
def rank_of_unranked(root, x):
    return constant(x.type.rank, root.type)


def _make_transfer_rule(name, checks, get_source_dim=lambda axis, position: axis.position):
    """Build a rule that folds a subview into a transfer_read, testing only the preconditions in `checks`."""

    @refine(vector.transfer_read(view @ memref.subview(*ANY), [*at], pad, [*mask]), name=name)
    def fold_transfer(root, view, at, pad, mask):
        mapping, results = ViewMapping(view), []
        for position, is_in_bounds in zip(
            root.attrs["permutation_map"].positions, root.attrs["in_bounds"], strict=True
        ):
            axis = None if position is None else mapping.axes[position]
            if axis is None or ("stride" in checks and not axis.has_unit_stride):
                return None
            if "end" in checks and not (axis.has_full_extent or is_in_bounds):
                return None
            results.append(make_affine_dim(get_source_dim(axis, position)))
        map = AffineMap(mapping.source.type.rank, 0, tuple(results))
        return root.rebuild(
            mapping.source,
            mapping.build_source_indices(at),
            pad,
            mask if "mask" in checks else [],
            permutation_map=map,
        )

    return fold_transfer


TRANSFER_RULES = [
    _make_transfer_rule(
        "transfer_names_first_dimensions", "stride end mask", lambda axis, position: position
    ),
    _make_transfer_rule("transfer_ignores_strides", "end mask"),
    _make_transfer_rule("transfer_ignores_the_end_of_the_view", "stride mask"),
    _make_transfer_rule("transfer_ignores_the_mask", "stride end"),
    _make_transfer_rule("sound_transfer", "stride end mask"),
]


@refine(memref.load(view @ memref.subview(m), *at))
def load_ignores_strides(view, m, at):
    offsets = view.attrs["static_offsets"]
    return memref.load(m, *map(arith.addi, at, offsets, strict=False)) if len(at) == len(offsets) else None


@refine(affine.load(view @ memref.subview(m, x), y))
def offset_becomes_a_symbol(root, view, m, x, y):
    if view.attrs["static_offsets"] != (DYNAMIC,) or view.attrs["static_strides"] != (1,):
        return None
    if root.attrs["map"] != AffineMap(1, 0, (make_affine_dim(0),)):
        return None
    return affine.load(m, y, x, map=AffineMap(1, 1, (make_affine_dim(0) + make_affine_symbol(0),)))


@restructure(memref.store(x, m, *at))
def erase_any_store(op, editor):
    editor.erase(op)


@restructure(scf.if_(p))
def always_take_the_first_branch(op, editor):
    editor.replace(op, editor.inline(op.body, [], op))
