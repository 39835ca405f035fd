// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @never(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant false
//       CHECK:   return %[[V0]] :
func.func @never(%x: f32, %y: f32) -> i1 {
  %0 = arith.cmpf false, %x, %y : f32
  return %0 : i1
}

// -----

// CHECK-LABEL: func.func @always(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @always(%x: f32, %y: f32) -> i1 {
  %0 = arith.cmpf true, %x, %y : f32
  return %0 : i1
}

// -----

// CHECK-LABEL: func.func @self(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @self(%x: f32) -> i1 {
  %0 = arith.cmpf ueq, %x, %x : f32
  return %0 : i1
}

// -----

// CHECK-LABEL: func.func @nan_test_stays(
//       CHECK:   %[[V0:.+]] = arith.cmpf oeq, %arg0, %arg0
//       CHECK:   return %[[V0]] :
func.func @nan_test_stays(%x: f32) -> i1 {
  %0 = arith.cmpf oeq, %x, %x : f32
  return %0 : i1
}

// -----

// CHECK-LABEL: func.func @constant_on_the_right(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 2.000000e+00 : f32
//       CHECK:   %[[V1:.+]] = arith.cmpf uge, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @constant_on_the_right(%x: f32) -> i1 {
  %0 = arith.constant 2.0 : f32
  %1 = arith.cmpf ule, %0, %x : f32
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @with_nan(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @with_nan(%x: f32) -> i1 {
  %0 = arith.constant 0x7FC00000 : f32
  %1 = arith.cmpf une, %x, %0 : f32
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @beyond_infinity(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant false
//       CHECK:   return %[[V0]] :
func.func @beyond_infinity(%x: f32) -> i1 {
  %0 = arith.constant 0x7F800000 : f32
  %1 = arith.cmpf ogt, %x, %0 : f32
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @negated(
//       CHECK:   %[[V0:.+]] = arith.cmpf uge, %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @negated(%x: f32, %y: f32) -> i1 {
  %1 = arith.constant true
  %0 = arith.cmpf olt, %x, %y : f32
  %2 = arith.xori %0, %1 : i1
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @integer(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 3 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi sge, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @integer(%n: i8) -> i1 {
  %1 = arith.constant 3.0 : f32
  %0 = arith.sitofp %n : i8 to f32
  %2 = arith.cmpf oge, %0, %1 : f32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @between_integers(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -3 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi sle, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @between_integers(%n: i8) -> i1 {
  %1 = arith.constant -2.5 : f32
  %0 = arith.sitofp %n : i8 to f32
  %2 = arith.cmpf olt, %0, %1 : f32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @never_a_fraction(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant false
//       CHECK:   return %[[V0]] :
func.func @never_a_fraction(%n: i8) -> i1 {
  %1 = arith.constant 2.5 : f32
  %0 = arith.uitofp %n : i8 to f32
  %2 = arith.cmpf oeq, %0, %1 : f32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @out_of_range(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @out_of_range(%n: i8) -> i1 {
  %1 = arith.constant -1.0 : f32
  %0 = arith.uitofp %n : i8 to f32
  %2 = arith.cmpf ogt, %0, %1 : f32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @inexact_stays(
//   CHECK-DAG:   %[[V1:.+]] = arith.constant 3.000000e+00 : f32
//       CHECK:   %[[V0:.+]] = arith.sitofp %arg0
//       CHECK:   %[[V2:.+]] = arith.cmpf oeq, %[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @inexact_stays(%n: i32) -> i1 {
  %1 = arith.constant 3.0 : f32
  %0 = arith.sitofp %n : i32 to f32
  %2 = arith.cmpf oeq, %0, %1 : f32
  return %2 : i1
}
