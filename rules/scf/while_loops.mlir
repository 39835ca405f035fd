// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @never_repeats(
//  CHECK-NEXT: arith.muli
//  CHECK-NEXT: return
func.func @never_repeats(%a: i32) -> i32 {
  %false = arith.constant false
  %r = scf.while (%x = %a) : (i32) -> i32 {
    %y = arith.muli %x, %x : i32
    scf.condition(%false) %y : i32
  } do {
  ^bb0(%y: i32):
    scf.yield %y : i32
  }
  return %r : i32
}

// -----

// CHECK-LABEL: @carries_one_value(
//       CHECK: %[[R:.+]] = scf.while {{.*}} : (i8) -> i8
//       CHECK: return %[[R]], %arg0, %false
func.func @carries_one_value(%a: i8) -> (i8, i8, i1) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %three = arith.constant 3 : i8
  %r:4 = scf.while (%i = %zero, %same = %a) : (i8, i8) -> (i8, i8, i8, i1) {
    %more = arith.cmpi slt, %i, %three : i8
    scf.condition(%more) %i, %i, %same, %more : i8, i8, i8, i1
  } do {
  ^bb0(%i: i8, %j: i8, %same: i8, %more: i1):
    %next = arith.addi %j, %one : i8
    scf.yield %next, %same : i8, i8
  }
  return %r#1, %r#2, %r#3 : i8, i8, i1
}

// -----

// CHECK-LABEL: @tests_again(
//       CHECK: } do {
//   CHECK-NOT: arith.cmpi s{{lt|ge}}
//       CHECK: arith.cmpi ult
//   CHECK-NOT: arith.cmpi
func.func @tests_again(%a: i8, %m: memref<3xi1>) -> i8 {
  %two = arith.constant 2 : i8
  %one = arith.constant 1 : i8
  %start = arith.constant -2 : i8
  %r = scf.while (%i = %start) : (i8) -> i8 {
    %more = arith.cmpi slt, %i, %two : i8
    scf.condition(%more) %i : i8
  } do {
  ^bb0(%j: i8):
    %yes = arith.cmpi slt, %j, %two : i8
    %no = arith.cmpi sge, %j, %two : i8
    %maybe = arith.cmpi ult, %j, %two : i8
    affine.store %yes, %m[0] : memref<3xi1>
    affine.store %no, %m[1] : memref<3xi1>
    affine.store %maybe, %m[2] : memref<3xi1>
    %next = arith.addi %j, %one : i8
    scf.yield %next : i8
  }
  return %r : i8
}

// -----

// CHECK-LABEL: @guarded_step(
//   CHECK-NOT: scf.if
//       CHECK: } do {
//       CHECK: arith.muli
func.func @guarded_step(%a: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %three = arith.constant 3 : i8
  %r:2 = scf.while (%i = %zero, %x = %a) : (i8, i8) -> (i8, i8) {
    %more = arith.cmpi slt, %i, %three : i8
    %mixed = arith.xori %x, %i : i8
    %y = scf.if %more -> i8 {
      %square = arith.muli %mixed, %x : i8
      scf.yield %square : i8
    } else {
      scf.yield %mixed : i8
    }
    scf.condition(%more) %i, %y : i8, i8
  } do {
  ^bb0(%j: i8, %z: i8):
    %next = arith.addi %j, %one : i8
    scf.yield %next, %z : i8, i8
  }
  return %r#1 : i8
}
