"""The semantics of arith."""

import operator
from typing import Any

from eggfold.engine import (
    ElementValue,
    Float,
    Integer,
    OpContext,
    SemanticsFunction,
    Shaped,
    Unsupported,
    floats,
    meaning,
)
from eggfold.rules.dialects import arith
from eggfold.rules.generic.scalar_semantics import (
    PREDICATES,
    BinaryFunction,
    apply_fastmath_flags,
    apply_rounded,
    compute_unsigned_ceildiv,
    compute_unsigned_max,
    compute_unsigned_min,
    evaluate_signed_remainder,
    get_rounding_mode,
    ignore_context,
    make_division_semantics,
    make_extremum_semantics,
    make_numeric_extremum_semantics,
    make_shift_semantics,
)

# For each predicate of cmpf, the relations that satisfy it: less, equal, greater, unordered.
_RELATIONS = ["", "=", ">", ">=", "<", "<=", "<>", "<=>", "=?", ">?", ">=?", "<?", "<=?", "<>?", "?", "<=>?"]


def _build_wrapping_op(combine: BinaryFunction) -> SemanticsFunction:
    """Build the semantics of a wrapping op whose result is poison if it violates `nsw` or `nuw`."""

    def apply_checked(op: OpContext, x: Integer, y: Integer) -> Integer:
        result: Integer = combine(x, y)
        extended_width = 2 * x.width if combine is operator.mul else x.width + 1
        for flag, extend in (("nsw", Integer.sext), ("nuw", Integer.zext)):
            if op.has_flag("overflowFlags", flag):
                result = result.poison_if(
                    combine(extend(x, extended_width), extend(y, extended_width)).ne(
                        extend(result, extended_width)
                    )
                )
        return result

    return apply_checked


def _build_extended_multiply(extend: BinaryFunction) -> SemanticsFunction:
    def compute_halves(op: OpContext, x: Integer, y: Integer) -> tuple[Integer, Integer]:
        return x * y, (extend(x, 2 * x.width) * extend(y, 2 * x.width)).lshr(x.width).zext(x.width)

    return compute_halves


def _build_integer_to_float(signed: bool) -> SemanticsFunction:
    def convert_integer(op: OpContext, x: Integer) -> Any:
        element = op.type.element
        return op.target.make_element(
            element, Float.from_integer(x, floats.FLOAT_FORMATS[element.name], signed).bits
        )

    return convert_integer


def _check_nneg(function: SemanticsFunction) -> SemanticsFunction:
    """Wrap `function` so that, with the flag `nneg`, an operand whose sign bit is set yields poison."""
    return lambda op, x: function(op, x).poison_if(x < 0) if "nonNeg" in op.attrs else function(op, x)


BINARY: dict[str, SemanticsFunction] = {
    "addi": _build_wrapping_op(operator.add),
    "subi": _build_wrapping_op(operator.sub),
    "muli": _build_wrapping_op(operator.mul),
    "andi": ignore_context(operator.and_),
    "ori": ignore_context(operator.or_),
    "xori": ignore_context(operator.xor),
    "divsi": make_division_semantics(Integer.sdiv, can_overflow=True),
    "divui": make_division_semantics(Integer.udiv, can_overflow=False),
    "remsi": evaluate_signed_remainder,
    "remui": make_division_semantics(Integer.urem, can_overflow=False),
    "floordivsi": make_division_semantics(operator.floordiv, can_overflow=True),
    "ceildivsi": make_division_semantics(Integer.ceildiv, can_overflow=True),
    "ceildivui": make_division_semantics(compute_unsigned_ceildiv, can_overflow=False),
    "shrsi": make_shift_semantics(operator.rshift),
    "shrui": make_shift_semantics(Integer.lshr),
    "maxsi": ignore_context(Integer.max),
    "minsi": ignore_context(Integer.min),
    "maxui": ignore_context(compute_unsigned_max),
    "minui": ignore_context(compute_unsigned_min),
    "addf": apply_fastmath_flags(apply_rounded("add")),
    "subf": apply_fastmath_flags(apply_rounded("sub")),
    "mulf": apply_fastmath_flags(apply_rounded("mul")),
    "divf": apply_fastmath_flags(apply_rounded("div")),
    "remf": apply_fastmath_flags(lambda op, x, y: x.apply("fmod", y)),
    "maximumf": apply_fastmath_flags(make_extremum_semantics(is_max=True)),
    "minimumf": apply_fastmath_flags(make_extremum_semantics(is_max=False)),
    "maxnumf": apply_fastmath_flags(make_numeric_extremum_semantics(is_max=True)),
    "minnumf": apply_fastmath_flags(make_numeric_extremum_semantics(is_max=False)),
}
"""The semantics of the binary ops by name. Reductions and atomic updates in other dialects use them too."""

