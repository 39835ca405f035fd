// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @nothing(
// CHECK-NEXT: %[[B:.+]] = tensor.pad %arg0 nofold
// CHECK: return %arg0, %[[B]]
func.func @nothing(%t: tensor<2xi32>, %x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %a = tensor.pad %t low[0] high[0] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<2xi32>
  %b = tensor.pad %t nofold low[0] high[0] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @static(
// CHECK-NEXT: tensor.pad %arg0 low[1, 0] high[0, %arg2]
// CHECK-NOT: tensor.cast
// CHECK: return
func.func @static(%t: tensor<2x2xi32>, %x: i32, %n: index) -> tensor<3x4xi32> {
  %c1 = arith.constant 1 : index
  %u = tensor.cast %t : tensor<2x2xi32> to tensor<?x?xi32>
  %p = tensor.pad %u low[%c1, 0] high[0, %n] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %x : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  %r = tensor.cast %p : tensor<?x?xi32> to tensor<3x4xi32>
  return %r : tensor<3x4xi32>
}

// -----

// CHECK-LABEL: func.func @twice(
// CHECK-NEXT: tensor.pad %arg0 low[2] high[2]
// CHECK: tensor.pad
func.func @twice(%t: tensor<2xi32>, %x: i32, %y: i32) -> tensor<7xi32> {
  %a = tensor.pad %t low[1] high[0] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<3xi32>
  %b = tensor.pad %a low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<3xi32> to tensor<6xi32>
  %r = tensor.pad %b low[1] high[0] {
  ^bb0(%p0: index):
    tensor.yield %y : i32
  } : tensor<6xi32> to tensor<7xi32>
  return %r : tensor<7xi32>
}

// -----

// CHECK-LABEL: func.func @across_slice(
// CHECK-NEXT: tensor.extract_slice %arg0[0, 1] [2, 2]
// CHECK-NEXT: low[0, 0] high[1, 1]
func.func @across_slice(%t: tensor<2x4xi32>, %x: i32) -> tensor<3x3xi32> {
  %a = tensor.pad %t low[0, 0] high[1, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %x : i32
  } : tensor<2x4xi32> to tensor<3x4xi32>
  %s = tensor.extract_slice %a[0, 1] [3, 2] [1, 1] : tensor<3x4xi32> to tensor<3x2xi32>
  %r = tensor.pad %s low[0, 0] high[0, 1] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %x : i32
  } : tensor<3x2xi32> to tensor<3x3xi32>
  return %r : tensor<3x3xi32>
}

// -----

// CHECK-LABEL: func.func @of_fill(
// CHECK-NEXT: tensor.empty() : tensor<5xi32>
// CHECK-NEXT: linalg.fill
func.func @of_fill(%t: tensor<2xi32>, %x: i32) -> tensor<5xi32> {
  %f = linalg.fill ins(%x : i32) outs(%t : tensor<2xi32>) -> tensor<2xi32>
  %r = tensor.pad %f low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<5xi32>
  return %r : tensor<5xi32>
}

// -----

// CHECK-LABEL: func.func @concats(
// CHECK-NEXT: tensor.concat dim(0) %arg0, %arg1, %arg0
// CHECK-NEXT: return
func.func @concats(%a: tensor<2xi32>, %b: tensor<3xi32>, %none: tensor<0xi32>) -> tensor<7xi32> {
  %one = tensor.concat dim(0) %a, %none : (tensor<2xi32>, tensor<0xi32>) -> tensor<2xi32>
  %u = tensor.cast %b : tensor<3xi32> to tensor<?xi32>
  %two = tensor.concat dim(0) %one, %u : (tensor<2xi32>, tensor<?xi32>) -> tensor<?xi32>
  %r = tensor.concat dim(0) %two, %a : (tensor<?xi32>, tensor<2xi32>) -> tensor<7xi32>
  return %r : tensor<7xi32>
}

// -----

// CHECK-LABEL: func.func @across_reducing_slice(
// CHECK: tensor.pad
// CHECK: tensor.pad
func.func @across_reducing_slice(%t: tensor<2x4xi32>, %x: i32) -> tensor<4xi32> {
  %a = tensor.pad %t low[0, 0] high[1, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %x : i32
  } : tensor<2x4xi32> to tensor<3x4xi32>
  %s = tensor.extract_slice %a[0, 1] [3, 1] [1, 1] : tensor<3x4xi32> to tensor<3xi32>
  %r = tensor.pad %s low[0] high[1] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<3xi32> to tensor<4xi32>
  return %r : tensor<4xi32>
}
