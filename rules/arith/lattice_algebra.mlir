// RUN: eggfold opt --split-input-file %s | FileCheck %s

// CHECK-LABEL: @absorbed(
//  CHECK-NEXT: return %arg0
func.func @absorbed(%a: i32, %b: i32) -> i32 {
  %p = arith.maxsi %b, %a : i32
  %q = arith.minsi %p, %a : i32
  return %q : i32
}

// -----

// Signed and unsigned orders do not mix.
// CHECK-LABEL: @not_absorbed(
//  CHECK-NEXT: arith.maxui
//  CHECK-NEXT: arith.minsi
func.func @not_absorbed(%a: i32, %b: i32) -> i32 {
  %p = arith.maxui %b, %a : i32
  %q = arith.minsi %p, %a : i32
  return %q : i32
}

// -----

// CHECK-LABEL: @both_cases(
//  CHECK-NEXT: return %arg0
func.func @both_cases(%a: i1, %b: i1) -> i1 {
  %true = arith.constant true
  %not = arith.xori %b, %true : i1
  %p = arith.andi %a, %b : i1
  %q = arith.andi %not, %a : i1
  %r = arith.ori %p, %q : i1
  return %r : i1
}
