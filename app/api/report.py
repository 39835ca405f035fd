"""The report of one optimization."""

from pydantic import BaseModel, ConfigDict

from eggfold.engine.saturation.limits import StopReason


class Report(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    stop_reason: StopReason
    ops_before: int
    ops_after: int
    cost_before: float
    cost_after: float
    rounds: int
    iterations: int
    nodes: int
    """E-nodes, summed over the rounds."""
    seconds: float
    firings: dict[str, int]
    """How often each rule changed the e-graph or the function, whether or not the result uses the change."""
    growth: dict[str, int]
    """The number of e-nodes that each rule created."""
    to_blame: str | None = None
    """If a limit was reached, the user's rule that created the most e-nodes, unless those are few;
    otherwise a user's rule in `unfinished`."""
    unfinished: list[str] = []
    """Restructuring rules that were still editing a function when it reached a limit."""
    reverted: list[str] = []
    """Restructuring rules whose edits were undone, as they raised the cost or reshaped a sharded op."""
    not_lowered: dict[str, int] = {}
    """Illegal ops that have no legal form, with their counts."""
    faults: list[str] = []
    """Errors of built-in rules, which count as failed matches, and functions restored as invalid MLIR."""
    gap: float | None = None
    """With the exact extractor, the largest fraction of an extraction's cost that might still be saved."""
    serial_reason: str | None = None
    """Why one process optimized a program that `jobs` would have divided."""
    upgraded: bool = False
    """Whether the input was in legacy syntax."""

    def summary(self) -> str:
        lines = [
            f"stopped: {self.stop_reason}",
            f"ops: {self.ops_before} -> {self.ops_after}",
            f"cost: {self.cost_before:g} -> {self.cost_after:g}",
            f"{self.rounds} rounds, {self.iterations} iterations, {self.nodes} e-nodes, {self.seconds:.3f} s",
        ]
        lines += [] if self.gap is None else [f"extraction gap: {self.gap:.2%}"]
        lines += [f"reverted: {', '.join(self.reverted)}"] if self.reverted else []
        return "\n".join(lines + [f"{count:8} {name}" for name, count in self.firings.items()])

    def notices(self) -> list[str]:
        """Return the warnings, which are printed even if no report is requested."""
        lines = [f"warning: internal: {error}" for error in self.faults]
        if self.stop_reason == "time limit":
            lines.append(
                "warning: stopped at the time limit; the output is correct, but may differ between runs"
            )
        elif self.to_blame and self.to_blame not in self.unfinished:
            share = f"{self.growth[self.to_blame]} of the {sum(self.growth.values())} new nodes"
            lines.append(f"warning: stopped at the {self.stop_reason}; rule {self.to_blame} made {share}")
        lines += [
            f"warning: stopped at the {self.stop_reason}; rule {name} was still editing"
            for name in self.unfinished
        ]
        if self.gap:
            lines.append(
                f"warning: exact extraction stopped with a gap of {self.gap:.2%}; "
                "the output is correct, but may differ between runs"
            )
        if self.serial_reason:
            lines.append(f"warning: only one job was used, because {self.serial_reason}")
        if self.not_lowered:
            op_counts = ", ".join(f"{name} ({count})" for name, count in self.not_lowered.items())
            lines.append(f"warning: no legal form was found for {op_counts}")
        return lines
