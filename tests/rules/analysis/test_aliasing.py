"""Store-to-load forwarding on layouts whose elements may overlap, checked against their addresses."""

import itertools
import random

import pytest

from eggfold import optimize
from eggfold.engine import Strided, Type
from eggfold.engine.ir.types import I32
from eggfold.rules.analysis.aliasing import Footprint

INJECTIVE_LAYOUTS = ["strided<[4, 1]>", "strided<[-4, 1], offset: 4>", "strided<[9, 1], offset: ?>"]
OVERLAPPING_LAYOUTS = ["strided<[?, 1]>", "strided<[0, 1]>", "strided<[2, 1]>", "strided<[-2, 1], offset: 2>"]
AFFINE_LAYOUT = "affine_map<(i, j) -> (i floordiv 2, j)>"
ACCESSES = {
    "transfer": (
        "vector.transfer_write {value}, %m[{row}, %c0] : !vector, !memref",
        "vector.transfer_read %m[%c0, %c0], %padding : !memref, !vector",
    ),
    "load": (
        "vector.store {value}, %m[{row}, %c0] : !memref, !vector",
        "vector.load %m[%c0, %c0] : !memref, !vector",
    ),
}


def is_forwarded(access, layout, shape, stores):
    store, load = ACCESSES[access]
    body = "\n".join(store.format(value=value, row=row) for value, row in stores)
    program = f"""
      !memref = memref<2x4xi32, {layout}>
      !vector = vector<{shape}xi32>
      func.func @f(%m: !memref, %a: !vector, %b: !vector, %padding: i32) -> !vector {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        {body}
        %r = {load}
        return %r : !vector
      }}"""
    return "return %arg1" in optimize(program).program


@pytest.mark.parametrize("layout", [*INJECTIVE_LAYOUTS, *OVERLAPPING_LAYOUTS, AFFINE_LAYOUT])
def test_transfer_past_write_to_other_row(layout):
    assert is_forwarded("transfer", layout, "4", [("%a", "%c0"), ("%b", "%c1")]) == (
        layout in INJECTIVE_LAYOUTS
    )


@pytest.mark.parametrize(
    ("access", "layout"),
    [
        (access, layout)
        for access in ACCESSES
        for layout in INJECTIVE_LAYOUTS + OVERLAPPING_LAYOUTS
        if access == "transfer" or "-" not in layout  # `vector.store` rejects a negative stride
    ],
)
def test_store_that_overlaps_itself(access, layout):
    assert is_forwarded(access, layout, "2x4", [("%a", "%c0")]) == (layout in INJECTIVE_LAYOUTS)
    assert is_forwarded(access, layout, "4", [("%a", "%c0")])


@pytest.mark.parametrize("layout", ["strided<[4, ?]>", "strided<[4, 0]>"])
def test_transfer_along_stride_that_may_be_zero(layout):
    assert not is_forwarded("transfer", layout, "4", [("%a", "%c0")])


class StubBuffer:
    def __init__(self, shape, strides):
        self.type = Type("memref", inner=I32, shape=tuple(shape), layout=Strided(tuple(strides)))


def list_addresses(footprint, strides):
    ranges = [
        range(start, start + extent) for start, extent in zip(footprint.start, footprint.extents, strict=True)
    ]
    return [sum(i * s for i, s in zip(point, strides, strict=True)) for point in itertools.product(*ranges)]


def test_overlap_query_against_addresses():
    rng, disjoint_count = random.Random(0), 0
    for _ in range(5000):
        shape = [rng.randint(1, 4) for _ in range(rng.randint(1, 3))]
        strides = [rng.choice([-4, -1, 0, 1, 1, 2, 3, 4, 16]) for _ in shape]
        buffer = StubBuffer(
            *([None if rng.random() < 0.15 else n for n in values] for values in (shape, strides))
        )
        footprints = []
        for _ in range(2):
            start = [rng.randrange(size) for size in shape]
            extents = [rng.randint(1, size - index) for size, index in zip(shape, start, strict=True)]
            footprints.append(Footprint(buffer, start, extents))
        first, second = (list_addresses(footprint, strides) for footprint in footprints)
        assert footprints[0].may_overlap_itself or len(set(first)) == len(first)
        if not footprints[0].may_overlap(footprints[1]):
            assert set(first).isdisjoint(second)
            disjoint_count += 1
    assert disjoint_count > 500
