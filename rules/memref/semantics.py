"""The semantics of the memref dialect."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from eggfold.engine import (
    Constant,
    Integer,
    MemrefValue,
    OpContext,
    Unsupported,
    compute_row_major_strides,
    is_public,
    iterate_indices,
    make_memref_value,
    print_attribute,
    whole_meaning,
)
from eggfold.rules.arith.combining_kinds import get_atomic_function
from eggfold.rules.dialects import memref
from eggfold.rules.generic import container_semantics
from eggfold.rules.generic.alignment import get_base_address, get_byte_count
from eggfold.rules.generic.container_semantics import (
    compute_collapsed_shape,
    compute_expanded_shape,
    find_kept_dimensions,
    get_slice_operands,
    require_result_shape,
    resolve_slice,
)

SEMANTICS = [
    whole_meaning(memref.load)(container_semantics.load_element),
    whole_meaning(memref.store)(container_semantics.store_element),
    whole_meaning(memref.dim)(container_semantics.evaluate_dim),
    whole_meaning(memref.rank)(container_semantics.evaluate_rank),
    whole_meaning(memref.dealloc)(lambda op, view: view.buffer.free_storage()),
    whole_meaning(memref.prefetch)(lambda op, *operands: None),
    whole_meaning(memref.memory_space_cast)(lambda op, view: view),
]


@whole_meaning(memref.distinct_objects)
def distinct_objects(op: OpContext, *views: MemrefValue) -> tuple[MemrefValue, ...]:
    """Return `views`. Accesses through aliasing results are undefined and may be reordered.

    Overlap only marks the result as unspecified; it is not reported as undefined behavior.
    """
    for first, second in itertools.combinations(views, 2):
        if first.buffer is second.buffer:
            lhs_offsets, rhs_offsets = (
                {*map(view.get_flat_index, iterate_indices(view.shape))} for view in (first, second)
            )
            is_comparable = (first.element, first.byte_shift) == (second.element, second.byte_shift)
            op.doubt(
                not is_comparable or not lhs_offsets.isdisjoint(rhs_offsets),
                f"operands of {op.name} that overlap",
            )
    return views


def _reinterpret_view(
    op: OpContext, view: MemrefValue, offset: int, shape: Sequence[int], strides: Sequence[int]
) -> MemrefValue:
    """Return another view of the memory of `view`. The result type must match every element's address."""
    shape, layout = require_result_shape(op, shape), op.type.strided
    if op.type.is_ranked and layout is None:
        raise Unsupported(f"the layout of {op.type}")
    if layout:
        declared_strides = (
            layout.strides if op.type.layout or not all(shape) else compute_row_major_strides(shape)
        )
        expected_strides = [
            actual if expected is None else expected
            for actual, expected in zip(strides, declared_strides, strict=True)
        ]
        strides_match = all(
            size == 1 or actual == expected
            for size, actual, expected in zip(shape, strides, expected_strides, strict=True)
        )
        op.require(
            not all(shape) or (strides_match and layout.offset in (None, offset)), "the layout does not match"
        )
        offset, strides = offset if layout.offset is None else layout.offset, expected_strides
    return replace(view, offset=offset, shape=shape, strides=tuple(strides))


def _allocate_buffer(op: OpContext, operands: Sequence[Any]) -> MemrefValue:
    sizes, symbols = op.head.group_operands(operands)
    if symbols:
        raise Unsupported("an allocation with a dynamic layout")
    return _allocate_aligned(op, sizes)


def _allocate_aligned(op: OpContext, sizes: Sequence[Integer]) -> MemrefValue:
    view = op.interpreter.allocate_memref(op.type, op.resolve_shape(sizes))
    view.buffer.alignment = op.attrs.get("alignment", 1)
    return view


alloc = whole_meaning(memref.alloc)(lambda op, *operands: _allocate_buffer(op, operands))


@whole_meaning(memref.alloca)
def alloca(op: OpContext, *operands: Any) -> MemrefValue:
    view = _allocate_buffer(op, operands)
    view.buffer.can_free = False
    op.interpreter.stack.append(view.buffer)
    return view


