"""MLIR's own passes, as a baseline to compare with. The optimizer never runs them."""

from importlib import import_module
from typing import Any

from eggfold.engine.errors import InputError, OptionError
from eggfold.frontends.mlir.bindings import get_bindings


def parse_pass_pipeline(passes: str, context: Any) -> Any:
    """Parse `passes`, a pipeline in `mlir-opt` syntax, with or without an enclosing `builtin.module(...)`."""
    bindings = import_module(get_bindings(context).__name__.removesuffix(".ir") + ".passmanager")
    pipeline = passes if passes.startswith("builtin.module(") else f"builtin.module({passes})"
    try:
        return bindings.PassManager.parse(pipeline, context=context)
    except ValueError as error:
        cause = str(error).strip().splitlines()[0].rpartition("error: ")[2]
        raise OptionError(f"error: cannot run the passes {passes}: {cause}") from None


def run_passes(passes: str, module: Any) -> None:
    try:
        parse_pass_pipeline(passes, module.context).run(module.operation)
    except get_bindings(module).MLIRError as error:
        raise InputError(f"error: {error}") from None
