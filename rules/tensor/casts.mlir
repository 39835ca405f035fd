// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @round_trip(
// CHECK-NEXT: return %arg0
func.func @round_trip(%t: tensor<2xi32>) -> tensor<2xi32> {
  %a = tensor.cast %t : tensor<2xi32> to tensor<?xi32>
  %b = tensor.cast %a : tensor<?xi32> to tensor<2xi32>
  return %b : tensor<2xi32>
}

// -----

// One cast between these types would not verify.
// CHECK-LABEL: func.func @incompatible(
// CHECK: tensor.cast
// CHECK: tensor.cast
func.func @incompatible(%t: tensor<2xi32>) -> tensor<3xi32> {
  %a = tensor.cast %t : tensor<2xi32> to tensor<?xi32>
  %b = tensor.cast %a : tensor<?xi32> to tensor<3xi32>
  return %b : tensor<3xi32>
}

// -----

// CHECK-LABEL: func.func @bitcasts(
// CHECK: dense<1.0
// CHECK: return %arg0
func.func @bitcasts(%t: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xf32>) {
  %a = tensor.bitcast %t : tensor<2xi32> to tensor<2xf32>
  %b = tensor.bitcast %a : tensor<2xf32> to tensor<2xi32>
  %k = arith.constant dense<1065353216> : tensor<2xi32>
  %f = tensor.bitcast %k : tensor<2xi32> to tensor<2xf32>
  return %b, %f : tensor<2xi32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: func.func @constant_sizes(
// CHECK: tensor.empty(%arg0) : tensor<2x?xi32>
// CHECK: tensor.splat %arg1 : tensor<3xi32>
func.func @constant_sizes(%n: index, %x: i32) -> (tensor<?x?xi32>, tensor<?xi32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %e = tensor.empty(%c2, %n) : tensor<?x?xi32>
  %s = tensor.splat %x[%c3] : tensor<?xi32>
  return %e, %s : tensor<?x?xi32>, tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @negative_size(
// CHECK: tensor.empty(%{{.+}}) : tensor<?xi32>
func.func @negative_size() -> tensor<?xi32> {
  %n = arith.constant -2 : index
  %e = tensor.empty(%n) : tensor<?xi32>
  return %e : tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @asserted_size(
// CHECK-NEXT: tensor.splat %arg1 : tensor<2xi32>
// CHECK-NEXT: return
func.func @asserted_size(%n: index, %x: i32) -> tensor<2xi32> {
  %s = tensor.splat %x[%n] : tensor<?xi32>
  %r = tensor.cast %s : tensor<?xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}
