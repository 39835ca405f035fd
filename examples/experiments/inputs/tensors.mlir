// A chain of products that ends in a column.
func.func @narrowing(
    %m0: tensor<16x16xi32>,
    %m1: tensor<16x16xi32>,
    %m2: tensor<16x16xi32>,
    %m3: tensor<16x1xi32>
) -> tensor<16x1xi32> {
  %z1 = arith.constant dense<0> : tensor<16x16xi32>
  %p1 = linalg.matmul ins(%m0, %m1 : tensor<16x16xi32>, tensor<16x16xi32>)
      outs(%z1 : tensor<16x16xi32>) -> tensor<16x16xi32>
  %z2 = arith.constant dense<0> : tensor<16x16xi32>
  %p2 = linalg.matmul ins(%p1, %m2 : tensor<16x16xi32>, tensor<16x16xi32>)
      outs(%z2 : tensor<16x16xi32>) -> tensor<16x16xi32>
  %z3 = arith.constant dense<0> : tensor<16x1xi32>
  %p3 = linalg.matmul ins(%p2, %m3 : tensor<16x16xi32>, tensor<16x1xi32>)
      outs(%z3 : tensor<16x1xi32>) -> tensor<16x1xi32>
  return %p3 : tensor<16x1xi32>
}

// -----

// A chain whose best bracketing starts in the middle.
func.func @mixed(
    %m0: tensor<12x20xi32>,
    %m1: tensor<20x3xi32>,
    %m2: tensor<3x24xi32>,
    %m3: tensor<24x6xi32>,
    %m4: tensor<6x18xi32>
) -> tensor<12x18xi32> {
  %z1 = arith.constant dense<0> : tensor<12x3xi32>
  %p1 = linalg.matmul ins(%m0, %m1 : tensor<12x20xi32>, tensor<20x3xi32>)
      outs(%z1 : tensor<12x3xi32>) -> tensor<12x3xi32>
  %z2 = arith.constant dense<0> : tensor<12x24xi32>
  %p2 = linalg.matmul ins(%p1, %m2 : tensor<12x3xi32>, tensor<3x24xi32>)
      outs(%z2 : tensor<12x24xi32>) -> tensor<12x24xi32>
  %z3 = arith.constant dense<0> : tensor<12x6xi32>
  %p3 = linalg.matmul ins(%p2, %m3 : tensor<12x24xi32>, tensor<24x6xi32>)
      outs(%z3 : tensor<12x6xi32>) -> tensor<12x6xi32>
  %z4 = arith.constant dense<0> : tensor<12x18xi32>
  %p4 = linalg.matmul ins(%p3, %m4 : tensor<12x6xi32>, tensor<6x18xi32>)
      outs(%z4 : tensor<12x18xi32>) -> tensor<12x18xi32>
  return %p4 : tensor<12x18xi32>
}

// -----

// A round trip through a buffer, and a shape that is known.
func.func @shapes(%t: tensor<4x?xf32>, %i: index) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %t read_only : tensor<4x?xf32> to memref<4x?xf32>
  %row = arith.addi %i, %c0 : index
  %value = memref.load %buffer[%row, %c0] : memref<4x?xf32>
  %erased = tensor.cast %t : tensor<4x?xf32> to tensor<?x?xf32>
  %rows = tensor.dim %erased, %c0 : tensor<?x?xf32>
  %twice = arith.addi %rows, %rows : index
  return %value, %twice : f32, index
}

// -----

// A weighted sum in a loop, with a factor that its terms share.
func.func @loop(%m: memref<64xi32>, %w: i32, %bias: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %sum = scf.for %i = %c0 to %c64 step %c1 iter_args(%total = %zero) -> i32 {
    %x = memref.load %m[%i] : memref<64xi32>
    %0 = arith.muli %x, %w : i32
    %1 = arith.muli %bias, %w : i32
    %2 = arith.addi %0, %1 : i32
    %3 = arith.addi %total, %2 : i32
    scf.yield %3 : i32
  }
  return %sum : i32
}
