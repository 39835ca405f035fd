// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @transpose_of_constant(
//       CHECK:   [1, 3], [2, 4]
//  CHECK-NEXT:   return
func.func @transpose_of_constant() -> vector<2x2xi32> {
  %k = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %r = vector.transpose %k, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @shuffle_takes_one_side(
//  CHECK-NEXT:   return %arg1
func.func @shuffle_takes_one_side(%a: vector<2xi32>, %b: vector<3xi32>) -> vector<3xi32> {
  %r = vector.shuffle %a, %b [2, -1, 4] : vector<2xi32>, vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// CHECK-LABEL: func.func @shuffle_weaves(
//  CHECK-NEXT:   vector.interleave %arg0, %arg1
func.func @shuffle_weaves(%a: vector<2xi32>, %b: vector<2xi32>) -> vector<4xi32> {
  %r = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xi32>, vector<2xi32>
  return %r : vector<4xi32>
}

// -----

// CHECK-LABEL: func.func @shuffle_of_shuffle(
//  CHECK-NEXT:   vector.shuffle %arg0, %arg1 [0, 5, 2]
//  CHECK-NEXT:   return
func.func @shuffle_of_shuffle(%a: vector<3xi32>, %b: vector<3xi32>) -> vector<3xi32> {
  %s = vector.shuffle %a, %b [5, 0, 3, 2] : vector<3xi32>, vector<3xi32>
  %r = vector.shuffle %s, %s [1, 0, 7] : vector<4xi32>, vector<4xi32>
  return %r : vector<3xi32>
}

// -----

// CHECK-LABEL: func.func @lane_of_reshaped(
//  CHECK-NEXT:   vector.extract %arg0[1, 1]
//  CHECK-NEXT:   return
func.func @lane_of_reshaped(%a: vector<2x3xi32>) -> i32 {
  %s = vector.shape_cast %a : vector<2x3xi32> to vector<3x2xi32>
  %r = vector.extract %s[2, 0] : i32 from vector<3x2xi32>
  return %r : i32
}

// -----

// Row 1 of the new shape spans two rows of the old shape.
// CHECK-LABEL: func.func @row_straddles(
//  CHECK-NEXT:   vector.shape_cast
//  CHECK-NEXT:   vector.extract
func.func @row_straddles(%a: vector<2x3xi32>) -> vector<2xi32> {
  %s = vector.shape_cast %a : vector<2x3xi32> to vector<3x2xi32>
  %r = vector.extract %s[1] : vector<2xi32> from vector<3x2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @lane_through_three_ops(
//  CHECK-NEXT:   return %arg1
func.func @lane_through_three_ops(%a: vector<2x3xi32>, %x: i32, %y: i32) -> i32 {
  %0 = vector.insert %x, %a[0, 2] : i32 into vector<2x3xi32>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %2 = vector.insert %y, %1[0, 1] : i32 into vector<3x2xi32>
  %r = vector.extract %2[2, 0] : i32 from vector<3x2xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @every_lane_inserted(
//  CHECK-NEXT:   vector.from_elements %arg2, %arg1, %arg1
func.func @every_lane_inserted(%a: vector<3xi32>, %x: i32, %y: i32) -> vector<3xi32> {
  %0 = vector.insert %x, %a[2] : i32 into vector<3xi32>
  %1 = vector.insert %y, %0[0] : i32 into vector<3xi32>
  %r = vector.insert %x, %1[1] : i32 into vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// CHECK-LABEL: func.func @scalars_and_rows_inserted(
//  CHECK-NEXT:   vector.to_elements %arg1
//  CHECK-NEXT:   vector.from_elements
func.func @scalars_and_rows_inserted(%a: vector<2x2xi32>, %row: vector<2xi32>, %x: i32, %y: i32) -> vector<2x2xi32> {
  %0 = vector.insert %x, %a[1, 0] : i32 into vector<2x2xi32>
  %1 = vector.insert %row, %0[0] : vector<2xi32> into vector<2x2xi32>
  %r = vector.insert %y, %1[1, 1] : i32 into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @elements_transposed(
//  CHECK-NEXT:   vector.transpose %arg0, [1, 0]
//  CHECK-NEXT:   return
func.func @elements_transposed(%a: vector<2x2xi32>) -> vector<2x2xi32> {
  %e:4 = vector.to_elements %a : vector<2x2xi32>
  %r = vector.from_elements %e#0, %e#2, %e#1, %e#3 : vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @elements_of_elements(
//  CHECK-NEXT:   return %arg1, %arg0
func.func @elements_of_elements(%x: i32, %y: i32) -> (i32, i32) {
  %a = vector.from_elements %x, %y : vector<2xi32>
  %e:2 = vector.to_elements %a : vector<2xi32>
  return %e#1, %e#0 : i32, i32
}

// -----

// CHECK-LABEL: func.func @elements_of_poison(
//  CHECK-NEXT:   ub.poison : i32
func.func @elements_of_poison() -> i32 {
  %a = ub.poison : vector<2xi32>
  %r, %other = vector.to_elements %a : vector<2xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @woven_and_parted(
//  CHECK-NEXT:   return %arg0, %arg1
func.func @woven_and_parted(%a: vector<2xi32>, %b: vector<2xi32>) -> (vector<2xi32>, vector<2xi32>) {
  %w = vector.interleave %a, %b : vector<2xi32> -> vector<4xi32>
  %even, %odd = vector.deinterleave %w : vector<4xi32> -> vector<2xi32>
  return %even, %odd : vector<2xi32>, vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @parted_and_woven(
//  CHECK-NEXT:   return %arg0
func.func @parted_and_woven(%a: vector<4xi32>) -> vector<4xi32> {
  %even, %odd = vector.deinterleave %a : vector<4xi32> -> vector<2xi32>
  %r = vector.interleave %even, %odd : vector<2xi32> -> vector<4xi32>
  return %r : vector<4xi32>
}
