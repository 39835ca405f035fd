"""Loads, stores, gathers and scatters."""

from eggfold.engine import ANY, Replacement, Type, Value, constants, refine, variables
from eggfold.rules.dialects import vector

RULE_SET = "folds"

m, at, v, mask, passthru, state = variables("m at v mask passthru state")
c = constants("c")


def _is_contiguous_access(buffer: Type, vector_type: Type) -> bool:
    """Return whether an unmasked load or store of `vector_type` on `buffer` is valid and contiguous."""
    layout = buffer.strided
    is_packed = vector_type.element.width not in (
        8,
        16,
        32,
        64,
        128,
    )  # the vector packs such lanes, whereas each element in memory occupies whole bytes
    return (
        layout is not None
        and layout.strides[-1:] == (1,)
        and vector_type.rank <= buffer.rank
        and not is_packed
    )


def _is_iota(offsets: Value) -> bool:
    """Return whether `offsets` is 0, 1, 2 and so on."""
    constant, count = offsets.constant, offsets.type.count
    if constant is None:
        return offsets.op in vector.step
    has_explicit_lanes = offsets.type.rank == 1 and len(constant.bits) == count
    return has_explicit_lanes and constant.integers == tuple(range(len(constant.bits)))


vector_load_of_no_lane = refine(vector("maskedload expandload gather")(*ANY, 0, passthru), passthru)


@refine(vector("maskedstore compressstore scatter")(m, *ANY, 0, ANY))
def vector_store_of_no_lane(m: Value, root: Value) -> Replacement:
    """A store under an all-false mask has no effect."""
    return [m] if root.types else []


@refine(vector("maskedload expandload")(m, *at, -1, ANY), eager=True)
def vector_load_of_every_lane(m: Value, at: list[Value], root: Value) -> Replacement:
    """A load under an all-true mask is a vector.load, if the access is contiguous."""
    return (
        vector.load(m, *at, alignment=root.attrs.get("alignment"))
        if _is_contiguous_access(m.type, root.type)
        else None
    )


@refine(vector("maskedstore compressstore")(m, *at, -1, v), eager=True)
def vector_store_of_every_lane(m: Value, at: list[Value], v: Value, root: Value) -> Replacement:
    """A store under an all-true mask is a vector.store, if the access is contiguous."""
    return (
        vector.store(v, m, *at, alignment=root.attrs.get("alignment"))
        if _is_contiguous_access(m.type, v.type)
        else None
    )


@refine(vector("gather scatter")(m, *at, c, mask, v), eager=True)
def vector_gather_at_consecutive_offsets(root: Value) -> Replacement:
    """A gather or scatter at offsets 0, 1, 2 and so on is a masked load or store."""
    return _build_masked_access(root)


@refine(vector("gather scatter")(m, *at, vector.step(), mask, v), eager=True)
def vector_gather_at_step(root: Value) -> Replacement:
    """A gather or scatter at the offsets of a step is a masked load or store."""
    return _build_masked_access(root)


def _build_masked_access(root: Value) -> Replacement:
    """Build the masked load or store for a gather or scatter at consecutive offsets.

    The alignment is dropped: it applies to each enabled lane, which implies nothing about lane 0.
    """
    m, *at, offsets, mask, v = root.operands
    if not _is_contiguous_access(m.type, v.type) or not _is_iota(offsets):
        return None
    return (vector.maskedload if root.op in vector.gather else vector.maskedstore)(m, *at, mask, v)


vector_maskedstore_of_maskedload = refine(
    vector.maskedstore(m, *at, mask, vector.maskedload(m, *at, mask, ANY, after=state), after=state), []
)
