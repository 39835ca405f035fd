"""Conversions between tensors and buffers, clones, and ownership-based deallocation."""

from eggfold.engine import (
    ANY,
    UNIT,
    Editor,
    Effect,
    Op,
    Replacement,
    Ssa,
    Term,
    Value,
    constants,
    refine,
    restructure,
    variables,
)
from eggfold.rules.analysis.aliasing import has_injective_layout, may_write
from eggfold.rules.analysis.buffers import (
    MAX_SCAN_DISTANCE,
    is_castable,
    is_erasing_memref_cast,
    iter_following_ops,
    try_cast_memref,
)
from eggfold.rules.analysis.tensors import get_mixed_sizes
from eggfold.rules.dialects import arith, bufferization, func, memref, tensor

RULE_SET = "folds"

t, m, at, state, made, sizes = variables("t m at state made sizes")
axis = constants("axis")

_UNWRITTEN_BUFFER = bufferization.to_buffer(t, after=state)
_READ_ONLY_BUFFER = bufferization.to_buffer(t, read_only=UNIT)


def _is_ranked(t: Value) -> bool:
    return t.type.is_ranked


load_of_to_buffer = refine(
    memref.load(_UNWRITTEN_BUFFER, *at, after=state), tensor.extract(t, *at), when=_is_ranked, eager=True
)
load_of_read_only_buffer = refine(
    memref.load(_READ_ONLY_BUFFER, *at), tensor.extract(t, *at), when=_is_ranked, eager=True
)


def _is_only_read(buffer: Ssa, editor: Editor) -> bool:
    """Return whether `buffer` and its views are neither written nor passed to an op that may write them."""
    worklist = [buffer]
    while worklist:
        alias = worklist.pop()
        for user in editor.users(alias):
            effect, is_view = user.head.effect, user.head.traits.views is not None
            if user.name in memref.copy and user.operands[1] is not alias:
                continue
            if not user.head.has_declared_effect:
                return False
            if effect is Effect.PURE and is_view and len(user.results) == 1:
                worklist += user.results
            elif user.name not in memref("dim rank") and (effect is not Effect.READ or is_view):
                return False
    return True


@restructure(bufferization.to_buffer(ANY, read_only=None))
def load_of_unwritten_buffer(op: Op, editor: Editor) -> None:
    """load(to_buffer(t), i) = extract(t, i), if t aliases no other memory and no buffer of t is written."""
    t = op.operands[0]
    loads = [user for user in editor.users(op.results[0]) if user.name in memref.load]
    users = editor.users(t)
    if not loads or not t.type.is_ranked or len(users) > MAX_SCAN_DISTANCE or not _is_unaliased(t):
        return
    if all(_is_only_read(user.results[0], editor) for user in users if user.name in bufferization.to_buffer):
        for load in loads:
            editor.replace(load, tensor.extract(t, *load.operands[1:]))


def _is_unaliased(t: Ssa) -> bool:
    """Return whether the tensor `t` is a function argument or is computed, and so aliases no other memory."""
    if t.definer is None:
        return t.block is not None and t.block.parent is not None and t.block.parent.name in func.func
    is_computed = t.definer.head.effect is Effect.PURE and t.definer.head.has_declared_effect
    return is_computed and not t.definer.name.startswith(("tensor.", "scf.", "builtin."))


def _fold_tensor_round_trip(t: Value, root: Value) -> Replacement:
    """to_tensor(to_buffer(t)) = t, if the buffer cannot have been written."""
    return t if t.type == root.type else None


to_tensor_of_to_buffer = refine(bufferization.to_tensor(_UNWRITTEN_BUFFER, after=state))(
    _fold_tensor_round_trip
)
to_tensor_of_read_only_buffer = refine(bufferization.to_tensor(_READ_ONLY_BUFFER))(_fold_tensor_round_trip)


def _fold_buffer_round_trip(m: Value | Ssa, root: Value | Ssa) -> Term | None:
    """The read-only buffer of to_tensor(m) is m, if m is known to have the result's layout."""
    return (
        try_cast_memref(m, m.type, root.type)
        if m.type == root.type or is_erasing_memref_cast(m.type, root.type)
        else None
    )


_SNAPSHOT = bufferization.to_tensor(m, after=state)
read_only_buffer_of_to_tensor = refine(
    bufferization.to_buffer(_SNAPSHOT, read_only=UNIT, after=state), eager=True
)(_fold_buffer_round_trip)


