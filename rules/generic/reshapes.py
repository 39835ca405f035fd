"""Chains of expand_shape, collapse_shape and cast, on both tensors and memrefs."""

import math
from itertools import accumulate, pairwise

from eggfold.engine import ANY, Replacement, Term, Value, constants, refine, variables
from eggfold.rules.analysis.reshapes import (
    Reassociation,
    build_collapse_shape,
    build_expand_shape,
    build_reassociative_reshape,
    get_output_sizes,
)
from eggfold.rules.analysis.tensors import is_size_erasing_cast
from eggfold.rules.dialects import arith, memref, tensor

RULE_SET = "folds"

t, inner, before, after = variables("t inner before after")
c = constants("c")

# An op alternative that occurs twice in a pattern must match the same op, so each is a separate object.
expand, expand_inner = (tensor.expand_shape | memref.expand_shape for _ in range(2))
collapse, collapse_inner = (tensor.collapse_shape | memref.collapse_shape for _ in range(2))
cast = tensor.cast | memref.cast


def _get_reassociation(reshape: Value) -> Reassociation:
    groups: Reassociation = reshape.attrs["reassociation"]
    return groups


def _compose_reassociations(coarse: Value, fine: Value) -> Reassociation:
    """Compose the reassociations of two reshapes in the same direction."""
    return [
        [position for middle in group for position in _get_reassociation(fine)[middle]]
        for group in _get_reassociation(coarse)
    ]


def _build_size_product(sizes: list[int | Value]) -> Term:
    term: Term = math.prod(size for size in sizes if isinstance(size, int))
    for size in sizes:
        if isinstance(size, Value):
            term = size if term == 1 else arith.muli(size, term)
    return term


@refine((expand | collapse)(t, *ANY))
def reshape_to_same(t: Value, root: Value) -> Replacement:
    """An expand or collapse that keeps the type is the identity."""
    return t if t.type == root.type else None


@refine(collapse(inner @ collapse_inner(t)), eager=True)
def reshape_collapse_of_collapse(t: Value, inner: Value, root: Value) -> Replacement:
    """collapse(collapse(t)) = collapse(t)."""
    return build_collapse_shape(t, _compose_reassociations(root, inner), root.type)


@refine(expand(inner @ expand_inner(t, *ANY), *ANY), eager=True)
def reshape_expand_of_expand(t: Value, inner: Value, root: Value) -> Replacement:
    """expand(expand(t)) = expand(t)."""
    return build_expand_shape(t, _compose_reassociations(inner, root), get_output_sizes(root), root.type)


@refine(expand(inner @ collapse(t), *ANY), eager=True)
def reshape_expand_of_collapse(t: Value, inner: Value, root: Value) -> Replacement:
    """expand(collapse(t)) is t or one reshape of it, if the sizes show which dimensions correspond."""
    segments = [
        (len(old), len(new))
        for old, new in zip(_get_reassociation(inner), _get_reassociation(root), strict=True)
    ]
    return build_reassociative_reshape(t, get_output_sizes(root), root.type, segments)


@refine(collapse(inner @ expand(t, *ANY)), eager=True)
def reshape_collapse_of_expand(t: Value, inner: Value, root: Value) -> Replacement:
    """collapse(expand(t)) is t or one reshape of it, if the sizes show which dimensions correspond."""
    old, new = ([0, *accumulate(map(len, _get_reassociation(op)))] for op in (inner, root))
    shared_boundaries = [(old.index(boundary), new.index(boundary)) for boundary in old if boundary in new]
    segments = [(end[0] - start[0], end[1] - start[1]) for start, end in pairwise(shared_boundaries)]
    expanded_sizes = get_output_sizes(inner)
    return build_reassociative_reshape(
        t,
        [_build_size_product([expanded_sizes[k] for k in group]) for group in _get_reassociation(root)],
        root.type,
        segments,
    )


@refine(collapse(inner @ cast(t)), eager=True)
def reshape_collapse_of_cast(t: Value, inner: Value, root: Value) -> Replacement:
    """A cast that only erases static sizes moves past a collapse."""
    return (
        build_collapse_shape(t, _get_reassociation(root), root.type)
        if is_size_erasing_cast(t.type, inner.type)
        else None
    )


@refine(expand(inner @ cast(t), *ANY), eager=True)
def reshape_expand_of_cast(t: Value, inner: Value, root: Value) -> Replacement:
    """A cast that only erases static sizes moves past an expansion, if they can be split statically."""
    return (
        build_expand_shape(t, _get_reassociation(root), get_output_sizes(root), root.type)
        if is_size_erasing_cast(t.type, inner.type)
        else None
    )


@refine(expand(t, *before, c, *after), eager=True)
def reshape_expand_static_sizes(t: Value, c: Value, root: Value) -> Replacement:
    """Constant sizes of an expansion move into its type, as far as the source's type allows."""
    return (
        build_expand_shape(t, _get_reassociation(root), get_output_sizes(root), root.type)
        if (c.integer or 0) > 0
        else None
    )
