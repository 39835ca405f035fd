import pytest
import z3

from eggfold.engine.ir.types import I8, memref, tensor, vector
from eggfold.engine.semantics.concrete_comparison import find_counterexample
from eggfold.engine.semantics.inputs import Inputs, sample_inputs
from eggfold.engine.semantics.interpreter import interpret_function
from eggfold.engine.semantics.outcomes import check_outcome_equality, check_outcome_refinement
from eggfold.engine.semantics.prover import SolverLimits, is_proof_general, prove_relation
from eggfold.engine.semantics.termination import LimitReached, Unsupported
from eggfold.engine.semantics.values import Target
from eggfold.frontends.mlir.source import read_text

PARAMETERS = "%x: T, %y: T, %z: T, %c: i1, %i: index, %m: memref<3xT>, %n: memref<3xT>"


@pytest.fixture
def pair_parser(heads):
    """A parser of two function bodies. A body defines `%r` or names the returned value; `T` is the type."""

    def make_function(name, body):
        result = body if " " not in body else "%r"
        lines = body.replace(";", "\n") if " " in body else ""
        return f"func.func @{name}({PARAMETERS}) -> T {{\n{lines}\nreturn {result} : T }}\n"

    def parse_functions(type, before, after):
        text = (
            make_function("before", before)
            + make_function("after", after)
            + "func.func private @g(memref<3xT>)"
        )
        return list(read_text(text.replace("T", type), heads).root.body)[:2]

    return parse_functions


def make_constant(value):
    return f"%k = arith.constant {value} : T;"


def make_if(then_body, else_value):
    return f"%r = scf.if %c -> T {{ {then_body}; scf.yield %t : T }} else {{ scf.yield {else_value} : T }}"


def make_float_sum(flags, first, second, third):
    return f"%s = arith.addf {first}, {second} {flags} : T; %r = arith.addf %s, {third} {flags} : T"


LOAD, STORE = "%r = memref.load %m[%i] : memref<3xT>;", "memref.store %x, %m[%i] : memref<3xT>;"
OTHER_STORE, CALL = "memref.store %y, %n[%i] : memref<3xT>;", "func.call @g(%m) : (memref<3xT>) -> ();"
COPY, DIVIDE = "%r = arith.ori %x, %x : T", "%t = arith.divui %x, %y : T"
LOOP_OF_3 = """%a = arith.constant 0 : index; %b = arith.constant 3 : index; %one = arith.constant 1 : index
    %r = scf.for %j = %a to %b step %one iter_args(%s = %y) -> T {
    %t = arith.addi %s, %x : T; scf.yield %t : T }"""

EQUAL_PAIRS = [
    ("i32", "%r = arith.addi %x, %y : T", "%r = arith.addi %y, %x : T"),
    ("f32", "%r = arith.mulf %x, %y : T", "%r = arith.mulf %y, %x : T"),
    ("f32", "%r = arith.maxnumf %x, %y : T", "%r = arith.maxnumf %y, %x : T"),
    ("f16", make_constant(-0.0) + "%r = arith.addf %x, %k : T", "%x"),
    ("f32", "%s = math.sin %x : T; %t = arith.negf %s : T; %r = arith.negf %t : T", "%r = math.sin %x : T"),
    ("i8", LOOP_OF_3, make_constant(3) + "%p = arith.muli %x, %k : T; %r = arith.addi %p, %y : T"),
    ("i8", make_if(DIVIDE, "%z"), make_if(DIVIDE + "; %dead = arith.addi %t, %t : T", "%z")),
    ("i8", STORE + LOAD, STORE + COPY),
]
REFINING_PAIRS = [
    ("i8", "%r = arith.divsi %x, %x : T", "%r = arith.constant 1 : T"),
    ("i8", "%r = arith.subi %x, %x : T", "%r = arith.constant 0 : T"),
    ("i8", "%r = arith.addi %x, %y overflow<nsw> : T", "%r = arith.addi %x, %y : T"),
    (
        "i8",
        make_if("%t = arith.addi %x, %y : T", "%z"),
        "%t = arith.addi %x, %y : T; %r = arith.select %c, %t, %z : T",
    ),
    ("f16", "%r = arith.subf %x, %x fastmath<nnan> : T", "%r = arith.constant 0.0 : T"),
    ("f16", make_constant(0.0) + "%r = arith.addf %x, %k fastmath<nsz> : T", "%x"),
]
NON_REFINING_PAIRS = [
    (
        "i32",
        make_constant(256) + "%r = arith.divsi %x, %k : T",
        make_constant(8) + "%r = arith.shrsi %x, %k : T",
    ),
    ("f32", make_constant(0.0) + "%r = arith.addf %x, %k : T", "%x"),
    ("f32", "%x", make_constant(1.0) + "%r = arith.mulf %x, %k : T"),
    ("f8E3M4", make_float_sum("", "%x", "%y", "%z"), make_float_sum("", "%y", "%z", "%x")),
    ("i1", make_constant(0) + "%r = arith.select %x, %y, %k : T", "%r = arith.andi %x, %y : T"),
    ("i8", make_if(DIVIDE, "%z"), f"{DIVIDE}; %r = arith.select %c, %t, %z : T"),
    ("i8", STORE + COPY, "%x"),
    ("i8", STORE + CALL + LOAD, STORE + CALL + COPY),
    ("i8", STORE + CALL + COPY, CALL + STORE + COPY),
    ("i8", "vector.print %x : T;" + COPY, "vector.print %y : T;" + COPY),
]


