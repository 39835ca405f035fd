// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @one_axis_fits(
//       CHECK:   in_bounds = [true, false]
func.func @one_axis_fits(%t: tensor<4x4xi32>, %pad: i32) -> vector<2x2xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = vector.transfer_read %t[%c2, %c3], %pad : tensor<4x4xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @scalable_may_not_fit(
//   CHECK-NOT:   in_bounds
func.func @scalable_may_not_fit(%t: tensor<4x4xi32>, %pad: i32) -> vector<[2]xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %t[%c0, %c0], %pad : tensor<4x4xi32>, vector<[2]xi32>
  return %r : vector<[2]xi32>
}

// -----

// CHECK-LABEL: func.func @constant_masks(
//   CHECK-NOT:   i1>
//       CHECK:   vector.transfer_write
//  CHECK-NEXT:   vector.broadcast %arg2
func.func @constant_masks(%m: memref<4x4xi32>, %a: vector<2xi32>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = arith.constant dense<true> : vector<2xi1>
  %none = arith.constant dense<false> : vector<2xi1>
  vector.transfer_write %a, %m[%c0, %c0], %none : vector<2xi32>, memref<4x4xi32>
  vector.transfer_write %a, %m[%c1, %c0], %all : vector<2xi32>, memref<4x4xi32>
  %r = vector.transfer_read %m[%c1, %c0], %pad, %none : memref<4x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @through_cast(
//   CHECK-NOT:   tensor.cast
func.func @through_cast(%t: tensor<4x4xi32>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %d = tensor.cast %t : tensor<4x4xi32> to tensor<?x4xi32>
  %r = vector.transfer_read %d[%c0, %c0], %pad : tensor<?x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @read_past_another_write(
//  CHECK-NEXT:   vector.transpose %arg1, [1, 0]
//  CHECK-NEXT:   return
func.func @read_past_another_write(%t: tensor<4x4xi32>, %a: vector<2x2xi32>, %b: vector<2xi32>, %pad: i32) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = vector.transfer_write %a, %t[%c0, %c0] : vector<2x2xi32>, tensor<4x4xi32>
  %1 = vector.transfer_write %b, %0[%c1, %c2] : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_read %1[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<4x4xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @other_write_overlaps(
//       CHECK:   vector.transfer_read
func.func @other_write_overlaps(%t: tensor<4x4xi32>, %a: vector<2x2xi32>, %b: vector<2xi32>, %pad: i32) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_write %a, %t[%c0, %c0] : vector<2x2xi32>, tensor<4x4xi32>
  %1 = vector.transfer_write %b, %0[%c1, %c1] : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_read %1[%c0, %c0], %pad : tensor<4x4xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @last_lane_is_padding(
//       CHECK:   vector.transfer_read
func.func @last_lane_is_padding(%t: tensor<4x4xi32>, %a: vector<2xi32>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = vector.transfer_write %a, %t[%c0, %c3] : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_read %0[%c0, %c3], %pad : tensor<4x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @read_repeats_the_write(
//       CHECK:   vector.transfer_write
//  CHECK-NEXT:   vector.broadcast %arg1 : vector<2xi32> to vector<3x2xi32>
//  CHECK-NEXT:   vector.transpose
func.func @read_repeats_the_write(%m: memref<4x4xi32>, %a: vector<2xi32>, %pad: i32) -> vector<2x3xi32> {
  %c1 = arith.constant 1 : index
  vector.transfer_write %a, %m[%c1, %c1] : vector<2xi32>, memref<4x4xi32>
  %r = vector.transfer_read %m[%c1, %c1], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, 0)>} : memref<4x4xi32>, vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// -----

// CHECK-LABEL: func.func @masked_read_of_write(
//  CHECK-NEXT:   vector.broadcast %arg3
//  CHECK-NEXT:   arith.select %arg2, %arg1
func.func @masked_read_of_write(%t: tensor<4x4xi32>, %a: vector<2xi32>, %k: vector<2xi1>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %a, %t[%c0, %c0], %k : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_read %0[%c0, %c0], %pad, %k : tensor<4x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @other_buffer_may_alias(
//       CHECK:   vector.transfer_read
func.func @other_buffer_may_alias(%m: memref<4x4xi32>, %n: memref<4x4xi32>, %a: vector<2xi32>, %b: vector<2xi32>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  vector.transfer_write %a, %m[%c0, %c0] : vector<2xi32>, memref<4x4xi32>
  vector.transfer_write %b, %n[%c2, %c0] : vector<2xi32>, memref<4x4xi32>
  %r = vector.transfer_read %m[%c0, %c0], %pad : memref<4x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @first_write_is_dead(
//   CHECK-NOT:   vector.transfer_write %arg1
func.func @first_write_is_dead(%t: tensor<4x4xi32>, %a: vector<2xi32>, %b: vector<2xi32>) -> tensor<4x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_write %a, %t[%c0, %c0] : vector<2xi32>, tensor<4x4xi32>
  %1 = vector.transfer_write %b, %0[%c0, %c1] : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_write %b, %1[%c0, %c0] : vector<2xi32>, tensor<4x4xi32>
  return %r : tensor<4x4xi32>
}

// -----

// CHECK-LABEL: func.func @masked_write_leaves_lanes(
//       CHECK:   vector.transfer_write %arg1
func.func @masked_write_leaves_lanes(%t: tensor<4x4xi32>, %a: vector<2xi32>, %b: vector<2xi32>, %k: vector<2xi1>) -> tensor<4x4xi32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %a, %t[%c0, %c0] : vector<2xi32>, tensor<4x4xi32>
  %r = vector.transfer_write %b, %0[%c0, %c0], %k : vector<2xi32>, tensor<4x4xi32>
  return %r : tensor<4x4xi32>
}

// -----

// CHECK-LABEL: func.func @whole_copy(
//  CHECK-NEXT:   return %arg0
func.func @whole_copy(%s: tensor<2xi32>, %t: tensor<2xi32>, %pad: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %a = vector.transfer_read %s[%c0], %pad : tensor<2xi32>, vector<2xi32>
  %r = vector.transfer_write %a, %t[%c0] : vector<2xi32>, tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @written_back(
//  CHECK-NEXT:   return
func.func @written_back(%m: memref<4x4xi32>, %j: index, %pad: i32) {
  %c1 = arith.constant 1 : index
  %a = vector.transfer_read %m[%c1, %j], %pad : memref<4x4xi32>, vector<2xi32>
  vector.transfer_write %a, %m[%c1, %j] : vector<2xi32>, memref<4x4xi32>
  return
}
