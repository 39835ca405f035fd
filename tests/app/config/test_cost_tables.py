"""Cost tables in TOML: the costs that they define, and their diagnostics."""

import codecs

import pytest

from eggfold import EggfoldError, optimize
from tests.app.arith_programs import FACTOR


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('[ops]\n"arith.muli" = 10', 21),
        ("[ops]\narith.muli = 10\narith.addi = 0.5", 20.5),
        ('[ops]\n"arith.*" = 2\n"arith.constant" = 0', 6),
        ('base = "work"\n[ops]\n"arith.addi" = 5', pytest.approx(7, abs=0.1)),
    ],
)
def test_cost_table(table, expected, tmp_path):
    file = tmp_path / "costs.toml"
    file.write_bytes(codecs.BOM_UTF8 + f"version = 1\n{table}\n".replace("\n", "\r\n").encode())
    assert optimize(FACTOR, cost=file).report.cost_before == expected


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("[ops]\narith.muli = 1", "version is missing"),
        ("version = 2\n[ops]\narith.muli = 1", "costs.toml:1: error: version"),
        ("version = 1\nloop_wieght = 2\n[ops]\narith.muli = 1", ":2: .*did you mean loop_weight"),
        ("version = 1\n[ops]\narith.mulli = 1", "no op called arith.mulli; did you mean arith.muli"),
        ("version = 1\n[ops]\n'arth.*' = 1", "no op called arth"),
        ("version = 1\n[ops]\narith.muli = 1\nloop_weight = 2", "no op called loop_weight"),
        ("version = 1\n[ops]\narith.muli = 1\n'arith.muli' = 2", "listed twice"),
        *(
            (f"version = 1\n[ops]\narith.muli = {v}", ":3: .*arith.muli")
            for v in ("-1", "nan", "true", "'3'")
        ),
        ("version = 1\n[ops]\narith.muli = 1,5", "not TOML.*line 3"),
    ],
)
def test_invalid_cost_table_is_reported(table, cause, tmp_path):
    (tmp_path / "costs.toml").write_text(table)
    with pytest.raises(EggfoldError, match=cause):
        optimize(FACTOR, cost=tmp_path / "costs.toml")
