// The rank of a ranked tensor is known even when its shape is not.
// RUN: eggfold opt %s | FileCheck %s
// CHECK: arith.constant 4 : index
func.func @rank(%batch: tensor<?x3x?x?xf32>) -> index {
  %shape = shape.shape_of %batch : tensor<?x3x?x?xf32> -> tensor<?xindex>
  %rank = shape.rank %shape : tensor<?xindex> -> index
  return %rank : index
}
