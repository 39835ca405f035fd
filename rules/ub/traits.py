"""The traits of ub."""

from eggfold.engine import Constant, Effect, Head, Verbatim, declare
from eggfold.rules.dialects import ub
from eggfold.rules.generic.costs import get_zero_cost
from eggfold.rules.generic.result_types import infer_no_results
from eggfold.rules.generic.trait_declarations import declare_pure

POISON = Verbatim("#ub.poison")


def _read_poison(head: Head) -> Constant | None:
    return Constant.poison(head.type) if head.attrs["value"] == POISON else None


TRAITS = [
    declare_pure(
        ub.poison,
        cost=get_zero_cost,
        defaults={"value": POISON},
        constant=_read_poison,
        materialize=lambda value: {} if value.is_poison else None,
    ),
    declare(ub.unreachable, effect=Effect.STAY, result=infer_no_results),
]
