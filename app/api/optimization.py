"""Optimizing MLIR from Python."""

import gc
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property, lru_cache
from pickle import PicklingError
from typing import Any, NamedTuple

from eggfold.api.partitions import Partition, list_other_paths, partition_functions
from eggfold.api.report import Report
from eggfold.api.run_summary import RunSummary
from eggfold.config.options import Options
from eggfold.config.rule_registry import load_cost_model, load_registry
from eggfold.config.strategies import CheckedExtractor, find_extractor, find_schedule
from eggfold.engine import Op
from eggfold.engine.errors import EggfoldError
from eggfold.engine.extraction.costs import CostCache
from eggfold.engine.ir.dead_code import preserve_unused_results
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.locking import synchronized
from eggfold.engine.pipeline import Pipeline, collect_functions
from eggfold.engine.processes import WorkerPool, pickle_arguments, unpickle_arguments
from eggfold.engine.saturation.observer import Observer
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.bytecode import MAGIC
from eggfold.frontends.mlir.conversion import LiveProgram
from eggfold.frontends.mlir.function_transfer import (
    FunctionPath,
    SerializedModule,
    TransferError,
    check_transferable,
    export_functions,
    import_functions,
    resolve_paths,
    serialize_module,
)
from eggfold.frontends.mlir.printer import check_bytecode_version, print_module, write_bytecode

Progress = Callable[[int, int], None]
"""A callback that takes the number of ops processed and the total number of ops."""


class Optimizer:
    """Loads and compiles its rules once, for any number of programs."""

    @synchronized
    def __init__(self, options: Options | None = None, **changes: Any) -> None:
        self.options = Options.of(options, **changes)
        self.library = load_registry(self.options)
        self.model = load_cost_model(self.options.cost, self.library.dialects)
        self._extractor = find_extractor(self.options.extractor)
        self._schedule = find_schedule(self.options.schedule)
        self._phases = self.library.compile_phases()

    @cached_property
    def contexts(self) -> source.ContextPool:
        return source.ContextPool(source.load_bindings())

    def pipeline(self, heads: HeadTable, observer: Observer | None = None) -> Pipeline:
        options = self.options
        cost_cache = CostCache(self.model, options.lower)
        extraction = CheckedExtractor(self._extractor, options.extractor_time_limit)
        settings = options.limits, options.fast_math, extraction, observer
        bounds_cost = options.extractor == "greedy"
        return Pipeline(
            heads,
            self._phases,
            cost_cache,
            *settings,
            schedule=self._schedule,
            bounds_cost=bounds_cost,
        )

    @synchronized
    def run(self, module: Any, progress: Progress | None = None, observer: Observer | None = None) -> Report:
        """Optimize a live module, or any op with regions, in place. After an error it is unchanged."""
        start, jobs = time.perf_counter(), self.options.jobs
        partitions = partition_functions(module, self.library.dialects, jobs) if jobs > 1 else []
        summary = serial_reason = None
        if len(partitions) > 1 and observer:
            serial_reason = "profiling and validation observe a single process"
        elif len(partitions) > 1:
            try:
                summary = self._run_in_parallel(module, partitions, progress)
            except (TransferError, PicklingError) as error:
                serial_reason = str(error)
        if summary is None:
            program, summary = self._optimize_functions(module, [], progress, observer)
            _write_program(program, summary)
        user_rules = {
            rule.name: rule for rule in self.library.rules if rule not in self.library.builtin_rules
        }
        return summary.build_report(user_rules, time.perf_counter() - start, serial_reason)

    def _run_in_parallel(
        self, module: Any, partitions: list[Partition], progress: Progress | None
    ) -> RunSummary:
        """Optimize `partitions[0]` here, and each other partition in a worker."""
        arguments = pickle_arguments(self.options), serialize_module(module)
        with WorkerPool(len(partitions) - 1) as pool:
            futures = [
                pool.submit(_optimize_in_worker, *arguments, list_other_paths(partitions, index))
                for index in range(1, len(partitions))
            ]
            other_paths = list_other_paths(partitions, 0)
            check_transferable(resolve_paths(module, other_paths))
            program, summary = self._optimize_functions(module, other_paths, progress)
            # Nothing is written until every worker has succeeded.
            results = [pool.wait_for_result(future) for future in futures]
        _write_program(program, summary)
        for paths, (bytecode, worker_summary) in zip(partitions[1:], results, strict=True):
            import_functions(module, bytecode, paths)
            summary.add_summary(worker_summary)
        if self.options.lower:
            summary.illegal_ops = self._count_illegal_ops(LiveProgram(module, program.heads).root)
        return summary

    def _optimize_functions(
        self,
        module: Any,
        excluded_paths: Sequence[FunctionPath],
        progress: Progress | None = None,
        observer: Observer | None = None,
    ) -> tuple[LiveProgram, RunSummary]:
        """Optimize the model of all functions but those at `excluded_paths`, and do not write it yet."""
        excluded = set(resolve_paths(module, excluded_paths))
        # A user's rule may inspect another function through `Editor.symbol`.
        program = LiveProgram(
            module, HeadTable(self.library.dialects), excluded if self.options.is_shipped else ()
        )
        pipeline = self.pipeline(program.heads, observer)
        functions = [
            function for function in collect_functions(program.root) if function.handle not in excluded
        ]
        before = [function.walk() for function in functions]
        cost_before = sum(map(pipeline.cost_cache.compute_total_cost, before), 0.0)
        with preserve_unused_results(functions, program.heads) if self.options.keep_unused else nullcontext():
            pipeline.optimize_functions(
                {ops[0]: len(ops) for ops in before}, progress, len(functions) + len(excluded)
            )
        after = [function.walk() for function in functions]
        return program, RunSummary(
            statistics=pipeline.statistics,
            ops_before=sum(map(len, before)) - len(functions),
            ops_after=sum(map(len, after)) - len(functions),
            cost_before=cost_before,
            cost_after=sum(map(pipeline.cost_cache.compute_total_cost, after), 0.0),
            function_count=len(functions),
            rule_errors=pipeline.plan_cache.rule_errors,
            built_ops=pipeline.plan_cache.built_ops,
            gap=pipeline.extractor.gap if isinstance(pipeline.extractor, CheckedExtractor) else None,
            illegal_ops=self._count_illegal_ops(program.root),
        )

    def _count_illegal_ops(self, root: Op) -> Counter[str]:
        cost_cache, ops = (
            CostCache(self.model, self.options.lower),
            root.walk()[1:] if self.options.lower else [],
        )
        return Counter(op.name for op in ops if cost_cache.is_illegal(op.head))


