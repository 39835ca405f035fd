"""Ops that move lanes are replaced by the simplest op that produces the same lanes."""

from collections.abc import Sequence

from eggfold.engine import ANY, Call, Ops, Replacement, Term, Value, refine, variables
from eggfold.rules.dialects import vector
from eggfold.rules.vector.assembly import (
    build_from_lanes,
    build_reshaped_extract,
    build_scalars,
    build_shuffle,
    collect_lane_sources,
)
from eggfold.rules.vector.lanes import (
    LANE_MOVE_OPS,
    MAX_TRACED_LANES,
    Lane,
    compute_moved_lanes,
    is_traceable,
    list_lanes,
    trace_extracted_scalar,
    trace_lane_origins,
)

RULE_SET = "folds"

inner, v, a, b = variables("inner v a b")
_OUTER_MOVE_OPS = Ops(
    tuple(name for name in LANE_MOVE_OPS.names if name not in vector.from_elements), description="any move"
)
_INNER_MOVE_OPS = Ops(LANE_MOVE_OPS.names, description="any move")
_MOVE_OF_MOVE = _OUTER_MOVE_OPS(*ANY, inner @ _INNER_MOVE_OPS(*ANY), *ANY)

MAX_SCALARIZED_LANES = 16
"""The maximum lane count of a vector that is split into scalars and rebuilt with from_elements."""


def _build_simplest_op(lanes: Sequence[Lane], root: Value) -> Term | None:
    term = build_from_lanes(lanes, root.type)
    if term is None and root.op in vector.shuffle:
        term = build_shuffle(lanes, root.type)
    is_unchanged = isinstance(term, Call) and root.op in term.ops and list(term.operands) == root.operands
    return None if is_unchanged else term


def _build_from_origins(root: Value) -> Term | None:
    lanes = compute_moved_lanes(root, trace_lane_origins)
    traced_lanes = [trace_extracted_scalar(lane) for lane in lanes]
    term = _build_simplest_op(traced_lanes, root)
    is_cast_slice = root.op in vector.shape_cast and root.operands[0].op in vector.extract_strided_slice
    if term is None and root.type.rank and (is_cast_slice or root.op in vector.from_elements | vector.insert):
        term = build_reshaped_extract(traced_lanes, root.type)
    return _build_simplest_op(lanes, root) if term is None and traced_lanes != lanes else term


@refine(LANE_MOVE_OPS(*ANY), eager=True)
def vector_simplest_move(root: Value) -> Replacement:
    """An op that moves lanes is poison, a constant, its operand or a simpler op that has the same lanes."""
    return _build_simplest_op(compute_moved_lanes(root), root) if is_traceable(root) else None


@refine(_MOVE_OF_MOVE, eager=True)
def vector_move_of_move(root: Value, inner: Value) -> Replacement:
    """Two ops that move lanes fold into one, if a single op produces the same lanes."""
    if not is_traceable(root) or not is_traceable(inner):
        return None
    return _build_simplest_op(
        compute_moved_lanes(
            root, lambda operand: compute_moved_lanes(inner) if operand == inner else list_lanes(operand)
        ),
        root,
    )


@refine(_MOVE_OF_MOVE, eager=True)
def vector_chain_of_moves(root: Value) -> Replacement:
    """A chain of ops that move lanes folds into one, if a single op produces the same lanes."""
    return _build_from_origins(root) if is_traceable(root, MAX_TRACED_LANES) else None


@refine(vector.from_elements(*ANY), eager=True)
def vector_from_extracted_elements(root: Value) -> Replacement:
    """from_elements of scalars extracted from v is v, or a subvector or permutation of v."""
    return _build_from_origins(root) if is_traceable(root, MAX_TRACED_LANES) else None


@refine(vector.insert(ANY, vector.insert(*ANY), *ANY))
def vector_inserts_fill_all(root: Value) -> Replacement:
    """A chain of inserts that overwrites every lane of its initial destination is a from_elements."""
    if not is_traceable(root, MAX_SCALARIZED_LANES):
        return None
    lanes = trace_lane_origins(root)
    if any(source.type == root.type for source in collect_lane_sources(lanes)):
        return None
    return vector.from_elements(*build_scalars(lanes, root.type.element))


@refine(vector.to_elements(inner @ _INNER_MOVE_OPS(*ANY)), eager=True)
def vector_to_elements_of_move(inner: Value) -> Replacement:
    """to_elements of an op that moves lanes reads the sources of those lanes.

    At most one source may be a vector, and it must have no more lanes than the op's result.
    """
    if not is_traceable(inner):
        return None
    lanes = compute_moved_lanes(inner)
    vector_types = [source.type for source in collect_lane_sources(lanes) if source.type.is_shaped]
    is_cheaper = len(vector_types) <= 1 and all((type.count or 0) <= len(lanes) for type in vector_types)
    return build_scalars(lanes, inner.type.element) if is_cheaper else None


@refine(vector.to_elements(v))
def vector_to_elements_of_constant(v: Value) -> Replacement:
    """The elements of a constant are constants, and those of poison are poison."""
    return build_scalars(list_lanes(v), v.type.element) if v.constant or v.is_poison else None


vector_deinterleave_of_interleave = refine(vector.deinterleave(vector.interleave(a, b)), [a, b])
vector_interleave_of_deinterleave = refine(
    vector.interleave(vector.deinterleave(v).result(0), vector.deinterleave(v).result(1)), v
)
