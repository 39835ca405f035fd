from eggfold.engine.ir.printer import print_op
from tests.engine.ir.sample_program import PROGRAM, parse_program


def test_printed_text_parses_to_same_module():
    program = parse_program(PROGRAM)
    assert str(parse_program(print_op(program.root)).module) == str(program.module)


def test_external_values_get_distinct_names():
    addition = parse_program(PROGRAM).root.body.first.body.first.body.first
    expected = '%0 = "arith.addi"(%in0, %in0) {overflowFlags = #arith.overflow<nsw>} : (i32, i32) -> (i32)'
    assert print_op(addition) == expected
