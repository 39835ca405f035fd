"""Running jobs on a Dask cluster. A worker needs eggfold, but none of the experiment's files."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

from eggfold.engine.errors import EggfoldError, OptionError
from eggfold.experiments.jobs import Executor, Job, JobOutcome
from eggfold.experiments.sandboxes import SandboxPool

CONNECT_TIMEOUT_SECONDS = 10


class _SandboxPlugin(WorkerPlugin):  # type: ignore[misc]
    """Owns a worker's sandboxes. It is never unregistered, since experiments may share a cluster."""

    name = "eggfold-sandboxes"
    idempotent = True

    def setup(self, worker: Any) -> None:
        self.sandboxes = SandboxPool()

    def teardown(self, worker: Any) -> None:
        self.sandboxes.close()


def _run_serialized_job(job_json: str) -> str:
    sandboxes: SandboxPool = get_worker().plugins[_SandboxPlugin.name].sandboxes
    return sandboxes.run_job(Job.model_validate_json(job_json)).model_dump_json()


@contextmanager
def open_cluster_executor(address: str, log_message: Callable[[str], None]) -> Iterator[Executor]:
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"error: cannot reach a Dask scheduler at {address}: {error}") from None

    def execute_jobs(jobs: Sequence[Job]) -> Iterator[tuple[Job, JobOutcome]]:
        if not client.nthreads():
            log_message(f"note: waiting for a worker to join {address}")
        futures = {client.submit(_run_serialized_job, job.model_dump_json(), pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            try:
                yield futures[future], JobOutcome.model_validate_json(future.result())
            except KilledWorker:
                yield (
                    futures[future],
                    JobOutcome(status="lost", message="each worker that started the run died"),
                )
            except CancelledError, OSError:
                raise EggfoldError(f"error: lost the scheduler at {address}; run again to resume") from None

    with client:
        try:
            client.register_plugin(_SandboxPlugin())
        except Exception as error:
            cause = f"install eggfold on the scheduler and on each worker ({error!r})"
            raise EggfoldError(f"error: the cluster at {address} cannot run experiments; {cause}") from None
        yield execute_jobs
