"""An access to a view is the same access to its source, at the corresponding source indices.

These are refinements: an index that is out of the view's bounds may be within the source's.
"""

from collections.abc import Callable
from typing import Any

from eggfold.engine import (
    ANY,
    I32,
    OPERAND_SEGMENT_SIZES,
    AffineMap,
    Call,
    DenseArray,
    Ops,
    Replacement,
    Rule,
    Value,
    make_affine_dim,
    refine,
    variables,
)
from eggfold.rules.analysis.buffers import has_unit_inner_stride
from eggfold.rules.analysis.views import VIEW_OPS, ViewMapping
from eggfold.rules.dialects import gpu, memref, nvgpu, vector

RULE_SET = "folds"

before, view = variables("before view")
viewed = view @ VIEW_OPS(*ANY)


def _make_rule_decorator(
    name: str, first_ops: Ops, second_ops: Ops
) -> Callable[[Callable[..., Replacement]], list[Rule]]:
    """Return a decorator that builds two rules from one function.

    The buffer is operand 0 of `first_ops`, and operand 1, after a value, of `second_ops`.
    """
    patterns = {f"{name}_read": first_ops(viewed, *ANY), f"{name}_write": second_ops(ANY, viewed, *ANY)}
    return lambda function: [
        refine(pattern, eager=True, name=f"{label}_of_view")(function) for label, pattern in patterns.items()
    ]


def _rebuild_on_source(access: Value, view: Value, **attrs: Any) -> Call | None:
    """Rebuild `access` on the source of `view`. The indices follow the buffer; other operands are kept."""
    view_info, operands = ViewMapping(view), access.operands
    if not view_info.has_indexable_source:
        return None
    start = operands.index(view) + 1
    end = start + view.type.rank
    if OPERAND_SEGMENT_SIZES in access.attrs:
        sizes = [len(group) for group in access.groups]
        sizes[access.groups.index([view]) + 1] = view_info.source.type.rank
        attrs[OPERAND_SEGMENT_SIZES] = DenseArray(sizes, I32)
    return access.rebuild(
        *operands[: start - 1],
        view_info.source,
        *view_info.build_source_indices(operands[start:end]),
        *operands[end:],
        **attrs,
    )


@_make_rule_decorator("memref", memref("load prefetch"), memref("store atomic_rmw"))
def element_of_view(root: Value, view: Value) -> Replacement:
    """view(m)[i] = m[source index of i]; for a subview, that is `offset + i * stride`."""
    return _rebuild_on_source(root, view)


@_make_rule_decorator("vector", vector("load maskedload expandload maskedstore compressstore"), vector.store)
def block_of_view(root: Value, view: Value) -> Replacement:
    """A vector access to view(m) is one to m, if its lanes are contiguous in the last dimensions of both."""
    types = (*root.types, *reversed(root.head.operand_types))
    vector_type = next(type for type in types if type.kind == "vector")
    return _rebuild_on_source(root, view) if ViewMapping(view).preserves_trailing_dims(vector_type) else None


@_make_rule_decorator("transfer", vector.transfer_read, vector.transfer_write)
def transfer_of_view(root: Value, view: Value) -> Replacement:
    """A transfer on view(m) is a transfer on m, along the corresponding dimensions of m.

    Each such dimension must be contiguous, and each lane must be out of bounds in both or in neither.
    """
    view_info, map = ViewMapping(view), root.attrs["permutation_map"]
    vector_type = root.type if root.types else root.operands[0].type
    axes, results = view_info.axes, list(map.results)
    for vector_axis, (position, is_in_bounds) in enumerate(
        zip(map.positions, root.attrs["in_bounds"], strict=True)
    ):
        if position is not None:
            axis, is_unit = (
                axes[position],
                vector_type.shape[vector_axis] == 1 and not vector_type.scalable[vector_axis],
            )
            if not (axis and (axis.has_unit_stride or is_unit) and (axis.has_full_extent or is_in_bounds)):
                return None
            results[vector_axis] = make_affine_dim(axis.position)
    if root.groups[-1] and view.op in memref.transpose:
        return None  # a mask's dimensions are in the order of the buffer's
    return _rebuild_on_source(
        root, view, permutation_map=AffineMap(view_info.source.type.rank, 0, tuple(results))
    )


def _fold_view_address(root: Value, view: Value) -> Replacement:
    """These ops only compute an address from their indices, and need a last stride of 1."""
    source = ViewMapping(view).source.type
    is_supported = source.rank and has_unit_inner_stride(source) and root.operands.count(view) == 1
    return _rebuild_on_source(root, view) if is_supported else None


_LOADS, _STORES = gpu.subgroup_mma_load_matrix | nvgpu.ldmatrix, gpu.subgroup_mma_store_matrix
matrix_of_view = _make_rule_decorator("matrix", _LOADS, _STORES)(_fold_view_address)
nvgpu_copy_of_view = refine(nvgpu.device_async_copy(*before, viewed, *ANY), eager=True)(_fold_view_address)
