"""A minimal shell for `// RUN:` lines. `eggfold` and `FileCheck` run in this process, for speed."""

import io
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from eggfold.cli import main

_TOKEN = re.compile(r"""2>&1|2>|&&|\|\||>>|[|<>;&]|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s|<>;&])+""")
_REDIRECTIONS = ("<", ">", "2>")
_UNSUPPORTED = ("||", ">>", ";", "&")
_NOT_FOUND_STATUS = 127


@dataclass(frozen=True)
class CommandResult:
    status: int
    stdout: bytes
    stderr: str
    # The stderr of every `eggfold` command in the line, even if it was redirected.
    eggfold_stderr: str = ""


def run_line(line: str) -> CommandResult:
    """Run pipelines joined by `&&`. A pipeline fails if any of its commands does."""
    tokens = _TOKEN.findall(line)
    if unsupported := [token for token in tokens if token in _UNSUPPORTED]:
        raise ValueError(f"a RUN line cannot use {unsupported[0]}")
    status, stdout, stderr, eggfold_stderr = 0, b"", "", ""
    for pipeline in _split_tokens(tokens, "&&"):
        piped = b""
        for command in _split_tokens(pipeline, "|"):
            result = _run_redirected(command, piped)
            status, piped = status or result.status, result.stdout
            stderr, eggfold_stderr = stderr + result.stderr, eggfold_stderr + result.eggfold_stderr
        stdout += piped
        if status:
            break
    return CommandResult(status, stdout, stderr, eggfold_stderr)


def run_command(argv: list[str], stdin: bytes = b"") -> CommandResult:
    if argv[0] == "not" and argv[1:]:
        negated_result = run_command(argv[1:], stdin)
        failed_cleanly = 0 < negated_result.status < _NOT_FOUND_STATUS
        return CommandResult(
            0 if failed_cleanly else negated_result.status or 1,
            negated_result.stdout,
            negated_result.stderr,
            negated_result.eggfold_stderr,
        )
    if argv[0] == "eggfold":
        result = _run_in_process(lambda: main(argv[1:]), stdin)
        return CommandResult(result.status, result.stdout, result.stderr, result.stderr)
    if argv[0] in ("FileCheck", "filecheck"):
        return _run_in_process(lambda: _run_filecheck(argv), stdin)
    try:
        process = subprocess.run(argv, input=stdin, capture_output=True)
    except FileNotFoundError:
        return CommandResult(_NOT_FOUND_STATUS, b"", f"{argv[0]}: command not found\n")
    return CommandResult(process.returncode, process.stdout, process.stderr.decode(errors="replace"))


def _split_tokens(tokens: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _run_redirected(tokens: list[str], stdin: bytes) -> CommandResult:
    argv: list[str] = []
    files: dict[str, Path] = {}
    remaining_tokens = iter(token for token in tokens if token != "2>&1")
    for token in remaining_tokens:
        if token in _REDIRECTIONS:
            files[token] = Path(*shlex.split(next(remaining_tokens, "")))
        else:
            argv += shlex.split(token)
    if not argv:
        raise ValueError("a command is missing")
    result = run_command(argv, files["<"].read_bytes() if "<" in files else stdin)
    stdout, stderr = result.stdout, result.stderr
    if "2>&1" in tokens:  # eggfold writes its output last, so this is the order that a terminal shows.
        stdout, stderr = stderr.encode() + stdout, ""
    if ">" in files:
        files[">"].write_bytes(stdout)
    if "2>" in files:
        files["2>"].write_bytes(stderr.encode())
    return CommandResult(
        result.status, b"" if ">" in files else stdout, "" if "2>" in files else stderr, result.eggfold_stderr
    )


def _run_filecheck(argv: list[str]) -> int:
    from filecheck.matcher import Matcher
    from filecheck.options import parse_argv_options

    return int(Matcher.from_opts(parse_argv_options(list(argv))).run())


def _run_in_process(program: Callable[[], int], stdin: bytes) -> CommandResult:
    buffers = io.BytesIO(stdin), io.BytesIO(), io.BytesIO()
    reader, out, err = (io.TextIOWrapper(buffer, "utf-8", write_through=True) for buffer in buffers)
    with patch.object(sys, "stdin", reader), redirect_stdout(out), redirect_stderr(err):
        status = program()
    return CommandResult(status, buffers[1].getvalue(), buffers[2].getvalue().decode(errors="replace"))
