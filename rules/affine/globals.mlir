// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

memref.global "private" constant @table : memref<3xi32> = dense<[7, 8, 9]>
memref.global "private" constant @fives : memref<3xi32> = dense<5>
memref.global "private" @state : memref<3xi32> = dense<[1, 2, 3]>

// CHECK-LABEL: @known_elements
// CHECK: return %c9_i32, %c5_i32
func.func @known_elements(%i: index) -> (i32, i32) {
  %t = memref.get_global @table : memref<3xi32>
  %f = memref.get_global @fives : memref<3xi32>
  %a = affine.load %t[2] : memref<3xi32>
  %b = affine.load %f[%i] : memref<3xi32>
  return %a, %b : i32, i32
}

// CHECK-LABEL: @unknown_elements_stay
// CHECK-COUNT-2: affine.load
func.func @unknown_elements_stay(%i: index) -> (i32, i32) {
  %t = memref.get_global @table : memref<3xi32>
  %s = memref.get_global @state : memref<3xi32>
  %a = affine.load %t[%i] : memref<3xi32>
  %b = affine.load %s[0] : memref<3xi32>
  return %a, %b : i32, i32
}
