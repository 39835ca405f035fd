// A load from a tensor's buffer reads the tensor, until something may have written the buffer.
// RUN: eggfold opt %s | FileCheck %s
// CHECK: tensor.extract
// CHECK: memref.store
// CHECK: memref.load
func.func @before_and_after(%t: tensor<8xf32>, %i: index, %j: index, %v: f32) -> (f32, f32) {
  %buffer = bufferization.to_buffer %t : tensor<8xf32> to memref<8xf32>
  %before = memref.load %buffer[%i] : memref<8xf32>
  memref.store %v, %buffer[%j] : memref<8xf32>
  %after = memref.load %buffer[%i] : memref<8xf32>
  return %before, %after : f32, f32
}
