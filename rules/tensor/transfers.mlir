// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @read(
// CHECK: vector.transfer_read %arg0[%c2, %arg1], %arg2 {in_bounds = [true], permutation_map
func.func @read(%t: tensor<8x4xi32>, %i: index, %x: i32) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %s = tensor.extract_slice %t[1, %i] [4, 1] [1, 1] : tensor<8x4xi32> to tensor<4xi32>
  %v = vector.transfer_read %s[%c1], %x {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>
  return %v : vector<2xi32>
}

// -----

// Lanes past the end of the slice read the padding, and strided lanes are not contiguous.
// CHECK-LABEL: func.func @unsafe_reads(
// CHECK-NOT: vector.transfer_read %arg0
// CHECK: return
func.func @unsafe_reads(%t: tensor<8xi32>, %i: index, %x: i32) -> (vector<2xi32>, vector<2xi32>) {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %t[0] [3] [1] : tensor<8xi32> to tensor<3xi32>
  %u = tensor.extract_slice %t[0] [3] [2] : tensor<8xi32> to tensor<3xi32>
  %a = vector.transfer_read %s[%i], %x : tensor<3xi32>, vector<2xi32>
  %b = vector.transfer_read %u[%c0], %x {in_bounds = [true]} : tensor<3xi32>, vector<2xi32>
  return %a, %b : vector<2xi32>, vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @write(
// CHECK: vector.transfer_write %arg2, %arg0[%c3, %arg3] {in_bounds = [true], permutation_map
func.func @write(%t: tensor<8x4xi32>, %tile: tensor<2xi32>, %v: vector<2xi32>, %i: index) -> tensor<8x4xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %w = vector.transfer_write %v, %tile[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %r = tensor.insert_slice %w into %t[3, %i] [2, 1] [1, 1] : tensor<2xi32> into tensor<8x4xi32>
  return %r : tensor<8x4xi32>
}

// -----

// CHECK-LABEL: func.func @partial_write(
// CHECK: tensor.insert_slice
func.func @partial_write(%t: tensor<8xi32>, %tile: tensor<3xi32>, %v: vector<2xi32>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %v, %tile[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<3xi32>
  %r = tensor.insert_slice %w into %t[3] [3] [1] : tensor<3xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}
