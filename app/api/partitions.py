"""Dividing the functions of a module among processes."""

from collections.abc import Sequence
from typing import Any

from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.pipeline import split_into_batches
from eggfold.frontends.mlir.function_transfer import FunctionPath, measure_functions

type Partition = list[FunctionPath]


def partition_functions(module: Any, dialects: DeclaredDialects, jobs: int) -> list[Partition]:
    """Return at most `jobs` partitions of similar op counts, the largest first.

    Each is a contiguous sequence of the batches that a single process would form, so the result does not
    depend on `jobs`.
    """
    sizes = measure_functions(module, dialects)
    partitions: list[Partition] = [[] for _ in range(min(jobs, len(sizes)))]
    total, offset = sum(sizes.values()), 0
    for batch in split_into_batches(sizes):
        size = sum(sizes[path] for path in batch)
        partitions[int((offset + size / 2) / total * len(partitions))] += batch
        offset += size
    return sorted(filter(None, partitions), key=lambda paths: -sum(sizes[path] for path in paths))


def list_other_paths(partitions: Sequence[Partition], index: int) -> list[FunctionPath]:
    """Return the paths of all functions but those of `partitions[index]`."""
    return [path for other, paths in enumerate(partitions) if other != index for path in paths]
