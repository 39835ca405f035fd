// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @ranks(
// CHECK-NEXT: %[[TWO:.+]] = arith.constant 2
// CHECK-NEXT: return %[[TWO]], %[[TWO]]
func.func @ranks(%t: tensor<2x?xi32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %u = tensor.cast %t : tensor<2x?xi32> to tensor<*xi32>
  %r = tensor.rank %u : tensor<*xi32>
  %d = tensor.dim %t, %c0 : tensor<2x?xi32>
  return %r, %d : index, index
}

// -----

// CHECK-LABEL: func.func @of_cast(
// CHECK-NOT: tensor.cast
// CHECK: return
func.func @of_cast(%t: tensor<2x?xi32>, %i: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %u = tensor.cast %t : tensor<2x?xi32> to tensor<?x?xi32>
  %a = tensor.dim %u, %i : tensor<?x?xi32>
  %b = tensor.dim %u, %c1 : tensor<?x?xi32>
  return %a, %b : index, index
}

// -----

// CHECK-LABEL: func.func @given(
// CHECK-NEXT: return %arg1, %arg0, %arg0
func.func @given(%n: index, %m: index, %x: i32, %t: tensor<?xi32>) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %e = tensor.empty(%n, %m) : tensor<?x3x?xi32>
  %s = tensor.splat %x[%n] : tensor<2x?xi32>
  %w = tensor.expand_shape %t [[0, 1]] output_shape [1, %n] : tensor<?xi32> into tensor<1x?xi32>
  %a = tensor.dim %e, %c2 : tensor<?x3x?xi32>
  %b = tensor.dim %s, %c1 : tensor<2x?xi32>
  %d = tensor.dim %w, %c1 : tensor<1x?xi32>
  return %a, %b, %d : index, index, index
}

// -----

// CHECK-LABEL: func.func @kept(
// CHECK: %[[D:.+]] = tensor.dim %arg0
// CHECK-NEXT: return %[[D]], %[[D]], %[[D]]
func.func @kept(%t: tensor<?x1x2xi32>, %x: i32) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %f = tensor.collapse_shape %t [[0, 1], [2]] : tensor<?x1x2xi32> into tensor<?x2xi32>
  %j = tensor.concat dim(2) %t, %t : (tensor<?x1x2xi32>, tensor<?x1x2xi32>) -> tensor<?x1x4xi32>
  %p = tensor.pad %t low[0, 1, 0] high[0, 0, 0] {
  ^bb0(%p0: index, %p1: index, %p2: index):
    tensor.yield %x : i32
  } : tensor<?x1x2xi32> to tensor<?x2x2xi32>
  %a = tensor.dim %f, %c0 : tensor<?x2xi32>
  %b = tensor.dim %j, %c0 : tensor<?x1x4xi32>
  %d = tensor.dim %p, %c0 : tensor<?x2x2xi32>
  return %a, %b, %d : index, index, index
}

// -----

// Along the concatenated dimension, the sizes add up.
// CHECK-LABEL: func.func @joined(
// CHECK: tensor.concat
func.func @joined(%t: tensor<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %j = tensor.concat dim(0) %t, %t : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %d = tensor.dim %j, %c0 : tensor<?xi32>
  return %d : index
}

// -----

// CHECK-LABEL: func.func @of_reshape(
// CHECK: tensor.extract %arg1
func.func @of_reshape(%t: tensor<?xi32>, %s: tensor<2xindex>) -> index {
  %c1 = arith.constant 1 : index
  %r = tensor.reshape %t(%s) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %d = tensor.dim %r, %c1 : tensor<?x?xi32>
  return %d : index
}

// -----

// CHECK-LABEL: func.func @of_updates(
// CHECK: tensor.dim %arg0
func.func @of_updates(%t: tensor<?xi32>, %x: i32, %i: index) -> index {
  %c0 = arith.constant 0 : index
  %f = linalg.fill ins(%x : i32) outs(%t : tensor<?xi32>) -> tensor<?xi32>
  %u = tensor.insert %x into %f[%i] : tensor<?xi32>
  %d = tensor.dim %u, %c0 : tensor<?xi32>
  return %d : index
}
