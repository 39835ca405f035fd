// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @self(
//       CHECK:   return %arg0 :
func.func @self(%x: i8) -> i8 {
  %0 = arith.maxsi %x, %x : i8
  return %0 : i8
}

// -----

// CHECK-LABEL: func.func @again(
//       CHECK:   %[[V0:.+]] = arith.minui %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @again(%x: i8, %y: i8) -> i8 {
  %0 = arith.minui %x, %y : i8
  %1 = arith.minui %0, %y : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @constants(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 3 : i8
//       CHECK:   %[[V1:.+]] = arith.maxsi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @constants(%x: i8) -> i8 {
  %0 = arith.constant 3 : i8
  %2 = arith.constant -5 : i8
  %1 = arith.maxsi %x, %0 : i8
  %3 = arith.maxsi %1, %2 : i8
  return %3 : i8
}

// -----

// CHECK-LABEL: func.func @maxs_absorbs_mins(
//       CHECK:   return %arg0 :
func.func @maxs_absorbs_mins(%x: i8, %y: i8) -> i8 {
  %0 = arith.minsi %x, %y : i8
  %1 = arith.maxsi %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @mins_absorbs_maxs(
//       CHECK:   return %arg0 :
func.func @mins_absorbs_maxs(%x: i8, %y: i8) -> i8 {
  %0 = arith.maxsi %x, %y : i8
  %1 = arith.minsi %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @maxu_absorbs_minu(
//       CHECK:   return %arg0 :
func.func @maxu_absorbs_minu(%x: i8, %y: i8) -> i8 {
  %0 = arith.minui %x, %y : i8
  %1 = arith.maxui %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @minu_absorbs_maxu(
//       CHECK:   return %arg0 :
func.func @minu_absorbs_maxu(%x: i8, %y: i8) -> i8 {
  %0 = arith.maxui %x, %y : i8
  %1 = arith.minui %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @mixed_signedness_stays(
//   CHECK-DAG:   %[[V1:.+]] = arith.constant 7 : i8
//       CHECK:   %[[V0:.+]] = arith.minsi %arg0, %arg1
//       CHECK:   %[[V2:.+]] = arith.maxui %[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @mixed_signedness_stays(%x: i8, %y: i8) -> i8 {
  %1 = arith.constant 7 : i8
  %0 = arith.minsi %x, %y : i8
  %2 = arith.maxui %0, %1 : i8
  return %2 : i8
}

// -----

// CHECK-LABEL: func.func @maxu_zero(
//       CHECK:   return %arg0 :
func.func @maxu_zero(%x: i8) -> i8 {
  %0 = arith.constant 0 : i8
  %1 = arith.maxui %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @minu_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i8
//       CHECK:   return %[[V0]] :
func.func @minu_zero(%x: i8) -> i8 {
  %0 = arith.constant 0 : i8
  %1 = arith.minui %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @maxu_ones(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -1 : i8
//       CHECK:   return %[[V0]] :
func.func @maxu_ones(%x: i8) -> i8 {
  %0 = arith.constant -1 : i8
  %1 = arith.maxui %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @minu_ones(
//       CHECK:   return %arg0 :
func.func @minu_ones(%x: i8) -> i8 {
  %0 = arith.constant -1 : i8
  %1 = arith.minui %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @greatest_wins(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 127 : i8
//       CHECK:   return %[[V0]] :
func.func @greatest_wins(%x: i8) -> i8 {
  %0 = arith.constant 127 : i8
  %1 = arith.maxsi %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @greatest_loses(
//       CHECK:   return %arg0 :
func.func @greatest_loses(%x: i8) -> i8 {
  %0 = arith.constant 127 : i8
  %1 = arith.minsi %x, %0 : i8
  return %1 : i8
}

// -----

// CHECK-LABEL: func.func @index_limit_depends_on_target(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 9223372036854775807 : index
//       CHECK:   %[[V1:.+]] = index.mins %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @index_limit_depends_on_target(%x: index) -> index {
  %0 = arith.constant 9223372036854775807 : index
  %1 = index.mins %x, %0
  return %1 : index
}
