import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import eggfold
from tests.paths import EXAMPLES_DIRECTORY

EXPLORING_DIRECTORY = EXAMPLES_DIRECTORY / "exploring"


def test_runs_accumulate_and_use_only_named_rules():
    workbench = eggfold.Workbench(EXPLORING_DIRECTORY / "address.mlir")
    input_cost = workbench.extract().cost
    assert workbench.run("factor") == "saturated"
    assert workbench.extract().cost == input_cost  # the addition of zero prevents the match
    workbench.run("add_zero")
    cost_without_zero = workbench.extract().cost
    workbench.run(["fac*"])
    assert workbench.extract().cost < cost_without_zero < input_cost
    assert all(step.replayed for step in workbench.page().function_views[0].explanation.steps)


def test_single_iterations_match_full_run():
    stepwise, single_run = (eggfold.Workbench(EXPLORING_DIRECTORY / "chain.mlir") for _ in range(2))
    assert stepwise.run(iterations=1) == "iteration limit"
    assert "saturated" in (stepwise.run(iterations=1) for _ in range(100))
    assert single_run.run() == "saturated"
    pattern = "stablehlo.dot_general(a, b)"
    assert len(stepwise.query(pattern)) == len(single_run.query(pattern)) == 20
    assert stepwise.extract().cost == single_run.extract().cost


def test_programs_are_extracted_separately():
    workbench = eggfold.Workbench((EXPLORING_DIRECTORY / "address.mlir").read_text())
    workbench.run()
    assert workbench.add(EXPLORING_DIRECTORY / "chain.mlir") == 1
    assert "@chain" not in workbench.extract(0).mlir
    assert workbench.extract(0, cost="count").cost == 3
    assert workbench.extract(cost="count").cost == 5


def test_unknown_rule_and_missing_program_are_errors():
    workbench = eggfold.Workbench()
    with pytest.raises(eggfold.EggfoldError, match="did you mean factor"):
        workbench.run("factr")
    with pytest.raises(eggfold.EggfoldError, match="no program"):
        workbench.extract()


@pytest.mark.slow
def test_notebook_runs_and_displays_viewer(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    notebook = nbformat.read(EXPLORING_DIRECTORY / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": EXPLORING_DIRECTORY}}).execute()
    html = notebook.cells[-1].outputs[-1].data["text/html"]
    assert html.startswith("<iframe") and "@address" in html
