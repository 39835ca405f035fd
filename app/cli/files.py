"""Reading a command's input and writing its output. `-` is the standard stream."""

import errno
import io
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from eggfold.engine.errors import EggfoldError, InputError


def get_display_name(path: str | Path) -> str:
    return "<stdin>" if path == "-" else str(path)


def read_input(path: str | Path) -> bytes:
    try:
        return _get_binary_stream(sys.stdin).read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{get_display_name(path)}: error: cannot read: {error.strerror}") from error


def check_writable(path: str | Path) -> None:
    """Raise `EggfoldError` if `path` is not writable, so that a command fails before its expensive work."""
    if path == "-":
        return
    with _convert_write_errors(path):
        target = Path(os.path.realpath(path))
        target.parent.stat()
        if target.is_dir():
            raise _make_os_error(errno.EISDIR)
        if not os.access(path if os.path.exists(path) else target.parent, os.W_OK):
            raise _make_os_error(errno.EACCES)


def write_output(path: str | Path, text: str) -> None:
    with open_output(path) as file:
        file.write(text.encode(errors="surrogateescape"))


@contextmanager
def open_output(path: str | Path) -> Iterator[BinaryIO]:
    """Open `path` for writing. A regular file is replaced atomically on success, and otherwise unchanged."""
    check_writable(path)
    opener = _open_stdout if path == "-" else _open_for_append if _is_stream(path) else _replace_atomically
    with _convert_write_errors(path), opener(path) as file:
        yield file


@contextmanager
def _open_stdout(_: str | Path) -> Iterator[BinaryIO]:
    stream = _get_binary_stream(sys.stdout)
    sys.stdout.flush()
    if isinstance(stream, io.FileIO):  # Under `python -u` the stream is raw, and a write may be partial.
        with open(stream.fileno(), "wb", closefd=False) as buffered:
            yield buffered
    else:
        yield stream
        stream.flush()


def _open_for_append(path: str | Path) -> BinaryIO:
    return open(path, "ab")


def _is_stream(path: str | Path) -> bool:
    """Return whether `path` names a device, a pipe or an open file descriptor."""
    is_descriptor = str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


@contextmanager
def _replace_atomically(path: str | Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    temporary_path = target.with_name(f".eggfold-{os.urandom(6).hex()}")
    with _remove_on_signal(temporary_path):
        try:
            with temporary_path.open("xb") as file:
                if target.exists():
                    temporary_path.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


@contextmanager
def _remove_on_signal(path: Path) -> Iterator[None]:
    """Remove `path` before a signal with the default action terminates the process."""

    def handle_signal(signal_number: int, _: object) -> None:
        path.unlink(missing_ok=True)
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)

    signal_numbers = [
        signal_number
        for signal_number in signal.Signals
        if signal_number.name in ("SIGINT", "SIGTERM", "SIGHUP")
    ]
    is_main_thread = threading.current_thread() is threading.main_thread()
    handled_signals = [
        signal_number
        for signal_number in signal_numbers
        if is_main_thread and signal.getsignal(signal_number) is signal.SIG_DFL
    ]
    for signal_number in handled_signals:
        signal.signal(signal_number, handle_signal)
    try:
        yield
    finally:
        for signal_number in handled_signals:
            signal.signal(signal_number, signal.SIG_DFL)


@contextmanager
def _convert_write_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "<stdout>" if path == "-" else path
        raise EggfoldError(f"{name}: error: cannot write: {error.strerror}") from error


def _get_binary_stream(stream: TextIO | None) -> BinaryIO:
    if stream is None:  # The process was started with this stream closed.
        raise _make_os_error(errno.EBADF)
    return stream.buffer


def _make_os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))
