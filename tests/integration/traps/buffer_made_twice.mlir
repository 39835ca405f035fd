// Two writable buffers of one tensor may be two copies, so they must not be numbered alike.
func.func @two(%t: tensor<2xi32>, %i: index, %v: i32) -> i32 {
  %a = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  %b = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  memref.store %v, %a[%i] : memref<2xi32>
  %r = memref.load %b[%i] : memref<2xi32>
  return %r : i32
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %v = arith.constant 70 : i32
  %t = arith.constant dense<[5, 6]> : tensor<2xi32>
  %r = call @two(%t, %c1, %v) : (tensor<2xi32>, index, i32) -> i32
  vector.print %r : i32
  return
}
// EXPECT: 6
