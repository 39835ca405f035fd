// RUN: eggfold opt --rules folds --lower shape --split-input-file %s | FileCheck %s
// RUN: eggfold opt --rules folds --lower shape --split-input-file %s | FileCheck %s --check-prefix=ALL

// ALL-NOT: {{[ "]shape\.}}

// CHECK-LABEL: func.func @ranked(
//       CHECK:   memref.dim
//       CHECK:   tensor.from_elements
func.func @ranked(%m: memref<2x?xi8>) -> tensor<2xindex> {
  %s = shape.shape_of %m : memref<2x?xi8> -> tensor<2xindex>
  return %s : tensor<2xindex>
}

// -----

// CHECK-LABEL: func.func @unranked(
//       CHECK:   tensor.rank
//       CHECK:   tensor.generate
//       CHECK:   tensor.dim
func.func @unranked(%t: tensor<*xi8>) -> tensor<?xindex> {
  %s = shape.shape_of %t : tensor<*xi8> -> tensor<?xindex>
  return %s : tensor<?xindex>
}

// -----

// CHECK-LABEL: func.func @arithmetic(
//       CHECK:   arith.addi
//       CHECK:   arith.muli
//       CHECK:   arith.floordivsi
func.func @arithmetic(%x: index, %y: index) -> index {
  %a = shape.add %x, %y : index, index -> index
  %b = shape.mul %a, %x : index, index -> index
  %c = shape.div %b, %y : index, index -> index
  return %c : index
}

// -----

// CHECK-LABEL: func.func @queries(
//       CHECK:   tensor.dim %arg0
//       CHECK:   tensor.extract %arg0[%arg2]
//       CHECK:   tensor.dim %arg1, %arg2
func.func @queries(%e: tensor<?xindex>, %t: tensor<?x?xi8>, %i: index) -> (index, index, index) {
  %rank = shape.rank %e : tensor<?xindex> -> index
  %extent = shape.get_extent %e, %i : tensor<?xindex>, index -> index
  %dim = shape.dim %t, %i : tensor<?x?xi8>, index -> index
  return %rank, %extent, %dim : index, index, index
}

// -----

// CHECK-LABEL: func.func @first_operand(
//  CHECK-NEXT:   tensor.cast %arg0
//  CHECK-NEXT:   return
func.func @first_operand(%a: tensor<?xindex>, %b: tensor<?xindex>) -> tensor<2xindex> {
  %s = shape.any %a, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %r = shape.to_extent_tensor %s : tensor<?xindex> -> tensor<2xindex>
  return %r : tensor<2xindex>
}
