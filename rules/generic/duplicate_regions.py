"""Elimination of branches and loops that duplicate an earlier one."""

from eggfold.engine import ANY, Editor, Op, has_equivalent_regions, restructure
from eggfold.rules.analysis.buffers import iter_preceding_ops
from eggfold.rules.dialects import affine, scf

RULE_SET = "folds"


@restructure(
    (scf("if index_switch for while parallel forall") | affine("if for parallel"))(*ANY, unsignedCmp=ANY)
)
def twin_regions(op: Op, edit: Editor) -> None:
    """A branch or loop with no effects equals an earlier one in its block with equal operands and regions."""
    earlier = iter_preceding_ops(op) if op.results else ()
    candidates = [other for other in earlier if other.head is op.head and other.operands == op.operands]
    if (
        candidates
        and not edit.effects(op)
        and (duplicate := next((o for o in candidates if has_equivalent_regions(o, op)), None))
    ):
        edit.replace(op, duplicate.results)
