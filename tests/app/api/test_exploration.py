import json
import re
from functools import cache

import pytest

import eggfold
from eggfold.cli import main
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.printer import print_module
from tests.paths import EXAMPLES_DIRECTORY

ADDRESS_PATH = EXAMPLES_DIRECTORY / "exploring/address.mlir"
SIZES = (7, 31, 3, 19, 11, 5)


def parse_module(text):
    return source.parse_source(text, "<listed>", source.create_context(source.load_bindings())).module


def make_matmul_chain(variant):
    def format_matrix_type(i, j):
        return f"tensor<{SIZES[i]}x{SIZES[j]}xi32>"

    lines, left = ["%zero = arith.constant 0 : i32"], "%m0"
    for k in range(1, 5):
        types, result = (
            f"{format_matrix_type(0, k)}, {format_matrix_type(k, k + 1)}",
            format_matrix_type(0, k + 1),
        )
        product = f"linalg.matmul ins({left}, %m{k} : {types}) outs(%z{k} : {result})"
        if variant == "constant":
            lines.append(f"%z{k} = arith.constant dense<0> : {result}")
        elif variant == "fill":
            lines.append(f"%e{k} = tensor.empty() : {result}")
            lines.append(f"%z{k} = linalg.fill ins(%zero : i32) outs(%e{k} : {result}) -> {result}")
        else:
            product = f"stablehlo.dot_general {left}, %m{k}, contracting_dims = [1] x [0] : ({types})"
        lines.append(f"%p{k} = {product} -> {result}")
        left = f"%p{k}"
    arguments = ", ".join(f"%m{k}: {format_matrix_type(k, k + 1)}" for k in range(5))
    body = "\n".join(lines)
    result_type = format_matrix_type(0, 5)
    return f"func.func @f({arguments}) -> {result_type} {{\n{body}\nreturn {left} : {result_type}\n}}"


@cache
def enumerate_parenthesizations(i, j):
    """Map each parenthesization of matrices `i` to `j` to its number of scalar multiplications."""
    if i == j:
        return {f"%m{i}": 0}
    return {
        f"({left} {right})": left_cost + right_cost + SIZES[i] * SIZES[k + 1] * SIZES[j + 1]
        for k in range(i, j)
        for left, left_cost in enumerate_parenthesizations(i, k).items()
        for right, right_cost in enumerate_parenthesizations(k + 1, j).items()
    }


def parse_parenthesization(text):
    terms = {}
    for name, left, right in re.findall(
        r"(%\w+) = (?:linalg.matmul ins\(|stablehlo.dot_general )(%\w+), (%\w+)", text
    ):
        terms[name] = f"({terms.get(left, left)} {terms.get(right, right)})"
    return terms[re.search(r"return (%\w+)", text)[1]]


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["constant", "fill", "dot_general"])
@pytest.mark.parametrize("value", [None, "%p4"])
def test_five_matrices_have_fourteen_parenthesizations_in_cost_order(variant, value):
    (listing,) = eggfold.explore(make_matmul_chain(variant), k=50, value=value).functions
    expected = enumerate_parenthesizations(0, 4)
    assert len(expected) == 14 and listing.complete
    actual = [parse_parenthesization(alternative.mlir) for alternative in listing.alternatives]
    assert sorted(actual) == sorted(expected)
    costs = [alternative.cost for alternative in listing.alternatives]
    assert costs == sorted(costs) and actual[0] == min(expected, key=expected.get)
    if variant == "dot_general":
        assert [expected[term] for term in actual] == sorted(expected.values())
    for alternative in listing.alternatives:
        assert eggfold.optimize(alternative.mlir, rules=[]).report.cost_before == pytest.approx(
            alternative.cost
        )


def test_small_k_lists_cheapest_and_reports_incomplete():
    (listing,) = eggfold.explore(make_matmul_chain("dot_general"), k=3).functions
    expected = enumerate_parenthesizations(0, 4)
    assert [parse_parenthesization(alternative.mlir) for alternative in listing.alternatives] == sorted(
        expected, key=expected.get
    )[:3]
    assert not listing.complete


