// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @unit_and_constant_sizes
// CHECK: %[[D:.*]]:2 = affine.delinearize_index %arg0 into (3)
// CHECK: return %[[D]]#0, %c0, %[[D]]#1
func.func @unit_and_constant_sizes(%x: index) -> (index, index, index) {
  %c3 = arith.constant 3 : index
  %d:3 = affine.delinearize_index %x into (1, %c3) : index, index, index
  return %d#0, %d#1, %d#2 : index, index, index
}

// -----
// CHECK-LABEL: @negative_constant
// CHECK: return %c-2, %c1
func.func @negative_constant() -> (index, index) {
  %x = arith.constant -7 : index
  %d:2 = affine.delinearize_index %x into (4) : index, index
  return %d#0, %d#1 : index, index
}

// -----
// CHECK-LABEL: @leading_zero
// CHECK-NEXT: affine.linearize_index [%arg0, %arg1] by (7)
func.func @leading_zero(%x: index, %y: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.linearize_index [%c0, %x, %c0, %y] by (2, 1, 7) : index
  return %r : index
}

// -----
// CHECK-LABEL: @overlapping_unit_digit_stays
// CHECK-NEXT: affine.linearize_index [%arg0, %arg1] by (1)
func.func @overlapping_unit_digit_stays(%x: index, %y: index) -> index {
  %r = affine.linearize_index [%x, %y] by (1) : index
  return %r : index
}

// -----
// CHECK-LABEL: @split_after_join
// CHECK-NEXT: %[[D:.*]]:2 = affine.delinearize_index %arg1 into (5, 6)
// CHECK-NEXT: return %arg0, %[[D]]#0, %[[D]]#1
func.func @split_after_join(%x: index, %y: index) -> (index, index, index) {
  %l = affine.linearize_index disjoint [%x, %y] by (30) : index
  %d:3 = affine.delinearize_index %l into (5, 6) : index, index, index
  return %d#0, %d#1, %d#2 : index, index, index
}

// -----
// CHECK-LABEL: @carry_stays
// CHECK: affine.linearize_index
// CHECK: affine.delinearize_index
func.func @carry_stays(%x: index, %y: index) -> (index, index) {
  %l = affine.linearize_index [%x, %y] by (3) : index
  %d:2 = affine.delinearize_index %l into (3) : index, index
  return %d#0, %d#1 : index, index
}

// -----
// CHECK-LABEL: @join_after_split
// CHECK-NEXT: affine.linearize_index [%arg1, %arg0] by (21)
func.func @join_after_split(%x: index, %y: index) -> index {
  %d:2 = affine.delinearize_index %x into (3) : index, index
  %l = affine.linearize_index [%y, %d#0, %d#1] by (7, 3) : index
  return %l : index
}

// -----
// CHECK-LABEL: @other_size_stays
// CHECK: affine.delinearize_index
// CHECK: affine.linearize_index
func.func @other_size_stays(%x: index) -> index {
  %d:2 = affine.delinearize_index %x into (3) : index, index
  %l = affine.linearize_index [%d#0, %d#1] by (4) : index
  return %l : index
}

// -----
// `%x * 5` may overflow, though each partial sum of the digits fits.
// CHECK-LABEL: @inner_digits_may_overflow
// CHECK: affine.delinearize_index
func.func @inner_digits_may_overflow(%x: index, %y: index, %z: index) -> index {
  %d:2 = affine.delinearize_index %x into (3) : index, index
  %l = affine.linearize_index [%y, %d#0, %d#1, %z] by (7, 3, 5) : index
  return %l : index
}
