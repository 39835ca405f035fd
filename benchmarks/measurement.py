"""Timing of processes and calls, and printing of result tables."""

import argparse
import os
import platform
import signal
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

EGGFOLD = [sys.executable, "-m", "eggfold"]

# A child's peak memory starts at its parent's, so a minimal launcher process starts each command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
usage_fields = time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss
open(sys.argv[1], "w").write(" ".join(map(str, usage_fields)))
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    cpu_seconds: float = 0.0
    megabytes: float = 0.0
    output: str = ""
    timed_out: bool = False


def make_argument_parser(description: str, row_names: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="use tiny sizes, as a smoke test")
    parser.add_argument(
        "--only", nargs="+", choices=list(row_names), default=list(row_names), help="the rows to run"
    )
    return parser


def measure_process(command: Sequence[object], runs: int = 1, timeout: float = 3600.0) -> ResourceUsage:
    """Return the usage of the fastest of `runs` runs of `command`, which must succeed or reach `timeout`."""
    return min(
        (_measure_single_run(list(map(str, command)), timeout) for _ in range(runs)),
        key=lambda usage: usage.seconds,
    )


def _measure_single_run(command: list[str], timeout: float) -> ResourceUsage:
    with tempfile.NamedTemporaryFile("r") as usage_file:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, usage_file.name, *command]
        with subprocess.Popen(launcher, stdout=subprocess.PIPE, text=True, process_group=0) as child:
            try:
                output, _ = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                return ResourceUsage(timeout, timed_out=True)
            finally:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGKILL)
        check_result(not child.returncode, f"{' '.join(command)} failed")
        seconds, cpu_seconds, peak = map(float, usage_file.read().split())
    return ResourceUsage(
        seconds, cpu_seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), output
    )


def measure_call(function: Callable[[], object], runs: int) -> ResourceUsage:
    """Return the usage of the fastest of `runs` calls of `function`."""
    return ResourceUsage(min(timeit.repeat(function, "gc.enable()", number=1, repeat=runs)))


def check_result(condition: object, message: str) -> None:
    """Exit with `message` unless `condition` holds. A timing is valid only if the result is correct."""
    if not condition:
        sys.exit(f"error: {message}")


def format_duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def format_ratio(numerator: float, denominator: float) -> str:
    if not denominator:
        return "too short to tell"
    return (
        f"{numerator / denominator:.2f}x"
        if numerator < 100 * denominator
        else f"{numerator / denominator:.0f}x"
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, flushing each row as soon as it is measured."""
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def describe_hardware() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    return (
        f"Measured on {os.cpu_count()} cores of {next(names, platform.machine())} with {memory:.0f} GB, "
        f"under {platform.system()} and Python {platform.python_version()}; "
        f"load average {os.getloadavg()[1]:.1f}."
    )
