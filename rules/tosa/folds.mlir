// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @moves(
// CHECK-NEXT: return %arg0
func.func @moves(%t: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %flat = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %back = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a = tosa.reshape %t, %flat : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %b = tosa.reshape %a, %back : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %p = tosa.transpose %b {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %q = tosa.transpose %p {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %j = tosa.concat %q {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %r = tosa.identity %j : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: func.func @neutral_integers(
// CHECK-NEXT: return %arg0
func.func @neutral_integers(%t: tensor<1xi32>) -> tensor<1xi32> {
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %one = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %a = tosa.add %t, %zero : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %b = tosa.sub %a, %zero : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %p = tosa.mul %b, %one, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  %q = tosa.mul %one, %p, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  %r = tosa.reduce_max %q {axis = 0 : i32} : (tensor<1xi32>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// Adding +0.0 is not folded: it turns -0.0 into +0.0.
// CHECK-LABEL: func.func @neutral_floats(
// CHECK-NEXT: dense<0.0
// CHECK-NEXT: tosa.add
// CHECK-NEXT: return
func.func @neutral_floats(%t: tensor<2xf32>) -> tensor<2xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %minus = "tosa.const"() {values = dense<-0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %one = "tosa.const"() {values = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %a = tosa.add %t, %minus : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %b = tosa.sub %a, %zero : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %p = tosa.mul %b, %one, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  %q = tosa.mul %one, %p, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  %r = tosa.add %q, %zero : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// CHECK-LABEL: func.func @moved_constant(
// CHECK-NEXT: "tosa.const"() <{values = dense<{{\[}}[1, 3], [2, 4]]>
func.func @moved_constant() -> tensor<2x2xi32> {
  %k = "tosa.const"() {values = dense<[1, 2, 3, 4]> : tensor<4xi32>} : () -> tensor<4xi32>
  %square = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a = tosa.reshape %k, %square : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
  %r = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// CHECK-LABEL: func.func @splats(
// CHECK-NEXT: "tosa.const"() <{values = dense<2.500000e-01>
func.func @splats() -> tensor<2xf32> {
  %k = "tosa.const"() {values = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %a = tosa.add %k, %k : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %b = tosa.reverse %a {axis = 0 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  %r = tosa.reciprocal %b : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
