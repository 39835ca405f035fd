// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

!window = memref<2x3xi32, strided<[48, 1], offset: ?>>
// CHECK-LABEL: func @elements(
//   CHECK-NOT:   memref.subview
//       CHECK:   %[[ROW:.+]] = affine.apply #{{.+}}(%arg2)
//       CHECK:   memref.load %arg0[%[[ROW]], %arg1, %{{.+}}] : memref<4x4x6xi32>
//       CHECK:   memref.store %{{.+}}, %arg0[%{{.+}}, %arg1, %{{.+}}] : memref<4x4x6xi32>
func.func @elements(%m: memref<4x4x6xi32>, %p: index, %i: index, %j: index) {
  %v = memref.subview %m[1, %p, 2] [2, 1, 3] [2, 1, 1] : memref<4x4x6xi32> to !window
  %x = memref.load %v[%i, %j] : !window
  memref.store %x, %v[%j, %i] : !window
  return
}

// CHECK-LABEL: func @other_element_accesses(
//   CHECK-NOT:   memref.transpose
//       CHECK:   memref.prefetch %arg0[%arg2, %arg1]
//       CHECK:   memref.atomic_rmw addi %arg3, %arg0[%arg2, %arg1]
func.func @other_element_accesses(%m: memref<4x6xi32>, %i: index, %j: index, %x: i32) -> i32 {
  %v = memref.transpose %m (a, b) -> (b, a) : memref<4x6xi32> to memref<6x4xi32, strided<[1, 6]>>
  memref.prefetch %v[%i, %j], read, locality<1>, data : memref<6x4xi32, strided<[1, 6]>>
  %old = memref.atomic_rmw addi %x, %v[%i, %j] : (i32, memref<6x4xi32, strided<[1, 6]>>) -> i32
  return %old : i32
}

// CHECK-LABEL: func @collapsed(
//       CHECK:   %[[AT:.+]]:2 = affine.delinearize_index %arg1 into (6)
//       CHECK:   memref.load %arg0[%[[AT]]#0, %c0, %[[AT]]#1]
func.func @collapsed(%m: memref<4x1x6xi32>, %i: index) -> i32 {
  %v = memref.collapse_shape %m [[0, 1, 2]] : memref<4x1x6xi32> into memref<24xi32>
  %x = memref.load %v[%i] : memref<24xi32>
  return %x : i32
}

// CHECK-LABEL: func @blocks(
//   CHECK-NOT:   memref.expand_shape
//       CHECK:   vector.maskedload %arg0
//       CHECK:   vector.store %{{.+}}, %arg0
func.func @blocks(%m: memref<32xi32>, %i: index, %j: index, %k: vector<2xi1>, %x: vector<2xi32>) {
  %v = memref.expand_shape %m [[0, 1]] output_shape [4, 8] : memref<32xi32> into memref<4x8xi32>
  %y = vector.maskedload %v[%i, %j], %k, %x : memref<4x8xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.store %y, %v[%j, %i] : memref<4x8xi32>, vector<2xi32>
  return
}

// The lanes may cross the end of a row of the source.
// CHECK-LABEL: func @block_across_rows(
//       CHECK:   memref.collapse_shape
func.func @block_across_rows(%m: memref<4x3xi32>, %i: index) -> vector<4xi32> {
  %v = memref.collapse_shape %m [[0, 1]] : memref<4x3xi32> into memref<12xi32>
  %x = vector.load %v[%i] : memref<12xi32>, vector<4xi32>
  return %x : vector<4xi32>
}

// -----

!plane = memref<4x6xi32, strided<[24, 1], offset: ?>>
// CHECK: affine_map<(d0, d1, d2) -> (d2, d0)>
// CHECK-LABEL: func @transfers(
//   CHECK-NOT:   memref.subview
//       CHECK:   vector.transfer_read %arg0[%arg2, %arg1, %arg2], %arg3, %arg4
//       CHECK:   vector.transfer_write %{{.+}}, %arg0[%arg1, %arg1, %arg2]
func.func @transfers(%m: memref<4x4x6xi32>, %p: index, %i: index, %pad: i32, %k: vector<2x3xi1>) {
  %v = memref.subview %m[0, %p, 0] [4, 1, 6] [1, 1, 1] : memref<4x4x6xi32> to !plane
  %x = vector.transfer_read %v[%i, %i], %pad, %k {permutation_map = affine_map<(a, b) -> (b, a)>} : !plane, vector<3x2xi32>
  vector.transfer_write %x, %v[%p, %i] : vector<3x2xi32>, !plane
  return
}

// CHECK-LABEL: func @transfer_past_the_end(
//       CHECK:   memref.subview
func.func @transfer_past_the_end(%m: memref<8xi32>, %i: index, %pad: i32) -> vector<4xi32> {
  %v = memref.subview %m[0] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1]>>
  %x = vector.transfer_read %v[%i], %pad : memref<3xi32, strided<[1]>>, vector<4xi32>
  return %x : vector<4xi32>
}

// -----

!tile = memref<16x16xf16, strided<[64, 1], offset: 16>>
!matrix = !gpu.mma_matrix<16x16xf16, "COp">
// CHECK-LABEL: func @matrices(
//   CHECK-NOT:   memref.subview
func.func @matrices(%m: memref<64x64xf16>, %shared: memref<16x16xf16, 3>, %i: index) -> !nvgpu.device.async.token {
  %v = memref.subview %m[0, 16] [16, 16] [1, 1] : memref<64x64xf16> to !tile
  %x = gpu.subgroup_mma_load_matrix %v[%i, %i] {leadDimension = 64 : index} : !tile -> !matrix
  gpu.subgroup_mma_store_matrix %x, %v[%i, %i] {leadDimension = 64 : index} : !matrix, !tile
  %token = nvgpu.device_async_copy %v[%i, %i], %shared[%i, %i], 8 : !tile to memref<16x16xf16, 3>
  return %token : !nvgpu.device.async.token
}
