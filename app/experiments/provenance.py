"""Identifying the code and the machine that produced a result."""

import os
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import eggfold.api
import eggfold.config
import eggfold.engine
import eggfold.frontends
import eggfold.rules
from eggfold.experiments.jobs import hash_bytes

CORE_PACKAGE = "eggfold"
HASHED_PACKAGES = ("egglog", "iree-base-compiler")
PACKAGES = (CORE_PACKAGE, *HASHED_PACKAGES, "highspy", "pydantic", "distributed", "matplotlib")


def get_package_versions() -> dict[str, str]:
    package_versions = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            package_versions[package] = version(package)
    return package_versions


def describe_machine() -> str:
    return f"{platform.platform()}, {os.cpu_count()} cores"


def compute_code_hashes() -> dict[str, str]:
    """Return a hash for each built-in rule set, and one for all other code that can change a result."""
    modules = {name: eggfold.rules.list_modules(name) for name in eggfold.rules.PHASES}
    paths = {name: {Path(str(module.__file__)) for module in modules[name]} for name in modules}
    packages = eggfold.api, eggfold.config, eggfold.engine, eggfold.frontends, eggfold.rules
    all_paths = {path for package in packages for path in Path(package.__path__[0]).rglob("*.py")}
    core = _read_sources({*all_paths, Path(__file__).with_name("measurement.py")}.difference(*paths.values()))
    hashes = {CORE_PACKAGE: hash_bytes(core + " ".join(map(version, HASHED_PACKAGES)).encode())}
    for name in modules:
        set_source = _read_sources(paths[name])
        imported_sources = [
            _read_sources(paths[other])
            for other in modules
            if other != name and any(module.__name__.encode() in set_source for module in modules[other])
        ]
        hashes[name] = hash_bytes(b"".join([set_source, *imported_sources]))
    return hashes


def _read_sources(paths: Iterable[Path]) -> bytes:
    return b"\0".join(path.read_bytes() for path in sorted(paths))
