// An access through a subview is the same access on its source, at offset + index * stride.
// RUN: eggfold opt %s | FileCheck %s
// CHECK-NOT: memref.subview
// CHECK: memref.load %arg0
func.func @corner(%image: memref<64x64xf32>, %row: index, %i: index) -> f32 {
  %tile = memref.subview %image[%row, 8] [1, 4] [1, 2]
      : memref<64x64xf32> to memref<4xf32, strided<[2], offset: ?>>
  %pixel = memref.load %tile[%i] : memref<4xf32, strided<[2], offset: ?>>
  return %pixel : f32
}
