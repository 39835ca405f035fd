// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @wraps(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -56 : i8
//       CHECK:   return %[[V0]] :
func.func @wraps() -> i8 {
  %0 = arith.constant 100 : i8
  %1 = arith.addi %0, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @division_by_zero_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1 : i8
//   CHECK-DAG:   %[[V1:.+]] = arith.constant 0 : i8
//       CHECK:   %[[V2:.+]] = arith.divsi %[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @division_by_zero_stays() -> i8 {
  %0 = arith.constant 1 : i8
  %1 = arith.constant 0 : i8
  %2 = arith.divsi %0, %1 : i8
  return %2 : i8
}

// -----

// CHECK-LABEL: func.func @poison_spreads(
//       CHECK:   %[[V0:.+]] = ub.poison
//       CHECK:   return %[[V0]] :
func.func @poison_spreads(%x: i8) -> i8 {
  %0 = ub.poison : i8
  %1 = arith.addi %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @unknown_shape_stays(
//       CHECK:   %[[V0:.+]] = ub.poison
//       CHECK:   %[[V1:.+]] = arith.addi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @unknown_shape_stays(%x: tensor<?xi8>) -> tensor<?xi8> {
  %0 = ub.poison : tensor<?xi8>
  %1 = arith.addi %x, %0 : tensor<?xi8>
  return %1 : tensor<?xi8>
}
