"""The lock that serializes calls of the Python API.

egglog instances, MLIR contexts, z3's default context and many caches are shared by all calls, and none of
them is thread-safe. The work holds the GIL for most of its time, so finer locks would gain little.
"""

import os
import threading
from collections.abc import Callable
from functools import wraps

_lock = threading.RLock()


def _replace_lock() -> None:
    """Reset the lock in a forked child, which lacks the thread that may have held it."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_lock)


def synchronized[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Wrap `function` so that it blocks until no other thread is in a synchronized function."""

    @wraps(function)
    def call_locked(*arguments: P.args, **keywords: P.kwargs) -> R:
        with _lock:
            return function(*arguments, **keywords)

    return call_locked
