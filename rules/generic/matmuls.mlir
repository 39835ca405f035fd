// RUN: eggfold opt --split-input-file %s | FileCheck %s

// CHECK-LABEL: @filled(
//       CHECK: linalg.matmul ins(%arg1, %arg2
func.func @filled(%a: tensor<3x1xi8>, %b: tensor<1x3xi8>, %c: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %zero = arith.constant 0 : i8
  %empty_ab = tensor.empty() : tensor<3x3xi8>
  %start_ab = linalg.fill ins(%zero : i8) outs(%empty_ab : tensor<3x3xi8>) -> tensor<3x3xi8>
  %ab = linalg.matmul ins(%a, %b : tensor<3x1xi8>, tensor<1x3xi8>) outs(%start_ab : tensor<3x3xi8>) -> tensor<3x3xi8>
  %empty_abc = tensor.empty() : tensor<3x2xi8>
  %start_abc = linalg.fill ins(%zero : i8) outs(%empty_abc : tensor<3x2xi8>) -> tensor<3x2xi8>
  %abc = linalg.matmul ins(%ab, %c : tensor<3x3xi8>, tensor<3x2xi8>) outs(%start_abc : tensor<3x2xi8>) -> tensor<3x2xi8>
  return %abc : tensor<3x2xi8>
}

// -----

// CHECK-LABEL: @zeros(
//       CHECK: linalg.matmul ins(%arg1, %arg2
func.func @zeros(%a: tensor<3x1xi8>, %b: tensor<1x3xi8>, %c: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %start_ab = arith.constant dense<0> : tensor<3x3xi8>
  %ab = linalg.matmul ins(%a, %b : tensor<3x1xi8>, tensor<1x3xi8>) outs(%start_ab : tensor<3x3xi8>) -> tensor<3x3xi8>
  %start_abc = arith.constant dense<0> : tensor<3x2xi8>
  %abc = linalg.matmul ins(%ab, %c : tensor<3x3xi8>, tensor<3x2xi8>) outs(%start_abc : tensor<3x2xi8>) -> tensor<3x2xi8>
  return %abc : tensor<3x2xi8>
}

// -----

// CHECK-LABEL: @dots(
//       CHECK: stablehlo.dot_general %arg1, %arg2
func.func @dots(%a: tensor<3x1xi8>, %b: tensor<1x3xi8>, %c: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %ab = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<3x1xi8>, tensor<1x3xi8>) -> tensor<3x3xi8>
  %abc = stablehlo.dot_general %ab, %c, contracting_dims = [1] x [0] : (tensor<3x3xi8>, tensor<3x2xi8>) -> tensor<3x2xi8>
  return %abc : tensor<3x2xi8>
}

// -----

// The inner product has a nonzero accumulator, so it is not part of the chain.
// CHECK-LABEL: @ones(
//       CHECK: linalg.matmul ins(%arg0, %arg1
func.func @ones(%a: tensor<3x1xi8>, %b: tensor<1x3xi8>, %c: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %start_ab = arith.constant dense<1> : tensor<3x3xi8>
  %ab = linalg.matmul ins(%a, %b : tensor<3x1xi8>, tensor<1x3xi8>) outs(%start_ab : tensor<3x3xi8>) -> tensor<3x3xi8>
  %start_abc = arith.constant dense<1> : tensor<3x2xi8>
  %abc = linalg.matmul ins(%ab, %c : tensor<3x3xi8>, tensor<3x2xi8>) outs(%start_abc : tensor<3x2xi8>) -> tensor<3x2xi8>
  return %abc : tensor<3x2xi8>
}

// -----

// Float products round, so they are not reassociated without --fast-math.
// CHECK-LABEL: @floats(
//       CHECK: linalg.matmul ins(%arg0, %arg1
func.func @floats(%a: tensor<3x1xf32>, %b: tensor<1x3xf32>, %c: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %start_ab = arith.constant dense<0.0> : tensor<3x3xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<3x1xf32>, tensor<1x3xf32>) outs(%start_ab : tensor<3x3xf32>) -> tensor<3x3xf32>
  %start_abc = arith.constant dense<0.0> : tensor<3x2xf32>
  %abc = linalg.matmul ins(%ab, %c : tensor<3x3xf32>, tensor<3x2xf32>) outs(%start_abc : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %abc : tensor<3x2xf32>
}

// -----

// CHECK-LABEL: @on_buffers
//       CHECK:   linalg.matmul ins(%arg0, %arg1
//       CHECK:   linalg.matmul ins(%arg2, %arg1
func.func @on_buffers(%a: memref<4x4xi32>, %b: memref<4x4xi32>, %c: memref<4x4xi32>) {
  linalg.matmul ins(%a, %b : memref<4x4xi32>, memref<4x4xi32>) outs(%c : memref<4x4xi32>)
  linalg.matmul ins(%c, %b : memref<4x4xi32>, memref<4x4xi32>) outs(%a : memref<4x4xi32>)
  return
}
