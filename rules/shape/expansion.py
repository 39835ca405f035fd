"""Lowerings of shape that build loops, slices or assertions. They apply only to an op that is illegal."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from eggfold.engine import (
    ANY,
    DYNAMIC,
    I1,
    INDEX,
    Block,
    Call,
    Editor,
    Op,
    Region,
    Ssa,
    Term,
    constant,
    region,
    restructure,
    types,
)
from eggfold.rules.dialects import arith, cf, scf, shape, tensor
from eggfold.rules.shape.extents import have_builtin_types

RULE_SET = "folds"

_EXTENT_TENSOR = types.tensor([None], INDEX)
_SLICE_ATTRIBUTES: dict[str, Any] = {
    "static_offsets": (DYNAMIC,),
    "static_sizes": (DYNAMIC,),
    "static_strides": (1,),
}
_TRUE: Term = constant(1, I1)


def _must_lower(op: Op, editor: Editor) -> bool:
    return editor.is_illegal(op) and bool(op.operands) and have_builtin_types(*op.operands, *op.results)


def _replace_with_extents(op: Op, editor: Editor, *terms: Call) -> None:
    pairs = zip(terms, op.results, strict=True)
    editor.replace(op, [term if old.type == _EXTENT_TENSOR else tensor.cast(term) for term, old in pairs])


def _build_equality(lhs: Term, rhs: Term) -> Call:
    return arith.cmpi(lhs, rhs, predicate=0)


def _build_max_rank(op: Op, editor: Editor) -> Ssa:
    ranks: list[Term] = [tensor.dim(operand, 0) for operand in op.operands]
    return editor.build(reduce(arith.maxui, ranks), INDEX, op)


def _build_padded_shapes(op: Op, editor: Editor, rank: Ssa) -> list[Ssa]:
    """Build each operand of `op`, padded with leading extents of 1 to the length `rank`."""
    ones = tensor.generate(rank, type=_EXTENT_TENSOR, body=region([INDEX], lambda _: tensor.yield_(1)))
    padded = []
    for operand in op.operands:
        length = tensor.dim(operand, 0)
        source = operand if operand.type == _EXTENT_TENSOR else tensor.cast(operand, type=_EXTENT_TENSOR)
        inserted = tensor.insert_slice(
            [source], [ones], [arith.subi(rank, length)], [length], [], **_SLICE_ATTRIBUTES
        )
        padded.append(editor.build(inserted, _EXTENT_TENSOR, op))
    return padded


def _build_broadcast_extent(sizes: Sequence[Term]) -> Term:
    """Build the term for the last of `sizes` that is not 1, or 1 if all are."""
    return reduce(lambda previous, size: arith.select(_build_equality(size, 1), previous, size), sizes)


def _build_conjunction_loop(count: Term, start: Term, conditions: Callable[[Term], Sequence[Term]]) -> Call:
    """Build a loop that computes the conjunction of `start` and `conditions(i)` for all i below `count`."""
    body = region(
        [INDEX, I1], lambda i, accumulator: scf.yield_(reduce(arith.andi, conditions(i), accumulator))
    )
    return scf.for_(0, count, 1, start, type=I1, body=body)


def _build_broadcastable_test(op: Op, editor: Editor) -> Call:
    rank = _build_max_rank(op, editor)
    padded = _build_padded_shapes(op, editor, rank)

    def build_conditions(i: Term) -> list[Term]:
        sizes = [tensor.extract(operand, i) for operand in padded]
        result = _build_broadcast_extent(sizes)
        return [arith.ori(_build_equality(size, 1), _build_equality(size, result)) for size in sizes]

    return _build_conjunction_loop(rank, _TRUE, build_conditions)


def _build_shape_equality_test(op: Op) -> Call:
    """Build the shape equality test. If the ranks differ no extent is read, so a poison one is harmless."""
    first, *others = op.operands
    rank = tensor.dim(first, 0)
    same_ranks = reduce(arith.andi, [_build_equality(rank, tensor.dim(other, 0)) for other in others], _TRUE)
    return _build_conjunction_loop(
        arith.select(same_ranks, rank, 0),
        same_ranks,
        lambda i: [_build_equality(tensor.extract(first, i), tensor.extract(other, i)) for other in others],
    )


@restructure(shape.broadcast(*ANY))
def broadcast_as_generate(op: Op, editor: Editor) -> None:
    """Each extent of a broadcast is the one that is not 1, among the right-aligned shapes."""
    if _must_lower(op, editor):
        rank = _build_max_rank(op, editor)
        padded = _build_padded_shapes(op, editor, rank)
        body = region(
            [INDEX], lambda i: tensor.yield_(_build_broadcast_extent([tensor.extract(s, i) for s in padded]))
        )
        _replace_with_extents(op, editor, tensor.generate(rank, type=_EXTENT_TENSOR, body=body))


@restructure(shape("is_broadcastable shape_eq")(*ANY))
def shape_test_as_loop(op: Op, editor: Editor) -> None:
    """Shapes are compared in a loop over their extents."""
    if _must_lower(op, editor):
        editor.replace(
            op,
            _build_shape_equality_test(op)
            if op.name in shape.shape_eq
            else _build_broadcastable_test(op, editor),
        )


@restructure(shape("cstr_broadcastable cstr_eq cstr_require")(*ANY))
def constraint_as_assertion(op: Op, editor: Editor) -> None:
    """A constraint becomes an assertion at the same location, after which its witness passes."""
    if not _must_lower(op, editor):
        return
    if op.name in shape.cstr_require:
        condition, message = op.operands[0], op.attrs["msg"]
    elif op.name in shape.cstr_eq:
        condition, message = editor.build(_build_shape_equality_test(op), I1, op), "the shapes are not equal"
    else:
        condition, message = (
            editor.build(_build_broadcastable_test(op, editor), I1, op),
            "the shapes do not broadcast",
        )
    editor.create(cf.assert_, [condition], [], op, msg=message)
    editor.replace(op, 1)


@restructure(shape.num_elements(ANY))
def num_elements_as_loop(op: Op, editor: Editor) -> None:
    """The number of elements is a running product of the extents."""
    if _must_lower(op, editor):
        (extents,) = op.operands
        body = region(
            [INDEX, INDEX], lambda i, total: scf.yield_(arith.muli(total, tensor.extract(extents, i)))
        )
        editor.replace(op, scf.for_(0, tensor.dim(extents, 0), 1, 1, type=INDEX, body=body))


@restructure(shape.reduce(*ANY))
def reduce_as_loop(op: Op, editor: Editor) -> None:
    """A reduction is a loop whose body first reads the extent."""
    extents, *initial = op.operands
    if not editor.is_illegal(op) or not have_builtin_types(extents):
        return
    bounds = [editor.build(bound, INDEX, op) for bound in (0, tensor.dim(extents, 0), 1)]
    carried_types = [value.type for value in initial]
    body = Block([INDEX, *carried_types])
    loop = editor.create(scf.for_, [*bounds, *initial], carried_types, op, [Region([body])])
    position, *accumulators = body.arguments
    extent = editor.create(tensor.extract, [extents, position], [INDEX], body).results[0]
    editor.create(scf.yield_, editor.inline(op.body, [position, extent, *accumulators], body), [], body)
    editor.replace(op, loop.results)


@restructure(shape.split_at(ANY, ANY))
def split_at_as_slices(op: Op, editor: Editor) -> None:
    """The two parts of a shape are slices of it. A negative position counts from the end."""
    if _must_lower(op, editor):
        extents, position = op.operands
        rank = tensor.dim(extents, 0)
        split_index = arith.select(arith.cmpi(position, 0, predicate=2), arith.addi(position, rank), position)
        head = tensor.extract_slice(
            [extents], [0], [split_index], [], type=_EXTENT_TENSOR, **_SLICE_ATTRIBUTES
        )
        tail = tensor.extract_slice(
            [extents],
            [split_index],
            [arith.subi(rank, split_index)],
            [],
            type=_EXTENT_TENSOR,
            **_SLICE_ATTRIBUTES,
        )
        _replace_with_extents(op, editor, head, tail)


@restructure(shape.const_shape())
def const_shape_as_constant(op: Op, editor: Editor) -> None:
    """A constant tensor of extents is an arith.constant."""
    (result,) = op.results
    if editor.is_illegal(op) and have_builtin_types(result) and result.constant:
        editor.replace(op, result.constant)
