"""Whole experiments: locally, killed and resumed, and on a Dask cluster."""

import csv
import json
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from html.parser import HTMLParser

import psutil
import pytest

from eggfold import EggfoldError, experiment
from eggfold.experiments.checkpoint_log import open_checkpoint_log
from eggfold.experiments.planner import ExperimentPlan
from eggfold.experiments.summaries import summarize_ablations, summarize_configurations
from tests.paths import EXAMPLES_DIRECTORY

TIMEOUT_SECONDS = 120


def read_result_rows(directory):
    with (directory / "results.csv").open(newline="") as file:
        return [row | {"seconds": ""} for row in csv.DictReader(file)]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def local_run(study_writer, tmp_path_factory):
    directory = tmp_path_factory.mktemp("local")
    return directory / "out", experiment(study_writer(directory), directory / "out", jobs=2)


@pytest.mark.slow
def test_experiment_writes_rows_summaries_and_report(local_run):
    directory, results = local_run
    costs = [
        (r["configuration"], r["left_out"], r["cost_after"])
        for r in read_result_rows(directory)
        if r["repeat"] == "2"
    ]
    assert costs == [
        *[("mlir", "", "21.0"), ("rules=none", "", "21.0")],
        *[("rules=mine.py", "", "11.0"), ("rules=mine.py", "pull_out", "21.0")],
        *[("mlir", "", "0.0"), ("rules=none", "", "1.0")],
        *[("rules=mine.py", "", "0.0"), ("rules=mine.py", "and_self", "1.0")],
    ]
    assert [summary.verdicts for summary in summarize_configurations(results.rows)] == [
        (0, 2, 0),
        (0, 1, 1),
        (1, 1, 0),
    ]
    changes = {ablation.name: ablation.change for ablation in summarize_ablations(results.rows)}
    assert changes == pytest.approx({"and_self": 2**0.5 - 1, "pull_out": (22 / 12) ** 0.5 - 1})

    stored = json.loads((directory / "results.json").read_text())
    assert stored["version"] == 1 and "egglog" in stored["provenance"]["packages"]
    assert stored["provenance"]["files"].keys() == {"mine.py", "study_names.py", "costs.toml"}
    assert list(stored["provenance"]["inputs"]) == ["two.mlir#1 @shared", "two.mlir#3 @same"]
    assert (directory / "report.html").read_text().count("<img") == 4
    assert (directory / "plots/worth.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_killed_experiment_resumes(local_run, study_writer, tmp_path):
    spec, checkpoint_log = study_writer(tmp_path), tmp_path / "out/runs.jsonl"
    command = [sys.executable, "-m", "eggfold", "experiment", spec, "-o", checkpoint_log.parent, "-j", "1"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: checkpoint_log.exists() and checkpoint_log.read_text().count("\n") >= 3)
            supervisors = psutil.Process(process.pid).children()
        finally:
            process.kill()
    wait_until(
        lambda: (
            not any(supervisor.is_running() and supervisor.status() != "zombie" for supervisor in supervisors)
        )
    )
    completed_count = checkpoint_log.read_text().count("\n")
    with checkpoint_log.open("a") as file:
        file.write('{"version":1,"key":"cut sh')
    results = experiment(spec, checkpoint_log.parent, jobs=1)
    assert supervisors and (results.reused, results.executed) == (
        completed_count,
        local_run[1].executed - completed_count,
    )
    assert results.executed and read_result_rows(checkpoint_log.parent) == read_result_rows(local_run[0])


@pytest.mark.slow
def test_file_change_reruns_only_affected_runs(local_run, study_writer, tmp_path):
    spec, output_directory = study_writer(tmp_path), shutil.copytree(local_run[0], tmp_path / "out")

    def collect_run_keys():
        return {(run.input, run.configuration, run.job.key) for run in ExperimentPlan(spec).runs}

    def edit_and_find_affected_runs(name, old, new):
        before = collect_run_keys()
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        return {(input[-4:], configuration) for input, configuration, _ in collect_run_keys() - before}

    assert experiment(spec, output_directory).executed == 0
    assert edit_and_find_affected_runs("two.mlir", "andi", "ori") == {
        ("same", c) for c in ("mlir", "rules=none", "rules=mine.py")
    }
    assert experiment(spec, output_directory, jobs=1).executed == local_run[1].executed // 2
    assert edit_and_find_affected_runs("study_names.py", "\nx,", "\n\nx,") == {
        ("ared", "rules=mine.py"),
        ("same", "rules=mine.py"),
    }
    assert len(edit_and_find_affected_runs("costs.toml", "10", "11")) == 6
    assert not edit_and_find_affected_runs("spec.toml", "inputs", "title = 'New'\ninputs")


@pytest.mark.slow
def test_dask_cluster_survives_worker_loss(local_run, study_writer, tmp_path):
    from distributed import Client

    spec, address_file = study_writer(tmp_path / "study"), tmp_path / "scheduler.json"
    loopback_flags = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start_dask(*arguments):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *loopback_flags], cwd=tmp_path
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start_dask("scheduler", "--port", "0", "--scheduler-file", address_file)
        wait_until(lambda: address_file.exists() and address_file.read_text().rstrip().endswith("}"))
        address = json.loads(address_file.read_text())["address"]
        workers = [start_dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=TIMEOUT_SECONDS)
        timer = threading.Timer(TIMEOUT_SECONDS, scheduler.kill)
        timer.start()
        stack.callback(timer.cancel)

        def inject_failures(completed_count, total_count):
            shutil.rmtree(spec.parent, ignore_errors=True)  # So no worker can read the study's files.
            if completed_count == 4:
                workers[0].kill()

        experiment(spec, tmp_path / "out", scheduler=address, progress=inject_failures)
        assert workers[0].poll() is not None and workers[1].poll() is None
    assert read_result_rows(tmp_path / "out") == read_result_rows(local_run[0])


