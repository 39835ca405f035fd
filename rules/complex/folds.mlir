// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @re_of_create(
//       CHECK:   return %arg0 :
func.func @re_of_create(%x: f32, %y: f32) -> f32 {
  %0 = complex.create %x, %y : complex<f32>
  %1 = complex.re %0 : complex<f32>
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @im_of_create(
//       CHECK:   return %arg1 :
func.func @im_of_create(%x: f32, %y: f32) -> f32 {
  %0 = complex.create %x, %y : complex<f32>
  %1 = complex.im %0 : complex<f32>
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @create_of_parts(
//       CHECK:   return %arg0 :
func.func @create_of_parts(%z: complex<f32>) -> complex<f32> {
  %0 = complex.re %z : complex<f32>
  %1 = complex.im %z : complex<f32>
  %2 = complex.create %0, %1 : complex<f32>
  return %2 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @neg_twice(
//       CHECK:   return %arg0 :
func.func @neg_twice(%z: complex<f32>) -> complex<f32> {
  %0 = complex.neg %z : complex<f32>
  %1 = complex.neg %0 : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @re_of_conj(
//       CHECK:   %[[V0:.+]] = complex.re %arg0
//       CHECK:   return %[[V0]] :
func.func @re_of_conj(%z: complex<f32>) -> f32 {
  %0 = complex.conj %z : complex<f32>
  %1 = complex.re %0 : complex<f32>
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @re_of_neg(
//       CHECK:   %[[V0:.+]] = arith.negf %arg0
//       CHECK:   return %[[V0]] :
func.func @re_of_neg(%x: f32, %y: f32) -> f32 {
  %0 = complex.create %x, %y : complex<f32>
  %1 = complex.neg %0 : complex<f32>
  %2 = complex.re %1 : complex<f32>
  return %2 : f32
}

// -----

// CHECK-LABEL: func.func @im_of_conj(
//       CHECK:   %[[V0:.+]] = arith.negf %arg1
//       CHECK:   return %[[V0]] :
func.func @im_of_conj(%x: f32, %y: f32) -> f32 {
  %0 = complex.create %x, %y : complex<f32>
  %1 = complex.conj %0 : complex<f32>
  %2 = complex.im %1 : complex<f32>
  return %2 : f32
}

// -----

// CHECK-LABEL: func.func @sub_zero(
//       CHECK:   return %arg0 :
func.func @sub_zero(%z: complex<f32>) -> complex<f32> {
  %0 = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %1 = complex.sub %z, %0 : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @add_zero_stays(
//   CHECK-DAG:   %[[V0:.+]] = complex.constant
//       CHECK:   %[[V1:.+]] = complex.add %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @add_zero_stays(%z: complex<f32>) -> complex<f32> {
  %0 = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %1 = complex.add %z, %0 : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @times_one_stays(
//   CHECK-DAG:   %[[V0:.+]] = complex.constant
//       CHECK:   %[[V1:.+]] = complex.mul %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @times_one_stays(%z: complex<f32>) -> complex<f32> {
  %0 = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %1 = complex.mul %z, %0 : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @times_one(
//       CHECK:   return %arg0 :
func.func @times_one(%z: complex<f32>) -> complex<f32> {
  %0 = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %1 = complex.mul %z, %0 fastmath<nnan,nsz> : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @one_times(
//       CHECK:   return %arg0 :
func.func @one_times(%z: complex<f32>) -> complex<f32> {
  %0 = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %1 = complex.mul %0, %z fastmath<nnan,nsz> : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @add_undoes_sub(
//       CHECK:   return %arg0 :
func.func @add_undoes_sub(%z: complex<f32>, %w: complex<f32>) -> complex<f32> {
  %0 = complex.sub %z, %w fastmath<fast> : complex<f32>
  %1 = complex.add %0, %w fastmath<fast> : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @sub_undoes_add(
//       CHECK:   return %arg0 :
func.func @sub_undoes_add(%z: complex<f32>, %w: complex<f32>) -> complex<f32> {
  %0 = complex.add %z, %w fastmath<fast> : complex<f32>
  %1 = complex.sub %0, %w fastmath<fast> : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @rounding_stays(
//       CHECK:   %[[V0:.+]] = complex.sub %arg0, %arg1
//       CHECK:   %[[V1:.+]] = complex.add %[[V0]], %arg1
//       CHECK:   return %[[V1]] :
func.func @rounding_stays(%z: complex<f32>, %w: complex<f32>) -> complex<f32> {
  %0 = complex.sub %z, %w : complex<f32>
  %1 = complex.add %0, %w : complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @exp_of_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1.000000e+00 : f32
//       CHECK:   return %[[V0]] :
func.func @exp_of_zero() -> f32 {
  %0 = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %1 = complex.exp %0 : complex<f32>
  %2 = complex.re %1 : complex<f32>
  return %2 : f32
}

// -----

// CHECK-LABEL: func.func @bitcast_to_same(
//       CHECK:   return %arg0 :
func.func @bitcast_to_same(%z: complex<f32>) -> complex<f32> {
  %0 = complex.bitcast %z : complex<f32> to complex<f32>
  return %0 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @bitcast_and_back(
//       CHECK:   return %arg0 :
func.func @bitcast_and_back(%z: complex<f32>) -> complex<f32> {
  %0 = complex.bitcast %z : complex<f32> to i64
  %1 = complex.bitcast %0 : i64 to complex<f32>
  return %1 : complex<f32>
}

// -----

// CHECK-LABEL: func.func @bitcast_onward(
//       CHECK:   %[[V0:.+]] = complex.bitcast %arg0
//       CHECK:   return %[[V0]] :
func.func @bitcast_onward(%z: complex<f32>) -> f64 {
  %0 = complex.bitcast %z : complex<f32> to i64
  %1 = arith.bitcast %0 : i64 to f64
  return %1 : f64
}
