import os
import random
import signal
from itertools import repeat

import pytest

from eggfold.engine.errors import InputError
from eggfold.frontends.mlir import bytecode, source
from eggfold.frontends.mlir.nesting import NESTING_LIMIT
from eggfold.frontends.mlir.printer import print_module, write_bytecode

PROGRAM = """func.func @f(%m: memref<8x8xf32>, %i: index) -> f32 {
  %v = memref.subview %m[%i, 2] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32, strided<[8, 1], offset: ?>>
  %x = memref.load %v[%i, %i] : memref<2x2xf32, strided<[8, 1], offset: ?>>
  return %x : f32
}"""
ir = source.load_bindings()


@pytest.fixture
def context():
    return source.create_context(ir)


@pytest.mark.slow
def test_corrupt_bytecode_is_parsed_or_rejected(context, capfd):
    original, rng = write_bytecode(ir.Module.parse(PROGRAM, context)), random.Random(1)
    rejected_count = 0
    for _ in range(40):
        data = bytearray(original)
        data[rng.randrange(4, len(data))] = rng.randrange(256)
        try:
            print_module(source.parse_source(bytes(data), "a.mlirbc", context).module)
        except InputError as error:
            assert str(error).startswith("a.mlirbc:") and "damaged" in str(error)
            rejected_count += 1
    assert rejected_count and capfd.readouterr() == ("", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    "failing_reader",
    [
        os.abort,
        lambda: signal.raise_signal(signal.SIGSEGV),
        lambda: bytearray(2 << 30),
        lambda: all(repeat(1)),
    ],
)
def test_reader_crash_is_reported_as_error(failing_reader, capfd):
    assert (
        "crashed or exceeded its resource limits"
        in bytecode.find_bytecode_error(b"", lambda: lambda data: failing_reader()).cause
    )
    assert capfd.readouterr() == ("", "")


def make_nested_regions(depth, context):
    module = ir.Module.create(ir.Location.unknown(context))
    block = module.body
    for _ in range(depth):
        op = ir.Operation.create("my.nest", regions=1, loc=module.operation.location)
        block.append(op)
        block = op.regions[0].blocks.append()
    return module


def make_nested_arrays(depth, context):
    module, attribute = make_nested_regions(0, context), ir.UnitAttr.get(context)
    for _ in range(depth):
        attribute = ir.ArrayAttr.get([attribute], context)
    module.operation.attributes["my.deep"] = attribute
    return module


@pytest.mark.slow
@pytest.mark.parametrize("make_module", [make_nested_regions, make_nested_arrays])
def test_bytecode_has_the_nesting_limit_of_text(make_module, context):
    at_limit, over_limit = (write_bytecode(make_module(NESTING_LIMIT + excess, context)) for excess in (0, 1))
    assert write_bytecode(source.parse_source(at_limit, "a", context).module) == at_limit
    with pytest.raises(InputError, match=f"^a:1:1: error: nesting .* {NESTING_LIMIT} levels$"):
        source.parse_source(over_limit, "a", context)
