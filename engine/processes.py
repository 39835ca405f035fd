"""Running work in other processes.

The library is loky. Its workers are new interpreters that do not import the caller's `__main__`, so they work
on every platform, in a script with no `__main__` guard, and after egglog has started the thread without which
a forked process hangs. pebble starts workers through `multiprocessing`, which must give up one of those.
"""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self

from eggfold.engine.errors import EggfoldError

if TYPE_CHECKING:
    from concurrent.futures import Future

PARENT_POLL_SECONDS = 0.1

_STARTUP_ENVIRONMENT = {
    # Otherwise a file in the working directory can shadow a module that a worker imports as it starts.
    "PYTHONSAFEPATH": "1",
    # After the parent is killed, the resource tracker would warn of the semaphores that it removes.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}
_environment_lock = threading.Lock()


class WorkerCrashError(EggfoldError):
    """A worker process ended before it returned a result."""


class WorkerPool:
    """`size` worker processes, which end when the pool is closed or this process ends.

    A worker's stdout goes to stderr, unless `is_silent` discards both.
    """

    def __init__(self, size: int, *, is_silent: bool = False, environment: Mapping[str, str] = {}) -> None:
        import loky  # Most runs start no process, and the import is slow.

        context = loky.backend.get_context("loky")
        # A daemonic process (a Dask worker) may not start children that could outlive it. Ours cannot.
        context.current_process().daemon = False
        # loky replaces a worker whose memory has grown, which is no concern of the user's.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self._environment = {**_STARTUP_ENVIRONMENT, **environment}
        self._crash_type = loky.process_executor.TerminatedWorkerError
        with _override_environment(self._environment) as original:
            restored = {name: original[name] for name in _STARTUP_ENVIRONMENT}
            self._executor = loky.ProcessPoolExecutor(
                size,
                context=context,
                initializer=_initialize_worker,
                initargs=(os.getpid(), restored, is_silent),
            )

    def submit[T](self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Schedule `function(*arguments)`, and start the workers if they are not running."""
        with _override_environment(self._environment), self._translate_crash():
            future: Future[T] = self._executor.submit(function, *arguments)
        return future

    def wait_for_result[T](self, future: Future[T]) -> T:
        """Return the result of `future`. Raises its exception, or `WorkerCrashError`."""
        with self._translate_crash():
            return future.result()

    def call_function[T](self, function: Callable[..., T], *arguments: Any) -> T:
        return self.wait_for_result(self.submit(function, *arguments))

    @contextmanager
    def _translate_crash(self) -> Iterator[None]:
        try:
            yield
        except self._crash_type:
            raise WorkerCrashError(
                "eggfold: error: a worker was killed; if memory ran out, use fewer jobs"
            ) from None

    def close(self) -> None:
        """Kill the workers and their descendants, whether or not they are busy."""
        self._executor.shutdown(kill_workers=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pickle_arguments(*arguments: object) -> bytes:
    """Serialize objects that may be the user's, lambdas included. Raises `PicklingError` with the reason."""
    import cloudpickle  # Like loky, it is loaded only when a process starts.

    try:
        return bytes(cloudpickle.dumps(arguments))
    except Exception as error:
        raise pickle.PicklingError(f"a rule or an option cannot be pickled: {error}") from error


def unpickle_arguments(data: bytes) -> tuple[Any, ...]:
    """The inverse of `pickle_arguments`. It fails where a module that `data` names cannot be imported."""
    try:
        return tuple(pickle.loads(data))
    except Exception as error:
        raise pickle.PicklingError(f"a rule or an option cannot be unpickled: {error}") from error


def map_isolated[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R | None]:
    """Apply `function` to `items` in a process that may crash. An item that crashes it gives None."""
    if not items:
        return []
    is_new_worker = not _get_isolated_pool.cache_info().currsize
    pool = _get_isolated_pool(os.getpid())
    try:
        return pool.call_function(_apply_to_all, function, items)
    except WorkerCrashError:
        pool.close()
        _get_isolated_pool.cache_clear()
        if len(items) == 1 and is_new_worker:
            return [None]
        # An earlier item may have corrupted a reused worker, so a crash counts only in a new one.
        return [map_isolated(function, [item])[0] for item in items]


@cache
def _get_isolated_pool(process_id: int) -> WorkerPool:
    """`process_id` is the cache key, because a forked process cannot use its parent's pool."""
    atexit.register(_get_isolated_pool.cache_clear)  # loky's finalizer fails once modules are torn down.
    pool = WorkerPool(1, is_silent=True)
    pool.call_function(os.getpid)  # A worker that cannot start must not count as a crash on an item.
    return pool


def _apply_to_all[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R | None]:
    return list(map(function, items))


def _update_environment(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def _override_environment(values: Mapping[str, str]) -> Iterator[dict[str, str | None]]:
    """Set the environment variables in `values`, and yield their original values."""
    with _environment_lock:
        original = {name: os.environ.get(name) for name in values}
        _update_environment(values)
        try:
            yield original
        finally:
            _update_environment(original)


def _initialize_worker(parent_id: int, environment: Mapping[str, str | None], is_silent: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    _update_environment(environment)
    if is_silent:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # A killed worker does not flush a buffer.
    watch_parent(parent_id, partial(os._exit, 1))  # Otherwise the worker would wait for tasks forever.


def watch_parent(parent_id: int, on_parent_exit: Callable[[], object]) -> None:
    """Call `on_parent_exit` in a background thread once the process `parent_id`, our parent, has ended."""

    def poll_parent() -> None:
        while os.getppid() == parent_id:
            time.sleep(PARENT_POLL_SECONDS)
        on_parent_exit()

    threading.Thread(target=poll_parent, daemon=True).start()
