"""The semantics of ub. Poison is a constant, and so needs no `@meaning`."""

from eggfold.engine import whole_meaning
from eggfold.rules.dialects import ub

unreachable = whole_meaning(ub.unreachable)(lambda op: op.require(False, "it was reached"))
