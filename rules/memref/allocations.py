"""Allocations with constant sizes or without readers, their scopes, and constant globals."""

from eggfold.engine import ANY, Constant, Editor, Effect, Op, Ssa, constants, restructure, variables
from eggfold.rules.analysis.tensors import cast_if_needed
from eggfold.rules.dialects import affine, bufferization, func, linalg, memref, scf, vector

RULE_SET = "folds"

before = variables("before")
c, at = constants("c at")

_ALLOCATIONS = memref("alloc alloca")


@restructure((_ALLOCATIONS | bufferization.alloc_tensor)(*before, c, *ANY))
def alloc_static_sizes(op: Op, editor: Editor) -> None:
    """Constant sizes move into the type. A negative size stays an operand: no type can represent it."""
    old, (sizes, *others) = op.head.type, op.groups
    size_operands = iter(sizes)
    constant_sizes = {size: n for size in sizes if (n := size.integer) is not None and n >= 0}
    if constant_sizes:
        type = old.with_shape(
            [constant_sizes.get(next(size_operands)) if size is None else size for size in old.shape]
        )
        new = editor.rebuild(op, [[size for size in sizes if size not in constant_sizes], *others], [type])
        editor.replace(op, cast_if_needed(new.results[0], type, old))


_FILLS = linalg("fill copy")
_WRITES = memref("store copy dealloc") | affine("store vector_store")
_VECTOR_WRITES = vector("store maskedstore compressstore transfer_write")


def _is_removable_write(op: Op, buffer: Ssa) -> bool:
    """Return whether `op` can be erased if `buffer` is never read.

    A masked op cannot, because that would leave its vector.mask empty.
    """
    if op.name not in _FILLS | _WRITES | _VECTOR_WRITES or (op.parent and op.parent.name in vector.mask):
        return False
    target = op.operands[-1] if op.name in _FILLS else op.buffer
    return target is buffer and op.operands.count(buffer) == 1


def _collect_write_only_users(buffer: Ssa, editor: Editor) -> list[Op] | None:
    """Return all ops on `buffer` and its views, users last, or None unless they only write or free it."""
    users: dict[Op, None] = {}
    worklist = [buffer]
    while worklist:
        alias = worklist.pop()
        for user in editor.users(alias):
            if user.head.effect is Effect.PURE and user.head.traits.views == 0 and len(user.results) == 1:
                worklist += user.results
            elif not _is_removable_write(user, alias):
                return None
            users[user] = None
    return list(users)


@restructure((memref("alloc alloca realloc") | bufferization.clone)(*ANY))
def alloc_never_read(op: Op, editor: Editor) -> None:
    """A buffer that is only written and freed is erased. A realloc still frees its source."""
    users = _collect_write_only_users(op.results[0], editor)
    if users is None:
        return
    if op.name in memref.realloc:
        editor.create(memref.dealloc, op.operands[:1], [], op)
    for user in reversed(users):
        editor.erase(user)
    editor.erase(op)


_SCOPES = func.func | memref.alloca_scope | affine.parallel | scf("parallel forall")
"""Ops that free the stack allocations of their body when it ends."""


def _may_use_stack(scope: Op) -> bool:
    """Return whether an op in `scope`, but outside any nested scope, may allocate on the stack."""
    worklist = list(scope.body)
    while worklist:
        op = worklist.pop()
        is_unknown = op.head.effect is Effect.UNKNOWN and op.name not in func.call
        may_allocate = op.head.is_stateful and op.results and not op.head.has_declared_effect
        if op.name in memref.alloca or is_unknown or (may_allocate and op.name not in func.call):
            return True
        if op.name not in _SCOPES:
            worklist += [inner for region in op.regions for block in region.blocks for inner in block]
    return False


@restructure(memref.alloca_scope())
def alloca_scope_needless(op: Op, editor: Editor) -> None:
    """A scope is inlined if nothing in it can allocate on the stack, or if it ends its enclosing scope."""
    is_last = op.next is not None and op.next.next is None and not op.next.successors
    is_last = is_last and op.parent is not None and op.parent.name in func.func | memref.alloca_scope
    if is_last or not _may_use_stack(op):
        editor.replace(op, editor.inline(op.body, [], op))


@restructure(memref.load(memref.get_global(), *ANY))
def load_of_constant_global(op: Op, editor: Editor) -> None:
    """A load from a constant global is a constant, if the global is a splat or the indices are constant."""
    source, indices = op.operands[0].definer, [index.integer for index in op.operands[1:]]
    symbol = source and source.name in memref.get_global and editor.symbol(source.attrs["name"], op)
    value = symbol.attrs.get("initial_value") if symbol and "constant" in symbol.attrs else None
    if not isinstance(value, Constant) or not value.bits:
        return
    offset = 0
    if len(value.bits) > 1:
        for index, size in zip(indices, value.type.sizes, strict=True):
            if index is None or not 0 <= index < size:
                return
            offset = offset * size + index
    if editor.heads.materialize_constant(element := Constant(value.type.element, (value.bits[offset],))):
        editor.replace(op, element)
