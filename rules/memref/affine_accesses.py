"""An affine access to a view is one to its source, with the view composed into its map."""

from eggfold.engine import ANY, AffineMap, Replacement, Value, analysis, refine, variables
from eggfold.rules.analysis.indexing import Index
from eggfold.rules.analysis.views import VIEW_OPS, ViewMapping
from eggfold.rules.dialects import affine, func

RULE_SET = "folds"

at, view = variables("at view")
viewed = view @ VIEW_OPS(*ANY)


@analysis
def _is_valid_affine_operand(value: Value) -> bool:
    """Return whether `value` is known to be a valid affine dimension or symbol wherever it is in scope."""
    if value.op in affine.apply:
        return all(map(_is_valid_affine_operand, value.operands))
    if value.op is None and (ssa := value.ssa) and not ssa.definer and ssa.block and ssa.block.parent:
        parent_name = ssa.block.parent.name
        return parent_name in func.func | affine.parallel or (
            parent_name in affine.for_ and ssa.position == 0
        )
    return value.integer is not None


def _compose_view_map(root: Value, view: Value, at: list[Value]) -> Replacement:
    """view(m)[f(i)] = m[g(f(i))], if the view's g is affine and its operands are valid affine operands."""
    view_info, stored = ViewMapping(view), root.operands[: -len(at) - 1]
    vector_type = (root.types or root.head.operand_types)[0]
    is_vector_access = root.op in affine("vector_load vector_store")
    if not isinstance(root.attrs["map"], AffineMap):
        return None
    if not view_info.has_indexable_source or (
        is_vector_access and not view_info.preserves_trailing_dims(vector_type)
    ):
        return None
    source_indices = view_info.map_to_source(Index.apply_map(root.attrs["map"], at))
    map_and_operands = None if source_indices is None else Index.to_map(source_indices)
    if not map_and_operands or not all(
        operand in at or (isinstance(operand, Value) and _is_valid_affine_operand(operand))
        for operand in map_and_operands[1]
    ):
        return None
    return root.rebuild(*stored, view_info.source, *map_and_operands[1], map=map_and_operands[0])


affine_read_of_view = refine(affine("load vector_load prefetch")(viewed, *at), eager=True)(_compose_view_map)
affine_write_of_view = refine(affine("store vector_store")(ANY, viewed, *at), eager=True)(_compose_view_map)
