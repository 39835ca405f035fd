// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @all_of_a_cast(
//  CHECK-NEXT:   vector.shape_cast %arg0 : vector<2x3xi32> to vector<6xi32>
//  CHECK-NEXT:   return
func.func @all_of_a_cast(%a: vector<2x3xi32>) -> vector<6xi32> {
  %s = vector.shape_cast %a : vector<2x3xi32> to vector<1x6xi32>
  %r = vector.extract %s[0] : vector<6xi32> from vector<1x6xi32>
  return %r : vector<6xi32>
}

// -----

// CHECK-LABEL: func.func @all_of_a_scalable_cast(
//  CHECK-NEXT:   vector.shape_cast %arg0 : vector<2x[2]xi32> to vector<[4]xi32>
//  CHECK-NEXT:   return
func.func @all_of_a_scalable_cast(%a: vector<2x[2]xi32>) -> vector<[4]xi32> {
  %s = vector.shape_cast %a : vector<2x[2]xi32> to vector<1x[4]xi32>
  %r = vector.extract %s[0] : vector<[4]xi32> from vector<1x[4]xi32>
  return %r : vector<[4]xi32>
}

// -----

// There are vscale rows, and this is only the first.
// CHECK-LABEL: func.func @one_row_of_vscale(
//  CHECK-NEXT:   vector.shape_cast
//  CHECK-NEXT:   vector.extract
func.func @one_row_of_vscale(%a: vector<[2]xi32>) -> vector<2xi32> {
  %s = vector.shape_cast %a : vector<[2]xi32> to vector<[1]x2xi32>
  %r = vector.extract %s[0] : vector<2xi32> from vector<[1]x2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @casts_chain(
//  CHECK-NEXT:   vector.shape_cast %arg0
//  CHECK-NEXT:   return
func.func @casts_chain(%a: vector<2x[3]xi32>) -> vector<3x[2]xi32> {
  %s = vector.shape_cast %a : vector<2x[3]xi32> to vector<[6]xi32>
  %r = vector.shape_cast %s : vector<[6]xi32> to vector<3x[2]xi32>
  return %r : vector<3x[2]xi32>
}

// -----

// CHECK-LABEL: func.func @bitcasts_cancel(
//  CHECK-NEXT:   return %arg0
func.func @bitcasts_cancel(%a: vector<2xi32>) -> vector<2xi32> {
  %s = vector.bitcast %a : vector<2xi32> to vector<4xi16>
  %r = vector.bitcast %s : vector<4xi16> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// CHECK-LABEL: func.func @unit_axis_moves(
//  CHECK-NEXT:   vector.shape_cast
func.func @unit_axis_moves(%a: vector<1x[2]xi32>) -> vector<[2]x1xi32> {
  %r = vector.transpose %a, [1, 0] : vector<1x[2]xi32> to vector<[2]x1xi32>
  return %r : vector<[2]x1xi32>
}

// -----

// CHECK-LABEL: func.func @scalable_unit_axis_stays(
//  CHECK-NEXT:   vector.transpose
func.func @scalable_unit_axis_stays(%a: vector<[1]x2xi32>) -> vector<2x[1]xi32> {
  %r = vector.transpose %a, [1, 0] : vector<[1]x2xi32> to vector<2x[1]xi32>
  return %r : vector<2x[1]xi32>
}

// -----

// CHECK-LABEL: func.func @transposes_compose(
//  CHECK-NEXT:   vector.transpose %arg0, [2, 0, 1]
//  CHECK-NEXT:   return
func.func @transposes_compose(%a: vector<2x3x[2]xi32>) -> vector<[2]x2x3xi32> {
  %s = vector.transpose %a, [1, 2, 0] : vector<2x3x[2]xi32> to vector<3x[2]x2xi32>
  %r = vector.transpose %s, [1, 2, 0] : vector<3x[2]x2xi32> to vector<[2]x2x3xi32>
  return %r : vector<[2]x2x3xi32>
}

// -----

// CHECK-LABEL: func.func @any_lane_of_splat(
//  CHECK-NEXT:   return %arg0
func.func @any_lane_of_splat(%x: i32, %i: index) -> i32 {
  %s = vector.broadcast %x : i32 to vector<[8]xi32>
  %r = vector.extract %s[%i] : i32 from vector<[8]xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @copies_regrouped(
//  CHECK-NEXT:   vector.broadcast %arg0
//  CHECK-NEXT:   return
func.func @copies_regrouped(%a: vector<[2]xi32>) -> vector<2x2x[2]xi32> {
  %s = vector.broadcast %a : vector<[2]xi32> to vector<4x[2]xi32>
  %r = vector.shape_cast %s : vector<4x[2]xi32> to vector<2x2x[2]xi32>
  return %r : vector<2x2x[2]xi32>
}

// -----

// CHECK-LABEL: func.func @fewer_copies(
//  CHECK-NEXT:   vector.broadcast %arg0
//  CHECK-NEXT:   return
func.func @fewer_copies(%a: vector<[2]xi32>) -> vector<2x[2]xi32> {
  %s = vector.broadcast %a : vector<[2]xi32> to vector<4x[2]xi32>
  %r = vector.extract_strided_slice %s {offsets = [1], sizes = [2], strides = [1]} : vector<4x[2]xi32> to vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}

// -----

// CHECK-LABEL: func.func @scalable_constant(
//  CHECK-NEXT:   arith.constant dense<7>
//  CHECK-NEXT:   return
func.func @scalable_constant() -> vector<[2]xi32> {
  %x = arith.constant 7 : i32
  %r = vector.broadcast %x : i32 to vector<[2]xi32>
  return %r : vector<[2]xi32>
}

// -----

// CHECK-LABEL: func.func @poison_anywhere(
//  CHECK-NEXT:   ub.poison : i32
func.func @poison_anywhere(%i: index) -> i32 {
  %p = ub.poison : vector<8xi32>
  %r = vector.extract %p[%i] : i32 from vector<8xi32>
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @wider_splat(
//  CHECK-NEXT:   dense<257>
func.func @wider_splat() -> vector<[1]xi16> {
  %k = arith.constant dense<1> : vector<[2]xi8>
  %r = vector.bitcast %k : vector<[2]xi8> to vector<[1]xi16>
  return %r : vector<[1]xi16>
}

// -----

// CHECK-LABEL: func.func @halves_differ(
//       CHECK:   vector.bitcast
func.func @halves_differ() -> vector<[2]xi8> {
  %k = arith.constant dense<1> : vector<[1]xi16>
  %r = vector.bitcast %k : vector<[1]xi16> to vector<[2]xi8>
  return %r : vector<[2]xi8>
}
