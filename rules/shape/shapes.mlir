// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @static_shape(
//  CHECK-NEXT:   shape.const_shape [4, 4] : !shape.shape
//  CHECK-NEXT:   return
func.func @static_shape(%t: tensor<4x4xi8>) -> !shape.shape {
  %s = shape.shape_of %t : tensor<4x4xi8> -> !shape.shape
  return %s : !shape.shape
}

// -----

// CHECK-LABEL: func.func @through_casts(
//  CHECK-NEXT:   shape.shape_of %arg0 : tensor<?x2xi8> -> tensor<2xindex>
//  CHECK-NEXT:   return
func.func @through_casts(%t: tensor<?x2xi8>) -> tensor<2xindex> {
  %u = tensor.cast %t : tensor<?x2xi8> to tensor<*xi8>
  %s = shape.shape_of %u : tensor<*xi8> -> tensor<?xindex>
  %r = tensor.cast %s : tensor<?xindex> to tensor<2xindex>
  return %r : tensor<2xindex>
}

// -----

// CHECK-LABEL: func.func @of_reshape(
//  CHECK-NEXT:   arith.index_cast %arg1
//  CHECK-NEXT:   return
func.func @of_reshape(%t: tensor<?xi8>, %s: tensor<1xi32>) -> tensor<1xindex> {
  %u = tensor.reshape %t(%s) : (tensor<?xi8>, tensor<1xi32>) -> tensor<*xi8>
  %r = shape.shape_of %u : tensor<*xi8> -> tensor<1xindex>
  return %r : tensor<1xindex>
}

// -----

// CHECK-LABEL: func.func @conversions(
//  CHECK-NEXT:   return %arg0 :
func.func @conversions(%e: tensor<?xindex>) -> tensor<?xindex> {
  %same = shape.to_extent_tensor %e : tensor<?xindex> -> tensor<?xindex>
  %s = shape.from_extent_tensor %same : tensor<?xindex>
  %r = shape.to_extent_tensor %s : !shape.shape -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// -----

// CHECK-LABEL: func.func @join_and_split(
//       CHECK:   %[[HEAD:.+]] = shape.const_shape [5, 6]
//       CHECK:   %[[TAIL:.+]] = shape.const_shape [7]
//       CHECK:   return %[[HEAD]], %[[TAIL]] :
func.func @join_and_split() -> (!shape.shape, !shape.shape) {
  %five = arith.constant 5 : index
  %last = arith.constant -1 : index
  %a = shape.from_extents %five : index
  %b = shape.const_shape [6, 7] : !shape.shape
  %s = shape.concat %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %r:2 = "shape.split_at"(%s, %last) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  return %r#0, %r#1 : !shape.shape, !shape.shape
}

// -----

// CHECK-LABEL: func.func @repeats(
//   CHECK-NOT:   = shape.
//       CHECK:   return %arg0, %true, %true :
func.func @repeats(%s: !shape.shape) -> (!shape.shape, i1, i1) {
  %scalar = shape.const_shape [] : !shape.shape
  %a = shape.max %s, %s : !shape.shape, !shape.shape -> !shape.shape
  %b = shape.any %a, %s : !shape.shape, !shape.shape -> !shape.shape
  %c = shape.broadcast %b, %scalar, %s : !shape.shape, !shape.shape, !shape.shape -> !shape.shape
  %fits = shape.is_broadcastable %c, %scalar : !shape.shape, !shape.shape
  %equal = shape.shape_eq %c, %s : !shape.shape, !shape.shape
  return %c, %fits, %equal : !shape.shape, i1, i1
}

// -----

// CHECK-LABEL: func.func @known_operands_merge(
//  CHECK-NEXT:   %[[K:.+]] = shape.const_shape [3, 0]
//  CHECK-NEXT:   shape.broadcast %arg0, %[[K]] :
func.func @known_operands_merge(%e: tensor<?xindex>) -> tensor<?xindex> {
  %a = shape.const_shape [3, 1] : tensor<2xindex>
  %b = shape.const_shape [0] : tensor<1xindex>
  %r = shape.broadcast %a, %e, %b : tensor<2xindex>, tensor<?xindex>, tensor<1xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// -----

// CHECK-LABEL: func.func @clash(
//       CHECK:   %[[B:.+]] = shape.broadcast
//       CHECK:   return %[[B]], %false :
func.func @clash() -> (!shape.shape, i1) {
  %a = shape.const_shape [3] : !shape.shape
  %b = shape.const_shape [4] : !shape.shape
  %r = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %fits = shape.is_broadcastable %a, %b : !shape.shape, !shape.shape
  return %r, %fits : !shape.shape, i1
}

// -----

// CHECK-LABEL: func.func @known_through_a_cast(
//   CHECK-DAG:   %[[WHOLE:.+]] = shape.const_shape [2, 3]
//   CHECK-DAG:   %[[TAIL:.+]] = shape.const_shape [3]
//       CHECK:   return %[[WHOLE]], %[[TAIL]], %arg0 :
func.func @known_through_a_cast(%s: !shape.shape) -> (!shape.shape, !shape.shape, !shape.shape) {
  %one = arith.constant 1 : index
  %known = arith.constant dense<[2, 3]> : tensor<2xindex>
  %e = tensor.cast %known : tensor<2xindex> to tensor<?xindex>
  %whole = shape.from_extent_tensor %e : tensor<?xindex>
  %parts:2 = "shape.split_at"(%e, %one) : (tensor<?xindex>, index) -> (!shape.shape, !shape.shape)
  %scalar = shape.const_shape [] : !shape.shape
  %joined = shape.concat %scalar, %s : !shape.shape, !shape.shape -> !shape.shape
  return %whole, %parts#1, %joined : !shape.shape, !shape.shape, !shape.shape
}

// -----

// CHECK-LABEL: @length_of_broadcast(
//  CHECK-NEXT: shape.broadcast {{.*}} -> tensor<3xindex>
//  CHECK-NEXT: return
func.func @length_of_broadcast(%a: tensor<3xindex>, %b: tensor<2xindex>) -> tensor<3xindex> {
  %both = shape.broadcast %a, %b : tensor<3xindex>, tensor<2xindex> -> tensor<?xindex>
  %r = tensor.cast %both : tensor<?xindex> to tensor<3xindex>
  return %r : tensor<3xindex>
}
