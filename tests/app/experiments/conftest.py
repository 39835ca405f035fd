import pytest

PROGRAMS = """
func.func @shared(%a: i32, %b: i32, %c: i32) -> i32 {
  %p = arith.muli %a, %b : i32
  %q = arith.muli %a, %c : i32
  %r = arith.addi %p, %q : i32
  return %r : i32
}
// -----
// Only a comment.
// -----
func.func @same(%a: i32) -> i32 {
  %r = arith.andi %a, %a : i32
  return %r : i32
}
"""

RULES = """
from eggfold.engine import rewrite
from study_names import arith, x, y, z

pull_out = rewrite(arith.addi(arith.muli(x, y), arith.muli(x, z)), arith.muli(x, arith.addi(y, z)))
and_self = rewrite(arith.andi(x, x), x)
never = rewrite(arith.ori(x, x), x)
"""

NAMES_MODULE = (
    "from eggfold.engine import Dialect, variables\narith = Dialect('arith')\nx, y, z = variables('x y z')\n"
)

SPEC = """
inputs = ["*.mlir"]
repeats = 2
[options]
cost = "costs.toml"
[grid]
rules = [[], ["mine.py"]]
[ablation]
rules = ["*"]
[[baselines]]
name = "mlir"
passes = "canonicalize,cse"
"""


@pytest.fixture(scope="session")
def study_writer():
    """A function that writes a small study, with rules and a cost table, and returns the path of its spec."""

    def write_study(directory, spec=SPEC, **extra_files):
        directory.mkdir(exist_ok=True)
        files = {"two.mlir": PROGRAMS, "mine.py": RULES, "study_names.py": NAMES_MODULE, "spec.toml": spec}
        files["costs.toml"] = "version = 1\n[ops]\narith.muli = 10"
        for name, text in (files | extra_files).items():
            (directory / name).write_text(text)
        return directory / "spec.toml"

    return write_study