FAILURE_FILES = {
    "crash.py": "import os, signal\ndef extract(problem): os.kill(os.getpid(), signal.SIGKILL)",
    "allocate.py": "import time\ndef extract(problem):\n    buffer = b'x' * 600_000_000\n    time.sleep(60)",
    "echo.py": "import sys\nprint(open(sys.argv[1]).read())",
    "=bad <img src=x>$\\a$.mlir": "func.func @f( <script>",
}

FAILURE_SPEC = f"""
title = "<script>alert(1)</script>"
inputs = ["=*.mlir", "one.mlir"]
memory_mb = 500
profile = false
[options]
rules = ["mine.py"]
[grid]
extractor = ["crash.py", "allocate.py", "greedy"]
[[baselines]]
name = '@echo $\\bad$ <b>'
command = [{json.dumps(sys.executable)}, "echo.py", "{{input}}", "; exit 1"]
[[baselines]]
name = "no_output"
command = ["true"]
[[baselines]]
name = "absent"
command = ["no-such-tool"]
"""


@pytest.mark.slow
def test_failed_run_is_recorded_and_text_is_escaped(study_writer, tmp_path):
    spec = study_writer(tmp_path, FAILURE_SPEC, **FAILURE_FILES)
    (tmp_path / "one.mlir").write_text((tmp_path / "two.mlir").read_text().partition("// -----")[0])
    results = experiment(spec, tmp_path / "out", jobs=2)
    assert [row.status for row in results.rows] == ["error"] * 6 + [
        "ok",
        "error",
        "error",
        "crash",
        "memory",
        "ok",
    ]
    assert "no program" in results.rows[7].message and "no-such-tool" in results.rows[8].message
    first_row = read_result_rows(tmp_path / "out")[0]
    assert first_row["input"].startswith("'=bad") and first_row["configuration"].startswith("'@echo")

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes).get("src")))
    parser.feed((tmp_path / "out/report.html").read_text())
    assert ("table", None) in tags and not {("script", None), ("b", None), ("img", "x")} & set(tags)


@pytest.mark.slow
def test_timeout_kills_command_and_is_retried_on_request(study_writer, tmp_path):
    script = f"import os, time\nopen({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\ntime.sleep(60)"
    text = 'inputs = ["one.mlir"]\ntimeout = 6\nprofile = false\n[options]\nrules = []\n[[baselines]]\n'
    text += f'name = "slow"\ncommand = [{json.dumps(sys.executable)}, "slow.py"]'
    spec = study_writer(tmp_path, text, **{"slow.py": script, "one.mlir": "module {}"})
    assert [row.status for row in experiment(spec, tmp_path / "out", jobs=1).rows] == ["timeout", "ok"]
    pid = int((tmp_path / "pid").read_text())
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(pid).status() == "zombie"
    assert [experiment(spec, tmp_path / "out", retry=retry).executed for retry in (False, True)] == [0, 1]


def test_output_directory_is_locked_during_experiment(study_writer, tmp_path):
    with (
        open_checkpoint_log(tmp_path / "runs.jsonl"),
        pytest.raises(EggfoldError, match="another experiment"),
    ):
        experiment(study_writer(tmp_path), tmp_path)


@pytest.mark.parametrize("study", ["ablation", "extractors", "saturation"])
def test_example_study_is_planned_from_any_directory(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = ExperimentPlan(EXAMPLES_DIRECTORY / f"experiments/{study}.toml")
    expected_files = {f"inputs/{path.name}" for path in EXAMPLES_DIRECTORY.glob("experiments/inputs/*.mlir")}
    assert plan.inputs and {name.partition("#")[0] for name in plan.inputs} == expected_files
