// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @loops(
//       CHECK: %[[FIRST:.+]] = scf.for
//       CHECK: %[[OTHER:.+]] = scf.for
//   CHECK-NOT: scf.for
//       CHECK: return %[[FIRST]], %[[OTHER]], %[[FIRST]]
func.func @loops(%a: i32, %b: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 {
    %y = arith.muli %x, %b : i32
    scf.yield %y : i32
  }
  %other = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 {
    %y = arith.muli %x, %a : i32
    scf.yield %y : i32
  }
  %twin = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 {
    %y = arith.muli %b, %x : i32
    scf.yield %y : i32
  }
  return %first, %other, %twin : i32, i32, i32
}

// -----

// CHECK-LABEL: @reads(
//       CHECK: scf.for
//       CHECK: memref.store
//       CHECK: scf.for
func.func @reads(%a: i32, %m: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 {
    %v = memref.load %m[] : memref<i32>
    %y = arith.muli %x, %v : i32
    scf.yield %y : i32
  }
  memref.store %first, %m[] : memref<i32>
  %second = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> i32 {
    %v = memref.load %m[] : memref<i32>
    %y = arith.muli %x, %v : i32
    scf.yield %y : i32
  }
  return %second : i32
}
