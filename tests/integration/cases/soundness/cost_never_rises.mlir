// The output never costs more than the input. row * 8 is computed after the loop, so its body cannot share it.
// RUN: eggfold opt %s | FileCheck %s
// CHECK: affine.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// CHECK-NEXT: tensor.extract
func.func @column_sum(%t: tensor<64xi32>, %row: index, %column: index) -> (i32, index) {
  %width = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %sum = affine.for %offset = -2 to 3 iter_args(%partial = %zero) -> i32 {
    %shifted = arith.addi %row, %offset : index
    %start = arith.muli %shifted, %width : index
    %position = arith.addi %start, %column : index
    %element = tensor.extract %t[%position] : tensor<64xi32>
    %next = arith.addi %partial, %element : i32
    affine.yield %next : i32
  }
  %base = arith.muli %row, %width : index
  %center = arith.addi %base, %column : index
  return %sum, %center : i32, index
}