SEMANTICS = [
    *(meaning(arith[name])(function) for name, function in BINARY.items()),
    meaning(arith.addui_extended)(lambda op, x, y: (x + y, (x + y).ult(x))),
    meaning(arith.subui_extended)(lambda op, x, y: (x - y, x.ult(y))),
    meaning(arith.mulsi_extended)(_build_extended_multiply(Integer.sext)),
    meaning(arith.mului_extended)(_build_extended_multiply(Integer.zext)),
    meaning(arith.cmpi)(lambda op, x, y: PREDICATES[op.attrs["predicate"]](x, y)),
    meaning(arith("extsi index_cast"))(lambda op, x: x.sext(op.width)),
    meaning(arith("extui index_castui"))(_check_nneg(lambda op, x: x.zext(op.width))),
    meaning(arith.negf)(apply_fastmath_flags(ignore_context(operator.neg))),
    meaning(arith.sitofp)(_build_integer_to_float(signed=True)),
    meaning(arith.uitofp)(_check_nneg(_build_integer_to_float(signed=False))),
    meaning(arith.fptosi)(lambda op, x: x.to_integer(op.width, signed=True)),
    meaning(arith.fptoui)(lambda op, x: x.to_integer(op.width, signed=False)),
]


@meaning(arith.shli)
def shli(op: OpContext, x: Integer, y: Integer) -> Integer:
    result: Integer = make_shift_semantics(operator.lshift)(op, x, y)
    for flag, shift_right in (("nsw", Integer.__rshift__), ("nuw", Integer.lshr)):
        if op.has_flag("overflowFlags", flag):
            result = result.poison_if(shift_right(result, y).ne(x))
    return result


@meaning(arith.trunci)
def trunci(op: OpContext, x: Integer) -> Integer:
    result = x.zext(op.width)
    for flag, extend in (("nsw", Integer.sext), ("nuw", Integer.zext)):
        if op.has_flag("overflowFlags", flag):
            result = result.poison_if(extend(result, x.width).ne(x))
    return result


@meaning(arith("extf truncf convertf"))
@apply_fastmath_flags
def convert_float(op: OpContext, x: Float) -> Float:
    format = floats.FLOAT_FORMATS[op.type.element.name]
    result = x.convert_format(format, get_rounding_mode(op))
    if not format.is_signed:
        # One lowering rounds to this format, and another truncates the fraction.
        op.doubt(~result.convert_format(x.format).eq(x))
    return result


@meaning(arith.cmpf)
@apply_fastmath_flags
def cmpf(op: OpContext, x: Float, y: Float) -> Integer:
    relation_holds = {"<": x < y, "=": x.eq(y), ">": x > y, "?": x.is_nan | y.is_nan}
    result = Integer(1, 0)
    for relation in _RELATIONS[op.attrs["predicate"]]:
        result |= relation_holds[relation]
    return result


@meaning(arith.bitcast)
def bitcast(op: OpContext, x: ElementValue) -> Any:
    if op.type.kind == "memref":
        raise Unsupported("a bitcast of a memref")
    return op.target.make_element(op.type.element, op.read_bits(x).bits)


@meaning(arith.select, strict=False)
def select(op: OpContext, condition: Integer, a: Any, b: Any) -> Any:
    if isinstance(a, ElementValue) or (isinstance(a, Shaped) and a.shape == b.shape):
        return a.where(condition, b)
    return a if op.decide(condition) else b
