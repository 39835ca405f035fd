"""Pairs of programs that a naive equivalence check would wrongly accept or wrongly refute."""

from functools import partial

import pytest

import eggfold
from eggfold.engine import rewrite
from eggfold.engine.language.terms import Var
from eggfold.engine.semantics.op_context import OpContext
from eggfold.engine.semantics.prover import DEFAULT_PROOF_TIMEOUT_SECONDS
from eggfold.rules.dialects import arith

equiv = partial(eggfold.equiv, solver_time_limit=DEFAULT_PROOF_TIMEOUT_SECONDS)

ZERO = "%z = arith.constant 0 : i8\n"
EXTERNAL = "func.func private @out(i8)\n"
CALL = "func.call @out(%y) : (i8) -> ()\n"
DIVISION = "%r = arith.divui %x, %y : i8\n"


def make_function(body, arguments="%x: i8, %y: i8, %c: i1", name="f", type="i8"):
    return f"func.func @{name}({arguments}) -> {type} {{\n{body}\nreturn %r : {type}\n}}\n"


def get_verdicts(first, second, **options):
    """Return the verdicts for (`first`, `second`) and for (`second`, `first`)."""
    return tuple(equiv(a, b, **options).verdict for a, b in ((first, second), (second, first)))


def make_guarded_function(then_body, prefix=""):
    return make_function(
        f"{prefix}%r = scf.if %c -> i8 {{\n{then_body}scf.yield %q : i8\n}} else {{\nscf.yield %x : i8\n}}"
    )


def test_overflow_flag_may_be_dropped_but_not_added():
    plain, flagged = (make_function(f"%r = arith.addi %x, %y {flag} : i8") for flag in ("", "overflow<nsw>"))
    assert get_verdicts(flagged, plain) == ("refines", "differs")


def test_reassoc_flag_may_not_be_added():
    plain, flagged = (
        make_function(f"%r = arith.addf %x, %y {flag} : f32", "%x: f32, %y: f32", type="f32")
        for flag in ("", "fastmath<reassoc>")
    )
    assert get_verdicts(flagged, plain) == ("refines", "unknown")


def test_argument_may_be_poison_unless_poison_inputs_is_false():
    cancelled, zero = (
        make_function("%r = arith.subi %x, %x : i8"),
        make_function("%r = arith.constant 0 : i8"),
    )
    assert get_verdicts(cancelled, zero) == ("refines", "differs")
    assert equiv(zero, cancelled).functions[0].counterexample.needs_poison
    assert get_verdicts(cancelled, zero, poison_inputs=False) == ("equal", "equal")


def test_caller_without_poison_inputs_can_pass_poison():
    caller = make_function(
        "%p = arith.shli %x, %y : i8\n%r = func.call @g(%p) : (i8) -> i8", "%x: i8, %y: i8", name="caller"
    )
    first, second = (
        make_function(body, "%x: i8", name="g") + caller
        for body in ("%r = arith.constant 0 : i8", "%r = arith.subi %x, %x : i8")
    )
    assert [result.verdict for result in equiv(first, second, poison_inputs=False).functions] == [
        "equal",
        "differs",
    ]


def test_dead_division_may_be_removed_but_not_added():
    sum = "%r = arith.addi %x, %y : i8"
    assert get_verdicts(make_function(f"%d = arith.divui %x, %y : i8\n{sum}"), make_function(sum)) == (
        "refines",
        "differs",
    )


def test_division_may_be_sunk_into_branch_but_not_hoisted():
    division = DIVISION.replace("%r", "%q")
    assert get_verdicts(make_guarded_function("", division), make_guarded_function(division)) == (
        "refines",
        "differs",
    )


@pytest.mark.parametrize("op", ["arith.muli %x, %y", "arith.divui %x, %k"])
def test_speculatable_op_may_be_hoisted_from_branch(op):
    four, line = "%k = arith.constant 4 : i8\n", f"%q = {op} : i8\n"
    result = equiv(make_guarded_function(line, four), make_guarded_function("", four + line)).functions[0]
    assert (result.verdict, result.method) == ("equal", "structure")


