"""The checkpoint log: one line per job outcome, flushed on arrival, so that a killed process loses none."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

from pydantic import BaseModel, ValidationError

from eggfold.engine.errors import EggfoldError
from eggfold.experiments.jobs import JobOutcome


class _CheckpointEntry(BaseModel):
    version: Literal[1] = 1
    key: str
    outcome: JobOutcome


class CheckpointLog:
    def __init__(self, file: BinaryIO) -> None:
        self.outcomes: dict[str, JobOutcome] = {}
        self._file = file
        file.seek(0)
        complete_byte_count = 0
        for line_number, line in enumerate(file, 1):
            if line.endswith(b"\n"):
                complete_byte_count += len(line)
                try:
                    entry = _CheckpointEntry.model_validate_json(line)
                except ValidationError:
                    cause = "this line is corrupt or from another version; remove it or use another directory"
                    raise EggfoldError(f"{file.name}:{line_number}: error: {cause}") from None
                self.outcomes[entry.key] = entry.outcome
        file.truncate(complete_byte_count)  # A killed process may have left an incomplete last line.

    def record_outcome(self, key: str, outcome: JobOutcome) -> None:
        self.outcomes[key] = outcome
        self._file.write(_CheckpointEntry(key=key, outcome=outcome).model_dump_json().encode() + b"\n")
        self._file.flush()


@contextmanager
def open_checkpoint_log(path: Path) -> Iterator[CheckpointLog]:
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EggfoldError(
                f"{path.parent}: error: another experiment is writing to this directory"
            ) from None
        yield CheckpointLog(file)
