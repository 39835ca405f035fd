// RUN: eggfold opt --split-input-file %s | FileCheck %s

// A fresh buffer overlaps no argument, so the loads merge.
// CHECK-LABEL: @past_a_fresh_buffer(
//       CHECK: memref.load %arg0
//   CHECK-NOT: memref.load %arg0
func.func @past_a_fresh_buffer(%m: memref<i32>, %v: i32) -> (i32, i32, memref<i32>) {
  %fresh = memref.alloc() : memref<i32>
  %a = memref.load %m[] : memref<i32>
  memref.store %v, %fresh[] : memref<i32>
  %b = memref.load %m[] : memref<i32>
  return %a, %b, %fresh : i32, i32, memref<i32>
}

// -----

// A selected buffer may be the fresh one.
// CHECK-LABEL: @through_a_select(
// CHECK-COUNT-2: memref.load
func.func @through_a_select(%c: i1, %m: memref<i32>, %v: i32) -> (i32, i32) {
  %fresh = memref.alloc() : memref<i32>
  %either = arith.select %c, %m, %fresh : memref<i32>
  %a = memref.load %either[] : memref<i32>
  memref.store %v, %fresh[] : memref<i32>
  %b = memref.load %either[] : memref<i32>
  return %a, %b : i32, i32
}

// -----

// The store of one iteration is visible to the load of the next.
// CHECK-LABEL: @around_a_loop(
//       CHECK: scf.for
//  CHECK-NEXT: memref.load
func.func @around_a_loop(%m: memref<i32>, %v: i32, %n: index, %step: index) {
  %c0 = arith.constant 0 : index
  memref.store %v, %m[] : memref<i32>
  scf.for %i = %c0 to %n step %step {
    %x = memref.load %m[] : memref<i32>
    %y = arith.muli %x, %x : i32
    memref.store %y, %m[] : memref<i32>
  }
  return
}

// -----

// CHECK-LABEL: @past_an_unknown_op(
// CHECK-COUNT-2: memref.load
func.func @past_an_unknown_op(%m: memref<i32>) -> (i32, i32) {
  %a = memref.load %m[] : memref<i32>
  "my.op"() : () -> ()
  %b = memref.load %m[] : memref<i32>
  return %a, %b : i32, i32
}
