// RUN: eggfold opt --rules folds --lower shape --split-input-file %s | FileCheck %s
// RUN: eggfold opt --rules folds --lower shape --split-input-file %s | FileCheck %s --check-prefix=ALL

// ALL-NOT: {{[ "]shape\.}}

// CHECK-LABEL: func.func @broadcast(
//       CHECK:   arith.maxui
//       CHECK:   arith.select
func.func @broadcast(%a: tensor<?xindex>, %b: tensor<2xindex>) -> tensor<?xindex> {
  %r = shape.broadcast %a, %b : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// -----

// CHECK-LABEL: func.func @is_broadcastable(
//       CHECK:   scf.for
//       CHECK:   arith.ori
func.func @is_broadcastable(%a: tensor<?xindex>, %b: tensor<?xindex>) -> i1 {
  %r = shape.is_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  return %r : i1
}

// -----

// CHECK-LABEL: func.func @equal(
//       CHECK:   arith.select
//       CHECK:   scf.for
func.func @equal(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<?xindex>) -> i1 {
  %r = shape.shape_eq %a, %b, %c : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
  return %r : i1
}

// -----

// CHECK-LABEL: func.func @constraints(
//       CHECK:   cf.assert %arg2, "required"
//       CHECK:   cf.assert %{{.+}}, "the shapes are not equal"
//       CHECK:   cf.assert %{{.+}}, "the shapes do not broadcast"
//       CHECK:   return %arg2
func.func @constraints(%a: tensor<?xindex>, %b: tensor<?xindex>, %p: i1) -> i1 {
  %u = shape.cstr_require %p, "required"
  %v = shape.cstr_eq %a, %b : tensor<?xindex>, tensor<?xindex>
  %w = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  %all = shape.assuming_all %u, %v, %w
  %r = shape.assuming %all -> (i1) {
    shape.assuming_yield %p : i1
  }
  return %r : i1
}

// -----

// CHECK-LABEL: func.func @num_elements(
//       CHECK:   scf.for
//       CHECK:   arith.muli
func.func @num_elements(%e: tensor<?xindex>) -> index {
  %r = shape.num_elements %e : tensor<?xindex> -> index
  return %r : index
}

// -----

// CHECK-LABEL: func.func @reduce(
//       CHECK:   scf.for %[[I:[^ ]+]] =
//  CHECK-NEXT:   tensor.extract %arg0[%[[I]]]
//  CHECK-NEXT:   arith.addi
func.func @reduce(%e: tensor<?xindex>, %start: index) -> index {
  %r = shape.reduce(%e, %start) : tensor<?xindex> -> index {
  ^bb0(%i: index, %extent: index, %sum: index):
    %next = shape.add %sum, %extent : index, index -> index
    shape.yield %next : index
  }
  return %r : index
}

// -----

// CHECK-LABEL: func.func @constants(
//       CHECK:   arith.constant dense<2> : tensor<3xindex>
func.func @constants() -> (tensor<3xindex>, tensor<2xindex>, tensor<0xindex>) {
  %a = shape.const_shape [2, 2, 2] : tensor<3xindex>
  %b = shape.const_shape [4, 5] : tensor<2xindex>
  %c = shape.const_shape [] : tensor<0xindex>
  return %a, %b, %c : tensor<3xindex>, tensor<2xindex>, tensor<0xindex>
}

// -----

// CHECK-LABEL: func.func @split(
//       CHECK:   tensor.extract_slice %arg0[
//       CHECK:   tensor.extract_slice %arg0[
func.func @split(%e: tensor<?xindex>, %i: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %r:2 = "shape.split_at"(%e, %i) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %r#0, %r#1 : tensor<?xindex>, tensor<?xindex>
}
