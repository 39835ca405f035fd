// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @on_true(
//       CHECK:   return %arg0 :
func.func @on_true(%x: i32, %y: i32) -> i32 {
  %0 = arith.constant true
  %1 = arith.select %0, %x, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @on_false(
//       CHECK:   return %arg1 :
func.func @on_false(%x: i32, %y: i32) -> i32 {
  %0 = arith.constant false
  %1 = arith.select %0, %x, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @same_arms(
//       CHECK:   return %arg1 :
func.func @same_arms(%p: i1, %x: i32) -> i32 {
  %0 = arith.select %p, %x, %x : i32
  return %0 : i32
}

// -----

// CHECK-LABEL: func.func @poison_or(
//       CHECK:   return %arg1 :
func.func @poison_or(%p: i1, %y: i32) -> i32 {
  %0 = ub.poison : i32
  %1 = arith.select %p, %0, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @or_poison(
//       CHECK:   return %arg1 :
func.func @or_poison(%p: i1, %x: i32) -> i32 {
  %0 = ub.poison : i32
  %1 = arith.select %p, %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @on_negation(
//       CHECK:   %[[V0:.+]] = arith.select %arg0, %arg2, %arg1
//       CHECK:   return %[[V0]] :
func.func @on_negation(%p: i1, %x: i32, %y: i32) -> i32 {
  %0 = arith.constant true
  %1 = arith.xori %p, %0 : i1
  %2 = arith.select %1, %x, %y : i32
  return %2 : i32
}

// -----

// CHECK-LABEL: func.func @in_true_arm(
//       CHECK:   %[[V0:.+]] = arith.select %arg0, %arg1, %arg3
//       CHECK:   return %[[V0]] :
func.func @in_true_arm(%p: i1, %x: i32, %y: i32, %z: i32) -> i32 {
  %0 = arith.select %p, %x, %y : i32
  %1 = arith.select %p, %0, %z : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @in_false_arm(
//       CHECK:   %[[V0:.+]] = arith.select %arg0, %arg1, %arg3
//       CHECK:   return %[[V0]] :
func.func @in_false_arm(%p: i1, %x: i32, %y: i32, %z: i32) -> i32 {
  %0 = arith.select %p, %y, %z : i32
  %1 = arith.select %p, %x, %0 : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @is_condition(
//       CHECK:   return %arg0 :
func.func @is_condition(%p: i1) -> i1 {
  %0 = arith.constant true
  %1 = arith.constant false
  %2 = arith.select %p, %0, %1 : i1
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @is_negation(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   %[[V1:.+]] = arith.xori %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @is_negation(%p: i1) -> i1 {
  %0 = arith.constant false
  %1 = arith.constant true
  %2 = arith.select %p, %0, %1 : i1
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @is_not_and(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant false
//       CHECK:   %[[V1:.+]] = arith.select %arg0, %arg1, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @is_not_and(%p: i1, %x: i1) -> i1 {
  %0 = arith.constant false
  %1 = arith.select %p, %x, %0 : i1
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @is_extui(
//       CHECK:   %[[V0:.+]] = arith.extui %arg0
//       CHECK:   return %[[V0]] :
func.func @is_extui(%p: i1) -> i8 {
  %0 = arith.constant 1 : i8
  %1 = arith.constant 0 : i8
  %2 = arith.select %p, %0, %1 : i8
  return %2 : i8
}

// -----

// CHECK-LABEL: func.func @is_extsi(
//       CHECK:   %[[V0:.+]] = arith.extsi %arg0
//       CHECK:   return %[[V0]] :
func.func @is_extsi(%p: i1) -> i8 {
  %0 = arith.constant -1 : i8
  %1 = arith.constant 0 : i8
  %2 = arith.select %p, %0, %1 : i8
  return %2 : i8
}

// -----

// CHECK-LABEL: func.func @no_extension_to_index(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 1 : index
//   CHECK-DAG:   %[[V1:.+]] = arith.constant 0 : index
//       CHECK:   %[[V2:.+]] = arith.select %arg0, %[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @no_extension_to_index(%p: i1) -> index {
  %0 = arith.constant 1 : index
  %1 = arith.constant 0 : index
  %2 = arith.select %p, %0, %1 : index
  return %2 : index
}

// -----

// CHECK-LABEL: func.func @no_extension_of_scalar_condition(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant dense<1> : vector<2xi8>
//   CHECK-DAG:   %[[V1:.+]] = arith.constant dense<0> : vector<2xi8>
//       CHECK:   %[[V2:.+]] = arith.select %arg0, %[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @no_extension_of_scalar_condition(%p: i1) -> vector<2xi8> {
  %0 = arith.constant dense<1> : vector<2xi8>
  %1 = arith.constant dense<0> : vector<2xi8>
  %2 = arith.select %p, %0, %1 : vector<2xi8>
  return %2 : vector<2xi8>
}

// -----

// CHECK-LABEL: func.func @equal(
//       CHECK:   return %arg1 :
func.func @equal(%x: i32, %y: i32) -> i32 {
  %0 = arith.cmpi eq, %x, %y : i32
  %1 = arith.select %0, %x, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @unequal_reversed(
//       CHECK:   return %arg1 :
func.func @unequal_reversed(%x: i32, %y: i32) -> i32 {
  %0 = arith.cmpi ne, %x, %y : i32
  %1 = arith.select %0, %y, %x : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @minimum(
//       CHECK:   %[[V0:.+]] = arith.minsi %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @minimum(%x: i32, %y: i32) -> i32 {
  %0 = arith.cmpi sle, %x, %y : i32
  %1 = arith.select %0, %x, %y : i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @maximum_reversed(
//       CHECK:   %[[V0:.+]] = arith.maxui %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @maximum_reversed(%x: i32, %y: i32) -> i32 {
  %0 = arith.cmpi ult, %x, %y : i32
  %1 = arith.select %0, %y, %x : i32
  return %1 : i32
}
