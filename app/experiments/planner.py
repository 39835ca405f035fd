"""Expanding a spec into runs. Every error that is detectable before the first run is reported here."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from eggfold.api.optimization import Optimizer
from eggfold.config.documents import read_toml
from eggfold.config.options import Options
from eggfold.engine import RuleSet
from eggfold.engine.errors import EggfoldError, OptionError, format_suggestion
from eggfold.experiments.archives import JobArchive, get_tool_fingerprints, map_option_paths
from eggfold.experiments.jobs import Job, JobOutcome, hash_bytes
from eggfold.experiments.provenance import CORE_PACKAGE, compute_code_hashes
from eggfold.experiments.spec import Baseline, Spec, format_point_label
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.passes import parse_pass_pipeline


@dataclass(frozen=True)
class PlannedRun:
    input: str
    configuration: str
    options: Mapping[str, Any]  # as written in the spec
    job: Job
    left_out: str = ""

    @property
    def is_baseline(self) -> bool:
        return bool(self.job.passes or self.job.command)


class ExperimentPlan:
    def __init__(self, path: Path) -> None:
        self.spec = read_toml(path, Spec)
        self.code_hashes = compute_code_hashes()
        self.file_hashes: dict[str, str] = {}
        self._path = path
        self._rule_sets: dict[str, dict[str, RuleSet]] = {}  # by configuration and source
        self.inputs = dict(self._read_inputs())
        fixed_options = self.spec.options.model_dump(exclude_unset=True)
        configurations = [
            self._plan_configuration(format_point_label(point), fixed_options | point)
            for point in self.spec.list_grid_points()
        ]
        runs_by_cost_model = {run.options.get("cost", "default"): run for run in configurations}
        baselines = [
            self._plan_baseline(baseline, run, f" cost={cost}" * (len(runs_by_cost_model) > 1))
            for baseline in self.spec.baselines
            for cost, run in runs_by_cost_model.items()
        ]
        self._check_ablation()
        self.runs = [
            replace(run, input=name, job=run.job.replace_fields(program=program, repeat=repeat))
            for name, program in self.inputs.items()
            for run in (*baselines, *configurations)
            for repeat in range(1, self.spec.repeats + 1)
        ]

    def plan_profile_runs(self) -> list[PlannedRun]:
        """Return the profiling runs. They are separate so that profiling does not slow the timed runs."""
        timed_runs = [
            run for run in self.runs if self.spec.profile and not run.is_baseline and run.job.repeat == 1
        ]
        return [replace(run, job=run.job.replace_fields(is_profile=True)) for run in timed_runs]

    def plan_ablation_runs(self, run: PlannedRun, outcome: JobOutcome) -> Iterator[PlannedRun]:
        """Yield `run` with each selected rule or set disabled, if it fired: others did not affect `run`."""
        if not self.spec.ablation or run.is_baseline:
            return
        patterns, sets = self.spec.ablation.rules, self._rule_sets[run.configuration]
        rules_by_ablation = {
            name: [name] for name in sorted(outcome.firings) if any(fnmatchcase(name, p) for p in patterns)
        }
        rules_by_ablation |= {
            f"set {n}": [rule.name for rule in sets[n].rules] for n in self.spec.ablation.sets if n in sets
        }
        for ablation_name, names in rules_by_ablation.items():
            if not outcome.firings.keys().isdisjoint(names):
                disabled = [*run.job.options.get("disable", []), *map(glob.escape, names)]
                job = run.job.replace_fields(options=run.job.options | {"disable": disabled})
                yield replace(run, job=job, left_out=ablation_name)

    def _make_error(self, key: str, cause: object) -> OptionError:
        return OptionError(f"{self._path}: error: {key}: {str(cause).replace('error: ', '', 1)}")

    def _read_inputs(self) -> Iterator[tuple[str, bytes]]:
        directory = self._path.parent
        for pattern in self.spec.inputs:
            matches = glob.glob(pattern, root_dir=directory, recursive=True)
            names = [pattern] if (directory / pattern).is_file() else sorted(matches)
            programs = [
                program
                for name in names
                if (directory / name).is_file()
                for program in self._read_chunks(name)
            ]
            if not programs:
                cause = "contains no program" if names else "matches no file"
                raise self._make_error("inputs", f"{pattern} {cause}, relative to {directory.absolute()}")
            yield from programs

    def _read_chunks(self, name: str) -> Iterator[tuple[str, bytes]]:
        data = (self._path.parent / name).read_bytes()
        name = os.path.normpath(name).encode(errors="backslashreplace").decode()
        chunks = source.split_chunks(data) if self.spec.split else [source.Chunk(data)]
        for chunk_number, chunk in enumerate(chunks, 1):
            if re.search(rb"(?m)^[ \t]*(?!//)\S", chunk.data):
                function = re.search(rb"(?m)^[ \t]*[\w.]*func (?:\w+ )?(@[\w.$]+)", chunk.data)
                suffix = f"#{chunk_number} {function[1].decode() if function else ''}".rstrip()
                yield name + suffix * (len(chunks) > 1), chunk.data

    def _plan_configuration(self, name: str, options: dict[str, Any]) -> PlannedRun:
        local_options = map_option_paths(options, lambda file: str(self._path.parent / file))
        try:
            sets = Optimizer(**local_options).library.rule_sets
        except EggfoldError as error:
            raise self._make_error(
                f"grid, at {name}" if self.spec.grid.model_fields_set else "options", error
            ) from None
        self._rule_sets[name] = dict(zip(map(str, Options.of(**options).sources), sets, strict=True))
        return PlannedRun("", name, options, self._build_job(options, self._rule_sets[name]))

    def _build_job(
        self, options: dict[str, Any], sets: Mapping[str, RuleSet], baseline: Baseline | None = None
    ) -> Job:
        archive = JobArchive(self._path.parent, self.file_hashes)
        plugins = [name for name in sets if name not in self.code_hashes and not name.endswith(".py")]
        for name in plugins:
            files = sorted({rule.file for rule in sets[name].rules})
            self.file_hashes[name] = hash_bytes(b"".join(Path(file).read_bytes() for file in files))
        command = baseline.command if baseline else None
        return Job(
            program=b"",
            options=map_option_paths(options, archive.add_file),
            passes=baseline.passes if baseline else None,
            command=archive.add_command_files(command) if command else None,
            files=archive.files,
            code={name: self.code_hashes[name] for name in (CORE_PACKAGE, *sets) if name in self.code_hashes},
            installed=[self.file_hashes[name] for name in plugins]
            + (get_tool_fingerprints(command) if command else []),
            timeout=self.spec.timeout,
            memory_mb=self.spec.memory_mb,
        )

    def _plan_baseline(self, baseline: Baseline, reference_run: PlannedRun, suffix: str) -> PlannedRun:
        """Plan `baseline` with the cost model of `reference_run`, which needs the sets that declare ops."""
        if baseline.passes:
            try:
                parse_pass_pipeline(baseline.passes, source.create_context(source.load_bindings()))
            except EggfoldError as error:
                raise self._make_error(f"baseline {baseline.name}", error) from None
        sets = {
            name: rule_set
            for name, rule_set in self._rule_sets[reference_run.configuration].items()
            if rule_set.declarations
        }
        options = {"cost": reference_run.options.get("cost", "default")}
        return PlannedRun(
            "", baseline.name + suffix, options, self._build_job(options | {"rules": [*sets]}, sets, baseline)
        )

    def _check_ablation(self) -> None:
        if self.spec.ablation:
            sets = {name: rule_set for sets in self._rule_sets.values() for name, rule_set in sets.items()}
            rules = {rule.name for rule_set in sets.values() for rule in rule_set.rules}
            for pattern in self.spec.ablation.rules:
                if not any(fnmatchcase(name, pattern) for name in rules):
                    raise self._make_error(
                        "ablation.rules", f"no rule matches {pattern}{format_suggestion(pattern, rules)}"
                    )
            for name in self.spec.ablation.sets:
                if name not in sets:
                    raise self._make_error(
                        "ablation.sets", f"{name} is not among the sets in use: {', '.join(sets)}"
                    )
