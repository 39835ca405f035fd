// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @add_negative_zero(
//       CHECK:   return %arg0 :
func.func @add_negative_zero(%x: f32) -> f32 {
  %0 = arith.constant -0.0 : f32
  %1 = arith.addf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @add_zero_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0.000000e+00 : f32
//       CHECK:   %[[V1:.+]] = arith.addf %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @add_zero_stays(%x: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = arith.addf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @add_zero_without_signs(
//       CHECK:   return %arg0 :
func.func @add_zero_without_signs(%x: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = arith.addf %x, %0 fastmath<nsz> : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @sub_zero(
//       CHECK:   return %arg0 :
func.func @sub_zero(%x: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = arith.subf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @sub_negative_zero_without_signs(
//       CHECK:   return %arg0 :
func.func @sub_negative_zero_without_signs(%x: f32) -> f32 {
  %0 = arith.constant -0.0 : f32
  %1 = arith.subf %x, %0 fastmath<nsz> : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @sub_self_stays(
//       CHECK:   %[[V0:.+]] = arith.subf %arg0, %arg0
//       CHECK:   return %[[V0]] :
func.func @sub_self_stays(%x: f32) -> f32 {
  %0 = arith.subf %x, %x : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @sub_self_without_nans(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0.000000e+00 : f32
//       CHECK:   return %[[V0]] :
func.func @sub_self_without_nans(%x: f32) -> f32 {
  %0 = arith.subf %x, %x fastmath<nnan> : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @times_one(
//       CHECK:   return %arg0 :
func.func @times_one(%x: f32) -> f32 {
  %0 = arith.constant 1.0 : f32
  %1 = arith.mulf %0, %x : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @over_minus_one(
//       CHECK:   %[[V0:.+]] = arith.negf %arg0
//       CHECK:   return %[[V0]] :
func.func @over_minus_one(%x: f32) -> f32 {
  %0 = arith.constant -1.0 : f32
  %1 = arith.divf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @one_over_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1.000000e+00 : f32
//       CHECK:   %[[V1:.+]] = arith.divf %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @one_over_stays(%x: f32) -> f32 {
  %0 = arith.constant 1.0 : f32
  %1 = arith.divf %0, %x : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @times_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0.000000e+00 : f32
//       CHECK:   return %[[V0]] :
func.func @times_zero(%x: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = arith.mulf %x, %0 fastmath<nnan,nsz> : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @times_zero_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0.000000e+00 : f32
//       CHECK:   %[[V1:.+]] = arith.mulf %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @times_zero_stays(%x: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = arith.mulf %x, %0 fastmath<nnan> : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @negf_twice(
//       CHECK:   return %arg0 :
func.func @negf_twice(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = arith.negf %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @two_negations(
//       CHECK:   %[[V0:.+]] = arith.divf %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @two_negations(%x: f32, %y: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = arith.negf %y : f32
  %2 = arith.divf %0, %1 : f32
  return %2 : f32
}

// -----

// CHECK-LABEL: func.func @add_negated(
//       CHECK:   %[[V0:.+]] = arith.subf %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @add_negated(%x: f32, %y: f32) -> f32 {
  %0 = arith.negf %y : f32
  %1 = arith.addf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @sub_negated(
//       CHECK:   %[[V0:.+]] = arith.addf %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @sub_negated(%x: f32, %y: f32) -> f32 {
  %0 = arith.negf %y : f32
  %1 = arith.subf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @extremum_self(
//       CHECK:   return %arg0 :
func.func @extremum_self(%x: f32) -> f32 {
  %0 = arith.maxnumf %x, %x : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @nan_loses(
//       CHECK:   return %arg0 :
func.func @nan_loses(%x: f32) -> f32 {
  %0 = arith.constant 0x7FC00000 : f32
  %1 = arith.minnumf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @infinity_loses(
//       CHECK:   return %arg0 :
func.func @infinity_loses(%x: f32) -> f32 {
  %0 = arith.constant 0x7F800000 : f32
  %1 = arith.minimumf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @infinity_wins(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0x7F800000 : f32
//       CHECK:   return %[[V0]] :
func.func @infinity_wins(%x: f32) -> f32 {
  %0 = arith.constant 0x7F800000 : f32
  %1 = arith.maxnumf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @infinity_beats_nan(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0xFF800000 : f32
//       CHECK:   %[[V1:.+]] = arith.maxnumf %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @infinity_beats_nan(%x: f32) -> f32 {
  %0 = arith.constant 0xFF800000 : f32
  %1 = arith.maxnumf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @nan_beats_infinity(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0x7F800000 : f32
//       CHECK:   %[[V1:.+]] = arith.maximumf %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @nan_beats_infinity(%x: f32) -> f32 {
  %0 = arith.constant 0x7F800000 : f32
  %1 = arith.maximumf %x, %0 : f32
  return %1 : f32
}
