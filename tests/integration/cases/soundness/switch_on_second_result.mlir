// MLIR cannot parse `%p#1` as an operand of a cf.switch successor. The output must be readable all the same.
// RUN: eggfold opt %s | eggfold opt | FileCheck %s
// CHECK: "cf.switch"(%arg0, %0#1, %arg0)
func.func private @pair() -> (i32, i32)
func.func private @use(i32)
func.func @f(%x: i32) {
  %zero = arith.constant 0 : i32
  %p:2 = call @pair() : () -> (i32, i32)
  %q = arith.addi %p#1, %zero : i32
  cf.switch %x : i32, [default: ^a(%q : i32), 1: ^a(%x : i32)]
^a(%r: i32):
  call @use(%r) : (i32) -> ()
  return
}
