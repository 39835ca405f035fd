"""An output file is replaced atomically."""

import signal
import subprocess
import sys

import pytest

INTERRUPTED_WRITE = """
import signal, sys
from eggfold.cli.files import open_output

number = signal.Signals[sys.argv[1]]
signal.signal(number, signal.SIG_DFL)
with open_output("out.mlir") as file:
    file.write(b"partial")
    signal.raise_signal(number)
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_signal_leaves_old_output_and_no_temporary_file(name, tmp_path):
    (tmp_path / "out.mlir").write_text("old")
    result = subprocess.run([sys.executable, "-c", INTERRUPTED_WRITE, name], cwd=tmp_path, timeout=60)
    assert result.returncode == -signal.Signals[name]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.mlir": "old"}
