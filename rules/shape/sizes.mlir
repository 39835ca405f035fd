// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @rank(
//  CHECK-NEXT:   %[[R:.+]] = shape.const_size 2
//  CHECK-NEXT:   return %[[R]]
func.func @rank(%t: tensor<?x3xi8>) -> !shape.size {
  %s = shape.shape_of %t : tensor<?x3xi8> -> !shape.shape
  %r = shape.rank %s : !shape.shape -> !shape.size
  return %r : !shape.size
}

// -----

// CHECK-LABEL: func.func @rank_of_unranked_stays(
//  CHECK-NEXT:   shape.shape_of
//  CHECK-NEXT:   shape.rank
func.func @rank_of_unranked_stays(%t: tensor<*xi8>) -> !shape.size {
  %s = shape.shape_of %t : tensor<*xi8> -> !shape.shape
  %r = shape.rank %s : !shape.shape -> !shape.size
  return %r : !shape.size
}

// -----

// CHECK-LABEL: func.func @of_constant_shape(
//       CHECK:   return %c3, %c8, %c2 :
func.func @of_constant_shape() -> (index, index, index) {
  %one = arith.constant 1 : index
  %s = shape.const_shape [2, 2, 2] : tensor<3xindex>
  %rank = shape.rank %s : tensor<3xindex> -> index
  %count = shape.num_elements %s : tensor<3xindex> -> index
  %extent = shape.get_extent %s, %one : tensor<3xindex>, index -> index
  return %rank, %count, %extent : index, index, index
}

// -----

// CHECK-LABEL: func.func @extent_of_from_extents(
//  CHECK-NEXT:   return %arg1 :
func.func @extent_of_from_extents(%a: !shape.size, %b: !shape.size) -> !shape.size {
  %one = arith.constant 1 : index
  %s = shape.from_extents %a, %b : !shape.size, !shape.size
  %r = shape.get_extent %s, %one : !shape.shape, index -> !shape.size
  return %r : !shape.size
}

// -----

// CHECK-LABEL: func.func @dimensions(
//   CHECK-NOT:   shape.
//       CHECK:   %[[D:.+]] = tensor.dim %arg0, %arg1
//       CHECK:   return %c3, %[[D]] :
func.func @dimensions(%t: tensor<?x3xi8>, %i: index) -> (index, index) {
  %one = arith.constant 1 : index
  %a = shape.dim %t, %one : tensor<?x3xi8>, index -> index
  %s = shape.shape_of %t : tensor<?x3xi8> -> tensor<2xindex>
  %b = tensor.extract %s[%i] : tensor<2xindex>
  return %a, %b : index, index
}

// -----

// CHECK-LABEL: func.func @size_casts(
//  CHECK-NEXT:   return %arg0, %arg0, %arg1 :
func.func @size_casts(%i: index, %n: !shape.size) -> (index, index, !shape.size) {
  %a = shape.size_to_index %i : index
  %size = shape.index_to_size %i
  %b = shape.size_to_index %size : !shape.size
  %index = shape.size_to_index %n : !shape.size
  %c = shape.index_to_size %index
  return %a, %b, %c : index, index, !shape.size
}

// -----

// CHECK-LABEL: func.func @neutral_sizes(
//  CHECK-NEXT:   return %arg0 :
func.func @neutral_sizes(%n: !shape.size) -> !shape.size {
  %zero = shape.const_size 0
  %one = shape.const_size 1
  %a = shape.add %n, %zero : !shape.size, !shape.size -> !shape.size
  %b = shape.div %a, %one : !shape.size, !shape.size -> !shape.size
  return %b : !shape.size
}

// -----

// CHECK-LABEL: func.func @constant_sizes(
//  CHECK-NEXT:   arith.constant 4 : index
//  CHECK-NEXT:   return
func.func @constant_sizes() -> index {
  %nine = shape.const_size 9
  %two = shape.const_size 2
  %half = shape.div %nine, %two : !shape.size, !shape.size -> !shape.size
  %r = shape.size_to_index %half : !shape.size
  return %r : index
}

// -----

// CHECK-LABEL: func.func @partly_known(
//       CHECK:   return %c2, %c5, %c6 :
func.func @partly_known(%n: index) -> (index, index, index) {
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %s = tensor.from_elements %n, %five : tensor<2xindex>
  %rank = shape.rank %s : tensor<2xindex> -> index
  %extent = shape.get_extent %s, %one : tensor<2xindex>, index -> index
  %known = arith.constant dense<[2, 3]> : tensor<2xindex>
  %e = tensor.cast %known : tensor<2xindex> to tensor<?xindex>
  %count = shape.num_elements %e : tensor<?xindex> -> index
  return %rank, %extent, %count : index, index, index
}

// -----

// CHECK-LABEL: func.func @poison(
//  CHECK-NEXT:   ub.poison
//  CHECK-NEXT:   return
func.func @poison(%n: !shape.size) -> !shape.size {
  %p = ub.poison : !shape.size
  %r = shape.add %p, %n : !shape.size, !shape.size -> !shape.size
  return %r : !shape.size
}
