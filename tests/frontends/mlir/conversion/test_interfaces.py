"""Ops that no rule file declares get their effects from MLIR's interfaces."""

import re

import pytest

import eggfold
from eggfold import Dialect, Effect, declare, meaning, rewrite, variables
from eggfold.frontends.mlir import source
from eggfold.testing.shell import run_command

smt, llvm, (x, y) = Dialect("smt"), Dialect("llvm"), variables("x y")
SMT = """func.func @f(%x: !smt.int) -> (!smt.int, !smt.int) {
  %a = smt.int.abs %x
  %b = smt.int.abs %x
  %dead = smt.int.sub %a, %b
  return %a, %b : !smt.int, !smt.int
}"""


def optimize_llvm(body, **options):
    header = "llvm.func @f(%n: i32, %p: !llvm.ptr) -> i32"
    return eggfold.optimize(
        f"{header} {{\n{body}\n%r = llvm.sub %a, %b : i32\nllvm.return %r : i32\n}}", **options
    )


def test_pure_ops_are_merged_and_removed():
    program = eggfold.optimize(SMT).program
    assert program.count("smt.int.abs") == 1 and "smt.int.sub" not in program
    assert eggfold.equiv(SMT, program).status == 0


def test_declaration_overrides_the_interface():
    program = eggfold.optimize(SMT, add_rules=[declare(smt["int.abs"], effect=Effect.UNKNOWN)]).program
    assert program.count("smt.int.abs") == 2


LOAD = "llvm.load %p : !llvm.ptr -> i32"


@pytest.mark.parametrize(
    ("body", "op", "count"),
    [
        (f"%a = {LOAD}\n%b = {LOAD}\n%dead = {LOAD}", "llvm.load", 1),
        (f"%a = {LOAD}\nllvm.store %n, %p : i32, !llvm.ptr\n%b = {LOAD}", "llvm.load", 2),
        (f"%a = {LOAD}\n%b = {LOAD}".replace("load", "load volatile"), "llvm.load", 2),
        ("%a = llvm.shl %n, %n overflow<nsw> : i32\n%b = llvm.shl %n, %n : i32", "llvm.shl", 2),
        ("%a = llvm.shl %n, %n overflow<nsw> : i32\n%b = llvm.shl %n, %n overflow<nsw> : i32", "<nsw>", 1),
        (
            "%s = llvm.alloca %n x i32 : (i32) -> !llvm.ptr\n%t = llvm.alloca %n x i32 : (i32) -> !llvm.ptr\n"
            "%dead = llvm.alloca %n x i32 : (i32) -> !llvm.ptr\n"
            "%a = llvm.ptrtoint %s : !llvm.ptr to i32\n%b = llvm.ptrtoint %t : !llvm.ptr to i32",
            "llvm.alloca",
            2,
        ),
    ],
)
def test_reads_allocations_and_properties_are_respected(body, op, count):
    assert optimize_llvm(body).program.count(op) == count


def test_block_of_unknown_op_does_not_become_empty():
    text = """pdl.pattern : benefit(1) {
      %root = operation "my.op"
      rewrite %root {
        %dead = pdl.range : !pdl.range<value>
      }
    }"""
    program = eggfold.optimize(text).program
    assert eggfold.optimize(program).program == program


def test_location_can_be_an_attribute():
    text = '"my.op"() {a = loc("x"), b = [loc("y":1:2), loc(unknown)]} : () -> ()'
    assert 'loc("y":1:2)' in eggfold.optimize(text).program


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bindings", "text"),
    [("circt", "hw.module @m() {}"), ("torch_mlir", "%0 = torch.constant.int 1")],
)
def test_bindings_flag_registers_the_dialects_of_the_project(bindings, text):
    pytest.importorskip(bindings)
    result = run_command(["eggfold", "opt", "--bindings", bindings], text.encode())
    assert result.status == 0 and re.search(r"\w+\.[\w.]+", text)[0].encode() in result.stdout


