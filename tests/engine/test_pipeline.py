import random
import subprocess
import sys

import pytest

from eggfold import EggfoldError, optimize
from eggfold.engine import Dialect, refine, rewrite, variables
from tests.engine.arith_programs import make_function
from tests.paths import TRAPS_DIRECTORY

arith = Dialect("arith")
x, y, z = variables("x y z")


def make_random_program(seed, op_count=12):
    rng = random.Random(seed)
    names, lines = ["%a", "%b", "%c", "%k"], ["%k = arith.constant 3 : i32"]
    for i in range(op_count):
        op = rng.choice(["addi", "subi", "muli", "xori", "andi"])
        lines.append(f"%v{i} = arith.{op} {rng.choice(names[-3:])}, {rng.choice(names)} : i32")
        names.append(f"%v{i}")
    return make_function(lines, result=names[-1])


def test_commutative_operands_are_canonicalized():
    programs = [make_function([f"%r = arith.muli {operands} : i32"]) for operands in ("%a, %b", "%b, %a")]
    assert optimize(programs[0]).program == optimize(programs[1]).program


def test_reassociated_sums_are_canonicalized():
    programs = [
        make_function([f"%p = arith.addi {first} : i32", f"%r = arith.addi {second} : i32"])
        for first, second in [("%a, %b", "%p, %c"), ("%c, %b", "%a, %p"), ("%c, %a", "%p, %b")]
    ]
    assert len({optimize(text).program for text in programs}) == 1


@pytest.mark.parametrize("seed", range(8))
def test_optimize_is_idempotent_and_algebra_never_increases_cost(seed):
    text = make_random_program(seed)
    first, report = optimize(text)
    assert optimize(first).program == first
    assert report.cost_after <= optimize(text, rules="folds").report.cost_after <= report.cost_before


def test_long_chain_folds_without_recursion_or_extra_iterations():
    def optimize_chain(length):
        lines = [
            "%one = arith.constant 1 : i32",
            *(f"%s{i + 1} = arith.addi %s{i}, %one : i32" for i in range(length)),
        ]
        return optimize(make_function(lines, "%s0: i32", f"%s{length}"), rules="folds")

    program, report = optimize_chain(3000)
    assert "arith.constant 3000" in program
    assert report.iterations <= optimize_chain(30).report.iterations


def test_deep_regions_need_no_recursion():
    depth = 1200
    inner = "%z = arith.subi %a, %a : i32\nvector.print %z : i32\n"
    text = make_function([f"scf.for %i{i} = %a to %b step %c : i32 {{" for i in range(depth)], result="%a")
    program = optimize(text.replace("return", inner + "}" * depth + "\nreturn"), rules="folds").program
    assert "arith.subi" not in program
    assert program.count("scf.for") == depth


def test_union_of_distinct_constants_raises_error_naming_rules():
    rules = [rewrite(arith.subi(x, x), value, name=name) for value, name in enumerate(["zero", "one"])]
    with pytest.raises(EggfoldError, match=r"constants 0 and 1 became equal.*zero .*one "):
        optimize(make_function(["%r = arith.subi %a, %a : i32"]), rules=rules)


def test_conflicting_refinements_are_allowed():
    rules = [refine(arith.divsi(x, x), 1, name="one"), refine(arith.divsi(0, x), 0, name="zero")]
    lines = ["%z = arith.constant 0 : i32", "%r = arith.divsi %z, %z : i32", "vector.print %z : i32"]
    assert "vector.print %c0" in optimize(make_function(lines), rules=rules).program


def test_unknown_op_is_preserved_and_its_regions_are_optimized():
    body = '{ %z = arith.subi %a, %a : i32\n"my.end"(%z) : (i32) -> () }'
    lines = [f'%{name} = "my.op"(%a) <{{p = 1}}> ({body}) {{q}} : (i32) -> i32' for name in "ur"]
    program = optimize(make_function(lines)).program
    assert program.count("<{p = 1 : i64}>") == program.count("{q}") == program.count("arith.constant 0") == 2


def test_keep_unused_preserves_dead_ops():
    text = make_function(["%p = arith.muli %a, %b : i32"], result="%a")
    assert "arith.muli" not in optimize(text).program
    assert "arith.muli" in optimize(text, keep_unused=True).program


def test_illegal_op_without_lowering_is_kept_and_reported():
    program, report = optimize(make_function(["%r = arith.muli %a, %b : i32"]), lower="arith")
    assert "arith.muli" in program
    assert report.not_lowered == {"arith.muli": 1}


@pytest.mark.slow
def test_parallel_output_matches_serial_output(tmp_path):
    traps = sorted(TRAPS_DIRECTORY.glob("[cs]*.mlir"))
    weights = f"%w = arith.constant dense<{list(range(5000))}> : tensor<5000xi32>"
    prints = ["vector.print %i : index"] * 10_000
    large = make_function([weights, *prints, "%r = tensor.extract %w[%i] : tensor<5000xi32>"], "%i: index")
    sources = [trap.read_text() for trap in traps if "!any" not in trap.read_text()]
    (tmp_path / "in.mlir").write_text("\n".join(f"module {{\n{source}\n}}" for source in [*sources, large]))
    command = [
        sys.executable,
        "-m",
        "eggfold",
        "opt",
        "--stats",
        "--mlir-print-debuginfo",
        "in.mlir",
        "--jobs",
    ]
    serial, parallel = (
        subprocess.run(
            [*command, jobs], cwd=tmp_path, capture_output=True, text=True, check=True, timeout=120
        )
        for jobs in "12"
    )
    assert parallel.stdout == serial.stdout
    assert sorted(parallel.stderr.splitlines()[4:]) == sorted(serial.stderr.splitlines()[4:]) != []
