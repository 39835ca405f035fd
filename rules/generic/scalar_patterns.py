"""Patterns and guards that the folds of scalar ops share, including the ops common to arith and index."""

from eggfold.engine import Ops, Value, floats
from eggfold.rules.dialects import arith, index


def _select_arith_and_index_ops(names: str) -> Ops:
    """Return the ops `names` of both dialects. Their arith names have the suffix `i`."""
    return arith(" ".join(f"{name}i" for name in names.split())) | index(names)


add, sub, mul = (
    _select_arith_and_index_ops("add"),
    _select_arith_and_index_ops("sub"),
    _select_arith_and_index_ops("mul"),
)
and_, or_, xor = (
    _select_arith_and_index_ops("and"),
    _select_arith_and_index_ops("or"),
    _select_arith_and_index_ops("xor"),
)
maxs, maxu, mins, minu = (
    _select_arith_and_index_ops("maxs"),
    _select_arith_and_index_ops("maxu"),
    _select_arith_and_index_ops("mins"),
    _select_arith_and_index_ops("minu"),
)
shl, shrs, shru = (
    _select_arith_and_index_ops("shl"),
    _select_arith_and_index_ops("shrs"),
    _select_arith_and_index_ops("shru"),
)
signed_quotient, unsigned_quotient = (
    _select_arith_and_index_ops("divs ceildivs floordivs"),
    _select_arith_and_index_ops("divu ceildivu"),
)
rems, remu = _select_arith_and_index_ops("rems"), _select_arith_and_index_ops("remu")


def get_bit_width(value: Value) -> int:
    """Return the bit width of one element of `value`."""
    return value.type.element.width


def is_index(value: Value) -> bool:
    return value.type.element.kind == "index"


def parse_flags(op: Value, name: str) -> set[str]:
    """Return the flags in the attribute `name`, such as `nsw` and `nuw` in `#arith.overflow<nsw, nuw>`."""
    return set(str(op.attrs.get(name, "")).partition("<")[2].rstrip(">").replace(",", " ").split())


def has_fastmath_flags(op: Value, required_flags: str, fast_math: bool = False) -> bool:
    """Return whether `op` has all `required_flags`, or `fast_math` enables every flag on every op."""
    op_flags = parse_flags(op, "fastmath")
    return fast_math or "fast" in op_flags or op_flags.issuperset(required_flags.split())


def get_integer_limits(is_signed: bool, bits: int) -> tuple[int, int]:
    """Return the minimum and the maximum integer of width `bits`."""
    half = 1 << bits >> 1
    return (-half, half - 1) if is_signed else (0, 2 * half - 1)


def get_float_value(value: Value) -> floats.Number | None:
    """Return the exact value of a float constant, scalar or splat."""
    constant = value.constant
    if constant is None or not constant.is_splat or value.type.element.kind != "float":
        return None
    return floats.FLOAT_FORMATS[value.type.element.name].decode_bits(constant.bits[0])


def is_exact_conversion(conversion: Value, integer: Value) -> bool:
    """Return whether `conversion`, an arith.sitofp or arith.uitofp, is exact for every value of `integer`."""
    format = floats.FLOAT_FORMATS[conversion.type.element.name]
    digits = get_bit_width(integer) - (conversion.op in arith.sitofp)
    is_in_range = format.is_signed and format.decode_bits(format.max_finite_bits) >= 1 << max(digits, 0)
    return get_bit_width(integer) > 0 and is_in_range and digits <= format.fraction_bits + 1
