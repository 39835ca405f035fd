import json
import random
from dataclasses import replace

import pytest

import eggfold
from eggfold.api.explanation import record_run
from eggfold.api.input_program import InputProgram
from eggfold.api.optimization import get_optimizer
from eggfold.cli import main
from eggfold.engine import CostModel, Dialect, refine, rewrite, variables
from eggfold.engine.explanation.flat_explanation import Explainer
from eggfold.engine.explanation.normalization import eliminate_common_subexpressions
from eggfold.engine.explanation.recorder import RecordedEdit, Recorder
from eggfold.engine.explanation.steps import VALUE_NUMBERING, ProofStep
from eggfold.engine.ir.heads import HeadTable
from tests.paths import EXAMPLES_DIRECTORY, REPOSITORY_ROOT, TRAPS_DIRECTORY

ADDRESS_PATH = EXAMPLES_DIRECTORY / "exploring/address.mlir"
arith = Dialect("arith")
x, y, z = variables("x y z")


def make_function(*lines, results="%r"):
    types = ", ".join(["i32"] * len(results.split(",")))
    body = "".join(f"  {line} : i32\n" for line in lines)
    return f"func.func @f(%a: i32, %b: i32, %c: i32) -> ({types}) {{\n{body}  return {results} : {types}\n}}"


def explain_rule_steps(text, **options):
    explanation = eggfold.explain(text, **options)
    assert explanation.replayed, str(explanation)
    return [
        step
        for function_explanation in explanation.functions
        for step in function_explanation.steps
        if step.file
    ]


def test_step_has_rule_location_and_diff_with_source_names():
    first, second = explain_rule_steps(ADDRESS_PATH.read_text())
    assert (first.name, second.name) == ("add_zero", "factor")
    assert "factor = " in (REPOSITORY_ROOT / second.file).read_text().splitlines()[second.line - 1]
    assert "-  %base = arith.addi %start, %zero : i32" in first.diff
    assert "\n   %skip = arith.muli %col, %width : i32" in first.diff


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    sorted([*TRAPS_DIRECTORY.glob("*.mlir"), *EXAMPLES_DIRECTORY.glob("folds/*.mlir")]),
    ids=lambda p: p.stem,
)
def test_steps_replay_and_end_at_output(path):
    explanation = eggfold.explain(path.read_text())
    assert explanation.replayed, str(explanation)
    for function_explanation in explanation.functions:
        assert (
            function_explanation.steps[-1].after
            if function_explanation.steps
            else function_explanation.before
        ) == function_explanation.after
    cost = eggfold.optimize(path.read_text()).report.cost_after
    assert sum(
        function_explanation.cost_after for function_explanation in explanation.functions
    ) == pytest.approx(cost)


@pytest.mark.parametrize("seed", range(12))
def test_random_algebra_replays(seed):
    rng, values = random.Random(seed), ["%a", "%b", "%c", "%two"]
    lines = ["%two = arith.constant 2"]
    for k in range(6):
        op = rng.choice(["addi", "addi", "subi", "muli"])
        lines.append(f"%v{k} = arith.{op} {rng.choice(values[-2:])}, {rng.choice(values)}")
        values.append(f"%v{k}")
    explain_rule_steps(make_function(*lines, results="%v5, %v3"), node_limit=200)


def test_unneeded_firing_is_omitted():
    text = make_function("%zero = arith.constant 0", "%s = arith.addi %a, %zero", "%r = arith.muli %s, %zero")
    assert "add_zero" in eggfold.optimize(text).report.firings
    (step,) = explain_rule_steps(text)
    assert "-  %r = arith.muli" in step.diff


def test_built_in_steps_are_named():
    text = make_function(
        "%s = arith.divsi %a, %b",
        "%t = arith.divsi %a, %b",
        "%u = arith.xori %a, %c",
        "%r = arith.shli %s, %t",
    )
    steps = eggfold.explain(text).functions[0].steps
    assert [(s.name, s.kind) for s in steps] == [
        ("value numbering", "built-in"),
        ("dead-code removal", "built-in"),
    ]


def test_equality_step_can_be_reversed():
    distribute_product = rewrite(
        arith.muli(x, arith.addi(y, z)),
        arith.addi(arith.muli(x, y), arith.muli(x, z)),
        name="distribute_product",
    )
    text = make_function(
        "%p = arith.muli %a, %b",
        "%q = arith.muli %a, %c",
        "%r = arith.addi %p, %q",
        "%s = arith.addi %b, %c",
        "%t = arith.muli %a, %s",
        results="%r, %t",
    )
    assert [(step.name, step.reversed) for step in explain_rule_steps(text, rules=[distribute_product])] == [
        ("distribute_product", True)
    ]


