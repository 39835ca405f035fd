// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @whole(
// CHECK-NEXT: return %arg0
func.func @whole(%t: tensor<2x?xi32>) -> tensor<2x?xi32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c1 : tensor<2x?xi32>
  %r = tensor.extract_slice %t[0, 0] [2, %n] [1, 1] : tensor<2x?xi32> to tensor<2x?xi32>
  return %r : tensor<2x?xi32>
}

// -----

// CHECK-LABEL: func.func @maybe_shorter(
// CHECK-NEXT: tensor.extract_slice
func.func @maybe_shorter(%t: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %r = tensor.extract_slice %t[0] [%n] [1] : tensor<?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @static(
// CHECK-NEXT: tensor.extract_slice %arg0[1, 0] [2, 3] [1, 1]
// CHECK-NEXT: return
func.func @static(%t: tensor<8x8xi32>, %n: index) -> tensor<2x3xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %u = tensor.cast %t : tensor<8x8xi32> to tensor<?x?xi32>
  %s = tensor.extract_slice %u[%c1, 0] [%c2, %n] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
  %r = tensor.cast %s : tensor<?x?xi32> to tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

// -----

// As an attribute, this offset would not verify.
// CHECK-LABEL: func.func @out_of_bounds(
// CHECK: tensor.extract_slice %arg0[%c3]
func.func @out_of_bounds(%t: tensor<4xi32>) -> tensor<2xi32> {
  %c3 = arith.constant 3 : index
  %r = tensor.extract_slice %t[%c3] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @nested(
// CHECK-NEXT: tensor.extract_slice %arg0[2, 3] [1, 2] [1, 6]
func.func @nested(%t: tensor<4x16xi32>) -> tensor<2xi32> {
  %a = tensor.extract_slice %t[2, 1] [1, 7] [1, 2] : tensor<4x16xi32> to tensor<7xi32>
  %b = tensor.extract_slice %a[1] [2] [3] : tensor<7xi32> to tensor<2xi32>
  return %b : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @of_insertions(
// CHECK-NEXT: %[[B:.+]] = tensor.extract_slice %arg0
// CHECK-NEXT: return %arg1, %[[B]]
func.func @of_insertions(%t: tensor<8xi32>, %x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %u = tensor.insert_slice %x into %t[1] [2] [1] : tensor<2xi32> into tensor<8xi32>
  %a = tensor.extract_slice %u[1] [2] [1] : tensor<8xi32> to tensor<2xi32>
  %b = tensor.extract_slice %u[3] [2] [1] : tensor<8xi32> to tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @overlapping(
// CHECK-NEXT: tensor.insert_slice
func.func @overlapping(%t: tensor<8xi32>, %x: tensor<2xi32>) -> tensor<2xi32> {
  %u = tensor.insert_slice %x into %t[1] [2] [1] : tensor<2xi32> into tensor<8xi32>
  %r = tensor.extract_slice %u[2] [2] [1] : tensor<8xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @of_known(
// CHECK: dense<[4, 6]>
// CHECK-NOT: tensor.extract_slice
// CHECK: return
func.func @of_known(%x: i32, %n: index) -> (tensor<2xi32>, tensor<?xi32>, tensor<?xi32>) {
  %k = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %s = tensor.splat %x : tensor<8xi32>
  %e = tensor.empty() : tensor<8xi32>
  %a = tensor.extract_slice %k[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>
  %b = tensor.extract_slice %s[1] [%n] [1] : tensor<8xi32> to tensor<?xi32>
  %d = tensor.extract_slice %e[1] [%n] [1] : tensor<8xi32> to tensor<?xi32>
  return %a, %b, %d : tensor<2xi32>, tensor<?xi32>, tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @reads(
// CHECK: %[[X:.+]] = tensor.extract %arg0[%arg2, %c0]
// CHECK-NEXT: return %arg1, %[[X]]
func.func @reads(%t: tensor<4x8xi32>, %n: index, %i: index) -> (index, i32) {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %t[%i, 0] [1, %n] [1, 1] : tensor<4x8xi32> to tensor<?xi32>
  %d = tensor.dim %s, %c0 : tensor<?xi32>
  %x = tensor.extract %s[%c0] : tensor<?xi32>
  return %d, %x : index, i32
}
