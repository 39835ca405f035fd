"""The folds of complex. `z * 1` is not z without fast-math: an infinite part times the 0 gives a NaN."""

from eggfold.engine import Constant, Replacement, Value, constants, floats, refine, rewrite, variables
from eggfold.rules.dialects import arith, complex_, math
from eggfold.rules.generic.scalar_patterns import has_fastmath_flags

RULE_SET = "folds"

x, y, z, w, inner = variables("x y z w inner")
c = constants("c")
create, involution = complex_.create, complex_("neg conj")

complex_re_of_create = rewrite(complex_.re(create(x, y)), x)
complex_im_of_create = rewrite(complex_.im(create(x, y)), y)
complex_create_of_parts = rewrite(create(complex_.re(z), complex_.im(z)), z)
complex_involution = rewrite(involution(involution(z)), z)
complex_re_of_conj = rewrite(complex_.re(complex_.conj(z)), complex_.re(z), eager=True)
complex_re_of_neg = rewrite(complex_.re(complex_.neg(create(x, y))), arith.negf(x), eager=True)
complex_im_of_neg = rewrite(complex_.im(involution(create(x, y))), arith.negf(y), eager=True)


def _split_constant(value: Value) -> tuple[Constant, Constant]:
    """Return the real and the imaginary part of the complex constant `value`."""
    part_type = value.type.inner
    assert value.constant and part_type
    imaginary, real = divmod(value.constant.bits[0], 1 << part_type.width)
    return Constant(part_type, (real,)), Constant(part_type, (imaginary,))


def _decode_part(part: Constant) -> floats.Number:
    return floats.FLOAT_FORMATS[part.type.name].decode_bits(part.bits[0])


@refine(complex_("add sub")(z, c))
def complex_sum_with_zero(root: Value, z: Value, c: Value, fast_math: bool) -> Replacement:
    """Adding -0 or subtracting +0 changes nothing; given `nsz`, neither does the other zero."""
    neutral = -0.0 if root.op in complex_.add else 0.0
    zeros = (0.0, -0.0) if has_fastmath_flags(root, "nsz", fast_math) else (neutral,)
    return z if all(any(map(part.equals, zeros)) for part in _split_constant(c)) else None


def _can_drop_factor_one(root: Value, c: Value, fast_math: bool) -> bool:
    return has_fastmath_flags(root, "nnan nsz", fast_math) and list(
        map(_decode_part, _split_constant(c))
    ) == [1, 0]


complex_scale_by_one = refine(complex_("mul div")(z, c), z, when=_can_drop_factor_one)
complex_one_times = refine(complex_.mul(c, z), z, when=_can_drop_factor_one)


def _can_cancel(root: Value, inner: Value, fast_math: bool) -> bool:
    return has_fastmath_flags(root, "reassoc nsz", fast_math) and has_fastmath_flags(
        inner, "reassoc nsz", fast_math
    )


complex_add_undoes_sub = refine(complex_.add(inner @ complex_.sub(z, w), w), z, when=_can_cancel)
complex_sub_undoes_add = refine(complex_.sub(inner @ complex_.add(z, w), w), z, when=_can_cancel)

_SAFE_EXPONENT = 11
"""The exponential of any smaller value is finite, even in f16."""


@refine(complex_("exp log")(c), eager=True)
def complex_function_of_real(root: Value, c: Value) -> Replacement:
    """On the real axis, `exp` and `log` are the real functions wherever those are finite."""
    real, imaginary = _split_constant(c)
    if not imaginary.equals(0.0) or real.type.width < 16:
        return None
    if root.op in complex_.exp:
        return create(math.exp(real), imaginary) if _decode_part(real) < _SAFE_EXPONENT else None
    return create(math.log(real), imaginary) if 0 < _decode_part(real) < float("inf") else None


def _merge_bitcasts(root: Value, x: Value) -> Replacement:
    """Two bitcasts merge into one, from the dialect that accepts the source and result types."""
    complex_types = [type for type in (x.type, root.type) if type.kind == "complex"]
    if x.type == root.type:
        return x
    return None if len(complex_types) == 2 else complex_.bitcast(x) if complex_types else arith.bitcast(x)


complex_bitcast_to_same = rewrite(complex_.bitcast(x), x, when=lambda root, x: root.type == x.type)
complex_bitcast_of_bitcast = rewrite(complex_.bitcast((complex_.bitcast | arith.bitcast)(x)), eager=True)(
    _merge_bitcasts
)
bitcast_of_complex_bitcast = rewrite(arith.bitcast(complex_.bitcast(x)), eager=True)(_merge_bitcasts)