def test_reversed_step_can_unfold_constant():
    factor_sum = rewrite(
        arith.addi(arith.muli(x, y), arith.muli(x, z)), arith.muli(x, arith.addi(y, z)), name="factor_sum"
    )
    text = make_function(
        *(f"%k{k} = arith.constant {k}" for k in (3, 7, 10)),
        "%p = arith.muli %a, %k3",
        "%q = arith.muli %a, %k7",
        "%r = arith.addi %p, %q",
        "%t = arith.muli %a, %k10",
        results="%p, %q, %r, %t",
    )

    class MultiplicationCost(CostModel):
        def op(self, head):
            return 9 * (head.name == "arith.muli")

    steps = explain_rule_steps(text, rules=["folds", factor_sum], cost=MultiplicationCost())
    assert [(step.name, step.reversed) for step in steps] == [("factor_sum", True)]


@pytest.fixture
def checker():
    """A function parser, the rules by name, and a step verifier that has no recorded run."""
    optimizer = get_optimizer()
    heads = HeadTable(optimizer.library.dialects)
    explainer = Explainer(optimizer.pipeline(heads, Recorder()))
    rules = {rule.name: rule for rule in optimizer.library.rules}
    return (
        lambda *lines: InputProgram(make_function(*lines), heads).functions[0],
        rules,
        explainer.verify_step,
    )


def test_replay_rejects_modified_step(checker):
    parse_function, rules, verify_step = checker
    before = parse_function("%zero = arith.constant 0", "%s = arith.addi %a, %zero", "%r = arith.subi %s, %b")
    step = ProofStep("add_zero", before, parse_function("%r = arith.subi %a, %b"), rules["add_zero"])
    assert verify_step(step)
    assert not verify_step(replace(step, after=parse_function("%r = arith.subi %b, %a")))
    assert not verify_step(replace(step, after=parse_function("%r = arith.subi %a, %c")))
    assert not verify_step(replace(step, after=parse_function("%r = arith.subi %a, %b overflow<nsw>")))
    assert not verify_step(replace(step, after=before))
    assert not verify_step(replace(step, rule=rules["factor"]))
    assert not verify_step(replace(step, is_reversed=True))
    assert not verify_step(ProofStep(VALUE_NUMBERING, before, step.after))


def test_replay_rejects_reversed_refinement(checker):
    parse_function, _, verify_step = checker
    quotient, one = parse_function("%r = arith.divsi %a, %a"), parse_function("%r = arith.constant 1")
    rule = refine(arith.divsi(x, x), 1, name="one")
    assert verify_step(ProofStep("one", quotient, one, rule))
    assert not verify_step(ProofStep("one", one, quotient, rule, is_reversed=True))


def test_json_and_options(capsys):
    assert main(["explain", str(ADDRESS_PATH), "--json", "--rules", "folds"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["version"] == 1
    assert [step["name"] for step in document["functions"][0]["steps"] if step["file"]] == ["add_zero"]


def test_steps_past_limit_are_marked_and_fail_command(capsys):
    assert main(["explain", str(ADDRESS_PATH), "--max-steps", "1"]) == 3
    assert "2. several rewrites (no rule), NOT REPLAYED" in capsys.readouterr().out


def test_explain_ignores_bom_and_crlf():
    windows_bytes = b"\xef\xbb\xbf" + ADDRESS_PATH.read_bytes().replace(b"\n", b"\r\n")
    assert eggfold.explain(windows_bytes) == eggfold.explain(ADDRESS_PATH.read_text())


def test_edits_past_step_limit_are_not_recorded():
    call = "scf.if %true { func.call @out() : () -> () }\n"
    text = f"func.func private @out()\nfunc.func @f() {{\n%true = arith.constant true\n{call * 20}return\n}}"
    run = record_run(text, None, "f", max_steps=3)
    ((function, function_explanation),) = run.explanations.items()
    assert sum(isinstance(event, RecordedEdit) for event in run.recorder.events[function]) == 3
    assert [step.kind for step in function_explanation.steps] == ["restructuring"] * 3 + ["gap"]
    assert function_explanation.steps[-1].after == function_explanation.after


def test_cse_reuses_only_values_in_scope():
    def make_square(name):
        return f'%{name} = arith.muli %a, %a : i32\n"my.use"(%{name}) : (i32) -> ()\n'

    first = f"scf.if %c {{ {make_square('then')} {make_square('again')} }} else {{ {make_square('else')} }}"
    rest = f'scf.if %c {{ {make_square("inner")} }} "my.closure"() ({{ {make_square("sealed")} }}) : () -> ()'
    body = f"{first} {make_square('outer')} {rest} {make_square('last')}"
    text = f"func.func @f(%a: i32, %c: i1) {{ {body} return }}"
    program = InputProgram(text, HeadTable(get_optimizer().library.dialects))
    assert eliminate_common_subexpressions(program.functions[0])
    remaining_names = [
        program.source_names[op.results[0]] for op in program.functions[0].walk() if op.results
    ]
    assert remaining_names == ["%then", "%else", "%outer", "%sealed"]
