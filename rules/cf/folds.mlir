// RUN: eggfold opt --rules folds --split-input-file %s | FileCheck %s

// CHECK-LABEL: @constant_branch(
//   CHECK-NOT: cf.
//       CHECK: return %arg1
func.func @constant_branch(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %two = arith.constant 2 : i32
  cf.assert %true, "holds"
  cf.cond_br %true, ^pick, ^done(%a : i32)
^pick:
  cf.switch %two : i32, [default: ^done(%a : i32), 2: ^done(%b : i32)]
^done(%r: i32):
  return %r : i32
}

// -----

// CHECK-LABEL: @diamond(
//  CHECK-NEXT: arith.select %arg0, %arg2, %arg1
//  CHECK-NEXT: return
func.func @diamond(%c: i1, %a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  cf.cond_br %not, ^left, ^right
^left:
  cf.br ^join(%a : i32)
^right:
  cf.br ^join(%b : i32)
^join(%r: i32):
  return %r : i32
}

// -----

// CHECK-LABEL: @known_condition(
//   CHECK-NOT: arith.select
func.func @known_condition(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  %s = arith.select %c, %a, %b : i32
  %t = arith.muli %s, %s : i32
  return %t : i32
^no:
  return %b : i32
}

// -----

// CHECK-LABEL: @twins(
//  CHECK-NEXT: vector.print
//  CHECK-NEXT: arith.select
//  CHECK-NEXT: return
func.func @twins(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  vector.print %a : i32
  return %a : i32
^no:
  vector.print %a : i32
  return %b : i32
}

// -----

// CHECK-LABEL: @redundant_case(
//       CHECK: default:
//  CHECK-NEXT: 2:
//  CHECK-NEXT: ]
func.func @redundant_case(%k: i8, %a: i32, %b: i32) -> i32 {
  cf.switch %k : i8, [default: ^done(%a : i32), 1: ^done(%a : i32), 2: ^done(%b : i32)]
^done(%r: i32):
  return %r : i32
}

// -----

// CHECK-LABEL: @never_there(
//  CHECK-NEXT: return
func.func @never_there(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^fine, ^stop
^fine:
  return %a : i32
^stop:
  ub.unreachable
}

// -----

// CHECK-LABEL: @invariant_argument(
//       CHECK: ^bb1(%{{[0-9]+}}: i8):
func.func @invariant_argument(%a: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %three = arith.constant 3 : i8
  cf.br ^head(%zero, %a : i8, i8)
^head(%i: i8, %same: i8):
  %next = arith.addi %i, %one : i8
  %more = arith.cmpi slt, %next, %three : i8
  cf.cond_br %more, ^head(%next, %same : i8, i8), ^done
^done:
  return %same : i8
}

// -----

// CHECK-LABEL: @spins(
//       CHECK: cf.br ^bb1
//       CHECK: cf.br ^bb1
func.func @spins() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// -----

// CHECK-LABEL: func @straight(
//  CHECK-NEXT:   arith.muli %arg0, %arg0
//  CHECK-NEXT:   return
func.func @straight(%a: i32) -> i32 {
  cf.br ^next(%a : i32)
^next(%x: i32):
  %y = arith.muli %x, %a : i32
  return %y : i32
}

// -----

// The first of two equal cases is taken.
// CHECK-LABEL: func @repeated_case(
//       CHECK:   1: ^bb1(%arg1 : i32),
func.func @repeated_case(%k: i8, %a: i32, %b: i32) -> i32 {
  cf.switch %k : i8, [default: ^done(%a : i32), 1: ^done(%a : i32), 1: ^done(%b : i32)]
^done(%r: i32):
  return %r : i32
}
