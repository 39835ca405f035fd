"""`Head.discardable` separates the attributes that define an op from those that annotate it."""

import pytest

from eggfold.api.optimization import get_optimizer
from eggfold.engine.ir.heads import HeadTable
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.conversion.comparable import ComparableProgram


@pytest.mark.parametrize("program_class", [LiveProgram, ComparableProgram])
@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("%r = arith.addi %x, %x overflow<nsw> {my.tag, alignment = 8} : i32", {"my.tag", "alignment"}),
        ("%r = memref.alloc() {alignment = 8, tag} : memref<4xf32>", {"tag"}),
        ("%r = llvm.shl %x, %x overflow<nsw> {my.tag} : i32", {"my.tag"}),
        ("%r = llvm.load volatile %p {my.tag} : !llvm.ptr -> i32", {"my.tag"}),
        ('"my.op"() <{mode = 1}> {size = 2, my.tag} : () -> ()', {"my.tag"}),
    ],
)
def test_head_lists_its_discardable_attributes(program_class, op, expected):
    optimizer = get_optimizer()
    text = f"func.func @f(%x: i32, %p: !llvm.ptr) {{\n{op}\nreturn\n}}"
    module = source.parse_source(text, "<input>", optimizer.contexts.get_context(text)).module
    function = program_class(module, HeadTable(optimizer.library.dialects)).root.body.first
    assert function.body.first.head.discardable == expected
    assert not function.head.discardable
