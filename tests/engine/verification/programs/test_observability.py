"""`equiv` returns status 1 only for an observable difference, and 0 only for behavior that it models."""

from functools import partial

import pytest

import eggfold
from eggfold.engine.semantics.prover import DEFAULT_PROOF_TIMEOUT_SECONDS

equiv = partial(eggfold.equiv, solver_time_limit=DEFAULT_PROOF_TIMEOUT_SECONDS)

CONSTANTS = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c4 = arith.constant 4 : index
%zero = arith.constant 0 : i32
%one = arith.constant 1 : i32
"""
MEMREF_ARGUMENT = "%m: memref<4xi32>"


def make_function(body, arguments="", result=None, name="f", visibility=""):
    """Return the text of a function, which returns `%r` if a `result` type is given."""
    signature, returned = (f" -> {result}", f"%r : {result}") if result else ("", "")
    header = f"func.func {visibility} @{name}({arguments}){signature}"
    return f"{header} {{\n{CONSTANTS}{body}\nreturn {returned}\n}}\n"


def get_statuses(first, second):
    return equiv(first, second).status, equiv(second, first).status


LOOPS = {
    "scf.for": "scf.for %i = %c0 to %c4 step %c1",
    "scf.parallel": "scf.parallel (%i) = (%c0) to (%c4) step (%c1)",
    "scf.forall": "scf.forall (%i) in (4)",
    "affine.parallel": "affine.parallel (%i) = (0) to (4)",
}
PARALLEL_LOOPS = list(LOOPS)[1:]
LOAD_ADD = "%v = memref.load %m[{}] : memref<4xi32>\n%w = arith.addi %v, %one : i32\n"
STORE = "memref.store %w, %m[{}] : memref<4xi32>"


def make_loop(kind, body):
    return "func.func private @log(index)\n" + make_function(f"{LOOPS[kind]} {{\n{body}\n}}", MEMREF_ARGUMENT)


@pytest.mark.slow
@pytest.mark.parametrize("kind", PARALLEL_LOOPS)
@pytest.mark.parametrize(
    "body",
    [
        LOAD_ADD.format("%c0") + STORE.format("%i"),
        LOAD_ADD.format("%i") + STORE.format("%c0"),
        "%w = arith.index_cast %i : index to i32\n" + STORE.format("%c0"),
        "%w = arith.index_cast %i : index to i32\n"
        "%old = memref.atomic_rmw assign %w, %m[%c0] : (i32, memref<4xi32>) -> i32",
        "func.call @log(%i) : (index) -> ()",
        "vector.print %i : index",
    ],
)
def test_loop_with_dependent_iterations_may_not_become_parallel(kind, body):
    assert get_statuses(make_loop("scf.for", body), make_loop(kind, body)) == (3, 0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", PARALLEL_LOOPS)
def test_loop_with_independent_iterations_may_become_parallel(kind):
    body = LOAD_ADD.format("%i") + STORE.format("%i")
    assert get_statuses(make_loop("scf.for", body), make_loop(kind, body)) == (0, 0)


@pytest.mark.slow
def test_overlapping_parallel_insertions_race():
    body = """%r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<1xindex> {
      %s = tensor.from_elements %i : tensor<1xindex>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %s into %o[0] [1] [1] : tensor<1xindex> into tensor<1xindex>
      }
    }"""
    racy, last_write = (
        make_function(text, "%t: tensor<1xindex>", "tensor<1xindex>")
        for text in (body, "%r = tensor.from_elements %c1 : tensor<1xindex>")
    )
    assert equiv(last_write, racy).status == 3


@pytest.mark.slow
def test_linalg_op_on_overlapping_views_races():
    views = """%a = memref.subview %m[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
    %b = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
    """
    copy = (
        "linalg.copy ins(%a : memref<3xi32, strided<[1]>>) outs(%b : memref<3xi32, strided<[1], offset: 1>>)"
    )
    loop = """scf.for %i = %c1 to %c4 step %c1 {
      %w = memref.load %m[%c0] : memref<4xi32>
      memref.store %w, %m[%i] : memref<4xi32>
    }"""
    assert (
        equiv(make_function(loop, MEMREF_ARGUMENT), make_function(views + copy, MEMREF_ARGUMENT)).status == 3
    )


def make_reduction(combiner, type, term):
    body = f"""%k = arith.constant {term} : {type}
    %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init(%x) -> {type} {{
      scf.reduce(%k : {type}) {{
      ^bb0(%p: {type}, %q: {type}):
        %s = arith.{combiner} %p, %q : {type}
        scf.reduce.return %s : {type}
      }}
    }}"""
    return make_function(body, f"%x: {type}", type)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("combiner", "type", "term", "total", "statuses"),
    [
        ("addf", "f32", "0.1", "0.4", (3, 1)),
        ("addf", "f32", "1.0", "5.0", (1, 1)),
        ("addi", "i32", "1", "4", (0, 0)),
        ("subi", "i32", "1", "4", (0, 3)),
    ],
)
def test_parallel_reduction_order_is_unspecified(combiner, type, term, total, statuses):
    closed_form = f"%k = arith.constant {total} : {type}\n%r = arith.{combiner} %x, %k : {type}"
    assert (
        get_statuses(make_reduction(combiner, type, term), make_function(closed_form, f"%x: {type}", type))
        == statuses
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "access",
    [
        "%r = memref.load %m[%c1] {} : memref<4xi32>",
        "memref.store %one, %m[%c0] {} : memref<4xi32>\n%r = arith.constant 0 : i32",
        "%v = vector.load %m[%c0] {} : memref<4xi32>, vector<2xi32>\n"
        "%r = vector.extract %v[0] : i32 from vector<2xi32>",
    ],
)
def test_alignment_may_be_dropped_but_not_added(access):
    plain, natural, strict = (
        make_function(access.format(attribute), MEMREF_ARGUMENT, "i32")
        for attribute in ("", "{alignment = 4}", "{alignment = 16}")
    )
    assert get_statuses(plain, strict) == (1, 0)
    assert get_statuses(plain, natural) == (0, 0)


def test_assumed_alignment_may_be_dropped_but_not_added():
    load = "%r = memref.load %{}[%c0] : memref<4xi32>"
    assumed = "%a = memref.assume_alignment %m, 64 : memref<4xi32>\n" + load.format("a")
    first, second = (make_function(body, MEMREF_ARGUMENT, "i32") for body in (load.format("m"), assumed))
    assert get_statuses(first, second) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "read",
    [
        "%t = tensor.empty() : tensor<4xi32>\n%{} = tensor.extract %t[%c0] : tensor<4xi32>",
        "%t = memref.alloca() : memref<4xi32>\n%{} = memref.load %t[%c0] : memref<4xi32>",
    ],
)
def test_uninitialized_contents_are_unspecified_but_not_poison(read):
    unspecified, masked, zero, seven, poison = (
        make_function(body, result="i32")
        for body in (
            read.format("r"),
            read.format("e") + "\n%n = arith.xori %e, %one : i32\n%r = arith.andi %e, %zero : i32",
            "%r = arith.constant 0 : i32",
            "%r = arith.constant 7 : i32",
            "%r = ub.poison : i32",
        )
    )
    assert get_statuses(unspecified, seven) == (0, 1)
    assert get_statuses(unspecified, poison) == (1, 0)
    assert get_statuses(masked, zero) == (0, 0)
    assert get_statuses(masked, seven) == (3, 1)


def test_remsi_of_minimum_by_minus_one_is_zero():
    remainder = "%n = arith.constant -1 : i32\n%r = arith.remsi %x, %n : i32"
    minimum = "%x = arith.constant -2147483648 : i32\n"
    first = make_function(minimum + remainder, result="i32")
    statuses = [
        equiv(first, make_function(f"%r = arith.constant {n} : i32", result="i32")).status for n in (0, 7)
    ]
    assert statuses == [0, 1]


@pytest.mark.slow
def test_unspecified_zero_sign_in_source_does_not_justify_one_in_target():
    body = "%d = arith.maxnumf %x, %y : f16\n%m = arith.{} %x, %y : f16\n%r = math.copysign %x, %m : f16"
    guard = "%u = arith.cmpf uno, %x, %y : f16\n%k = arith.constant true\n%o = arith.xori %u, %k : i1\n"
    first, second = (
        make_function(f'{guard}cf.assert %o, "ordered"\n{body.format(op)}', "%x: f16, %y: f16", "f16")
        for op in ("maximumf", "maxnumf")
    )
    assert equiv(first, second).status == 3


def test_float_dot_general_differs_from_add():
    type = "tensor<8x8xbf16>"
    product = f"%r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : ({type}, {type}) -> {type}"
    first, second = (
        make_function(body, f"%a: {type}, %b: {type}", type)
        for body in (product, f"%r = stablehlo.add %a, %b : {type}")
    )
    assert get_statuses(first, second) == (1, 1)


STORES = "memref.store %one, %a[] : memref<i32>\nmemref.store %zero, %b[] : memref<i32>\n"
RELOAD, FORWARD = "%r = memref.load %a[] : memref<i32>", "%r = arith.constant 1 : i32"


@pytest.mark.parametrize(
    ("arguments", "prefix", "status"),
    [
        ("%a: memref<i32>, %b: memref<i32>", "", 1),
        ("%a: memref<i32> {llvm.noalias}, %b: memref<i32>", "", 0),
        ('%a: memref<i32> {my.note = "x, llvm.noalias}"}, %b: memref<i32>', "", 1),
        (
            "%p: memref<i32>, %q: memref<i32>",
            "%a, %b = memref.distinct_objects %p, %q : memref<i32>, memref<i32>\n",
            3,
        ),
    ],
)
def test_excluded_aliasing_yields_no_counterexample(arguments, prefix, status):
    first, second = (make_function(prefix + STORES + last, arguments, "i32") for last in (RELOAD, FORWARD))
    assert equiv(first, second).status == status


def test_noundef_argument_excludes_poison_counterexample():
    first, second = (
        make_function(body, "%x: i32 {llvm.noundef}", "i32")
        for body in ("%r = arith.constant 0 : i32", "%r = arith.subi %x, %x : i32")
    )
    assert equiv(first, second).status == 0


def make_caller(callee_body, argument):
    callee = make_function(callee_body, "%x: i32", "i32", "g", "private")
    return callee + make_function(f"%r = func.call @g({argument}) : (i32) -> i32", "%y: i32", "i32")


@pytest.mark.parametrize(
    ("argument", "verdicts"), [("%one", ["refines", "equal"]), ("%y", ["unknown", "differs"])]
)
def test_private_function_is_observable_only_through_callers(argument, verdicts):
    first, second = (make_caller(body, argument) for body in ("%r = arith.muli %x, %x : i32", FORWARD))
    assert [result.verdict for result in equiv(first, second).functions] == verdicts


def test_private_functions_without_public_caller_are_unknown():
    first, second = (
        make_function(f"%r = arith.constant {n} : i32", "", "i32", visibility="private") for n in (1, 2)
    )
    assert (equiv(first, second).status, equiv(first, second, functions=("f", "f")).status) == (3, 1)


@pytest.mark.parametrize(
    "use",
    [
        '%p = func.constant @g : () -> i32\n"my.keep"(%p) : (() -> i32) -> ()',
        '"my.call"() <{callee = @g}> : () -> ()',
    ],
)
def test_escaping_private_function_is_observable(use):
    first, second = (
        make_function(f"%r = arith.constant {n} : i32", "", "i32", "g", "private") + make_function(use)
        for n in (1, 2)
    )
    assert equiv(first, second).status == 3


GLOBAL = 'memref.global "private" @k : memref<i32> = dense<7>\n'
GET_GLOBAL = "%g = memref.get_global @k : memref<i32>\n"
READER = make_function(GET_GLOBAL + "%r = memref.load %g[] : memref<i32>", "", "i32", "get")


def make_writer(value):
    return make_function(GET_GLOBAL + f"memref.store {value}, %g[] : memref<i32>", "%x: i32", name="set")


@pytest.mark.parametrize(("writer", "status"), [("", 3), (make_writer("%x"), 1)])
def test_private_global_holds_only_written_values(writer, status):
    folded = make_function("%r = arith.constant 7 : i32", "", "i32", "get")
    assert equiv(GLOBAL + writer + READER, GLOBAL + writer + folded).status == status


@pytest.mark.parametrize(("reader", "status"), [("", 3), (READER, 1)])
def test_write_to_private_global_is_observable_only_through_reader(reader, status):
    result = equiv(GLOBAL + make_writer("%x") + reader, GLOBAL + make_writer("%one") + reader)
    assert result.status == status
    assert ("the caller runs @get" in str(result)) == bool(reader)


@pytest.mark.parametrize(("value", "status"), [(1, 0), (2, 1)])
def test_private_constant_is_compared_by_contents(value, status):
    first, second = (
        f'memref.global "private" constant @{name} : memref<i32> = dense<{number}>\n'
        + make_function(f"%r = memref.get_global @{name} : memref<i32>", result="memref<i32>")
        for name, number in (("a", 1), ("b", value))
    )
    assert equiv(first, second).status == status


@pytest.mark.parametrize("op", ["func.call @g(%x) {} : (i32) -> ()", "vector.print %x : i32 {}"])
def test_discardable_attribute_yields_no_counterexample(op):
    first, second, third = (
        "func.func private @g(i32)\n" + make_function(text, "%x: i32")
        for text in (
            op.format(""),
            op.format("{debug.note = 1}"),
            op.format("{debug.note}").replace("%x", "%one"),
        )
    )
    assert (equiv(first, second).status, equiv(first, third).status) == (3, 1)


SCOPE = """#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>
"""


@pytest.mark.parametrize(
    "op",
    [
        "llvm.intr.experimental.noalias.scope.decl #scope",
        '"my.op"(%x) <{id = distinct[2]<>}> : (i32) -> ()',
        '"my.op"() <{data = dense_resource<w> : tensor<1xi32>}> : () -> ()',
    ],
)
def test_program_equals_itself(op):
    resources = '{-# dialect_resources: { builtin: { w: "0x0400000001000000" } } #-}'
    program = SCOPE + make_function(op, "%x: i32") + resources
    assert equiv(program, "\n" + program).verdict == "equal"


@pytest.mark.parametrize("values", [("1", "2"), ("distinct[0]<>", "distinct[1]<>")])
def test_hidden_properties_are_compared_and_printed_verbatim(values):
    ops = '"my.op"() {{id = distinct[0]<>}} : () -> ()\n"my.op"() <{{id = {}}}> : () -> ()'
    result = equiv(*(make_function(ops.format(value)) for value in values))
    assert result.status == 3
    assert "eggfold" not in str(result)
    assert "id = " in str(result)


def test_alignment_of_returned_allocation_may_not_be_dropped():
    aligned, plain = (
        make_function(f"%r = memref.alloc() {attribute} : memref<4xi32>", result="memref<4xi32>")
        for attribute in ("{alignment = 64}", "")
    )
    assert get_statuses(aligned, plain) == (1, 0)


def test_atomic_update_is_not_equal_to_load_and_store():
    atomic = "%old = memref.atomic_rmw addi %one, %m[%c0] : (i32, memref<4xi32>) -> i32"
    plain = LOAD_ADD.format("%c0") + STORE.format("%c0")
    assert get_statuses(make_function(atomic, MEMREF_ARGUMENT), make_function(plain, MEMREF_ARGUMENT)) == (
        3,
        3,
    )


@pytest.mark.slow
def test_callee_may_not_add_write_that_races_in_caller():
    write = "%w = memref.load %m[%c0] : memref<4xi32>\n" + STORE.format("%c0")
    caller = make_loop("scf.parallel", "func.call @g(%m) : (memref<4xi32>) -> ()")
    first, second = (
        make_function(body, MEMREF_ARGUMENT, name="g", visibility="private") + caller for body in ("", write)
    )
    assert equiv(first, second).status == 3


def test_public_function_may_not_become_private():
    assert get_statuses(make_function(""), make_function("", visibility="private")) == (1, 0)
