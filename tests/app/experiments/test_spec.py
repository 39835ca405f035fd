"""An error in a spec is reported before any run starts."""

import sys

import pytest

from eggfold.cli import main
from eggfold.config.options import Options
from eggfold.experiments.planner import ExperimentPlan
from eggfold.experiments.spec import SETTINGS

INPUTS = 'inputs = ["*.mlir"]\n'


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "the key inputs is missing"),
        (INPUTS + "repeets = 2", "spec.toml:2: error: unknown key repeets; did you mean repeats?"),
        (INPUTS + "[grid]\nextracter = ['tree']", "unknown key grid.extracter; did you mean extractor?"),
        (INPUTS + "[grid]\nrepeats = 2", "unknown key grid.repeats; does it belong in another table?"),
        (INPUTS + "repeats = 0", "repeats: Input should be greater than or equal to 1, not 0"),
        (INPUTS + "repeats = true", "repeats: Input should be a valid integer"),
        (INPUTS + "timeout = nan", "timeout"),
        (INPUTS + "version = 2", "version"),
        (INPUTS + "[grid]\nrules = ['folds']", "grid.rules[0]: Input should be a valid list, not 'folds'"),
        (INPUTS + "[grid]\ncost = []", "grid.cost"),
        (INPUTS + "[grid]\ncost = ['count', 'count']", "'count' is listed twice"),
        (INPUTS + "[grid]\nextractor = ['best']", "no extractor called best"),
        (INPUTS + "[options]\nschedule = 'gone.py'", "gone.py"),
        (INPUTS + "[options]\ncost = 'count'\n[grid]\ncost = ['work']", "cost is set in both"),
        (INPUTS + "[ablation]\nrules = ['asociate']", "no rule matches asociate; did you mean associate?"),
        (INPUTS + "[ablation]\nsets = ['mine.py']", "mine.py is not among the sets"),
        (INPUTS + "[[baselines]]\nname = 'b'", "baselines[0]: specify either passes or command"),
        (INPUTS + "[[baselines]]\nname = 'b'\ncommand = 'cat | cat'", "baselines[0].command"),
        (INPUTS + "[[baselines]]\nname = 'b'\npasses = 'canonicalise'", "canonicalise"),
        (INPUTS + "[[baselines]]\nname = 'eggfold'\npasses = 'cse'", "'eggfold' is listed twice"),
        ('inputs = ["*.mlir", "more/*.mlir"]', "more/*.mlir matches no file"),
        ("inputs = [", "not TOML"),
    ],
)
def test_invalid_spec_is_reported_before_any_run(spec, cause, study_writer, tmp_path, capfd):
    assert main(["experiment", str(study_writer(tmp_path, spec)), "-o", str(tmp_path / "out")]) == 1
    assert cause in capfd.readouterr().err
    assert not (tmp_path / "out").exists()


def test_every_option_can_be_set():
    """Each run has one process, and writes no program."""
    assert SETTINGS.keys() == Options.model_fields.keys() - {"jobs", "mlir_version"}


def test_spec_ignores_bom_and_crlf(study_writer, tmp_path):
    path = study_writer(tmp_path)
    expected = ExperimentPlan(path).runs
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert ExperimentPlan(path).runs == expected


def test_grid_is_cartesian_product(study_writer, tmp_path):
    spec = INPUTS + "split = false\n[grid]\nphases = [[['folds'], ['mine.py']]]\nnode_limit = ['auto', 5]"
    assert [(run.input, run.configuration) for run in ExperimentPlan(study_writer(tmp_path, spec)).runs] == [
        ("two.mlir", "phases=folds > mine.py node_limit=auto"),
        ("two.mlir", "phases=folds > mine.py node_limit=5"),
    ]


@pytest.mark.parametrize(("library", "extra"), [("matplotlib", "experiments"), ("distributed", "dask")])
def test_missing_library_error_shows_install_command(
    library, extra, study_writer, tmp_path, monkeypatch, capfd
):
    monkeypatch.setitem(sys.modules, library, None)
    assert main(["experiment", str(study_writer(tmp_path)), "-o", str(tmp_path), "--scheduler", ""]) == 1
    assert f'pip install ".[{extra}]"' in capfd.readouterr().err
