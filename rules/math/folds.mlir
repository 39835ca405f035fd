// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @absolute_twice(
//       CHECK:   %[[V0:.+]] = math.absf %arg0
//       CHECK:   return %[[V0]] :
func.func @absolute_twice(%x: f32) -> f32 {
  %0 = math.absf %x : f32
  %1 = math.absf %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @absf_of_negf(
//       CHECK:   %[[V0:.+]] = math.absf %arg0
//       CHECK:   return %[[V0]] :
func.func @absf_of_negf(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = math.absf %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @absf_of_copysign(
//       CHECK:   %[[V0:.+]] = math.absf %arg0
//       CHECK:   return %[[V0]] :
func.func @absf_of_copysign(%x: f32, %y: f32) -> f32 {
  %0 = math.copysign %x, %y : f32
  %1 = math.absf %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @absi_of_negation(
//       CHECK:   %[[V0:.+]] = math.absi %arg0
//       CHECK:   return %[[V0]] :
func.func @absi_of_negation(%n: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.subi %0, %n : i32
  %2 = math.absi %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @copysign_self(
//       CHECK:   return %arg0 :
func.func @copysign_self(%x: f32) -> f32 {
  %0 = math.copysign %x, %x : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: func.func @copysign_drops_sign(
//       CHECK:   %[[V0:.+]] = math.copysign %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @copysign_drops_sign(%x: f32, %y: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = math.copysign %0, %y : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @rounding_twice(
//       CHECK:   %[[V0:.+]] = math.ceil %arg0
//       CHECK:   return %[[V0]] :
func.func @rounding_twice(%x: f32) -> f32 {
  %0 = math.ceil %x : f32
  %1 = math.floor %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @rounding_of_integer(
//       CHECK:   %[[V0:.+]] = arith.sitofp %arg0
//       CHECK:   return %[[V0]] :
func.func @rounding_of_integer(%n: i32) -> f32 {
  %0 = arith.sitofp %n : i32 to f32
  %1 = math.round %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @powf_one(
//       CHECK:   return %arg0 :
func.func @powf_one(%x: f32) -> f32 {
  %0 = arith.constant 1.0 : f32
  %1 = math.powf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @powf_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1.000000e+00 : f32
//       CHECK:   return %[[V0]] :
func.func @powf_zero(%x: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = math.powf %x, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @fpowi_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1.000000e+00 : f32
//       CHECK:   return %[[V0]] :
func.func @fpowi_zero(%x: f32) -> f32 {
  %0 = arith.constant 0 : i32
  %1 = math.fpowi %x, %0 : f32, i32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @fpowi_one(
//       CHECK:   return %arg0 :
func.func @fpowi_one(%x: f32) -> f32 {
  %0 = arith.constant 1 : i32
  %1 = math.fpowi %x, %0 : f32, i32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @ipowi_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1 : i32
//       CHECK:   return %[[V0]] :
func.func @ipowi_zero(%n: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = math.ipowi %n, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @ipowi_one(
//       CHECK:   return %arg0 :
func.func @ipowi_one(%n: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = math.ipowi %n, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @ipowi_of_one(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1 : i32
//       CHECK:   return %[[V0]] :
func.func @ipowi_of_one(%n: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = math.ipowi %0, %n : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @fma_times_one(
//       CHECK:   %[[V0:.+]] = arith.addf %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @fma_times_one(%x: f32, %y: f32) -> f32 {
  %0 = arith.constant 1.0 : f32
  %1 = math.fma %x, %0, %y : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @fma_one_times(
//       CHECK:   %[[V0:.+]] = arith.addf %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @fma_one_times(%x: f32, %y: f32) -> f32 {
  %0 = arith.constant 1.0 : f32
  %1 = math.fma %0, %x, %y : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @fma_plus_negative_zero(
//       CHECK:   %[[V0:.+]] = arith.mulf %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @fma_plus_negative_zero(%x: f32, %y: f32) -> f32 {
  %0 = arith.constant -0.0 : f32
  %1 = math.fma %x, %y, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @fma_plus_zero_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0.000000e+00 : f32
//       CHECK:   %[[V1:.+]] = math.fma %arg0, %arg1, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @fma_plus_zero_stays(%x: f32, %y: f32) -> f32 {
  %0 = arith.constant 0.0 : f32
  %1 = math.fma %x, %y, %0 : f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @exp_of_log_stays(
//       CHECK:   %[[V0:.+]] = math.log %arg0
//       CHECK:   %[[V1:.+]] = math.exp %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @exp_of_log_stays(%x: f32) -> f32 {
  %0 = math.log %x : f32
  %1 = math.exp %0 : f32
  return %1 : f32
}
