// A generated tensor has the size that it was given, and one made from a memref has the memref's.
// RUN: eggfold opt %s | FileCheck %s
// CHECK: %[[SIZE:.+]] = memref.dim %arg1
// CHECK: return %arg0, %[[SIZE]]
func.func @sizes(%n: index, %m: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %ramp = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  %copy = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  %a = tensor.dim %ramp, %c0 : tensor<?xindex>
  %b = tensor.dim %copy, %c0 : tensor<?xf32>
  return %a, %b : index, index
}
