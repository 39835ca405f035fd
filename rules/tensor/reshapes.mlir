// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @known_elements(
// CHECK-NOT: tensor.expand_shape
// CHECK: return
func.func @known_elements(%x: i32, %y: i32) -> (tensor<1x2xi32>, tensor<1x2xi32>, tensor<1x2xi32>) {
  %k = arith.constant dense<[1, 2]> : tensor<2xi32>
  %s = tensor.splat %x : tensor<2xi32>
  %e = tensor.from_elements %x, %y : tensor<2xi32>
  %a = tensor.expand_shape %k [[0, 1]] output_shape [1, 2] : tensor<2xi32> into tensor<1x2xi32>
  %b = tensor.expand_shape %s [[0, 1]] output_shape [1, 2] : tensor<2xi32> into tensor<1x2xi32>
  %d = tensor.expand_shape %e [[0, 1]] output_shape [1, 2] : tensor<2xi32> into tensor<1x2xi32>
  return %a, %b, %d : tensor<1x2xi32>, tensor<1x2xi32>, tensor<1x2xi32>
}

// -----

// CHECK-LABEL: func.func @of_fill(
// CHECK-NEXT: tensor.empty() : tensor<4xi32>
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: return
func.func @of_fill(%x: i32) -> tensor<4xi32> {
  %e = tensor.empty() : tensor<2x2xi32>
  %f = linalg.fill ins(%x : i32) outs(%e : tensor<2x2xi32>) -> tensor<2x2xi32>
  %r = tensor.collapse_shape %f [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// CHECK-LABEL: func.func @there_and_back(
// CHECK-NEXT: return %arg0
func.func @there_and_back(%t: tensor<4xi32>, %s: tensor<2xindex>, %u: tensor<1xindex>) -> tensor<4xi32> {
  %a = tensor.reshape %t(%s) : (tensor<4xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %b = tensor.reshape %a(%u) : (tensor<?x?xi32>, tensor<1xindex>) -> tensor<4xi32>
  return %b : tensor<4xi32>
}

// -----

// CHECK-LABEL: func.func @own_sizes(
// CHECK: %[[B:.+]] = tensor.reshape
// CHECK-NEXT: return %arg0, %[[B]]
func.func @own_sizes(%t: tensor<?x?xi32>) -> (tensor<?x?xi32>, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %t, %c0 : tensor<?x?xi32>
  %n = tensor.dim %t, %c1 : tensor<?x?xi32>
  %own = tensor.from_elements %m, %n : tensor<2xindex>
  %swapped = tensor.from_elements %n, %m : tensor<2xindex>
  %a = tensor.reshape %t(%own) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %b = tensor.reshape %t(%swapped) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %a, %b : tensor<?x?xi32>, tensor<?x?xi32>
}

// -----

// CHECK-LABEL: func.func @element(
// CHECK: tensor.extract %arg0[%c0, %arg1]
func.func @element(%t: tensor<1x4xi32>, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %f = tensor.collapse_shape %t [[0, 1]] : tensor<1x4xi32> into tensor<4xi32>
  %r = tensor.extract %f[%i] : tensor<4xi32>
  return %r : i32
}
