// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @passing(
//  CHECK-NEXT:   return %arg1 :
func.func @passing(%t: tensor<?x4xi8>, %x: i32) -> i32 {
  %true = arith.constant true
  %s = shape.shape_of %t : tensor<?x4xi8> -> tensor<2xindex>
  %row = shape.const_shape [1, 4] : tensor<2xindex>
  %a = shape.cstr_require %true, "holds"
  %b = shape.cstr_eq %s, %s : tensor<2xindex>, tensor<2xindex>
  %c = shape.cstr_broadcastable %s, %row : tensor<2xindex>, tensor<2xindex>
  %all = shape.assuming_all %a, %b, %c
  %r = shape.assuming %all -> (i32) {
    shape.assuming_yield %x : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: func.func @unused_check_that_may_fail_stays(
//       CHECK:   shape.cstr_broadcastable
func.func @unused_check_that_may_fail_stays(%t: tensor<?xi8>) {
  %s = shape.shape_of %t : tensor<?xi8> -> tensor<1xindex>
  %row = shape.const_shape [4] : tensor<1xindex>
  %w = shape.cstr_broadcastable %s, %row : tensor<1xindex>, tensor<1xindex>
  return
}

// -----

// CHECK-LABEL: func.func @nested(
//  CHECK-NEXT:   shape.assuming_all %arg0, %arg1, %arg2
//  CHECK-NEXT:   return
func.func @nested(%a: !shape.witness, %b: !shape.witness, %c: !shape.witness) -> !shape.witness {
  %inner = shape.assuming_all %a, %b
  %r = shape.assuming_all %inner, %c, %a
  return %r : !shape.witness
}

// -----

// CHECK-LABEL: func.func @implied(
//  CHECK-NEXT:   %[[ALL:.+]] = shape.cstr_eq %arg0, %arg1, %arg2
//  CHECK-NEXT:   return %[[ALL]]
func.func @implied(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<?xindex>) -> !shape.witness {
  %two = shape.cstr_eq %c, %a : tensor<?xindex>, tensor<?xindex>
  %three = shape.cstr_eq %a, %b, %c : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
  %r = shape.assuming_all %two, %three
  return %r : !shape.witness
}

// -----

// CHECK-LABEL: func.func @unused_result(
//   CHECK-NOT:   arith.muli
//       CHECK:   shape.assuming_yield %{{[^,]+}} : i32
func.func @unused_result(%w: !shape.witness, %x: i32, %y: i32) -> i32 {
  %r:2 = shape.assuming %w -> (i32, i32) {
    %product = arith.muli %x, %y : i32
    %quotient = arith.divsi %x, %y : i32
    shape.assuming_yield %product, %quotient : i32, i32
  }
  return %r#1 : i32
}
