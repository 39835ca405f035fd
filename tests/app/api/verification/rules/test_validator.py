from pathlib import Path

import pytest

from eggfold.cli import main
from tests.paths import EXAMPLES_DIRECTORY

UNSOUND_RULES_PATH = str(Path(__file__).with_name("unsound_rules.py"))
EXAMPLES = sorted((EXAMPLES_DIRECTORY / "folds").glob("*.mlir"))

# The unsound rule can fire only after a sound rule has folded the divisor.
DIVISION = """
func.func @f(%x: i32) -> i32 {
  %c = arith.constant 16 : i32
  %0 = arith.muli %c, %c : i32
  %1 = arith.divsi %x, %0 : i32
  return %1 : i32
}"""
STALE_LOAD = """
func.func @f(%t: tensor<4xi32>, %i: index, %x: i32) -> i32 {
  %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %c = arith.constant 0 : index
  memref.store %x, %m[%c] : memref<4xi32>
  %0 = memref.load %m[%i] : memref<4xi32>
  return %0 : i32
}"""
STORE = """
func.func @f(%m: memref<i32>, %x: i32) {
  memref.store %x, %m[] : memref<i32>
  return
}"""


@pytest.mark.parametrize(
    "program, rule_name",
    [(DIVISION, "divsi_to_shift"), (STALE_LOAD, "load_ignores_writes"), (STORE, "erase_any_store")],
    ids=["pure", "memory", "restructuring"],
)
def test_validate_names_unsound_rule_and_writes_no_output(program, rule_name, tmp_path, capfd):
    source, output, rules = tmp_path / "in.mlir", tmp_path / "out.mlir", tmp_path / "one.py"
    source.write_text(program)
    rules.write_text(f"import runpy\n{rule_name} = runpy.run_path({UNSOUND_RULES_PATH!r})[{rule_name!r}]\n")
    argv = ["opt", str(source), "--add-rules", str(rules), "-o", str(output)]
    assert main([*argv, "--validate"]) == 1
    error = capfd.readouterr().err
    assert f"rule {rule_name}: a firing on this program is wrong" in error and "result after" in error
    assert not output.exists()
    assert main(argv) == 0


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_validate_accepts_sound_firings_and_keeps_output(example, capfd):
    assert main(["opt", str(example)]) == 0
    expected = capfd.readouterr().out
    assert main(["opt", str(example), "--validate"]) == 0
    validated = capfd.readouterr()
    assert validated.out == expected and " 0 unchecked" in validated.err
