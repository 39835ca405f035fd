// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @empty_box(
//  CHECK-NEXT:   dense<false>
func.func @empty_box(%n: index) -> vector<2x4xi1> {
  %c0 = arith.constant 0 : index
  %r = vector.create_mask %c0, %n : vector<2x4xi1>
  return %r : vector<2x4xi1>
}

// -----

// CHECK-LABEL: func.func @full_box(
//  CHECK-NEXT:   dense<true>
func.func @full_box() -> vector<2x[4]xi1> {
  %r = vector.constant_mask [2, 4] : vector<2x[4]xi1>
  return %r : vector<2x[4]xi1>
}

// -----

// A bound of 4 does not cover 4 * vscale lanes.
// CHECK-LABEL: func.func @scalable_prefix(
//       CHECK:   vector.create_mask
func.func @scalable_prefix() -> vector<[4]xi1> {
  %c4 = arith.constant 4 : index
  %r = vector.create_mask %c4 : vector<[4]xi1>
  return %r : vector<[4]xi1>
}

// -----

// CHECK-LABEL: func.func @large_constant_box(
//  CHECK-NEXT:   vector.constant_mask [128, 3]
func.func @large_constant_box() -> vector<128x64xi1> {
  %c3 = arith.constant 3 : index
  %c200 = arith.constant 200 : index
  %r = vector.create_mask %c200, %c3 : vector<128x64xi1>
  return %r : vector<128x64xi1>
}

// -----

// CHECK-LABEL: func.func @bound_by_vscale(
//  CHECK-NEXT:   vector.constant_mask [2, 4]
func.func @bound_by_vscale() -> vector<3x[4]xi1> {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %s = vector.vscale
  %n = arith.muli %s, %c4 : index
  %r = vector.create_mask %c2, %n : vector<3x[4]xi1>
  return %r : vector<3x[4]xi1>
}

// -----

// CHECK-LABEL: func.func @rows_of_mask(
//   CHECK-NOT:   vector.extract
//       CHECK:   vector.create_mask %arg0 : vector<4xi1>
//   CHECK-NOT:   vector.extract
func.func @rows_of_mask(%n: index) -> (vector<4xi1>, vector<4xi1>) {
  %c2 = arith.constant 2 : index
  %m = vector.create_mask %c2, %n : vector<3x4xi1>
  %in = vector.extract %m[1] : vector<4xi1> from vector<3x4xi1>
  %out = vector.extract %m[2] : vector<4xi1> from vector<3x4xi1>
  return %in, %out : vector<4xi1>, vector<4xi1>
}

// -----

// CHECK-LABEL: func.func @slice_of_mask(
//  CHECK-NEXT:   vector.constant_mask [1]
func.func @slice_of_mask() -> vector<3xi1> {
  %m = vector.constant_mask [3] : vector<5xi1>
  %r = vector.extract_strided_slice %m {offsets = [2], sizes = [3], strides = [1]} : vector<5xi1> to vector<3xi1>
  return %r : vector<3xi1>
}

// -----

// CHECK-LABEL: func.func @transposed_mask(
//  CHECK-NEXT:   vector.create_mask %arg1, %arg0
func.func @transposed_mask(%m: index, %n: index) -> vector<3x2xi1> {
  %k = vector.create_mask %m, %n : vector<2x3xi1>
  %r = vector.transpose %k, [1, 0] : vector<2x3xi1> to vector<3x2xi1>
  return %r : vector<3x2xi1>
}

// -----

// CHECK-LABEL: func.func @unit_bound_may_be_zero(
//       CHECK:   vector.shape_cast
func.func @unit_bound_may_be_zero(%m: index, %n: index) -> vector<3xi1> {
  %k = vector.create_mask %m, %n : vector<3x1xi1>
  %r = vector.shape_cast %k : vector<3x1xi1> to vector<3xi1>
  return %r : vector<3xi1>
}

// -----

// CHECK-LABEL: func.func @step_below_all_ones(
//   CHECK-NOT:   arith.cmpi
func.func @step_below_all_ones() -> (vector<3xi1>, vector<3xi1>) {
  %s = vector.step : vector<3xindex>
  %k = arith.constant dense<-1> : vector<3xindex>
  %below = arith.cmpi ult, %s, %k : vector<3xindex>
  %signed = arith.cmpi sgt, %k, %s : vector<3xindex>
  return %below, %signed : vector<3xi1>, vector<3xi1>
}

// -----

// CHECK-LABEL: func.func @lane_of_step(
//  CHECK-NEXT:   return %arg0
func.func @lane_of_step(%i: index) -> index {
  %s = vector.step : vector<8xindex>
  %r = vector.extract %s[%i] : index from vector<8xindex>
  return %r : index
}

// -----

// CHECK-LABEL: func.func @all_true_region(
//  CHECK-NEXT:   vector.reduction
//  CHECK-NEXT:   return
func.func @all_true_region(%a: vector<4xi32>) -> i32 {
  %m = vector.constant_mask [4] : vector<4xi1>
  %r = vector.mask %m { vector.reduction <add>, %a : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @empty_region(
//  CHECK-NEXT:   arith.select %arg2, %arg0, %arg1
func.func @empty_region(%a: vector<4xi32>, %b: vector<4xi32>, %m: vector<4xi1>) -> vector<4xi32> {
  %r = vector.mask %m, %b { vector.yield %a : vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  return %r : vector<4xi32>
}
