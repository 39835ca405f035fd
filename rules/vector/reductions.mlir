// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @one_lane(
//  CHECK-NEXT:   vector.extract
//  CHECK-NEXT:   arith.xori
func.func @one_lane(%a: vector<1xi32>, %acc: i32) -> i32 {
  %r = vector.reduction <xor>, %a, %acc : vector<1xi32> into i32
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @float_sum_of_one_lane(
//  CHECK-NEXT:   vector.reduction
func.func @float_sum_of_one_lane(%a: vector<1xf32>) -> f32 {
  %r = vector.reduction <add>, %a : vector<1xf32> into f32
  return %r : f32
}

// -----

// After lowering, the first sum starts from 0.0 and returns 0.0.
// CHECK-LABEL: func.func @sum_of_negative_zeros(
//   CHECK-DAG:   %[[ZERO:.+]] = arith.constant -0.0
//   CHECK-DAG:   %[[SUM:.+]] = vector.reduction
//       CHECK:   return %[[SUM]], %[[ZERO]]
func.func @sum_of_negative_zeros() -> (f32, f32) {
  %a = arith.constant dense<-0.0> : vector<2xf32>
  %zero = arith.constant -0.0 : f32
  %r = vector.reduction <add>, %a : vector<2xf32> into f32
  %s = vector.reduction <add>, %a, %zero : vector<2xf32> into f32
  return %r, %s : f32, f32
}

// -----

// The accumulator is combined even when no axis is reduced.
// CHECK-LABEL: func.func @no_axis(
//  CHECK-NEXT:   arith.muli
func.func @no_axis(%a: vector<2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <mul>, %a, %acc [] : vector<2xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @unit_axis(
//  CHECK-NEXT:   vector.shape_cast
//  CHECK-NEXT:   arith.maximumf
func.func @unit_axis(%a: vector<2x1xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <maximumf>, %a, %acc [1] : vector<2x1xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// -----

// CHECK-LABEL: func.func @integer_sum_joins(
//  CHECK-NEXT:   vector.contract {{.*}} %arg0, %arg1, %arg2
//  CHECK-NEXT:   return
func.func @integer_sum_joins(%a: vector<2xi8>, %b: vector<2xi8>, %acc: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %p = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %zero : vector<2xi8>, vector<2xi8> into i8
  %r = arith.addi %acc, %p : i8
  return %r : i8
}

// -----

// CHECK-LABEL: func.func @float_sum_keeps_its_order(
//       CHECK:   arith.addf
func.func @float_sum_keeps_its_order(%a: vector<2xf32>, %b: vector<2xf32>, %acc: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %p = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %zero : vector<2xf32>, vector<2xf32> into f32
  %r = arith.addf %p, %acc : f32
  return %r : f32
}

// -----

// CHECK-LABEL: func.func @zero_factors(
//  CHECK-NEXT:   return %arg1
func.func @zero_factors(%a: vector<2xi8>, %acc: vector<2x2xi8>) -> vector<2x2xi8> {
  %zero = arith.constant dense<0> : vector<2xi8>
  %p = vector.outerproduct %zero, %a, %acc : vector<2xi8>, vector<2xi8>
  %r = vector.outerproduct %a, %zero, %p : vector<2xi8>, vector<2xi8>
  return %r : vector<2x2xi8>
}

// -----

// CHECK-LABEL: func.func @exact_fma(
//   CHECK-NOT:   vector.fma
func.func @exact_fma(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %one = arith.constant dense<1.0> : vector<2xf32>
  %nothing = arith.constant dense<-0.0> : vector<2xf32>
  %0 = vector.fma %a, %one, %b : vector<2xf32>
  %1 = vector.fma %one, %0, %b : vector<2xf32>
  %r = vector.fma %1, %a, %nothing : vector<2xf32>
  return %r : vector<2xf32>
}

// -----

// A product of -0.0 becomes 0.0.
// CHECK-LABEL: func.func @fma_plus_zero(
//       CHECK:   vector.fma
func.func @fma_plus_zero(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %zero = arith.constant dense<0.0> : vector<2xf32>
  %r = vector.fma %a, %b, %zero : vector<2xf32>
  return %r : vector<2xf32>
}
