"""Running one job under its time and memory limits.

A supervisor is a worker of `WorkerPool`. It loads eggfold once and forks for each job, so a run is isolated
and still starts in milliseconds; loky itself does not fork within a worker. A supervisor never optimizes
anything, since a process that has used egglog cannot fork.
"""

import faulthandler
import math
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from functools import cache, partial
from multiprocessing import get_context
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import psutil

from eggfold import rules
from eggfold.engine.processes import watch_parent
from eggfold.experiments.jobs import Job, JobOutcome
from eggfold.experiments.measurement import measure_job, sanitize_message
from eggfold.experiments.provenance import compute_code_hashes, describe_machine
from eggfold.frontends.mlir import source

POLL_SECONDS = 0.05
GRACE_SECONDS = 5
"""A run whose supervisor was killed ends at the latest this long after its timeout."""

LOG_FILE, OUTCOME_FILE = "log", "outcome"
BYTES_PER_MB = 2**20
RUSAGE_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def supervise_job(job: Job, directory: Path) -> JobOutcome:
    """Run `job` in a new process, whose working directory is `directory`."""
    hashes = _load_code()
    if outdated := [name for name, expected in job.code.items() if hashes.get(name) != expected]:
        outcome = JobOutcome(status="lost", message=f"the worker has another version of {outdated[0]}")
    else:
        outcome = _run_in_subprocess(job, directory)
    return outcome.model_copy(update={"machine": describe_machine()})


@cache
def _load_code() -> dict[str, str]:
    """Load what every run inherits, and return the hashes of eggfold's code."""
    warnings.filterwarnings("ignore", "This process .* is multi-threaded")  # A run needs none of the threads.
    _get_context()
    rules.load_dialects()
    for name in rules.PHASES:
        rules.load_rule_set(name)
    return compute_code_hashes()


@cache
def _get_context() -> Any:
    return source.create_context(source.load_bindings(), use_threads=False)  # Threads do not survive a fork.


def _run_in_subprocess(job: Job, directory: Path) -> JobOutcome:
    process = get_context("fork").Process(target=_run_job, args=(job, directory, os.getpid()))
    process.start()
    assert process.pid
    try:
        exceeded = _wait_for_limit(job, process)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.join()
    if exceeded:
        return exceeded
    if not (exit_code := process.exitcode or 0) and (directory / OUTCOME_FILE).exists():
        return JobOutcome.model_validate_json((directory / OUTCOME_FILE).read_bytes())
    cause = signal.strsignal(-exit_code) if exit_code < 0 else f"status {exit_code}"
    last_line = (directory / LOG_FILE).read_text(errors="replace").strip().rpartition("\n")[2]
    return JobOutcome(
        status="crash", message=sanitize_message(f"{cause}: {last_line}" if last_line else f"{cause}")
    )


def _wait_for_limit(job: Job, process: BaseProcess) -> JobOutcome | None:
    """Return the outcome of a run that exceeds a limit, or None once `process` has ended."""
    deadline = time.monotonic() + job.timeout
    while True:
        process.join(POLL_SECONDS)
        if not process.is_alive():
            return None
        if time.monotonic() > deadline:
            return JobOutcome(status="timeout", message=f"over {job.timeout:g} s")
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            processes = [root, *(root.children(recursive=True) if job.command else ())]
            if (
                sum(member_process.memory_info().rss for member_process in processes)
                > job.memory_mb * BYTES_PER_MB
            ):
                return _make_memory_outcome(job)


def _make_memory_outcome(job: Job) -> JobOutcome:
    return JobOutcome(status="memory", message=f"over {job.memory_mb} MB")


def _run_job(job: Job, directory: Path, supervisor_id: int) -> None:
    os.setpgid(0, 0)  # Killing the process group also ends a baseline's command.
    watch_parent(supervisor_id, partial(_abort_run, directory))
    signal.alarm(math.ceil(job.timeout) + GRACE_SECONDS)
    faulthandler.disable()  # The last line of the log must come from the run, not from a traceback dump.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(directory / LOG_FILE, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(1, 2)
    os.chdir(directory)
    tempfile.tempdir = str(directory)  # The files of a killed run are then removed with the directory.
    outcome = measure_job(job, _get_context())
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak_mb = max(usage.ru_maxrss for usage in usages) * RUSAGE_UNIT_BYTES // BYTES_PER_MB
    outcome = (
        _make_memory_outcome(job)
        if peak_mb > job.memory_mb
        else outcome.model_copy(update={"peak_mb": peak_mb})
    )
    (directory / OUTCOME_FILE).write_text(outcome.model_dump_json(), "utf-8")
    os._exit(0)  # A thread that the user's code started must not delay the outcome.


def _abort_run(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
