"""Run the examples in README.md and docs/, each page in a temporary directory with a copy of examples/.

- A fence with `title="name"` writes that file, and is not run.
- `python` fences run in order and share their variables. `pycon` fences are doctests.
- In a `console` fence, each `$ ` command must print what follows it (stderr too); `...` matches any text.
  It may fail only if the page shows what it then prints.
- A fence marked `skip` (```` ```console skip ````) is not run, nor is one in another language, such as `sh`.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import pytest

from eggfold.testing import require_runner
from eggfold.testing.plugin import INTERNAL_ERROR_PREFIX
from tests.paths import DOCS_DIRECTORY, EXAMPLES_DIRECTORY, REPOSITORY_ROOT

PAGES = [REPOSITORY_ROOT / "README.md", *sorted(DOCS_DIRECTORY.rglob("*.md"))]
FENCE = re.compile(r"(?ms)^ *(?P<ticks>```+)(?P<language>\w*)(?P<info>[^\n]*)\n(?P<body>.*?)^ *(?P=ticks)$")
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")


def matches_output(expected, actual):
    """Return whether `actual` matches `expected`. Whitespace is collapsed, and `...` matches any text."""
    pieces = [" ".join(piece.split()) for piece in expected.split("...")]
    return re.fullmatch(".*".join(map(re.escape, pieces)), " ".join(actual.split())) is not None


def run_console(body, location):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    commands = COMMAND.findall(body)
    assert commands, f"{location}: a console fence without a `$ ` command"
    for command, expected in commands:
        if re.search(r"\bmlir-(opt|runner)-22\b", command):
            require_runner()
        completed = subprocess.run(
            ["bash", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"PATH": path},
            timeout=600,
        )
        message = f"{location}: $ {command}\nexit status {completed.returncode}, output:\n{completed.stdout}"
        assert matches_output(expected, completed.stdout), message
        assert (
            INTERNAL_ERROR_PREFIX not in completed.stdout and "Traceback (most recent" not in completed.stdout
        ), message
        if completed.returncode:
            assert re.search(r"\w", expected), message
            assert "error:" in expected or "error:" not in completed.stdout, message


def run_page(page, variables):
    text = page.read_text()
    for fence in FENCE.finditer(text):
        line = text.count("\n", 0, fence.start("body"))
        body, location = textwrap.dedent(fence["body"]), f"{page.name}:{line}"
        if title := re.search(r'title="(.+?)"', fence["info"]):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(body)
        elif "skip" in fence["info"].split():
            continue
        elif fence["language"] == "python":
            exec(compile("\n" * line + body, str(page), "exec"), variables)
        elif fence["language"] == "pycon":
            test = doctest.DocTestParser().get_doctest(body, variables, page.name, str(page), line)
            checker = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not checker.run(test, clear_globs=False).failed, location
            variables.update(test.globs)
        elif fence["language"] == "console":
            run_console(body, location)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    if EXAMPLES_DIRECTORY.exists():
        shutil.copytree(EXAMPLES_DIRECTORY, tmp_path / "examples")
    module = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    run_page(page, vars(module))


@pytest.mark.parametrize(
    "example",
    [
        "```console\n$ echo one\ntwo\n```",
        "```console\n$ echo one two\none ... three\n```",
        "```console\n$ false\n...\n```",
        "```python\nassert 1 == 2\n```",
        "```pycon\n>>> 1\n2\n```",
    ],
)
def test_incorrect_example_fails(example, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(example)
    with pytest.raises(AssertionError):
        run_page(page, {})


def test_skip_fence_is_not_run(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python skip\nran = 'skipped'\n```\n```python\nalso = 'ran'\n```")
    variables = {}
    run_page(page, variables)
    assert "also" in variables and "ran" not in variables
