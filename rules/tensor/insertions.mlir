// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @all_or_nothing(
// CHECK-NEXT: return %arg1, %arg0
func.func @all_or_nothing(%t: tensor<2xi32>, %x: tensor<2xi32>, %none: tensor<0xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %a = tensor.insert_slice %x into %t[0] [2] [1] : tensor<2xi32> into tensor<2xi32>
  %b = tensor.insert_slice %none into %t[1] [0] [1] : tensor<0xi32> into tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @static(
// CHECK-NEXT: tensor.insert_slice %arg1 into %arg0[1] [2] [3]
// CHECK-NEXT: return
func.func @static(%t: tensor<8xi32>, %x: tensor<2xi32>) -> tensor<8xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %u = tensor.cast %t : tensor<8xi32> to tensor<?xi32>
  %y = tensor.cast %x : tensor<2xi32> to tensor<?xi32>
  %a = tensor.insert_slice %y into %u[%c1] [%c2] [%c3] : tensor<?xi32> into tensor<?xi32>
  %r = tensor.cast %a : tensor<?xi32> to tensor<8xi32>
  return %r : tensor<8xi32>
}

// -----

// CHECK-LABEL: func.func @put_back(
// CHECK-NEXT: return %arg0
func.func @put_back(%t: tensor<8xi32>, %x: tensor<2xi32>, %i: index) -> tensor<8xi32> {
  %old = tensor.extract_slice %t[%i] [2] [1] : tensor<8xi32> to tensor<2xi32>
  %a = tensor.insert_slice %x into %t[%i] [2] [1] : tensor<2xi32> into tensor<8xi32>
  %b = tensor.insert_slice %old into %a[%i] [2] [1] : tensor<2xi32> into tensor<8xi32>
  return %b : tensor<8xi32>
}

// -----

// CHECK-LABEL: func.func @through_whole(
// CHECK-NEXT: tensor.insert_slice %arg2 into %arg0[%arg3, 1] [1, 2] [1, 2]
func.func @through_whole(%t: tensor<4x8xi32>, %row: tensor<1x2xi32>, %x: tensor<2xi32>, %i: index) -> tensor<4x8xi32> {
  %a = tensor.insert_slice %x into %row[0, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<1x2xi32>
  %b = tensor.insert_slice %a into %t[%i, 1] [1, 2] [1, 2] : tensor<1x2xi32> into tensor<4x8xi32>
  return %b : tensor<4x8xi32>
}

// -----

// CHECK-LABEL: func.func @through_part(
// CHECK-NEXT: tensor.insert_slice
// CHECK-NEXT: tensor.insert_slice
func.func @through_part(%t: tensor<8xi32>, %row: tensor<3xi32>, %x: tensor<2xi32>) -> tensor<8xi32> {
  %a = tensor.insert_slice %x into %row[0] [2] [1] : tensor<2xi32> into tensor<3xi32>
  %b = tensor.insert_slice %a into %t[1] [3] [1] : tensor<3xi32> into tensor<8xi32>
  return %b : tensor<8xi32>
}

// -----

// CHECK-LABEL: func.func @parallel(
// CHECK: tensor.parallel_insert_slice %arg1 into %{{.+}}[%{{.+}}, %c0] [1, 2]
func.func @parallel(%t: tensor<4x2xi32>, %x: tensor<2xi32>) -> tensor<4x2xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> (tensor<4x2xi32>) {
    %y = tensor.cast %x : tensor<2xi32> to tensor<?xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %o[%i, %c0] [1, %c2] [1, 1] : tensor<?xi32> into tensor<4x2xi32>
    }
  }
  return %r : tensor<4x2xi32>
}

// -----

// CHECK-LABEL: func.func @padded(
// CHECK: tensor.insert_slice %arg0 into %{{.+}}[3] [2] [1]
func.func @padded(%t: tensor<2xi32>, %x: i32) -> tensor<8xi32> {
  %s = tensor.splat %x : tensor<8xi32>
  %p = tensor.pad %t low[1] high[1] {
  ^bb0(%p0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<4xi32>
  %r = tensor.insert_slice %p into %s[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}
