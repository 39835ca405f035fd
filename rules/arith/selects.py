"""arith.select. It ignores poison in the unselected operand, so it never becomes `and` or `or`."""

from eggfold.engine import ANY, Replacement, Value, refine, rewrite, variables
from eggfold.rules.dialects import arith, ub
from eggfold.rules.generic.scalar_patterns import get_bit_width

RULE_SET = "folds"

p, x, y, a, b, predicate = variables("p x y a b predicate")
select = arith.select

select_true = rewrite(select(1, x, ANY), x)
select_false = rewrite(select(0, ANY, y), y)
select_same = rewrite(select(ANY, x, x), x)
select_poison_or = refine(select(ANY, a @ ub.poison(), y), y, when=lambda a: a.is_poison)
select_or_poison = refine(select(ANY, x, b @ ub.poison()), x, when=lambda b: b.is_poison)

select_on_negation = rewrite(select(arith.xori(p, 1), x, y), select(p, y, x), eager=True)
select_in_true_arm = rewrite(select(p, select(p, x, ANY), y), select(p, x, y), eager=True)
select_in_false_arm = rewrite(select(p, x, select(p, ANY, y)), select(p, x, y), eager=True)


def _can_extend_condition(p: Value, root: Value) -> bool:
    """Return whether `root` has the shape of the condition `p` and a wider integer element type."""
    is_wider = root.type.element.kind == "integer" and get_bit_width(root) > 1
    return is_wider and root.type == p.type.with_element(root.type.element)


select_is_condition = rewrite(select(p, 1, 0), p, when=lambda p, root: p.type == root.type)
select_is_negation = rewrite(
    select(p, 0, 1), arith.xori(p, 1), when=lambda p, root: p.type == root.type, eager=True
)
select_is_extui = rewrite(select(p, 1, 0), arith.extui(p), when=_can_extend_condition, eager=True)
select_is_extsi = rewrite(select(p, -1, 0), arith.extsi(p), when=_can_extend_condition, eager=True)

_EXTREMUM_OPS = [arith.minsi, arith.maxsi, arith.minui, arith.maxui]


@rewrite(select(arith.cmpi(x, y, predicate=predicate), x, y), eager=True)
def select_compared(x: Value, y: Value, predicate: int) -> Replacement:
    """`x == y ? x : y` is y, `x != y ? x : y` is x, and an ordering picks the minimum or maximum."""
    return (y, x)[predicate] if predicate < 2 else _EXTREMUM_OPS[predicate // 2 - 1](x, y)


@rewrite(select(arith.cmpi(x, y, predicate=predicate), y, x), eager=True)
def select_compared_reversed(x: Value, y: Value, predicate: int) -> Replacement:
    """`x == y ? y : x` is x, `x != y ? y : x` is y, and an ordering picks the maximum or minimum."""
    return (x, y)[predicate] if predicate < 2 else _EXTREMUM_OPS[(predicate // 2 - 1) ^ 1](x, y)
