"""A program with regions, branches and attributes for the tests of printing and cloning."""

from eggfold.engine.ir.dialects import DeclaredDialects
from eggfold.engine.ir.heads import HeadTable
from eggfold.frontends.mlir.source import read_text

PROGRAM = """
func.func @f(%c: i1, %x: i32) -> i32 attributes {"odd name" = 1.5 : f32} {
  %0:2 = scf.if %c -> (i32, i32) {
    %1 = arith.addi %x, %x overflow<nsw> : i32
    scf.yield %1, %x : i32, i32
  } else {
    scf.yield %x, %x : i32, i32
  }
  cf.br ^exit(%0#1 : i32)
^exit(%y: i32):
  return %y : i32
}
func.func private @declared()
"""


def parse_program(text):
    return read_text(text, HeadTable(DeclaredDialects([])))
