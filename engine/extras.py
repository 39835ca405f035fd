"""Importing a library that comes with an optional extra."""

from importlib import import_module
from typing import Any

from eggfold.engine.errors import EggfoldError


def import_optional_module(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        command = f'pip install ".[{extra}]"'
        raise EggfoldError(
            f"error: {error.name} is not installed; in a clone of eggfold, run: {command}"
        ) from None
