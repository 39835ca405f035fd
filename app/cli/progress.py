"""A progress bar that appears only on a terminal, and only after an initial delay."""

import sys
import time
from typing import Any

DISPLAY_DELAY_SECONDS = 1.0


class ProgressBar:
    """A callback that takes (done, total). As a context manager, it clears the bar on exit."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._display_time = (
            time.monotonic() + DISPLAY_DELAY_SECONDS if sys.stderr and sys.stderr.isatty() else None
        )
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._display_time is None or time.monotonic() < self._display_time:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=self._unit, leave=False)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def print_message(self, message: object) -> None:
        """Print `message` to stderr, clearing the bar first so that the two do not overlap."""
        if self._bar is not None:
            self._bar.clear()
        print(message, file=sys.stderr)

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
