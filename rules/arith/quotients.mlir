// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @by_one(
//       CHECK:   return %arg0 :
func.func @by_one(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.ceildivui %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @by_minus_one(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @by_minus_one(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.divsi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @unsigned_by_ones_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -1 : i32
//       CHECK:   %[[V1:.+]] = arith.divui %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @unsigned_by_ones_stays(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.divui %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @by_self(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1 : i32
//       CHECK:   return %[[V0]] :
func.func @by_self(%x: i32) -> i32 {
  %0 = arith.floordivsi %x, %x : i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @of_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @of_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.divui %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @remainder_by_one(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @remainder_by_one(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.remui %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @remainder_by_minus_one(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @remainder_by_minus_one(%x: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.remsi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @remainder_by_self(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @remainder_by_self(%x: i32) -> i32 {
  %0 = arith.remsi %x, %x : i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @remainder_again(
//       CHECK:   %[[V0:.+]] = arith.remui %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @remainder_again(%x: i32, %y: i32) -> i32 {
  %0 = arith.remui %x, %y : i32
  %1 = arith.remui %0, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @signed_product(
//       CHECK:   return %arg0 :
func.func @signed_product(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y overflow<nsw> : i32
  %1 = arith.divsi %0, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @unsigned_product(
//       CHECK:   return %arg1 :
func.func @unsigned_product(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y overflow<nuw> : i32
  %1 = arith.divui %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @signed_multiple(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @signed_multiple(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y overflow<nsw> : i32
  %1 = arith.remsi %0, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @unsigned_multiple(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @unsigned_multiple(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y overflow<nuw> : i32
  %1 = arith.remui %0, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @product_that_may_wrap_stays(
//       CHECK:   %[[V0:.+]] = arith.muli %arg0, %arg1
//       CHECK:   %[[V1:.+]] = arith.divsi %[[V0]], %arg1
//       CHECK:   return %[[V1]] :
func.func @product_that_may_wrap_stays(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y overflow<nuw> : i32
  %1 = arith.divsi %0, %y : i32
  return %1 : i32
}
