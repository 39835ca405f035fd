"""Ops that only move elements: fill, copy, transpose and broadcast."""

from eggfold.engine import ANY, Replacement, Value, constants, refine, variables
from eggfold.rules.analysis.tensors import (
    are_scalars_equal,
    can_retype_constant,
    get_splat_scalar,
    permute_constant,
)
from eggfold.rules.dialects import linalg, tensor

RULE_SET = "folds"

t, x, out, inner, rest = variables("t x out inner rest")
c = constants("c")


def _get_input_dimensions(broadcast: Value) -> list[int]:
    """Return the result dimension to which `broadcast` maps each dimension of its input."""
    return [k for k in range(broadcast.type.rank) if k not in broadcast.attrs["dimensions"]]


def _build_broadcast(template: Value, source: Value, kept: list[int], out: Value) -> Replacement:
    """Rebuild `template` to map `source` to the dimensions `kept` of `out`, or return None if unsorted."""
    added = tuple(k for k in range(out.type.rank) if k not in kept)
    return template.rebuild(source, out, dimensions=added, type=out.type) if kept == sorted(kept) else None


@refine(linalg("transpose broadcast")(t, ANY))
def linalg_move_in_place(t: Value, root: Value) -> Replacement:
    """A transpose by the identity permutation, or a broadcast that adds no dimension, is its input."""
    order = list(root.attrs.get("permutation", ()))
    return t if root.types == (t.type,) and order == sorted(order) else None


@refine(linalg.transpose(inner @ linalg.transpose(t, ANY), out), eager=True)
def linalg_transpose_of_transpose(t: Value, inner: Value, out: Value, root: Value) -> Replacement:
    """Permutations compose."""
    order = tuple(inner.attrs["permutation"][k] for k in root.attrs["permutation"])
    return root.rebuild(t, out, permutation=order) if root.types else None


@refine(linalg.broadcast(inner @ linalg.broadcast(t, ANY), out), eager=True)
def linalg_broadcast_of_broadcast(t: Value, inner: Value, out: Value, root: Value) -> Replacement:
    """Broadcasts compose."""
    return (
        _build_broadcast(root, t, [_get_input_dimensions(root)[k] for k in _get_input_dimensions(inner)], out)
        if root.types
        else None
    )


@refine(linalg.transpose(inner @ linalg.broadcast(t, ANY), out), eager=True)
def linalg_transpose_of_broadcast(t: Value, inner: Value, out: Value, root: Value) -> Replacement:
    """A transposed broadcast is a broadcast, if the input's dimensions keep their order."""
    order = root.attrs["permutation"]
    return (
        _build_broadcast(inner, t, [order.index(k) for k in _get_input_dimensions(inner)], out)
        if root.types
        else None
    )


@refine(linalg.transpose(c, ANY))
def linalg_transpose_of_constant(c: Value, root: Value) -> Replacement:
    """A transposed constant is a constant."""
    if not (root.types and c.constant and can_retype_constant(c.constant, root.type)):
        return None
    return permute_constant(c.constant, root.attrs["permutation"], root.type)


@refine(linalg("copy transpose broadcast unpack")(inner @ linalg.fill(x, ANY), out, *ANY), eager=True)
def linalg_move_of_fill(inner: Value, x: Value, out: Value, root: Value) -> Replacement:
    """Moving the elements of a filled tensor fills the destination."""
    keeps_element_type = root.types and inner.type.element == out.type.element
    return inner.rebuild(x, out, type=out.type) if keeps_element_type else None


@refine(linalg("fill copy transpose broadcast pack")(x, linalg.fill(ANY, t), *rest), eager=True)
def linalg_overwritten_fill(x: Value, t: Value, rest: list[Value], root: Value) -> Replacement:
    """A destination that is overwritten need not be filled first."""
    return root.rebuild(x, t, *rest)


@refine(tensor.concat(inner @ linalg.fill(x, ANY), *ANY), eager=True)
def linalg_concat_of_fills(inner: Value, x: Value, root: Value) -> Replacement:
    """concat(fill(x, a), fill(x, b), ...) = fill(x, concat(a, b, ...))."""
    parts = root.operands
    if not all(part.op in linalg.fill and are_scalars_equal(get_splat_scalar(part), x) for part in parts):
        return None
    return inner.rebuild(x, root.rebuild(*[part.operands[1] for part in parts]), type=root.type)
