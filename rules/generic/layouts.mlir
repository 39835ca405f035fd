// RUN: eggfold opt --split-input-file %s | FileCheck %s

// CHECK-LABEL: @transposes_cancel(
//  CHECK-NEXT: arith.subi %arg0, %arg1
//  CHECK-NEXT: return
func.func @transposes_cancel(%a: vector<2x3xi32>, %b: vector<2x3xi32>) -> vector<2x3xi32> {
  %p = vector.transpose %a, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %q = vector.transpose %b, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %s = arith.subi %p, %q : vector<3x2xi32>
  %r = vector.transpose %s, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// -----

// CHECK-LABEL: @one_lane(
//       CHECK: arith.mulf %{{.*}} : f32
//  CHECK-NEXT: vector.broadcast
func.func @one_lane(%a: f32) -> vector<4xf32> {
  %k = arith.constant dense<3.0> : vector<4xf32>
  %p = vector.broadcast %a : f32 to vector<4xf32>
  %r = arith.mulf %p, %k : vector<4xf32>
  return %r : vector<4xf32>
}

// -----

// CHECK-LABEL: @one_transpose(
//  CHECK-NEXT: stablehlo.add
//  CHECK-NEXT: stablehlo.transpose
//  CHECK-NEXT: return
func.func @one_transpose(%a: tensor<2x3xi32>, %b: tensor<2x3xi32>) -> tensor<3x2xi32> {
  %p = stablehlo.transpose %a, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %q = stablehlo.transpose %b, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %r = stablehlo.add %p, %q : tensor<3x2xi32>
  return %r : tensor<3x2xi32>
}
