// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @same(
// CHECK-NEXT: return %arg0
func.func @same(%m: memref<2x3xi32>) -> memref<2x3xi32> {
  %r = memref.collapse_shape %m [[0], [1]] : memref<2x3xi32> into memref<2x3xi32>
  return %r : memref<2x3xi32>
}

// -----

// CHECK-LABEL: func.func @collapses(
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[}}[0, 1, 2]]
func.func @collapses(%t: tensor<2x?x3xi32>) -> tensor<?xi32> {
  %a = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x?x3xi32> into tensor<?x3xi32>
  %b = tensor.collapse_shape %a [[0, 1]] : tensor<?x3xi32> into tensor<?xi32>
  return %b : tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @expansions(
// CHECK-NEXT: memref.expand_shape %arg0 {{\[}}[0, 1, 2]]
func.func @expansions(%m: memref<12xi32>) -> memref<2x2x3xi32> {
  %a = memref.expand_shape %m [[0, 1]] output_shape [2, 6] : memref<12xi32> into memref<2x6xi32>
  %b = memref.expand_shape %a [[0], [1, 2]] output_shape [2, 2, 3] : memref<2x6xi32> into memref<2x2x3xi32>
  return %b : memref<2x2x3xi32>
}

// -----

// CHECK-LABEL: func.func @finer(
// CHECK-NEXT: tensor.expand_shape %arg0 {{\[}}[0], [1, 2]]
func.func @finer(%t: tensor<?x4xi32>, %n: index) -> tensor<?x2x2xi32> {
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xi32> into tensor<?xi32>
  %b = tensor.expand_shape %a [[0, 1, 2]] output_shape [%n, 2, 2] : tensor<?xi32> into tensor<?x2x2xi32>
  return %b : tensor<?x2x2xi32>
}

// -----

// The dynamic output sizes may differ from the source sizes.
// CHECK-LABEL: func.func @two_open_sizes(
// CHECK: tensor.collapse_shape
// CHECK: tensor.expand_shape
func.func @two_open_sizes(%t: tensor<?x?xi32>, %m: index, %n: index) -> tensor<?x?xi32> {
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %b = tensor.expand_shape %a [[0, 1]] output_shape [%m, %n] : tensor<?xi32> into tensor<?x?xi32>
  return %b : tensor<?x?xi32>
}

// -----

// CHECK-LABEL: func.func @cancels(
// CHECK-NEXT: return %arg0
func.func @cancels(%t: tensor<?xi32>, %m: index, %n: index) -> tensor<?xi32> {
  %a = tensor.expand_shape %t [[0, 1]] output_shape [%m, %n] : tensor<?xi32> into tensor<?x?xi32>
  %b = tensor.collapse_shape %a [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  return %b : tensor<?xi32>
}

// -----

// The middle dimension moves from one reassociation group to the other.
// CHECK-LABEL: func.func @shifted(
// CHECK: tensor.expand_shape
// CHECK: tensor.collapse_shape
func.func @shifted(%t: tensor<?x?xi32>, %k: index, %m: index, %n: index) -> tensor<?x?xi32> {
  %a = tensor.expand_shape %t [[0, 1], [2]] output_shape [%k, %m, %n] : tensor<?x?xi32> into tensor<?x?x?xi32>
  %b = tensor.collapse_shape %a [[0], [1, 2]] : tensor<?x?x?xi32> into tensor<?x?xi32>
  return %b : tensor<?x?xi32>
}

// -----

// CHECK-LABEL: func.func @casts(
// CHECK-NEXT: tensor.collapse_shape %arg0
// CHECK-NEXT: output_shape [3, 2]
// CHECK-NEXT: return
func.func @casts(%t: tensor<2x3xi32>, %n: index) -> tensor<3x2xi32> {
  %u = tensor.cast %t : tensor<2x3xi32> to tensor<?x?xi32>
  %a = tensor.collapse_shape %u [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %b = tensor.expand_shape %a [[0, 1]] output_shape [%n, 2] : tensor<?xi32> into tensor<?x2xi32>
  %r = tensor.cast %b : tensor<?x2xi32> to tensor<3x2xi32>
  return %r : tensor<3x2xi32>
}

// -----

// CHECK-LABEL: func.func @constant_size(
// CHECK-NEXT: output_shape [2, %arg1]
func.func @constant_size(%t: tensor<?xi32>, %n: index) -> tensor<?x?xi32> {
  %c2 = arith.constant 2 : index
  %r = tensor.expand_shape %t [[0, 1]] output_shape [%c2, %n] : tensor<?xi32> into tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
