// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @poison_position(
//  CHECK-NEXT:   ub.poison
func.func @poison_position(%a: vector<[4]xi32>) -> i32 {
  %i = arith.constant -1 : index
  %r = vector.extract %a[%i] : i32 from vector<[4]xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @constant_position(
//  CHECK-NEXT:   vector.insert %arg1, %arg0 [3]
func.func @constant_position(%a: vector<4xi32>, %x: i32) -> vector<4xi32> {
  %c3 = arith.constant 3 : index
  %r = vector.insert %x, %a[%c3] : i32 into vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// CHECK-LABEL: func.func @position_past_the_static_size(
//       CHECK:   vector.extract %arg0[%
func.func @position_past_the_static_size(%a: vector<[2]xi32>) -> i32 {
  %c2 = arith.constant 2 : index
  %r = vector.extract %a[%c2] : i32 from vector<[2]xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @whole_vectors(
//  CHECK-NEXT:   return %arg0
func.func @whole_vectors(%a: vector<[2]xi32>, %b: vector<[2]xi32>) -> vector<[2]xi32> {
  %s = vector.insert %a, %b[] : vector<[2]xi32> into vector<[2]xi32>
  %r = vector.extract %s[] : vector<[2]xi32> from vector<[2]xi32>
  return %r : vector<[2]xi32>
}

// -----

// CHECK-LABEL: func.func @whole_slice(
//  CHECK-NEXT:   return %arg0
func.func @whole_slice(%a: vector<2x[2]xi32>) -> vector<2x[2]xi32> {
  %r = vector.extract_strided_slice %a {offsets = [0], sizes = [2], strides = [1]} : vector<2x[2]xi32> to vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}

// -----

// CHECK-LABEL: func.func @lane_of_row(
//  CHECK-NEXT:   vector.extract %arg0[1, %arg1]
func.func @lane_of_row(%a: vector<2x8xi32>, %i: index) -> i32 {
  %s = vector.extract %a[1] : vector<8xi32> from vector<2x8xi32>
  %r = vector.extract %s[%i] : i32 from vector<8xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @nested_slices(
//  CHECK-NEXT:   offsets = [3], sizes = [2]
//  CHECK-NEXT:   return
func.func @nested_slices(%a: vector<5x[2]xi32>) -> vector<2x[2]xi32> {
  %s = vector.extract_strided_slice %a {offsets = [1], sizes = [4], strides = [1]} : vector<5x[2]xi32> to vector<4x[2]xi32>
  %r = vector.extract_strided_slice %s {offsets = [2], sizes = [2], strides = [1]} : vector<4x[2]xi32> to vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}

// -----

// CHECK-LABEL: func.func @row_of_slice(
//  CHECK-NEXT:   vector.extract %arg0[3]
func.func @row_of_slice(%a: vector<4x[2]xi32>) -> vector<[2]xi32> {
  %s = vector.extract_strided_slice %a {offsets = [2], sizes = [2], strides = [1]} : vector<4x[2]xi32> to vector<2x[2]xi32>
  %r = vector.extract %s[1] : vector<[2]xi32> from vector<2x[2]xi32>
  return %r : vector<[2]xi32>
}

// -----

// CHECK-LABEL: func.func @rows_of_inserted_slice(
//  CHECK-NEXT:   vector.extract %arg1[1]
//  CHECK-NEXT:   vector.extract %arg0[3]
func.func @rows_of_inserted_slice(%a: vector<4x[2]xi32>, %b: vector<2x[2]xi32>) -> (vector<[2]xi32>, vector<[2]xi32>) {
  %s = vector.insert_strided_slice %b, %a {offsets = [1, 0], strides = [1, 1]} : vector<2x[2]xi32> into vector<4x[2]xi32>
  %within = vector.extract %s[2] : vector<[2]xi32> from vector<4x[2]xi32>
  %beside = vector.extract %s[3] : vector<[2]xi32> from vector<4x[2]xi32>
  return %within, %beside : vector<[2]xi32>, vector<[2]xi32>
}

// -----

// CHECK-LABEL: func.func @only_row(
//  CHECK-NEXT:   vector.shape_cast %arg1
func.func @only_row(%a: vector<1x2xi32>, %b: vector<2xi32>, %i: index) -> vector<1x2xi32> {
  %r = vector.insert %b, %a[%i] : vector<2xi32> into vector<1x2xi32>
  return %r : vector<1x2xi32>
}

// -----

// There are vscale rows.
// CHECK-LABEL: func.func @first_row_of_several(
//  CHECK-NEXT:   vector.insert
func.func @first_row_of_several(%a: vector<[1]x2xi32>, %b: vector<2xi32>) -> vector<[1]x2xi32> {
  %r = vector.insert %b, %a[0] : vector<2xi32> into vector<[1]x2xi32>
  return %r : vector<[1]x2xi32>
}

// -----

// CHECK-LABEL: func.func @same_dynamic_position(
//  CHECK-NEXT:   return %arg1
func.func @same_dynamic_position(%a: vector<8xi32>, %x: i32, %i: index) -> i32 {
  %s = vector.insert %x, %a[%i] : i32 into vector<8xi32>
  %r = vector.extract %s[%i] : i32 from vector<8xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @positions_may_differ(
//  CHECK-NEXT:   vector.insert
//  CHECK-NEXT:   vector.extract
func.func @positions_may_differ(%a: vector<8xi32>, %x: i32, %i: index) -> i32 {
  %s = vector.insert %x, %a[%i] : i32 into vector<8xi32>
  %r = vector.extract %s[0] : i32 from vector<8xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @lane_of_transposed(
//  CHECK-NEXT:   vector.extract %arg0[0, 1, %arg1]
func.func @lane_of_transposed(%a: vector<2x2x8xi32>, %i: index) -> i32 {
  %s = vector.transpose %a, [1, 0, 2] : vector<2x2x8xi32> to vector<2x2x8xi32>
  %r = vector.extract %s[1, 0, %i] : i32 from vector<2x2x8xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @put_back(
//  CHECK-NEXT:   return %arg0
func.func @put_back(%a: vector<8xi32>, %i: index) -> vector<8xi32> {
  %x = vector.extract %a[%i] : i32 from vector<8xi32>
  %r = vector.insert %x, %a[%i] : i32 into vector<8xi32>
  return %r : vector<8xi32>
}

// -----

// CHECK-LABEL: func.func @overwritten(
//  CHECK-NEXT:   vector.insert %arg2, %arg0 [1]
//  CHECK-NEXT:   return
func.func @overwritten(%a: vector<2x8xi32>, %x: i32, %row: vector<8xi32>) -> vector<2x8xi32> {
  %s = vector.insert %x, %a[1, 5] : i32 into vector<2x8xi32>
  %r = vector.insert %row, %s[1] : vector<8xi32> into vector<2x8xi32>
  return %r : vector<2x8xi32>
}

// -----

// CHECK-LABEL: func.func @partly_overwritten(
//  CHECK-NEXT:   vector.insert %arg2
//  CHECK-NEXT:   vector.insert %arg1
func.func @partly_overwritten(%a: vector<2x2xi32>, %x: i32, %row: vector<2xi32>) -> vector<2x2xi32> {
  %s = vector.insert %row, %a[1] : vector<2xi32> into vector<2x2xi32>
  %r = vector.insert %x, %s[1, 0] : i32 into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @splat_in_splat(
//  CHECK-NEXT:   vector.broadcast
//  CHECK-NEXT:   return
func.func @splat_in_splat(%x: i32) -> vector<2x[2]xi32> {
  %row = vector.broadcast %x : i32 to vector<[2]xi32>
  %all = vector.broadcast %x : i32 to vector<2x[2]xi32>
  %r = vector.insert %row, %all[1] : vector<[2]xi32> into vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}

// -----

// CHECK-LABEL: func.func @scalar_in_splat(
//  CHECK-NEXT:   vector.broadcast
//  CHECK-NEXT:   return
func.func @scalar_in_splat(%x: i32, %i: index) -> vector<8xi32> {
  %all = vector.broadcast %x : i32 to vector<8xi32>
  %r = vector.insert %x, %all[%i] : i32 into vector<8xi32>
  return %r : vector<8xi32>
}

// -----

// CHECK-LABEL: func.func @constant_in_splat(
//  CHECK-NEXT:   dense<3>
//  CHECK-NEXT:   return
func.func @constant_in_splat(%i: index) -> vector<8xi32> {
  %x = arith.constant 3 : i32
  %all = arith.constant dense<3> : vector<8xi32>
  %r = vector.insert %x, %all[%i] : i32 into vector<8xi32>
  return %r : vector<8xi32>
}

// -----

// CHECK-LABEL: func.func @poison_inserted(
//  CHECK-NEXT:   return %arg0
func.func @poison_inserted(%a: vector<8xi32>, %i: index) -> vector<8xi32> {
  %p = ub.poison : i32
  %r = vector.insert %p, %a[%i] : i32 into vector<8xi32>
  return %r : vector<8xi32>
}

// -----

// CHECK-LABEL: func.func @scalable_round_trip(
//  CHECK-NEXT:   return %arg1
func.func @scalable_round_trip(%a: vector<[4]xi32>, %b: vector<2xi32>) -> vector<2xi32> {
  %s = vector.scalable.insert %b, %a[2] : vector<2xi32> into vector<[4]xi32>
  %r = vector.scalable.extract %s[2] : vector<2xi32> from vector<[4]xi32>
  return %r : vector<2xi32>
}

// -----

// MLIR cannot lower a dynamic position in an outer axis.
// CHECK-LABEL: @dynamic_position_stays_last(
//       CHECK: vector.extract %{{.+}}[0, %arg1]
func.func @dynamic_position_stays_last(%v: vector<2x3xi32>, %i: index) -> i32 {
  %t = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %r = vector.extract %t[0, %i] : i32 from vector<3x2xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: @position_in_a_stretched_axis(
//  CHECK-NEXT: vector.extract %arg0[1, 0]
//  CHECK-NEXT: return
func.func @position_in_a_stretched_axis(%v: vector<2x1xf32>, %i: index) -> f32 {
  %wide = vector.broadcast %v : vector<2x1xf32> to vector<3x2x4xf32>
  %r = vector.extract %wide[2, 1, %i] : f32 from vector<3x2x4xf32>
  return %r : f32
}
