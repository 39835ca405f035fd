"""Casts to and from floats. Two casts merge only if the first is exact, as double rounding can differ."""

from eggfold.engine import Replacement, Value, floats, refine, variables
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_patterns import get_bit_width, has_fastmath_flags, is_exact_conversion

RULE_SET = "folds"

x, middle = variables("x middle")
to_float = arith("sitofp uitofp")


def _can_represent(wide: Value, narrow: Value) -> bool:
    """Return whether the float type of `wide` represents every value of the float type of `narrow`."""
    wide_format, narrow_format = (
        floats.FLOAT_FORMATS[wide.type.element.name],
        floats.FLOAT_FORMATS[narrow.type.element.name],
    )
    covers_range = wide_format.decode_bits(wide_format.max_finite_bits) >= narrow_format.decode_bits(
        narrow_format.max_finite_bits
    )
    covers_precision = wide_format.fraction_bits >= narrow_format.fraction_bits and (
        wide_format.min_exponent - wide_format.fraction_bits
        <= narrow_format.min_exponent - narrow_format.fraction_bits
    )
    return wide_format.is_ieee and covers_range and covers_precision


extf_twice = refine(
    arith.extf(middle @ arith.extf(x)),
    arith.extf(x),
    when=lambda middle, x: _can_represent(middle, x),
    eager=True,
)


@refine(arith.truncf(middle @ arith.extf(x)), eager=True)
def truncf_of_extf(root: Value, middle: Value, x: Value) -> Replacement:
    """An exact extension and then a truncation is one cast from the source to the result type, or none."""
    if not _can_represent(middle, x):
        return None
    if root.type == x.type:
        return x
    if get_bit_width(root) < get_bit_width(x):
        return root.rebuild(x)
    return arith.extf(x) if get_bit_width(root) > get_bit_width(x) and _can_represent(root, x) else None


@refine(arith.extf(middle @ arith.truncf(x)))
def extf_of_truncf(root: Value, middle: Value, x: Value, fast_math: bool) -> Replacement:
    """A round trip through a narrower type is the identity, given `contract` on both casts."""
    is_allowed = has_fastmath_flags(root, "contract", fast_math) and has_fastmath_flags(
        middle, "contract", fast_math
    )
    return x if is_allowed and root.type == x.type else None


float_cast_of_integer = refine(
    arith("extf truncf")(middle @ to_float(x), roundingmode=None),
    to_float(x),
    when=lambda middle, x: is_exact_conversion(middle, x),
    eager=True,
)
to_float_of_extui = refine(to_float(arith.extui(x)), arith.uitofp(x), eager=True)
sitofp_of_extsi = refine(arith.sitofp(arith.extsi(x)), arith.sitofp(x), eager=True)

# If the signedness differs, either the value is in both ranges or the result is poison.
float_round_trip = refine(
    arith("fptosi fptoui")(middle @ to_float(x)),
    x,
    when=lambda root, middle, x: root.type == x.type and is_exact_conversion(middle, x),
)
