"""The exact bits of numeric attributes.

The bindings return numbers as C doubles and 64-bit integers, which loses wide types and NaN payloads.
MLIR's assembly format is lossless, so the bits are parsed from the printed attribute.
"""

import re
import struct
from collections.abc import Callable
from fractions import Fraction

from eggfold.engine.ir.constants import Constant, get_element_width
from eggfold.engine.ir.types import Type

Reprint = Callable[[str], str]
"""Parses an attribute and prints it again."""

_NUMBER = re.compile(r"[^\s\[\](),]+")
_STRUCT_CODES = {"f16": "<e", "f32": "<f", "f64": "<d"}
_WIDE_PRECISION = {"f80": 64, "f128": 113}
_WIDE_BIAS = 16383
_HEX_THRESHOLD = 100  # MLIR prints a dense attribute with more elements as raw bytes


def is_numeric(type: Type) -> bool:
    return (type.element.inner or type.element).kind in ("integer", "index", "float")


def read_constant(text: str, type: Type, reprint: Reprint) -> Constant:
    """Parse `text`, a scalar or dense attribute that MLIR printed, as a constant of `type`."""
    component_type = type.element.inner or type.element
    component_count = 2 if type.element.inner else 1
    body = text[len("dense<") : text.index(">")] if type.is_shaped else text.partition(" ")[0]
    if body.startswith('"'):
        bits = _unpack_hex_string(body, (type.count or 1) * component_count, component_type)
    elif component_type.kind == "float":
        bits = _parse_float_bits(_NUMBER.findall(body), component_type, reprint)
    else:
        literals = _NUMBER.findall(body.replace("true", "1").replace("false", "0"))
        bits = [int(literal) % (1 << get_element_width(component_type)) for literal in literals]
    if component_count == 2:
        bits = [
            real | imaginary << component_type.width
            for real, imaginary in zip(bits[::2], bits[1::2], strict=True)
        ]
    return Constant(type, tuple(bits))


def _unpack_hex_string(quoted: str, count: int, element: Type) -> list[int]:
    data = bytes.fromhex(quoted[len('"0x') : -1])
    if len(data) < count:  # booleans, eight to a byte
        return [data[i // 8] >> i % 8 & 1 for i in range(count)]
    size, mask = len(data) // count, (1 << element.width) - 1
    return [int.from_bytes(data[i : i + size], "little") & mask for i in range(0, len(data), size)]


def _parse_float_bits(literals: list[str], element: Type, reprint: Reprint) -> list[int]:
    if element.name in _STRUCT_CODES or element.name in _WIDE_PRECISION:
        return [
            int(literal, 16) if literal.startswith("0x") else _encode_decimal_literal(literal, element)
            for literal in literals
        ]
    # Have MLIR encode the narrow formats: pad the list until it prints raw bytes. Two values prevent a splat.
    padded = [*literals, "0x1", *["0x0"] * _HEX_THRESHOLD]
    printed = reprint(f"dense<[{', '.join(padded)}]> : tensor<{len(padded)}x{element}>")
    return _unpack_hex_string(printed[len("dense<") : printed.index(">")], len(padded), element)[
        : len(literals)
    ]


def _encode_decimal_literal(literal: str, element: Type) -> int:
    if code := _STRUCT_CODES.get(element.name):
        return int.from_bytes(struct.pack(code, float(literal)), "little")
    sign = literal.startswith("-") << element.width - 1
    magnitude, precision = abs(Fraction(literal)), _WIDE_PRECISION[element.name]
    if not magnitude:
        return sign
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent = max(exponent - (magnitude < Fraction(2) ** exponent), 1 - _WIDE_BIAS)
    significand = round(magnitude / Fraction(2) ** (exponent - precision + 1))
    if significand >> precision:
        significand, exponent = significand >> 1, exponent + 1
    biased_exponent = exponent + _WIDE_BIAS if significand >> precision - 1 else 0
    significand_width = element.width - 16  # f80 stores its leading bit, and f128 does not
    return sign | biased_exponent << significand_width | significand % (1 << significand_width)
