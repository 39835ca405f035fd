// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func @from_the_type(
//   CHECK-NOT:   memref.
func.func @from_the_type(%m: memref<4x?xi32, strided<[8, 1], offset: 2>>) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %any = memref.cast %m : memref<4x?xi32, strided<[8, 1], offset: 2>> to memref<*xi32>
  %rank = memref.rank %any : memref<*xi32>
  %rows = memref.dim %any, %c0 : memref<*xi32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
      : memref<4x?xi32, strided<[8, 1], offset: 2>> -> memref<i32>, index, index, index, index, index
  return %rank, %rows, %offset, %strides#0 : index, index, index, index
}

// CHECK-LABEL: func @from_operands(
//  CHECK-NEXT:   return %arg2, %arg3, %arg2, %arg3
func.func @from_operands(%m: memref<?xi32>, %bytes: memref<64xi8>, %a: index, %b: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %new = memref.alloc(%b, %a) : memref<?x?xi32>
  %row = memref.subview %new[0, 0] [1, %b] [1, 1] : memref<?x?xi32> to memref<?xi32, strided<[1]>>
  %words = memref.view %bytes[%c0][%a] : memref<64xi8> to memref<?xi32>
  %pairs = memref.expand_shape %m [[0, 1]] output_shape [2, %b] : memref<?xi32> into memref<2x?xi32>
  %w = memref.dim %new, %c1 : memref<?x?xi32>
  %x = memref.dim %row, %c0 : memref<?xi32, strided<[1]>>
  %y = memref.dim %words, %c0 : memref<?xi32>
  %z = memref.dim %pairs, %c1 : memref<2x?xi32>
  return %w, %x, %y, %z : index, index, index, index
}

// CHECK-LABEL: func @from_the_source(
//       CHECK:   %[[N:.+]] = memref.dim %arg0, %c1
//  CHECK-NEXT:   return %[[N]], %[[N]]
func.func @from_the_source(%m: memref<1x?xi32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<1x?xi32> into memref<?xi32>
  %turned = memref.transpose %m (a, b) -> (b, a) : memref<1x?xi32> to memref<?x1xi32, strided<[1, ?]>>
  %x = memref.dim %flat, %c0 : memref<?xi32>
  %y = memref.dim %turned, %c0 : memref<?x1xi32, strided<[1, ?]>>
  return %x, %y : index, index
}

// CHECK-LABEL: func @across_bufferization(
//   CHECK-DAG:   memref.dim %arg0
//   CHECK-DAG:   tensor.dim %arg1
func.func @across_bufferization(%m: memref<?xi32>, %t: tensor<?xi32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %value = bufferization.to_tensor %m : memref<?xi32> to tensor<?xi32>
  %buffer = bufferization.to_buffer %t : tensor<?xi32> to memref<?xi32>
  %x = tensor.dim %value, %c0 : tensor<?xi32>
  %y = memref.dim %buffer, %c0 : memref<?xi32>
  return %x, %y : index, index
}

// CHECK-LABEL: func @reshaped(
//       CHECK:   memref.load %arg1[%arg2]
//       CHECK:   memref.store
func.func @reshaped(%m: memref<6xi32>, %shape: memref<2xindex>, %i: index) -> index {
  %r = memref.reshape %m(%shape) : (memref<6xi32>, memref<2xindex>) -> memref<?x?xi32>
  memref.store %i, %shape[%i] : memref<2xindex>
  %n = memref.dim %r, %i : memref<?x?xi32>
  return %n : index
}

// CHECK-LABEL: func @behind_a_cast(
//   CHECK-NOT:   memref.cast
func.func @behind_a_cast(%m: memref<?x?xi32>) -> (index, index, index) {
  %v = memref.cast %m : memref<?x?xi32> to memref<4x?xi32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %v
      : memref<4x?xi32> -> memref<i32>, index, index, index, index, index
  %address = memref.extract_aligned_pointer_as_index %v : memref<4x?xi32> -> index
  return %sizes#0, %sizes#1, %address : index, index, index
}
