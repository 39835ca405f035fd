// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @round_trips(
// CHECK-NEXT: return %arg0, %arg1
func.func @round_trips(%t: tensor<4xi32>, %p: tensor<2x2xi32>, %x: i32) -> (tensor<4xi32>, tensor<2x2xi32>) {
  %a = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xi32> -> tensor<2x2xi32>
  %b = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<2x2xi32> -> tensor<4xi32>
  %u = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<2x2xi32> -> tensor<4xi32>
  %v = linalg.pack %u padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xi32> -> tensor<2x2xi32>
  return %b, %v : tensor<4xi32>, tensor<2x2xi32>
}

// -----

// The destination may be shorter than the tensor that was packed.
// CHECK-LABEL: func.func @cropped(
// CHECK: linalg.unpack
func.func @cropped(%t: tensor<?xi32>, %p: tensor<?x2xi32>, %o: tensor<?xi32>) -> tensor<?xi32> {
  %a = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<?xi32> -> tensor<?x2xi32>
  %b = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %o : tensor<?x2xi32> -> tensor<?xi32>
  return %b : tensor<?xi32>
}

// -----

// CHECK-LABEL: func.func @uniform(
// CHECK: dense<5> : tensor<2x2xi32>
// CHECK: linalg.fill ins(%arg2 : i32) outs(%arg1
// CHECK: linalg.pack
func.func @uniform(%t: tensor<3xi32>, %p: tensor<2x2xi32>, %x: i32) -> (tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>) {
  %k = arith.constant dense<5> : tensor<4xi32>
  %short = arith.constant dense<5> : tensor<3xi32>
  %f = linalg.fill ins(%x : i32) outs(%t : tensor<3xi32>) -> tensor<3xi32>
  %a = linalg.pack %k inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xi32> -> tensor<2x2xi32>
  %b = linalg.pack %f padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<3xi32> -> tensor<2x2xi32>
  %d = linalg.pack %short padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<3xi32> -> tensor<2x2xi32>
  return %a, %b, %d : tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @casts(
// CHECK-NEXT: linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1
// CHECK-NEXT: return
func.func @casts(%t: tensor<4xi32>, %p: tensor<2x2xi32>, %x: i32) -> tensor<2x2xi32> {
  %c2 = arith.constant 2 : index
  %u = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %v = tensor.cast %p : tensor<2x2xi32> to tensor<?x?xi32>
  %a = linalg.pack %u padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [%c2] into %v : tensor<?xi32> -> tensor<?x?xi32>
  %r = tensor.cast %a : tensor<?x?xi32> to tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @overwritten(
// CHECK-NEXT: linalg.unpack {{.*}} into %arg0
func.func @overwritten(%t: tensor<4xi32>, %p: tensor<2x2xi32>, %x: i32) -> tensor<4xi32> {
  %f = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %r = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %f : tensor<2x2xi32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}
