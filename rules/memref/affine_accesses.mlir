// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func @static_views(
//       CHECK:   affine.load %arg0[%{{.+}} floordiv 6, %{{.+}} mod 6]
//       CHECK:   affine.store %{{.+}}, %arg1[%{{.+}} * 2 + 1]
func.func @static_views(%m: memref<2x6xi32>, %out: memref<24xi32>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x6xi32> into memref<12xi32>
  %odd = memref.subview %out[1] [12] [2] : memref<24xi32> to memref<12xi32, strided<[2], offset: 1>>
  affine.for %i = 0 to 12 {
    %x = affine.load %flat[%i] : memref<12xi32>
    affine.store %x, %odd[%i] : memref<12xi32, strided<[2], offset: 1>>
  }
  return
}

// CHECK-LABEL: func @offset_from_a_loop(
//   CHECK-NOT:   memref.subview
func.func @offset_from_a_loop(%m: memref<16xi32>, %x: vector<2xi32>) {
  affine.for %o = 0 to 4 {
    %v = memref.subview %m[%o] [4] [1] : memref<16xi32> to memref<4xi32, strided<[1], offset: ?>>
    affine.vector_store %x, %v[1] : memref<4xi32, strided<[1], offset: ?>>, vector<2xi32>
  }
  return
}

// The variable of an scf.for is neither a dimension nor a symbol.
// CHECK-LABEL: func @offset_not_affine(
//       CHECK:   memref.subview
func.func @offset_not_affine(%m: memref<16xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %o = %c0 to %n step %c1 {
    %v = memref.subview %m[%o] [4] [1] : memref<16xi32> to memref<4xi32, strided<[1], offset: ?>>
    affine.store %x, %v[1] : memref<4xi32, strided<[1], offset: ?>>
  }
  return
}
