"""Folding a read through a chain of insertions takes a bounded number of firings."""

import pytest

from eggfold import optimize
from eggfold.rules.analysis.tensors import MAX_INSERTIONS

ELEMENTS = (
    "%t{next} = tensor.insert %x into %t{n}[%c{n}] : T",
    "%r = tensor.extract %t{last}[%c0] : T\nreturn %r : f32",
    "f32",
)
SLICES = (
    "%t{next} = tensor.insert_slice %x into %t{n}[{n}][1][1] : tensor<1xf32> into T",
    "%r = tensor.extract_slice %t{last}[0][1][1] : T to tensor<1xf32>\nreturn %r : tensor<1xf32>",
    "tensor<1xf32>",
)


def make_insertion_chain(insert, extract, type, count):
    lines = [f"%c{n} = arith.constant {n} : index\n" + insert.format(n=n, next=n + 1) for n in range(count)]
    body = "\n".join([*lines, extract.format(last=count)])
    function = f"func.func @f(%t0: T, %x: {type}) -> {type} {{\n{body} }}"
    return function.replace("T", f"tensor<{count + 1}xf32>")


@pytest.mark.parametrize(("insert", "extract", "type"), [ELEMENTS, SLICES])
@pytest.mark.parametrize(("count", "is_folded"), [(MAX_INSERTIONS + 1, True), (MAX_INSERTIONS + 2, False)])
def test_extract_skips_insertion_chain_at_once_or_not_at_all(insert, extract, type, count, is_folded):
    result = optimize(make_insertion_chain(insert, extract, type, count))
    assert ("return %arg1" in result.program) == is_folded
    short_result = optimize(make_insertion_chain(insert, extract, type, 2))
    assert sum(result.report.firings.values()) <= sum(short_result.report.firings.values())
