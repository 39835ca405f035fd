import math
import random
from fractions import Fraction

import numpy as np
import pytest

from eggfold.engine.ir.floats import FLOAT_FORMATS, decode_float, encode_float, is_representable
from eggfold.engine.ir.types import F16, F32, F64, scalar

MAX_FINITE_VALUES = {
    "f16": 65504,
    "f8E5M2": 57344,
    "f8E4M3": 240,
    "f8E3M4": 15.5,
    "f8E4M3FN": 448,
    "f8E5M2FNUZ": 57344,
    "f8E4M3FNUZ": 240,
    "f8E4M3B11FNUZ": 30,
    "f8E8M0FNU": 2**127,
    "f6E2M3FN": 7.5,
    "f6E3M2FN": 28,
    "f4E2M1FN": 6,
    "f80": (2**64 - 1) << 16320,
}


@pytest.mark.parametrize("name", MAX_FINITE_VALUES)
def test_max_finite_value(name):
    assert FLOAT_FORMATS[name].decode_bits(FLOAT_FORMATS[name].max_finite_bits) == MAX_FINITE_VALUES[name]


@pytest.mark.parametrize("name", FLOAT_FORMATS)
def test_decode_and_round_preserve_bits(name):
    layout, rng = FLOAT_FORMATS[name], random.Random(0)
    assert layout.width == scalar(name).width
    for bits in range(1 << layout.width) if layout.width <= 8 else map(rng.getrandbits, [layout.width] * 300):
        number = layout.decode_bits(bits)
        assert layout.round_to_bits(number) == (bits if number == number else layout.nan)


@pytest.mark.parametrize("name", FLOAT_FORMATS)
def test_rounding_agrees_with_mlir(name):
    from iree.compiler import ir

    layout, rng = FLOAT_FORMATS[name], random.Random(1)
    with ir.Context(), ir.Location.unknown():
        type = ir.Type.parse(name)
        for _ in range(300):
            number = math.ldexp(rng.randrange(1, 1 << rng.choice([3, 5, 12, 53])), rng.randrange(-24, 4))
            if layout.round_to_bits(number) is not None:
                assert (
                    layout.decode_bits(layout.round_to_bits(number)) == ir.FloatAttr.get(type, number).value
                )


@pytest.mark.parametrize(("type", "dtype"), [(F16, np.float16), (F32, np.float32), (F64, np.float64)])
def test_decoding_agrees_with_numpy(type, dtype):
    rng = random.Random(2)
    for _ in range(500):
        bits = rng.getrandbits(type.width)
        expected = float(np.frombuffer(bits.to_bytes(type.width // 8, "little"), dtype)[0])
        assert repr(float(decode_float(bits, type))) == repr(expected)


def test_directed_rounding():
    third, f16_format = Fraction(1, 3), FLOAT_FORMATS["f16"]
    assert [f16_format.round_to_bits(-third, mode) for mode in ("down", "up", "zero")] == [
        0xB556,
        0xB555,
        0xB555,
    ]
    assert [f16_format.round_to_bits(70000, mode) for mode in ("even", "up", "zero")] == [
        0x7C00,
        0x7C00,
        0x7BFF,
    ]
    assert [f16_format.round_to_bits(2049, mode) for mode in ("even", "away")] == [0x6800, 0x6801]


def test_formats_without_infinities_or_negative_zero():
    assert is_representable(math.inf, F32) and is_representable(-0.0, F16) and not is_representable(0.1, F32)
    assert not is_representable(math.inf, scalar("f8E4M3FN")) and not is_representable(
        -0.0, scalar("f8E4M3FNUZ")
    )
    assert not is_representable(0.0, scalar("f8E8M0FNU")) and not is_representable(1e30, F16)
    assert encode_float(1e9, scalar("f8E4M3FN")) == 0x7F
    assert encode_float(-1e9, scalar("f4E2M1FN")) == 0xF
    assert encode_float(1.0, scalar("f80")) == 0x3FFF8000000000000000