def test_division_may_not_be_hoisted_above_call_that_may_not_return():
    late, early = EXTERNAL + make_function(CALL + DIVISION), EXTERNAL + make_function(DIVISION + CALL)
    assert get_verdicts(early, late) == ("refines", "unknown")


def test_view_has_narrower_bounds_than_source():
    arguments, view = "%m: memref<8xi8>, %i: index", "memref<4xi8, strided<[1]>>"
    source_load = make_function("%r = memref.load %m[%i] : memref<8xi8>", arguments)
    view_load = (
        f"%v = memref.subview %m[0] [4] [1] : memref<8xi8> to {view}\n%r = memref.load %v[%i] : {view}"
    )
    assert get_verdicts(make_function(view_load, arguments), source_load) == ("refines", "differs")


def test_passing_trials_without_proof_yield_unknown():
    """The functions differ only for tensor sizes far above the sampled ones."""
    start = "%z = arith.constant 0 : index\n%d = tensor.dim %t, %z : tensor<?xi8>\n"
    clamped = "%k = arith.constant 100000 : index\n%r = arith.minui %d, %k : index"
    first, second = (
        make_function(start + end, "%t: tensor<?xi8>", type="index")
        for end in ("%r = arith.addi %d, %z : index", clamped)
    )
    result = equiv(first, second).functions[0]
    assert result.verdict == "unknown"
    assert result.trials > 0


def test_vscale_differs_from_constant():
    scale, two = (
        make_function(f"%r = {op}", "", type="index") for op in ("vector.vscale", "arith.constant 2 : index")
    )
    assert get_verdicts(scale, two) == ("differs", "differs")


def test_arguments_may_alias():
    load, store = "%r = memref.load %m[] : memref<i8>\n", "memref.store %x, %n[] : memref<i8>\n"
    arguments = "%m: memref<i8>, %n: memref<i8>, %x: i8"
    assert (
        get_verdicts(make_function(load + store, arguments), make_function(store + load, arguments))
        == ("differs",) * 2
    )


def test_solver_finds_unique_counterexample():
    test = "%k = arith.constant 123456789 : i32\n%r = arith.cmpi eq, %x, %k : i32"
    first, second = (
        make_function(body, "%x: i32", type="i1") for body in (test, "%r = arith.constant false")
    )
    assert equiv(first, second).functions[0].counterexample.inputs == {"%x": "123456789"}


def test_solver_proves_equality_without_rules():
    sum = "%a = arith.andi %x, %y : i8\n%o = arith.ori %x, %y : i8\n%r = arith.addi %a, %o : i8"
    result = equiv(make_function(sum), make_function("%r = arith.addi %x, %y : i8"), rules=()).functions[0]
    assert (result.verdict, result.method) == ("equal", "solver")


def make_loop_function(update):
    body = f"{update}\nmemref.store %s, %m[%i] : memref<?xi8>\n{CALL}scf.yield %s : i8"
    header = "%r = scf.for %i = %lo to %n step %n iter_args(%a = %x) -> i8"
    load = "%v = memref.load %m[%i] : memref<?xi8>"
    arguments = "%m: memref<?xi8>, %lo: index, %n: index, %x: i8, %y: i8"
    return EXTERNAL + make_function(f"{header} {{\n{load}\n{body}\n}}", arguments)


def test_rules_prove_equality_in_effectful_loop_and_steps_replay():
    first = make_loop_function("%t = arith.addi %a, %v : i8\n%s = arith.addi %t, %y : i8")
    second = make_loop_function("%t = arith.addi %y, %v : i8\n%s = arith.addi %a, %t : i8")
    for pair in ((first, second), (second, first)):
        result = equiv(*pair, explain=True).functions[0]
        assert (result.verdict, result.method) == ("equal", "rules")
        assert result.steps
        assert all(step.replayed for step in result.steps)


