// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func @round_trips(
//  CHECK-NEXT:   return %arg0, %arg0, %arg0, %arg0, %arg1
func.func @round_trips(%m: memref<2x3xi32>, %bytes: memref<8xi8>)
    -> (memref<2x3xi32>, memref<2x3xi32>, memref<2x3xi32>, memref<2x3xi32>, memref<8xi8>) {
  %c0 = arith.constant 0 : index
  %any = memref.cast %m : memref<2x3xi32> to memref<?x?xi32>
  %a = memref.cast %any : memref<?x?xi32> to memref<2x3xi32>
  %far = memref.memory_space_cast %m : memref<2x3xi32> to memref<2x3xi32, 1>
  %b = memref.memory_space_cast %far : memref<2x3xi32, 1> to memref<2x3xi32>
  %turned = memref.transpose %m (a, b) -> (b, a) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %c = memref.transpose %turned (a, b) -> (b, a) : memref<3x2xi32, strided<[1, 3]>> to memref<2x3xi32>
  %d = memref.subview %m[0, 0] [2, 3] [1, 1] : memref<2x3xi32> to memref<2x3xi32>
  %some = memref.cast %bytes : memref<8xi8> to memref<?xi8>
  %e = memref.view %some[%c0][] : memref<?xi8> to memref<8xi8>
  return %a, %b, %c, %d, %e : memref<2x3xi32>, memref<2x3xi32>, memref<2x3xi32>, memref<2x3xi32>, memref<8xi8>
}

// CHECK-LABEL: func @weaker_alignment(
//  CHECK-NEXT:   memref.assume_alignment %arg0, 16
//  CHECK-NEXT:   return
func.func @weaker_alignment(%m: memref<4xi32>) -> memref<4xi32> {
  %a = memref.assume_alignment %m, 16 : memref<4xi32>
  %b = memref.assume_alignment %a, 4 : memref<4xi32>
  return %b : memref<4xi32>
}

!any = memref<?xi32, strided<[?], offset: ?>>
// CHECK-LABEL: func @nested(
//  CHECK-NEXT:   memref.subview %arg0[5] [2] [6] : memref<16xi32> to memref<2xi32, strided<[6], offset: 5>>
//  CHECK-NEXT:   memref.cast
func.func @nested(%m: memref<16xi32>) -> !any {
  %c2 = arith.constant 2 : index
  %some = memref.cast %m : memref<16xi32> to !any
  %a = memref.subview %some[1] [7] [2] : !any to memref<7xi32, strided<[?], offset: ?>>
  %b = memref.subview %a[2] [%c2] [3] : memref<7xi32, strided<[?], offset: ?>> to !any
  return %b : !any
}

// As attributes, these would not verify.
// CHECK-LABEL: func @out_of_bounds(
//       CHECK:   memref.subview %arg0[%c9] [%c9] [1]
func.func @out_of_bounds(%m: memref<4xi32>) -> memref<?xi32, strided<[1], offset: ?>> {
  %c9 = arith.constant 9 : index
  %v = memref.subview %m[%c9] [%c9] [1] : memref<4xi32> to memref<?xi32, strided<[1], offset: ?>>
  return %v : memref<?xi32, strided<[1], offset: ?>>
}

// CHECK-LABEL: func @taken_apart(
//  CHECK-NEXT:   return %arg0
func.func @taken_apart(%m: !any) -> !any {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : !any -> memref<i32>, index, index, index
  %r = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<i32> to !any
  return %r : !any
}

// CHECK-LABEL: func @reinterpreted(
//       CHECK:   memref.reinterpret_cast %arg0 to offset: [1], sizes: [%arg1], strides: [2]
//       CHECK:   return %{{.+}}, %arg1
func.func @reinterpreted(%m: memref<16xi32>, %n: index) -> (!any, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = memref.subview %m[4] [8] [1] : memref<16xi32> to memref<8xi32, strided<[1], offset: 4>>
  %r = memref.reinterpret_cast %v to offset: [%c1], sizes: [%n], strides: [%c2] : memref<8xi32, strided<[1], offset: 4>> to !any
  %base, %offset, %size, %stride = memref.extract_strided_metadata %r : !any -> memref<i32>, index, index, index
  return %r, %size : !any, index
}

// CHECK-LABEL: func @sized_view(
//       CHECK:   memref.view %arg0[%arg1][] : memref<64xi8> to memref<4xi32>
func.func @sized_view(%bytes: memref<64xi8>, %shift: index) -> memref<?xi32> {
  %c4 = arith.constant 4 : index
  %v = memref.view %bytes[%shift][%c4] : memref<64xi8> to memref<?xi32>
  return %v : memref<?xi32>
}

// CHECK-LABEL: func @copies(
//  CHECK-NEXT:   memref.copy %arg0, %arg1
//  CHECK-NEXT:   memref.dealloc %arg0
//  CHECK-NEXT:   return
func.func @copies(%m: memref<4xi32>, %n: memref<4xi32>, %none: memref<0xi32>, %other: memref<0xi32>) {
  %a = memref.cast %m : memref<4xi32> to memref<?xi32>
  %b = memref.cast %n : memref<4xi32> to memref<?xi32>
  memref.copy %m, %m : memref<4xi32> to memref<4xi32>
  memref.copy %none, %other : memref<0xi32> to memref<0xi32>
  memref.copy %a, %b : memref<?xi32> to memref<?xi32>
  memref.dealloc %a : memref<?xi32>
  return
}

// CHECK-LABEL: func @gathered(
//   CHECK-NOT:   memref.cast
func.func @gathered(%m: memref<8xi32>, %i: index, %at: vector<2xindex>, %k: vector<2xi1>, %x: vector<2xi32>) -> vector<2xi32> {
  %v = memref.cast %m : memref<8xi32> to memref<?xi32>
  %r = vector.gather %v[%i] [%at], %k, %x : memref<?xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: func @stride_of_zero(
//       CHECK:   memref.subview %arg0[1] [3] [0]
func.func @stride_of_zero(%m: memref<8xi32>) -> memref<3xi32, strided<[?], offset: 1>> {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[1] [3] [%c0] : memref<8xi32> to memref<3xi32, strided<[?], offset: 1>>
  return %v : memref<3xi32, strided<[?], offset: 1>>
}

// With a stride of 2, the result would have neither of the source's strides.
// CHECK-LABEL: func @step_that_hides_the_dropped_dimension(
//       CHECK:   memref.subview %arg0[0, 1] [1, 1] [1, %c2]
func.func @step_that_hides_the_dropped_dimension(%m: memref<4x6xi32>) -> memref<1xi32, strided<[?], offset: 1>> {
  %c2 = arith.constant 2 : index
  %v = memref.subview %m[0, 1] [1, 1] [1, %c2] : memref<4x6xi32> to memref<1xi32, strided<[?], offset: 1>>
  return %v : memref<1xi32, strided<[?], offset: 1>>
}
