// RUN: eggfold opt --split-input-file %s | FileCheck %s

// CHECK-LABEL: @horner(
//  CHECK-COUNT-3: arith.muli
//   CHECK-NOT: arith.muli
func.func @horner(%a: i32, %b: i32, %c: i32, %x: i32) -> i32 {
  %x2 = arith.muli %x, %x : i32
  %x3 = arith.muli %x2, %x : i32
  %p = arith.muli %a, %x3 : i32
  %q = arith.muli %b, %x2 : i32
  %r = arith.muli %c, %x : i32
  %s = arith.addi %p, %q : i32
  %t = arith.addi %s, %r : i32
  return %t : i32
}

// -----

// Every association and operand order of a sum normalizes to this form.
// CHECK-LABEL: @sorted_sum(
//  CHECK-NEXT: %0 = arith.addi %arg0, %arg1
//  CHECK-NEXT: %1 = arith.addi %0, %arg2
//  CHECK-NEXT: %2 = arith.addi %1, %arg3
func.func @sorted_sum(%a: vector<2xi8>, %b: vector<2xi8>, %c: vector<2xi8>, %d: vector<2xi8>) -> vector<2xi8> {
  %p = arith.addi %d, %b : vector<2xi8>
  %q = arith.addi %c, %a : vector<2xi8>
  %r = arith.addi %p, %q : vector<2xi8>
  return %r : vector<2xi8>
}

// -----

// CHECK-LABEL: @expand_to_cancel(
//  CHECK-NEXT: arith.muli %arg0, %arg2
//  CHECK-NEXT: return
func.func @expand_to_cancel(%a: i32, %b: i32, %c: i32) -> i32 {
  %s = arith.addi %b, %c : i32
  %p = arith.muli %a, %s : i32
  %q = arith.muli %b, %a : i32
  %r = arith.subi %p, %q : i32
  return %r : i32
}

// -----

// An overflow flag is not dropped for a form of equal cost.
// CHECK-LABEL: @keeps_flags(
//  CHECK-COUNT-2: overflow<nsw>
func.func @keeps_flags(%a: i32, %b: i32, %c: i32) -> i32 {
  %p = arith.addi %c, %b overflow<nsw> : i32
  %q = arith.addi %p, %a overflow<nsw> : i32
  return %q : i32
}

// -----

// A loop-invariant computation is not moved into the loop.
// CHECK-LABEL: @stays_outside(
//       CHECK: arith.muli
//       CHECK: scf.for
//       CHECK: arith.muli
//   CHECK-NOT: arith.muli
func.func @stays_outside(%n: index, %a: index, %b: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = arith.muli %a, %b : index
  scf.for %i = %c0 to %n step %c1 {
    %q = arith.muli %p, %i : index
    vector.print %q : index
  }
  return
}

// -----

// Factoring matches only after a reassociation that is not profitable by itself.
// CHECK-LABEL: @apart(
//       CHECK: arith.muli
//   CHECK-NOT: arith.muli
func.func @apart(%a: i32, %b: i32, %c: i32, %d: i32) -> i32 {
  %p = arith.muli %a, %b : i32
  %q = arith.addi %p, %d : i32
  %r = arith.muli %a, %c : i32
  %s = arith.addi %q, %r : i32
  return %s : i32
}
