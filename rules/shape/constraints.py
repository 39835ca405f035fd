"""Constraints, and the regions that assume them. A constraint is removed only if it cannot fail."""

from eggfold.engine import ANY, Editor, Op, Replacement, Value, refine, restructure, variables
from eggfold.rules.dialects import shape
from eggfold.rules.shape.extents import are_broadcastable, are_equal, deduplicate_shapes

RULE_SET = "folds"

witnesses = variables("witnesses")
_CONSTRAINTS = shape("cstr_broadcastable cstr_eq")
_MAX_SCAN_DISTANCE = 64
"""How many ops before a shape.assuming_all are searched for a constraint that another implies."""


@restructure(shape.cstr_require(1))
def cstr_require_true(op: Op, editor: Editor) -> None:
    """Requiring true passes."""
    if op.operands[0].integer:
        editor.replace(op, 1)


@restructure(shape.cstr_eq(*ANY))
def cstr_eq_known(op: Op, editor: Editor) -> None:
    """Shapes that are known to be equal pass."""
    if are_equal(op.operands):
        editor.replace(op, 1)


@restructure(shape.cstr_broadcastable(*ANY))
def cstr_broadcastable_known(op: Op, editor: Editor) -> None:
    """Shapes that are known to broadcast pass; duplicates and shapes of rank 0 are dropped."""
    if are_broadcastable(op.operands):
        editor.replace(op, 1)
    elif (kept := deduplicate_shapes(op.operands)) != list(op.operands):
        editor.rebuild(op, kept)


@refine(shape.assuming_all(*witnesses), eager=True)
def assuming_all_fewer_witnesses(root: Value, witnesses: list[Value]) -> Replacement:
    """A conjunction drops duplicate and passing witnesses, and fails if any witness fails."""
    if any(witness.integer == 0 for witness in witnesses):
        return 0
    kept = [witness for witness in dict.fromkeys(witnesses) if not witness.integer]
    return (
        1 if not kept else kept[0] if len(kept) == 1 else None if kept == witnesses else root.rebuild(*kept)
    )


@restructure(shape.assuming_all(*ANY, shape.assuming_all(*ANY), *ANY))
def assuming_all_nested(op: Op, editor: Editor) -> None:
    """A conjunction absorbs a nested conjunction that has no other user."""
    flat = []
    for witness in op.operands:
        inner = witness.definer
        is_merged = inner and inner.name == op.name and editor.users(witness) == [op]
        flat += list(inner.operands) if inner and is_merged else [witness]
    if flat != list(op.operands):
        editor.rebuild(op, list(dict.fromkeys(flat)))


def _find_preceding_constraints(op: Op, editor: Editor) -> list[Op]:
    """Return the constraints that define operands of `op`, with no other side effect between them and it."""
    constraints, previous = [], op.previous
    for _ in range(_MAX_SCAN_DISTANCE):
        if (
            previous is None
            or previous.regions
            or (editor.effects(previous) and previous.name not in _CONSTRAINTS)
        ):
            break
        if previous.name in _CONSTRAINTS and previous.results[0] in op.operands:
            constraints.append(previous)
        previous = previous.previous
    return constraints


@restructure(shape.assuming_all(*ANY, _CONSTRAINTS(*ANY), *ANY))
def assuming_all_implied(op: Op, editor: Editor) -> None:
    """A constraint on a set of shapes is implied by the same constraint on a superset."""
    constraints, implied = _find_preceding_constraints(op, editor), []
    for constraint in constraints:
        others = [other for other in constraints if other is not constraint and other not in implied]
        if any(
            other.name == constraint.name and set(constraint.operands) <= set(other.operands)
            for other in others
        ):
            implied.append(constraint)
    if implied:
        editor.rebuild(op, [witness for witness in op.operands if witness.definer not in implied])
    for constraint in implied:
        if not editor.is_used(constraint.results[0]):
            editor.erase(constraint)


@restructure(shape.assuming(1))
def assuming_true(op: Op, editor: Editor) -> None:
    """A region that assumes a passing witness is inlined."""
    if op.operands[0].integer:
        editor.replace(op, editor.inline(op.body, [], op))


@restructure(shape.assuming(ANY))
def assuming_unused_results(op: Op, editor: Editor) -> None:
    """Results that nothing uses are not yielded."""
    used = [result for result in op.results if editor.is_used(result)]
    if len(used) < len(op.results):
        terminator = op.body.terminator
        editor.rebuild(terminator, [terminator.operands[result.position] for result in used])
        new_op = editor.rebuild(op, op.operands, [result.type for result in used])
        for old, new in zip(used, new_op.results, strict=True):
            editor.replace_uses(old, new)
        editor.erase(op)
