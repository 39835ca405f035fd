"""Measuring one job, in a dedicated process and working directory."""

import subprocess
from pathlib import Path
from time import perf_counter
from typing import Any

from eggfold.api.optimization import Optimizer
from eggfold.api.profile import run_with_profiler
from eggfold.engine.errors import EggfoldError, InputError
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.pipeline import collect_functions
from eggfold.experiments.jobs import Job, JobOutcome, hash_bytes
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.passes import run_passes
from eggfold.frontends.mlir.printer import print_module

INPUT_FILE = "input.mlir"
MAX_MESSAGE_LENGTH = 400


def measure_job(job: Job, context: Any) -> JobOutcome:
    for name, content in job.files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
        Path(name).chmod(0o700)  # The file may be a baseline's executable.
    try:
        optimizer = Optimizer(**job.options)
        module = source.parse_source(job.program, INPUT_FILE, context).module
        if job.passes or job.command:
            return _measure_baseline(job, optimizer, module)
        if job.is_profile:
            return JobOutcome(status="ok", profile=run_with_profiler(optimizer, module)[1])
        report = optimizer.run(module)
    except (EggfoldError, OSError) as error:
        return JobOutcome(status="error", message=sanitize_message(str(error)))
    metrics = report.model_dump(include=set(JobOutcome.model_fields))
    message = sanitize_message("; ".join(report.notices()))
    return JobOutcome(status="ok", message=message, output_hash=_hash_module(module), **metrics)


def sanitize_message(message: str) -> str:
    return " ".join(message.encode(errors="backslashreplace").decode().split())[:MAX_MESSAGE_LENGTH]


def _measure_baseline(job: Job, optimizer: Optimizer, module: Any) -> JobOutcome:
    cost_before, ops_before = _compute_cost_and_op_count(module, optimizer)
    start = perf_counter()
    if job.command:
        output = _run_command(job.command, job.program)
        seconds = perf_counter() - start
        module = source.parse_source(output, "<output>", source.create_context(source.load_bindings())).module
    else:
        run_passes(job.passes or "", module)
        seconds = perf_counter() - start
    cost_after, ops_after = _compute_cost_and_op_count(module, optimizer)
    return JobOutcome(
        status="ok",
        cost_before=cost_before,
        cost_after=cost_after,
        ops_before=ops_before,
        ops_after=ops_after,
        output_hash=_hash_module(module),
        seconds=seconds,
    )


def _run_command(command: list[str], program: bytes) -> bytes:
    Path(INPUT_FILE).write_bytes(program)
    arguments = [argument.replace("{input}", INPUT_FILE) for argument in command]
    process = subprocess.run(arguments, input=program if arguments == command else b"", capture_output=True)
    if process.returncode:
        stderr = process.stderr.decode(errors="replace")
        raise InputError(f"the command ended with status {process.returncode}: {stderr}".rstrip(": "))
    if not process.stdout.strip():  # Empty output would parse as an empty module, whose cost is 0.
        raise InputError("the command wrote no program to stdout")
    return process.stdout


def _compute_cost_and_op_count(module: Any, optimizer: Optimizer) -> tuple[float, int]:
    program = LiveProgram(module, HeadTable(optimizer.library.dialects))
    costs = optimizer.pipeline(program.heads).cost_cache
    functions = [function.walk() for function in collect_functions(program.root)]
    return sum(map(costs.compute_total_cost, functions)), sum(map(len, functions)) - len(functions)


def _hash_module(module: Any) -> str:
    return hash_bytes(print_module(module, 24).encode())[:16]
