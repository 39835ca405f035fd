"""Running jobs in isolation on this machine."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eggfold.engine.processes import WorkerCrashError, WorkerPool
from eggfold.experiments.jobs import Executor, Job, JobOutcome
from eggfold.experiments.supervisor import supervise_job


class SandboxPool:
    """A pool with one supervisor process for each thread that is running a job."""

    def __init__(self) -> None:
        self._supervisors: list[WorkerPool] = []
        self._idle: list[WorkerPool] = []

    def run_job(self, job: Job) -> JobOutcome:
        try:
            supervisor = self._idle.pop()
        except IndexError:
            supervisor = WorkerPool(1, environment={"OPENBLAS_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8"})
            self._supervisors.append(supervisor)
        with TemporaryDirectory(prefix="eggfold", ignore_cleanup_errors=True) as directory:
            try:
                outcome = supervisor.call_function(supervise_job, job, Path(directory))
            except WorkerCrashError:
                return JobOutcome(status="lost", message="the run's supervisor process died")
        self._idle.append(supervisor)
        return outcome

    def close(self) -> None:
        for supervisor in self._supervisors:
            supervisor.close()


@contextmanager
def open_local_executor(process_count: int) -> Iterator[Executor]:
    sandboxes, threads = SandboxPool(), ThreadPoolExecutor(process_count)

    def execute_jobs(jobs: Sequence[Job]) -> Iterator[tuple[Job, JobOutcome]]:
        futures = {threads.submit(sandboxes.run_job, job): job for job in jobs}
        return ((futures[future], future.result()) for future in as_completed(futures))

    try:
        yield execute_jobs
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        sandboxes.close()