@whole_meaning(memref.alloca_scope)
def alloca_scope(op: OpContext) -> list[Any]:
    with op.interpreter.enter_allocation_scope():
        return op.run(0)


@whole_meaning(memref.realloc)
def realloc(op: OpContext, old: MemrefValue, *size: Integer) -> MemrefValue:
    new = _allocate_aligned(op, size)
    new.write_elements((point, old[point]) for point in iterate_indices(min(old.shape, new.shape)))
    old.buffer.free_storage()
    return new


@whole_meaning(memref.get_global)
def get_global(op: OpContext) -> MemrefValue:
    machine, name = op.interpreter, op.attrs["name"]
    declaration = machine.lookup_symbol(op.op, name)
    attrs = declaration.attrs if declaration else {}
    value, is_constant = attrs.get("initial_value"), "constant" in attrs
    is_private = value is not None and not (declaration and is_public(declaration))
    is_hidden = is_private and machine.inputs.is_public_view and not is_constant
    has_initial_value = is_constant or is_hidden or (machine.is_entry_point and not machine.epoch)
    read_initial_element = None
    if isinstance(value, Constant) and has_initial_value:

        def read_initial_element(position: int) -> Any:
            return op.target.make_element(op.type.element, value.bits[position % len(value.bits)])

    else:
        # An initial value that is too large to parse differs from the random data that replaces it.
        op.doubt((is_constant or is_hidden) and value is not None, f"the initial value of {name}")
    if is_private and is_constant:
        # No caller can distinguish such a constant from another with the same contents.
        name = f"the constant {print_attribute(value) if isinstance(value, Constant) else name}"
    get_buffer = machine.get_private_global if is_hidden else machine.get_global_buffer
    buffer = get_buffer(name, op.type.element, read_initial_element)
    buffer.alignment = attrs.get("alignment", 1)
    buffer.size, buffer.is_read_only = op.type.count, is_constant
    return make_memref_value(buffer, op.type, op.shape, op.target)


def copy_elements(op: OpContext, source: Any, destination: MemrefValue) -> None:
    op.require(source.shape == destination.shape, "the shapes differ")
    op.path.consume_steps(math.prod(source.shape))
    if isinstance(source, MemrefValue) and source.buffer is destination.buffer:
        reads, writes = (
            [*map(view.get_flat_index, iterate_indices(view.shape))] for view in (source, destination)
        )
        op.doubt(reads != writes and not set(reads).isdisjoint(writes))
    destination.write_elements([(point, source[point]) for point in iterate_indices(source.shape)])


copy = whole_meaning(memref.copy)(copy_elements)
cast = whole_meaning(memref.cast)(
    lambda op, view: _reinterpret_view(op, view, view.offset, view.shape, view.strides)
)


@whole_meaning(memref.subview)
def subview(op: OpContext, *operands: Any) -> MemrefValue:
    view = operands[0]
    window = resolve_slice(op, view, operands)
    offset = view.offset + sum(i * stride for i, stride in zip(window.offsets, view.strides, strict=True))
    strides = [step * stride for step, stride in zip(window.strides, view.strides, strict=True)]
    kept_dims = find_kept_dimensions(op, op.type, strides)
    return _reinterpret_view(
        op, view, offset, [window.sizes[d] for d in kept_dims], [strides[d] for d in kept_dims]
    )


@whole_meaning(memref.reinterpret_cast)
def reinterpret_cast(op: OpContext, *operands: Any) -> MemrefValue:
    (offset,), sizes, strides = get_slice_operands(op, operands)
    return _reinterpret_view(
        op, operands[0], op.number(offset), [*map(op.resolve_size, sizes)], [*map(op.number, strides)]
    )


@whole_meaning(memref.expand_shape)
def expand_shape(op: OpContext, view: MemrefValue, *sizes: Integer) -> MemrefValue:
    shape = compute_expanded_shape(op, view.shape, sizes)
    groups = zip(op.attrs["reassociation"], view.strides, strict=True)
    strides = [
        stride * inner
        for group, stride in groups
        for inner in compute_row_major_strides([shape[d] for d in group])
    ]
    return _reinterpret_view(op, view, view.offset, shape, strides or [1] * len(shape))


