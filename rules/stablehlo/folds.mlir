// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @stablehlo_moves(
// CHECK-NEXT: return %arg0
func.func @stablehlo_moves(%t: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %a = stablehlo.reshape %t : (tensor<2x3xf32>) -> tensor<6xf32>
  %b = stablehlo.reshape %a : (tensor<6xf32>) -> tensor<2x3xf32>
  %r = stablehlo.broadcast_in_dim %b, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
