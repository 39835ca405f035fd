"""Compare decoding and rounding with gfloat, for every format whose values fit in an f64."""

import math
import random

import pytest
from gfloat import Domain, FormatInfo, RoundMode, decode_float, formats, round_float

from eggfold.engine.ir.floats import FLOAT_FORMATS

SAMPLE_COUNT = 256
ROUNDING_MODES = {
    "even": RoundMode.TiesToEven,
    "down": RoundMode.TowardNegative,
    "up": RoundMode.TowardPositive,
    "zero": RoundMode.TowardZero,
    "away": RoundMode.TiesToAway,
}


def make_format_info(width, precision, bias, is_ieee):
    """Describe an IEEE-style or FNUZ format that gfloat does not predefine."""
    return FormatInfo(
        name=f"binary{width}p{precision}",
        k=width,
        precision=precision,
        bias=bias,
        is_signed=True,
        domain=Domain.Extended if is_ieee else Domain.Finite,
        has_nz=is_ieee,
        num_high_nans=2 ** (precision - 1) - 1 if is_ieee else 0,
        has_subnormals=True,
        is_twos_complement=False,
    )


ORACLE_FORMATS = {
    "f16": formats.format_info_binary16,
    "bf16": formats.format_info_bfloat16,
    "tf32": make_format_info(19, 11, 127, is_ieee=True),
    "f32": formats.format_info_binary32,
    "f64": formats.format_info_binary64,
    "f8E5M2": formats.format_info_ocp_e5m2,
    "f8E4M3": make_format_info(8, 4, 7, is_ieee=True),
    "f8E3M4": make_format_info(8, 5, 3, is_ieee=True),
    "f8E4M3FN": formats.format_info_ocp_e4m3,
    "f8E5M2FNUZ": make_format_info(8, 3, 16, is_ieee=False),
    "f8E4M3FNUZ": make_format_info(8, 4, 8, is_ieee=False),
    "f8E4M3B11FNUZ": make_format_info(8, 4, 11, is_ieee=False),
    "f8E8M0FNU": formats.format_info_ocp_e8m0,
    "f6E2M3FN": formats.format_info_ocp_e2m3,
    "f6E3M2FN": formats.format_info_ocp_e3m2,
    "f4E2M1FN": formats.format_info_ocp_e2m1,
}


def sample_bit_patterns(width):
    """Return all patterns of a small format, or a seeded sample and the patterns around each zero."""
    if 1 << width <= SAMPLE_COUNT:
        return range(1 << width)
    generator, sign_bit = random.Random(0), 1 << width - 1
    return [0, 1, sign_bit, sign_bit + 1, *(generator.getrandbits(width) for _ in range(SAMPLE_COUNT))]


def sample_rounding_inputs(format_info):
    """Yield representable values, the midpoints and quartiles between neighbors, and overflowing values."""
    for bits in sample_bit_patterns(format_info.k):
        value = decode_float(format_info, bits).fval
        neighbor = decode_float(format_info, (bits + 1) % (1 << format_info.k)).fval
        if math.isfinite(value) and math.isfinite(neighbor):
            yield value
            yield from (value + (neighbor - value) * weight for weight in (0.25, 0.5, 0.75))
    for factor in (1.01, 1.25, 4, -1.01, -1.25, -4) if format_info.is_signed else (1.25, 4):
        yield format_info.max * factor


def round_with_oracle(format_info, value, mode):
    """Return the rounded value, or None on overflow in a format without infinities."""
    try:
        result = round_float(format_info, value, ROUNDING_MODES[mode])
    except ValueError:
        return None
    return None if math.isnan(result) else float(result)


def test_oracle_covers_all_formats_up_to_64_bits():
    assert set(ORACLE_FORMATS) == {name for name, layout in FLOAT_FORMATS.items() if layout.width <= 64}


@pytest.mark.parametrize("name", ORACLE_FORMATS)
def test_decode_matches_gfloat(name):
    for bits in sample_bit_patterns(FLOAT_FORMATS[name].width):
        expected = decode_float(ORACLE_FORMATS[name], bits).fval
        # Comparing reprs distinguishes the signed zeros and equates all NaNs.
        assert repr(float(FLOAT_FORMATS[name].decode_bits(bits))) == repr(float(expected)), hex(bits)


@pytest.mark.parametrize("mode", ROUNDING_MODES)
@pytest.mark.parametrize("name", ORACLE_FORMATS)
def test_round_matches_gfloat(name, mode):
    layout, format_info = FLOAT_FORMATS[name], ORACLE_FORMATS[name]
    for value in sample_rounding_inputs(format_info):
        if name == "f8E8M0FNU" and mode == "even" and math.frexp(value)[0] == 0.75:
            continue  # Without fraction bits, MLIR rounds every tie up, and gfloat to the even exponent.
        bits = layout.round_to_bits(value, mode)
        actual = None if bits is None else float(layout.decode_bits(bits))
        assert repr(actual) == repr(round_with_oracle(format_info, value, mode)), value.hex()
