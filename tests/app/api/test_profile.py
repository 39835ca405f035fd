"""The per-rule profile of an optimization."""

import pytest

import eggfold
from eggfold import optimize
from eggfold.cli import main
from eggfold.engine import Dialect, rewrite, variables
from eggfold.engine.saturation.profiler import Profiler
from tests.app.arith_programs import FACTOR, SUM, make_function
from tests.paths import RULES_DIRECTORY

arith = Dialect("arith")
x, y, z = variables("x y z")


@pytest.mark.parametrize("path", sorted(RULES_DIRECTORY.glob("affine/*.mlir"))[:3], ids=lambda p: p.stem)
def test_profiling_does_not_change_output(path):
    profiler, text = Profiler(), path.read_text()
    profiled, unprofiled = optimize(text, observer=profiler), optimize(text)
    assert profiled.program == unprofiled.program
    firings = sum(
        rule_profile.firings for iteration in profiler.iterations for rule_profile in iteration.rules.values()
    )
    assert firings == sum(unprofiled.report.firings.values())


def test_profile_reports_used_rules():
    program = make_function("p muli a b", "q muli a c", "o addi q zero", "r addi p d", "s addi r o")
    rules = eggfold.profile(program, extractor="exact").rules
    assert {name for name, rule_profile in rules.items() if rule_profile.used} == {
        "add_zero",
        "associate",
        "factor",
    }
    assert rules["distribute"].firings and rules["factor"].used == 1
    assert all(
        rule_profile.used <= rule_profile.firings <= rule_profile.matches and rule_profile.seconds
        for rule_profile in rules.values()
    )


def test_profile_names_rule_that_causes_growth(tmp_path, capfd):
    expansive_rule = rewrite(
        arith.addi(x, y), arith.subi(arith.addi(x, arith.xori(x, y)), arith.subi(arith.xori(x, y), y))
    )
    profile = eggfold.profile(FACTOR, rules=["folds", expansive_rule], node_limit=300)
    assert list(profile.growth) == [name for name in profile.rules if name.startswith("test_profile")]
    (tmp_path / "sum.mlir").write_text(SUM)
    assert main(["opt", "--profile", str(tmp_path / "sum.mlir")]) == 0
    assert "growth comes from: associate" in capfd.readouterr().err