@pytest.mark.parametrize("case", EQUAL_PAIRS)
def test_equal_pair_is_proved_and_tested(pair_parser, case):
    before, after = pair_parser(*case)
    assert prove_relation(before, after, Inputs(), check_outcome_equality).kind == "proved"
    assert (
        find_counterexample(before, after, sample_inputs(before, 40), check_outcome_equality).kind == "tested"
    )


@pytest.mark.parametrize("case", REFINING_PAIRS)
def test_refinement_is_not_proved_equal(pair_parser, case):
    before, after = pair_parser(*case)
    assert prove_relation(before, after, Inputs(), check_outcome_refinement).kind == "proved"
    assert prove_relation(before, after, Inputs(), check_outcome_equality).kind != "proved"


@pytest.mark.parametrize("case", NON_REFINING_PAIRS)
def test_non_refining_pair_is_refuted(pair_parser, case):
    before, after = pair_parser(*case)
    counterexample = prove_relation(before, after, Inputs()).counterexample
    assert not check_outcome_refinement(
        interpret_function(before, counterexample.inputs), interpret_function(after, counterexample.inputs)
    ).bits
    assert find_counterexample(before, after, sample_inputs(before, 2000)).kind == "refuted"


def test_verdict_depends_on_input_aliasing(pair_parser):
    before, after = pair_parser("i8", STORE + OTHER_STORE + LOAD, STORE + OTHER_STORE + COPY)
    assert prove_relation(before, after, Inputs()).kind == "proved"
    assert prove_relation(before, after, Inputs(aliased=True)).kind == "refuted"
    assert not is_proof_general(value.type for value in before.body.arguments)
    assert is_proof_general([I8, vector([2], I8), memref([2], I8)]) and not is_proof_general(
        [tensor([None], I8)]
    )


def test_verdict_depends_on_target_index_width(pair_parser):
    before, after = pair_parser(
        "index", "%t = arith.index_cast %x : T to i32; %r = arith.index_cast %t : i32 to T", "%x"
    )
    assert [prove_relation(before, after, Inputs(target=Target(width))).kind for width in (32, 64)] == [
        "proved",
        "refuted",
    ]


def test_reassociation_over_reals_requires_fast_math_flag(pair_parser):
    flagged, plain = (
        pair_parser("f16", make_float_sum(flags, "%x", "%y", "%z"), make_float_sum(flags, "%y", "%z", "%x"))
        for flags in ("fastmath<reassoc>", "")
    )
    reals = Inputs(target=Target(reals="flagged"))
    assert find_counterexample(*flagged, sample_inputs(flagged[0], 200)).kind != "refuted"
    assert prove_relation(*flagged, reals).kind == "proved"
    assert prove_relation(*plain, reals).kind != "proved"
    assert find_counterexample(*plain, sample_inputs(plain[0], 200, reals)).kind == "refuted"
    assert prove_relation(*plain, Inputs(target=Target(reals="all"))).kind == "proved"


def test_uninterpreted_function_yields_unknown(pair_parser):
    before, after = pair_parser("f32", "%t = arith.negf %x : T; %r = math.cos %t : T", "%r = math.cos %x : T")
    assert prove_relation(before, after, Inputs()).kind == "unknown"


def test_always_undefined_function_yields_unknown(pair_parser):
    before, after = pair_parser("i8", make_constant(0) + "%r = arith.divui %x, %k : T", "%x")
    assert find_counterexample(before, after, sample_inputs(before, 10)).kind == "unknown"


def test_interpreter_raises_on_infinite_loop_and_unsupported_op(pair_parser):
    infinite_loop, opaque = pair_parser(
        "i8", "cf.br ^a; ^a:; cf.br ^a; ^b(%r: T):", '%r = "my.op"() ({ "my.end"() : () -> () }) : () -> T'
    )
    with pytest.raises(LimitReached):
        interpret_function(infinite_loop, Inputs())
    with pytest.raises(Unsupported, match=r"my\.op has no meaning"):
        interpret_function(opaque, Inputs())


def test_repeated_squaring_does_not_exhaust_memory(pair_parser):
    squared = LOOP_OF_3.replace("constant 3", "constant 50").replace("addi %s, %x", "muli %s, %s")
    before, after = pair_parser(
        "i32", squared, squared.replace("%r = ", "%q = ") + ";%r = arith.subi %q, %z : T"
    )
    assert (
        prove_relation(before, after, Inputs(), limits=SolverLimits(resource_limit=100_000)).kind != "proved"
    )
    assert z3.get_param("rewriter.flat") == "true"
