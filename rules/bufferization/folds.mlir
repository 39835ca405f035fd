// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func @before_and_after_a_write(
//       CHECK:   %[[OLD:.+]] = tensor.extract %arg0[%arg1]
//       CHECK:   %[[NEW:.+]] = memref.load
//       CHECK:   return %[[OLD]], %[[NEW]]
func.func @before_and_after_a_write(%t: tensor<4xi32>, %i: index, %j: index, %x: i32) -> (i32, i32) {
  %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %old = memref.load %m[%i] : memref<4xi32>
  memref.store %x, %m[%j] : memref<4xi32>
  %new = memref.load %m[%i] : memref<4xi32>
  return %old, %new : i32, i32
}

// CHECK-LABEL: func @read_only(
//   CHECK-NOT:   bufferization
func.func @read_only(%t: tensor<4xi32>, %out: memref<4xi32>, %i: index, %x: i32) -> (i32, tensor<4xi32>) {
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  memref.store %x, %out[%i] : memref<4xi32>
  %y = memref.load %m[%i] : memref<4xi32>
  %u = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  return %y, %u : i32, tensor<4xi32>
}

// CHECK-LABEL: func @never_written(
//       CHECK:   tensor.extract
func.func @never_written(%t: tensor<4xi32>, %out: memref<4xi32>, %i: index, %x: i32) -> i32 {
  %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  memref.store %x, %out[%i] : memref<4xi32>
  %y = memref.load %m[%i] : memref<4xi32>
  return %y : i32
}

// CHECK-LABEL: func @written_by_another_name(
//       CHECK:   memref.load
func.func @written_by_another_name(%t: tensor<4xi32>, %i: index, %x: i32) -> i32 {
  %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %n = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32, strided<[?]>>
  memref.store %x, %n[%i] : memref<4xi32, strided<[?]>>
  %y = memref.load %m[%i] : memref<4xi32>
  return %y : i32
}

// CHECK-LABEL: func @round_trips(
//  CHECK-NEXT:   return %arg0, %arg1
func.func @round_trips(%t: tensor<4xi32>, %m: memref<4xi32>) -> (tensor<4xi32>, memref<4xi32>) {
  %a = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %b = bufferization.to_tensor %a : memref<4xi32> to tensor<4xi32>
  %c = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  %d = bufferization.to_buffer %c : tensor<4xi32> to memref<4xi32>
  return %b, %d : tensor<4xi32>, memref<4xi32>
}

// CHECK-LABEL: func @layout_not_certain(
//       CHECK:   bufferization.to_buffer
func.func @layout_not_certain(%m: memref<4xi32, strided<[?]>>) -> memref<4xi32> {
  %t = bufferization.to_tensor %m : memref<4xi32, strided<[?]>> to tensor<4xi32>
  %r = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  return %r : memref<4xi32>
}

// CHECK-LABEL: func @casts(
//   CHECK-NOT:   memref.cast
func.func @casts(%m: memref<4xi32>) -> (tensor<4xi32>, memref<?xi32>) {
  %a = memref.cast %m : memref<4xi32> to memref<4xi32, strided<[?]>>
  %t = bufferization.to_tensor %a : memref<4xi32, strided<[?]>> to tensor<4xi32>
  %b = memref.cast %m : memref<4xi32> to memref<?xi32>
  %c = bufferization.clone %b : memref<?xi32> to memref<?xi32>
  return %t, %c : tensor<4xi32>, memref<?xi32>
}

// CHECK-LABEL: func @sizes(
//       CHECK:   %[[N:.+]] = tensor.dim %arg0
//       CHECK:   return %arg1, %[[N]]
func.func @sizes(%t: tensor<?xi32>, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %a = bufferization.alloc_tensor(%n) : tensor<?xi32>
  %b = bufferization.alloc_tensor() copy(%t) : tensor<?xi32>
  %x = tensor.dim %a, %c0 : tensor<?xi32>
  %y = tensor.dim %b, %c0 : tensor<?xi32>
  return %x, %y : index, index
}

// CHECK-LABEL: func @clone_takes_over(
//  CHECK-NEXT:   return %arg0
func.func @clone_takes_over(%m: memref<4xi32>) -> memref<4xi32> {
  %c = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return %c : memref<4xi32>
}

// CHECK-LABEL: func @clone_written(
//       CHECK:   bufferization.clone
func.func @clone_written(%m: memref<4xi32>, %i: index, %x: i32) -> memref<4xi32> {
  %c = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return %c : memref<4xi32>
}