def test_symbols_and_terminators_are_preserved():
    text = "llvm.mlir.global private @g(1 : i32) : i32\nllvm.func @f() {\nllvm.br ^end\n^end:\nllvm.return\n}"
    program = eggfold.optimize(text).program
    assert all(op in program for op in ("llvm.mlir.global", "llvm.br", "llvm.return"))


def test_rule_can_create_undeclared_op_absent_from_input():
    rule = rewrite(llvm.shl(x, x), llvm.lshr(x, x), eager=True, name="replace")
    program, report = optimize_llvm("%a = llvm.shl %n, %n : i32\n%b = llvm.shl %n, %n : i32", rules=[rule])
    assert program.count("llvm.lshr") == 1 and "llvm.shl" not in program and not report.faults


def test_semantics_alone_allow_folding_and_checking():
    subtract = meaning(llvm.sub)(lambda op, a, b: a - b)
    program = optimize_llvm("%a = arith.constant 5 : i32\n%b = arith.constant 3 : i32", add_rules=[subtract])
    assert "llvm.mlir.constant(2 : i32)" in program.program
    rules = [rewrite(llvm.sub(x, x), number, name=f"rule{number}") for number in (0, 1)]
    assert [verdict.ok for verdict in eggfold.check(subtract, *rules).verdicts] == [True, False]


def test_alloca_scope_keeps_an_undeclared_stack_allocation():
    text = """func.func @f(%n: i32, %q: !llvm.ptr) {
      memref.alloca_scope {
        %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
        func.call @g(%p) : (!llvm.ptr) -> ()
      }
      func.call @g(%q) : (!llvm.ptr) -> ()
      return
    }
    func.func private @g(!llvm.ptr)"""
    assert "memref.alloca_scope" in eggfold.optimize(text).program


def test_live_module_of_jaxlib():
    pytest.importorskip("jax")
    text = """func.func @f(%t: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
      %a = mhlo.erf %t : tensor<f32>
      %b = mhlo.erf %t : tensor<f32>
      %dead = mhlo.abs %t : tensor<f32>
      return %a, %b : tensor<f32>, tensor<f32>
    }"""
    ir = source.load_bindings("jaxlib.mlir.ir")
    program = str(eggfold.optimize(ir.Module.parse(text, source.create_context(ir))).program)
    assert program.count("mhlo.") == 1


@pytest.mark.filterwarnings("error")
def test_live_module_of_circt():
    circt = pytest.importorskip("circt")
    context = circt.ir.Context()
    circt.register_dialects(context)
    text = """hw.module @m(in %a: i8, in %clock: !seq.clock, out first: i8, out second: i8) {
      %state = seq.compreg %next, %clock : i8
      %next = comb.xor %state, %a : i8
      %sum = comb.add %state, %a : i8
      %same = comb.add %state, %a : i8
      %dead = comb.mul %a, %a : i8
      %one = comb.and %same, %same : i8
      hw.output %sum, %one : i8, i8
    }"""
    rule = rewrite(Dialect("comb").and_(x, x), x, name="and_self")
    program = str(eggfold.optimize(circt.ir.Module.parse(text, context), add_rules=[rule]).program)
    assert re.findall(r"(?:comb|seq)\.\w+ %", program) == ["seq.compreg %", "comb.xor %", "comb.add %"]


def test_live_module_of_torch_mlir():
    """These bindings cannot query effects, so torch ops are preserved."""
    ir = pytest.importorskip("torch_mlir.ir")
    context = ir.Context()
    pytest.importorskip("torch_mlir.dialects.torch").register_dialect(context)
    text = """func.func @f(%t: !torch.vtensor<[2],f32>, %n: i32) -> (!torch.vtensor<[2],f32>, i32) {
      %a = torch.aten.tanh %t : !torch.vtensor<[2],f32> -> !torch.vtensor<[2],f32>
      %zero = arith.subi %n, %n : i32
      return %a, %zero : !torch.vtensor<[2],f32>, i32
    }"""
    program = str(eggfold.optimize(ir.Module.parse(text, context)).program)
    assert "torch.aten.tanh" in program and "arith.constant 0 : i32" in program
