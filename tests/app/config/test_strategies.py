"""Choosing extractors, schedules and phases."""

import operator
import random
import re
import sys

import pytest

import eggfold
from eggfold import EggfoldError, optimize
from eggfold.engine import Dialect, rewrite, variables
from eggfold.engine.extraction.problem import Problem
from eggfold.engine.extraction.tree import tree
from eggfold.frontends.mlir import source
from eggfold.frontends.mlir.printer import print_module
from tests.app.arith_programs import FACTOR, SUM, make_function

arith = Dialect("arith")
x, y, z = variables("x y z")
LOCAL_MINIMUM = make_function(
    "p muli a b", "q muli a c", "r addi p d", "s addi r q"
)  # Factorable only after reassociation.
SHARED = make_function("p muli a b", "q muli a c", "r addi p q", "s xori p q", "t ori r s")


def compute_output_cost(program, **options):
    return optimize(program, **options).report.cost_after


@pytest.mark.parametrize("extractor", ["greedy", "tree", "exact"])
@pytest.mark.parametrize("schedule", ["default", "all", "backoff"])
def test_every_extractor_and_schedule_factors_product(extractor, schedule):
    result = optimize(FACTOR, extractor=extractor, schedule=schedule)
    assert result.program.count("muli") == 1
    assert result.report.gap == (0 if extractor == "exact" else None)


OPS = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul, "andi": operator.and_}
OPS |= {"ori": operator.or_, "xori": operator.xor, "shli": lambda value, amount: value << amount}


def evaluate_program(text, arguments):
    values = dict(zip(re.findall(r"%(\w+): i32", text), arguments, strict=True))
    for result, op, operands in re.findall(r"%([\w-]+) = arith\.(\w+) (.*) : i32", text):
        names = re.findall(r"%([\w-]+)", operands)
        values[result] = (OPS[op](*map(values.get, names)) if names else int(operands)) % 2**32
    return values[re.search(r"return %([\w-]+)", text)[1]]


def extract_randomly(problem):
    """Return a valid extraction that ignores the costs in `problem`."""
    rng = random.Random(0)
    classes = {c: [n._replace(cost=rng.random()) for n in nodes] for c, nodes in problem.classes.items()}
    chosen = tree(Problem(classes, problem.roots))
    return {c: problem.classes[c][classes[c].index(node)] for c, node in chosen.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"schedule": "greedy"},
        {"schedule": "backoff"},
        *({"extractor": e} for e in ("tree", "exact", extract_randomly)),
    ],
    ids=["destructive", "backoff", "tree", "exact", "random"],
)
def test_random_programs_keep_their_value(options):
    optimizer = eggfold.Optimizer(node_limit=40, iteration_limit=6, extractor_time_limit=0.2, **options)
    for seed in range(12):
        rng, names, lines = random.Random(seed), ["zero", *"abcd"], []
        for index in range(10):
            op = rng.choice(["addi", "addi", "subi", "muli", "muli", "andi", "ori", "xori"])
            lines.append(f"v{index} {op} {rng.choice(names[-2:])} {rng.choice(names)}")
            names.append(f"v{index}")
        program = make_function(*lines)
        module = source.parse_source(program, "<test>", source.create_context(source.load_bindings())).module
        report = optimizer.run(module)
        arguments = [rng.getrandbits(32) for _ in range(4)]
        assert evaluate_program(print_module(module), arguments) == evaluate_program(program, arguments), seed
        assert not report.faults
        assert report.cost_after <= report.cost_before or options.get("extractor") in (
            "tree",
            extract_randomly,
        )


def test_tree_cost_ignores_sharing():
    assert (
        compute_output_cost(SHARED, extractor="tree")
        > compute_output_cost(SHARED)
        == compute_output_cost(SHARED, extractor="exact")
    )


def test_exact_extraction_timeout_reports_gap():
    report = optimize(LOCAL_MINIMUM, extractor="exact", extractor_time_limit=0).report
    assert report.gap > 0 and "gap" in report.notices()[0]
    assert report.cost_after == compute_output_cost(LOCAL_MINIMUM)


def compute_input_cost(program):
    return optimize(program).report.cost_before


def test_greedy_schedule_applies_only_cost_reducing_rewrites():
    assert (
        compute_output_cost(FACTOR, schedule="greedy")
        == compute_output_cost(FACTOR)
        < compute_input_cost(FACTOR)
    )
    assert (
        compute_output_cost(LOCAL_MINIMUM, schedule="greedy")
        == compute_input_cost(LOCAL_MINIMUM)
        > compute_output_cost(LOCAL_MINIMUM, extractor="exact")
    )
    assert compute_output_cost(SHARED, schedule="greedy") == compute_input_cost(SHARED)
    assert optimize(SUM, schedule="greedy").report.stop_reason == "saturated"


def test_user_scheduler_selects_matches(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "from eggfold import Scheduler\n"
        "class NoFactoring(Scheduler):\n"
        "    def select(self, iteration, matches):\n"
        "        return {rule: count for rule, count in matches.items() if rule != 'factor'}\n"
    )
    assert (
        compute_output_cost(FACTOR, schedule=file) == compute_input_cost(FACTOR) > compute_output_cost(FACTOR)
    )


def test_phases_run_in_order_with_exactly_their_sets():
    first = rewrite(arith.addi(x, y), arith.xori(x, y), eager=True, name="first")
    second = rewrite(arith.xori(x, y), arith.ori(x, y), eager=True, name="second")
    assert "arith.ori" in optimize(FACTOR, phases=[[first], [second]]).program
    assert "arith.xori" in optimize(FACTOR, phases=[[second], [first]]).program
    with pytest.raises(EggfoldError, match="either phases or rules"):
        optimize(FACTOR, phases=["folds"], rules="algebra")


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("extractor", "", "define a function extract"),
        ("extractor", "def extract(problem): return {}", "chose no node"),
        ("extractor", "def extract(problem): return 1 / 0", "ZeroDivisionError"),
        (
            "extractor",
            "def extract(p):\n n = p.classes[p.roots[0]]\n n[0] = n[0]._replace(children=())"
            "\n return p.first_choice()",
            "not a node of that class",
        ),
        ("schedule", "", "one subclass of Scheduler"),
        (
            "schedule",
            "import eggfold\nclass S(eggfold.Scheduler):\n def select(*_): pass",
            "scheduler failed",
        ),
    ],
)
def test_invalid_extractor_or_scheduler_is_error(option, text, cause, tmp_path):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(EggfoldError, match=cause):
        optimize(FACTOR, **{option: tmp_path / "mine.py"})


def test_missing_solver_error_shows_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    with pytest.raises(EggfoldError, match=r'pip install "\.\[exact\]"'):
        eggfold.Optimizer(extractor="exact")
