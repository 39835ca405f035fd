"""Limits on saturation. Counts determine the result; the timeout is only a safeguard."""

import sys
from dataclasses import dataclass
from typing import Literal

StopReason = Literal["saturated", "iteration limit", "node limit", "time limit"]
STOP_REASONS: tuple[StopReason, ...] = ("saturated", "iteration limit", "node limit", "time limit")

SHARED_NODES = 2000
"""New nodes for the whole program, beyond those proportional to its size: enough for a seven-term sum."""

MATCHES_PER_NODE = 16
"""Matches that add no node take time too. Associativity finds about this many for each one that does."""

DISTRIBUTIVE_MATCHES = 6
"""With distributive rules, saturation may not terminate. This many matches, doubled for each op, reach the
cheap terms, so a small function need not use its whole budget."""


@dataclass(slots=True)
class Allowance:
    nodes: int
    matches: int


@dataclass(frozen=True)
class Limits:
    max_iterations: int = 64
    """The most searches in one round."""
    max_nodes: int | None = None
    """The most new e-nodes for each function in one round; None makes it proportional to the op count."""
    timeout_seconds: float = 600.0
    max_rounds: int = 32
    """The most times that a function is lowered, saturated and extracted in one phase."""
    stop_early: bool = True
    """Whether only the cheapest term is needed, so that non-terminating saturation is stopped early."""

    def get_distributive_match_limit(self, op_count: int) -> int:
        return (
            DISTRIBUTIVE_MATCHES << min(op_count, 32)
            if self.stop_early and self.max_nodes is None
            else sys.maxsize
        )

    def get_eager_node_limit(self, op_count: int) -> int:
        """Return the node limit for eager rules. They shrink the program, so only a rule cycle reaches it."""
        return SHARED_NODES + 16 * op_count if self.max_nodes is None else self.max_nodes

    def get_op_limit(self, op_count: int) -> int:
        """Return the op count past which a function gets no more rounds, since restructuring ignores cost."""
        return 1000 + 16 * op_count

    def compute_budgets(self, op_count: int, function_count: int) -> tuple[Allowance, Allowance]:
        """Return the default and the expansive budget for one of `function_count` functions."""
        if self.max_nodes is not None:
            both = Allowance(self.max_nodes, MATCHES_PER_NODE * self.max_nodes)
            return both, both
        extra = min(4 * op_count, 200) + SHARED_NODES // max(function_count, 1)
        matches = MATCHES_PER_NODE * extra
        return Allowance(3 * op_count + extra, 8 * op_count + matches), Allowance(
            op_count // 16 + extra, op_count // 8 + matches
        )
