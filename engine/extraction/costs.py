"""Cost models. A model only chooses among correct programs, so it cannot cause a miscompilation."""

import math
from collections import Counter
from collections.abc import Collection

from eggfold.engine.errors import DeclarationError, OptionError
from eggfold.engine.ir.heads import KEEP, LEAF, RESULT, Head
from eggfold.engine.ir.operations import Op
from eggfold.engine.ir.traits import Effect, Regions
from eggfold.engine.ir.types import Type

DYNAMIC_SIZE = 64
"""The size assumed for a `?` in a shape."""

MAX_LOOP_DEPTH = 6
"""Deeper loops get the weight of this depth, which keeps sums of costs exact."""

ILLEGAL_COST = 2.0**100
"""The cost of an op of a dialect that is being lowered."""

INFINITE_COST = 2.0**900
"""Represents an infinite cost, so that sums and differences of costs stay finite."""


def count_elements(type: Type) -> int:
    """Return the number of elements in a value of `type`. A memref counts as one address."""
    if type.kind not in ("vector", "tensor"):
        return 1
    return math.prod(DYNAMIC_SIZE if size is None else size for size in type.shape if size != 0)


def _count_op_elements(head: Head) -> int:
    return max(map(count_elements, head.result_types or head.operand_types), default=1)


class CostModel:
    """The default model: each op's declared cost, by shape and loop depth. Subclass it for your own."""

    loop_weight: float = 8.0
    """The factor by which each enclosing loop multiplies an op's cost."""

    def op(self, head: Head) -> float:
        """Return the cost of computing the op once, regardless of its number of users."""
        declared = head.traits.cost
        if callable(declared):
            return declared(head)
        is_free = head.constant or head.effect is Effect.YIELD
        return (float(not is_free) if declared is None else declared) * _count_op_elements(head)

    def use(self, head: Head) -> float:
        """Return the additional cost of each use of the op's result."""
        return head.traits.use_cost(head) if head.traits.use_cost else 0


class OpCount(CostModel):
    """Cost 1 for each op except constants and yields, at any loop depth."""

    loop_weight = 1.0

    def op(self, head: Head) -> float:
        return 0 if head.constant or head.effect is Effect.YIELD else 1

    def use(self, head: Head) -> float:
        return 0


class WorkCost(OpCount):
    """Arithmetic steps, by shape and loop depth. A small cost for each op breaks ties."""

    loop_weight = CostModel.loop_weight

    def op(self, head: Head) -> float:
        traits = head.traits
        steps = traits.work(head) if traits.work else _count_op_elements(head) if traits.elementwise else 0
        return super().op(head) * (steps + 1 / 64)


COST_MODELS = {"default": CostModel, "count": OpCount, "work": WorkCost}


class CostCache:
    """Validates and caches the costs of a model. Ops of the `illegal` dialects cost `ILLEGAL_COST`."""

    def __init__(self, model: CostModel, illegal: Collection[str] = ()) -> None:
        self._model = model
        self._illegal_dialects = illegal
        self._costs: dict[Head, tuple[float, float]] = {}
        self.loop_weights = [model.loop_weight**depth for depth in range(MAX_LOOP_DEPTH + 1)]

    def is_illegal(self, head: Head) -> bool:
        return head.name.partition(".")[0] in self._illegal_dialects

    def has_illegal_ops(self, ops: list[Op]) -> bool:
        return bool(self._illegal_dialects) and any(self.is_illegal(op.head) for op in ops)

    def _query_model(self, head: Head) -> tuple[float, float]:
        if head.name in (LEAF, RESULT, KEEP):
            return 0, 0
        try:
            costs = float(self._model.op(head)), float(self._model.use(head))
        except DeclarationError:
            raise
        except (Exception, SystemExit) as error:
            raise OptionError(f"error: the cost model failed on {head.name}: {error!r}") from error
        if not all(cost >= 0 for cost in costs):
            raise OptionError(f"error: the cost model gave {head.name} a cost that is not 0 or more")
        return min(costs[0], INFINITE_COST), min(costs[1], INFINITE_COST)

    def _get_costs(self, head: Head) -> tuple[float, float]:
        if head not in self._costs:
            self._costs[head] = self._query_model(head)
        return self._costs[head]

    def get_op_cost(self, head: Head) -> float:
        return ILLEGAL_COST if self._illegal_dialects and self.is_illegal(head) else self._get_costs(head)[0]

    def get_use_cost(self, head: Head) -> float:
        return self._get_costs(head)[1]

    def compute_total_cost(self, ops: list[Op]) -> float:
        """Return the model's cost of the ops nested in `ops[0]`, where `ops` is that op's `walk()`."""
        depths = {ops[0]: 0}
        total, get_costs = 0.0, self._get_costs
        has_use_costs = any(get_costs(head)[1] for head in {op.head for op in ops[1:]})
        for parent_op in [op for op in ops if op.regions]:
            if parent_op is not ops[0]:
                is_loop = parent_op.head.traits.regions is Regions.LOOP
                depths[parent_op] = min(depths[parent_op.parent or parent_op] + is_loop, MAX_LOOP_DEPTH)
            inner = [op for region in parent_op.regions for block in region.blocks for op in block]
            cost = sum(
                [get_costs(head)[0] * count for head, count in Counter([op.head for op in inner]).items()]
            )
            if has_use_costs:
                owners = [value.owner for op in inner for value in op.operands]
                used = Counter([owner.head for owner in owners if isinstance(owner, Op)])
                cost += sum([get_costs(head)[1] * count for head, count in used.items()])
            total += cost * self.loop_weights[depths[parent_op]]
        return total
