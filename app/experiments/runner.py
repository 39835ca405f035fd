"""The experiment driver: plan the runs, execute those without a recorded outcome, and write the results."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from datetime import UTC, datetime
from pathlib import Path

from eggfold.api.profile import Profile
from eggfold.engine.errors import OptionError
from eggfold.engine.extras import import_optional_module
from eggfold.experiments.checkpoint_log import CheckpointLog, open_checkpoint_log
from eggfold.experiments.jobs import Executor, JobOutcome, hash_bytes
from eggfold.experiments.planner import ExperimentPlan, PlannedRun
from eggfold.experiments.provenance import get_package_versions
from eggfold.experiments.results import Provenance, Results, Row


def experiment(
    spec: str | Path,
    output: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    retry: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    say: Callable[[str], None] = lambda message: None,
) -> Results:
    """Execute the runs not yet recorded in the directory `output`, and write the results and report there.

    `jobs` is the number of local processes, and `scheduler` the address of a Dask cluster to use instead.
    With `retry`, the runs that failed before are repeated.
    """
    if jobs is not None and (jobs < 1 or scheduler is not None):
        raise OptionError("error: jobs is a number of local processes: at least 1, and not with scheduler")
    plan, output_directory = ExperimentPlan(Path(spec)), Path(output)
    for library in ("psutil", "jinja2", "matplotlib"):
        import_optional_module(library, "experiments")
    from eggfold.experiments.report import render_report

    with ExitStack() as stack:
        execute = stack.enter_context(_open_executor(jobs, scheduler, say))
        (output_directory / "plots").mkdir(parents=True, exist_ok=True)
        dispatcher = _JobDispatcher(
            stack.enter_context(open_checkpoint_log(output_directory / "runs.jsonl")),
            execute,
            retry,
            progress,
        )
        profile_runs = plan.plan_profile_runs()
        dispatcher.complete_runs([*plan.runs, *profile_runs])
        runs = [
            planned_run
            for run in plan.runs
            for planned_run in (run, *plan.plan_ablation_runs(run, dispatcher.get_outcome(run)))
        ]
        dispatcher.complete_runs(runs)

        profiles_by_run = {
            (run.input, run.configuration): dispatcher.get_outcome(run).profile for run in profile_runs
        }
        rows = [_build_row(run, dispatcher.get_outcome(run), profiles_by_run) for run in runs]
        results = Results(
            title=plan.spec.title or Path(spec).stem,
            provenance=_build_provenance(plan, rows),
            rows=rows,
            reused=len(dispatcher.finished_keys) - dispatcher.executed_count,
            executed=dispatcher.executed_count,
        )
        (output_directory / "results.csv").write_text(results.csv(), "utf-8", newline="")
        (output_directory / "results.json").write_text(results.model_dump_json() + "\n", "utf-8")
        for name, content in render_report(results).items():
            if content is None:
                (output_directory / name).unlink(missing_ok=True)
            else:
                (output_directory / name).write_bytes(content)
    return results


def _open_executor(
    jobs: int | None, scheduler: str | None, log_message: Callable[[str], None]
) -> AbstractContextManager[Executor]:
    if scheduler is None:
        from eggfold.experiments.sandboxes import open_local_executor  # It needs psutil.

        return open_local_executor(jobs or os.cpu_count() or 1)
    import_optional_module("distributed", "dask")
    from eggfold.experiments.cluster import open_cluster_executor

    return open_cluster_executor(scheduler, log_message)


class _JobDispatcher:
    def __init__(
        self,
        checkpoint_log: CheckpointLog,
        execute: Executor,
        retry: bool,
        progress: Callable[[int, int], None],
    ) -> None:
        self.executed_count = 0
        self.finished_keys: set[str] = set()
        self._checkpoint_log = checkpoint_log
        self._execute = execute
        self._retry = retry
        self._progress = progress

    def get_outcome(self, run: PlannedRun) -> JobOutcome:
        return self._checkpoint_log.outcomes[run.job.key]

    def complete_runs(self, runs: Sequence[PlannedRun]) -> None:
        jobs = {run.job.key: run.job for run in runs if run.job.key not in self.finished_keys}
        total = len(self.finished_keys) + len(jobs)
        self.finished_keys.update(filter(self._has_reusable_outcome, jobs))
        self._progress(len(self.finished_keys), total)
        if pending_jobs := [job for key, job in jobs.items() if key not in self.finished_keys]:
            for job, outcome in self._execute(pending_jobs):
                self._checkpoint_log.record_outcome(job.key, outcome)
                self.finished_keys.add(job.key)
                self.executed_count += 1
                self._progress(len(self.finished_keys), total)

    def _has_reusable_outcome(self, key: str) -> bool:
        outcome = self._checkpoint_log.outcomes.get(key)
        return outcome is not None and (outcome.status == "ok" if self._retry else outcome.status != "lost")


def _build_row(
    run: PlannedRun, outcome: JobOutcome, profiles: Mapping[tuple[str, str], Profile | None]
) -> Row:
    is_profiled = run.job.repeat == 1 and not run.left_out
    fields = dict(outcome)
    fields["profile"] = profiles.get((run.input, run.configuration)) if is_profiled else None
    return Row(
        **fields,
        input=run.input,
        configuration=run.configuration,
        is_baseline=run.is_baseline,
        left_out=run.left_out,
        repeat=run.job.repeat,
        options=dict(run.options),
    )


def _build_provenance(plan: ExperimentPlan, rows: Sequence[Row]) -> Provenance:
    return Provenance(
        written=datetime.now(UTC).isoformat(timespec="seconds"),
        spec=plan.spec.model_dump(exclude_unset=True),
        packages=get_package_versions(),
        machines=sorted({row.machine for row in rows if row.machine}),
        code=plan.code_hashes,
        files=plan.file_hashes,
        inputs={name: hash_bytes(program) for name, program in plan.inputs.items()},
    )
