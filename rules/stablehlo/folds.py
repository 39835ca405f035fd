"""Folds of stablehlo. Those that also hold for tosa are in `rules/tosa/folds.py`."""

from eggfold.engine import Replacement, Value, refine, variables
from eggfold.rules.analysis.tensors import keeps_static_type
from eggfold.rules.dialects import stablehlo

RULE_SET = "folds"

t = variables("t")

stablehlo_reshape_of_reshape = refine(
    stablehlo.reshape(stablehlo.reshape(t)), stablehlo.reshape(t), eager=True
)


@refine(stablehlo.broadcast_in_dim(t))
def stablehlo_broadcast_in_place(t: Value, root: Value) -> Replacement:
    """A broadcast that keeps the index and the size of each dimension is the identity."""
    is_identity = list(root.attrs["broadcast_dimensions"]) == list(range(t.type.rank))
    return t if is_identity and keeps_static_type(t, root) else None