def _write_program(program: LiveProgram, summary: RunSummary) -> None:
    summary.verifier_errors += [
        f"@{rejected.symbol} is left as it was: {rejected.diagnostic}" for rejected in program.write_module()
    ]


def _optimize_in_worker(
    pickled_options: bytes, serialized: SerializedModule, other_paths: list[FunctionPath]
) -> tuple[bytes, RunSummary]:
    gc.disable()  # Nearly all that is allocated stays live until the worker is killed.
    try:
        optimizer = Optimizer(*unpickle_arguments(pickled_options))
    except EggfoldError as error:  # A file has moved or changed since the parent loaded it.
        raise TransferError(f"a worker could not load the options: {error}") from error
    module = serialized.parse_module()
    program, summary = optimizer._optimize_functions(module, other_paths)
    _write_program(program, summary)
    return export_functions(module, other_paths), summary


class Result(NamedTuple):
    program: Any
    """Text for text, bytecode for bytecode, and for a live module the same module."""
    report: Report


@lru_cache(maxsize=8)
def _get_cached_optimizer(options: Options) -> Optimizer:
    return Optimizer(options)


@synchronized
def get_optimizer(options: Options | None = None, **changes: Any) -> Optimizer:
    """Return an optimizer. Files can change between calls, so only one that reads no file is cached."""
    options = Options.of(options, **changes)
    return _get_cached_optimizer(options) if options.is_shipped else Optimizer(options)


@synchronized
def optimize(
    program: Any, options: Options | None = None, *, observer: Observer | None = None, **changes: Any
) -> Result:
    """Optimize MLIR text, bytecode or a live module. The keywords are the fields of `Options`."""
    optimizer = get_optimizer(options, **changes)
    if not isinstance(program, str | bytes):
        return Result(program, optimizer.run(program, observer=observer))
    parsed = source.parse_source(program, "<input>", optimizer.contexts.get_context(program))
    report = optimizer.run(parsed.module, observer=observer).model_copy(update={"upgraded": parsed.upgraded})
    version = optimizer.options.mlir_version
    if isinstance(program, bytes) and program.startswith(MAGIC):
        check_bytecode_version(get_bindings(parsed.module), version)
        return Result(write_bytecode(parsed.module), report)
    return Result(print_module(parsed.module, version or parsed.version), report)
