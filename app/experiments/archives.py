"""Archiving the files that a job needs, since the machine that runs it may not have access to them."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from eggfold.experiments.jobs import hash_bytes

FILE_OPTIONS = ("rules", "phases", "add_rules", "cost", "extractor", "schedule")


def map_option_paths(options: Mapping[str, Any], map_path: Callable[[str], str]) -> dict[str, Any]:
    """Return a copy of `options` with each file name replaced by `map_path(name)`."""

    def map_value(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(map_value, value))
        return map_path(value) if value.lower().endswith((".py", ".toml")) else value

    return {key: map_value(value) if key in FILE_OPTIONS else value for key, value in options.items()}


class JobArchive:
    """The files of one job. File names are relative to the spec's directory."""

    def __init__(self, directory: Path, hashes: dict[str, str]) -> None:
        self.files: dict[str, bytes] = {}
        self._directory = directory
        self._hashes = hashes

    def add_file(self, name: str) -> str:
        """Add the file `name` and the sibling modules that it imports. Return its path in the archive."""
        path, source_directory = self._directory / name, Path(name).parent
        archive_directory = Path(hash_bytes(str(source_directory).encode())[:8])
        for relative_path in [Path(path.name), *(_find_local_imports(path) if path.suffix == ".py" else ())]:
            content = self.files[str(archive_directory / relative_path)] = (
                path.parent / relative_path
            ).read_bytes()
            self._hashes[str(source_directory / relative_path)] = hash_bytes(content)
        return str(archive_directory / path.name)

    def add_command_files(self, arguments: Sequence[str]) -> list[str]:
        """Add each file that `arguments` names by a relative path, and return them with the archive's paths.

        A first argument without a slash is not a path: it is looked up on PATH.
        """
        path_flags = [index > 0 or "/" in argument for index, argument in enumerate(arguments)]
        return [
            self.add_file(argument)
            if may_be_path and not os.path.isabs(argument) and os.path.isfile(self._directory / argument)
            else argument
            for argument, may_be_path in zip(arguments, path_flags, strict=True)
        ]


def get_tool_fingerprints(arguments: Sequence[str]) -> list[str]:
    """Return the size and mtime of each installed file in `arguments`. Such files may be too big to hash."""
    paths = [path for path in (shutil.which(arguments[0]) or "", *arguments[1:]) if os.path.isabs(path)]
    return [f"{os.path.getsize(path)} {os.path.getmtime(path)}" for path in paths if os.path.isfile(path)]


def _find_local_imports(path: Path) -> list[Path]:
    finder = ModuleFinder(path=[str(path.parent)])
    with suppress(SyntaxError, ImportError):  # Running the file reports these errors, with their location.
        finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return sorted(Path(file).relative_to(path.parent) for file in files if file)
