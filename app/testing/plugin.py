"""The pytest hook that collects `.mlir` files, and the test factory for rules."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from eggfold.api.verification.rules.checker import RuleChecker
from eggfold.config.options import RuleSource
from eggfold.engine import Rule
from eggfold.testing.mlir_runner import MlirRunner, ToolsMissingError
from eggfold.testing.shell import CommandResult, run_line

# eggfold recovers from an internal error and still writes a correct program, but the test must fail.
INTERNAL_ERROR_PREFIX = "warning: internal:"
REQUIRE_TOOLS_VARIABLE = "EGGFOLD_REQUIRE_TOOLS"


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, list[Any], list[Any]]:
    """Collect `.mlir` files. As a wrapper, it adds a file once even if several `conftest.py` import it."""
    collectors = yield
    should_collect = file_path.suffix == ".mlir" and not any(
        isinstance(collector, MlirFile) for collector in collectors
    )
    return [*collectors, MlirFile.from_parent(parent, path=file_path)] if should_collect else collectors


def rule_tests(*rules: RuleSource, only: str | Sequence[str] = ()) -> Callable[[Rule], None]:
    """Return a test, parametrized by rule, that fails unless the rule is proved or tested.

    The arguments are those of `eggfold.check`, but relative paths start at the calling file's directory.
    """
    caller_directory = Path(sys._getframe(1).f_code.co_filename).parent
    sources = [
        caller_directory / source
        if isinstance(source, str | Path) and Path(source).suffix == ".py"
        else source
        for source in rules
    ]
    checker = RuleChecker(sources, only)

    @pytest.mark.parametrize("rule", checker.rules, ids=lambda rule: rule.name)
    def test_rule(rule: Rule) -> None:
        if not (verdict := checker.check_rule(rule)).ok:
            pytest.fail(str(verdict), pytrace=False)

    return test_rule


def require_runner() -> MlirRunner:
    """Return a runner for MLIR's tools. If they are missing, skip, or fail if EGGFOLD_REQUIRE_TOOLS is 1."""
    try:
        return MlirRunner.find_installation()
    except ToolsMissingError as error:
        reason = str(error).removeprefix("error: ")
    if os.environ.get(REQUIRE_TOOLS_VARIABLE) == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def run_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each command with its line number. A trailing backslash continues it on the next RUN line."""
    start_line, command = 0, ""
    for line_number, line in enumerate(text.split("\n"), 1):
        if match := re.match(r"\s*//\s*RUN:(.*)", line):
            start_line, command = start_line or line_number, command + match[1].rstrip()
            if not command.endswith("\\"):
                yield start_line, command.strip()
                start_line, command = 0, ""
            command = command.removesuffix("\\")
    if start_line:
        yield start_line, command.strip()


def check_run_line(command: str, where: str = "") -> CommandResult:
    """Run `command`, and fail the test on a nonzero exit status or an internal error."""
    result = run_line(command)
    if result.status or INTERNAL_ERROR_PREFIX in result.eggfold_stderr:
        cause = f"ended with status {result.status}" if result.status else "reported an internal error"
        stderr = result.stderr if result.status else result.eggfold_stderr
        pytest.fail(
            f"{where}{command}\n{cause}\n{stderr}{result.stdout.decode(errors='replace')}", pytrace=False
        )
    return result


class MlirFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        if commands := list(run_lines(self.path.read_text("utf-8-sig", errors="replace"))):
            yield RunLinesItem.from_parent(self, name="RUN", commands=commands)


class RunLinesItem(pytest.Item):
    """A file's RUN lines are one test, since a later one may read what an earlier one wrote to `%t`."""

    def __init__(self, *, commands: list[tuple[int, str]], **node: Any) -> None:
        super().__init__(**node)
        self.commands = commands

    def runtest(self) -> None:
        with TemporaryDirectory() as temporary_directory:
            paths = {"%s": self.path, "%S": self.path.parent, "%t": Path(temporary_directory, "t")}
            substitutions = {"%%": "%"} | {key: shlex.quote(str(path)) for key, path in paths.items()}
            for line, command in self.commands:
                check_run_line(
                    re.sub("%[sSt%]", lambda key: substitutions[key[0]], command), f"{self.path}:{line}: "
                )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.commands[0][0] - 1, self.path.name
