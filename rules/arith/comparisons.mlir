// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @self(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @self(%x: i8) -> i1 {
  %0 = arith.cmpi sle, %x, %x : i8
  return %0 : i1
}

// -----

// CHECK-LABEL: func.func @index_self(
//   CHECK-DAG:   %[[V0:.+]] = index.bool.constant false
//       CHECK:   return %[[V0]] :
func.func @index_self(%x: index) -> i1 {
  %0 = index.cmp ult(%x, %x)
  return %0 : i1
}

// -----

// CHECK-LABEL: func.func @constant_on_the_right(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 3 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi sgt, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @constant_on_the_right(%x: i8) -> i1 {
  %0 = arith.constant 3 : i8
  %1 = arith.cmpi slt, %0, %x : i8
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @negated(
//       CHECK:   %[[V0:.+]] = arith.cmpi uge, %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @negated(%x: i8, %y: i8) -> i1 {
  %1 = arith.constant true
  %0 = arith.cmpi ult, %x, %y : i8
  %2 = arith.xori %0, %1 : i1
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @index_difference(
//       CHECK:   %[[V0:.+]] = index.cmp ne(%arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @index_difference(%x: index, %y: index) -> i1 {
  %1 = arith.constant 0 : index
  %0 = index.sub %x, %y
  %2 = index.cmp ne(%0, %1)
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @order_of_difference_stays(
//   CHECK-DAG:   %[[V1:.+]] = arith.constant 0 : index
//       CHECK:   %[[V0:.+]] = index.sub %arg0, %arg1
//       CHECK:   %[[V2:.+]] = index.cmp slt(%[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @order_of_difference_stays(%x: index, %y: index) -> i1 {
  %1 = arith.constant 0 : index
  %0 = index.sub %x, %y
  %2 = index.cmp slt(%0, %1)
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @after_add(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 7 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi eq, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @after_add(%x: i8) -> i1 {
  %0 = arith.constant 3 : i8
  %2 = arith.constant 10 : i8
  %1 = arith.addi %x, %0 : i8
  %3 = arith.cmpi eq, %1, %2 : i8
  return %3 : i1
}

// -----

// CHECK-LABEL: func.func @after_sub(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 13 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi ne, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @after_sub(%x: i8) -> i1 {
  %0 = arith.constant 3 : i8
  %2 = arith.constant 10 : i8
  %1 = arith.subi %x, %0 : i8
  %3 = arith.cmpi ne, %1, %2 : i8
  return %3 : i1
}

// -----

// CHECK-LABEL: func.func @after_xor(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 9 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi eq, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @after_xor(%x: i8) -> i1 {
  %0 = arith.constant 3 : i8
  %2 = arith.constant 10 : i8
  %1 = arith.xori %x, %0 : i8
  %3 = arith.cmpi eq, %1, %2 : i8
  return %3 : i1
}

// -----

// CHECK-LABEL: func.func @is_true(
//       CHECK:   return %arg0 :
func.func @is_true(%x: i1) -> i1 {
  %0 = arith.constant true
  %1 = arith.cmpi eq, %x, %0 : i1
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @is_false(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   %[[V1:.+]] = arith.xori %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @is_false(%x: i1) -> i1 {
  %0 = arith.constant false
  %1 = arith.cmpi eq, %x, %0 : i1
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @zero_extended(
//       CHECK:   %[[V0:.+]] = arith.cmpi ult, %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @zero_extended(%x: i8, %y: i8) -> i1 {
  %0 = arith.extui %x : i8 to i32
  %1 = arith.extui %y : i8 to i32
  %2 = arith.cmpi slt, %0, %1 : i32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @sign_extended(
//       CHECK:   %[[V0:.+]] = arith.cmpi ugt, %arg0, %arg1
//       CHECK:   return %[[V0]] :
func.func @sign_extended(%x: i8, %y: i8) -> i1 {
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.extsi %y : i8 to i32
  %2 = arith.cmpi ugt, %0, %1 : i32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @below_zero(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant false
//       CHECK:   return %[[V0]] :
func.func @below_zero(%x: i8) -> i1 {
  %0 = arith.constant 0 : i8
  %1 = arith.cmpi ult, %x, %0 : i8
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @at_most_greatest(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @at_most_greatest(%x: i8) -> i1 {
  %0 = arith.constant 127 : i8
  %1 = arith.cmpi sle, %x, %0 : i8
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @below_greatest_stays(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 127 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi slt, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @below_greatest_stays(%x: i8) -> i1 {
  %0 = arith.constant 127 : i8
  %1 = arith.cmpi slt, %x, %0 : i8
  return %1 : i1
}

// -----

// CHECK-LABEL: func.func @maximum_is_large(
//   CHECK-DAG:   %[[V0:.+]] = index.bool.constant true
//       CHECK:   return %[[V0]] :
func.func @maximum_is_large(%x: index) -> i1 {
  %0 = arith.constant 4 : index
  %2 = arith.constant 2 : index
  %1 = index.maxs %x, %0
  %3 = index.cmp sgt(%1, %2)
  return %3 : i1
}

// -----

// CHECK-LABEL: func.func @minimum_is_small(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant false
//       CHECK:   return %[[V0]] :
func.func @minimum_is_small(%x: i8) -> i1 {
  %0 = arith.constant 4 : i8
  %2 = arith.constant 9 : i8
  %1 = arith.minui %x, %0 : i8
  %3 = arith.cmpi eq, %1, %2 : i8
  return %3 : i1
}

// -----

// CHECK-LABEL: func.func @maximum_may_be_larger(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant 4 : i8
//   CHECK-DAG:   %[[V2:.+]] = arith.constant 9 : i8
//       CHECK:   %[[V1:.+]] = arith.maxsi %arg0, %[[V0]]
//       CHECK:   %[[V3:.+]] = arith.cmpi sgt, %[[V1]], %[[V2]]
//       CHECK:   return %[[V3]] :
func.func @maximum_may_be_larger(%x: i8) -> i1 {
  %0 = arith.constant 4 : i8
  %2 = arith.constant 9 : i8
  %1 = arith.maxsi %x, %0 : i8
  %3 = arith.cmpi sgt, %1, %2 : i8
  return %3 : i1
}

// -----

// CHECK-LABEL: func.func @fits_narrow_type(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant -56 : i8
//       CHECK:   %[[V1:.+]] = arith.cmpi ugt, %arg0, %[[V0]]
//       CHECK:   return %[[V1]] :
func.func @fits_narrow_type(%x: i8) -> i1 {
  %1 = arith.constant 200 : i32
  %0 = arith.extui %x : i8 to i32
  %2 = arith.cmpi sgt, %0, %1 : i32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @beyond_narrow_type(
//   CHECK-DAG:   %[[V0:.+]] = arith.constant true
//       CHECK:   return %[[V0]] :
func.func @beyond_narrow_type(%x: i8) -> i1 {
  %1 = arith.constant 200 : i32
  %0 = arith.extsi %x : i8 to i32
  %2 = arith.cmpi slt, %0, %1 : i32
  return %2 : i1
}

// -----

// CHECK-LABEL: func.func @negative_is_large_unsigned(
//   CHECK-DAG:   %[[V1:.+]] = arith.constant 200 : i32
//       CHECK:   %[[V0:.+]] = arith.extsi %arg0
//       CHECK:   %[[V2:.+]] = arith.cmpi ult, %[[V0]], %[[V1]]
//       CHECK:   return %[[V2]] :
func.func @negative_is_large_unsigned(%x: i8) -> i1 {
  %1 = arith.constant 200 : i32
  %0 = arith.extsi %x : i8 to i32
  %2 = arith.cmpi ult, %0, %1 : i32
  return %2 : i1
}