def test_alternatives_start_with_opt_output_and_include_subsumed_ops():
    text = ADDRESS_PATH.read_text()
    alternatives = eggfold.explore(text).functions[0].alternatives
    printed = [print_module(parse_module(alternative.mlir)) for alternative in alternatives]
    assert printed[0] == eggfold.optimize(text).program
    assert len(set(printed)) == len(printed)
    assert any("%base = arith.addi %start, %zero" in alternative.mlir for alternative in alternatives)


MEMORY_PROGRAM = """
func.func private @g(i32) -> (i32, i32)
func.func @other() { return }
func.func @f(%m: memref<i32>, %v: i32) -> i32 {
  %pair:2 = func.call @g(%v) : (i32) -> (i32, i32)
  memref.store %pair#1, %m[] : memref<i32>
  %loaded = memref.load %m[] : memref<i32>
  %callee = func.constant @g : (i32) -> (i32, i32)
  %none = arith.subi %v, %v : i32
  %7 = arith.addi %loaded, %none : i32
  return %7 : i32
}"""


@pytest.mark.parametrize("value", [None, "%loaded", "%7", "%v", "%pair#1", "none", "%callee"])
def test_each_alternative_parses_standalone(value):
    (listing,) = eggfold.explore(MEMORY_PROGRAM, function="f", value=value).functions
    assert listing.alternatives
    for alternative in listing.alternatives:
        parse_module(alternative.mlir)
        assert "@other" not in alternative.mlir


def test_value_alternatives_use_memory_state_at_definition():
    alternatives = eggfold.explore(MEMORY_PROGRAM, value="%loaded").functions[0].alternatives
    assert ["memref.load" in alternative.mlir for alternative in alternatives] == [False, True]


def test_pattern_matches_terms_created_by_rules(capsys):
    assert main(["explore", str(ADDRESS_PATH), "--json", "--pattern", "arith.muli(x, arith.addi(y, z))"]) == 0
    matches = json.loads(capsys.readouterr().out)["functions"][0]["matches"]
    assert ("%sum", {"x": "%width", "y": "%row", "z": "%col"}) in [
        (m["value"], m["bindings"]) for m in matches
    ]
    pattern = "arith.muli(x, arith.addi(y, z))"
    assert not eggfold.explore(ADDRESS_PATH.read_text(), pattern=pattern, rules="folds").functions[0].matches


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--value", "%summ"], "no value called %summ; did you mean %sum?"),
        (["--function", "nothing"], "no function called nothing"),
        (["-k", "0"], "at least 1"),
        (["--pattern", "arith.addi(x,"], "pattern, column"),
        (["--pattern", "arith.addi(x, y, **z)"], "is not allowed in a pattern"),
        (["--pattern", "x"], "must be an op"),
        (["--pattern", "print(1)"], "not the name of an op"),
        (["--pattern", "arith.addi(x, 'text')"], "is not allowed in a pattern"),
    ],
)
def test_explore_rejects_invalid_arguments(flags, message, capsys):
    assert main(["explore", str(ADDRESS_PATH), *flags]) == 1
    captured = capsys.readouterr()
    assert message in captured.err and not captured.out


def test_alternative_includes_only_referenced_symbols():
    text = """
    memref.global "private" @table : memref<i32>
    memref.global "private" @unused : memref<i32>
    func.func @f1() { return }
    func.func @"odd name"() { return }
    module @inner { func.func @g() { return } }
    func.func @f10() { %m = memref.get_global @table : memref<i32>  return }
    func.func @f() { func.call @f10() : () -> ()  return }"""
    (alternative,) = eggfold.explore(text, function="f").functions[0].alternatives
    parse_module(alternative.mlir)
    assert set(re.findall(r'@[\w"]+', alternative.mlir)) == {"@f", "@f10", "@table"}
