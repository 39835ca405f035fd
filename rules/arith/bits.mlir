// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @and_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @and_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.andi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @and_ones(
//       CHECK:   return %arg0 :
func.func @and_ones(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.andi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @xor_zero(
//       CHECK:   return %arg0 :
func.func @xor_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.xori %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @or_ones(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -1 : i32
//       CHECK:   return %[[V0]] :
func.func @or_ones(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.ori %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @or_self(
//       CHECK:   return %arg0 :
func.func @or_self(%x: i32) -> i32 {
  %0 = arith.ori %x, %x : i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @xor_self(
//   CHECK-DAG:   %[[V0:.+]] = index.constant 0
//       CHECK:   return %[[V0]] :
func.func @xor_self(%x: index) -> index {
  %0 = index.xor %x, %x
  return %0 : index
}

// -----

// CHECK-LABEL: func.func @and_complement(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @and_complement(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.xori %x, %0 : i32
  %2 = arith.andi %1, %x : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @or_complement(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -1 : i32
//       CHECK:   return %[[V0]] :
func.func @or_complement(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.xori %x, %0 : i32
  %2 = arith.ori %x, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @xor_undoes_xor(
//       CHECK:   return %arg1 :
func.func @xor_undoes_xor(%x: i32, %y: i32) -> i32 {
  %0 = arith.xori %x, %y : i32
  %1 = arith.xori %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @and_again(
//       CHECK:   %[[V0:.+]] = arith.andi %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @and_again(%x: i32, %y: i32) -> i32 {
  %0 = arith.andi %x, %y : i32
  %1 = arith.andi %0, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @and_absorbs_or(
//       CHECK:   return %arg0 :
func.func @and_absorbs_or(%x: i32, %y: i32) -> i32 {
  %0 = arith.ori %y, %x : i32
  %1 = arith.andi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @or_absorbs_and(
//       CHECK:   return %arg0 :
func.func @or_absorbs_and(%x: i32, %y: i32) -> i32 {
  %0 = arith.andi %x, %y : i32
  %1 = arith.ori %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @xor_constants(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 6 : i32
//       CHECK:   %[[V1:.+]] = arith.xori %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @xor_constants(%x: i32) -> i32 {
  %0 = arith.constant 5 : i32
  %2 = arith.constant 3 : i32
  %1 = arith.xori %x, %0 : i32
  %3 = arith.xori %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @mixed_ops_stay(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 5 : i32
//   CHECK-DAG:   %[[V2:.+]] = arith.constant 2 : i32
//       CHECK:   %[[V1:.+]] = arith.andi %arg0, %[[V0]]
//       CHECK:   %[[V3:.+]] = arith.ori %[[V1]], %[[V2]]
//       CHECK:   return %[[V3]] :
func.func @mixed_ops_stay(%x: i32) -> i32 {
  %0 = arith.constant 5 : i32
  %2 = arith.constant 2 : i32
  %1 = arith.andi %x, %0 : i32
  %3 = arith.ori %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @shift_by_zero(
//       CHECK:   return %arg0 :
func.func @shift_by_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.shrui %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @shift_of_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @shift_of_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.shli %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @shift_of_sign(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -1 : i32
//       CHECK:   return %[[V0]] :
func.func @shift_of_sign(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.shrsi %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @logical_shift_of_ones_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -1 : i32
//       CHECK:   %[[V1:.+]] = arith.shrui %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @logical_shift_of_ones_stays(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.shrui %0, %x : i32
  return %1 : i32
}
