"""Discardable attributes on random ops of a kernel. They must not change what a program prints."""

from dataclasses import replace

from tests.fuzz.edits import list_nested_ops
from tests.fuzz.text import FuzzProgram, ir, parse_module

ATTRIBUTES = ["unit", "1 : i32", "2 : i32", '"text"', "[0, 1]", "affine_map<(d0) -> (d0 + 1)>"]


def add_discardable_attributes(program, rng):
    module = parse_module(str(program))
    for function in module.body.operations:
        for op in list(list_nested_ops(function.operation)):
            # MLIR cannot parse the attributes that it prints on an `scf.reduce` without operands.
            if op.name not in ("func.func", "scf.reduce") and rng.random() < 0.4:
                name = rng.choice(["fuzz.tag", "fuzz.note"])
                op.attributes[name] = ir.Attribute.parse(rng.choice(ATTRIBUTES), module.context)
    return replace(program, kernel=FuzzProgram.from_module(module).kernel)
