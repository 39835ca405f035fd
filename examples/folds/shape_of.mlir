// shape_of is cheaper than its lowering, so the lowering is chosen only when the dialect is illegal.
// RUN: eggfold opt --lower shape %s | FileCheck %s
// CHECK: tensor.from_elements
// CHECK: tensor.generate
func.func @shapes(%ranked: tensor<3x?xf32>, %unranked: tensor<*xf32>) -> (tensor<2xindex>, tensor<?xindex>) {
  %a = shape.shape_of %ranked : tensor<3x?xf32> -> tensor<2xindex>
  %b = shape.shape_of %unranked : tensor<*xf32> -> tensor<?xindex>
  return %a, %b : tensor<2xindex>, tensor<?xindex>
}
