// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @constants(
//  CHECK-NEXT: arith.muli
//  CHECK-NEXT: vector.print
//  CHECK-NEXT: return
func.func @constants(%a: i32) -> i32 {
  %false = arith.constant false
  %k = arith.constant 5 : index
  scf.if %false {
    vector.print %a : i32
  }
  %r = scf.index_switch %k -> i32
  case 5 {
    %s = scf.execute_region -> i32 {
      %p = arith.muli %a, %a : i32
      vector.print %p : i32
      scf.yield %p : i32
    }
    scf.yield %s : i32
  }
  default {
    scf.yield %a : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: @several_blocks(
//   CHECK-NOT: execute_region
func.func @several_blocks(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    vector.print %a : i32
    scf.yield %a : i32
  ^no:
    scf.yield %b : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: @results(
//       CHECK: %[[S:.+]] = arith.select %arg0, %arg1, %arg2
//       CHECK: scf.if %arg0 {
//   CHECK-NOT: else
//       CHECK: return %arg1, %[[S]]
func.func @results(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
  %r:3 = scf.if %c -> (i32, i32, i32) {
    vector.print %a : i32
    %p = arith.muli %a, %b : i32
    scf.yield %a, %a, %p : i32, i32, i32
  } else {
    scf.yield %a, %b, %b : i32, i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// -----

// CHECK-LABEL: @in_a_row(
//       CHECK: scf.if %arg0
//   CHECK-NOT: scf.if
func.func @in_a_row(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %p = arith.muli %a, %b : i32
    scf.if %c {
      vector.print %p : i32
    }
    scf.yield %p : i32
  } else {
    scf.yield %b : i32
  }
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    vector.print %r : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: @negated(
//  CHECK-NEXT: scf.if %arg0
//  CHECK-NEXT: vector.print %arg2
func.func @negated(%c: i1, %a: i32, %b: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    vector.print %a : i32
  } else {
    vector.print %b : i32
  }
  return
}

// -----

// The inner condition may be poison when the outer one is false.
// CHECK-LABEL: @nested(
//   CHECK-NOT: arith.andi
//       CHECK: scf.if
//   CHECK-NOT: scf.if
func.func @nested(%c: i1, %d: i1, %a: i32) {
  scf.if %c {
    scf.if %d {
      vector.print %a : i32
    }
  }
  return
}