@restructure(bufferization.to_buffer(_SNAPSHOT, read_only=None, after=state))
def to_buffer_of_to_tensor(op: Op, editor: Editor) -> None:
    """The buffer of to_tensor(m) is m, if the function writes nothing afterwards. Otherwise it is a copy."""
    producer = op.operands[0].definer
    if producer is None or producer.name not in bufferization.to_tensor:
        return
    *later_ops, last_op = iter_following_ops(producer)
    has_no_writes = all(
        editor.effects(later) <= {Effect.READ, Effect.STAY, Effect.FRESH} for later in later_ops
    )
    replacement = _fold_buffer_round_trip(producer.operands[0], op.results[0])
    if replacement is not None and has_no_writes and last_op.name in func.return_:
        editor.replace(op, replacement)


@refine(tensor.dim(made @ bufferization.alloc_tensor([*sizes], [], [*ANY]), axis))
def dim_of_alloc_tensor(made: Value, sizes: list[Value], axis: Value) -> Replacement:
    """dim(alloc_tensor(sizes), k) = sizes[k]."""
    k = axis.integer
    return get_mixed_sizes(made.type, sizes)[k] if k is not None and 0 <= k < made.type.rank else None


dim_of_copied_tensor = refine(
    tensor.dim(bufferization.alloc_tensor([], [t], [*ANY]), at), tensor.dim(t, at), eager=True
)


@refine(bufferization.to_tensor(memref.cast(m)), eager=True)
def to_tensor_of_cast(m: Value, root: Value) -> Replacement:
    """to_tensor(cast(m)) = to_tensor(m), if the cast changes only the layout."""
    return (
        root.rebuild(m)
        if m.type.is_ranked and root.type.is_ranked and m.type.shape == root.type.shape
        else None
    )


@refine(bufferization.clone(memref.cast(m)), eager=True)
def clone_of_cast(m: Value, root: Value) -> Replacement:
    """clone(cast(m)) = clone(m), if m can be cast to the result type."""
    return root.rebuild(m) if m.type.is_ranked and is_castable(m.type, root.type) else None


@restructure(bufferization.clone(ANY))
def clone_until_dealloc(op: Op, editor: Editor) -> None:
    """A clone is its source, if one of the two is freed before any op may write either."""
    source, clone = op.operands[0], op.results[0]
    dealloc = next((later for later in iter_following_ops(op) if may_write(later, source)), None)
    if not dealloc or dealloc.name not in memref.dealloc or dealloc.operands[0] not in (source, clone):
        return
    if dealloc.operands[0] is source and not has_injective_layout(source.type):
        return  # a later write to one element of the clone would change others
    # A clone copies into its own layout, whereas a cast asserts that the source has that layout.
    has_same_layout = source.type.is_ranked and source.type.layout == clone.type.layout
    is_compatible = (
        has_same_layout or source.type == clone.type or is_erasing_memref_cast(source.type, clone.type)
    )
    if is_compatible and (replacement := try_cast_memref(source, source.type, clone.type)) is not None:
        editor.erase(dealloc)
        editor.replace(op, replacement)


def _get_allocation(buffer: Ssa) -> Ssa:
    """Return the allocation if `buffer` is the base buffer extracted directly from one, else `buffer`."""
    op = buffer.definer
    producer = op.operands[0].definer if op and op.name in memref.extract_strided_metadata else None
    return producer.results[0] if producer and producer.name in memref.alloc else buffer


@restructure(bufferization.dealloc(*ANY))
def dealloc_lists(op: Op, editor: Editor) -> None:
    """Duplicate buffers merge and those with false conditions are dropped. With none left, none is owned."""
    buffers, conditions, retained = op.groups
    owned: dict[Ssa, list[Ssa]] = {}
    for buffer, condition in zip(map(_get_allocation, buffers), conditions, strict=True):
        if condition.integer != 0 and not _is_unused(buffer, op, editor):
            owned.setdefault(buffer, []).append(condition)
    unique_retained = list(dict.fromkeys(retained))
    if not owned:
        editor.replace(op, [0] * len(retained))
    elif list(owned) != list(buffers) or len(unique_retained) < len(retained):
        merged = [
            editor.build(_build_disjunction(buffer_conditions), buffer_conditions[0].type, op)
            for buffer_conditions in owned.values()
        ]
        new = editor.rebuild(
            op, [list(owned), merged, unique_retained], op.head.result_types[: len(unique_retained)]
        )
        editor.replace(op, [new.results[unique_retained.index(buffer)] for buffer in retained])


def _build_disjunction(conditions: list[Ssa]) -> Term:
    first, *others = dict.fromkeys(conditions)
    term: Term = first
    for other in others:
        term = arith.ori(term, other)
    return term


def _is_unused(buffer: Ssa, op: Op, editor: Editor) -> bool:
    """Return whether `buffer` is an allocation whose only use is that `op` frees it."""
    is_allocation = buffer.definer is not None and buffer.definer.name in memref.alloc
    return is_allocation and editor.users(buffer) == [op] and buffer not in op.groups[2]
