// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @transposes(
// CHECK-NEXT: %[[Q:.+]] = linalg.transpose ins(%arg0 {{.*}} permutation = [2, 1, 0]
// CHECK-NEXT: return %[[Q]], %arg0
func.func @transposes(%t: tensor<2x3x4xi32>, %a: tensor<3x4x2xi32>, %b: tensor<4x3x2xi32>, %o: tensor<2x3x4xi32>) -> (tensor<4x3x2xi32>, tensor<2x3x4xi32>) {
  %p = linalg.transpose ins(%t : tensor<2x3x4xi32>) outs(%a : tensor<3x4x2xi32>) permutation = [1, 2, 0]
  %q = linalg.transpose ins(%p : tensor<3x4x2xi32>) outs(%b : tensor<4x3x2xi32>) permutation = [1, 0, 2]
  %r = linalg.transpose ins(%p : tensor<3x4x2xi32>) outs(%o : tensor<2x3x4xi32>) permutation = [2, 0, 1]
  return %q, %r : tensor<4x3x2xi32>, tensor<2x3x4xi32>
}

// -----

// CHECK-LABEL: func.func @broadcasts(
// CHECK-NEXT: linalg.broadcast ins(%arg0 {{.*}} dimensions = [0, 2]
// CHECK-NEXT: return
func.func @broadcasts(%t: tensor<2xi32>, %a: tensor<3x2xi32>, %b: tensor<3x4x2xi32>, %o: tensor<4x2x3xi32>) -> tensor<4x2x3xi32> {
  %p = linalg.broadcast ins(%t : tensor<2xi32>) outs(%a : tensor<3x2xi32>) dimensions = [0]
  %q = linalg.broadcast ins(%p : tensor<3x2xi32>) outs(%b : tensor<3x4x2xi32>) dimensions = [1]
  %r = linalg.transpose ins(%q : tensor<3x4x2xi32>) outs(%o : tensor<4x2x3xi32>) permutation = [1, 2, 0]
  return %r : tensor<4x2x3xi32>
}

// -----

// CHECK-LABEL: func.func @constant(
// CHECK-NEXT: dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
func.func @constant(%o: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %k = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = linalg.transpose ins(%k : tensor<2x3xi32>) outs(%o : tensor<3x2xi32>) permutation = [1, 0]
  return %r : tensor<3x2xi32>
}

// -----

// CHECK-LABEL: func.func @copy_of_fill(
// CHECK-NEXT: linalg.fill ins(%arg0 : i32) outs(%arg3
// CHECK-NEXT: return
func.func @copy_of_fill(%x: i32, %y: i32, %a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %f = linalg.fill ins(%x : i32) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  %g = linalg.fill ins(%y : i32) outs(%b : tensor<2xi32>) -> tensor<2xi32>
  %r = linalg.copy ins(%f : tensor<2xi32>) outs(%g : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @concat_of_fills(
// CHECK-NEXT: tensor.concat
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: return
func.func @concat_of_fills(%x: i32, %a: tensor<2xi32>, %b: tensor<3xi32>) -> tensor<5xi32> {
  %f = linalg.fill ins(%x : i32) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  %g = linalg.fill ins(%x : i32) outs(%b : tensor<3xi32>) -> tensor<3xi32>
  %r = tensor.concat dim(0) %f, %g : (tensor<2xi32>, tensor<3xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}
