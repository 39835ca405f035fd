// RUN: eggfold opt --rules folds --fast-math --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @plus_zero(
// CHECK-NEXT: return %arg0
func.func @plus_zero(%t: tensor<2xf32>) -> tensor<2xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.add %t, %zero : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