@whole_meaning(memref.collapse_shape)
def collapse_shape(op: OpContext, view: MemrefValue) -> MemrefValue:
    strides = []
    for group in op.attrs["reassociation"]:
        non_unit_dims = [d for d in group if view.shape[d] != 1] or group[-1:]
        strides.append(view.strides[non_unit_dims[-1]])
        contiguous_strides = [
            strides[-1] * inner for inner in compute_row_major_strides([view.shape[d] for d in non_unit_dims])
        ]
        op.require(
            not all(view.shape) or contiguous_strides == [view.strides[d] for d in non_unit_dims],
            "a group is not contiguous",
        )
    return _reinterpret_view(op, view, view.offset, compute_collapsed_shape(op, view.shape), strides)


@whole_meaning(memref.reshape)
def reshape(op: OpContext, view: MemrefValue, sizes: MemrefValue) -> MemrefValue:
    shape = [op.resolve_size(size) for size in sizes.contents.lanes]
    op.require(math.prod(shape) == math.prod(view.shape), "the number of elements changes")
    return _reinterpret_view(op, view, view.offset, shape, compute_row_major_strides(shape))


@whole_meaning(memref.transpose)
def transpose(op: OpContext, view: MemrefValue) -> MemrefValue:
    order = op.attrs["permutation"].positions
    return _reinterpret_view(
        op, view, view.offset, [view.shape[d] for d in order], [view.strides[d] for d in order]
    )


@whole_meaning(memref.view)
def view(op: OpContext, source: MemrefValue, shift: Integer, *sizes: Integer) -> MemrefValue:
    op.require(shift.ult(source.shape[0] + 1), "the shift is out of bounds")
    start, shape = op.number(shift), op.resolve_shape(sizes)
    byte_count = math.prod(shape) * -(-op.target.get_element_width(op.type) // 8)
    op.require(start + byte_count <= source.shape[0], "the view is larger than its source")
    return replace(
        make_memref_value(source.buffer, op.type, shape, op.target), byte_shift=source.byte_shift + start
    )


@whole_meaning(memref.extract_strided_metadata)
def extract_strided_metadata(op: OpContext, view: MemrefValue) -> list[Any]:
    metadata = (view.offset, *view.shape, *view.strides)
    return [replace(view, offset=0, shape=(), strides=()), *map(op.make_index, metadata)]


def _load_atomically(op: OpContext, view: MemrefValue, indices: Sequence[Integer]) -> Any:
    if not op.interpreter.is_entry_point:
        op.interpreter.record_atomic(op.head, view, op.resolve_indices(indices, view.shape))
    return container_semantics.load_element(op, view, *indices)


@whole_meaning(memref.atomic_rmw)
def atomic_rmw(op: OpContext, value: Any, view: MemrefValue, *indices: Integer) -> Any:
    old = _load_atomically(op, view, indices)
    container_semantics.store_element(
        op, get_atomic_function(op.attrs["kind"])(op, old, value), view, *indices
    )
    return old


@whole_meaning(memref.generic_atomic_rmw)
def generic_atomic_rmw(op: OpContext, view: MemrefValue, *indices: Integer) -> Any:
    old = _load_atomically(op, view, indices)
    container_semantics.store_element(op, op.run(0, [old])[0], view, *indices)
    return old


@whole_meaning(memref.assume_alignment)
def assume_alignment(op: OpContext, view: MemrefValue) -> MemrefValue:
    alignment = op.attrs["alignment"]
    if view.offset * get_byte_count(op, view.element) % alignment:
        raise Unsupported(f"{op.name} on a view whose offset is not a multiple of the alignment")
    is_aligned = op.decide(get_base_address(op, view).urem(alignment).eq(0))
    return view if is_aligned else replace(view, is_poison=True)


@whole_meaning(memref.extract_aligned_pointer_as_index)
def extract_pointer(op: OpContext, view: MemrefValue) -> Integer:
    """Return an arbitrary address, which is the same for all views of a buffer that the caller provides."""
    if view.buffer.size is not None or view.byte_shift:
        raise Unsupported("the address of an allocation")
    return get_base_address(op, view).propagate_poison(int(view.is_poison))