def test_flag_dropping_step_replays():
    first, second = (
        make_loop_function(f"%s = arith.addi %a, %v {flag} : i8") for flag in ("overflow<nuw>", "")
    )
    steps = equiv(first, second, explain=True).functions[0].steps
    assert [(step.name, step.replayed) for step in steps] == [("dropping of flags", True)]


def test_equality_is_proved_in_pure_region():
    def make_generate_function(lines):
        body = f"^bb0(%i: index):\n{lines}\ntensor.yield %s : index"
        text = f"%r = tensor.generate %n {{\n{body}\n}} : tensor<?xindex>"
        return make_function(text, "%n: index, %k: index", type="tensor<?xindex>")

    first = make_generate_function("%t = arith.addi %i, %n : index\n%s = arith.addi %t, %k : index")
    second = make_generate_function("%t = arith.addi %i, %k : index\n%s = arith.addi %t, %n : index")
    assert get_verdicts(first, second) == ("equal", "equal")


def test_reordered_calls_differ():
    other, sum = CALL.replace("%y", "%x"), "%r = arith.addi %x, %y : i8"
    assert (
        equiv(
            EXTERNAL + make_function(CALL + other + sum), EXTERNAL + make_function(other + CALL + sum)
        ).status
        == 1
    )


def make_caller_and_callee(op):
    caller = make_function("%r = func.call @g(%x, %y, %c) : (i8, i8, i1) -> i8")
    return make_function(f"%r = {op} : i8", name="g") + caller


@pytest.mark.parametrize(
    ("op", "verdict"),
    [
        ("arith.addi %y, %x overflow<nsw>", "equal"),
        ("arith.addi %x, %y", "refines"),
        ("arith.subi %x, %y", "differs"),
    ],
)
def test_caller_verdict_depends_on_callee(op, verdict):
    first = make_caller_and_callee("arith.addi %x, %y overflow<nsw>")
    assert equiv(first, make_caller_and_callee(op), functions=("f", "f")).verdict == verdict


def test_callee_may_be_inlined_and_removed():
    first = make_caller_and_callee("arith.muli %x, %y").replace("func.func @g", "func.func private @g")
    assert equiv(first, make_function("%r = arith.muli %y, %x : i8")).status == 0


def test_definition_against_declaration_is_unknown():
    defined = make_caller_and_callee("arith.addi %x, %y")
    declared = "func.func private @g(i8, i8, i1) -> i8\n" + defined[defined.index("func.func @f") :]
    assert get_verdicts(defined, declared, functions=("f", "f")) == ("unknown", "unknown")


def test_recursive_functions_are_proved_equal():
    def make_recursive_function(operands):
        return make_guarded_function(
            f"%s = arith.addi {operands} : i8\n%q = func.call @f(%s, %y, %c) : (i8, i8, i1) -> i8\n"
        )

    assert equiv(make_recursive_function("%x, %y"), make_recursive_function("%y, %x")).verdict == "equal"


@pytest.mark.parametrize(
    ("kind", "verdict"), [('"private" constant', "differs"), ('"private"', "differs"), ("", "unknown")]
)
def test_reader_verdict_depends_on_global_initializer(kind, verdict):
    reader = make_function("%g = memref.get_global @g : memref<i8>\n%r = memref.load %g[] : memref<i8>")
    first, second = (f"memref.global {kind} @g : memref<i8> = dense<{n}>\n{reader}" for n in (1, 2))
    assert equiv(first, second, functions=("f", "f")).verdict == verdict


@pytest.mark.parametrize("op", ['"my.op"(%x) <{{mode = {}}}> : (i8) -> i8', '"my.op"(%x) <{}> : (i8) -> i8'])
def test_hidden_properties_are_compared(op):
    first, second = (make_function(f"%r = {op.format(mode)}") for mode in (1, 2))
    assert (equiv(first, first).verdict, equiv(first, second).verdict) == ("equal", "unknown")


def test_op_without_semantics_yields_unknown():
    first, second = (
        make_function(f"%r = llvm.intr.sadd.sat({operands}) : (i8, i8) -> i8")
        for operands in ("%x, %y", "%y, %x")
    )
    assert equiv(first, second).verdict == "unknown"


