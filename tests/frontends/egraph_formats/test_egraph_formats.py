import json
import math

import pytest
from egglog import bindings

from eggfold import EggfoldError, export, extract, optimize
from eggfold.cli import main
from eggfold.engine.errors import CostWarning

PROGRAM = """
func.func @f(%a: i32, %b: i32, %c: i32, %m: memref<i32>) -> (i32, i32) {
  %p = arith.muli %a, %b overflow<nsw> : i32
  %q = arith.muli %a, %c : i32
  %r = arith.addi %p, %q : i32
  %v = memref.load %m[] : memref<i32>
  %w = arith.xori %v, %a {note = "\\0A) ; \\22"} : i32
  return %r, %w : i32, i32
}
"""


def make_graph(nodes, roots=("r",)):
    """Build a serialized e-graph from `nodes`, whose items are `name: (eclass, cost, *children)`."""
    entries = {
        n: {"op": n, "eclass": c, "cost": k, "children": children} for n, (c, k, *children) in nodes.items()
    }
    return {"nodes": entries, "root_eclasses": roots, "comment": "keys of other tools"}


GRAPH_WITH_SHARING = make_graph(
    {
        "loop": ("r", 0, "pair"),
        "pair": ("r", 1, "a", "b"),
        "a": ("x", 4),
        "a2": ("x", 0, "s"),
        "b": ("y", 4),
        "b2": ("y", 0, "s"),
        "s": ("z", 6),
        "cyclic": ("e", 0, "cyclic"),
        "uses_cyclic": ("r", 0, "cyclic"),
    }
)


def test_export_extracts_to_cost_of_optimized_program():
    text = export(PROGRAM)
    document = json.loads(text)
    assert all(
        child in document["nodes"] for node in document["nodes"].values() for child in node["children"]
    )
    assert "eggfold.refine" in text
    report = optimize(PROGRAM).report
    for extractor in ("greedy", "tree", "exact"):
        assert extract(text, extractor).dag_cost == pytest.approx(report.cost_after, abs=1e-4)
    assert report.cost_after < report.cost_before


def test_egglog_runs_export_and_keeps_eclasses_distinct(tmp_path):
    (tmp_path / "f.mlir").write_text(PROGRAM)
    assert main(["export", str(tmp_path / "f.mlir"), "-o", str(tmp_path / "f.egg")]) == 0
    egraph = bindings.EGraph()
    outputs = egraph.run_program(*egraph.parse_program((tmp_path / "f.egg").read_text()))
    terms = [str(output) for output in outputs if isinstance(output, bindings.ExtractBest)]
    assert [term.count("arith.muli") for term in terms] == [1, 0] and "memref.load" in terms[1]

    egglog_graph, eggfold_graph = json.loads(egraph.serialize([]).to_json()), json.loads(export(PROGRAM))
    values = {node["eclass"] for node in egglog_graph["nodes"].values() if node["op"] == "class"}
    assert len(values) == len(eggfold_graph["class_data"])
    assert extract(json.dumps(egglog_graph), roots=sorted(values)).choices.keys() >= values


def test_extract_handles_external_graph_with_cycles():
    tree_result, exact_result = (
        extract(json.dumps(GRAPH_WITH_SHARING), "tree"),
        extract(json.dumps(GRAPH_WITH_SHARING), "exact"),
    )
    assert (tree_result.dag_cost, tree_result.tree_cost) == (9, 9)
    assert (exact_result.dag_cost, exact_result.tree_cost, exact_result.gap) == (7, 13, 0)
    assert exact_result.choices == {"r": "pair", "x": "a2", "y": "b2", "z": "s"}


def test_subsumed_nodes_are_not_chosen_and_default_cost_is_one():
    nodes = {"a": {"op": "a", "eclass": 7, "cost": 0, "subsumed": True}, "b": {"op": "b", "eclass": 7}}
    result = extract(json.dumps({"nodes": nodes, "root_eclasses": [7]}))
    assert (result.choices, result.dag_cost) == ({"7": "b"}, 1)


def test_extract_command_accepts_root_and_bom(tmp_path, capfd):
    (tmp_path / "g.json").write_text(json.dumps(GRAPH_WITH_SHARING, indent=1), "utf-8-sig", newline="\r\n")
    assert main(["extract", str(tmp_path / "g.json"), "--root", "x"]) == 0
    assert json.loads(capfd.readouterr().out)["choices"] == {"x": "a"}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a serialized e-graph"),
        (make_graph({"a": ("r", 1, "missing")}), "child missing"),
        (make_graph({"a": ("r", -1)}), "nodes.a.cost"),
        (make_graph({"a": ("r", float("nan"))}), "nodes.a.cost"),
        (make_graph({"a": ("r", 1, "a")}), "no finite term"),
        (make_graph({"a": ("x", 1)}), "root class r does not exist"),
        (make_graph({"a": ("x", 1)}, ()), "--root"),
        (make_graph({"a": ("r", 1)}) | {"eggfold": {"version": 2}}, "eggfold.version"),
    ],
)
def test_invalid_graph_is_reported(document, cause):
    with pytest.raises(EggfoldError, match=cause):
        extract(json.dumps(document))


def test_tree_cost_counts_repeated_root():
    result = extract(json.dumps(make_graph({"leaf": ("r", 3)}, roots=("r", "r"))))
    assert (result.dag_cost, result.tree_cost) == (3, 6)


@pytest.mark.parametrize("extractor", ["greedy", "tree", "exact"])
@pytest.mark.parametrize(
    ("costs", "expected_cost"),
    [((None, 5), 5), ((1e300, 1e200), 1e200), ((None, 1.7e308), 1.7e308), ((None, None), math.inf)],
)
def test_no_cost_is_clamped_and_null_is_infinite(extractor, costs, expected_cost):
    nodes = {"top": ("r", 0, "a"), "a": ("x", costs[0]), "b": ("x", costs[1])}
    result = extract(json.dumps(make_graph(nodes)), extractor)
    assert (result.dag_cost, result.tree_cost) == (expected_cost, expected_cost)


def test_exact_extractor_compares_huge_costs():
    nodes = {
        name: (node["eclass"], node["cost"] * 1e40 + 1, *node["children"])
        for name, node in GRAPH_WITH_SHARING["nodes"].items()
    }
    assert extract(json.dumps(make_graph(nodes)), "exact").dag_cost == pytest.approx(7e40)


def test_egglog_export_warns_of_capped_cost(tmp_path):
    (table := tmp_path / "costs.toml").write_text('version = 1\n[ops]\n"arith.muli" = 1e20\n')
    with pytest.warns(CostWarning, match=r"1e\+20 as"):
        export(PROGRAM, "egg", cost=str(table))
