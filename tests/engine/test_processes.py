import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from eggfold.engine.processes import WorkerCrashError, WorkerPool, map_isolated


def test_map_isolated_returns_none_only_for_crashing_items(capfd):
    def negate_or_crash(number):
        print("noise", flush=True)
        return -number if number else signal.raise_signal(signal.SIGSEGV)

    assert map_isolated(negate_or_crash, [1, 0, 2]) == [-1, None, -2]
    assert capfd.readouterr() == ("", "")


def test_pool_reports_killed_worker():
    with WorkerPool(1) as pool, pytest.raises(WorkerCrashError):
        pool.call_function(signal.raise_signal, signal.SIGKILL)


def test_worker_prints_to_stderr_and_has_callers_environment(capfd, monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    with WorkerPool(1) as pool:
        pool.call_function(lambda: print(os.environ.get("PYTHONSAFEPATH")))
    assert capfd.readouterr() == ("", "None\n")
    assert "PYTHONSAFEPATH" not in os.environ


@pytest.mark.slow
def test_worker_imports_neither_main_script_nor_working_directory(tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "signal.py").write_text("raise SystemExit('shadowed')")
    script = tmp_path / "scripts/main.py"
    script.write_text("from eggfold.engine.processes import map_isolated\nprint(map_isolated(abs, [-1]))")
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "[1]\n", "")


@pytest.mark.slow
def test_daemonic_process_starts_workers():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(map_isolated, (abs, [-1])).get(60) == [1]