def make_large_constant_program(last):
    data = ", ".join(map(str, [*range(20_000), last]))
    return make_function(
        f"%r = arith.constant dense<[{data}]> : tensor<20001xi32>", "", type="tensor<20001xi32>"
    )


def make_resource_program(last):
    text = make_function("%r = arith.constant dense_resource<w> : tensor<1xi32>", "", type="tensor<1xi32>")
    return text + f'{{-# dialect_resources: {{ builtin: {{ w: "0x040000000{last}000000" }} }} #-}}'


def make_distinct_attribute_program(last):
    ops = (f'"my.op"() {{id = [distinct[{k}]<>, {i}]}} : () -> ()\n' for i, k in enumerate((1, last)))
    return make_function("".join(ops) + "%r = arith.addi %x, %y : i8")


@pytest.mark.parametrize(
    "program", [make_large_constant_program, make_resource_program, make_distinct_attribute_program]
)
def test_opaque_attribute_data_is_compared(program):
    assert equiv(program(1), program(1)).status == 0
    assert equiv(program(1), program(2)).status != 0


def test_noundef_attribute_may_not_be_added():
    plain = make_function("%r = arith.addi %x, %y : i8")
    assert equiv(plain, plain.replace("%x: i8", "%x: i8 {llvm.noundef}")).verdict == "unknown"


def test_unsound_user_rule_is_detected():
    x, y = Var("x"), Var("y")
    swapped = rewrite(arith.subi(x, y), arith.subi(y, x))
    first, second = (make_function(f"%r = arith.subi {operands} : i8") for operands in ("%x, %y", "%y, %x"))
    result = equiv(first, second, add_rules=swapped).functions[0]
    assert result.verdict == "differs"
    assert "unsound" in result.reason


def test_fast_math_allows_only_rounding_differences():
    def make_sum(first, second):
        lines = f"%t = arith.addf {first} : f32\n%r = arith.{second} : f32"
        return make_function(lines, "%x: f32, %y: f32, %w: f32", type="f32")

    left, right = make_sum("%x, %y", "addf %t, %w"), make_sum("%y, %w", "addf %x, %t")
    assert equiv(left, right).status == 1
    assert equiv(left, right, fast_math=True).status == 0
    assert equiv(left, make_sum("%x, %y", "subf %t, %w"), fast_math=True).status == 1


def test_exception_in_semantics_yields_unknown(monkeypatch):
    monkeypatch.setattr(OpContext, "compute_results", lambda context, operands: operands[9])
    first, second = (make_function(f"%r = arith.{op} %x, %y : i8") for op in ("addi", "subi"))
    result = equiv(first, second).functions[0]
    assert result.verdict == "unknown"
    assert "IndexError" in result.reason


@pytest.mark.parametrize("order", [1, -1])
def test_refinement_propagates_through_call_cycle(order):
    def make_call_cycle(flag):
        calls = "%q = func.call @f{}(%s, %y, %c) : (i8, i8, i1) -> i8\n"
        bodies = [
            f"%s = arith.addi %x, %y {flag * (k == 1)} : i8\n" + calls.format((k + 1) % 3) for k in range(3)
        ]
        return "".join(
            [make_guarded_function(body).replace("@f(", f"@f{k}(") for k, body in enumerate(bodies)][::order]
        )

    assert [
        result.verdict for result in equiv(make_call_cycle("overflow<nsw>"), make_call_cycle("")).functions
    ] == ["refines"] * 3


def test_solver_handles_repeated_squaring():
    squares = "".join(f"%s{k + 1} = arith.muli %s{k}, %s{k} : i8\n" for k in range(60))
    first, second = (
        make_function(f"{squares}%r = arith.{op} %s60, %s60 : i8", "%s0: i8") for op in ("andi", "ori")
    )
    result = equiv(first, second, rules=()).functions[0]
    assert (result.verdict, result.method) == ("equal", "solver")
