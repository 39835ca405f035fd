// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @add_zero(
//       CHECK:   return %arg0 :
func.func @add_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @index_add_zero(
//       CHECK:   return %arg0 :
func.func @index_add_zero(%x: index) -> index {
  %0 = arith.constant 0 : index
  %1 = index.add %x, %0
  return %1 : index
}

// -----

// CHECK-LABEL: func.func @sub_zero(
//       CHECK:   return %arg0 :
func.func @sub_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.subi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @zero_minus_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @zero_minus_stays(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.subi %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @sub_self(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant dense<0> : vector<4xi8>
//       CHECK:   return %[[V0]] :
func.func @sub_self(%x: vector<4xi8>) -> vector<4xi8> {
  %0 = arith.subi %x, %x : vector<4xi8>
  return %0 : vector<4xi8>
}

// -----

// CHECK-LABEL: func.func @no_zero_of_unknown_shape(
//       CHECK:   %[[V0:.+]] = arith.subi %arg0, %arg0
//       CHECK:   return %[[V0]] :
func.func @no_zero_of_unknown_shape(%x: tensor<?xi8>) -> tensor<?xi8> {
  %0 = arith.subi %x, %x : tensor<?xi8>
  return %0 : tensor<?xi8>
}

// -----

// CHECK-LABEL: func.func @mul_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   return %[[V0]] :
func.func @mul_zero(%x: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.muli %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @mul_one(
//       CHECK:   return %arg0 :
func.func @mul_one(%x: i32) -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.muli %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @add_undoes_sub(
//       CHECK:   return %arg0 :
func.func @add_undoes_sub(%x: i32, %y: i32) -> i32 {
  %0 = arith.subi %x, %y : i32
  %1 = arith.addi %y, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @sub_undoes_add(
//       CHECK:   return %arg1 :
func.func @sub_undoes_add(%x: i32, %y: i32) -> i32 {
  %0 = arith.addi %x, %y : i32
  %1 = arith.subi %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @sub_undoes_sub(
//       CHECK:   return %arg1 :
func.func @sub_undoes_sub(%x: i32, %y: i32) -> i32 {
  %0 = arith.subi %x, %y : i32
  %1 = arith.subi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @sub_own_minuend(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg1
//       CHECK:   return %[[V1]] :
func.func @sub_own_minuend(%x: i32, %y: i32) -> i32 {
  %0 = arith.subi %x, %y : i32
  %1 = arith.subi %0, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @sub_own_sum(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 0 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg1
//       CHECK:   return %[[V1]] :
func.func @sub_own_sum(%x: i32, %y: i32) -> i32 {
  %0 = arith.addi %x, %y : i32
  %1 = arith.subi %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @sub_common_addend(
//       CHECK:   %[[V0:.+]] = arith.subi %arg1, %arg2
//       CHECK:   return %[[V0]] :
func.func @sub_common_addend(%x: i32, %y: i32, %z: i32) -> i32 {
  %0 = arith.addi %x, %y : i32
  %1 = arith.addi %z, %x : i32
  %2 = arith.subi %0, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @add_negated(
//       CHECK:   %[[V0:.+]] = arith.subi %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @add_negated(%x: i32, %y: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.subi %0, %y : i32
  %2 = arith.addi %x, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @sub_negated(
//       CHECK:   %[[V0:.+]] = arith.addi %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @sub_negated(%x: i32, %y: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.subi %0, %y : i32
  %2 = arith.subi %x, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @add_times_minus_one(
//       CHECK:   %[[V0:.+]] = arith.subi %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @add_times_minus_one(%x: i32, %y: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.muli %y, %0 : i32
  %2 = arith.addi %x, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @sub_times_minus_one(
//       CHECK:   %[[V0:.+]] = arith.addi %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @sub_times_minus_one(%x: i32, %y: i32) -> i32 {
  %0 = arith.constant -1 : i32
  %1 = arith.muli %y, %0 : i32
  %2 = arith.subi %x, %1 : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @add_add(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -56 : i8
//       CHECK:   %[[V1:.+]] = arith.addi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @add_add(%x: i8) -> i8 {
  %0 = arith.constant 100 : i8
  %1 = arith.addi %x, %0 overflow<nsw> : i8
  %2 = arith.addi %1, %0 overflow<nsw> : i8
  return %2 : i8
}

// -----

// CHECK-LABEL: func.func @add_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 7 : i32
//       CHECK:   %[[V1:.+]] = arith.addi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @add_sub(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.subi %x, %0 : i32
  %3 = arith.addi %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @add_reversed_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 13 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @add_reversed_sub(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.subi %0, %x : i32
  %3 = arith.addi %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @sub_add(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -7 : i32
//       CHECK:   %[[V1:.+]] = arith.addi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @sub_add(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.addi %x, %0 : i32
  %3 = arith.subi %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @sub_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 13 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @sub_sub(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.subi %x, %0 : i32
  %3 = arith.subi %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @sub_reversed_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -7 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @sub_reversed_sub(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.subi %0, %x : i32
  %3 = arith.subi %1, %2 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @constant_minus_add(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 7 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @constant_minus_add(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.addi %x, %0 : i32
  %3 = arith.subi %2, %1 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @constant_minus_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 13 : i32
//       CHECK:   %[[V1:.+]] = arith.subi %[[V0]], %arg0
//       CHECK:   return %[[V1]] :
func.func @constant_minus_sub(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.subi %x, %0 : i32
  %3 = arith.subi %2, %1 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @constant_minus_reversed_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 7 : i32
//       CHECK:   %[[V1:.+]] = arith.addi %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @constant_minus_reversed_sub(%x: i32) -> i32 {
  %0 = arith.constant 3 : i32
  %2 = arith.constant 10 : i32
  %1 = arith.subi %0, %x : i32
  %3 = arith.subi %2, %1 : i32
  return %3 : i32
}

// -----

// CHECK-LABEL: func.func @mul_mul(
//   CHECK-DAG:   %[[V0:.+]] = index.constant 15
//       CHECK:   %[[V1:.+]] = index.mul %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @mul_mul(%x: index) -> index {
  %0 = arith.constant 3 : index
  %2 = arith.constant 5 : index
  %1 = index.mul %x, %0
  %3 = index.mul %1, %2
  return %3 : index
}

// -----

// CHECK-LABEL: func.func @extended_identities(
//   CHECK-NOT:   _extended
//       CHECK:   return %arg0, %false, %c0_i8, %c0_i8, %arg0, %c0_i8 :
func.func @extended_identities(%x: i8) -> (i8, i1, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %a:2 = arith.addui_extended %zero, %x : i8, i1
  %b:2 = arith.mulsi_extended %x, %zero : i8
  %c:2 = arith.mului_extended %x, %one : i8
  return %a#0, %a#1, %b#0, %b#1, %c#0, %c#1 : i8, i1, i8, i8, i8, i8
}

// -----

// CHECK-LABEL: func.func @signed_times_one(
//       CHECK:   %[[NEGATIVE:.+]] = arith.cmpi slt, %arg0
//       CHECK:   %[[HIGH:.+]] = arith.extsi %[[NEGATIVE]]
//       CHECK:   return %arg0, %[[HIGH]] :
func.func @signed_times_one(%x: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  %low, %high = arith.mulsi_extended %x, %one : i8
  return %low, %high : i8, i8
}

// -----

// CHECK-LABEL: func.func @only_low_halves(
//  CHECK-NEXT:   arith.addi
//  CHECK-NEXT:   arith.muli
//  CHECK-NEXT:   return
func.func @only_low_halves(%x: i8, %y: i8) -> (i8, i8) {
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  %low, %high = arith.mului_extended %x, %y : i8
  return %sum, %low : i8, i8
}

// -----

// CHECK-LABEL: func.func @both_halves(
//  CHECK-NEXT:   arith.addui_extended
//  CHECK-NEXT:   arith.mului_extended
//  CHECK-NEXT:   return
func.func @both_halves(%x: i8, %y: i8) -> (i8, i1, i8, i8) {
  %sum, %carry = arith.addui_extended %x, %y : i8, i1
  %low, %high = arith.mului_extended %x, %y : i8
  return %sum, %carry, %low, %high : i8, i1, i8, i8
}
