"""The result of comparing two programs, as data and as text. A is the first program and B the second."""

from collections import Counter
from collections.abc import Iterator
from textwrap import indent
from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from eggfold.api.explanation import ExplainedStep
from eggfold.api.verification.counterexamples import CounterexampleReport
from eggfold.engine.verification.programs.results import Kind, Method

MAX_WIDTH = 400
"""Longer lines are truncated in the text, but not in JSON."""

_VERDICT_LABELS = {"equal": "equal", "refines": "B refines A", "differs": "they differ", "unknown": "unknown"}


class MismatchLocation(BaseModel):
    """The first ops that could not be matched."""

    model_config = ConfigDict(frozen=True)

    first: str | None
    second: str | None
    rewritten: str | None
    """The first function after rewriting, which contains `first`."""


class Comparison(BaseModel):
    """The result for two functions, or for two other members of the modules."""

    model_config = ConfigDict(frozen=True)

    first: str | None
    second: str | None
    chunk: int | None = None
    """The 1-based index of the chunk, in a file that was split."""
    verdict: Kind
    method: Method | None = None
    rules: list[str] = []
    reason: str = ""
    trials: int = 0
    """If the verdict is unknown, the number of test inputs on which both functions agreed."""
    signatures: tuple[str, str] | None = None
    counterexample: CounterexampleReport | None = None
    parting: MismatchLocation | None = None
    steps: list[ExplainedStep] | None = None

    def __str__(self) -> str:
        names = " and ".join(dict.fromkeys(filter(None, [self.first, self.second])))
        prefix = f"chunk {self.chunk}, " if self.chunk else ""
        lines = [
            line if len(line) <= MAX_WIDTH else f"{line[:MAX_WIDTH]} ..." for line in self._format_details()
        ]
        steps = [step.format_text(step_number) for step_number, step in enumerate(self.steps or (), 1)]
        return f"{prefix}{names}: {self._format_heading()}\n" + indent(
            "".join(f"{text}\n" for text in [*lines, *steps]), "  "
        )

    def _format_heading(self) -> str:
        if self.verdict == "refines" and self.method is None:
            return f"not compared: {self.reason}"
        if self.method == "rules":
            noun = "rules" if len(self.rules) > 1 else "rule"
            return f"{_VERDICT_LABELS[self.verdict]}, by the {noun} {', '.join(self.rules)}"
        if self.method:
            method = "the solver" if self.method == "solver" else "their structure"
            return f"{_VERDICT_LABELS[self.verdict]}, by {method}"
        return _VERDICT_LABELS[self.verdict] + f": {self.reason}" * bool(self.reason)

    def _format_details(self) -> Iterator[str]:
        if self.signatures:
            yield from (f"{side}: {text}" for side, text in zip("AB", self.signatures, strict=True))
        if example := self.counterexample:
            yield from (f"{name} = {value}" for name, value in example.inputs.items())
            yield from (f"A {line}" for line in example.first)
            yield from (f"B {line}" for line in example.second)
            if example.needs_poison:
                yield "note: an input is poison here; --no-poison-inputs assumes that none is"
        if self.parting:
            yield "first mismatch at"
            yield f"  A: {self.parting.first or '(no such op)'}"
            yield f"  B: {self.parting.second or '(no such op)'}"
        if self.trials:
            yield f"tested on {self.trials} inputs, with no difference"


class Equivalence(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    functions: list[Comparison]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Kind:
        """The weakest verdict among `functions`."""
        kinds: tuple[Kind, ...] = ("differs", "unknown", "refines")
        return next(
            (kind for kind in kinds if any(comparison.verdict == kind for comparison in self.functions)),
            "equal",
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> int:
        """The exit status: 0 if B may replace A, 1 if they differ, 3 if that is unknown."""
        return {"differs": 1, "unknown": 3}.get(self.verdict, 0)

    def __bool__(self) -> bool:
        return self.status == 0

    def __str__(self) -> str:
        if not self.functions:
            return "equal, and there is no function to compare\n"
        counts = Counter(comparison.verdict for comparison in self.functions)
        summary = f"B may replace A: all {len(self.functions)} hold"
        if self.status:
            proved_count = counts["equal"] + counts["refines"]
            summary = f"{counts['differs']} differ, {counts['unknown']} unknown, {proved_count} hold"
        return "".join(map(str, self.functions)) + f"{summary}\n" * (len(self.functions) > 1)
