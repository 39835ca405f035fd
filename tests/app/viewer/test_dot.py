"""The Graphviz output of the viewer."""

import eggfold
from eggfold.cli import main
from tests.app.viewer.sample_programs import EXPLORING_DIRECTORY, TAG, TAGGED_PROGRAM


def test_dot_lists_every_node_and_escapes_quotes(capsys):
    assert main(["explore", str(EXPLORING_DIRECTORY / "chain.mlir"), "--dot", "-"]) == 0
    products = [line for line in capsys.readouterr().out.splitlines() if "stablehlo.dot_general" in line]
    assert len(products) == 20 and sum("filled" in line for line in products) == 4
    assert f'note = \\"{TAG}\\"' in eggfold.view(TAGGED_PROGRAM).dot()
