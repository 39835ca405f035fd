"""The results of checking rules, as data and as text."""

from collections import Counter
from textwrap import indent
from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from eggfold.api.verification.counterexamples import format_value
from eggfold.engine.semantics.memory import MemrefValue
from eggfold.engine.verification.rules.case_verification import VerificationResult
from eggfold.engine.verification.rules.cases import MlirBackend

Kind = Literal["proved", "tested", "refuted", "unchecked"]
KINDS: tuple[Kind, ...] = ("proved", "tested", "refuted", "unchecked")
PARTLY_PROVED = "partly proved"


class Refutation(BaseModel):
    model_config = ConfigDict(frozen=True)

    before: str
    after: str
    inputs: list[str] = []
    result_before: str | None = None
    """None if neither side was run, because `after` is invalid."""
    result_after: str | None = None

    @staticmethod
    def from_result(result: VerificationResult, backend: MlirBackend) -> Refutation:
        case, example = result.case, result.counterexample
        before, after = backend.render_op(case.before), backend.render_op(case.after)
        if example is None:
            return Refutation(before=before, after=after)
        inputs = [
            f"%arg{i} = {format_value(value)}{' (a constant)' * (i in case.constant_arguments)}"
            for i, value in enumerate(example.arguments)
        ]
        target, buffer_names = (
            example.inputs.target,
            [x.buffer.name for x in example.arguments if isinstance(x, MemrefValue)],
        )
        notes = {
            "memrefs of one element type share their memory": len(set(buffer_names)) < len(buffer_names),
            f"vscale = {target.vscale}": any(
                type.is_scalable for op in case.before.walk() for type in op.head.operand_types
            ),
            f"an index has {target.index_width} bits": target.index_width != 64,
            "floats are read as real numbers": bool(target.reals),
            "--fast-math is given": case.fast_math,
        }
        inputs += [note for note, applies in notes.items() if applies]
        results = {"result_before": str(example.before), "result_after": str(example.after)}
        return Refutation(before=before, after=after, inputs=inputs, **results)

    def __str__(self) -> str:
        parts = {"before": self.before, "after": self.after, "inputs": "\n".join(self.inputs)}
        parts |= {"result before": self.result_before or "", "result after": self.result_after or ""}
        return "\n".join(f"  {label}:\n{indent(text, '    ')}" for label, text in parts.items() if text)


class RuleVerdict(BaseModel):
    model_config = ConfigDict(frozen=True)

    rule: str
    file: str
    line: int
    kind: Kind
    proved_for: list[str] = []
    """The types at which every firing is correct. `i8/i32` is a firing with both types; i1 is implicit."""
    tested_for: list[str] = []
    """The other types at which a scalar rule was tested."""
    firings: int = 0
    """Distinct firings that passed."""
    undecided: int = 0
    """Inconclusive firings, such as those that were undefined on every input."""
    reason: str = ""
    """Why it is refuted or unchecked, or why some types are only tested."""
    unreached: list[str] = []
    """For a rule that inspects ops outside its pattern: the `file:line` of each branch never executed."""
    refutation: Refutation | None = None
    follows_from: list[str] = []
    """Other rules that already rewrite both sides to the same program, on every tested firing."""

    @property
    def ok(self) -> bool:
        return self.kind in ("proved", "tested")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def is_partly_proved(self) -> bool:
        """Whether the rule is proved at some scalar types, and only tested at others."""
        return self.kind == "proved" and not {*self.tested_for} <= {"vectors", "tensors"}

    def __str__(self) -> str:
        if not self.ok:
            heading = f"{self.file}:{self.line}:1: error: rule {self.rule} is {self.kind}: {self.reason}"
            return f"{heading}\n{self.refutation}" if self.refutation else heading
        if self.kind == "proved":
            text = f"proved for {', '.join(self.proved_for)}"
            text += f"; tested for {', '.join(self.tested_for)}" * bool(self.tested_for)
        else:
            text = f"tested on {self.firings} firing{'s' * (self.firings != 1)}"
        text += f" ({self.reason})" * bool(self.reason)
        note = f"\n  note: it already follows from {', '.join(self.follows_from)}" * bool(self.follows_from)
        if self.unreached:
            note += f"\n  note: no program reached a branch at {', '.join(self.unreached)}; add an example"
        return f"{self.rule}: {text}{note}"


class CheckReport(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    verdicts: list[RuleVerdict]

    @property
    def ok(self) -> bool:
        """Whether nothing is refuted or unchecked."""
        return all(verdict.ok for verdict in self.verdicts)

    def __getitem__(self, rule: str) -> RuleVerdict:
        return {verdict.rule: verdict for verdict in self.verdicts}[rule]

    def summary(self) -> str:
        counts = Counter(
            PARTLY_PROVED if verdict.is_partly_proved else verdict.kind for verdict in self.verdicts
        )
        labels = [KINDS[0], *[PARTLY_PROVED] * bool(counts[PARTLY_PROVED]), *KINDS[1:]]
        total = len(self.verdicts)
        return (
            f"{total} rule{'s' * (total != 1)}: {', '.join(f'{counts[label]} {label}' for label in labels)}"
        )

    def __str__(self) -> str:
        return "\n".join([*map(str, self.verdicts), self.summary()])
