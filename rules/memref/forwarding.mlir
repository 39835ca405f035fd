// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func @past_other_elements(
//   CHECK-NOT:   load
//       CHECK:   return %arg1
func.func @past_other_elements(%m: memref<8xi32>, %x: i32, %y: i32, %v: vector<2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  memref.store %x, %m[%c1] : memref<8xi32>
  vector.store %v, %m[%c2] : memref<8xi32>, vector<2xi32>
  affine.store %y, %m[0] : memref<8xi32>
  %r = memref.load %m[%c1] : memref<8xi32>
  return %r : i32
}

// CHECK-LABEL: func @past_neighbour(
//       CHECK:   return %arg2
func.func @past_neighbour(%m: memref<8xi32>, %i: index, %x: i32, %y: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %j = arith.addi %i, %c1 : index
  memref.store %x, %m[%i] : memref<8xi32>
  memref.store %y, %m[%j] : memref<8xi32>
  %r = memref.load %m[%i] : memref<8xi32>
  return %r : i32
}

// CHECK-LABEL: func @overlapping_vector(
//       CHECK:   memref.load
func.func @overlapping_vector(%m: memref<8xi32>, %x: i32, %v: vector<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1] : memref<8xi32>
  vector.store %v, %m[%c0] : memref<8xi32>, vector<2xi32>
  %r = memref.load %m[%c1] : memref<8xi32>
  return %r : i32
}

// Elements (0, 1) and (1, 0) have the same address.
// CHECK-LABEL: func @overlapping_layout(
//       CHECK:   affine.load
func.func @overlapping_layout(%m: memref<2x2xi32, strided<[1, 1]>>, %x: i32, %y: i32) -> i32 {
  affine.store %x, %m[0, 1] : memref<2x2xi32, strided<[1, 1]>>
  affine.store %y, %m[1, 0] : memref<2x2xi32, strided<[1, 1]>>
  %r = affine.load %m[0, 1] : memref<2x2xi32, strided<[1, 1]>>
  return %r : i32
}

// CHECK-LABEL: func @arguments_may_alias(
//       CHECK:   memref.load
func.func @arguments_may_alias(%m: memref<8xi32>, %n: memref<8xi32>, %i: index, %x: i32, %y: i32) -> i32 {
  memref.store %x, %m[%i] : memref<8xi32>
  memref.store %y, %n[%i] : memref<8xi32>
  %r = memref.load %m[%i] : memref<8xi32>
  return %r : i32
}

// CHECK-LABEL: func @stored_back(
//  CHECK-NEXT:   return
func.func @stored_back(%m: memref<8xi32>, %i: index) {
  %x = memref.load %m[%i] : memref<8xi32>
  memref.store %x, %m[%i] : memref<8xi32>
  return
}

// CHECK-LABEL: func @stored_twice(
//  CHECK-NEXT:   memref.store
//  CHECK-NEXT:   return
func.func @stored_twice(%m: memref<8xi32>, %i: index, %x: i32) {
  memref.store %x, %m[%i] : memref<8xi32>
  memref.store %x, %m[%i] : memref<8xi32>
  return
}

// CHECK-LABEL: func @overwritten(
//  CHECK-NEXT:   memref.store %arg3
//  CHECK-NEXT:   return
func.func @overwritten(%m: memref<8xi32>, %i: index, %x: i32, %y: i32) {
  memref.store %x, %m[%i] : memref<8xi32>
  memref.store %y, %m[%i] : memref<8xi32>
  return
}

// CHECK-LABEL: func @seen_before_overwritten(
// CHECK-COUNT-2:   memref.store
func.func @seen_before_overwritten(%m: memref<8xi32>, %i: index, %j: index, %x: i32, %y: i32) -> i32 {
  memref.store %x, %m[%i] : memref<8xi32>
  %r = memref.load %m[%j] : memref<8xi32>
  memref.store %y, %m[%i] : memref<8xi32>
  return %r : i32
}

// CHECK-LABEL: func @loaded_twice(
//       CHECK:   return %[[X:.+]], %[[X]] :
func.func @loaded_twice(%m: memref<8xi32>, %x: i32) -> (i32, i32) {
  %a = affine.load %m[0] : memref<8xi32>
  affine.store %x, %m[1] : memref<8xi32>
  %b = affine.load %m[0] : memref<8xi32>
  return %a, %b : i32, i32
}
