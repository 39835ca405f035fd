"""Programs that an unsound rule miscompiles. EXPECT lines are their output; FORBID lines must not match."""

import re
import shlex

import pytest

from eggfold.testing import check_run_line
from tests.paths import TRAPS_DIRECTORY

pytestmark = pytest.mark.slow


TRAPS = sorted(TRAPS_DIRECTORY.glob("*.mlir"))


def read_directives(trap, name):
    return re.findall(rf"(?m)^// {name}: ?(.*)$", trap.read_text())


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap.stem)
def test_trap(trap, request):
    optimized = check_run_line(f"eggfold opt {shlex.quote(str(trap))}").stdout.decode()
    for pattern in read_directives(trap, "FORBID"):
        assert not re.search(pattern, optimized)

    runner = request.getfixturevalue("runner")
    runner.opt(optimized)
    if expected := read_directives(trap, "EXPECT"):
        lowered = runner.lower(optimized)
        assert runner.execute(lowered, level=0) == expected
        assert runner.execute(lowered, level=2) == expected
