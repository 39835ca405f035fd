"""Proofs that need steps other than rule firings."""

from dataclasses import replace

import pytest

from eggfold import equiv
from eggfold.api.input_program import InputProgram
from eggfold.api.optimization import get_optimizer
from eggfold.engine.explanation.steps import ProofStep
from eggfold.engine.ir.heads import HeadTable
from eggfold.engine.verification.programs.proof_steps import FLAG_DROPPING, READ_MOTION
from eggfold.engine.verification.programs.rewrite_proof import RewriteProver


def make_function(lines, results):
    constants = "".join(f"%k{k} = arith.constant {k} : i8\n" for k in range(4) if f"%k{k}" in lines + results)
    body = "".join(f"{line}\n" if ":" in line else f"{line} : i8\n" for line in lines.split("; "))
    arguments = "%a: i8, %b: i8, %m: memref<i8>, %n: memref<i8>"
    return f"func.func @f({arguments}) -> (i8, i8) {{\n{constants}{body}return {results} : i8, i8\n}}"


def get_proof_steps(first, second):
    # The rules alone prove these pairs, so the solver needs no time.
    (result,) = equiv(first, second, explain=True, solver_time_limit=0).functions
    assert result.verdict in ("equal", "refines")
    assert result.steps and all(step.replayed for step in result.steps), str(result)
    return result.steps


FLAGGED = make_function("%s = arith.addi %a, %b overflow<nsw>; %r = arith.muli %s, %a", "%r, %s")
PARTLY_FLAGGED = make_function(
    "%s = arith.addi %a, %b overflow<nsw>; %t = arith.addi %a, %b; %r = arith.muli %t, %a", "%r, %s"
)
LOADS = "%x = memref.load %m[] : memref<i8>", "%y = memref.load %n[] : memref<i8>"
PAIRS = {
    "one result of several": (
        make_function("%r = arith.addi %a, %b", "%r, %a"),
        make_function("%r, %carry = arith.addui_extended %a, %b : i8, i1", "%r, %a"),
    ),
    "exact only after another step": (
        make_function("%s = arith.addi %b, %b", "%b, %s"),
        make_function("%t = arith.addi %k0, %b; %s = arith.addi %t, %b; %r = arith.subi %s, %t", "%r, %s"),
    ),
    "unfolded constant": (
        make_function("%s = arith.subi %k3, %b; %r = arith.muli %s, %a", "%r, %a"),
        make_function("%s = arith.subi %k2, %b; %p = arith.muli %s, %a; %r = arith.addi %p, %a", "%r, %a"),
    ),
    "two terms for one value": (
        make_function(
            "%s = arith.addi %k0, %b overflow<nsw>; %z = arith.andi %k0, %s; %r = arith.addi %z, %s", "%r, %z"
        ),
        make_function("%r = arith.addi %b, %k0 overflow<nsw>", "%r, %k0"),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_proof_steps_replay(name):
    assert any(step.file for step in get_proof_steps(*PAIRS[name]))


def test_flag_may_be_dropped_for_single_user():
    assert [step.name for step in get_proof_steps(FLAGGED, PARTLY_FLAGGED)] == [FLAG_DROPPING]


def test_reads_may_be_reordered():
    first, second = (make_function("; ".join(loads), "%x, %y") for loads in (LOADS, LOADS[::-1]))
    assert [step.name for step in get_proof_steps(first, second)] == [READ_MOTION]


def test_step_on_second_function_uses_its_value_names():
    first, second = PAIRS["one result of several"]
    (step,) = get_proof_steps(first, second.replace("%a", "%left"))
    assert "addui_extended %left, %b" in step.after
    assert "-func.func" not in step.diff


def test_replay_rejects_added_flag():
    optimizer = get_optimizer()
    heads = HeadTable(optimizer.library.dialects)
    verify_step = RewriteProver(
        lambda observer: optimizer.pipeline(heads, observer), False, True, 0
    ).explainer.verify_step
    step = ProofStep(
        FLAG_DROPPING, *(InputProgram(text, heads).functions[0] for text in (FLAGGED, PARTLY_FLAGGED))
    )
    assert verify_step(step)
    assert not verify_step(step.reverse_direction())
    assert not verify_step(replace(step.reverse_direction(), name=READ_MOTION))
