"""Predicates for ops that mlir-opt 22 miscompiles with either pipeline. test_oracle.py reproduces each."""

from eggfold.rules.dialects import linalg, vector
from tests.fuzz.text import get_functions, parse_module


def reduces_no_axis(op):
    """The folder of such a `vector.multi_reduction` drops the accumulator."""
    return op.name in vector.multi_reduction and not op.attrs["reduction_dims"]


def writes_part_of_its_output(op):
    """Bufferization assumes that the old contents of the output are dead, and does not copy them."""
    maps = op.attrs["indexing_maps"][-len(op.results) :] if op.name in linalg.generic and op.results else ()
    return any(len(set(map.positions) - {None}) < len(map.results) for map in maps)


MISCOMPILATION_PREDICATES = [reduces_no_axis, writes_part_of_its_output]


def is_miscompiled(program):
    ops = [op for function in get_functions(parse_module(str(program))).values() for op in function.walk()]
    return any(predicate(op) for predicate in MISCOMPILATION_PREDICATES for op in ops)
