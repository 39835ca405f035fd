"""Lowering a program to LLVM and running it, with `mlir-opt` and `mlir-runner` 22.

Optimizing never needs these tools. They are the independent check in tests, benchmarks and fuzzers.
"""

import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eggfold.engine.errors import EggfoldError

DEBIAN_PACKAGES = "mlir-22-tools, llvm-22-tools and libmlir-22"
TIMEOUT_SECONDS = 60.0

# Lowering passes call MLIR's own folders, some of which are unsound. Tensor ops, and then arith ops, are
# therefore lowered before the first pass that folds greedily.
_BUFFERIZATION_PASSES = (
    "one-shot-bufferize{allow-unknown-ops bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map}",
    "convert-shape-to-std",
    "one-shot-bufferize{copy-before-write}",
    "memref-expand",
)
_INDEX_ARITHMETIC_PASSES = ("lower-affine", "arith-expand")
LOWERING_PIPELINE = (
    *_BUFFERIZATION_PASSES,
    *_INDEX_ARITHMETIC_PASSES,
    "convert-to-llvm{allow-pattern-rollback=false filter-dialects=arith}",
    "convert-linalg-to-loops",
    "func.func(lower-vector-mask)",
    "convert-vector-to-scf{full-unroll}",
    "expand-strided-metadata",
    "affine-expand-index-ops",
    *_INDEX_ARITHMETIC_PASSES,
    "convert-scf-to-cf",
    "convert-vector-to-llvm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)


class RunError(EggfoldError):
    """A tool rejected the program, or the program crashed or timed out."""


class ToolsMissingError(EggfoldError):
    """MLIR's tools are not installed."""


@dataclass(frozen=True)
class MlirRunner:
    mlir_opt: Path
    mlir_runner: Path
    libraries: tuple[Path, ...]
    timeout: float = TIMEOUT_SECONDS

    @staticmethod
    def find_installation(timeout: float = TIMEOUT_SECONDS) -> MlirRunner:
        """Return the installation that contains `mlir-opt-22`, or else `mlir-opt`, from PATH."""
        if executable := shutil.which("mlir-opt-22") or shutil.which("mlir-opt"):
            mlir_opt = Path(executable).resolve()
            mlir_runner, library_directory = mlir_opt.with_name("mlir-runner"), mlir_opt.parents[1] / "lib"
            libraries = [
                max(library_directory.glob(f"libmlir_{name}.so.22*"), default=None)
                for name in ("c_runner_utils", "runner_utils")
            ]
            if mlir_runner.exists() and all(libraries):
                return MlirRunner(mlir_opt, mlir_runner, tuple(filter(None, libraries)), timeout)
        raise ToolsMissingError(
            f"error: running MLIR needs mlir-opt and mlir-runner 22 (Debian's {DEBIAN_PACKAGES})"
        )

    def opt(self, program: str, *flags: str) -> str:
        """Return the output of `mlir-opt` on `program`. With no `flags`, this verifies the program."""
        return self._run_tool([str(self.mlir_opt), *flags], program)

    def lower(self, program: str, pipeline: Sequence[str] = LOWERING_PIPELINE) -> str:
        return self.opt(program, f"--pass-pipeline=builtin.module({','.join(pipeline)})")

    def execute(self, lowered: str, level: int = 0, entry: str = "main") -> list[str]:
        """Execute `lowered` and return its output lines, with each address replaced by `0x`."""
        libraries = ",".join(map(str, self.libraries))
        flags = [f"-O{level}", f"-e={entry}", "-entry-point-result=void", f"-shared-libs={libraries}"]
        output = self._run_tool([str(self.mlir_runner), *flags], lowered)
        return [line.rstrip() for line in re.sub(r"\b0x[0-9a-f]+", "0x", output).splitlines()]

    def run(self, program: str, level: int = 0, entry: str = "main") -> list[str]:
        """Lower and execute `program`. `level` 0 exposes a hoisted division, and `level` 2 new poison."""
        return self.execute(self.lower(program), level, entry)

    def _run_tool(self, command: list[str], program: str) -> str:
        tool = Path(command[0]).name
        try:
            process = subprocess.run(
                command,
                input=program,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self.timeout,
            )
        except subprocess.TimeoutExpired:
            raise RunError(f"error: {tool} did not finish in {self.timeout:g} s") from None
        if process.returncode:
            raise RunError(
                f"error: {tool} ended with status {process.returncode}: {process.stderr.strip()[:1000]}"
            )
        return process.stdout