// CHECK-LABEL: func @ownership(
//       CHECK:   %[[EITHER:.+]] = arith.ori
//       CHECK:   %[[OWNED:.+]] = bufferization.dealloc (%arg0 : memref<4xi32>) if (%[[EITHER]]) retain (%arg1 : memref<4xi32>)
//       CHECK:   return %[[OWNED]], %[[OWNED]], %false
func.func @ownership(%m: memref<4xi32>, %n: memref<4xi32>, %p: i1, %q: i1) -> (i1, i1, i1) {
  %no = arith.constant false
  %r:2 = bufferization.dealloc (%m, %n, %m : memref<4xi32>, memref<4xi32>, memref<4xi32>) if (%p, %no, %q)
      retain (%n, %n : memref<4xi32>, memref<4xi32>)
  %s = bufferization.dealloc (%n : memref<4xi32>) if (%no) retain (%m : memref<4xi32>)
  return %r#0, %r#1, %s : i1, i1, i1
}

// -----

// The store must not modify %m.
// CHECK-LABEL: func @written_copy(
//       CHECK:   %[[COPY:.+]] = bufferization.to_buffer
//       CHECK:   memref.store %arg2, %[[COPY]]
func.func @written_copy(%m: memref<4xi32>, %i: index, %x: i32) -> i32 {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %b = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  memref.store %x, %b[%i] : memref<4xi32>
  %y = memref.load %m[%i] : memref<4xi32>
  return %y : i32
}

// CHECK-LABEL: func @read_copies(
//   CHECK-NOT:   bufferization
//       CHECK:   return
func.func @read_copies(%m: memref<4xi32>, %i: index) -> (vector<2xi32>, vector<2xi32>) {
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  %a = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %b = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  %x = vector.load %a[%i] : memref<4xi32>, vector<2xi32>
  %y = vector.load %b[%i] : memref<4xi32>, vector<2xi32>
  return %x, %y : vector<2xi32>, vector<2xi32>
}

// CHECK-LABEL: func @clone_only_read(
//  CHECK-NEXT:   memref.load %arg0
//  CHECK-NEXT:   return
func.func @clone_only_read(%m: memref<4xi32>, %i: index) -> i32 {
  %c = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  %x = memref.load %c[%i] : memref<4xi32>
  memref.dealloc %c : memref<4xi32>
  return %x : i32
}

// CHECK-LABEL: func @clone_across_write_to_argument(
//       CHECK:   bufferization.clone
func.func @clone_across_write_to_argument(%m: memref<i32>, %n: memref<i32>, %x: i32) -> i32 {
  %c = bufferization.clone %m : memref<i32> to memref<i32>
  memref.store %x, %n[] : memref<i32>
  %y = memref.load %c[] : memref<i32>
  memref.dealloc %c : memref<i32>
  return %y : i32
}

// CHECK-LABEL: func @clone_across_atomic(
//       CHECK:   bufferization.clone
func.func @clone_across_atomic(%m: memref<i32>, %x: i32) -> i32 {
  %c = bufferization.clone %m : memref<i32> to memref<i32>
  %old = memref.atomic_rmw addi %x, %m[] : (i32, memref<i32>) -> i32
  %y = memref.load %c[] : memref<i32>
  memref.dealloc %c : memref<i32>
  return %y : i32
}

// CHECK-LABEL: func @clone_across_write_to_allocation(
//   CHECK-NOT:   bufferization.clone
//       CHECK:   linalg.copy ins(%arg0
func.func @clone_across_write_to_allocation(%m: memref<4xi32>) -> memref<4xi32> {
  %n = memref.alloc() : memref<4xi32>
  %c = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  linalg.copy ins(%c : memref<4xi32>) outs(%n : memref<4xi32>)
  memref.dealloc %c : memref<4xi32>
  return %n : memref<4xi32>
}

// CHECK-LABEL: func @clone_into_other_layout(
//       CHECK:   bufferization.clone
func.func @clone_into_other_layout(%m: memref<4xi32, strided<[?]>>, %i: index) -> i32 {
  %c = bufferization.clone %m : memref<4xi32, strided<[?]>> to memref<4xi32>
  %x = memref.load %c[%i] : memref<4xi32>
  memref.dealloc %c : memref<4xi32>
  return %x : i32
}

// CHECK-LABEL: func @clone_of_overlapping_source(
//       CHECK:   bufferization.clone
func.func @clone_of_overlapping_source(%m: memref<4xi32, strided<[?]>>) -> memref<4xi32, strided<[?]>> {
  %c = bufferization.clone %m : memref<4xi32, strided<[?]>> to memref<4xi32, strided<[?]>>
  memref.dealloc %m : memref<4xi32, strided<[?]>>
  return %c : memref<4xi32, strided<[?]>>
}
