"""Extraction and insertion of single elements, and tensors that are built from scalars."""

from collections.abc import Sequence
from itertools import product

from eggfold.engine import (
    ANY,
    MAX_CONSTANT_ELEMENTS,
    Constant,
    Replacement,
    Type,
    Value,
    constants,
    refine,
    rewrite,
    variables,
)
from eggfold.rules.analysis.tensors import (
    are_scalars_equal,
    cast_if_needed,
    get_invariant_yield,
    get_splat_scalar,
    is_size_erasing_cast,
    skip_disjoint_insertions,
)
from eggfold.rules.dialects import arith, linalg, tensor

RULE_SET = "folds"

t, x, at, other, parts, made, sizes = variables("t x at other parts made sizes")
c, known = constants("c known")


def _may_be_in_bounds(at: Sequence[Value], type: Type) -> bool:
    """Return whether `type` is ranked and no constant index in `at` is outside its static bounds."""
    pairs = zip((i.integer for i in at), type.shape, strict=False)
    return type.is_ranked and all(i is None or size is None or 0 <= i < size for i, size in pairs)


def _linearize_indices(at: Sequence[Value], type: Type) -> int | None:
    """Return the row-major offset of the indices `at` in `type`, if they are constant and in bounds."""
    offset = 0
    for i, size in zip(at, type.shape, strict=True):
        position = 0 if size == 1 and i.integer is None else i.integer
        if position is None or size is None or not 0 <= position < size:
            return None
        offset = offset * size + position
    return offset


tensor_extract_of_cast = refine(
    tensor.extract(tensor.cast(t), *at),
    tensor.extract(t, *at),
    when=lambda t, at: _may_be_in_bounds(at, t.type),
    eager=True,
)
tensor_extract_of_insert = refine(tensor.extract(tensor.insert(x, ANY, *at), *at), x)
tensor_extract_of_splat = refine(tensor.extract(tensor.splat(x, *ANY), *ANY), x)
tensor_extract_of_fill = refine(
    tensor.extract(linalg.fill(x, ANY), *ANY), x, when=lambda x, root: x.type == root.type
)
tensor_insert_of_extract = refine(tensor.insert(tensor.extract(t, *at), t, *at), t)
tensor_insert_over_insert = refine(
    tensor.insert(x, tensor.insert(ANY, t, *at), *at), tensor.insert(x, t, *at), eager=True
)


@refine(tensor.extract(made @ tensor.insert(*ANY), *at), eager=True)
def tensor_extract_past_insert(made: Value, at: list[Value]) -> Replacement:
    """An extract skips insertions at different constant indices."""
    indices = [i.integer for i in at]

    def is_disjoint(insert: Value) -> bool:
        pairs = zip(indices, insert.operands[2:], strict=True)
        return any(i is not None and j.integer not in (None, i) for i, j in pairs)

    earlier = skip_disjoint_insertions(made, tensor.insert, is_disjoint)
    return None if earlier is None else tensor.extract(earlier, *at)


@refine(tensor.extract(c, *at))
def tensor_extract_of_constant(c: Value, at: list[Value], root: Value) -> Replacement:
    """An element of a constant is a constant, if the indices are constant or the constant is a splat."""
    assert c.constant
    offset = 0 if c.constant.is_splat else _linearize_indices(at, c.type)
    return None if offset is None else Constant(root.type, (c.constant.bits[offset],))


@refine(tensor.extract(made @ tensor.from_elements(*parts), *at))
def tensor_extract_of_elements(made: Value, parts: list[Value], at: list[Value]) -> Replacement:
    """from_elements(parts)[k] = parts[k], if k is constant and in bounds."""
    offset = _linearize_indices(at, made.type)
    return None if offset is None else parts[offset]


@refine(tensor.extract(made @ tensor.generate(*ANY), *at))
def tensor_extract_of_generate(made: Value, at: list[Value]) -> Replacement:
    """generate(f)[i] = f(i), if f accesses no memory."""
    body = made.body
    return body(*at) if body and not any(step.head.is_stateful for step in body.body.ops[:-1]) else None


@refine(tensor.extract(arith.index_cast(t), *at))
def tensor_extract_of_index_cast(t: Value, at: list[Value], root: Value) -> Replacement:
    """index_cast(t)[i] = index_cast(t[i])."""
    return arith.index_cast(tensor.extract(t, *at), type=root.type)


@refine(tensor.insert(x, tensor.cast(t), *at), eager=True)
def tensor_insert_into_cast(x: Value, t: Value, at: list[Value], root: Value) -> Replacement:
    """A cast that only erases static sizes moves after an insertion."""
    is_movable = is_size_erasing_cast(t.type, root.type) and _may_be_in_bounds(at, t.type)
    return cast_if_needed(tensor.insert(x, t, *at), t.type, root.type) if is_movable else None


@refine(tensor.insert(x, t, *ANY))
def tensor_insert_into_uniform(x: Value, t: Value) -> Replacement:
    """Inserting the value that every element already has is a no-op."""
    return t if are_scalars_equal(x, get_splat_scalar(t)) else None


@rewrite(tensor.from_elements(*known))
def tensor_constant_elements(known: list[Value], root: Value) -> Replacement:
    """A tensor of constants is a constant."""
    bits = tuple(element.constant.bits[0] for element in known if element.constant)
    return _build_constant(bits, root.type) if 0 < len(bits) <= MAX_CONSTANT_ELEMENTS else None


@refine(tensor.from_elements(tensor.extract(t, *ANY), *ANY))
def tensor_elements_of_extracts(t: Value, root: Value) -> Replacement:
    """from_elements of all the elements of t, in order, is t."""
    if t.type != root.type:
        return None
    for element, at in zip(root.operands, product(*map(range, t.type.sizes)), strict=True):
        if element.op not in tensor.extract or element.operands[0] != t:
            return None
        if tuple(i.integer for i in element.operands[1:]) != at:
            return None
    return t


def _build_constant(bits: tuple[int, ...], type: Type) -> Constant | None:
    is_numeric = type.element.kind in ("integer", "index", "float", "complex")
    return Constant(type, bits) if is_numeric and type.is_static and type.annotation is None else None


@rewrite(tensor.splat(c))
def tensor_splat_of_constant(c: Value, root: Value) -> Replacement:
    """A splat of a constant, with a static shape, is a constant."""
    return c.constant and _build_constant(c.constant.bits, root.type)


@refine(tensor.generate(*sizes), eager=True)
def tensor_generate_invariant(sizes: list[Value], root: Value) -> Replacement:
    """generate(sizes, _ -> x) = splat(x, sizes), for an integer, index or float x."""
    value = get_invariant_yield(root)
    is_numeric = root.type.element.kind in ("integer", "index", "float")
    return tensor.splat(value, *sizes) if value is not None and is_numeric else None


@refine(tensor.gather(c, ANY))
def tensor_gather_of_splat(c: Value, root: Value) -> Replacement:
    """A gather from a splat constant is a splat of the same value."""
    return _build_constant(c.constant.bits, root.type) if c.constant and c.constant.is_splat else None
