// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @casts(
// CHECK-NOT: tensor.cast
// CHECK: return
func.func @casts(%a: tensor<2x3xi32>, %b: tensor<3x2xi32>, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %u = tensor.cast %a : tensor<2x3xi32> to tensor<?x?xi32>
  %v = tensor.cast %o : tensor<2x2xi32> to tensor<?x?xi32>
  %p = linalg.matmul ins(%u, %b : tensor<?x?xi32>, tensor<3x2xi32>) outs(%v : tensor<?x?xi32>) -> tensor<?x?xi32>
  %q = linalg.matmul ins(%u, %b : tensor<?x?xi32>, tensor<3x2xi32>) outs(%p : tensor<?x?xi32>) -> tensor<?x?xi32>
  %r = tensor.cast %q : tensor<?x?xi32> to tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// Both operands of a transpose must be equally static.
// CHECK-LABEL: func.func @one_sided(
// CHECK: tensor.cast
func.func @one_sided(%a: tensor<2x3xi32>, %o: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %u = tensor.cast %a : tensor<2x3xi32> to tensor<?x?xi32>
  %r = linalg.transpose ins(%u : tensor<?x?xi32>) outs(%o : tensor<?x?xi32>) permutation = [1, 0]
  return %r : tensor<?x?xi32>
}

// -----

// CHECK-LABEL: func.func @asserted(
// CHECK-NEXT: tensor.cast %arg1
// CHECK-NEXT: linalg.fill
func.func @asserted(%x: i32, %o: tensor<?xi32>) -> tensor<2xi32> {
  %f = linalg.fill ins(%x : i32) outs(%o : tensor<?xi32>) -> tensor<?xi32>
  %r = tensor.cast %f : tensor<?xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @one_trip(
// CHECK-NOT: linalg.index 0
// CHECK: linalg.index 1
func.func @one_trip(%o: tensor<1x3xindex>) -> tensor<1x3xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%o : tensor<1x3xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %s = arith.addi %i, %j : index
    linalg.yield %s : index
  } -> tensor<1x3xindex>
  return %r : tensor<1x3xindex>
}

// -----

// CHECK-LABEL: func.func @no_work(
// CHECK-NEXT: return
func.func @no_work(%x: i32, %none: memref<0xi32>, %m: memref<2xi32>) {
  linalg.fill ins(%x : i32) outs(%none : memref<0xi32>)
  linalg.copy ins(%m : memref<2xi32>) outs(%m : memref<2xi32>)
  return
}

// -----

// CHECK-LABEL: func.func @identity(
// CHECK-NEXT: return %arg0
func.func @identity(%a: tensor<2x2xi32>, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]} ins(%a : tensor<2x2xi32>) outs(%o : tensor<2x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// Only the diagonal is copied.
// CHECK-LABEL: func.func @diagonal(
// CHECK: linalg.generic
func.func @diagonal(%a: tensor<2x2xi32>, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} ins(%a : tensor<2x2xi32>) outs(%o : tensor<2x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// Only the second cast determines the size of its loop.
// CHECK-LABEL: func.func @asserted_buffers(
// CHECK-NEXT: linalg.copy ins(%arg0 : memref<2xi32>) outs(%arg1 : memref<?xi32>)
// CHECK-NEXT: memref.cast %arg2
func.func @asserted_buffers(%a: memref<2xi32>, %b: memref<?xi32>, %c: memref<?xi32>, %x: i32) {
  %u = memref.cast %b : memref<?xi32> to memref<2xi32>
  linalg.copy ins(%a : memref<2xi32>) outs(%u : memref<2xi32>)
  %v = memref.cast %c : memref<?xi32> to memref<2xi32>
  linalg.fill ins(%x : i32) outs(%v : memref<2xi32>)
  return
}
