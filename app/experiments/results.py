"""The results of an experiment, and their provenance."""

import csv
import io
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eggfold.experiments.jobs import JobOutcome
from eggfold.experiments.spec import SETTINGS, format_option_value

_METRIC_COLUMNS = (
    *(
        "status",
        "cost_before",
        "cost_after",
        "ops_before",
        "ops_after",
        "stop_reason",
        "rounds",
        "iterations",
    ),
    *("nodes", "gap", "output_hash", "seconds", "message"),
)


class Row(JobOutcome):
    input: str
    configuration: str
    is_baseline: bool
    left_out: str
    repeat: int
    options: dict[str, Any]

    @property
    def cost_model(self) -> str:
        return str(self.options.get("cost", "default"))


class Provenance(BaseModel):
    model_config = ConfigDict(frozen=True)

    written: str
    spec: dict[str, Any]
    packages: dict[str, str]
    machines: list[str]
    code: dict[str, str]
    """SHA-256 of each built-in rule set, and of the rest of eggfold."""
    files: dict[str, str]
    inputs: dict[str, str]


class Results(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    title: str
    provenance: Provenance
    rows: list[Row]
    reused: int
    """The number of runs that an earlier invocation had finished."""
    executed: int

    def csv(self) -> str:
        """Return the rows as CSV. Only the `seconds` column depends on the machine."""
        settings = [key for key in SETTINGS if any(key in row.options for row in self.rows)]
        table = io.StringIO()
        writer = csv.writer(table)
        writer.writerow(["input", "configuration", "kind", "left_out", "repeat", *settings, *_METRIC_COLUMNS])
        for row in self.rows:
            kind = "baseline" if row.is_baseline else "ablation" if row.left_out else "eggfold"
            cells: list[object] = [row.input, row.configuration, kind, row.left_out, row.repeat]
            cells += [format_option_value(row.options[key]) if key in row.options else "" for key in settings]
            writer.writerow(map(_escape_formula, cells + [getattr(row, name) for name in _METRIC_COLUMNS]))
        return table.getvalue()


def _escape_formula(cell: object) -> object:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
