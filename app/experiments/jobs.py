"""Jobs and their outcomes. A job is a serializable, self-contained run that any machine can execute."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from eggfold.api.profile import Profile

JobStatus = Literal["ok", "error", "timeout", "memory", "crash", "lost"]
"""`lost` is a failure of the machine, not of the job, so the next invocation retries the job."""


class Job(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    program: bytes
    options: dict[str, Any]
    files: dict[str, bytes]
    """File contents, keyed by the relative paths that `options` and `command` use."""
    code: dict[str, str]
    """The hashes of the parts of eggfold that the run depends on."""
    installed: list[str] = []
    """Fingerprints that change when an installed tool or rule package changes."""
    passes: str | None = None
    command: list[str] | None = None
    is_profile: bool = False
    repeat: int = 1
    timeout: float
    memory_mb: int

    @cached_property
    def key(self) -> str:
        """The cache key. Jobs with equal keys have equal outcomes, except for timings."""
        return hash_bytes(self.model_dump_json().encode())

    def replace_fields(self, **changes: Any) -> Job:
        return Job(**{name: getattr(self, name) for name in Job.model_fields} | changes)


class JobOutcome(BaseModel):
    model_config = ConfigDict(frozen=True)

    status: JobStatus
    message: str = ""
    cost_before: float | None = None
    cost_after: float | None = None
    ops_before: int | None = None
    ops_after: int | None = None
    stop_reason: str = ""
    rounds: int | None = None
    iterations: int | None = None
    nodes: int | None = None
    gap: float | None = None
    output_hash: str = ""
    seconds: float | None = None
    firings: dict[str, int] = {}
    profile: Profile | None = None
    peak_mb: int | None = None
    machine: str = ""


type Executor = Callable[[Sequence[Job]], Iterator[tuple[Job, JobOutcome]]]
"""Yields each job with its outcome, in order of completion."""


def hash_bytes(data: bytes) -> str:
    return sha256(data).hexdigest()
