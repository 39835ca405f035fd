// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @extf_twice(
//       CHECK:   %[[V0:.+]] = arith.extf %arg0
//       CHECK:   return %[[V0]] :
func.func @extf_twice(%x: f16) -> f64 {
  %0 = arith.extf %x : f16 to f32
  %1 = arith.extf %0 : f32 to f64
  return %1 : f64
}

// -----

// CHECK-LABEL: func.func @back_to_same(
//       CHECK:   return %arg0 :
func.func @back_to_same(%x: f32) -> f32 {
  %0 = arith.extf %x : f32 to f64
  %1 = arith.truncf %0 : f64 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @back_to_narrower(
//       CHECK:   %[[V0:.+]] = arith.truncf %arg0
//       CHECK:   return %[[V0]] :
func.func @back_to_narrower(%x: f32) -> f16 {
  %0 = arith.extf %x : f32 to f64
  %1 = arith.truncf %0 : f64 to f16
  return %1 : f16
}

// -----

// CHECK-LABEL: func.func @back_to_wider(
//       CHECK:   %[[V0:.+]] = arith.extf %arg0
//       CHECK:   return %[[V0]] :
func.func @back_to_wider(%x: f16) -> f32 {
  %0 = arith.extf %x : f16 to f64
  %1 = arith.truncf %0 : f64 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @same_width_stays(
//       CHECK:   %[[V0:.+]] = arith.extf %arg0
//       CHECK:   %[[V1:.+]] = arith.truncf %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @same_width_stays(%x: bf16) -> f16 {
  %0 = arith.extf %x : bf16 to f32
  %1 = arith.truncf %0 : f32 to f16
  return %1 : f16
}

// -----

// CHECK-LABEL: func.func @rounding_stays(
//       CHECK:   %[[V0:.+]] = arith.truncf %arg0
//       CHECK:   %[[V1:.+]] = arith.extf %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @rounding_stays(%x: f32) -> f32 {
  %0 = arith.truncf %x : f32 to f16
  %1 = arith.extf %0 : f16 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @rounding_contracted(
//       CHECK:   return %arg0 :
func.func @rounding_contracted(%x: f32) -> f32 {
  %0 = arith.truncf %x fastmath<contract> : f32 to f16
  %1 = arith.extf %0 fastmath<contract> : f16 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @exact_then_rounded(
//       CHECK:   %[[V0:.+]] = arith.sitofp %arg0
//       CHECK:   return %[[V0]] :
func.func @exact_then_rounded(%n: i16) -> f16 {
  %0 = arith.sitofp %n : i16 to f32
  %1 = arith.truncf %0 : f32 to f16
  return %1 : f16
}

// -----

// CHECK-LABEL: func.func @rounding_twice_stays(
//       CHECK:   %[[V0:.+]] = arith.sitofp %arg0
//       CHECK:   %[[V1:.+]] = arith.truncf %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @rounding_twice_stays(%n: i64) -> f32 {
  %0 = arith.sitofp %n : i64 to f64
  %1 = arith.truncf %0 : f64 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @of_extui(
//       CHECK:   %[[V0:.+]] = arith.uitofp %arg0
//       CHECK:   return %[[V0]] :
func.func @of_extui(%n: i16) -> f32 {
  %0 = arith.extui %n : i16 to i32
  %1 = arith.sitofp %0 : i32 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @of_extsi(
//       CHECK:   %[[V0:.+]] = arith.sitofp %arg0
//       CHECK:   return %[[V0]] :
func.func @of_extsi(%n: i16) -> f32 {
  %0 = arith.extsi %n : i16 to i32
  %1 = arith.sitofp %0 : i32 to f32
  return %1 : f32
}

// -----

// CHECK-LABEL: func.func @round_trip(
//       CHECK:   return %arg0 :
func.func @round_trip(%n: i16) -> i16 {
  %0 = arith.sitofp %n : i16 to f32
  %1 = arith.fptosi %0 : f32 to i16
  return %1 : i16
}

// -----

// CHECK-LABEL: func.func @inexact_round_trip_stays(
//       CHECK:   %[[V0:.+]] = arith.sitofp %arg0
//       CHECK:   %[[V1:.+]] = arith.fptosi %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @inexact_round_trip_stays(%n: i32) -> i32 {
  %0 = arith.sitofp %n : i32 to f32
  %1 = arith.fptosi %0 : f32 to i32
  return %1 : i32
}
