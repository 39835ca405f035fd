"""`jobs` divides a program among processes without changing the result."""

import os
import threading

import pytest

import eggfold
from eggfold.engine import Dialect, pipeline, rewrite, variables
from eggfold.engine.errors import RuleError
from eggfold.engine.saturation.observer import Observer
from eggfold.frontends.mlir import function_transfer, source

pytestmark = pytest.mark.slow

arith = Dialect("arith")
x, y = variables("x y")


def make_function(name, extra_op=""):
    return f"""
    func.func @{name}(%a: i32, %b: i32) -> i32 {{
      %c0 = arith.constant 0 : index
      %table = memref.get_global @table : memref<1xi32>
      %zero = memref.load %table[%c0] : memref<1xi32>
      %sum = arith.addi %a, %zero : i32 loc("{name}.c":1:2)
      %product = arith.muli %sum, %b : i32 loc("{name}.c":3:4)
      {extra_op}
      %result = func.call @first(%product, %b) : (i32, i32) -> i32
      return %result : i32
    }}"""


def make_program(extra_op=""):
    table = 'memref.global "private" constant @table : memref<1xi32> = dense<0>'
    inner = (
        f"builtin.module @inner {{ {table} {make_function('first', extra_op)} {make_function('second')} }}"
    )
    return f"{table} {make_function('first', extra_op)} {make_function('second')} {inner}"


def parse_module(text):
    return source.parse_source(text, "<input>", source.create_context(source.load_bindings())).module


def optimize_module(text, **options):
    module = parse_module(text)
    report = eggfold.optimize(module, **options).report
    return module.operation.get_asm(enable_debug_info=True), report


@pytest.fixture(autouse=True)
def batch_per_function(monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_OPS", 1)


@pytest.mark.parametrize(
    "options", [{}, {"extractor": "exact"}, {"lower": "memref,func"}, {"keep_unused": True}]
)
def test_result_equals_serial_result(options):
    expected, serial_report = optimize_module(make_program(), **options)
    actual, report = optimize_module(make_program(), jobs=3, **options)
    assert actual == expected and "arith.addi" not in actual
    varying_fields = {"seconds", "rounds", "iterations", "nodes", "firings", "growth"}
    assert report.model_dump(exclude=varying_fields) == serial_report.model_dump(exclude=varying_fields)


def test_root_may_be_nested_op():
    text = f"gpu.module @kernels {{ {make_program()} }}"
    outputs = []
    for jobs in (1, 2):
        module = parse_module(text)
        assert eggfold.optimize(module.body.operations[0], jobs=jobs).report.serial_reason is None
        outputs.append(str(module))
    assert outputs[0] == outputs[1] and "arith.addi" not in outputs[0]


def test_rule_object_runs_in_two_processes(tmp_path):
    rule = rewrite(arith.muli(x, y), x, when=lambda: (tmp_path / str(os.getpid())).touch())
    assert eggfold.optimize(make_program(), rules=[rule], jobs=2).report.serial_reason is None
    assert len(list(tmp_path.iterdir())) == 2


def test_error_in_worker_leaves_module_unchanged():
    parent_id = os.getpid()
    rule = rewrite(arith.muli(x, y), x, when=lambda: 1 // (os.getpid() == parent_id), name="failing")
    module = parse_module(make_program())
    original = str(module)
    with pytest.raises(RuleError, match="rule failing: ZeroDivisionError"):
        eggfold.optimize(module, add_rules=[rule], jobs=2)
    assert str(module) == original


def make_unpicklable_rule():
    lock = threading.Lock()
    return rewrite(arith.muli(x, y), x, when=lambda: lock.locked(), name="unpicklable")


@pytest.mark.parametrize(
    ("extra_op", "options", "reason"),
    [
        ('"my.op"() {id = distinct[0]<unit>} : () -> ()', {}, "distinct"),
        ('"my.op"() {weights = dense_resource<blob> : tensor<1xi32>} : () -> ()', {}, "dense_resource"),
        ("", {"add_rules": [make_unpicklable_rule()]}, "cannot be pickled"),
        ("", {"observer": Observer()}, "single process"),
    ],
)
def test_serial_run_is_reported(extra_op, options, reason):
    text = make_program(extra_op)
    actual, report = optimize_module(text, jobs=2, **options)
    assert actual == optimize_module(text, **options)[0]
    (warning,) = report.notices()
    assert "only one job" in warning and reason in warning


def test_large_module_is_not_copied(monkeypatch):
    monkeypatch.setattr(function_transfer, "MAX_BYTECODE_BYTES", 100)
    assert "larger than" in eggfold.optimize(make_program(), jobs=2).report.serial_reason


def test_check_warns_of_unpicklable_rule():
    rules = [make_unpicklable_rule(), rewrite(arith.addi(x, 0), x, name="identity")]
    with pytest.warns(RuntimeWarning, match="only one job"):
        assert [verdict.rule for verdict in eggfold.check(*rules, jobs=2).verdicts] == [
            "unpicklable",
            "identity",
        ]


def test_deleted_rule_file_falls_back_to_one_process(tmp_path):
    rule_file = tmp_path / "dialect.py"
    rule_file.write_text("from eggfold import declare\nTRAITS = declare('my.op', cost=1)")
    optimizer = eggfold.Optimizer(add_rules=[rule_file], jobs=2)
    rule_file.unlink()
    module = parse_module(make_program())
    assert "could not load" in optimizer.run(module).serial_reason
    assert "arith.addi" not in str(module)
