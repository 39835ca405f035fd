// RUN: eggfold opt --split-input-file %s | FileCheck %s

// CHECK-LABEL: @one_product(
//  CHECK-NEXT: arith.select %arg0, %arg2, %arg3
//  CHECK-NEXT: arith.muli
//  CHECK-NEXT: return
func.func @one_product(%p: i1, %a: i32, %b: i32, %c: i32) -> i32 {
  %x = arith.muli %a, %b : i32
  %y = arith.muli %c, %a : i32
  %r = arith.select %p, %x, %y : i32
  return %r : i32
}

// -----

// CHECK-LABEL: @one_cast(
//  CHECK-NEXT: arith.select
//  CHECK-NEXT: arith.extsi
//  CHECK-NEXT: return
func.func @one_cast(%p: i1, %a: i8, %b: i8) -> i32 {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %r = arith.select %p, %x, %y : i32
  return %r : i32
}

// -----

// CHECK-LABEL: @constants(
//   CHECK-NOT: arith.addi
//   CHECK-NOT: arith.extui
func.func @constants(%p: i1) -> i32 {
  %a = arith.constant 3 : i8
  %b = arith.constant 9 : i8
  %s = arith.select %p, %a, %b : i8
  %t = arith.addi %s, %b : i8
  %r = arith.extui %t : i8 to i32
  return %r : i32
}
