"""Rule packs, installed by pip into a temporary directory."""

import os
import subprocess
import sys
import zipfile

import pytest

MODULES = {
    "tiny_pack.py": """\
from eggfold import Dialect, Effect, declare, rewrite, variables
tiny, x = Dialect("tiny"), variables("x")
ops = declare(tiny.flip, effect=Effect.PURE)
flip_twice = rewrite(tiny.flip(tiny.flip(x)), x)
""",
    "broken_pack.py": "import eggfold\nimport missing_dependency\n",
    "invalid_pack.py": """\
from eggfold import Dialect, rewrite, variables
arith, x = Dialect("arith"), variables("x")
typo = rewrite(arith.mulli(x, 1), x)
""",
}
METADATA = {
    "METADATA": "Metadata-Version: 2.1\nName: tiny-pack\nVersion: 1.0\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "RECORD": "",
    "entry_points.txt": "[eggfold.rules]\ntiny = tiny_pack\nbroken = broken_pack\ninvalid = invalid_pack\n",
}
PROGRAM = """
func.func @f(%a: i8) -> i8 {
  %0 = "tiny.flip"(%a) : (i8) -> i8
  %1 = "tiny.flip"(%0) : (i8) -> i8
  return %1 : i8
}
"""


@pytest.fixture(scope="module")
def eggfold_command(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pack")
    wheel, site_directory = directory / "tiny_pack-1.0-py3-none-any.whl", directory / "site"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in (
            MODULES | {f"tiny_pack-1.0.dist-info/{k}": v for k, v in METADATA.items()}
        ).items():
            archive.writestr(name, text)
    install_command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-index",
        "--target",
        site_directory,
        wheel,
    ]
    subprocess.run(install_command, check=True)

    def run_eggfold(*arguments):
        command, env = (
            [sys.executable, "-m", "eggfold", *arguments],
            os.environ | {"PYTHONPATH": str(site_directory)},
        )
        return subprocess.run(command, input=PROGRAM, capture_output=True, text=True, env=env, cwd=directory)

    return run_eggfold


@pytest.mark.slow
def test_pack_applies_only_when_named(eggfold_command):
    assert "return %arg0" in eggfold_command("opt", "--add-rules", "tiny").stdout
    assert eggfold_command("opt").stdout.count("tiny.flip") == 2


def test_packs_are_listed_despite_import_error(eggfold_command):
    result = eggfold_command("rules", "flip_twice")
    assert result.returncode == 0 and result.stdout.startswith("flip_twice  (equality, tiny)")
    assert "broken_pack.py:2:1: warning: rule pack broken" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("broken", "broken_pack.py:2:1: error: rule pack broken: ModuleNotFoundError"),
        ("invalid", "invalid_pack.py:3:16: error: there is no op called arith.mulli"),
        ("absent", "folds, algebra, broken, invalid, tiny"),
    ],
)
def test_invalid_pack_gives_one_line_error(eggfold_command, name, message):
    result = eggfold_command("opt", "--add-rules", name)
    assert result.returncode == 1 and message in result.stderr and result.stderr.count("\n") == 1
